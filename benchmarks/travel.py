"""Travel times against Valhalla's, catchments against pandarm, and the cost of detailed outlines.

pandarm is under the AGPL, so it runs in an environment of its own:

    python -m venv PEER && PEER/bin/pip install pandarm
    python -m benchmarks.travel --data FOLDER --peer PEER/bin/python
"""

import argparse
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import shapely

from ordmetric_core import travel_times
from ordmetric_core.arrays import Floats
from ordmetric_core.geo.catchments import Items
from ordmetric_core.geo.network import Network
from ordmetric_core.geo.street_map import StreetMap
from ordmetric_core.geo.street_tags import Way, way_from

_MOST_ERRORS = {"poa": {"walk": 0.02, "drive": 0.07}, "andorra": {"walk": 0.02, "drive": 0.12}}
_SIDE, _BLOCK, _SITES, _HOMES = 475, 0.0009, 2_000, 50_000
_PEER = """
import sys, time
import numpy as np, pandas as pd, pandarm
given = dict(np.load(sys.argv[1]))
lat, lon = map(pd.Series, given["nodes"].T)
start = time.perf_counter()
edges = pd.DataFrame({"minutes": given["minutes"]})
network = pandarm.Network(lon, lat, *map(pd.Series, given["ends"].T), edges)
def nodes(name):
    return network.get_node_ids(*map(pd.Series, given[name].T[::-1]))
homes, sites, limit = nodes("homes"), nodes("sites").to_numpy(), float(sys.argv[2])
print(time.perf_counter() - start, flush=True)
people, total = np.bincount(homes, minlength=len(lat)), 0
for part in np.array_split(sites, 40):
    total += people[network.nodes_in_range(part, limit)["destination"].to_numpy(int)].sum()
print(time.perf_counter() - start, total / len(sites), flush=True)
"""


def errors_are_small(folder: Path) -> bool:
    found = []
    for place, limits in _MOST_ERRORS.items():
        pairs = pd.read_csv(folder / f"{place}_valhalla.csv")
        for mode, most in limits.items():
            own = pairs.dropna(subset=f"{mode}_minutes")
            starts, ends = (own[[f"{end}_lat", f"{end}_lon"]] for end in ("from", "to"))
            minutes = np.diag(travel_times(folder / f"{place}.osm.pbf", starts, ends, mode))
            error = np.median(np.abs(minutes / own[f"{mode}_minutes"] - 1))
            print(f"Median error, {place}, {mode}: {error:.1%} on {len(own)} pairs")
            found.append(error < most)
    return all(found)


def street_grid() -> StreetMap:
    """Blocks of 100 m, with a main road in every tenth line."""
    steps, rows = np.arange(_SIDE) * _BLOCK, []
    for line, at in enumerate(steps):
        way = way_from({"highway": "residential" if line % 10 else "primary"})
        assert way
        corners = np.column_stack([steps, np.full(_SIDE, at)])
        rows += [(shapely.LineString(it), *way) for it in (corners, corners[:, ::-1])]
    empty = pd.DataFrame()
    tables = dict.fromkeys(("grounds", "addresses", "places"), empty)
    ways = pd.DataFrame(rows, columns=["shape", *Way._fields])
    return StreetMap.from_stored(tables | {"ways": ways}, (0, 0, steps[-1], steps[-1]))


def by_pandarm(
    peer: Path, network: Network, sites: Floats, homes: Floats, minutes: float, patience: float
) -> tuple[float, float, bool]:
    """Its seconds, its last mean count, and whether it had ended when ``patience`` ran out."""
    with TemporaryDirectory() as folder:
        file, edges = Path(folder, "given.npz"), network._forward.tocoo()
        is_once = edges.row < edges.col
        ends = np.column_stack([edges.row, edges.col])[is_once]
        np.savez(
            file,
            nodes=network.positions,
            ends=ends,
            minutes=edges.data[is_once],
            sites=sites,
            homes=homes,
        )
        try:
            said = subprocess.check_output(
                [peer, "-W", "ignore", "-c", _PEER, file, str(minutes)],
                text=True,
                timeout=patience + 10,
            )
        except subprocess.TimeoutExpired:
            return patience, np.nan, False
    seconds, mean = map(float, said.split()[-2:])
    return seconds, mean, True


def is_quick(peer: Path) -> bool:
    streets, random, ratios = street_grid(), np.random.default_rng(0), []
    sites, homes = (random.uniform(0, (_SIDE - 1) * _BLOCK, (it, 2)) for it in (_SITES, _HOMES))
    for mode, minutes in (("drive", 30), ("walk", 10)):
        start = time.perf_counter()
        network = Network(streets, mode)
        counts = Items(homes).in_time(sites, network, minutes, 0, np.ones((_HOMES, 1)))
        seconds = time.perf_counter() - start
        theirs, mean, has_ended = by_pandarm(peer, network, sites, homes, minutes, 4 * seconds)
        outcome = (
            f"{theirs:.1f} s, {mean:,.0f} homes" if has_ended else f"not ended after {theirs:.0f} s"
        )
        print(
            f"{minutes} minutes' {mode}: {seconds:.1f} s, {counts.mean():,.0f} homes a site. "
            f"pandarm: {outcome}"
        )
        ratios.append(theirs / seconds)
    return min(ratios) >= 2


def outline_seconds(corners: int) -> float:
    turns, random = np.linspace(0, 2 * np.pi, corners, endpoint=False), np.random.default_rng(0)
    ring = (0.045 + 0.002 * np.sin(200 * turns))[:, None] * np.column_stack(
        [np.cos(turns), np.sin(turns)]
    )
    centres = 0.1 * np.mgrid[:3, :3].reshape(2, -1).T
    areas, sites = (
        np.asarray(shapely.polygons(centres[:, None] + ring)),
        random.uniform(0, 0.2, (1000, 2)),
    )
    start = time.perf_counter()
    Items(centres[:, ::-1], areas).in_circles(sites, 1000, np.ones((9, 1)))
    return time.perf_counter() - start


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--data", type=Path, required=True, help="holds geo/")
    parser.add_argument("--peer", type=Path, required=True, help="a Python with pandarm")
    options = parser.parse_args()
    met = [errors_are_small(options.data / "geo"), is_quick(options.peer)]
    plain, detailed = outline_seconds(10_000), outline_seconds(100_000)
    print(f"Nine outlines of 10,000 points: {plain:.2f} s. Of 100,000: {detailed:.2f} s")
    return int(not all(met) or detailed > 3 * plain)


if __name__ == "__main__":
    raise SystemExit(main())
