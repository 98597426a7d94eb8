"""Whether thresholds planted in numbers are found and held, and smooth responses left alone.

Each table has five numbers that go together, and sales that multiply, with noise of 15%. One number
has the planted response, and the others a straight one or none. Exits with status 1 if, from 300
results, under 90% of the steps of 30% are found, if the ranges of all found thresholds hold under
85% of their places, or if any kind of smooth response is called stepped over one time in ten.
"""

import argparse
from collections.abc import Callable
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import ndtr

from benchmarks.markdown import markdown_table
from ordmetric_core.arrays import Floats
from ordmetric_core.ranking.prepared import PreparedSites
from ordmetric_core.ranking.ranking import Ranker
from ordmetric_core.ranking.steps import learn_steps, steps_table
from ordmetric_core.sites.describing import describe_sites

_NOISE, _SMOOTH_SPAN = 0.15, 0.6
SPREADS: dict[str, Callable[[Floats], Floats]] = {
    "uniform": lambda normal: 500 + 7500 * ndtr(normal),
    "skewed": lambda normal: 2000 * np.exp(normal),
    "counts": lambda normal: np.floor(4 * np.exp(0.6 * normal)),
}
SMOOTH: dict[str, Callable[[Floats], Floats]] = {
    "straight": lambda x: x,
    "straight in sales": lambda x: x,
    "logarithm": np.log1p,
    "square root": np.sqrt,
    "levels off": lambda x: np.minimum(x, np.quantile(x, 0.6)),
    "none": np.zeros_like,
}
_PLACES, _SIZES = (0.07, 0.3, 0.56, 0.93), (0.15, 0.3)
_SOURCES = ((35, False), (100, False), (300, False), (2000, False), (300, True))


def shops(count: int, spread: str, seed: int) -> pd.DataFrame:
    """With sales that do not yet depend on the passers-by."""
    random = np.random.default_rng([seed, count])
    normal = (random.normal(size=(5, count)) + 0.6 * random.normal(size=count)) / np.hypot(1, 0.6)
    table = pd.DataFrame({"id": range(count), "passers": SPREADS[spread](normal[0])})
    table = table.assign(area=200 + 40 * normal[1], income=np.exp(10 + 0.4 * normal[2]))
    table = table.assign(rent=ndtr(normal[3]), age=np.exp(normal[4]))
    effects = 0.12 * normal[1] + 0.1 * normal[2] - 0.2 * table["rent"]
    return table.assign(sales=1e5 * np.exp(effects + random.normal(0, _NOISE, count)))


def intervals(table: pd.DataFrame, as_classes: bool = False) -> pd.DataFrame:
    """As ``ranking.intervals()``, without the time that the ranking takes."""
    if as_classes:
        table = table.assign(sales=pd.qcut(table["sales"], 3, labels=False))
    features = table.columns.drop(["id", "sales"])
    sites = describe_sites(table, id="id", outcome="sales", features=features)
    options = {"learn_from": "sales", "classes": [0, 1, 2] if as_classes else None}
    ranker = Ranker(PreparedSites(sites), "ridge_regression", options)
    results = ranker.results({})
    assert results
    return steps_table(learn_steps(ranker.prepared.features, results))


def planted_step(
    table: pd.DataFrame, place: float, size: float, slope: float = 0, as_classes: bool = False
) -> dict[str, float]:
    """A step at this quantile, on top of a rise by ``slope`` over the number's ranks."""
    x = table["passers"]
    at = x[x > x.quantile(place, interpolation="lower")].min()
    # Between two values that occur, any place is as true as another.
    at = (at + x[x < at].max()) / 2
    sales = table["sales"] * (1 + size * (x >= at)) * np.exp(slope * ndtr((x - x.mean()) / x.std()))
    stepped = intervals(table.assign(sales=sales), as_classes).dropna(subset="threshold")
    own = stepped[stepped["feature"] == "passers"]
    found = {"Found": float(len(own) > 0), "Others stepped": (len(stepped) - len(own)) / 4}
    if own.empty:
        return found
    best = own.iloc[(own["threshold"] - at).abs().argmin()]
    return found | {
        "Place held": float(best["threshold_low"] <= at <= best["threshold_high"]),
        "Width": x.between(best["threshold_low"], best["threshold_high"]).mean(),
        "Size held": np.nan if as_classes else float(best["jump_low"] <= size <= best["jump_high"]),
    }


def is_called_stepped(table: pd.DataFrame, shape: str, as_classes: bool = False) -> bool:
    response = SMOOTH[shape](table["passers"].to_numpy())
    response = _SMOOTH_SPAN * response / (np.ptp(np.quantile(response, [0.05, 0.95])) or 1.0)
    if shape == "straight in sales":
        x = table["passers"]
        sales = table["sales"] + 6e4 * x / np.ptp(x.quantile([0.05, 0.95]))
    else:
        sales = table["sales"] * np.exp(response)
    found = intervals(table.assign(sales=sales), as_classes)
    return bool(found.loc[found["feature"] == "passers", "threshold"].notna().any())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=4, help="tables for each case")
    parser.add_argument("--seed", type=int, default=1000, help="of the first table")
    arguments = parser.parse_args()
    seeds, steps, smooth = iter(range(arguments.seed, 10**9)), [], []
    for (count, as_classes), spread, draw in product(_SOURCES, SPREADS, range(arguments.draws)):
        case = {"From": f"{count} {'classes' if as_classes else 'results'}", "Spread": spread}
        for place, size in product(_PLACES, _SIZES):
            table = shops(count, spread, next(seeds))
            found = planted_step(table, place, size, 0.2 * (draw % 2), as_classes)
            steps.append(case | {"Place": f"at {place:.0%}", "Size": f"{size:.0%}"} | found)
        for shape in SMOOTH:
            called = is_called_stepped(shops(count, spread, next(seeds)), shape, as_classes)
            smooth.append(case | {"Response": shape, "Stepped": float(called)})
    planted, plain = pd.DataFrame(steps), pd.DataFrame(smooth)
    planted["Case"] = planted["From"] + ", a step of " + planted["Size"]
    means = {
        by: planted.groupby(by, sort=False).mean(numeric_only=True)
        for by in ("Case", "Place", "Spread")
    }
    false = {
        by: plain.groupby(by, sort=False).mean(numeric_only=True)
        for by in ("From", "Response", "Spread")
    }
    for by, table in (*means.items(), *false.items()):
        print(markdown_table(table, by), end="\n\n")
    overall = pd.concat([planted.mean(numeric_only=True), plain.mean(numeric_only=True)])
    print(f"Of {len(planted)} steps and {len(plain)} smooth responses:", overall.round(3).to_dict())
    return int(
        means["Case"]["Found"]["300 results, a step of 30%"] < 0.9
        or overall["Place held"] < 0.85
        or any(table["Stepped"].max() > 0.1 for table in false.values())
    )


if __name__ == "__main__":
    raise SystemExit(main())
