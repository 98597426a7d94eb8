import json

import numpy as np
import pandas as pd
import pytest
import shapely
from pyproj import Geod

from ordmetric_core.errors import InputError
from ordmetric_core.features.points_of_interest import PointsOfInterest
from ordmetric_core.features.recipe import Recipe
from ordmetric_core.features.surroundings import around_points, enrich_sites
from ordmetric_core.geo import point_index as index
from ordmetric_core.sites.describing import describe_sites

EARTH = Geod(ellps="WGS84")


def points_at(positions, categories, outlines=None):
    size = len(positions)
    return PointsOfInterest(
        np.array(positions, dtype=float),
        np.array(categories, dtype=object),
        np.full(size, "", dtype=object),
        np.array(outlines or [None] * size, dtype=object),
    )


def scattered(random, centre, metres, count):
    north, east = np.tile(centre, (count, 1)).T
    east, north, _ = EARTH.fwd(
        east, north, random.uniform(0, 360, count), metres * np.sqrt(random.random(count))
    )
    return np.column_stack([north, east])


def all_metres(sites, targets):
    north, east = np.repeat(sites, len(targets), axis=0).T
    to_north, to_east = np.tile(targets, (len(sites), 1)).T
    return EARTH.inv(east, north, to_east, to_north)[2].reshape(len(sites), -1)


@pytest.mark.parametrize("centre", [(1.3, 103.8), (60.2, 24.9), (-17, 180), (89.99, 0)])
@pytest.mark.parametrize("spread", [2_000, 200_000])
def test_points_agree_with_brute_force(centre, spread):
    random = np.random.default_rng(0)
    sites, places = scattered(random, centre, spread, 80), scattered(random, centre, spread, 300)
    kinds = random.choice(["bank", "stop"], 300)
    found = around_points(points_at(places, kinds), Recipe(radii=(spread / 2,))).features(sites)
    metres = all_metres(sites, places)
    for kind in ("bank", "stop"):
        own = metres[:, kinds == kind]
        np.testing.assert_allclose(found[f"metres to nearest {kind}"], own.min(axis=1), rtol=1e-6)
        for words, radius in (("in 1 sq km", 564.1896), (f"within {spread // 2} m", spread / 2)):
            count, total = (own <= radius).sum(axis=1), (metres <= radius).sum(axis=1)
            np.testing.assert_array_equal(found[f"{kind} {words}"], count)
            np.testing.assert_allclose(found[f"share of {kind} {words}"] * total, count)


@pytest.mark.parametrize("centre", [(60.2, 24.9), (-17, 179.999)])
def test_areas_agree_with_brute_force(centre, monkeypatch):
    monkeypatch.setattr(index, "_MOST_PAIRS", 20)
    random = np.random.default_rng(1)
    sites = np.vstack([scattered(random, centre, 1500, 50), scattered(random, centre, 3e5, 3)])
    areas = [
        shapely.box(x, y, x + size, y + size / 2)
        - shapely.Point(x + size / 2, y + size / 4).buffer(size / 6)
        for (y, x), size in zip(
            centre + random.uniform(-0.01, 0.005, (8, 2)), np.geomspace(3e-4, 0.012, 8), strict=True
        )
    ]
    lone = scattered(random, centre, 1500, 5)
    columns = list(all_metres(sites, lone).T)
    for area in areas:
        edge = shapely.get_coordinates(area.segmentize(2e-5))[:, ::-1]
        inside = shapely.contains_xy(area, sites[:, 1] % 360, sites[:, 0])
        columns.append(np.where(inside, 0, all_metres(sites, edge).min(axis=1)))
    metres = np.column_stack(columns)
    within = shapely.get_coordinates(shapely.point_on_surface(areas))[:, ::-1]
    points = points_at([*lone, *within], ["park"] * 13, [None] * 5 + areas)

    found = around_points(points, Recipe(radii=(400,))).features(sites)
    np.testing.assert_allclose(found["metres to nearest park"], metres.min(axis=1), atol=0.3)
    np.testing.assert_array_equal(found["park within 400 m"], (metres <= 400).sum(axis=1))
    assert (found["metres to nearest park"] == 0).any()
    assert found["park within 400 m"].sum() > (all_metres(sites, points.positions) <= 400).sum()


def test_no_position_gives_gaps_and_no_neighbours_gives_zeros():
    points = points_at([(60, 25), (60, 25)], ["shop", "bar"])
    found = around_points(points, Recipe(nearest=False)).features([(np.nan, np.nan), (61, 25)])
    assert found.iloc[0].isna().all()
    assert found.iloc[1].tolist() == [0, 0, 0, 0]
    nowhere = around_points(points, Recipe()).features([(np.nan, np.nan)])
    assert nowhere.isna().to_numpy().tolist() == [[True] * 6]


def test_a_recipe_survives_json():
    recipe = Recipe(radii=(500, 250, 500), shares=False)
    assert recipe.radii == (250, 500)
    assert Recipe.from_stored(json.loads(json.dumps(recipe.to_stored()))) == recipe


@pytest.mark.parametrize(
    "settings",
    [
        *({"radii": radii} for radii in ([0], [np.nan], [1e9], ["far"], "25", 5, range(1, 20))),
        {"square_km": False, "nearest": False},
        {"shares": "no"},
        {"colour": 1},
    ],
)
def test_a_bad_recipe_is_refused(settings):
    with pytest.raises(InputError):
        Recipe(**settings)


def test_enriching_again_replaces_columns_and_the_notice():
    frame = pd.DataFrame({"name": ["Near", "Far"], "lat": [60.0, 61.0], "lon": [25.0, 25.0]})
    points = points_at([(60.001, 25)], ["shop"])
    enriched = enrich_sites(describe_sites(frame), points, Recipe())
    added = [column.name for column in enriched.feature_columns]
    assert added == ["shop in 1 sq km", "metres to nearest shop"]
    assert enriched.values(added[0]).tolist() == [1, 0]
    [notice] = enriched.source_messages
    assert notice.code == "sites_uncovered" and '1 site ("Far")' in notice.fact
    with pytest.raises(InputError, match="shop in 1 sq km") as refusal:
        enrich_sites(enriched, points, Recipe())
    assert refusal.value.code == "columns_exist"

    wider = points_at([(60, 25), (61, 25)], ["bar", "bar"])
    again = enrich_sites(enriched, wider, Recipe(nearest=False), drop=added)
    assert list(again.frame.columns) == [*frame.columns, "bar in 1 sq km"]
    assert again.source_messages == ()


def test_sites_need_positions():
    sites = describe_sites(pd.DataFrame({"rent": [1.5, 2.5]}))
    with pytest.raises(InputError) as refusal:
        enrich_sites(sites, points_at([(60, 25)], ["shop"]), Recipe())
    assert refusal.value.code == "no_positions"
