"""Sums and means over areas, against exact overlays."""

import json

import numpy as np
import pandas as pd
import pyproj
import pytest
import shapely
from numpy.testing import assert_allclose

from ordmetric_core import Recipe
from ordmetric_core.features.hexagons import cover
from ordmetric_core.features.layer_reading import read_layer
from ordmetric_core.features.layer_use import Layer
from ordmetric_core.features.surroundings import Surroundings
from ordmetric_core.resources import ASSETS
from ordmetric_core.sites.describing import describe_sites
from tests.codes import codes
from tests.towns import at, write_town

CENSUS = Layer("census", sums=("population",), means=("income",), values=("income",))
TRACTS = Layer("tracts", sums=("population",), means=("median_home_value",))


@pytest.fixture(scope="module")
def tracts():
    return read_layer((ASSETS / "demos" / "chain_areas.geojson.gz").read_bytes(), "tracts")


def geojson(rows, crs=None):
    features = [
        {"type": "Feature", "geometry": shape.__geo_interface__, "properties": own}
        for shape, own in rows
    ]
    system = {"crs": {"properties": {"name": crs}}} if crs else {}
    return json.dumps({"type": "FeatureCollection", "features": features, **system}).encode()


def test_bostons_sums_agree_with_an_overlay_in_a_projection(tracts):
    sites = pd.read_csv(ASSETS / "demos" / "chain_sites.csv")[["lat", "lon"]].to_numpy()[::12]
    found = Surroundings([(TRACTS, tracts)], Recipe((300, 2000), False)).features(sites)
    project = pyproj.Transformer.from_crs(4326, 26986, always_xy=True).transform
    drawn = shapely.transform(tracts.areas, lambda points: np.column_stack(project(*points.T)))
    for metres in (300, 2000):
        circles = shapely.buffer(shapely.points(*project(*sites.T[::-1])), metres, quad_segs=64)
        shares = shapely.area(shapely.intersection(circles[:, None], drawn)) / shapely.area(drawn)
        people = shares * tracts.table["population"].to_numpy()
        assert_allclose(found[f"population within {metres} m"], people.sum(axis=1), rtol=0.003)
        value = people @ tracts.table["median_home_value"] / people.sum(axis=1)
        assert_allclose(found[f"median_home_value, mean within {metres} m"], value, rtol=0.003)


def test_hexagons_that_tile_the_city_add_up_to_its_population(tracts):
    cells = cover(tracts.bounds, 7, [tracts])
    enriched = Surroundings([(TRACTS, tracts)], Recipe(square_km=False), cells).enrich(cells)
    assert enriched.values("population in its hexagon").sum() == pytest.approx(2_702_002)


def test_broken_outlines_holes_and_a_projected_file():
    ring = shapely.box(0, 0, 1000, 1000).difference(shapely.box(250, 250, 750, 750))
    bow = shapely.Polygon([(2000, 0), (3000, 1000), (3000, 0), (2000, 1000)])
    rows = [
        (
            shapely.transform(it, lambda xy: xy + np.array([500_000, 5e6])),
            {"population": 750, "income": pay},
        )
        for it, pay in ((ring, 10), (bow, 20))
    ]
    data = read_layer(geojson(rows, "EPSG:32632"), "census")
    to_degrees = pyproj.Transformer.from_crs(32632, 4326).transform
    sites = [to_degrees(500_000 + x, 5e6 + y) for x, y in ((500, 500), (125, 500), (2150, 500))]
    around = Surroundings([(CENSUS, data)], Recipe((100, 9000), False))
    found = around.features(sites)
    assert codes(data.messages) == ["areas_repaired"]
    assert_allclose(found["population within 100 m"], np.array([0, 10, 15]) * np.pi, rtol=0.003)
    assert_allclose(found["income, mean within 9000 m"], 15)
    assert_allclose(found["income of its area"], [np.nan, 10, 20])
    enriched = around.enrich(describe_sites(pd.DataFrame(sites, columns=["lat", "lon"])))
    assert codes(enriched.source_messages) == ["sites_uncovered", "past_edge"]


def blocks(south, west, north, east):
    return shapely.box(*at(south, west)[::-1], *at(north, east)[::-1])


def test_areas_are_shared_out_by_walking_time_and_by_given_catchments(tmp_path):
    census = read_layer(geojson([(blocks(0, 0, 10, 10), {"population": 1000, "income": 5})]), "c")
    streets = read_layer(write_town(tmp_path / "t.osm.pbf").read_bytes(), "t")
    given = read_layer(
        geojson([(blocks(0, 0, 6, 10), {"site": "B"}), (blocks(4, 4, 6, 6), {"site": "A"})]), "i"
    )
    sites = describe_sites(
        pd.DataFrame({"id": ["A", "B", "C"]}).join(
            pd.DataFrame([at(5, 5), at(5, 5.1), at(9, 9)], columns=["lat", "lon"])
        )
    )
    layers = [
        (CENSUS, census),
        (Layer("streets"), streets),
        (Layer("zones", is_catchments=True), given),
    ]
    recipe = Recipe(square_km=False, walks=(4.7,), own_stores=True)
    enriched = Surroundings(layers, recipe, sites, np.array([True, False, True])).enrich(sites)
    # Four blocks' walk makes a diamond of 32 blocks.
    assert enriched.values("population within 4.7 minutes' walk")[0] == pytest.approx(320, rel=0.15)
    assert_allclose(enriched.values("population in zones"), [40, 600, np.nan], rtol=1e-3)
    assert_allclose(enriched.values("metres to nearest own store"), [565.7, 10, 565.7], rtol=1e-3)
