"""Tables 1 and 2 of Shi, Li and Sha (2016). An interrupted run resumes from its results file.

There are 20 random 60/20/20 splits, but 5 for Nursery and Magic. Settings are tuned on the middle
part. The defaults were chosen on other splits, and are judged on 100 in place of 20. Numeric
features are cut into eight equally full levels.

Ex-Gower* gains little here: Podani's formula puts neighbouring levels almost no distance apart, so
the targets hardly pull on the weights. Nursery shows only weakly that "not_recom" lies far off:
once that level is a margin away, the objective has no reason to move it.
"""

import argparse
import json
import sys
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from benchmarks.markdown import markdown_table
from benchmarks.ordinal_methods import DEFAULTS, PAPER_METHODS, VARIANTS
from benchmarks.uci_sets import SET_FILES, split_set
from ordmetric_core import OrdinalLMNN
from ordmetric_core.learners.ordinal.latent import DISTRIBUTIONS

_HERE = Path(__file__).parent
_FEW_SPLITS = {"Nursery": 5, "Magic": 5}
# The defaults' row is judged, and the noise of 20 splits is as large as the tolerance.
_DEFAULTS_FACTOR = 5
# The defaults and the grids were chosen on splits with lower seeds.
_SEEDS = range(1000, 2000)


def run_one(data: Path, name: str, seed: int, method: str) -> dict[str, Any]:
    validation, test = PAPER_METHODS[method](split_set(data, name, seed))
    return {"set": name, "seed": seed, "method": method, "validation": validation, "test": test}


def _seeds(name: str, method: str, splits: int) -> range:
    count = splits * _DEFAULTS_FACTOR if method == DEFAULTS else splits
    return _SEEDS[: min(count, _FEW_SPLITS.get(name, count))]


def measure(data: Path, methods: list[str], splits: int, file: Path) -> pd.DataFrame:
    done = {}
    for line in file.read_text().splitlines() if file.exists() else ():
        with suppress(ValueError):  # an interruption may have cut the last line short
            result = json.loads(line)
            done[result["set"], result["seed"], result["method"]] = result
    tasks = [
        (name, seed, method)
        for method in reversed(methods)
        for name in SET_FILES
        for seed in _seeds(name, method, splits)
    ]
    jobs = [delayed(run_one)(data, *task) for task in tasks if task not in done]
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("a") as log:
        for result in Parallel(n_jobs=-1, return_as="generator_unordered")(jobs):
            done[result["set"], result["seed"], result["method"]] = result
            print(f"\n{json.dumps(result)}", end="", file=log, flush=True)
            print(f"\r{len(done)} of {len(tasks)}", end="", file=sys.stderr)
    print(file=sys.stderr)
    return pd.DataFrame([done[task] for task in tasks])


def step_ratios(data: Path, name: str, feature: str) -> "pd.Series[float]":
    """A three-level feature's second step over its first, as a median over three splits."""
    ratios = []
    for seed, distribution in product(_SEEDS[:3], DISTRIBUTIONS):
        split = split_set(data, name, seed)
        model = OrdinalLMNN(distribution, levels=split.n_levels).fit(*split.training)
        first, second = np.diff(model.positions_[split.features.index(feature)])
        ratios.append((distribution, second / first))
    return pd.DataFrame(ratios).groupby(0, sort=False)[1].median()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds uci/")
    parser.add_argument("--splits", type=int, default=20)
    parser.add_argument("--results", type=Path, default=_HERE / "results" / "ordinal_tables.jsonl")
    parser.add_argument(
        "--methods",
        nargs="*",
        choices=PAPER_METHODS,
        default=list(PAPER_METHODS),
        metavar="NAME",
        help="the rows to measure beside the defaults",
    )
    options = parser.parse_args()
    methods = [name for name in PAPER_METHODS if name in (*options.methods, DEFAULTS)]
    results = measure(options.data, methods, options.splits, options.results)
    summary = 100 * results.groupby(["method", "set"])["test"].agg(["mean", "sem"])
    paper = pd.read_csv(_HERE / "paper_errors.csv", comment="#", index_col="Method")
    best = {
        name: min(paper.loc[list(VARIANTS), name], key=lambda cell: float(cell.split("±")[0]))
        for name in SET_FILES
    }
    paper.loc[DEFAULTS] = pd.Series(best)
    ours = summary.apply(lambda row: f"{row['mean']:.1f}±{row['sem']:.1f}", axis=1).unstack()
    both = ours.loc[methods, paper.columns] + " (" + paper.loc[methods] + ")"
    for names in (list(SET_FILES)[:5], list(SET_FILES)[5:]):
        print(markdown_table(both[names], "Method"), end="\n\n")

    found = summary.loc[DEFAULTS]
    theirs = paper.loc[DEFAULTS].str.split("±", expand=True).astype(float)
    gaps = (found["mean"] - theirs[0]) / (found["sem"] ** 2 + theirs[1] ** 2) ** 0.5
    missed = gaps.index[gaps > 1].tolist()
    print(
        f"Below the paper's best on {(gaps < 0).sum()} of 9. "
        f"More than the combined standard error above: {', '.join(missed) or 'none'}."
    )
    findings = pd.DataFrame(
        {
            "Car: 2 to 4 persons, over 4 to more": 1 / step_ratios(options.data, "Car", "persons"),
            "Nursery: the step to not_recom, over the other": step_ratios(
                options.data, "Nursery", "health"
            ),
        }
    )
    print("\n" + markdown_table(findings.T, "Ratio of steps", decimals=1))
    return int(bool(missed) or bool((findings.max() < 2).any()))


if __name__ == "__main__":
    sys.exit(main())
