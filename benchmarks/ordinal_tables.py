"""Tables 1 and 2 of Shi, Li and Sha (2016). An interrupted run resumes from its results file."""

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
from benchmarks.ordinal_methods import PAPER_METHODS, VARIANTS
from benchmarks.uci_sets import SET_FILES, split_set
from ordmetric_core import OrdinalLMNN
from ordmetric_core.learners.ordinal.latent import DISTRIBUTIONS, moments

_HERE = Path(__file__).parent
_FEW_SPLITS = {"Nursery": 5, "Magic": 5}
# The grids were chosen on splits with lower seeds.
_SEEDS = range(1000, 2000)
_CHOSEN = "Ord-LMNN, chosen on validation"


def run_one(data: Path, name: str, seed: int, method: str) -> dict[str, Any]:
    validation, test = PAPER_METHODS[method](split_set(data, name, seed))
    return {"set": name, "seed": seed, "method": method, "validation": validation, "test": test}


def measure(data: Path, splits: int, file: Path) -> pd.DataFrame:
    done = {}
    for line in file.read_text().splitlines() if file.exists() else ():
        with suppress(ValueError):  # an interruption may have cut the last line short
            result = json.loads(line)
            done[result["set"], result["seed"], result["method"]] = result
    tasks = [
        (name, seed, method)
        for method in reversed(PAPER_METHODS)
        for name in SET_FILES
        for seed in _SEEDS[: min(splits, _FEW_SPLITS.get(name, splits))]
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


def summarise(results: pd.DataFrame) -> pd.DataFrame:
    """Mean test error and its standard error, in %, with the variant that validation picks."""
    variants = results[results["method"].isin(list(VARIANTS))].sort_values(["validation", "method"])
    chosen = variants.groupby(["set", "seed"]).head(1).assign(method=_CHOSEN)
    return 100 * pd.concat([results, chosen]).groupby(["method", "set"])["test"].agg(
        ["mean", "sem"]
    )


def step_ratios(data: Path, name: str, feature: str) -> "pd.Series[float]":
    """A three-level feature's second step over its first, as a median over three splits."""
    ratios = []
    for seed, distribution in product(_SEEDS[:3], DISTRIBUTIONS):
        split = split_set(data, name, seed)
        model = OrdinalLMNN(distribution, levels=split.n_levels).fit(*split.training)
        column = split.features.index(feature)
        edges, (mean, _) = model.thresholds_[column], moments(model.shapes_[[column]])
        first, second = np.diff(edges[:-1] + mean * np.diff(edges))
        ratios.append((distribution, second / first))
    return pd.DataFrame(ratios).groupby(0, sort=False)[1].median()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds uci/")
    parser.add_argument("--splits", type=int, default=20)
    parser.add_argument("--results", type=Path, default=_HERE / "results" / "ordinal_tables.jsonl")
    options = parser.parse_args()
    summary = summarise(measure(options.data, options.splits, options.results))
    paper = pd.read_csv(_HERE / "paper_errors.csv", comment="#", index_col="Method")
    best = {
        name: min(paper.loc[list(VARIANTS), name], key=lambda cell: float(cell.split("±")[0]))
        for name in SET_FILES
    }
    paper.loc[_CHOSEN] = pd.Series(best)
    ours = summary.apply(lambda row: f"{row['mean']:.1f}±{row['sem']:.1f}", axis=1).unstack()
    both = ours.loc[paper.index, paper.columns] + " (" + paper + ")"
    for names in (list(SET_FILES)[:5], list(SET_FILES)[5:]):
        print(markdown_table(both[names], "Method"), end="\n\n")

    gaps = {name: summary["mean"][_CHOSEN, name] - float(best[name].split("±")[0]) for name in best}
    missed = [name for name, gap in gaps.items() if gap > float(best[name].split("±")[1])]
    below = sum(gap < 0 for gap in gaps.values())
    print(
        f"Below the paper's best on {below} of 9. "
        f"More than a standard error above: {', '.join(missed) or 'none'}."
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
    return int(bool(missed) or below < 5 or bool((findings.max() < 2).any()))


if __name__ == "__main__":
    sys.exit(main())
