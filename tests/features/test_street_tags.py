"""Barriers, access, limits, ferries and shores."""

import numpy as np
import osmium
import pytest
import shapely

from ordmetric_core import travel_times
from ordmetric_core.geo.shores import cut_lake, sea
from ordmetric_core.geo.street_tags import way_from
from tests.towns import at


def extract(path, ways, nodes={}):  # noqa: B006
    """Each way is its corners in blocks, and its tags."""
    ids = {it: n for n, it in enumerate(dict.fromkeys(it for line, _ in ways for it in line), 1)}
    with osmium.SimpleWriter(str(path / "t.osm.pbf"), overwrite=True) as writer:
        for place, number in ids.items():
            writer.add_node(
                osmium.osm.mutable.Node(
                    id=number, location=tuple(at(*place)[::-1]), tags=nodes.get(place, {})
                )
            )
        for number, (line, tags) in enumerate(ways, 1):
            writer.add_way(
                osmium.osm.mutable.Way(
                    id=number,
                    nodes=[ids[it] for it in line],
                    tags={"highway": "residential"} | tags if "route" not in tags else tags,
                )
            )
    return path / "t.osm.pbf"


def minutes(path, start, end, mode):
    return travel_times(path, [at(*start)], [at(*end)], mode)[0, 0]


@pytest.mark.parametrize(
    ("tags", "on_foot", "by_car"),
    [
        ({"barrier": "bollard"}, True, False),
        ({"barrier": "bollard", "motorcar": "yes"}, True, True),
        ({"barrier": "gate"}, True, True),
        ({"barrier": "gate", "access": "private"}, False, False),
        ({"barrier": "gate", "locked": "yes", "foot": "yes"}, True, False),
        ({"barrier": "wall"}, False, False),
    ],
)
def test_a_barrier_sends_some_the_long_way_round(tmp_path, tags, on_foot, by_car):
    ways = [([(0, 0), (0, 1), (0, 2)], {}), ([(0, 0), (9, 0), (9, 2), (0, 2)], {})]
    for mode, passes in (("walk", on_foot), ("drive", by_car)):
        free = minutes(extract(tmp_path, ways), (0, 0), (0, 2), mode)
        barred = minutes(extract(tmp_path, ways, {(0, 1): tags}), (0, 0), (0, 2), mode)
        assert barred / free == pytest.approx(10, rel=0.01) if not passes else barred / free < 3


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ({"access": "agricultural;forestry"}, {"drive": False}),
        ({"motor_vehicle": "delivery;destination"}, {"drive": True}),
        ({"vehicle": "no"}, {"drive": False, "walk": True}),
        ({"motorroad": "yes"}, {"walk": False, "is_sealed": True}),
        ({"oneway": "reversible"}, {"drive": False}),
        ({"maxspeed:forward": "70", "maxspeed:backward": "30"}, {"limit": 70, "back_limit": 30}),
        ({"surface": "gravel"}, {"share": 0.5}),
        ({"surface": "gravel", "maxspeed": "60"}, {"limit": 50}),
        ({"maxspeed": "DE:rural"}, {"limit": 100}),
        ({"zone:maxspeed": "FR:30"}, {"limit": 30}),
    ],
)
def test_what_a_streets_tags_mean(tags, expected):
    assert way_from({"highway": "primary"} | tags)._asdict().items() >= expected.items()


def test_a_site_beside_a_motorway_joins_the_street_behind_it(tmp_path):
    ring = [(1, 0), (1, 10), (5, 10), (5, 0), (1, 0)]
    motorway = [(1, 0), (0, 0), (0, 10), (0, 90), (1, 10)], {"highway": "motorway"}
    assert minutes(extract(tmp_path, [(ring, {}), motorway]), (0.2, 5), (1, 6), "drive") < 0.5


def test_an_island_has_its_own_streets_and_a_ferry_joins_it(tmp_path):
    land = [([(0, n) for n in range(11)], {}), ([(0, 40), (0, 43), (0, 46)], {})]
    assert minutes(extract(tmp_path, land), (0, 40), (0, 46), "walk") == pytest.approx(
        7.06, abs=0.01
    )
    assert np.isinf(minutes(extract(tmp_path, land), (0, 10), (0, 40), "walk"))
    ferry = [(0, 10), (0, 40)], {"route": "ferry", "duration": "00:12"}
    assert minutes(extract(tmp_path, [*land, ferry]), (0, 10), (0, 40), "walk") == pytest.approx(12)
    assert np.isinf(minutes(extract(tmp_path, [*land, ferry]), (0, 10), (0, 40), "drive"))


@pytest.mark.parametrize("water", [sea, cut_lake])
def test_a_shore_that_is_cut_off_drowns_no_street(water):
    streets = shapely.points(np.mgrid[0.5:10, 3.5:10].reshape(2, -1).T)
    found = shapely.union_all(
        water([shapely.LineString([(2, 3), (7, 3)])], (0, 0, 10, 10), streets)
    )
    assert found.area == pytest.approx(30) and not found.intersects(streets).any()


@pytest.mark.parametrize(
    ("tags", "seconds"), [({"highway": "traffic_signals"}, 2), ({"barrier": "gate"}, 30)]
)
def test_a_car_waits_once(tmp_path, tags, seconds):
    ways = [([(0, 0), (0, 1), (0, 2)], {})]
    free, held = (
        minutes(extract(tmp_path, ways, it), (0, 0), (0, 2), "drive") for it in ({}, {(0, 1): tags})
    )
    assert held - free == pytest.approx(seconds / 60)
