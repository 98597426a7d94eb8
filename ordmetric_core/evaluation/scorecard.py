"""The ranking as points that can be added up on paper, and how much that loses."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.errors import InputError
from ordmetric_core.evaluation.cross_validation import predict
from ordmetric_core.evaluation.evidence import Evidence
from ordmetric_core.evaluation.holdout import Measures, measure_all
from ordmetric_core.evaluation.importance import Weighing, Weight, known_steps, weigh
from ordmetric_core.evaluation.pair_out import choose_pairs, leave_pair_out
from ordmetric_core.features.encoding import Features
from ordmetric_core.progress import Monitor, Progress, no_progress
from ordmetric_core.ranking.methods.base import Examples, Model, Results
from ordmetric_core.ranking.ranking import Ranker, Ranking
from ordmetric_core.ranking.steps import Steps, learn_steps
from ordmetric_core.sites.columns import Column, Role

# Whole points need no long chain.
_SWEEPS_IN_A_FOLD = 600


@dataclass(frozen=True, eq=False)
class Criterion:
    """One feature's points for each of its ``levels``, or for each band between its ``cuts``.

    A missing value, or a category that is not listed, gets ``otherwise``: the sites' mean.
    ``is_whole`` says that all sites have whole numbers.
    """

    column: Column
    points: Rows
    levels: tuple[str, ...] = ()
    cuts: Floats | None = None
    otherwise: int = 0
    is_whole: bool = False

    @property
    def weight(self) -> int:
        return int(self.points.max())

    def score(self, cells: Floats) -> Floats:
        if self.cuts is not None:
            found = self.points[np.searchsorted(self.cuts, cells, side="right")]
        else:
            own = dict(zip(self.levels, self.points.tolist(), strict=True))
            by_level = np.array([own.get(level, self.otherwise) for level in self.column.levels])
            found = by_level[np.nan_to_num(cells).astype(np.intp)]
        return np.where(np.isfinite(cells), found, self.otherwise).astype(np.float64)


@dataclass(frozen=True, eq=False)
class Scorecard(Model):
    """Heaviest first. The lines' weights add up to 100."""

    lines: tuple[Criterion, ...]

    def score(self, features: Features) -> Floats:
        cells = dict(zip(features.columns, features.values.T, strict=True))
        return sum((line.score(cells[line.column]) for line in self.lines), np.zeros(len(features)))


@dataclass(frozen=True, eq=False)
class Accuracy:
    """A scorecard's figures, from the same test as the ranking's ``evidence``."""

    measures: Measures
    evidence: Evidence


def make_scorecard(ranking: Ranking, progress: Progress = no_progress) -> Scorecard:
    """The ranking's weights, shared out among each scale's levels as its steps say."""
    card = _scorecard(weigh(ranking, progress), known_steps(ranking))
    if not card.lines:
        raise InputError("No feature changes the score, so none earns points.", code="no_points")
    return card


def check_scorecard(
    ranking: Ranking, evidence: Evidence, progress: Progress = no_progress
) -> Accuracy:
    """Repeat the ranking's test, making the scorecard anew without the sites that are tested."""
    ranker = _OnPaper(ranking)
    if evidence.trial is None:
        pairs = choose_pairs(ranking.prepared.examples(ranking.marks))
        return Accuracy(leave_pair_out(ranker, pairs, progress), evidence)
    scores = predict(evidence.trial, ranking.ranker, progress, recast=ranker.card).scores
    return Accuracy(measure_all(evidence.trial.held, [scores], evidence.top)[0], evidence)


class _OnPaper(Ranker):
    """Learns as a ranking's ranker does, and gives each model's scorecard in its place."""

    def __init__(self, ranking: Ranking) -> None:
        vars(self).update(vars(ranking.ranker))
        self._weighing = Weighing(ranking)

    def fit(self, examples: Examples, monitor: Monitor | None = None) -> Model:
        return self.card(super().fit(examples, monitor), examples)

    def card(self, model: Model, known: Examples | Results) -> Scorecard:
        steps = learn_steps(self.prepared.features, known, sweeps=_SWEEPS_IN_A_FOLD)
        return _scorecard(self._weighing.of_features(model, steps), steps)


def _scorecard(weights: list[Weight], steps: Mapping[str, Steps]) -> Scorecard:
    lines = (_line(weight, steps.get(weight.column.name)) for weight in weights if weight.points)
    return Scorecard(tuple(lines))


def _line(weight: Weight, steps: Steps | None) -> Criterion:
    column, bands, worth = weight.column, weight.bands, weight.scores
    shown = np.arange(len(worth))
    is_scale = steps is not None and column.role is Role.ORDINAL
    if steps and is_scale:
        shown = bands.values.astype(np.intp)
        # The ranking has the last word on which end is better: it may have been told.
        worth = -steps.worth if weight.opposes(steps) else steps.worth
    elif steps and steps.thresholds and not weight.opposes(steps):
        # The ranking's own response is smooth, and would spread a step over several bands.
        learned = steps.worth_at(bands.values)
        worth = learned if np.ptp(learned) else worth
    # Levels too rare to have a band get the points of the nearest that has.
    inside = worth[np.arange(len(worth)).clip(shown.min(), shown.max())]
    points = np.rint(weight.points * (inside - inside.min()) / np.ptp(inside)).astype(np.intp)
    levels = column.levels if is_scale else ()
    if not (is_scale or column.role is Role.NUMERIC):
        levels = tuple(column.levels[int(value)] for value in bands.values)
    plain = Criterion(column, points, levels, bands.cuts, -1).score(weight.cells)
    is_whole = not np.nansum(weight.cells % 1)
    return Criterion(column, points, levels, bands.cuts, round(plain[plain >= 0].mean()), is_whole)
