"""An invented town: a grid of streets 100 m apart, as an OpenStreetMap extract."""

import numpy as np
import osmium

SOUTH, WEST = 0.0, 10.0
# 100 m at the equator, in degrees north and east.
BLOCK = np.array([100 / 110_574.3, 100 / 111_319.5])


def at(north, east):
    """A position, in blocks from the south-western corner."""
    return (np.array([SOUTH, WEST]) + BLOCK * [north, east]).round(7)


def write_town(path, size=11, tags={}, nodes=(), areas=()):  # noqa: B006
    """Streets "Row 0"… run east and "Column 0"… north. `tags` adds to a street's, by its name."""
    corners = [(north, east) for north in range(size) for east in range(size)]
    points = [(corner, {}) for corner in corners] + list(nodes)
    ways = []
    for line in range(size):
        for name, ids in (
            (f"Row {line}", range(line * size + 1, (line + 1) * size + 1)),
            (f"Column {line}", range(line + 1, size * size + 1, size)),
        ):
            ways.append((list(ids), {"highway": "residential", "name": name} | tags.get(name, {})))
    for (south, west, north, east), own in areas:
        ids = list(range(len(points) + 1, len(points) + 5))
        points += [(it, {}) for it in ((south, west), (south, east), (north, east), (north, west))]
        ways.append(([*ids, ids[0]], own))
    with osmium.SimpleWriter(str(path)) as writer:
        for number, (place, own) in enumerate(points, 1):
            writer.add_node(
                osmium.osm.mutable.Node(id=number, location=tuple(at(*place)[::-1]), tags=own)
            )
        for number, (ids, own) in enumerate(ways, 1):
            writer.add_way(osmium.osm.mutable.Way(id=number, nodes=ids, tags=own))
    return path
