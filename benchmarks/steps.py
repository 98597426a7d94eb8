"""Whether planted steps between levels come back, beside non-negative least squares.

Each table has twelve scales of three to ten levels: eight with uneven steps, two with equal steps
and two that do not matter. The noise is half the signal's deviation. Exits with status 1 if, from
numbers, more is misplaced than by least squares, the 90% ranges hold under 85% or over 95% of the
uneven steps, over a tenth of the other scales are called uneven, or the regressor misplaces over
0.2 at 400 sites.
"""

import argparse
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize import nnls
from scipy.stats import rankdata

from benchmarks.markdown import markdown_table
from ordmetric_core import OrdinalKernelRegressor, rank_sites
from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.evaluation.intervals.findings import find_spacing
from ordmetric_core.evaluation.intervals.thresholds import read_intervals
from ordmetric_core.ranking.methods.base import InputColumn
from ordmetric_core.ranking.steps import Steps
from ordmetric_core.sites.describing import describe_sites

_WEIGHTS = np.array([1, 0.85, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.7, 0.4, 0, 0])
_HEAVIEST, _UNEVEN, _RELEVANT = 4, 8, 10
_LEVELS = (3, 4, 5, 7, 10)
_CASES = [("numbers", 100), ("numbers", 400), ("classes", 100), ("classes", 400), ("marks", 400)]
_MARKS = 60


@dataclass(frozen=True)
class Planted:
    levels: Rows
    shares: Floats
    outcome: Floats

    @classmethod
    def draw(cls, n_sites: int, n_levels: int, seed: int, lumps: float = 0.7) -> "Planted":
        """``lumps`` is the Dirichlet concentration of the uneven steps."""
        random = np.random.default_rng([seed, n_sites, n_levels])
        shares = random.dirichlet(np.full(n_levels - 1, lumps), len(_WEIGHTS))
        shares[_UNEVEN:] = 1 / (n_levels - 1)
        levels = random.integers(n_levels, size=(n_sites, len(_WEIGHTS)))
        worth = np.insert(shares.cumsum(axis=1), 0, 0, axis=1)
        signal = worth[np.arange(len(_WEIGHTS)), levels] @ _WEIGHTS
        return cls(levels, shares, 10 + signal + random.normal(0, signal.std() / 2, n_sites))

    def misplaced(self, steps: Floats) -> float:
        totals = steps.sum(axis=1, keepdims=True)
        found = np.where(totals > 0, steps / np.maximum(totals, 1e-300), 1 / steps.shape[1])
        return float(np.abs(found - self.shares)[:_HEAVIEST].sum(axis=1).mean() / 2)

    def examples(self, source: str) -> Floats:
        """What is known of each site. Marks are drawn at random, and answered by thirds."""
        thirds = np.ceil(3 * rankdata(self.outcome) / len(self.outcome))
        if source == "marks":
            thirds[_MARKS:] = np.nan
        return self.outcome if source == "numbers" else thirds


def by_ordmetric(planted: Planted, source: str) -> list[Steps]:
    table, known = pd.DataFrame(planted.levels).add_prefix("scale "), planted.examples(source)
    orders = dict.fromkeys(table.columns, range(planted.shares.shape[1] + 1))
    sites = describe_sites(
        table.assign(id=range(len(table)), result=known),
        id="id",
        outcome="result",
        features=list(table.columns),
        ordinal={name: list(levels) for name, levels in orders.items()},
    )
    if source == "marks":
        bad, neutral, good = (np.flatnonzero(known == third).tolist() for third in (1, 2, 3))
        ranking = rank_sites(sites, good=good, bad=bad, neutral=neutral)
    else:
        classes = {"classes": [1, 2, 3]} if source == "classes" else {}
        ranking = rank_sites(sites, options={"learn_from": "result", **classes})
    return list(ranking.steps().values())


def by_least_squares(planted: Planted, source: str) -> Floats:
    y = planted.examples(source)
    above = planted.levels[np.isfinite(y), :, None] > np.arange(planted.shares.shape[1])
    X, y = above.reshape(len(above), -1).astype(np.float64), y[np.isfinite(y)]
    return np.asarray(nnls(X - X.mean(axis=0), y - y.mean())[0].reshape(planted.shares.shape))


def by_regressor(planted: Planted) -> Floats:
    count, X = planted.shares.shape[1] + 1, planted.levels.astype(np.float64)
    regressor = OrdinalKernelRegressor(levels=[count] * X.shape[1]).fit(X, planted.outcome)
    names = tuple(map(str, range(count)))
    columns = [InputColumn(str(number), str(number), names) for number in range(X.shape[1])]
    return np.array([it.steps for it in read_intervals(regressor, X, columns).scales.values()])


def measure(planted: Planted, source: str, with_regressor: bool = True) -> dict[str, float]:
    found = by_ordmetric(planted, source)
    low, high = np.array([it.share_ranges for it in found]).transpose(1, 0, 2)
    is_held = (low <= planted.shares) & (planted.shares <= high)
    is_called = np.array([find_spacing(it).is_news for it in found])
    has_regressor = with_regressor and source == "numbers"
    return {
        "Equal steps": planted.misplaced(np.ones_like(planted.shares)),
        "Least squares": planted.misplaced(by_least_squares(planted, source)),
        "Ordmetric": planted.misplaced(np.array([it.shares for it in found])),
        "Regressor": planted.misplaced(by_regressor(planted)) if has_regressor else np.nan,
        "Uneven steps held": is_held[:_UNEVEN].mean(),
        "All steps held": is_held[:_RELEVANT].mean(),
        "Uneven, called so": is_called[:_HEAVIEST].mean(),
        "Equal, called uneven": is_called[_UNEVEN:_RELEVANT].mean(),
        "Irrelevant, called uneven": is_called[_RELEVANT:].mean(),
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=40, help="tables for each number of levels")
    seeds = range(1000, 1000 + parser.parse_args().draws)
    runs = pd.DataFrame(
        {"case": f"{_MARKS} marks" if source == "marks" else f"{n_sites} {source}", "levels": count}
        | measure(Planted.draw(n_sites, count, seed), source)
        for source, n_sites in _CASES
        for count in _LEVELS
        for seed in seeds
    )
    means = runs.drop(columns="levels").groupby("case", sort=False).mean()
    by_levels = runs[runs["case"].str.endswith("numbers")].groupby(["case", "levels"]).mean()
    by_levels.index = by_levels.index.map("{0[0]}, {0[1]} levels".format)
    print(markdown_table(means, "From"), markdown_table(by_levels, "Levels"), sep="\n\n")
    numbers = means.filter(like="numbers", axis=0)
    return int(
        (by_levels["Ordmetric"] > by_levels["Least squares"]).any()
        or not numbers["Uneven steps held"].between(0.85, 0.95).all()
        or (means.filter(like="called uneven") > 0.1).any(axis=None)
        or means["Regressor"]["400 numbers"] > 0.2
    )


if __name__ == "__main__":
    raise SystemExit(main())
