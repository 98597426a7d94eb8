"""A match agrees with every part of the address, and its label is true."""

import numpy as np
import osmium
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from ordmetric_core.geo.addresses import match_places, match_streets
from ordmetric_core.geo.network import read_streets
from tests.towns import at

HOUSES = [
    ((0, 1), "2-4", "11111", "Ashby"),
    ((0, 2), "24", "11111", "Ashby"),
    ((0, 3), "30", "11111", "Ashby"),
    ((0, 5), "38", "11111", "Ashby"),
    ((200, 1), "24", "22222", "Brill"),
    ((200, 2), "7", "22222", "Brill"),
]


@pytest.fixture(scope="module")
def streets(tmp_path_factory):
    path = tmp_path_factory.mktemp("towns") / "t.osm.pbf"
    with osmium.SimpleWriter(str(path)) as writer:
        for n, (place, number, code, town) in enumerate(HOUSES, 1):
            tags = {"street": "Mill Road", "housenumber": number, "postcode": code, "city": town}
            tags = {f"addr:{key}": value for key, value in tags.items()}
            writer.add_node(
                osmium.osm.mutable.Node(id=n, location=tuple(at(*place)[::-1]), tags=tags)
            )
        road = {"highway": "residential", "name": "Mill Road"}
        for n, way in enumerate(
            [([1, 4], road), ([5, 6], road), ([3, 4], {"addr:interpolation": "even"})], 1
        ):
            writer.add_way(osmium.osm.mutable.Way(id=n, nodes=way[0], tags=way[1]))
    return read_streets(path, only_streets=False)


@pytest.mark.parametrize(
    ("text", "place", "how"),
    [
        ("24 Mill Rd, Brill", (200, 1), "by house number"),
        ("Mill Road 24, 11111", (0, 2), "by house number"),
        ("2-4 Mill Road, Ashby", (0, 1), "by house number"),
        ("34 Mill Road, Ashby", (0, 4), "between house numbers"),
        ("9 Mill Road, Brill", (200, 2), "by a nearby house number"),
        ("24 Mill Road", None, "several places have this name"),
        ("7 Mill Road, 33333 Corby", None, "not found"),
        ("24 Mill Road, 11111 Brill", None, "not found"),
        ("24 Old Mill Road, Ashby", None, "not found"),
    ],
)
def test_an_address_in_an_extract(streets, text, place, how):
    found = match_streets([text], streets)
    assert found.how == [how]
    assert_allclose(found.positions[0], at(*place) if place else np.nan, atol=1e-6)


def test_a_house_number_is_no_postcode_and_a_town_must_agree():
    names = pd.DataFrame({"postcode": ["1010", "8010"], "place": ["Wien", "Graz"]})
    positions = np.array([[48.2, 16.4], [47.1, 15.4]])
    found = match_places(["1010 Ringweg, 8010 Graz", "1010 Graz"], names, positions)
    assert_allclose(found.positions, [positions[1], [np.nan, np.nan]])
