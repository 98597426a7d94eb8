import csv
import io
import json
import os
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from ordmetric_core import InputError, Study
from ordmetric_core.reporting.lists.delimited import csv_chunks
from ordmetric_core.reporting.lists.formats import FORMATS, export
from ordmetric_core.reporting.lists.listings import DeliveredList
from tests.codes import refused


def plain_csv(listing):
    """What the commands print."""
    return b"".join(csv_chunks(listing.table, "\n"))


FORMULAS = ["=1+1", "+SUM(A1)", "-2+3", "@A1", " =A1", "\tx", "\r=A1", "＝1", "-1e3+A1"]
HARMLESS = ["-5", "-0.25", "+3", "-1,5", "-1e-3", "-12%", "-", "a=b", "Köln 東京", 'a\r\n"b",\rc']


def ranked(count=4, **columns):
    """A list ranked by the column size, which puts the last row first."""
    table = pd.DataFrame(
        {"id": [f"00{row}" for row in range(count)], "size": np.arange(count) - 1.5, **columns}
    )
    ids = table["id"].tolist()
    study = Study(table, id="id", features=["size"]).with_marks(ids[-1:], ids[:1])
    return DeliveredList(study.with_method("ssdml"))


def records(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def test_csv_holds_the_users_columns_best_first():
    listing = ranked(town=["A", None, "C", "D"])
    data = FORMATS["csv"].write(listing)
    rows = records(data)
    assert data.startswith(b"\xef\xbb\xbf")
    assert [(row["rank"], row["id"], row["size"], row["town"]) for row in rows] == [
        ("1", "003", "1.5", "D"),
        ("2", "002", "0.5", "C"),
        ("3", "001", "-0.5", ""),
        ("4", "000", "-1.5", "A"),
    ]
    assert [float(row["score"]) for row in rows] == listing.table["score"].tolist()
    assert records(plain_csv(listing)) == [dict(list(row.items())[:-1]) for row in rows]
    assert b"\r" not in plain_csv(listing) and data.count(b"\r\n") == 5


@pytest.mark.parametrize("write", [FORMATS["csv"].write, plain_csv])
@pytest.mark.parametrize("dtype", ["str", "object", "category"])
def test_formulas_become_text_and_nothing_else_changes(write, dtype):
    cells = FORMULAS + HARMLESS
    listing = ranked(len(cells), **{"=note": pd.Series(cells, dtype=dtype)})
    rows = sorted(records(write(listing)), key=lambda row: int(row["id"]))
    assert [row["'=note"] for row in rows] == [f"'{cell}" for cell in FORMULAS] + HARMLESS
    assert set(listing.table["=note"]) == set(cells)


def test_geojson_is_strict_json_with_longitude_first():
    listing = ranked(
        lat=[47.1, np.nan, 47.3, 47.4],
        lon=[-122.1, -122.2, -122.3, -122.4],
        ratio=[np.nan, np.inf, 1.0, 0.1 + 0.2],
        parcel=pd.array([None, 1, 2, 2**60 + 1], dtype="Int64"),
        opened=pd.to_datetime([None, "2020-01-01", "2020-01-02", "2020-01-03"]),
        rent=[None, None, None, Decimal("1.10")],
        note=[None, "", "", "=Köln"],
    )
    collection = json.loads(FORMATS["geojson"].write(listing), parse_constant=pytest.fail)
    best, _, unplaced, worst = collection["features"]
    assert collection["type"] == "FeatureCollection"
    assert (best["type"], best["id"]) == ("Feature", "003")
    assert best["geometry"] == {"type": "Point", "coordinates": [-122.4, 47.4]}
    assert dict(list(best["properties"].items())[:11]) == {
        "id": "003",
        "size": 1.5,
        "lat": 47.4,
        "lon": -122.4,
        "ratio": 0.1 + 0.2,
        "parcel": 2**60 + 1,
        "opened": "2020-01-03T00:00:00",
        "rent": "1.10",
        "note": "=Köln",
        "rank": 1,
        "score": listing.table["score"].iloc[0],
    }
    assert unplaced["geometry"] is None and unplaced["properties"]["ratio"] is None
    assert {worst["properties"][name] for name in ("ratio", "parcel", "opened", "note")} == {None}


def test_the_ending_picks_the_format(tmp_path):
    listing = ranked()
    export(listing, tmp_path / "list.CSV")
    assert (tmp_path / "list.CSV").read_bytes() == FORMATS["csv"].write(listing)
    for name, message in [("a.doc", r"\.csv"), ("a.geojson", "latitude"), ("no/a.csv", "folder")]:
        with pytest.raises(InputError, match=message):
            export(listing, tmp_path / name)
    assert [path.name for path in tmp_path.iterdir()] == ["list.CSV"]


def test_a_failed_export_keeps_the_earlier_file(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    target = tmp_path / "list.csv"
    target.write_text("earlier")
    monkeypatch.setattr(os, "fsync", full)
    with refused("cannot_write", "No space"):
        export(ranked(), target)
    assert target.read_text() == "earlier" and list(tmp_path.iterdir()) == [target]
