"""Leave-pair-out AUROC (Airola et al., 2011): the evidence that the marks alone can give."""

from dataclasses import dataclass

import numpy as np

from ordmetric_core.arrays import Rows
from ordmetric_core.errors import InputError
from ordmetric_core.evaluation.estimates import (
    bootstrap_estimate,
    resample_weights,
    score_interval,
    spread_out,
    widened,
)
from ordmetric_core.evaluation.holdout import FEWEST_OF_A_CLASS, Measures
from ordmetric_core.evaluation.roc import score_steps
from ordmetric_core.progress import Progress, no_progress
from ordmetric_core.ranking.methods.base import Examples
from ordmetric_core.ranking.ranking import Ranker

MOST_PAIRS = 64
# Each mark is both tested and learned from. Two marks that happen to be alike help each other
# twice, which about doubles the variance that an independent test set would have.
_EXTRA_VARIANCE = 2.0


@dataclass(frozen=True, eq=False)
class Pairs:
    """Pairs of a good and a bad example, as rows of shape (pairs, 2)."""

    examples: Examples
    rows: Rows

    @property
    def sample(self) -> str:
        good, bad = len(self.examples.good), len(self.examples.bad)
        some = f" of the {good * bad:,}" if len(self.rows) < good * bad else ""
        return f"{len(self.rows)}{some} pairs of {good:,} good and {bad:,} bad marks"


def _require_marks(examples: Examples) -> None:
    fewest = FEWEST_OF_A_CLASS
    counts = {"good": len(examples.good), "bad": len(examples.bad)}
    if more := [
        f"{fewest - count} more {kind}" for kind, count in counts.items() if count < fewest
    ]:
        raise InputError(
            f"Too few marks to check them against each other: add {' and '.join(more)} on the Map.",
            code="too_few_marks",
            report_fact=f"There are too few examples: a test takes known results for some sites, "
            f"and a check of the examples {fewest} good and {fewest} bad ones.",
        )


def choose_pairs(examples: Examples) -> Pairs:
    """Every pair, or ``MOST_PAIRS`` that use the marks about equally often."""
    _require_marks(examples)
    random = np.random.default_rng(0)
    good, bad = random.permutation(examples.good), random.permutation(examples.bad)
    turns = np.arange(min(len(good) * len(bad), MOST_PAIRS))
    laps = turns // np.lcm(len(good), len(bad))
    return Pairs(examples, np.c_[good[turns % len(good)], bad[(turns + laps) % len(bad)]])


def leave_pair_out(ranker: Ranker, pairs: Pairs, progress: Progress = no_progress) -> Measures:
    """How often a pair is put in the right order by a model that is fitted without it."""
    examples, wins = pairs.examples, np.empty(len(pairs.rows))
    for turn, pair in enumerate(pairs.rows):
        progress(turn / len(wins))
        kept = ~np.isin(examples.rows, pair)
        model = ranker.fit(examples.take(kept))
        good, bad = score_steps(model.score(ranker.prepared.features.take(pair)).round(9))
        wins[turn] = (1 + bad - good) / 2

    # Sites are resampled, not pairs, since pairs that share a site rise and fall together.
    used, places = np.unique(pairs.rows.ravel(), return_inverse=True)
    is_good = np.isin(used, examples.good)
    weights = np.array(list(resample_weights(is_good)))[:, places.reshape(-1, 2)].prod(axis=2)
    weights = weights[weights.any(axis=1)]
    resampled = weights @ wins / weights.sum(axis=1)
    auroc = float(wins.mean())
    pairs_a_site = len(wins) * (1 / is_good.sum() + 1 / (~is_good).sum()) / 2
    estimate = bootstrap_estimate(auroc, spread_out(auroc, resampled, _EXTRA_VARIANCE))
    low, high = score_interval(auroc, len(wins) / _EXTRA_VARIANCE, pairs_a_site)
    return Measures(widened(estimate, low, high))
