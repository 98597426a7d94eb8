"""The compiled moves of the Markov chain in ``model.py``. Each leaves the posterior as it is.

A scale's steps are ``span * shares * signs``. The signs are +1 before its ``turn`` and -1 from
there on, so a scale whose turn is its number of steps is monotone. Given all other coefficients,
the log likelihood of steps ``d`` is ``pull @ d - d @ precision @ d / 2``.
"""

from math import exp, lgamma, log, sqrt

import numpy as np
from numpy.random import exponential, gamma, normal, randint, random

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.compiling import kernel

# The Dirichlet concentrations that a scale's shares may have, from lumpy to as good as equal, and
# how many scales' worth of belief each starts with.
CONCENTRATIONS = np.array([0.3, 0.6, 1.2, 3.0, 300.0])
_BELIEF = np.array([0.8, 1.2, 1.0, 0.5, 0.7])
_CHANCE_OF_A_TURN = 0.1
# Variances are inverse gamma with this shape, so that effects follow Student's t: most are small,
# and a large one is not held back.
_TAILS = 1.0
_TINY = 1e-12


@kernel()
def seed(number: int) -> None:
    """Numba keeps a generator for each thread, apart from NumPy's."""
    np.random.seed(number)


@kernel()
def _log_likelihood(steps: Floats, pull: Floats, precision: Floats) -> tuple[float, float]:
    """Its linear and its quadratic term."""
    linear, quadratic = 0.0, 0.0
    for a in range(len(steps)):
        linear += pull[a] * steps[a]
        for b in range(len(steps)):
            quadratic += steps[a] * precision[a, b] * steps[b]
    return linear, max(quadratic, 0.0)


@kernel()
def _span_given(
    shares: Floats, turn: int, pull: Floats, precision: Floats, variance: float
) -> tuple[float, float, float]:
    """The log evidence for these shares with the span integrated out; its mean and deviation."""
    signed = shares.copy()
    for step in range(turn, len(shares)):
        signed[step] = -signed[step]
    linear, quadratic = _log_likelihood(signed, pull, precision)
    total = quadratic + 1 / variance
    return linear**2 / (2 * total) - log(total) / 2, linear / total, 1 / sqrt(total)


@kernel()
def _log_dirichlet(shares: Floats, concentration: float) -> float:
    total = lgamma(concentration * len(shares)) - len(shares) * lgamma(concentration)
    for share in shares:
        total += (concentration - 1) * log(max(share, _TINY))
    return total


@kernel()
def choose(weights: Floats) -> int:
    left = random() * weights.sum()
    for index in range(len(weights)):
        left -= weights[index]
        if left <= 0:
            return index
    return len(weights) - 1


@kernel()
def _log_turn_prior(turn: int, count: int) -> float:
    return log(1 - _CHANCE_OF_A_TURN if turn == count else _CHANCE_OF_A_TURN / (count - 1))


@kernel()
def _trade_shares(
    shares: Floats, turn: int, span: float, concentration: float, pull: Floats, precision: Floats
) -> None:
    """Move worth between each step and a partner, by slice sampling along that line."""
    count = len(shares)
    for a in range(count):
        # Neighbours compete most, since only the level between them tells them apart.
        b = (a + (1 if random() < 0.5 else randint(1, count))) % count
        by_a, by_b = span if a < turn else -span, span if b < turn else -span
        slope = by_a * pull[a] - by_b * pull[b]
        for c in range(count):
            step = shares[c] * (span if c < turn else -span)
            slope -= (by_a * precision[a, c] - by_b * precision[b, c]) * step
        curve = by_a**2 * precision[a, a] + by_b**2 * precision[b, b]
        curve -= 2 * by_a * by_b * precision[a, b]
        floor, low, high = -exponential(), -shares[a], shares[b]
        for _ in range(50):
            move = low + random() * (high - low)
            one, other = shares[a] + move, shares[b] - move
            if min(one, other) > _TINY:
                prior = (concentration - 1) * log(one * other / (shares[a] * shares[b]))
                if prior + slope * move - curve * move**2 / 2 > floor:
                    shares[a], shares[b] = one, other
                    break
            low, high = (move, high) if move < 0 else (low, move)


@kernel()
def _update_scale(
    shares: Floats, turn: int, mix: Floats, pull: Floats, precision: Floats, variance: float
) -> tuple[float, int, int]:
    """Update the shares in place. Return the span, the turn and the concentration's index."""
    count, chances = len(shares), mix.copy()
    for index in range(len(mix)):
        chances[index] = _log_dirichlet(shares, CONCENTRATIONS[index])
    top = chances.max()
    for index in range(len(mix)):
        chances[index] = mix[index] * exp(chances[index] - top)
    kind = choose(chances)
    evidence, mean, deviation = _span_given(shares, turn, pull, precision, variance)
    for move in range(5 if count > 1 else 0):
        tried, new_turn, new_kind, odds = shares.copy(), turn, kind, 0.0
        if move == 0:
            # A fresh draw from the prior jumps between equal and uneven steps.
            new_kind = choose(mix)
            for step in range(count):
                tried[step] = gamma(CONCENTRATIONS[new_kind]) + _TINY
        elif move == 1:
            new_turn = randint(1, count + 1)
            odds = _log_turn_prior(new_turn, count) - _log_turn_prior(turn, count)
        else:
            # One step grows or shrinks alone, as one that few sites span is free to.
            tried[randint(count)] *= exp(normal() * (0.3, 1.0, 2.0)[move - 2])
        total = tried.sum()
        for step in range(count):
            tried[step] = max(tried[step] / total, _TINY)
            if move > 1:
                odds += CONCENTRATIONS[kind] * log(tried[step] / shares[step])
        found = _span_given(tried, new_turn, pull, precision, variance)
        if -exponential() < found[0] - evidence + odds:
            for step in range(count):
                shares[step] = tried[step]
            turn, kind, (evidence, mean, deviation) = new_turn, new_kind, found
    span = mean + deviation * normal()
    if count > 1:
        _trade_shares(shares, turn, span, CONCENTRATIONS[kind], pull, precision)
    return span, turn, kind


@kernel()
def _set(index: int, value: float, coefficients: Floats, unexplained: Floats, gram: Floats) -> None:
    change, coefficients[index] = value - coefficients[index], value
    for other in range(len(unexplained)):
        unexplained[other] -= gram[index, other] * change


@kernel()
def update_effects(
    gram: Floats,
    unexplained: Floats,
    noise: float,
    starts: Rows,
    coefficients: Floats,
    shares: Floats,
    turns: Rows,
    kinds: Rows,
    variances: Floats,
) -> None:
    """One sweep over the groups of columns, of which the first ``len(turns)`` are scales.

    ``unexplained`` is Xᵀ(y − Xb), and is kept so. The groups' variances share a scale, and the
    scales share their mix of concentrations, so that the clear cases inform the unclear.
    """
    mix = _BELIEF.copy()
    for kind in kinds:
        mix[kind] += 1
    for index in range(len(mix)):
        mix[index] = gamma(mix[index]) + _TINY
    rate = 4.0
    for variance in variances:
        rate += 1 / variance
    typical = gamma(0.5 + _TAILS * len(variances)) / rate
    for group in range(len(variances)):
        start, count = starts[group], starts[group + 1] - starts[group]
        squares = 0.0
        if group < len(turns):
            own, pull = shares[start : start + count], np.empty(count)
            precision = np.empty((count, count))
            for a in range(count):
                pull[a] = unexplained[start + a] / noise
                for b in range(count):
                    precision[a, b] = gram[start + a, start + b] / noise
                    pull[a] += precision[a, b] * coefficients[start + b]
            span, turns[group], kinds[group] = _update_scale(
                own, turns[group], mix, pull, precision, variances[group]
            )
            for a in range(count):
                step = own[a] * (span if a < turns[group] else -span)
                _set(start + a, step, coefficients, unexplained, gram)
            squares, count = span**2, 1
        else:
            for index in range(start, start + count):
                total = gram[index, index] / noise + 1 / variances[group]
                linear = (unexplained[index] + gram[index, index] * coefficients[index]) / noise
                value = linear / total + normal() / sqrt(total)
                _set(index, value, coefficients, unexplained, gram)
                squares += value**2
        variances[group] = (typical + squares / 2 + _TINY) / gamma(_TAILS + count / 2)


@kernel()
def update_latent(
    latent: Floats, fitted: Floats, noise: float, classes: Rows, cuts: Floats
) -> None:
    """Redraw each row's latent value within its class, and then move one inner cut.

    ``cuts`` runs from -inf to inf. The rows on either side stretch along with the cut, which could
    otherwise only move within the gap between two of them.
    """
    for row in range(len(latent)):
        reach = sqrt((latent[row] - fitted[row]) ** 2 + 2 * noise * exponential())
        low = max(cuts[classes[row]], fitted[row] - reach)
        high = min(cuts[classes[row] + 1], fitted[row] + reach)
        latent[row] = low + random() * (high - low)
    cut = randint(1, len(cuts) - 1)
    move = 2 * normal() * sqrt(noise / len(latent))
    if not cuts[cut - 1] < cuts[cut] + move < cuts[cut + 1]:
        return
    moved, odds = latent.copy(), 0.0
    for row in range(len(latent)):
        if cut - 1 <= classes[row] <= cut:
            far = cuts[cut - 1 if classes[row] < cut else cut + 1]
            stretch = 1 + move / (cuts[cut] - far)
            moved[row] = cuts[cut] + move + (latent[row] - cuts[cut]) * stretch
            change = (moved[row] - fitted[row]) ** 2 - (latent[row] - fitted[row]) ** 2
            odds += log(stretch) - change / (2 * noise)
    if -exponential() < odds:
        cuts[cut] += move
        for row in range(len(latent)):
            latent[row] = moved[row]
