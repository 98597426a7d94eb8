"""How often a stated rank range holds a site's true rank, and how well wrong marks are found.

Fails if the figure that the dashboard states is more than 0.1 from the measured one.
"""

import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from benchmarks.click_protocol import BAD, FIRST_RUN, GOOD, MIDDLING, Marks, drawn_marks
from benchmarks.markdown import markdown_table
from benchmarks.site_tables import TABLE_FILES, SiteTable, load_table, parse_arguments
from ordmetric_core.evaluation.influence import contradicting_marks
from ordmetric_core.evaluation.stability import rank_stability
from ordmetric_core.ranking.api import rank_sites
from ordmetric_core.ranking.methods import METHODS
from ordmetric_core.ranking.ranking import Ranking

COVERAGE = {key: stated for key, it in METHODS.items() if (stated := it.range_coverage)}
_TOLERANCE = 0.1


def measure(table: SiteTable, method: str, draws: int) -> Iterator[dict[str, Any]]:
    prepared = rank_sites(table.sites, good=[table.ids[0]], bad=[table.ids[1]], method=method)
    true_ranks = rankdata(-table.outcome)

    def rank(marks: Marks) -> Ranking:
        good, bad, middling = (
            [table.ids[row] for row, mark in marks.items() if mark == kind]
            for kind in (GOOD, BAD, MIDDLING)
        )
        return prepared.with_marks(good, bad, middling)

    for draw, run, marks in drawn_marks(table.outcome, draws):
        ranking = rank(marks)
        ranges = rank_stability(ranking)
        unmarked = np.delete(np.arange(len(true_ranks)), list(marks))
        best = unmarked[np.argsort(ranking.ranks[unmarked])[:10]]
        inside = (ranges.low <= true_ranks) & (true_ranks <= ranges.high)
        figures = {
            "Inside": inside[unmarked].mean(),
            "Inside, top 10": inside[best].mean(),
            "Width": (ranges.high - ranges.low)[unmarked].mean() / len(true_ranks),
        }
        if run == FIRST_RUN:
            flipped = list(marks)[draw % len(marks)]
            found = contradicting_marks(rank(marks | {flipped: -marks[flipped]}))
            figures["False alarm"] = float(bool(contradicting_marks(ranking)))
            figures["Flip found"] = float(bool(found) and found[0].row == flipped)
        yield {"method": method, "run": run, "table": table.name} | figures


def main() -> int:
    data, draws = parse_arguments(__doc__)
    tables = [load_table(data, name) for name in TABLE_FILES]
    results = pd.DataFrame(
        row for table in tables for method in COVERAGE for row in measure(table, method, draws)
    )
    results["case"] = results["method"] + ", " + results["run"]
    cases = results.groupby("case", sort=False)
    by_table = results.pivot_table("Inside", "case", "table", sort=False)
    for table in (cases.mean(numeric_only=True), by_table):
        print(markdown_table(table.astype(object).fillna("–"), "Method and marks", 2), end="\n\n")
    missed = False
    for method, stated in COVERAGE.items():
        measured = results.loc[results["method"] == method, "Inside"].mean()
        print(f"{method}: the dashboard states {stated}, and {measured:.2f} was measured.")
        missed |= abs(measured - stated) > _TOLERANCE
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
