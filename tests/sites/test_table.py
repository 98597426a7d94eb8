import numpy as np
import pandas as pd
import pytest

from ordmetric_core.errors import InputError
from ordmetric_core.sites.columns import Role
from ordmetric_core.sites.describing import describe_sites
from ordmetric_core.sites.ids import IdError


@pytest.fixture
def sites():
    return describe_sites(
        pd.DataFrame(
            {
                "id": [7, 8, 9, 10],
                "ref": ["007", "008", "009", "010"],
                "name": ["North", None, "East", "West"],
                "lat": [50.0, 0.0, 95.0, np.nan],
                "lon": [4.0, 0.0, 4.0, 4.0],
                "rent": [100.0, np.inf, np.nan, 400.0],
                "stars": [3, "3", 3.0, "1.0"],
                "zone": ["Old town", "oldtown", "Docks", "Airport"],
            }
        )
    )


def test_ids_in_any_spelling(sites):
    assert sites.rows([9, "7", 8.0, "10.0", np.int32(7)]).tolist() == [2, 0, 1, 3, 0]
    assert sites.rows([]).tolist() == []
    assert (sites.ids.name, sites.ids.dtype) == ("id", np.int64)
    assert list(sites.names) == ["North", "8", "East", "West"]


def test_unknown_ids_get_a_hint(sites):
    with pytest.raises(InputError, match=r'"7" \(did you mean "007"\?\) and "55"'):
        sites.with_role("ref", Role.ID).rows([7, 55, "008"])
    with pytest.raises(InputError, match='did you mean "9"'):
        sites.rows(["east"])


def test_unusable_cells_are_missing_and_named(sites):
    np.testing.assert_array_equal(sites.values("rent"), [100, np.nan, np.nan, 400])
    assert np.isfinite(sites.positions).all(axis=1).tolist() == [True, False, False, False]
    assert {("unread_cells", "rent"), ("empty_cells", "rent")} <= {
        (m.code, m.column) for m in sites.messages
    }
    notices = " ".join(sites.notices)
    assert 'row 2 (site 8, "inf")' in notices
    assert "is empty in row 3 (site 9)" in notices
    assert "3 sites cannot be drawn" in notices


def test_a_single_role_moves(sites):
    moved = sites.with_role("ref", Role.ID)
    assert moved.column("id").role is Role.IGNORED
    assert list(moved.ids) == ["007", "008", "009", "010"]
    assert sites.column("id").role is Role.ID


def test_levels_match_in_any_spelling(sites):
    assert sites.with_levels("stars", [1.0, 2, "3"]).values("stars").tolist() == [2, 2, 2, 0]
    ordered = sites.with_role("zone", Role.ORDINAL)
    ordered = ordered.with_levels("zone", ["docks", "OLD TOWN", "airport"])
    assert ordered.values("zone").tolist() == [1, 1, 0, 2]


@pytest.mark.parametrize(
    ("name", "role", "error", "code"),
    [
        ("name", Role.ID, IdError, "blank_ids"),
        ("zone", Role.NUMERIC, InputError, "not_numeric"),
        ("zone", Role.YES_NO, InputError, "not_yes_no"),
        ("rent", Role.LATITUDE, InputError, "not_degrees"),
    ],
)
def test_a_column_cannot_play_every_role(sites, name, role, error, code):
    with pytest.raises(error) as refusal:
        sites.with_role(name, role)
    assert (refusal.value.code, refusal.value.message.column) == (code, name)
