"""Travel times, addresses and tags, in a town whose right answers can be counted in blocks."""

import io
import zipfile
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from ordmetric_core import Recipe, rank_sites, read_points, travel_times
from ordmetric_core.features.hexagons import cover
from ordmetric_core.features.layer_reading import read_layer
from ordmetric_core.features.layer_use import Layer
from ordmetric_core.features.layers import LayerData
from ordmetric_core.features.surroundings import Surroundings
from ordmetric_core.geo.addresses import match_places, match_streets
from ordmetric_core.geo.network import Network, read_streets
from ordmetric_core.planning.picking import choose_shortlist
from ordmetric_core.planning.rules import Rules
from ordmetric_core.sites.describing import describe_sites
from ordmetric_core.sites.found_positions import read_places
from tests.codes import codes, refused
from tests.towns import at, write_town

BLOCK_ON_FOOT = 100 * 0.06 / 5.1


@pytest.fixture
def town(tmp_path):
    return lambda **parts: write_town(
        tmp_path / f"{len(list(tmp_path.iterdir()))}.osm.pbf", **parts
    )


def test_walking_times_are_those_of_counted_blocks(town):
    places = [(0, 0), (3, 4), (0, 0.25), (0, 0.75), (0.1, 2.5), (2, 0.5)]
    minutes = travel_times(town(), [at(*it) for it in places], [at(*it) for it in places])
    assert_allclose(minutes[0], np.array([0, 7, 0.25, 0.75, 2.6, 2.5]) * BLOCK_ON_FOOT, atol=0.002)
    assert_allclose(
        [minutes[2, 3], minutes[2, 5]], np.array([0.5, 2.75]) * BLOCK_ON_FOOT, atol=0.002
    )
    assert_allclose(minutes, minutes.T, atol=1e-9)
    assert not np.diag(minutes).any()
    assert np.isinf(travel_times(town(), [at(0, 0), (np.nan, np.nan)], [at(0, 40)])).all()
    with refused("bad_mode"):
        travel_times(town(), [at(0, 0)], [at(0, 1)], "cycle")


def test_driving_follows_one_way_streets_access_and_limits(town):
    def both_ways(tags, mode="drive", ends=((5, 1), (5, 9))):
        ends = [at(*end) for end in ends]
        minutes = travel_times(town(tags={"Row 5": tags}), ends, ends, mode)
        return np.array([minutes[0, 1], minutes[1, 0]])

    usual, walked = both_ways({})[0], 8 * BLOCK_ON_FOOT
    east, west = both_ways({"oneway": "yes"})
    assert east == pytest.approx(usual) and west > 1.2 * usual
    assert_allclose(both_ways({"oneway": "-1"}), [west, east], rtol=1e-3)
    assert_allclose(both_ways({"access": "private"}), west, atol=2.1 / 60)  # a junction less
    assert_allclose(both_ways({"access": "no", "motorcar": "yes"}), usual)
    assert_allclose(both_ways({"maxspeed": "50 mph"}), 0.8 * 60 / 80.467 + 8 * 2 / 60, rtol=1e-3)
    assert_allclose(both_ways({"oneway": "yes"}, "walk"), walked, rtol=1e-3)
    assert_allclose(both_ways({"highway": "motorway"}, "walk"), walked * 10 / 8, rtol=1e-3)
    ahead, behind = both_ways({"oneway": "yes"}, ends=((5, 1.3), (5, 1.6)))
    assert behind > 10 * ahead


def test_a_timed_catchment_holds_what_the_travel_times_say(town):
    random, path = np.random.default_rng(0), town(tags={"Row 3": {"oneway": "yes"}})
    sites, homes = (
        np.array([at(*it) for it in random.uniform(0, 10, (count, 2))]) for count in (30, 200)
    )
    table = pd.DataFrame(
        {"lat": homes[:, 0], "lon": homes[:, 1], "people": random.integers(1, 90, 200)}
    )
    layers = [
        (Layer("streets"), LayerData.from_bytes(read_layer(path.read_bytes(), "t").to_bytes())),
        (
            Layer("homes", sums=("people",)),
            read_layer(table.to_csv(index=False).encode(), "homes.csv"),
        ),
    ]
    around = Surroundings(layers, Recipe(square_km=False, walks=(4,), drives=(1.5,)))
    found = around.features(sites)
    for mode, minutes in (("walk", 4), ("drive", 1.5)):
        is_near = travel_times(path, sites, homes, mode) <= minutes
        assert 0.1 < is_near.mean() < 0.9
        assert_allclose(
            found[f"people within {minutes} minutes' {mode}"], is_near @ table["people"]
        )
        assert_allclose(found[f"homes within {minutes} minutes' {mode}"], is_near.sum(axis=1))
    quick = Surroundings(layers, Recipe(walks=(2,), speeds=(("walking", 10.2, 10.2),))).features(
        sites
    )
    assert_allclose(quick["people within 2 minutes' walk"], found["people within 4 minutes' walk"])
    stray = describe_sites(pd.DataFrame([at(5, 5), at(5, 14), at(5, 40)], columns=["lat", "lon"]))
    enriched = around.enrich(stray)
    assert "far_from_streets" in codes(enriched.messages)
    assert np.isnan(enriched.values("people within 4 minutes' walk")).tolist() == [
        False,
        False,
        True,
    ]


@pytest.mark.parametrize(("mode", "limit"), [("walk", 7), ("drive", 1.2)])
def test_a_shortlist_spaced_by_time_is_the_best_of_all(town, mode, limit):
    random, path = np.random.default_rng(1), town(tags={"Row 3": {"oneway": "yes"}})
    places = np.array([at(*it) for it in random.uniform(0, 10, (16, 2))])
    table = pd.DataFrame({"lat": places[:, 0], "lon": places[:, 1], "size": -places[:, 0] * 1e5})
    ranking = rank_sites(
        table,
        good=[int(table["size"].argmax()) + 1],
        method="weighted_sum",
        options={"weights": {"size": 1}},
    )
    minutes = travel_times(path, places, places, mode)
    allowed = [
        list(it)
        for it in combinations(range(16), 3)
        if all(minutes[a, b] >= limit <= minutes[b, a] for a, b in combinations(it, 2))
    ]
    network = Network(read_streets(path), mode)
    shortlist = choose_shortlist(ranking, Rules(3, apart=limit, travel=mode), network=network)
    assert sorted(shortlist.rows) == max(allowed, key=lambda rows: ranking.values[rows].sum())
    assert f"{limit} minutes' {mode} apart" in shortlist.left_out[0][1]


def test_places_out_of_use_are_left_out_and_doubles_count_once(town):
    nodes = [
        ((1.5, 1.5), {"shop": "bakery", "name": "Crust"}),
        ((1.6, 1.6), {"shop": "florist"}),
        ((3, 3), {"shop": "bakery", "disused": "yes"}),
        ((4, 4), {"amenity": "cafe", "access": "private"}),
        ((6, 6.1), {"public_transport": "platform", "name": "Mill"}),
        ((6, 6), {"public_transport": "stop_position", "name": "Mill"}),
        ((9, 9), {"public_transport": "stop_position"}),
    ]
    points = read_points(town(nodes=nodes, areas=[((1.2, 1.2, 1.8, 1.8), {"shop": "bakery"})]))
    assert pd.Series(points.categories).value_counts().to_dict() == {"commerce": 2, "transport": 2}


def test_hexagons_are_named_by_street_and_leave_water_out(town):
    dry, wet = (
        read_layer(town(areas=areas).read_bytes(), "t")
        for areas in ([], [((0, 5, 10, 10), {"natural": "water"})])
    )
    everywhere, land = (cover(data.bounds, 10, [data]) for data in (dry, wet))
    assert len(land) == (everywhere.positions[:, 1] < at(0, 5)[1]).sum() > 10
    assert land.names.is_unique and land.names.str.match("Row|Column").all()


def test_addresses_are_matched_as_exactly_as_they_can_be(town):
    houses = [
        ((2.1, east), {"addr:street": "Schloßstraße", "addr:housenumber": number})
        for east, number in ((1, "2"), (2, "4a"), (8, "40"))
    ]
    streets = read_streets(town(nodes=houses, tags={"Row 7": {"name": "North Mill Road"}}), False)
    texts = [
        "Schlossstr. 4 A, 10115 Berlin",
        "2 schloßstrasse",
        "Schloßstraße 38",
        "12 N Mill Rd",
        "Nowhere 1",
        "",
    ]
    matches = match_streets(texts, streets)
    assert matches.how == ["by house number"] * 2 + [
        "by a nearby house number",
        "by street only",
        "not found",
        "no address",
    ]
    assert_allclose(matches.positions[:3], [at(2.1, 2), at(2.1, 1), at(2.1, 8)])


def test_postcodes_are_matched_in_geonames_files_and_plain_tables():
    rows = [
        ("01067", "Dresden", 51.05, 13.72),
        ("SW1A", "London", 51.5, -0.14),
        ("11111", "Neustadt", 49.3, 8.1),
        ("22222", "Neustadt", 54.1, 10.8),
    ]
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("readme.txt", "About")
        archive.writestr(
            "XX.txt", "".join(f"XX\t{a}\t{b}\t\t\t\t\t\t\t{c}\t{d}\t4\n" for a, b, c, d in rows)
        )
    plain = (
        pd.DataFrame(rows, columns=["postcode", "place", "lat", "lon"]).to_csv(index=False).encode()
    )
    for data in (file.getvalue(), plain):
        matches = match_places(
            ["1067", "sw1a 1aa", "DRESDEN", "Neustadt", "99999"], *read_places(data, "places")
        )
        assert matches.how[:3] == ["by postcode", "by the start of its postcode", "by place"]
        assert_allclose(matches.positions[:, 0], [51.05, 51.5, 51.05, np.nan, np.nan])
        assert "several" in matches.how[3]
