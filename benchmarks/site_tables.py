"""The 31 tables with a known outcome on which rankings are measured.

In the data folder, five of house prices are in sites/ and poi/, seven of business results in
business/, and nineteen more in more/. The form of ``auto`` was designed on the first twelve.
"""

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
# The form of the default method was designed on these twelve.
DESIGN_FILES = HOUSE_FILES | {
    "Austin bus stops": "business/austin_bus_stops.csv",
    "Chase branches": "business/chase_branches.csv",
    "Los Angeles chargers": "business/los_angeles_ev_chargers.csv",
    "Montreal bikes": "business/montreal_bike_stations.csv",
    "Russian ATMs": "business/russia_atms.csv",
    "US libraries": "business/us_libraries.csv",
    "Utah footfall": "business/utah_pedestrians.csv",
}
FURTHER_FILES = {
    "Bakken wells": "more/bakken_wells.csv",
    "Boston stations": "more/boston_stations.csv",
    "Dallas hotels": "more/dallas_hotels.csv",
    "Dominick's": "more/dominicks.csv",
    "Dutch menswear": "more/dutch_menswear.csv",
    "Iowa liquor stores": "more/iowa_liquor_stores.csv",
    "Japanese restaurants": "more/japan_restaurants.csv",
    "Los Angeles footfall": "more/la_pedestrians.csv",
    "Lucas County": "more/lucas_county.csv.gz",
    "Melbourne": "more/melbourne.csv.gz",
    "Meuse": "more/meuse.csv",
    "Miami": "more/miami.csv.gz",
    "Pam and Susan's": "more/pam_and_susans.csv",
    "Rossmann": "more/rossmann.csv",
    "San Diego lets": "more/san_diego_airbnb.csv",
    "Texas bars": "more/texas_bars.csv",
    "Texas hotels": "more/texas_hotels.csv",
    "Turkish restaurants": "more/tfi_restaurants.csv",
    "Washington cannabis": "more/washington_cannabis.csv",
}
TABLE_FILES = DESIGN_FILES | FURTHER_FILES
GROUPS = {"All": TABLE_FILES, "Twelve": DESIGN_FILES, "Nineteen": FURTHER_FILES}


@dataclass(frozen=True, eq=False)
class SiteTable:
    """Sites, and in the same order their ids and the results that they lack."""

    name: str
    sites: Sites
    ids: NDArray[np.generic]
    results: NDArray[np.float64]
    higher_is_better: bool = True

    @property
    def outcome(self) -> NDArray[np.float64]:
        """The results, turned so that higher is better."""
        return self.results if self.higher_is_better else -self.results


def load_table(data: Path, name: str, most_rows: int = 1000, seed: int = 0) -> SiteTable:
    """Read a table as its folder's manifest describes it; a longer one is sampled."""
    path = data / TABLE_FILES[name]
    manifest = json.loads((path.parent / "manifest.json").read_text(encoding="utf-8"))[path.name]
    frame = pd.read_csv(path, keep_default_na=False, na_values=[""])
    rows = np.sort(np.random.default_rng(seed).permutation(len(frame))[:most_rows])
    frame = frame.iloc[rows].reset_index(drop=True)
    columns = [manifest["id"], manifest["lat"], manifest["lon"], *manifest["features"]]
    sites = describe_sites(
        frame[[name for name in columns if name]],
        id=manifest["id"],
        lat=manifest["lat"],
        lon=manifest["lon"],
        features=manifest["features"],
        ordinal=manifest["ordinal"],
    )
    ids, results = frame[manifest["id"]].to_numpy(), frame[manifest["outcome"]].to_numpy(np.float64)
    return SiteTable(name, sites, ids, results, manifest["higher_is_better"])


def parse_arguments(description: str | None, draws: int = 20) -> tuple[Path, int]:
    """The data folder and the number of draws, from the command line."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, required=True, help="holds the tables' folders")
    parser.add_argument("--draws", type=int, default=draws, help="seeded draws a table")
    arguments = parser.parse_args()
    if missing := [file for file in TABLE_FILES.values() if not (arguments.data / file).is_file()]:
        parser.error(f"{arguments.data} lacks {', '.join(missing)}")
    if arguments.draws < 2:
        parser.error("--draws must be at least 2, to give a standard error")
    return arguments.data, arguments.draws
