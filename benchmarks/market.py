"""The market model against published results, spopt, simulated truths and greedy picking.

python -m venv PEER && PEER/bin/pip install spopt highspy
python -m benchmarks.market published --data FOLDER --peer PEER/bin/python
python -m benchmarks.market simulated
python -m benchmarks.market large
"""

import argparse
import json
import resource
import subprocess
import time
from fractions import Fraction
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from benchmarks.simulated_markets import SimulatedMarket
from ordmetric_core import HuffModel
from ordmetric_core.errors import InputError
from ordmetric_core.planning.aims import JointAim
from ordmetric_core.planning.screening import Screening
from ordmetric_core.planning.shortlist import choose_shortlist
from ordmetric_core.planning.solver.gains import Gains
from ordmetric_core.planning.solver.joint_search import best_joint_list, greedy_list
from ordmetric_core.planning.solver.problem import Problem
from ordmetric_core.planning.solver.search import Clock
from ordmetric_core.progress import no_progress

_BEST_COVERAGE = 875_247
_SPACINGS = (0, 500, 1000, 1500, 2000, 3000)
_PEER = """
import sys, time
import pandas as pd, pulp
from spopt.locate import MCLP
table = pd.read_csv(sys.argv[1])
metres = table.pivot(index="DestinationName", columns="name", values="distance").to_numpy()
people = table.groupby("DestinationName")["demand"].first().to_numpy()
times = []
for solver in [pulp.PULP_CBC_CMD(msg=False), pulp.HiGHS(msg=False)] * 5:
    start = time.perf_counter()
    model = MCLP.from_cost_matrix(metres, people, 5000, p_facilities=4).solve(solver, results=False)
    times.append(time.perf_counter() - start)
print(min(times), model.problem.objective.value())
"""


def freiburg(folder: Path) -> bool:
    table = pd.read_csv(folder / "freiburg_distances.csv")
    distances = table.pivot(index="district", columns="store", values="distance")
    power = pd.read_csv(folder / "freiburg_purchasing_power.csv", index_col=0)["ppower"]
    shares = HuffModel().shares(distances, table.groupby("store")["salesarea"].first())
    sales = dict(
        zip(map(int, distances.columns), power[distances.index].to_numpy() @ shares, strict=True)
    )
    published = json.loads((folder / "huff_published.json").read_text())["freiburg"]
    gap = max(abs(sales[int(store)] - it) for store, it in published["expected_sales"].items())
    print(f"Freiburg: the published expected sales are missed by at most {gap:.2f} euros.")
    return bool(gap < 1)


def karlsruhe(folder: Path) -> None:
    table = pd.read_csv(folder / "karlsruhe_trips.csv")
    minutes, trips, shares = (
        table.pivot(index="origin", columns="store", values=it)
        for it in ("d_time", "trips", "share")
    )
    sizes = table.groupby("store")["salesarea_qm"].first()
    for name, seen in (("trips", trips), ("shares", shares)):
        print(f"Karlsruhe, from {name}: {HuffModel().fit(minutes, sizes, seen)}")


def san_francisco(folder: Path, peer: str) -> bool:
    path = folder / "san_francisco" / "network_distance.csv"
    table, times = pd.read_csv(path), []
    metres = table.pivot(index="DestinationName", columns="name", values="distance").to_numpy()
    people = table.groupby("DestinationName")["demand"].first().to_numpy(np.float64)
    for _ in range(5):
        start, sites = time.perf_counter(), np.arange(metres.shape[1])
        gains = Gains(people, sparse.csc_array((metres <= 5000).astype(np.float64)), True)
        problem = Problem(
            sites, np.zeros(len(sites)), 4, None, (), np.zeros(len(sites)), Fraction()
        )
        found = best_joint_list(problem, gains, sites[:0], Clock(10, no_progress))
        times.append(time.perf_counter() - start)
    assert found.rows is not None
    printed = subprocess.run([peer, "-c", _PEER, path], capture_output=True, text=True, check=True)
    theirs, their_total = map(float, printed.stdout.split()[-2:])
    total = gains.total(found.rows)
    print(f"San Francisco: {total:,.0f} in {min(times):.3f} s, proven: {found.proven}.")
    print(f"spopt: {their_total:,.0f} in {theirs:.3f} s.")
    return total == _BEST_COVERAGE and min(times) <= theirs


def simulated(seeds: range) -> bool:
    rows = []
    for seed in seeds:
        truth = SimulatedMarket.drawn(seed)
        study = truth.study()
        ranking, rules = study.ranking, study.spec.rules
        found = choose_shortlist(
            ranking, rules.changed(aim="net_sales"), study.stores, market=study.market
        )
        assert found.sales
        row = {"net": truth.net(found.rows), "stated": found.sales.net.sum()}
        for apart, from_stores in product(_SPACINGS, _SPACINGS):
            spaced = rules.changed(aim="forecast", apart=apart, from_stores=from_stores)
            try:
                earned = truth.net(choose_shortlist(ranking, spaced, study.stores).rows)
            except InputError:
                earned = 0.0
            row[f"{apart} m apart and {from_stores} m from stores"] = earned
        rows.append(row)
    table = pd.DataFrame(rows)
    net, spaced_lists = table["net"], table.iloc[:, 2:]
    best = spaced_lists.mean().idxmax()
    others = {
        "the top forecasts": spaced_lists.iloc[:, 0],
        f"the best fixed spacing, {best}": spaced_lists[best],
        "each market's best spacing, in hindsight": spaced_lists.max(axis=1),
    }
    for name, other in others.items():
        lead = (net - other) / other.mean()
        wins = f"ahead in {(net > other).sum()} of {len(net)}"
        print(f"Against {name}: {lead.mean():+.1%} ± {lead.sem():.1%}, {wins}.")
    ratios = (table["stated"] / net).quantile([0.1, 0.5, 0.9]).round(2).tolist()
    print(f"Stated over true net sales, at 10%, 50% and 90%: {ratios}")
    return bool(net.mean() > spaced_lists.mean().max())


def large(seed: int) -> bool:
    study = SimulatedMarket.drawn(seed, 200, 5000, 20_000).study()
    ranking, rules = study.ranking, study.spec.rules.changed(aim="net_sales")
    start, market = time.perf_counter(), study.market
    found = choose_shortlist(ranking, rules, study.stores, market=market)
    seconds, screening = time.perf_counter() - start, Screening(ranking, rules, study.stores)
    problem = screening.problem(screening.all_rules)
    assert market and problem and found.outcome
    start, gains = time.perf_counter(), JointAim(screening, problem, market).gains
    picks = greedy_list(problem, gains)
    assert picks is not None
    greedy_seconds, total = time.perf_counter() - start, found.outcome.total
    gap, peak = found.outcome.gap / total, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(f"{gains.pulls.nnz:,} pairs. Within {gap:.2%} of the bound in {seconds:.1f} s.")
    print(f"Greedy: {gains.total(picks) / total:.2%} of that in {greedy_seconds:.1f} s.")
    print(f"The process peaked at {peak:.2f} GB.")
    return gap <= 0.02 and peak < 1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["published", "simulated", "large"])
    parser.add_argument("--data", type=Path)
    parser.add_argument("--peer")
    parser.add_argument("--seed", type=int, default=100, help="seeds below 100 are for development")
    options = parser.parse_args()
    if options.part == "simulated":
        return int(not simulated(range(options.seed, options.seed + 20)))
    if options.part == "large":
        return int(not large(options.seed))
    folder = options.data / "geo"
    karlsruhe(folder)
    return int(not (freiburg(folder) & san_francisco(folder, options.peer)))


if __name__ == "__main__":
    raise SystemExit(main())
