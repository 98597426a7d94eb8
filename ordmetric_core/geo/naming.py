"""Names for places that have none, from the streets and towns around them."""

import numpy as np
import pandas as pd
import shapely
from scipy.spatial import KDTree

from ordmetric_core.arrays import Floats
from ordmetric_core.geo.earth import in_space, offsets
from ordmetric_core.geo.scenery import towns
from ordmetric_core.geo.street_map import StreetMap

_COMPASS = np.array(["N", "NE", "E", "SE", "S", "SW", "W", "NW"])
_CORNERS_TRIED = 12
# A wider place is named after a district, and not a street.
_WIDEST_BY_STREET = 1500


def place_names(positions: Floats, streets: StreetMap | None, width: float) -> list[str]:
    """A name for each place of this width in metres. Repeats are numbered."""
    places = streets.places if streets is not None and len(streets.places) else towns()
    known = places[["lat", "lon"]].to_numpy(np.float64)
    nearest = np.asarray(KDTree(in_space(known)).query(in_space(positions))[1])
    east, north = offsets(known[nearest], positions).T
    sides = _COMPASS[np.round(np.arctan2(east, north) / (np.pi / 4)).astype(int) % 8]
    digits = 0 if width > 2000 else 1
    names = [
        f"{name}, {metres / 1000:.{digits}f} km {side}" if metres > width / 2 + 50 else name
        for name, metres, side in zip(
            places["name"].to_numpy()[nearest], np.hypot(east, north), sides, strict=True
        )
    ]
    if streets is not None and width <= _WIDEST_BY_STREET:
        names = [
            near or far
            for near, far in zip(_street_names(positions, streets, width), names, strict=True)
        ]
    repeats = pd.Series(names).groupby(names).cumcount()
    return [
        f"{name} ({count + 1})" if count else name
        for name, count in zip(names, repeats, strict=True)
    ]


def _street_names(positions: Floats, streets: StreetMap, width: float) -> list[str]:
    """The nearest street, and the next one if that is near too."""
    ways = streets.ways[streets.ways["name"] != ""]
    if ways.empty:
        return [""] * len(positions)
    corners, owners = shapely.get_coordinates(
        shapely.segmentize(ways["shape"].to_numpy(), 5e-4), return_index=True
    )
    tree, reach = KDTree(in_space(corners[:, ::-1])), max(width, 250)
    near = np.asarray(
        tree.query(in_space(positions), _CORNERS_TRIED, distance_upper_bound=reach)[1]
    )
    names = np.append(ways["name"].to_numpy(object)[owners], "")[near]
    return [" / ".join(list(filter(None, dict.fromkeys(row)))[:2]) for row in names]
