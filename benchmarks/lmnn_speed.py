"""One ordinal LMNN fit against metric-learn's plain LMNN, and the memory of a fit on Magic.

metric-learn fails on current scikit-learn, so it runs in an environment of its own:

    python -m venv PEER && PEER/bin/pip install metric-learn==0.7.0 "scikit-learn<1.6"
    python -m benchmarks.lmnn_speed --data FOLDER --peer PEER/bin/python
"""

import argparse
import json
import resource
import statistics
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

from benchmarks.level_codings import EuclideanNeighbours
from benchmarks.uci_sets import Split, split_set
from ordmetric_core import OrdinalLMNN

_SETS = ("Car", "Segmentation", "Nursery")
_LEAST_SPEED_UP = 25
_MOST_MEGABYTES = 1000

_PEER = """
import json, sys, time
import numpy as np
from metric_learn import LMNN
X, y = map(np.array, json.load(sys.stdin))
start = time.perf_counter()
model = LMNN(n_neighbors=3, random_state=0).fit(X, y)
print(json.dumps([time.perf_counter() - start, model.components_.tolist()]))
"""


def fit_ours(split: Split) -> tuple[float, float]:
    start = time.perf_counter()
    model = OrdinalLMNN(levels=split.n_levels).fit(*split.training)
    return time.perf_counter() - start, 1 - model.score(*split.test)


def fit_peer(split: Split, python: Path) -> tuple[float, float]:
    X, y = split.training
    # metric-learn refuses a class with too few members for three targets; Nursery has one.
    kept = np.bincount(y)[y] > 3
    sent = json.dumps([X[kept].tolist(), y[kept].tolist()])
    answer = subprocess.check_output([python, "-W", "ignore", "-c", _PEER], input=sent, text=True)
    seconds, components = json.loads(answer)
    factor = np.array(components).T
    model = EuclideanNeighbours().fit(X @ factor, y)
    return seconds, 1 - model.score(split.test[0] @ factor, split.test[1])


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--data", type=Path, required=True, help="holds uci/")
    parser.add_argument("--peer", type=Path, required=True, help="a Python with metric-learn")
    parser.add_argument("--splits", type=int, default=3)
    options = parser.parse_args()

    # This fit also compiles the inner loops, which the times below leave out.
    fit_ours(split_set(options.data, "Magic", 0))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (1e6 if sys.platform == "darwin" else 1e3)

    print(
        "| Set | Ordmetric, s | metric-learn, s | Ratio | Ordmetric's error, % | metric-learn's |"
    )
    print("| --- | --- | --- | --- | --- | --- |")
    ratios, no_worse = [], True
    for name in _SETS:
        splits = [split_set(options.data, name, seed) for seed in range(options.splits)]
        seconds, error = np.mean([fit_ours(split) for split in splits], axis=0)
        peer_seconds, peer_error = np.mean(
            [fit_peer(split, options.peer) for split in splits], axis=0
        )
        ratios.append(peer_seconds / seconds)
        no_worse &= error <= peer_error
        times = f"{seconds:.3f} | {peer_seconds:.1f} | {ratios[-1]:.0f}"
        print(f"| {name} | {times} | {100 * error:.1f} | {100 * peer_error:.1f} |", flush=True)
    ratio = statistics.geometric_mean(ratios)
    print(f"\nGeometric mean: {ratio:.0f} times faster; the target is {_LEAST_SPEED_UP}.")
    print(
        f"The whole process peaks at {megabytes:.0f} MB on Magic; the limit is {_MOST_MEGABYTES}."
    )
    return int(not (ratio >= _LEAST_SPEED_UP and no_worse and megabytes < _MOST_MEGABYTES))


if __name__ == "__main__":
    sys.exit(main())
