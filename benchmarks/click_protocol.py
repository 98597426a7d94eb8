"""Simulated clicks: mark sites by their known outcome, then judge the ranking of the rest."""

from collections.abc import Callable, Iterator, Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.stats import rankdata, spearmanr
from sklearn.metrics import roc_auc_score

from benchmarks.site_tables import SiteTable
from ordmetric_core.ranking.api import rank_sites
from ordmetric_core.ranking.ranking import Ranking

GOOD, MIDDLING, BAD = 1, 0, -1
_FIRST_MARKS = 8
FIRST_RUN, LONGER_RUN = "8 marks", "+ 22 random"
SUGGESTED_RUN, WRONG_RUN = "+ 22 suggested", "8 marks, one wrong"

# Marks go from a row number to GOOD, MIDDLING or BAD. A scorer gives every row a score.
Marks = dict[int, int]
Scorer = Callable[[Marks], NDArray[np.float64]]


def first_marks(outcome: NDArray[np.float64], random: np.random.Generator) -> Marks:
    """Four good sites from the top tenth by outcome, and four bad from the bottom tenth."""
    order = np.argsort(outcome, kind="stable")
    tenth = max(len(order) // 10, 4)
    return {
        int(row): mark
        for mark, rows in ((GOOD, order[-tenth:]), (BAD, order[:tenth]))
        for row in random.choice(rows, 4, replace=False)
    }


def answers(outcome: NDArray[np.float64]) -> NDArray[np.intp]:
    """What the consultant says of each site: the top third is good, the bottom third bad."""
    return np.digitize(rankdata(outcome) / len(outcome), [1 / 3, 2 / 3], right=True) - 1


def drawn_marks(
    outcome: NDArray[np.float64], draws: int, seed: int = 0
) -> Iterator[tuple[int, str, Marks]]:
    """Yield each seeded draw's number with the name and the marks of each of its runs."""
    answer = answers(outcome)
    for draw in range(draws):
        random = np.random.default_rng(seed + draw)
        marks = first_marks(outcome, random)
        yield draw, FIRST_RUN, marks
        asked = random.choice(np.delete(np.arange(len(outcome)), list(marks)), 22, replace=False)
        yield draw, LONGER_RUN, marks | {int(row): int(answer[row]) for row in asked}


def judge(
    scores: NDArray[np.float64], outcome: NDArray[np.float64], marks: Marks
) -> dict[str, float]:
    """On the unmarked sites: AUROC for "above the median", Spearman's correlation, and the mean
    true percentile of the best ten."""
    median, percentiles = (
        np.median(outcome),
        np.delete(rankdata(outcome), list(marks)) / len(outcome),
    )
    scores, outcome = np.delete(scores, list(marks)), np.delete(outcome, list(marks))
    return {
        "AUROC": float(roc_auc_score(outcome > median, scores)),
        "Spearman": float(spearmanr(scores, outcome).statistic) if np.ptp(scores) else 0.0,
        "Top ten": float(percentiles[np.lexsort((_shuffled(len(scores)), -scores))[:10]].mean()),
    }


def _shuffled(count: int) -> NDArray[np.intp]:
    """Settles ties, which trees have many of, by lot."""
    return np.random.default_rng(0).permutation(count)


def product_ranker(table: SiteTable, method: str) -> Callable[[Marks], Ranking]:
    """Rank with one of Ordmetric's methods, through the public interface."""
    ranking = rank_sites(table.sites, good=[table.ids[0]], bad=[table.ids[1]], method=method)

    def rank(marks: Marks) -> Ranking:
        good, middling, bad = (
            [table.ids[row] for row, mark in marks.items() if mark == kind]
            for kind in (GOOD, MIDDLING, BAD)
        )
        return ranking.with_marks(good=good, bad=bad, neutral=middling)

    return rank


def product_scorer(table: SiteTable, method: str) -> Scorer:
    rank = product_ranker(table, method)
    return lambda marks: np.asarray(rank(marks).scores, dtype=np.float64)


def all_runs(table: SiteTable, draws: int) -> Iterator[tuple[int, str, Marks]]:
    """:func:`drawn_marks`, with a run of sites that ``auto`` asks for and one with a wrong mark.

    All but the first run stop once each of the first marks has had its turn at being wrong.
    """
    rank, answer = product_ranker(table, "auto"), answers(table.outcome)
    for draw, run, marks in drawn_marks(table.outcome, draws):
        if run == FIRST_RUN or draw < _FIRST_MARKS:
            yield draw, run, marks
        if run == FIRST_RUN and draw < _FIRST_MARKS:
            wrong = list(marks)[draw]
            yield draw, WRONG_RUN, marks | {wrong: -marks[wrong]}
            for _ in range(22):
                (row,) = table.sites.rows(rank(marks).suggest(1))
                marks = marks | {int(row): int(answer[row])}
            yield draw, SUGGESTED_RUN, marks


def run_protocol(table: SiteTable, scorers: Mapping[str, Scorer], draws: int = 20) -> pd.DataFrame:
    """One row of figures for each draw, run and method. Every method gets the same marks."""
    return pd.DataFrame(
        {"table": table.name, "draw": draw, "run": run, "method": method}
        | judge(scorer(marks), table.outcome, marks)
        for draw, run, marks in all_runs(table, draws)
        for method, scorer in scorers.items()
    )
