"""The twelve tables with a known outcome on which rankings are measured."""

import argparse
import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ordmetric_core.sites.describing import describe_sites
from ordmetric_core.sites.table import Sites

HOUSE_FILES = {
    "Ames": "sites/ames.csv.gz",
    "King County": "sites/king_county.csv.gz",
    "California": "sites/california.csv.gz",
    "Sindian": "sites/sindian.csv",
    "Singapore": "poi/singapore_blocks.csv",
}
TABLE_FILES = HOUSE_FILES | {
    "Austin bus stops": "business/austin_bus_stops.csv",
    "Chase branches": "business/chase_branches.csv",
    "Los Angeles chargers": "business/los_angeles_ev_chargers.csv",
    "Montreal bikes": "business/montreal_bike_stations.csv",
    "Russian ATMs": "business/russia_atms.csv",
    "US libraries": "business/us_libraries.csv",
    "Utah footfall": "business/utah_pedestrians.csv",
}


@dataclass(frozen=True, eq=False)
class SiteTable:
    """Sites, and in the same order their ids and an outcome (higher is better) that they lack."""

    name: str
    sites: Sites
    ids: NDArray[np.generic]
    outcome: NDArray[np.float64]


def load_table(data: Path, name: str, most_rows: int = 2000, seed: int = 0) -> SiteTable:
    """Read a table as its folder's manifest describes it; a longer one is sampled."""
    path = data / TABLE_FILES[name]
    manifest = json.loads((path.parent / "manifest.json").read_text(encoding="utf-8"))[path.name]
    frame = pd.read_csv(path, keep_default_na=False, na_values=[""])
    rows = np.sort(np.random.default_rng(seed).permutation(len(frame))[:most_rows])
    frame = frame.iloc[rows].reset_index(drop=True)
    sites = describe_sites(
        frame[[manifest["id"], manifest["lat"], manifest["lon"], *manifest["features"]]],
        id=manifest["id"],
        lat=manifest["lat"],
        lon=manifest["lon"],
        features=manifest["features"],
        ordinal=manifest["ordinal"],
    )
    outcome = frame[manifest["outcome"]].to_numpy(dtype=np.float64)
    sign = 1 if manifest["higher_is_better"] else -1
    return SiteTable(name, sites, frame[manifest["id"]].to_numpy(), sign * outcome)


def parse_arguments(description: str | None, draws: int = 20) -> tuple[Path, int]:
    """The data folder and the number of draws, from the command line."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, required=True, help="holds sites/, poi/, business/")
    parser.add_argument("--draws", type=int, default=draws, help="seeded draws a table")
    arguments = parser.parse_args()
    if missing := [file for file in TABLE_FILES.values() if not (arguments.data / file).is_file()]:
        parser.error(f"{arguments.data} lacks {', '.join(missing)}")
    if arguments.draws < 2:
        parser.error("--draws must be at least 2, to give a standard error")
    return arguments.data, arguments.draws
