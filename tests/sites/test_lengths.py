import pytest

from ordmetric_core.sites.lengths import typed_length
from tests.codes import refused


@pytest.mark.parametrize(
    ("text", "unit", "expected"),
    [
        ("1 mile", "km", 1.609344),
        (" 2Miles ", "m", 3218.688),
        ("1,500 m", "km", 1.5),
        ("0.5km", "m", 500),
        ("300 ft.", "m", 91.44),
        ("1e3", "m", 1000),
        ("1.5 h", "min", 90),
        ("10", "min", 10),
    ],
)
def test_a_typed_unit_counts(text, unit, expected):
    assert typed_length(None, text, unit) == pytest.approx(expected)


@pytest.mark.parametrize(("text", "unit"), [("10 min", "km"), ("2 km", "min"), ("3 blocks", "m")])
def test_a_unit_of_another_kind_is_refused(text, unit):
    with refused("not_a_length"):
        typed_length(None, text, unit)
