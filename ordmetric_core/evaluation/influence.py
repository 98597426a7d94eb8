"""What single marks do to a ranking, found by refitting without them."""

from dataclasses import dataclass

import numpy as np

from ordmetric_core.progress import Progress, no_progress
from ordmetric_core.ranking.marks import Mark, Verdict
from ordmetric_core.ranking.ranking import Ranking, can_rank, has_good_and_bad

# Only this many of the latest marks are left out in turn.
_MOST_CHECKED, _MOST_CHECKED_IF_SLOW = 40, 12
# A mark is contradicted if, without it, its site falls in this share at the wrong end of the
# ranking, and scores at least this far along the way from its own side's marks to the others'.
_WRONG_END, _FAR_ALONG = 0.15, 0.7
_FEWEST_OTHER_MARKS = 2
_RECENT_MARKS, _SETTLED_SHARE = 5, 0.8
_LARGE_TABLE, _MANY_MARKS = 50_000, 200


@dataclass(frozen=True)
class Influence:
    """What happens without one mark.

    ``replaced`` sites leave the top list, whose sites move by ``shift`` ranks on average. The
    marked site itself counts in neither, and gets ``rank_without``.
    """

    key: str
    row: int
    verdict: Verdict
    replaced: int
    shift: float
    rank_without: int
    contradicted: bool


@dataclass(frozen=True)
class Settling:
    """``kept`` of the ``top`` best sites were in the top list before each of the last marks."""

    top: int
    kept: int
    last_marks: int

    @property
    def settled(self) -> bool:
        return self.last_marks == _RECENT_MARKS and self.kept >= _SETTLED_SHARE * self.top

    @property
    def sentence(self) -> str:
        marks = "mark" if self.last_marks == 1 else f"{self.last_marks} marks"
        fact = f"{self.kept} of the top {self.top} stayed through your last {marks}."
        if self.settled:
            return f"The top list has settled: {fact} You can stop here."
        if self.kept >= _SETTLED_SHARE * self.top:
            return f"{fact} Mark a few more to see whether that holds."
        return f"The top list is still moving: {fact} Keep marking."


def top_size(ranking: Ranking, wanted: int = 10) -> int:
    """A top list that held most of a small table could hardly move."""
    return max(1, min(wanted, len(ranking.sites) // 2))


def mark_influences(
    ranking: Ranking, top: int = 10, progress: Progress = no_progress
) -> list[Influence]:
    """The latest marks, the one that moves the top list most first."""
    most = _MOST_CHECKED_IF_SLOW if _is_slow_to_refit(ranking) else _MOST_CHECKED
    keys, top = list(ranking.marks)[-most:], top_size(ranking, top)
    found = []
    for number, (key, row) in enumerate(zip(keys, ranking.sites.rows(keys), strict=True)):
        others = {other: mark for other, mark in ranking.marks.items() if other != key}
        if not (can_rank(others) or ranking.learned_from):
            continue
        without = _refit(ranking, others, progress, number / len(keys))
        best = ranking.order[ranking.order != row][:top]
        ranks = without.ranks[best] - (without.ranks[best] > without.ranks[row])
        verdict = ranking.marks[key].verdict
        found.append(
            Influence(
                key,
                int(row),
                verdict,
                replaced=int(np.count_nonzero(ranks > top)),
                shift=float(np.abs(ranks - np.arange(1, top + 1)).mean()),
                rank_without=int(without.ranks[row]),
                contradicted=_is_contradicted(without, int(row), verdict),
            )
        )
    return sorted(found, key=lambda mark: (-mark.replaced, -mark.shift, mark.key))


def contradicting_marks(
    ranking: Ranking, influences: list[Influence] | None = None
) -> list[Influence]:
    """The marks that the others clearly predict the other way, the clearest first."""

    def distance_from_wrong_end(mark: Influence) -> tuple[int, str]:
        rank = mark.rank_without
        return len(ranking.sites) + 1 - rank if mark.verdict is Verdict.GOOD else rank, mark.key

    influences = mark_influences(ranking) if influences is None else influences
    return sorted((mark for mark in influences if mark.contradicted), key=distance_from_wrong_end)


def _is_contradicted(without: Ranking, row: int, verdict: Verdict) -> bool:
    if without.learned_from:
        # The results can contradict it, however few the other marks are.
        scores = verdict.target * without.values
        return verdict is not Verdict.NEUTRAL and bool(np.mean(scores < scores[row]) < _WRONG_END)
    examples = without.prepared.examples(without.marks)
    if (
        verdict is Verdict.NEUTRAL
        or min(len(examples.good), len(examples.bad)) < _FEWEST_OTHER_MARKS
    ):
        return False
    scores = verdict.target * without.values
    own, opposed = (
        scores[examples.rows[examples.targets == sign * verdict.target]].mean() for sign in (1, -1)
    )
    return bool(
        own > opposed
        and own - scores[row] >= _FAR_ALONG * (own - opposed)
        and np.mean(scores < scores[row]) < _WRONG_END
    )


def settling(ranking: Ranking, top: int = 10, progress: Progress = no_progress) -> Settling | None:
    """How much the last marks moved the top list, given marks in the order that they were made.

    None while there was no good and bad mark before the last one.
    """
    marks, top = list(ranking.marks.items()), top_size(ranking, top)
    kept, steps = ranking.order[:top], 0
    while steps < _RECENT_MARKS and has_good_and_bad(earlier := dict(marks[: -steps - 1])):
        kept = kept[_refit(ranking, earlier, progress, steps / _RECENT_MARKS).ranks[kept] <= top]
        steps += 1
    return Settling(top, len(kept), steps) if steps else None


def _is_slow_to_refit(ranking: Ranking) -> bool:
    return (
        ranking.ranker.method.is_slow_to_refit
        or len(ranking.sites) > _LARGE_TABLE
        or len(ranking.marks) > _MANY_MARKS
    )


def _refit(ranking: Ranking, marks: dict[str, Mark], progress: Progress, done: float) -> Ranking:
    """The ranking for other marks. Reporting during the fit lets a slow one be cancelled."""
    progress(done)
    return ranking.ranker.rank(marks, lambda *_: progress(done))
