"""Travel times against Valhalla's, and walking catchments against pandarm.

pandarm is under the AGPL, so it runs in an environment of its own:

    python -m venv PEER && PEER/bin/pip install pandarm
    python -m benchmarks.travel --data FOLDER --peer PEER/bin/python
"""

import argparse
import subprocess
import time
import tracemalloc
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import shapely

from ordmetric_core import travel_times
from ordmetric_core.arrays import Floats
from ordmetric_core.geo.catchments import Items
from ordmetric_core.geo.earth import in_space
from ordmetric_core.geo.network import Network, read_streets
from ordmetric_core.geo.street_map import StreetMap

_SITES, _PLACES, _MINUTES, _METRES = 10_000, 5_000, 10, 850
_MOST_ERRORS = {"walk": 0.05, "drive": 0.15}
_PEER = """
import sys, time
import numpy as np, pandas as pd, pandarm
given = dict(np.load(sys.argv[1]))
lat, lon = map(pd.Series, given["nodes"].T)
start = time.perf_counter()
edges = pd.DataFrame({"metres": given["metres"]})
network = pandarm.Network(lon, lat, *map(pd.Series, given["ends"].T), edges)
def nodes(name):
    return network.get_node_ids(*map(pd.Series, given[name].T[::-1]))
network.set(nodes("places"))
counts = network.aggregate(float(sys.argv[2]), type="count", decay="flat")[nodes("sites")]
print(time.perf_counter() - start, counts.mean())
"""


def count_places(streets: StreetMap, sites: Floats, places: Floats) -> Floats:
    counts = np.zeros(len(sites))
    for rows, _, _ in Items(places).in_time(sites, Network(streets, "walk"), _MINUTES):
        counts += np.bincount(rows, minlength=len(sites))
    return counts


def timed(streets: StreetMap, sites: Floats, places: Floats) -> tuple[float, float, float]:
    """Seconds, peak bytes and the mean count."""
    start = time.perf_counter()
    mean = float(count_places(streets, sites, places).mean())
    seconds = time.perf_counter() - start
    tracemalloc.start()
    count_places(streets, sites, places)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak, mean


def by_pandarm(peer: Path, streets: StreetMap, sites: Floats, places: Floats) -> list[float]:
    lines = streets.ways["shape"][streets.ways["walk"]].to_numpy()
    corners, owners = shapely.get_coordinates(lines, return_index=True)
    nodes, numbers = np.unique(corners[:, ::-1], axis=0, return_inverse=True)
    ends = np.column_stack([numbers[:-1], numbers[1:]])[owners[:-1] == owners[1:]]
    metres = np.linalg.norm(np.subtract(*in_space(nodes)[ends.T]), axis=1)
    with TemporaryDirectory() as folder:
        file = Path(folder, "given.npz")
        np.savez(file, nodes=nodes, ends=ends, metres=metres, sites=sites, places=places)
        answer = subprocess.check_output(
            [peer, "-W", "ignore", "-c", _PEER, file, str(_METRES)], text=True
        )
    return list(map(float, answer.split()[-2:]))


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--data", type=Path, required=True, help="holds geo/")
    parser.add_argument("--peer", type=Path, required=True, help="a Python with pandarm")
    options = parser.parse_args()
    extract, missed = options.data / "geo" / "poa.osm.pbf", False
    pairs = pd.read_csv(options.data / "geo" / "poa_valhalla.csv")
    for mode, most in _MOST_ERRORS.items():
        start_at, end_at = (pairs[[f"{end}_lat", f"{end}_lon"]] for end in ("from", "to"))
        minutes = np.diag(travel_times(extract, start_at, end_at, mode))
        error = np.median(np.abs(minutes / pairs[f"{mode}_minutes"] - 1))
        print(f"Median error, {mode}: {error:.1%}")
        missed |= bool(error > most)

    start = time.perf_counter()
    streets = read_streets(extract)
    reading = time.perf_counter() - start
    random = np.random.default_rng(0)
    corners = shapely.get_coordinates(streets.ways["shape"].to_numpy())[:, ::-1]
    sites, places = (
        random.choice(corners, count) + random.normal(0, 1e-4, (count, 2))
        for count in (_SITES, _PLACES)
    )
    seconds, peak, mean = timed(streets, sites, places)
    theirs, their_mean = by_pandarm(options.peer, streets, sites, places)
    print(
        f"Ordmetric: {seconds + reading:.1f} s with the file's reading, {mean:.0f} places a site."
    )
    print(f"pandarm: {theirs:.1f} s without it, {their_mean:.0f} places a site.")

    shifts = [np.array([0, 0.2 * step]) for step in range(10)]
    lines = [
        shapely.transform(streets.ways["shape"].to_numpy(), lambda it, by=shift: it + by[::-1])
        for shift in shifts
    ]
    large = replace(
        streets, ways=pd.concat([streets.ways] * 10).assign(shape=np.concatenate(lines))
    )
    more_sites, more_places = (
        np.vstack([points + shift for shift in shifts]) for points in (sites, places)
    )
    longer, higher, _ = timed(large, more_sites, more_places)
    print(
        f"Ten times as much: {longer / seconds:.1f} times the time, {higher / peak:.1f} the memory."
    )
    return int(missed or seconds + reading > theirs or longer > 12 * seconds or higher > 12 * peak)


if __name__ == "__main__":
    raise SystemExit(main())
