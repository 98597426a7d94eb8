"""The market model against published results, spopt, and New York's bank branches.

python -m venv PEER && PEER/bin/pip install spopt highspy
python -m benchmarks.market --data FOLDER --peer PEER/bin/python
"""

import argparse
import json
import subprocess
import time
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import shapely
from scipy import sparse
from scipy.spatial import KDTree

from ordmetric_core import HuffModel, Study
from ordmetric_core.features.layer_reading import read_layer
from ordmetric_core.geo.earth import in_space
from ordmetric_core.planning.changes import Changes
from ordmetric_core.planning.market.net_sales import NetSales
from ordmetric_core.planning.solver.actions import Actions
from ordmetric_core.planning.solver.gains import Covered, Gains
from ordmetric_core.planning.solver.joint_search import best_plan
from ordmetric_core.planning.solver.problem import Problem
from ordmetric_core.planning.solver.search import Clock
from ordmetric_core.progress import no_progress

_BEST_COVERAGE = 875_247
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
        covered = Covered(people, sparse.csc_array((metres <= 5000).astype(np.float64)), 0 * people)
        gains = Gains((covered,), np.zeros(len(sites)))
        problem = Problem(
            sites, np.zeros(len(sites)), 4, None, (), np.zeros(len(sites)), Fraction()
        )
        found = best_plan(Actions(0, (problem,)), gains, Clock(10, no_progress))
        times.append(time.perf_counter() - start)
    assert found.rows is not None
    printed = subprocess.run([peer, "-c", _PEER, path], capture_output=True, text=True, check=True)
    theirs, their_total = map(float, printed.stdout.split()[-2:])
    total = gains.total(found.rows)
    print(f"San Francisco: {total:,.0f} in {min(times):.3f} s, proven: {found.proven}.")
    print(f"spopt: {their_total:,.0f} in {theirs:.3f} s.")
    return total == _BEST_COVERAGE and min(times) <= theirs


def new_york(folder: Path) -> bool:
    """The Chase branches that lie in the city's tracts."""
    tracts = folder / "geo/nyc_tracts_2000.geojson"
    table = pd.read_csv(folder / "business/chase_branches.csv").query("state == 'NY'")
    areas = read_layer(tracts.read_bytes(), tracts.name).areas
    inside = shapely.STRtree(areas).query(shapely.points(table[["lon", "lat"]]), "within")[0]
    study = Study(table.iloc[np.unique(inside)]).learn_from("deposits_2016_k").with_layer(tracts)
    study = study.with_stores(study.sites.ids).with_market(study.spec.layers[0].sums[0])
    assert study.market
    results, points = study.sites.values("deposits_2016_k"), in_space(study.sites.positions)
    gap = np.abs(NetSales(study.market, Changes()).after / results - 1).max()
    print(f"New York: {len(results)} branches are modelled within {gap:.2%} of their results.")
    metres, closures = np.asarray(KDTree(points).query(points, [2])[0])[:, 0], study.closures()
    kept = (closures["kept"] / closures["sales"])[study.sites.ids]
    print(
        f"A closure keeps a median of {kept.median():.0%}, and {kept[metres < 50].median():.0%} "
        "with a sister within 50 m."
    )
    return bool(gap < 0.01)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--peer", required=True)
    options = parser.parse_args()
    karlsruhe(folder := options.data / "geo")
    return int(
        not (freiburg(folder) & new_york(options.data) & san_francisco(folder, options.peer))
    )


if __name__ == "__main__":
    raise SystemExit(main())
