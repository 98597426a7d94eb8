"""What sampling and approximating cost in AUROC, on all of King County. Exits 1 on a miss.

python -m benchmarks.shortcuts --data FOLDER
"""

import sys
from collections.abc import Mapping
from contextlib import ExitStack
from typing import Any
from unittest.mock import patch

import pandas as pd

from benchmarks.click_protocol import drawn_marks, judge, product_scorer
from benchmarks.markdown import markdown_table
from benchmarks.site_tables import SiteTable, load_table, parse_arguments
from ordmetric_core.learners import places, smooth_basis, sskdml
from ordmetric_core.ranking.methods import auto, auto_design, semi_supervised

MOST_COST = 0.005
_ALL, _MILLION = 10**9, 10**6
_REFERENCE = "Reference"

# Values for some of the modules' limits, by module and name.
Limits = Mapping[tuple[Any, str], int]


def variants(rows: int) -> dict[str, Limits]:
    """An exact kernel on this table would need matrices of 3.7 GB, so the reference has 2,000."""
    return {
        _REFERENCE: {
            (sskdml, "_LANDMARKS_PER_AXIS"): 2000,
            (places, "_LANDMARKS"): 1000,
            (auto_design, "_ANCHORS"): _ALL,
        },
        "As shipped": {},
        "In single precision": {(auto, "_SINGLE_PRECISION_ROWS"): 0},
        "As for a million sites": {
            (smooth_basis, "MOST_GRAPH_ROWS"): rows * smooth_basis.MOST_GRAPH_ROWS // _MILLION,
            (auto, "MOST_KEPT_ROWS"): 0,
            (semi_supervised, "MOST_KEPT_ROWS"): 0,
        },
    }


def areas(table: SiteTable, method: str, limits: Limits, draws: int) -> "pd.Series[float]":
    with ExitStack() as patches:
        for (module, name), value in limits.items():
            patches.enter_context(patch.object(module, name, value))
        scorer = product_scorer(table, method)
        return pd.Series(
            {
                (run, draw): judge(scorer(marks), table.outcome, marks)["AUROC"]
                for draw, run, marks in drawn_marks(table.outcome, draws)
            }
        )


def main() -> int:
    data, draws = parse_arguments(__doc__)
    table, lines = load_table(data, "King County", most_rows=_ALL), {}
    for method in ("auto", "sskdml"):
        found = {
            name: areas(table, method, limits, draws)
            for name, limits in variants(len(table.sites)).items()
            if method == "auto" or "precision" not in name
        }
        for name, own in found.items():
            for run, costs in (found[_REFERENCE] - own).groupby(level=0, sort=False):
                cells = {"AUROC": own[run].mean(), "Cost": costs.mean(), "Error": costs.sem()}
                lines[f"{method}, {run}: {name.lower()}"] = cells
    results = pd.DataFrame(lines).T.sort_index(
        key=lambda names: names.str.split(":").str[0], kind="stable"
    )
    print(markdown_table(results, f"{len(table.sites):,} sites, {draws} draws", decimals=4))
    worst = results["Cost"].max()
    print(f"\nThe largest cost is {worst:.4f}; the limit is {MOST_COST}.")
    return int(worst >= MOST_COST)


if __name__ == "__main__":
    sys.exit(main())
