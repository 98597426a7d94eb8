import io

import h3
import numpy as np
import pandas as pd
import pytest

from ordmetric_core import InputError
from ordmetric_core.cli import main
from ordmetric_core.demos import DEMOS
from ordmetric_core.features.hexagons import cover, expected_count
from ordmetric_core.features.points_of_interest import read_points
from ordmetric_core.features.recipe import Recipe
from ordmetric_core.features.surroundings import around_points
from ordmetric_core.ranking.marks import collect_marks
from ordmetric_core.sites.describing import describe_sites
from ordmetric_core.storage.library import Library
from ordmetric_core.storage.project import Project
from ordmetric_core.study.demos import demo_study
from tests.layers import add_layer, remove_layers, study_of


@pytest.fixture
def points(tmp_path, monkeypatch, shops):
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(1)
    table = {
        "lat": random.uniform(52.29, 52.41, 500),
        "lon": random.uniform(4.79, 5.01, 500),
        "category": random.choice(["stop", "rival"], 500),
    }
    pd.DataFrame(table).to_csv("points.csv", index=False)
    shops.to_csv("shops.csv", index=False)
    return read_points("points.csv")


def printed(capsys):
    return pd.read_csv(io.StringIO(capsys.readouterr().out))


def test_features_are_replaced_and_removed_and_marks_stay(points, shops, clicks):
    sites = describe_sites(shops)
    project = Project.create(Library().new_path(), "Shops", sites, collect_marks(sites, **clicks))
    add_layer(project, points, Recipe())
    recipe = Recipe((900.0,), square_km=False)
    add_layer(project, points, recipe)
    added = around_points(points, recipe).features(sites.positions)
    assert list(project.load_sites().frame.columns) == [*shops.columns, *added.columns]
    remove_layers(project)
    assert project.load_sites().columns == sites.columns
    assert len(project.read().marks) == 8


def test_later_sites_are_enriched_before_they_are_scored(points, shops, clicks, capsys):
    sites = describe_sites(shops)
    project = Project.create(Library().new_path(), "Shops", sites, collect_marks(sites, **clicks))
    add_layer(project, points, Recipe())
    copy = Library().add_file(project.to_bytes())
    assert main(["score", str(copy.path), "shops.csv"]) == 0
    assert printed(capsys)["score"].tolist() == study_of(project).rank().values.tolist()


def test_the_command_adds_columns_to_sites_or_to_hexagons(points, shops, capsys):
    assert main(["enrich", "shops.csv", "--pois", "points.csv", "--radius", "900"]) == 0
    recipe = Recipe((900.0,), square_km=False)
    added = around_points(points, recipe).features(shops[["lat", "lon"]].to_numpy())
    pd.testing.assert_frame_equal(printed(capsys), shops.join(added), check_dtype=False)
    assert main(["enrich", "--pois", "points.csv", "--hexagons", "8"]) == 0
    assert printed(capsys)["hexagon"].tolist() == cover(points.bounds, 8).keys.tolist()
    assert main(["enrich", "shops.csv", "--pois", "points.csv", "--radius", "far"]) == 2
    assert '"far" is not a number' in capsys.readouterr().err


@pytest.mark.parametrize("box", [(52.3, 4.8, 52.4, 5.0), (-16.9, 179.9, -16.8, -179.9)])
def test_hexagons_leave_no_gap_inside_the_box(box):
    sites = cover(box, 8)
    assert len(sites) == pytest.approx(expected_count(box, 8), rel=0.35)
    for step in np.linspace(0.01, 0.09, 20):
        lon = (box[1] + 2 * step + 180) % 360 - 180
        assert h3.latlng_to_cell(box[0] + step, lon, 8) in sites.keys


def test_too_many_hexagons_are_refused_at_once():
    with pytest.raises(InputError, match="larger hexagons"):
        cover((40, 0, 50, 10), 12)


def test_helsinkis_marks_follow_the_declared_rule():
    demo = DEMOS["helsinki"]
    sites = demo_study(demo).sites
    name = next(name for name in sites.frame if name.startswith("food") and "150" in name)
    order = sites.keys[np.argsort(sites.values(name), kind="stable")]
    random, tenth = np.random.default_rng(0), len(order) // 10
    assert demo.good == tuple(random.choice(order[-tenth:], 4, replace=False))
    assert demo.bad == tuple(random.choice(order[:tenth], 4, replace=False))
