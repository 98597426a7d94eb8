"""Columns and rows that only their content gives away."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

from ordmetric_core import read_sites

RANDOM = np.random.default_rng(0)
TABLE = pd.DataFrame(
    {
        "id": [f"S{n}" for n in range(40)],
        "rent": RANDOM.integers(900, 5000, 40),
        "footfall": RANDOM.integers(100, 9000, 40),
    }
)


def read(table):
    return read_sites(table.to_csv(index=False).encode(), name="sites.csv")


def features(sites):
    return [it.name for it in sites.feature_columns]


@pytest.mark.parametrize("spelling", ["{} euros", "{} Franken", "{} reais", "Rp {}", "{} руб."])
def test_a_currency_as_a_word(spelling):
    sites = read(TABLE.assign(rent=TABLE["rent"].map(spelling.format)))
    assert sites.values("rent").tolist() == TABLE["rent"].tolist()


@pytest.mark.parametrize(
    "row", [("", "min", "max"), ("direction", "-1", "1"), ("type", "cost", "benefit")]
)
@pytest.mark.parametrize("is_first", [True, False])
def test_a_row_of_directions_is_no_site(row, is_first):
    parts = [pd.DataFrame([row], columns=TABLE.columns), TABLE]
    assert read(pd.concat(parts if is_first else parts[::-1])).keys.tolist() == TABLE["id"].tolist()


def test_area_codes_and_a_geocoders_score_are_neither_feature_nor_outcome():
    sites = read(
        TABLE.assign(
            county=RANDOM.choice([5, 47, 61, 81], 40),
            sector=RANDOM.choice(["0112", "0450", "1320", "2001"], 40),
            score=RANDOM.choice([100, 100, 98.2, 91.5, 88], 40),
        )
    )
    assert not {"county", "sector", "score"} & {
        it.name for it in sites.columns if it.role in ("numeric", "ordinal", "outcome")
    }
    assert read(TABLE.assign(score=RANDOM.integers(20, 100, 40))).column("score").role == "outcome"


@pytest.mark.parametrize("below", [("2023", "2024"), (2023, 2024), (500, 1000), ("low", "high")])
def test_a_merged_heading_above_numbers(below):
    book = openpyxl.Workbook()
    for row in [("id", "Visits", None), (None, *below), *TABLE.to_numpy().tolist()]:
        book.active.append(row)
    book.active.merge_cells("A1:A2")
    book.active.merge_cells("B1:C1")
    book.save(file := io.BytesIO())
    sites = read_sites(file.getvalue(), name="sites.xlsx")
    assert features(sites) == [f"Visits {it}" for it in below] and len(sites) == 40
