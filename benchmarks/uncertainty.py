"""Whether rank ranges and chances come true, and how well wrong marks are found.

Exits with status 1 unless the ranges hold 85% to 95% of the true ranks, and in each fifth of the
scale, chances are within 0.1 of what happens: on all tables, and on the ten weakest alone.

The weakest tables are those with the lowest Spearman's correlation from 35 results. Each table
counts the same, and a fifth of the scale needs 200 sites.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
from joblib import Parallel, delayed
from scipy.stats import rankdata, spearmanr

from benchmarks.click_protocol import FIRST_RUN, GOOD, Marks, drawn_marks, product_ranker
from benchmarks.markdown import markdown_table
from benchmarks.results import FEW, counts_for, known_rows, learn
from benchmarks.site_tables import TABLE_FILES, SiteTable, load_table, parse_arguments
from ordmetric_core import Ranking, rank_stability
from ordmetric_core.evaluation.influence import contradicting_marks
from ordmetric_core.ranking.chances import USUAL_SHARE

_HELD, _TOLERANCE, _WEAKEST = (0.85, 0.95), 0.1, 10
# A fifth of the scale with fewer sites than this says too little to be judged.
_FEWEST_SITES = 200
_OTHERS = ("sskdml", "ordinal_lmnn")


def rankings(table: SiteTable, draws: int, seed: int = 0) -> Iterator[tuple[str, Ranking]]:
    rankers = {method: product_ranker(table, method) for method in ("auto", *_OTHERS)}
    for draw, run, marks in drawn_marks(table.outcome, draws, seed):
        yield f"auto, {run}", rankers["auto"](marks)
        if run == FIRST_RUN:
            good = {row: mark for row, mark in marks.items() if mark == GOOD}
            yield "4 good marks alone", rankers["auto"](good)
            yield from ((f"{method}, {run}", rankers[method](marks)) for method in _OTHERS)
            # These take longest, and vary least from draw to draw.
            for count in counts_for(table) if draw % 2 == 0 else ():
                known = known_rows(table, count, seed + draw)
                yield f"auto, {count} results", learn(table, known)
                if count == FEW and draw % 4 == 0:
                    yield f"ordinal_lmnn, {count} results", learn(table, known, "ordinal_lmnn")


def unseen_sites(table: SiteTable, ranking: Ranking) -> pd.DataFrame:
    true_ranks, ranges = rankdata(-table.outcome), rank_stability(ranking)
    sites = pd.DataFrame(
        {
            "chance": ranking.chance_in_top().to_numpy(),
            "top": true_ranks <= USUAL_SHARE * len(true_ranks),
            "Inside": (ranges.low <= true_ranks) & (true_ranks <= ranges.high),
            "Width": (ranges.high - ranges.low) / len(true_ranks),
            "score": ranking.values,
            "outcome": table.outcome,
        }
    ).drop(index=ranking.training_rows.tolist())
    best = sites["Inside"].where(sites["score"].rank(ascending=False, method="first") <= 10)
    signal = spearmanr(sites.pop("score"), sites.pop("outcome")).statistic
    # Each table counts the same, whatever its size.
    sites = sites.assign(table=table.name, weight=1 / len(sites), signal=signal)
    return sites.assign(**{"Inside, top 10": best.astype(float)})


def measure(data: Path, name: str, draws: int) -> tuple[pd.DataFrame, list[dict[str, Any]]]:
    table = load_table(data, name)
    sites = pd.concat(unseen_sites(table, it).assign(case=at) for at, it in rankings(table, draws))
    return sites, [row for method in ("auto", "sskdml") for row in _flips(table, method, draws)]


def _flips(table: SiteTable, method: str, draws: int) -> Iterator[dict[str, Any]]:
    rank = product_ranker(table, method)
    drawn: list[Marks] = [
        it for _, run, it in drawn_marks(table.outcome, draws) if run == FIRST_RUN
    ]
    for draw, marks in enumerate(drawn):
        flipped = list(marks)[draw % len(marks)]
        found = contradicting_marks(rank(marks | {flipped: -marks[flipped]}))
        yield {
            "method": method,
            "False alarm": bool(contradicting_marks(rank(marks))),
            "Flip found": bool(found) and found[0].row == flipped,
        }


def by_fifth(sites: pd.DataFrame) -> pd.DataFrame:
    """The mean stated chance, and the share that is truly in the top, by case and fifth."""
    groups = [sites["case"], (5 * sites["chance"]).clip(upper=4).astype(int).rename("fifth")]
    weighted = sites[["chance", "top"]].mul(sites["weight"], axis=0).groupby(groups, sort=False)
    weights = sites["weight"].groupby(groups, sort=False)
    return weighted.sum().div(weights.sum(), axis=0)[weights.size() >= _FEWEST_SITES]


def main() -> int:
    data, draws = parse_arguments(__doc__)
    found = Parallel(n_jobs=-1)(delayed(measure)(data, name, draws) for name in TABLE_FILES)
    sites = pd.concat([part for part, _ in found], ignore_index=True)
    by_table = sites.groupby(["case", "table"], sort=False).mean()
    ranges = by_table[["Inside", "Inside, top 10", "Width"]].groupby("case", sort=False).mean()
    flips = pd.DataFrame(row for _, rows in found for row in rows).groupby("method").mean()
    print(markdown_table(ranges, "Rank ranges", 2), markdown_table(flips, "Method", 2), sep="\n\n")
    missed = not ranges["Inside"].between(*_HELD).all()
    weakest = by_table["signal"][f"auto, {FEW} results"].nsmallest(_WEAKEST).index
    print(f"\nThe weakest tables: {', '.join(weakest)}.")
    for label, part in (("All", sites), ("Weakest", sites[sites["table"].isin(weakest)])):
        means = by_fifth(part)
        cells = means["top"].map("{:.2f}".format) + means["chance"].map(" ({:.2f})".format)
        shown = cells.unstack(sort=False).sort_index(axis=1).fillna("–")
        gap = (means["top"] - means["chance"]).abs().max()
        print("", markdown_table(shown, f"{label}: happened (stated)"), sep="\n")
        print(f"The largest gap is {gap:.3f}; the limit is {_TOLERANCE}.")
        missed |= gap > _TOLERANCE
    return int(missed)


if __name__ == "__main__":
    raise SystemExit(main())
