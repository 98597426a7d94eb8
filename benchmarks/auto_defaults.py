"""Choose each constant of ``auto`` on 30 tables, and judge it on the one left out, in turn.

The other constants keep their defaults. It uses other rows and draws than the other benchmarks.
"""

from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.stats import rankdata

from benchmarks.click_protocol import first_marks, judge, product_ranker
from benchmarks.markdown import markdown_table
from benchmarks.results import FEW, judge_forecasts, known_rows, learn
from benchmarks.site_tables import TABLE_FILES, SiteTable, load_table, parse_arguments
from ordmetric_core.learners import error_model
from ordmetric_core.ranking.chances import USUAL_SHARE
from ordmetric_core.ranking.methods.auto import design, marks, prior, results

_SEED = 5000
# A fit to results takes many times as long as one to marks.
_MARKS_FOR_A_RESULT = 4


def from_marks(table: SiteTable, draws: int) -> "pd.Series[float]":
    rank, found = product_ranker(table, "auto"), []
    is_top = rankdata(-table.outcome) <= USUAL_SHARE * len(table.outcome)
    for draw in range(draws):
        drawn = first_marks(table.outcome, np.random.default_rng(_SEED + draw))
        ranking = rank(drawn)
        misses = np.delete(ranking.chance_in_top().to_numpy() - is_top, list(drawn))
        figures = judge(ranking.values, table.outcome, drawn)
        both = (figures["AUROC"] + figures["Top ten"]) / 2
        found.append({"AUROC and top ten": both, "Brier score": np.square(misses).mean()})
    return pd.DataFrame(found).mean()


def from_results(table: SiteTable, draws: int) -> "pd.Series[float]":
    drawn = (known_rows(table, FEW, _SEED + it) for it in range(draws // _MARKS_FOR_A_RESULT))
    return pd.DataFrame([judge_forecasts(table, learn(table, known)) for known in drawn]).mean()


class Constant(NamedTuple):
    """The value to choose is the one whose mean ``figure`` lies nearest the ``ideal``."""

    module: ModuleType
    name: str
    others: tuple[Any, ...]
    protocol: Callable[[SiteTable, int], "pd.Series[float]"] = from_marks
    figure: str = "AUROC and top ten"
    ideal: float = 1.0


_CONSTANTS = (
    Constant(marks, "_AXIS_SHARES", ((0, 0), (0.2, 0.1), (0.4, 0), (0.36, 0.18))),
    Constant(design, "_WIDTH", (0.5, 1.0)),
    Constant(design, "_CATEGORY_STRETCH", (1.0, 2.2)),
    Constant(prior, "_SPARSITIES", ((0.15,), (0.1, 0.3, 1.0))),
    Constant(prior, "_POSITION_WORTH", (1.5, 4.0)),
    Constant(marks, "_DOUBT", (0.0, 0.75, 3.0), from_marks, "Brier score", 0.0),
    Constant(results, "_TREE_ODDS", (0.5, 2.0), from_results, "Spearman"),
    Constant(error_model, "_OPTIMISM", (3.0, 7.0), from_results, "Held", 0.8),
    Constant(error_model, "_SLOPE_VARIANCE", (2.0, 9.0), from_results, "Six held", 0.8),
)


def measure(data: Path, name: str, draws: int) -> list[list[float]]:
    """For each constant, the figure under its default and then under its other values."""
    table, found = load_table(data, name, seed=7), []
    usual = {protocol: protocol(table, draws) for protocol in {it.protocol for it in _CONSTANTS}}
    for constant in _CONSTANTS:
        found.append([usual[constant.protocol][constant.figure]])
        for value in constant.others:
            with patch.object(constant.module, constant.name, value):
                found[-1].append(constant.protocol(table, draws)[constant.figure])
    return found


def main() -> None:
    data, draws = parse_arguments(__doc__)
    found = Parallel(n_jobs=-1)(delayed(measure)(data, name, draws) for name in TABLE_FILES)
    lines = {}
    for constant, tables in zip(_CONSTANTS, zip(*found, strict=True), strict=True):
        figures = np.array(tables)
        of_others = (figures.sum(axis=0) - figures) / (len(figures) - 1)
        chosen = np.abs(of_others - constant.ideal).argmin(axis=1)
        values = (getattr(constant.module, constant.name), *constant.others)
        lines[constant.name] = {
            "Figure": constant.figure,
            "Values": "; ".join(map(str, values)),
            "Times chosen": "; ".join(map(str, np.bincount(chosen, minlength=len(values)))),
            "Means": "; ".join(f"{mean:.4f}" for mean in figures.mean(axis=0)),
            "Left out": figures[np.arange(len(figures)), chosen].mean(),
        }
    print(markdown_table(pd.DataFrame.from_dict(lines, orient="index"), "Constant", 4))


if __name__ == "__main__":
    main()
