"""Measuring on the WGS84 ellipsoid. Positions are rows of latitude and longitude."""

import numpy as np
from numpy.typing import ArrayLike
from pyproj import Geod

from ordmetric_core.arrays import Floats, Mask
from ordmetric_core.errors import InputError

Box = tuple[float, float, float, float]

_EARTH = Geod(ellps="WGS84")
_MEAN_RADIUS = 6_371_008.8
_METRES_A_DEGREE = np.radians(_MEAN_RADIUS)
_NEVER_A_STRAY_METRES = 5000


def checked_positions(positions: ArrayLike) -> Floats:
    try:
        degrees = np.asarray(positions, dtype=np.float64)
    except (TypeError, ValueError):
        degrees = np.empty(1)
    degrees = degrees if degrees.size else np.empty((0, 2))
    if degrees.ndim != 2 or degrees.shape[1] != 2 or (abs(degrees[:, 0]) > 90).any():
        fact = "Give the positions as rows of latitude and longitude, in degrees."
        raise InputError(fact, code="bad_positions")
    return degrees


def circles(positions: Floats, metres: float, corners: int = 64) -> Floats:
    """(n, corners, 2) longitudes and latitudes of polygons that are as large as the circles."""
    turn = 2 * np.pi / corners
    bearings = np.tile(np.arange(corners) * 360 / corners, len(positions))
    north, east = np.repeat(positions, corners, axis=0).T
    reach = np.full(len(north), metres * np.sqrt(turn / np.sin(turn)))
    lon, lat, _ = _EARTH.fwd(east, north, bearings, reach)
    lon = east + (lon - east + 180) % 360 - 180
    return np.column_stack([lon, lat]).reshape(len(positions), corners, 2)


def in_space(positions: Floats) -> Floats:
    """(n, 3) metres from the Earth's centre, where neither poles nor date line are special."""
    north, east = np.radians(positions).T
    normal = _EARTH.a / np.sqrt(1 - _EARTH.es * np.sin(north) ** 2)
    ring = normal * np.cos(north)
    height = normal * (1 - _EARTH.es) * np.sin(north)
    return np.column_stack([ring * np.cos(east), ring * np.sin(east), height])


def chord(metres: float) -> float:
    """The straight line under an arc. At 100 km, taking a sphere for this errs by a centimetre."""
    return float(2 * _MEAN_RADIUS * np.sin(metres / (2 * _MEAN_RADIUS)))


def arc(chords: Floats) -> Floats:
    """The inverse of `chord`."""
    return np.asarray(2 * _MEAN_RADIUS * np.arcsin(np.minimum(chords / (2 * _MEAN_RADIUS), 1)))


def offsets(origins: Floats, targets: Floats) -> Floats:
    """(n, 2) metres east and north of each origin, true in length and in direction."""
    bearing, _, metres = _EARTH.inv(origins[:, 1], origins[:, 0], targets[:, 1], targets[:, 0])
    angle = np.radians(bearing)
    return np.column_stack([metres * np.sin(angle), metres * np.cos(angle)])


def metres_between(origins: Floats, targets: Floats) -> Floats:
    return np.linalg.norm(offsets(origins, targets), axis=1)


def box_around(positions: Floats) -> Box:
    """South, west, north and east of all but far strays. Across the date line, west > east."""
    places = in_space(positions)
    away = np.linalg.norm(places - np.median(places, axis=0), axis=1)
    usual = np.quantile(away, 0.95, method="lower")
    north, east = positions[away <= max(4 * usual, _NEVER_A_STRAY_METRES)].T
    east = np.sort(east)
    widest_gap = int(np.argmax(np.diff(east, append=east[0] + 360)))
    west = east[(widest_gap + 1) % len(east)]
    return float(north.min()), float(west), float(north.max()), float(east[widest_gap])


def outside(positions: Floats, box: Box, margin: float = 0) -> Mask:
    """Which positions lie beyond the box by more than about `margin` metres. NaN does not."""
    south, west, north, east = box
    latitude, longitude = positions.T
    width = east - west if east >= west else east - west + 360
    past_west = (longitude - west) % 360
    sideways = np.minimum(past_west - width, 360 - past_west) * np.cos(np.radians(latitude))
    degrees = np.max([sideways, south - latitude, latitude - north], axis=0)
    return np.asarray(degrees * _METRES_A_DEGREE > margin)
