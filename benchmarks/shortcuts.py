"""What sampling and approximating cost in AUROC, on all of King County. Exits 1 on a miss.

python -m benchmarks.shortcuts --data FOLDER

The reference uses every site for the graph and the neighbourhoods, and has 2,000 kernel landmarks
and 1,000 for position. "As for a million" builds the graph on 3% of the sites, and keeps no numbers
for each site. Ordinal LMNN learns from three quarters of the sites and is judged on the rest.
"""

import sys
from collections.abc import Mapping
from contextlib import ExitStack
from typing import Any
from unittest.mock import patch

import pandas as pd

from benchmarks.click_protocol import FIRST_RUN, LONGER_RUN, drawn_marks, judge, product_scorer
from benchmarks.markdown import markdown_table
from benchmarks.site_tables import SiteTable, load_table, parse_arguments
from ordmetric_core.learners import position_maps as places
from ordmetric_core.learners import smooth_basis, sskdml
from ordmetric_core.ranking import target
from ordmetric_core.ranking.api import rank_sites
from ordmetric_core.ranking.methods import semi_supervised
from ordmetric_core.ranking.methods.auto import design as auto_design
from ordmetric_core.ranking.methods.auto import table_rows as auto

MOST_COST = 0.005
_ALL, _MILLION = 10**9, 10**6
_REFERENCE = "Reference"
_SPLITS = 4
# Training on classes grows with the square of the rows, so its reference cannot take them all.
_MOST_CLASS_ROWS = 6000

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


def column_costs(table: SiteTable, classes: int) -> dict[str, float]:
    """Learning from the prices, or from classes of them, judged on a quarter that is held out."""
    prices, found = pd.Series(table.outcome), []
    known = pd.qcut(prices, classes, labels=False) if classes else prices
    options: dict[str, Any] = {"learn_from": "price", "classes": list(range(classes)) or None}
    # Tuning these on so many rows would take too long.
    options |= {"margin": 1.0, "push_weight": 1.0}
    features = [column.name for column in table.sites.feature_columns]
    for split in range(_SPLITS):
        held = prices.sample(frac=0.25, random_state=split).index
        frame = table.sites.frame.assign(price=known.drop(held))
        for most in (target.MOST_ROWS, _MOST_CLASS_ROWS if classes else _ALL):
            with patch.object(target, "MOST_ROWS", most):
                scores = rank_sites(
                    frame, features=features, method="ordinal_lmnn", options=options
                ).values
            found.append(judge(scores[held], table.outcome[held], {})["AUROC"])
    own, reference = pd.Series(found[::2]), pd.Series(found[1::2])
    return _summary(own, reference)


def _summary(own: "pd.Series[float]", reference: "pd.Series[float]") -> dict[str, float]:
    costs = reference - own
    return {
        "AUROC": own.mean(),
        "Reference": reference.mean(),
        "Cost": costs.mean(),
        "Standard error": costs.std() / len(costs) ** 0.5,
    }


def main() -> int:
    data, draws = parse_arguments(__doc__)
    table, lines = load_table(data, "King County", most_rows=_ALL), {}
    for method in ("auto", "sskdml"):
        found = {
            name: areas(table, method, limits, draws)
            for name, limits in variants(len(table.sites)).items()
            if method == "auto" or "precision" not in name
        }
        reference = found.pop(_REFERENCE)
        for run in (FIRST_RUN, LONGER_RUN):
            for name, own in found.items():
                lines[f"{method}, {run}, {name.lower()}"] = _summary(own.xs(run), reference.xs(run))
    lines["ordinal_lmnn, from prices"] = column_costs(table, 0)
    lines["ordinal_lmnn, from three classes"] = column_costs(table, 3)
    results = pd.DataFrame(lines).T
    print(markdown_table(results, f"{len(table.sites):,} sites, {draws} draws", decimals=4))
    worst = results["Cost"].max()
    print(f"\nThe largest cost is {worst:.4f}; the limit is {MOST_COST}.")
    return int(worst >= MOST_COST)


if __name__ == "__main__":
    sys.exit(main())
