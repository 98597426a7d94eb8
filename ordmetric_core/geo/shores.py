"""The water beside shores that an extract may have cut off."""

from typing import Any

import numpy as np
import shapely

from ordmetric_core.geo.earth import Box

# Beside a cut shore, a part of the box with this share of the streets' usual density is land.
_INHABITED = 0.3


def sea(coasts: list[Any], box: Box, streets: np.ndarray) -> list[Any]:
    """The parts of the box that lie to the right of the coastline, as OpenStreetMap draws it."""
    if not coasts:
        return []
    lines = np.array(coasts, dtype=object)
    faces, is_cut = _faces(lines, box)
    corners, owners = shapely.get_coordinates(lines, return_index=True)
    start, end = (corners[part][owners[1:] == owners[:-1]] for part in (np.s_[:-1], np.s_[1:]))
    right, tree = (end - start)[:, ::-1] * [1e-3, -1e-3], shapely.STRtree(faces)
    wet, dry = (
        np.bincount(
            tree.query(shapely.points((start + end) / 2 + side), "within")[1], minlength=len(faces)
        )
        for side in (right, -right)
    )
    return list(faces[(wet > 3 * dry) & ~(is_cut & _are_inhabited(faces, streets))])


def cut_lake(shores: list[Any], box: Box, streets: np.ndarray) -> list[Any]:
    """A lake's outline has no direction, so its side is the one without streets."""
    faces, _ = _faces(np.array(shores, dtype=object), box)
    is_land = _are_inhabited(faces, streets)
    return list(faces[~is_land]) if is_land.any() else []


def _faces(lines: np.ndarray, box: Box) -> tuple[np.ndarray, bool]:
    """What the lines cut the box into, and whether any had to be drawn on to its edge."""
    south, west, north, east = box
    frame, onward = shapely.box(west, south, east, north), []
    merged = shapely.get_parts(shapely.line_merge(shapely.multilinestrings(lines)))
    for line in merged[~shapely.is_closed(merged)]:
        corners = shapely.get_coordinates(line)
        for end, back in ((corners[0], 0.25), (corners[-1], 0.75)):
            if frame.contains(shapely.Point(end)):
                way = end - shapely.get_coordinates(line.interpolate(back, normalized=True))[0]
                far = end + way * frame.length / (np.linalg.norm(way) or 1)
                ray = shapely.LineString([end, far])
                # It stops at the first shore that it meets.
                hits = shapely.get_coordinates(shapely.intersection(ray, merged))
                lengths = np.linalg.norm(hits - end, axis=1)
                stop = hits[lengths > 1e-7][np.argsort(lengths[lengths > 1e-7])][:1]
                onward.append(shapely.LineString([end, end + 1.001 * ([*stop, far][0] - end)]))
    edges = shapely.union_all([*merged, *onward, frame.exterior])
    faces = shapely.get_parts(shapely.polygonize(shapely.get_parts(edges)))
    return faces[frame.contains(shapely.point_on_surface(faces))], bool(onward)


def _are_inhabited(faces: np.ndarray, streets: np.ndarray) -> np.ndarray:
    """``streets`` holds points along them."""
    counts = np.bincount(shapely.STRtree(streets).query(faces, "contains")[0], minlength=len(faces))
    sizes = shapely.area(faces)
    return np.asarray(counts * sizes.sum() > _INHABITED * counts.sum() * sizes)
