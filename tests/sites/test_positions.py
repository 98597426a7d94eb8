import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ordmetric_core import rank_sites
from ordmetric_core.errors import InputError, OpenQuestionError
from ordmetric_core.geo.positions import degrees_of, points_of
from ordmetric_core.sites.describing import conform, describe_sites

seeded = settings(derandomize=True, max_examples=25, deadline=None, database=None)
TAIPEI = np.array([[25.02452, 121.5155], [25.02044, 121.50015]])
TM2 = {"x": [302024.69, 300477.2], "y": [2768592.45, 2768134.72]}


def table(**columns):
    return pd.DataFrame({"rent": [20.5, 30.5], **columns})


def features(sites):
    return [column.name for column in sites.feature_columns]


def spellings(tenths, letters):
    """One angle, given in tenths of a second, as people write it."""
    d, m, s = abs(tenths) // 36000, abs(tenths) // 600 % 60, abs(tenths) % 600 / 10
    letter, sign, size = letters[tenths < 0], "-" * (tenths < 0), abs(tenths) / 36000
    return [
        f"{sign}{size:.8f}",
        f"{sign}{size:.8f}".replace(".", ","),
        f"{size:.8f}° {letter}",
        f"{letter}{size:.8f}",
        f"{d}°{m:02}'{s:04.1f}\"{letter}",
        f"{letter} {d}º {m}\u2032 {s}\u2033".replace(".", ","),
        f"{sign}{d}° {m}' {s}''",
        f"{d}° {m + s / 60:.6f}' {letter}",
        f"{d} {m} {s} {letter}",
        f"{sign}{d}:{m}:{s}",
        f"{d}d {m}m {s}s {letter}",
    ]


@seeded
@given(st.integers(-180 * 36000, 180 * 36000))
def test_every_spelling_of_an_angle(tenths):
    found = degrees_of(pd.Series(spellings(tenths, "EW")))
    np.testing.assert_allclose(found, tenths / 36000, atol=1e-7)


@seeded
@given(st.integers(-90 * 36000, 90 * 36000), st.integers(-180 * 36000, 180 * 36000))
def test_every_spelling_of_a_pair(north, east):
    halves = list(zip(spellings(north, "NS"), spellings(east, "EW"), strict=True))
    forms = ("{}, {}", "({}; {})", "{} {}", "{},{}")
    texts = [form.format(*pair) for pair in halves for form in forms]
    found = points_of(pd.Series(texts, name="place")).pairs
    wrong = ~np.isclose(found, [north / 36000, east / 36000], atol=1e-7, rtol=0).all(axis=1)
    assert np.array(texts)[wrong].tolist() == []


@seeded
@given(st.lists(st.text("0123456789.,;-°'\" NSEW(){}POINT\n", max_size=14), min_size=1))
def test_any_text_gives_a_possible_position_or_none(texts):
    try:
        sites = describe_sites(pd.DataFrame({"coordinates": texts}), crs="none")
    except InputError:
        return
    assert not (np.abs(sites.positions) > [90, 180]).any()


def test_impossible_minutes_are_no_angle():
    assert np.isnan(degrees_of(pd.Series(["25°75'10\"N", "north", ""]))).all()


@pytest.mark.parametrize(
    ("heading", "write"),
    [
        ("where", "{0}, {1}".format),
        ("lon,lat", "{1},{0}".format),
        ("location", "[{1}, {0}]".format),
        ("location", "1 Main St\n({0}, {1})".format),
        ("spot", "{1}E {0}N".format),
        ("shape", "POINT ({1} {0})".format),
        ("shape", "SRID=4326;point z({1} {0} 5)".format),
        ("shape", lambda lat, lon: json.dumps({"type": "Point", "coordinates": [lon, lat]})),
    ],
)
def test_a_position_inside_one_column(heading, write):
    frame = table(**{heading: [write(*row) for row in TAIPEI.tolist()]})
    sites = describe_sites(frame)
    np.testing.assert_allclose(sites.positions, TAIPEI)
    assert list(sites.frame) == ["rent", heading, "latitude", "longitude"]
    assert sites.frame[heading].tolist() == frame[heading].tolist()
    assert features(sites) == ["rent"]
    np.testing.assert_allclose(conform(sites, frame).positions, TAIPEI)


def test_the_heading_gives_the_order_where_both_are_possible():
    sites = describe_sites(table(lnglat=["11.58, 48.14", "11.6, 48.2"]))
    assert sites.positions[0].tolist() == [48.14, 11.58]


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("location", ["3/12", "4/12"]),
        ("position", ["25,03", "12,5"]),
        ("stars", ["3.5 / 5.0", "4.5 / 5.0"]),
        ("gps", ["1,250.50", "2,100.25"]),
    ],
)
def test_other_pairs_are_no_positions(heading, cells):
    assert not describe_sites(table(**{heading: cells})).has_positions


def test_hemispheres_reveal_exchanged_columns():
    sites = describe_sites(table(lat=["11.5 E", "0.1 W"], lon=["48.1 N", "51.5 N"]))
    assert sites.positions.tolist() == [[48.1, 11.5], [51.5, -0.1]]
    assert sites.messages[0].code == "coordinates_exchanged"


def test_longitudes_to_360_and_across_the_date_line():
    sites = describe_sites(table(lat=[-16.5, -16.6], lon=[179.9, 180.2]))
    assert sites.positions[:, 1].tolist() == [179.9, -179.8]
    assert sites.frame["lon"].tolist() == [179.9, 180.2]
    assert sites.messages[0].code == "longitudes_to_360"


@pytest.mark.parametrize(
    ("columns", "crs"),
    [
        ({"x": [TM2["x"][0], 0], "y": [TM2["y"][0], 0]}, "3826"),
        ({"wkt": ["POINT (121.5155 25.02452)", "POINT EMPTY"]}, None),
        ({"gps": ["25.02452, 121.5155", "0.0, 0.0"]}, None),
    ],
)
def test_a_site_with_no_position_is_not_drawn(columns, crs):
    sites = describe_sites(table(**columns), crs=crs)
    np.testing.assert_allclose(sites.positions, [TAIPEI[0], [np.nan] * 2], atol=2e-7, rtol=0)
    assert "1 site cannot be drawn" in sites.notices[-1]


def test_projected_coordinates_ask_for_their_system():
    with pytest.raises(OpenQuestionError) as asked:
        describe_sites(table(**TM2))
    assert asked.value.code == "crs_needed"
    assert (asked.value.argument, asked.value.free_text) == ("crs", True)
    assert asked.value.choices == {"Go on without a map": "none"}
    assert rank_sites(table(**TM2), good=[1], bad=[2]).sites.messages[0].code == "projected_unused"


@pytest.mark.parametrize(
    "columns",
    [
        TM2,
        {"x": TM2["y"], "y": TM2["x"]},
        {
            "Easting (m)": ["302.024,69", "300.477,20"],
            "Northing (m)": ["2.768.592,45", "2768134,72"],
        },
        {"geom": [f"POINT({x} {y})" for x, y in zip(*TM2.values(), strict=True)]},
        {"coords": [f"{x}, {y}" for x, y in zip(*TM2.values(), strict=True)]},
    ],
)
def test_projected_coordinates_are_converted_for_new_sites_too(columns):
    frame = table(**columns)
    sites = describe_sites(frame, crs="epsg:3826")
    assert features(sites) == ["rent"]
    unplaced = describe_sites(frame, crs="none")
    later = describe_sites(unplaced, crs="EPSG:3826")
    for placed in (sites, later, conform(sites, frame), conform(sites, unplaced)):
        np.testing.assert_allclose(placed.positions, TAIPEI, atol=2e-7, rtol=0)
        assert "projected_unused" not in [message.code for message in placed.messages]
        assert placed.source_crs.upper() == "EPSG:3826"


def test_a_system_whose_first_axis_is_north():
    # Gauss-Krüger zone 4, at Munich's Marienplatz.
    sites = describe_sites(table(Rechtswert=[4468500] * 2, Hochwert=[5333330] * 2), crs="31468")
    np.testing.assert_allclose(sites.positions[0], [48.137, 11.575], atol=0.005)


@pytest.mark.parametrize(
    ("crs", "code"),
    [
        ("EPSG:27700", "crs_does_not_fit"),
        ("EPSG:4326", "crs_does_not_fit"),
        ("foo", "unknown_crs"),
        ("EPSG:99999999", "unknown_crs"),
        ("EPSG:5703", "unknown_crs"),
    ],
)
def test_a_wrong_system_is_asked_for_again(crs, code):
    with pytest.raises(OpenQuestionError) as refusal:
        describe_sites(table(**TM2), crs=crs)
    assert refusal.value.code == code
