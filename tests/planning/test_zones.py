import numpy as np
import pytest

from ordmetric_core.demos import DEMOS
from ordmetric_core.planning.zones import find_zones, has_zones
from ordmetric_core.study.demos import demo_study
from tests.planning.cases import ranked

PEAKS = [(8, 8), (30, 12), (20, 32)]


@pytest.fixture(scope="module")
def hills():
    cells = np.indices((40, 40)).reshape(2, -1).T
    heights = sum(
        np.exp(-((cells - peak) ** 2).sum(axis=1) / 8) * (3 - n) for n, peak in enumerate(PEAKS)
    )
    return ranked({"lat": 1 + cells[:, 0] / 500, "lon": 10 + cells[:, 1] / 500}, heights)


def test_each_planted_hill_is_one_zone(hills):
    zones = find_zones(hills, np.zeros(1600, dtype=bool))
    assert has_zones(hills.sites)
    assert [divmod(zone.best, 40) for zone in zones[:3]] == PEAKS
    rows = np.concatenate([zone.rows for zone in zones])
    assert len(set(rows)) == len(rows) and len({zone.name for zone in zones}) == len(zones)


def test_no_zone_touches_a_known_site(hills):
    known = np.arange(1600) == 8 * 40 + 8
    rows = np.concatenate([zone.rows for zone in find_zones(hills, known)])
    assert np.abs(np.column_stack(np.divmod(rows, 40)) - PEAKS[0]).max(axis=1).min() == 2


def test_hexagons_are_presented_by_zone_and_without_the_marks():
    study = demo_study(DEMOS["helsinki"])
    marked = study.sites.rows(list(study.marks))
    assert study.presented.rows.tolist() == [zone.best for zone in study.zones] != []
    assert not any(np.isin(zone.rows, marked).any() for zone in study.zones)
    assert study.with_settings(hide_marked=False).zones[0].best == study.ranking.order[0]
