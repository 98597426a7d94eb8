"""The compiled move of the chain in ``model.py`` that places a number's jumps.

A number's worth is a smooth curve plus a few jumps. Each jump lies after one of its bins, or has
the place -1 and is absent. A jump is drawn with the curve integrated out, since a curve that has
bent to imitate it would otherwise never give way.
"""

from math import exp, log, sqrt

import numpy as np
from numpy.random import gamma, normal

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.compiling import kernel
from ordmetric_core.learners.steps.moves import choose
from ordmetric_core.learners.steps.terms import LEAST_LEVEL_ROWS

# A jump's size follows Student's t with two degrees of freedom. This is its squared scale.
_USUAL_SQUARE = 0.2


@kernel()
def _add_jump(curve: Floats, counts: Rows, place: int, size: float) -> None:
    """Centred on the rows."""
    if place >= 0:
        mean = counts[place + 1 :].sum() / counts.sum()
        for level in range(len(curve)):
            curve[level] += size * ((level > place) - mean)


@kernel()
def _odds_apart(odds: Floats, counts: Rows, places: Rows) -> Floats:
    """With no chance close to these jumps, since two could else fence in a few outliers."""
    apart, below = odds.copy(), counts.cumsum()
    for place in places:
        for other in range(len(odds) if place >= 0 else 0):
            if abs(below[other] - below[place]) < LEAST_LEVEL_ROWS:
                apart[other] = 0.0
    return apart


@kernel()
def _whitened(basis: Floats, counts: Rows, variances: Floats, noise: float) -> Floats:
    """Curves whose weights are independent in the posterior, with a variance of 1.

    Each row holds a curve's value in each bin, and then its coefficients.
    """
    bins, width = basis.shape
    axes, weights = np.zeros((width, bins + width)), np.empty(bins + width)
    for level in range(bins):
        weights[level] = counts[level] / noise
        for a in range(width):
            axes[a, level] = basis[level, a]
    for a in range(width):
        axes[a, bins + a], weights[bins + a] = 1.0, 1 / variances[a]
    for a in range(width):
        for b in range(a + 1):
            product = 0.0
            for at in range(bins + width):
                product += weights[at] * axes[a, at] * axes[b, at]
            share = product if b < a else 1 - 1 / sqrt(product)
            for at in range(bins + width):
                axes[a, at] -= share * axes[b, at]
    return axes


@kernel()
def _pulls(axes: Floats, sums: Floats, counts: Rows, jumped: Floats, noise: float) -> Floats:
    """The posterior mean of each whitened curve's weight."""
    pulls = np.zeros(len(axes))
    for a in range(len(axes)):
        for level in range(len(sums)):
            pulls[a] += axes[a, level] * (sums[level] - counts[level] * jumped[level]) / noise
    return pulls


@kernel()
def _draw_jump(
    axes: Floats,
    sums: Floats,
    counts: Rows,
    jumped: Floats,
    odds: Floats,
    variance: float,
    noise: float,
) -> tuple[int, float]:
    """A place and a size, given the number's other jumps."""
    bins, total, mean = len(sums), counts.sum(), sums.sum() / counts.sum()
    pulls, overlaps = _pulls(axes, sums, counts, jumped, noise), np.zeros(len(axes))
    # Entry k is for a jump just below bin k, and entry 0 for none.
    evidence, sizes, precisions = np.zeros(bins), np.zeros(bins), np.ones(bins)
    above, unexplained, top = 0, 0.0, 0.0
    for level in range(bins - 1, 0, -1):
        above += counts[level]
        unexplained += sums[level] - counts[level] * (jumped[level] + mean)
        pull, precision = unexplained / noise, above * (1 - above / total) / noise
        for a in range(len(axes)):
            overlaps[a] += counts[level] * axes[a, level] / noise
            pull -= overlaps[a] * pulls[a]
            precision -= overlaps[a] ** 2
        precisions[level] = max(precision, 0.0) + 1 / variance
        sizes[level] = pull / precisions[level]
        evidence[level] = (pull * sizes[level] - log(precisions[level] * variance)) / 2
        if odds[level - 1] > 0:
            top = max(top, evidence[level])
    for level in range(bins):
        evidence[level] = exp(min(evidence[level] - top, 0.0)) * (odds[level - 1] if level else 1.0)
    level = choose(evidence)
    return level - 1, sizes[level] + normal() / sqrt(precisions[level]) if level else 0.0


@kernel()
def update_number(
    residuals: Floats,
    all_jumps: Floats,
    codes: Rows,
    counts: Rows,
    basis: Floats,
    odds: Floats,
    variances: Floats,
    noise: float,
    coefficients: Floats,
    places: Rows,
    sizes: Floats,
) -> None:
    """Redraw a number's jumps and its curve.

    ``odds`` holds each place's prior odds against no jump. The rows' ``residuals``, and the sum of
    ``all_jumps`` at each row, are kept up to date.
    """
    bins, width = basis.shape
    old_jumps, sums, curve = np.zeros(bins), np.zeros(bins), np.zeros(bins)
    for slot in range(len(places)):
        _add_jump(old_jumps, counts, places[slot], sizes[slot])
    for level in range(bins):
        for a in range(width):
            curve[level] += basis[level, a] * coefficients[a]
        sums[level] = counts[level] * (curve[level] + old_jumps[level])
    for row in range(len(codes)):
        if codes[row] >= 0:
            sums[codes[row]] += residuals[row]
    axes, jumped = _whitened(basis, counts, variances, noise), old_jumps.copy()
    for slot in range(len(places)):
        variance = (_USUAL_SQUARE + sizes[slot] ** 2 / 2) / gamma(1.5 if places[slot] >= 0 else 1.0)
        _add_jump(jumped, counts, places[slot], -sizes[slot])
        places[slot] = -1
        apart = _odds_apart(odds, counts, places)
        places[slot], sizes[slot] = _draw_jump(axes, sums, counts, jumped, apart, variance, noise)
        _add_jump(jumped, counts, places[slot], sizes[slot])
    pulls = _pulls(axes, sums, counts, jumped, noise)
    for a in range(width):
        coefficients[a] = 0.0
    for a in range(width):
        weight = pulls[a] + normal()
        for level in range(bins):
            curve[level] -= weight * axes[a, level]
        for b in range(width):
            coefficients[b] += weight * axes[a, bins + b]
    for row in range(len(codes)):
        level = codes[row]
        if level >= 0:
            residuals[row] += curve[level] + old_jumps[level] - jumped[level]
            all_jumps[row] += jumped[level] - old_jumps[level]
