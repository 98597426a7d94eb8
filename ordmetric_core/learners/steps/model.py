"""An additive model of scales, numbers and categories.

The outcome is the sum of each feature's worth, of other columns' effects, and of normal noise.
Ordered classes are slices of such a sum (an ordered probit). A scale has a span, shared out among
its steps by a Dirichlet prior around equal ones, whose strength is learned. It rises, falls or,
less likely, turns once. A number has a smooth curve and, less likely, jumps.
"""

from collections.abc import Sequence

import numpy as np

from ordmetric_core.arrays import Floats
from ordmetric_core.learners.outcome_scale import normal_scores
from ordmetric_core.learners.steps import moves
from ordmetric_core.learners.steps.jumps import update_number
from ordmetric_core.learners.steps.outcome import AdditiveScale, Ridge
from ordmetric_core.learners.steps.terms import Term, TermDraws, scaled
from ordmetric_core.progress import Progress, no_progress

# The inverse gamma prior of the noise. Classes that can be told apart exactly would else take it
# to zero, where the chain stands still.
_NOISE_OF_NUMBERS, _NOISE_OF_CLASSES = (0.5, 0.0005), (2.0, 0.3)
# The prior odds of each of a number's jumps. Many numbers share the second figure among them.
_MOST_JUMPS, _ODDS_OF_A_JUMP, _ODDS_IN_A_TABLE = 3, 0.12, 0.8
# Moving the jumps takes a pass over all cells, so it is done in one sweep of so many.
_JUMPS_EVERY, _CELLS_A_SWEEP = (4, 20), 150_000
_KEPT_SWEEPS = 1000
# In standard errors.
_PLAIN_JUMP = 3.0


def draw_worth(
    terms: Sequence[Term],
    others: Sequence[Floats],
    y: Floats,
    *,
    is_classes: bool = False,
    sweeps: int = 4000,
    progress: Progress = no_progress,
) -> tuple[list[TermDraws], AdditiveScale | None]:
    """Seeded posterior draws of what each term adds, in standard deviations of the outcome.

    Parameters
    ----------
    others : sequence of ndarray of shape (n, any)
        What else bears on the outcome. The columns of one array share a prior variance.
    y : ndarray of shape (n,)
        Numbers or, with ``is_classes``, anything that puts the classes in order.

    Returns
    -------
    The draws for each term and, for numbers, the scale on which they add up.
    """
    chain, kept = _Chain(terms, others, y, is_classes), []
    every = int(np.clip(chain.X.size // _CELLS_A_SWEEP, *_JUMPS_EVERY))
    moves.seed(0)
    for sweep in range(sweeps):
        if sweep % 100 == 0:
            progress(sweep / sweeps)
        if is_classes:
            chain.update_latent()
        chain.update_effects()
        if sweep % every == 0:
            chain.update_jumps()
        if sweep >= sweeps // 5 and sweep % max(sweeps // _KEPT_SWEEPS, 1) == 0:
            unit = chain.latent.std() if is_classes else 1.0
            kept.append((chain.coefficients / unit, chain.places.copy(), chain.sizes / unit))
    coefficients, places, sizes = map(np.array, zip(*kept, strict=True))
    found = [
        TermDraws(term, coefficients[:, own], places[:, number], sizes[:, number])
        for number, (term, own) in enumerate(zip(terms, chain.columns, strict=True))
    ]
    return found, chain.scale


def _with_jumps(X: Floats, ridge: Ridge, terms: Sequence[Term], y: Floats) -> Ridge:
    """The quick fit with each number's plainest jump, which would else mislead it on the scale."""
    scores, jumps = normal_scores(y), []
    residuals = scores - scores.mean() - X @ ridge.coefficients(scores)
    for term in terms:
        if len(term.jump_places):
            sums = np.bincount(term.codes + 1, residuals)[1:]
            below = term.counts.cumsum()[:-1] / term.counts.sum()
            errors = residuals.std() * np.sqrt(term.counts.sum() * below * (1 - below))
            sizes = np.abs(sums.cumsum()[:-1] - below * sums.sum()) * (term.jump_places > 0)
            place = (sizes / (errors + 1e-12)).argmax()
            if sizes[place] > _PLAIN_JUMP * errors[place]:
                jumps.append(term.at_rows((np.arange(len(sums)) > place) - 1 + below[place]))
    return Ridge(np.column_stack([X, *jumps])) if jumps else ridge


class _Chain:
    """The sampler's state. Most moves need only XᵀX, and so take no longer with more rows."""

    def __init__(
        self, terms: Sequence[Term], others: Sequence[Floats], y: Floats, is_classes: bool
    ) -> None:
        groups: list[Floats] = []
        self.columns = [slice(0)] * len(terms)
        for number in sorted(range(len(terms)), key=lambda number: not terms[number].is_scale):
            term, start = terms[number], sum(group.shape[1] for group in groups)
            groups += [term.at_rows(block) for block in term.blocks if block.size]
            self.columns[number] = slice(start, start + term.basis.shape[1])
        gaps = [(term.codes < 0)[:, None].astype(np.float64) for term in terms]
        groups += [block for block in map(scaled, (*others, *gaps)) if block.size]
        self.X, self._widths = (
            np.column_stack(groups),
            np.array([group.shape[1] for group in groups]),
        )
        self._starts, self._variances = np.r_[0, self._widths.cumsum()], np.ones(len(groups))
        ridge = Ridge(self.X)
        self._gram, self._random = ridge.gram, np.random.default_rng(0)

        self.scale = None if is_classes else AdditiveScale(y, _with_jumps(self.X, ridge, terms, y))
        latent = self.scale.values if self.scale else normal_scores(y)
        self.latent = (latent - latent.mean()) / (latent.std() or 1.0)
        values, self._classes = np.unique(self.latent, return_inverse=True)
        self._cuts = np.r_[-np.inf, (values[:-1] + values[1:]) / 2, np.inf]
        self.coefficients, self._level, self._noise = ridge.coefficients(self.latent), 0.0, 0.3

        self._turns = self._widths[: sum(term.is_scale for term in terms)].copy()
        self._kinds = np.ones(len(self._turns), dtype=np.intp)
        steps = np.split(np.abs(self.coefficients) + 0.01, self._starts[1 : len(self._turns) + 1])
        self._shares = np.concatenate([np.empty(0), *(own / own.sum() for own in steps[:-1])])

        jumping = [(number, term) for number, term in enumerate(terms) if len(term.jump_places)]
        odds = min(_ODDS_OF_A_JUMP, _ODDS_IN_A_TABLE / max(len(jumping), 1))
        self._numbers = [
            (number, term, np.ascontiguousarray(term.basis), odds * term.jump_places)
            for number, term in jumping
        ]
        self.places = np.full((len(terms), _MOST_JUMPS), -1)
        self.sizes, self._jumps = np.zeros(self.places.shape), np.zeros(len(y))
        self._sum_up()

    def _sum_up(self) -> None:
        target = self.latent - self._jumps - self._level
        self._products, self._squares = self.X.T @ target, target @ target

    def update_latent(self) -> None:
        fitted = self.X @ self.coefficients + self._jumps + self._level
        moves.update_latent(self.latent, fitted, self._noise, self._classes, self._cuts)
        doubt = np.sqrt(self._noise / len(fitted))
        self._level = self.latent.mean() + self._random.normal() * doubt
        self._sum_up()

    def update_effects(self) -> None:
        shape, rate = _NOISE_OF_NUMBERS if self.scale else _NOISE_OF_CLASSES
        unexplained = self._products - self._gram @ self.coefficients
        residual = max(self._squares - self.coefficients @ (self._products + unexplained), 0)
        freedom = len(self.latent) - (1 if self.scale else 0)
        self._noise = (rate + residual / 2) / self._random.gamma(shape + freedom / 2)
        moves.update_effects(
            self._gram,
            unexplained,
            self._noise,
            self._starts,
            self.coefficients,
            self._shares,
            self._turns,
            self._kinds,
            self._variances,
        )

    def update_jumps(self) -> None:
        if not self._numbers:
            return
        fitted = self.X @ self.coefficients + self._jumps + self._level
        residuals, variances = self.latent - fitted, self._variances.repeat(self._widths)
        for number, term, basis, odds in self._numbers:
            own = self.columns[number]
            update_number(
                residuals,
                self._jumps,
                term.codes,
                term.counts,
                basis,
                odds,
                variances[own],
                self._noise,
                self.coefficients[own],
                self.places[number],
                self.sizes[number],
            )
        self._sum_up()
