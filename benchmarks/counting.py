"""Whether the features that count are those that were planted.

Each table has twelve features: five-point scales, numbers, or both with a yes/no and categories.
Three do not matter. The noise is 40% of the signal's deviation. Exits with status 1 if, from 300
results, over a tenth of the idle features get points, or over a twentieth of the real ones none.
"""

import argparse

import numpy as np
import pandas as pd
from scipy.stats import spearmanr

from benchmarks.markdown import markdown_table
from ordmetric_core import rank_sites
from ordmetric_core.evaluation.importance import Weighing, weigh
from ordmetric_core.evaluation.scorecard import make_scorecard
from ordmetric_core.sites.describing import describe_sites

_WEIGHTS = np.array([22, 18, 15, 12, 9, 8, 7, 5, 4, 0, 0, 0])
_SITES = 600


def planted(kind: str, seed: int) -> tuple[pd.DataFrame, "pd.Series[int]"]:
    """Sites with their results, and each feature's weight."""
    random = np.random.default_rng(seed)
    names = [f"feature {letter}" for letter in "abcdefghijkl"]
    weights = pd.Series(random.permutation(_WEIGHTS), index=names)
    levels = pd.DataFrame(random.integers(5, size=(_SITES, len(names))), columns=names)
    table, worth = levels + 1, levels / 4
    for name in {"scales": [], "numbers": names, "mixed": names[:5]}[kind]:
        ranks = random.random(_SITES)
        table[name], worth[name] = np.exp(3 * ranks), 1.25 * ranks
    if kind == "mixed":
        table[names[5]], worth[names[5]] = (
            np.where(levels[names[5]] > 1, "yes", "no"),
            levels[names[5]] > 1,
        )
        table[names[6]] = np.array(["mall", "park", "street", "village", "port"])[levels[names[6]]]
    signal = worth.astype(float) @ weights
    result = 100 + signal + random.normal(0, 0.4 * signal.std(), _SITES)
    return table.assign(id=range(_SITES), result=result), weights


def measure(kind: str, seed: int, known: int | None) -> dict[str, float]:
    """From this many results or, with None, from eight marks."""
    table, weights = planted(kind, seed)
    scales = {it: range(1, 6) for it in weights.index if table[it].dtype.kind == "i"}
    shown = table.assign(result=table["result"].where(table["id"] < (known or _SITES)))
    sites = describe_sites(
        shown, id="id", outcome="result", features=list(weights.index), ordinal=scales
    )
    if known:
        ranking = rank_sites(sites, options={"learn_from": "result"})
    else:
        order = table["result"].argsort().tolist()
        ranking = rank_sites(sites, good=order[-60::15], bad=order[:60:15])
    points = pd.Series({it.column.name: it.points for it in weigh(ranking)})[weights.index]
    unweeded = Weighing(ranking).of_features(ranking.model, {})
    before = pd.Series({it.column.name: it.points for it in unweeded})[weights.index]
    scores, new = make_scorecard(ranking).score(ranking.prepared.features), slice(known, None)
    return {
        "Idle, with points": (points[weights == 0] > 0).mean(),
        "The same, unweeded": (before[weights == 0] > 0).mean(),
        "Real, with none": (points[weights > 0] == 0).mean(),
        "Points off": (points - weights).abs().mean(),
        "Spearman, scorecard": spearmanr(scores[new], table["result"][new])[0],
        "Spearman, ranking": spearmanr(ranking.values[new], table["result"][new])[0],
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=10, help="tables of each kind")
    seeds = range(1000, 1000 + parser.parse_args().draws)
    runs = pd.DataFrame(
        {"From": f"{known} results" if known else "8 marks"} | measure(kind, seed, known)
        for known in (300, 100, 35, None)
        for kind in ("scales", "numbers", "mixed")
        for seed in seeds
    )
    means = runs.groupby("From", sort=False).mean()
    print(markdown_table(means, "From"))
    most = means.T["300 results"]
    return int(most["Idle, with points"] > 0.1 or most["Real, with none"] > 0.05)


if __name__ == "__main__":
    raise SystemExit(main())
