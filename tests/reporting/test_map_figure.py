from itertools import combinations

import numpy as np
import pytest
from pyproj import Geod

from ordmetric_core import Study
from ordmetric_core.errors import InputError
from ordmetric_core.planning.rules import Stores
from ordmetric_core.planning.shortlist import Shortlist
from ordmetric_core.reporting.figures.map_frame import Frame
from ordmetric_core.reporting.figures.maps import action_map, plan_figure


def metres(*ends):
    return Geod(ellps="WGS84").inv(*ends)[2]


def drawn(shops, clicks, picks=(4, 5, 6)):
    study = Study(shops, lat="lat", lon="lon").with_marks(**clicks).with_method("weighted_sum")
    shortlist = Shortlist(study.ranking, Stores(("S20",)), np.array(picks))
    return study.ranking, plan_figure(study, shortlist)


def labels(figure):
    return {label.text[3:-4]: label for label in figure.layout.annotations if label.showarrow}


def test_picks_stores_and_marks_lie_at_their_sites(shops, clicks):
    ranking, figure = drawn(shops, clicks)
    traces = {trace.name: trace for trace in figure.data}
    best = ranking.order[:3]
    for name, rows in [("Existing store", [20]), ("Bad example", range(56, 60)), ("Best 5%", best)]:
        assert traces[name].x == pytest.approx(shops["lon"][list(rows)])
        assert traces[name].y == pytest.approx(shops["lat"][list(rows)])
    found = [labels(figure)[number].y for number in "123"]
    assert found == pytest.approx(shops["lat"][[4, 5, 6]])


def test_the_aspect_and_the_scale_bar_are_true(shops, clicks):
    layout = drawn(shops, clicks)[1].layout
    north, east = metres(4.9, 52.35, 4.9, 52.36), metres(4.9, 52.35, 4.91, 52.35)
    assert layout.yaxis.scaleratio == pytest.approx(north / east, rel=0.01)
    bar = layout.shapes[0]
    assert layout.annotations[0].text == "2 km"
    assert metres(bar.x0, bar.y0, bar.x1, bar.y1) == pytest.approx(2000, rel=0.01)


def test_labels_of_picks_on_one_spot_do_not_overlap(shops, clicks):
    shops.loc[10:29, ["lat", "lon"]] = 52.35, 4.9
    found = labels(drawn(shops, clicks, range(10, 30))[1]).values()
    assert len(found) == 20
    for one, other in combinations(found, 2):
        assert abs(one.ax - other.ax) >= 18 or abs(one.ay - other.ay) >= 20


def test_the_date_line_a_stray_and_a_gap_leave_the_map_in_one_piece(shops, clicks):
    shops["lon"] = (shops["lon"] + 175.1 + 180) % 360 - 180
    shops.loc[5, ["lat", "lon"]] = 10.0, 20.0
    shops.loc[4, ["lat", "lon"]] = np.nan
    _, figure = drawn(shops, clicks)
    west, east = figure.layout.xaxis.range
    assert 179.7 < west < 180 < east < 180.3
    assert {"179.95°E", "179.95°W"} <= set(figure.layout.xaxis.ticktext)
    assert set(labels(figure)) == {"2, off the map", "3"}
    assert figure.layout.xaxis.title.text == "1 site far off the map"


def test_a_profiles_map_is_at_its_own_scale(shops, clicks):
    study = Study(shops).with_marks(**clicks).with_shortlist(1)
    view = action_map(study, study.picks, np.array([6]), 500, (400, 300)).view
    assert 1000 <= metres(4.9, view.low[1], 4.9, view.high[1]) < 1300
    assert (view.low + view.high) / 2 == pytest.approx(shops.loc[6, ["lon", "lat"]].tolist())


def test_thinning_keeps_a_lone_site_and_favours_no_end_of_the_ranking():
    points = np.random.default_rng(0).uniform(0, 0.5, (200_000, 2))
    points[7] = 0.9
    kept = Frame(np.zeros(2), np.ones(2)).thinned(points, np.arange(len(points)), 3000)
    assert 1000 < len(kept) <= 3000
    assert 7 in kept
    assert kept.mean() == pytest.approx(100_000, rel=0.05)


def test_a_table_without_positions_is_refused(shops, clicks):
    study = Study(shops.drop(columns=["lat", "lon"])).with_marks(**clicks)
    with pytest.raises(InputError, match="latitude and longitude"):
        plan_figure(study, study.presented)
