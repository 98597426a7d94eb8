"""How far the examples pin each site's rank down."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.errors import InputError
from ordmetric_core.messages import Message
from ordmetric_core.progress import Progress, no_progress
from ordmetric_core.ranking.marks import Mark
from ordmetric_core.ranking.methods.base import Model
from ordmetric_core.ranking.ranking import Ranking, has_good_and_bad

# The share of a site's ranks left out at each end.
_TAIL = 0.05
# Large tables get fewer draws, so that memory stays bounded.
_MOST_DRAWS, _FEWEST_DRAWS, _MOST_CELLS = 200, 40, 8_000_000
_REFITS, _SLOW_REFITS = 60, 20
_LARGE_TABLE, _MANY_MARKS = 50_000, 200


@dataclass(frozen=True, eq=False)
class Stability:
    """One value for each row of the table, from ``draws`` rankings that the marks also allow.

    ``low`` to ``high`` holds the middle 90% of a site's ranks, and its own rank.
    ``top_share`` is how often it is among the best ``top``. ``resampled`` means that the rankings
    are refits on part of the marks, not draws from the model's own uncertainty.
    """

    low: Rows
    high: Rows
    score_deviation: Floats
    top_share: Floats
    top: int
    draws: int
    resampled: bool
    coverage: float | None

    @property
    def is_cut_short(self) -> bool:
        """Whether a large table, or a slow method, got fewer rankings than usual."""
        return self.draws < (_REFITS if self.resampled else _MOST_DRAWS)

    @property
    def meaning(self) -> Message:
        """What a range says, and how often such ranges were right."""
        source = (
            "refits on part of {} marks" if self.resampled else "rankings that fit the examples"
        )
        record = (
            "How often this method's ranges hold the true rank has not been measured."
            if self.coverage is None
            else "On twelve public tables, the true rank fell inside such a range about "
            f"{round(10 * self.coverage)} times in 10."
        )
        text = (
            f"A range covers most of a site's ranks in {self.draws} {source}. It says how far the "
            f"examples pin the rank down, not what the features cannot see. {record}"
        )
        return Message(text.format("your"), code="rank_ranges", report_fact=text.format("the"))


def is_slow_to_refit(ranking: Ranking) -> bool:
    return (
        ranking.ranker.method.is_slow_to_refit
        or len(ranking.sites) > _LARGE_TABLE
        or len(ranking.marks) > _MANY_MARKS
    )


def rank_stability(ranking: Ranking, top: int = 10, progress: Progress = no_progress) -> Stability:
    """Raises InputError, with the reason, for a ranking that can be given no range."""
    if top < 1:
        raise InputError(
            f"The top list cannot have {top} sites.", "Ask for 1 or more.", code="bad_count"
        )
    prepared, size = ranking.prepared, len(ranking.sites)
    count = int(np.clip(_MOST_CELLS // size, _FEWEST_DRAWS, _MOST_DRAWS))
    drawn = ranking.model.draw_scores(prepared.features, count)
    if drawn is None and ranking.learned_from:
        raise InputError(
            f"{ranking.ranker.method.label} gives no rank range when it learns from a column.",
            "The Evidence page tests it on sites that it has not seen.",
            code="no_ranges_from_results",
        )
    if drawn is None:
        count = _SLOW_REFITS if is_slow_to_refit(ranking) else _REFITS
    samples = _refitted_scores(ranking, count, progress) if drawn is None else iter(drawn.T)

    ranks = np.empty((count, size), dtype=np.int32)
    places = np.arange(1, size + 1)
    shifts, squares = np.zeros(size), np.zeros(size)
    for number, scores in enumerate(samples):
        progress(number / count)
        # Rounding noise must not decide between sites that tie.
        ranks[number, prepared.best_first(np.round(scores, 9))] = places
        shift = scores - ranking.values
        shifts += shift
        squares += shift**2
    top_share = (ranks <= top).mean(axis=0)
    ranks.sort(axis=0)
    left_out = round(count * _TAIL)
    is_measured = has_good_and_bad(ranking.marks) and not ranking.learned_from
    return Stability(
        low=np.minimum(ranks[left_out], ranking.ranks),
        high=np.maximum(ranks[-1 - left_out], ranking.ranks),
        score_deviation=np.sqrt(np.maximum(squares - shifts**2 / count, 0) / (count - 1)),
        top_share=top_share,
        top=min(top, size),
        draws=count,
        resampled=drawn is None,
        coverage=ranking.ranker.method.range_coverage if is_measured else None,
    )


def _refitted_scores(ranking: Ranking, count: int, progress: Progress) -> Iterator[Floats]:
    """A bootstrap within each verdict. A mark drawn twice counts once, as methods expect."""
    examples = ranking.prepared.examples(ranking.marks)
    if 1 in (len(examples.good), len(examples.bad)):
        raise InputError(
            "One mark of a kind is too few for a rank range.",
            "Mark at least two good and two bad sites.",
            code="too_few_marks",
        )
    keys = ranking.sites.keys[examples.rows]
    ranker = ranking.ranker
    groups = [np.flatnonzero(examples.targets == target) for target in np.unique(examples.targets)]
    random = np.random.default_rng(0)

    def refitted(number: int) -> Model:
        kept = np.unique(np.concatenate([random.choice(group, len(group)) for group in groups]))
        marks = {key: ranking.marks[key] for key in keys[kept]}
        return ranker.fit(ranker.prepared.examples(marks), lambda *_: progress(number / count))

    return ranker.score_each(map(refitted, range(count)))


def refit(ranking: Ranking, marks: dict[str, Mark], progress: Progress, done: float) -> Ranking:
    """The ranking for other marks. Reporting during the fit lets a slow one be cancelled."""
    progress(done)
    learn = ranking.ranker.rank if ranking.learned_from else ranking.ranker.rank_from_marks
    return learn(marks, lambda *_: progress(done))
