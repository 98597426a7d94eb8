import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ordmetric_core.geo.positions import degrees_of
from ordmetric_core.reading.numbers import decimal_mark, parse_numbers, units_of

seeded = settings(derandomize=True, max_examples=60, deadline=None, database=None)


def text(*cells):
    return pd.Series(cells, dtype="str")


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("€4,361.88", 4361.88),
        ("4.361,88 €", 4361.88),
        ("1\u202f234,5", 1234.5),
        ("CHF 1’200.-", 1200),
        ("12,34,567", 1234567),
        ("1.234.567", 1234567),
        ("0,125", 0.125),
        ("4.2 %", 4.2),
        ("($1,200.50)", -1200.5),
        ("$-3", -3),
        ("−7", -7),
        ("7-", -7),
        ("+.5", 0.5),
        ("1,5E+3", 1500),
        ("85 m²", 85),
        ("２５.５", 25.5),
    ],
)
@pytest.mark.parametrize("decimal", ".,")
def test_a_cell_with_one_reading_needs_no_decimal_mark(cell, value, decimal):
    assert parse_numbers(text(cell), decimal)[0] == value


def test_what_is_no_number_is_never_read_as_one():
    cells = text(
        "10-20", "2024-01-02", "1.2.3", "12,34,5", "A12", "3 4", "2x", "12 High St", "1/2", ""
    )
    assert np.isnan(parse_numbers(cells)).all()


def test_the_decimal_mark_settles_three_digits_after_a_mark():
    assert parse_numbers(text("1,234", "1.234"), ".").tolist() == [1234, 1.234]
    assert parse_numbers(text("1,234", "1.234"), ",").tolist() == [1.234, 1234]
    assert decimal_mark(text("1,234", "9,876")) is None
    assert decimal_mark(text("1,234", "9,8")) == ","
    assert decimal_mark(text("1,234", "1,234,567")) == "."


@seeded
@given(
    cents=st.lists(st.integers(-(10**12), 10**12), min_size=1, max_size=8),
    marks=st.sampled_from(
        [(".", ""), (".", ","), (".", "'"), (",", ""), (",", "."), (",", "\xa0")]
    ),
    unit=st.sampled_from(["{}", "€{}", "{} €", "NT$ {}", "{}%", "{} EUR"]),
    minus=st.sampled_from(["-{}", "({})", "−{}"]),
)
def test_formatted_amounts_are_read_back(cents, marks, unit, minus):
    def written(amount):
        digits = f"{abs(amount) // 100:,}".replace(",", marks[1])
        cell = unit.format(f"{digits}{marks[0]}{abs(amount) % 100:02}")
        return minus.format(cell) if amount < 0 else cell

    cells = text(*map(written, cents))
    assert decimal_mark(cells) == marks[0]
    assert parse_numbers(cells, marks[0]).tolist() == [amount / 100 for amount in cents]


@seeded
@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=8))
def test_floats_are_read_back_exactly(values):
    assert parse_numbers(text(*map(repr, values))).tolist() == values


@seeded
@given(st.lists(st.text("0123456789.,-+eE %€()'", max_size=7), min_size=2, max_size=12))
def test_a_cell_is_read_the_same_alone_and_among_others(cells):
    alone = [parse_numbers(text(cell), ",")[0] for cell in cells]
    np.testing.assert_array_equal(parse_numbers(text(*cells), ","), alone)


def test_units_are_listed():
    assert units_of(text("500 m", "1.2 km", "-€3", "85 m²", "7", "ask")) == ["km", "m", "m2", "€"]


def test_degrees_have_no_thousands_and_may_name_their_hemisphere():
    cells = text("25,024", "33.87° S", "W 0.5", "-1.5", "151.2E")
    assert degrees_of(cells).tolist() == [25.024, -33.87, -0.5, -1.5, 151.2]
