import csv
import io
import json
import os
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from ordmetric_core import InputError, rank_sites
from ordmetric_core.reporting.lists.delimited import csv_chunks
from ordmetric_core.reporting.lists.formats import FORMATS, export
from tests.codes import refused


def plain_csv(listing):
    """What the commands print."""
    return b"".join(csv_chunks(listing.table, "\n"))


FORMULAS = ["=1+1", "+SUM(A1)", "-2+3", "@A1", " =A1", "\tx", "\r=A1", "＝1", "-1e3+A1"]
HARMLESS = ["-5", "-0.25", "+3", "-1,5", "-1e-3", "-12%", "-", "a=b", "Köln 東京", 'a\r\n"b",\rc']


def ranked(count=4, **columns):
    """A ranking by the column size, which puts the last row first."""
    table = pd.DataFrame(
        {"id": [f"00{row}" for row in range(count)], "size": np.arange(count) - 1.5, **columns}
    )
    ids = table["id"].tolist()
    return rank_sites(table, good=ids[-1:], bad=ids[:1], id="id", features=["size"], method="ssdml")


def records(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def test_csv_holds_the_users_columns_best_first():
    ranking = ranked(town=["A", None, "C", "D"])
    data = FORMATS["csv"].write(ranking)
    rows = records(data)
    assert data.startswith(b"\xef\xbb\xbf")
    assert [(row["rank"], row["id"], row["size"], row["town"]) for row in rows] == [
        ("1", "003", "1.5", "D"),
        ("2", "002", "0.5", "C"),
        ("3", "001", "-0.5", ""),
        ("4", "000", "-1.5", "A"),
    ]
    assert [float(row["score"]) for row in rows] == ranking.table["score"].tolist()
    assert plain_csv(ranking) == data[3:].replace(b"\r\n", b"\n")


@pytest.mark.parametrize("write", [FORMATS["csv"].write, plain_csv])
@pytest.mark.parametrize("dtype", ["str", "object", "category"])
def test_formulas_become_text_and_nothing_else_changes(write, dtype):
    cells = FORMULAS + HARMLESS
    ranking = ranked(len(cells), **{"=note": pd.Series(cells, dtype=dtype)})
    rows = sorted(records(write(ranking)), key=lambda row: int(row["id"]))
    assert [row["'=note"] for row in rows] == [f"'{cell}" for cell in FORMULAS] + HARMLESS
    assert set(ranking.table["=note"]) == set(cells)


def test_geojson_is_strict_json_with_longitude_first():
    ranking = ranked(
        lat=[47.1, np.nan, 47.3, 47.4],
        lon=[-122.1, -122.2, -122.3, -122.4],
        ratio=[np.nan, np.inf, 1.0, 0.1 + 0.2],
        parcel=pd.array([None, 1, 2, 2**60 + 1], dtype="Int64"),
        opened=pd.to_datetime([None, "2020-01-01", "2020-01-02", "2020-01-03"]),
        rent=[None, None, None, Decimal("1.10")],
        note=[None, "", "", "=Köln"],
    )
    collection = json.loads(FORMATS["geojson"].write(ranking), parse_constant=pytest.fail)
    best, _, unplaced, worst = collection["features"]
    assert collection["type"] == "FeatureCollection"
    assert (best["type"], best["id"]) == ("Feature", "003")
    assert best["geometry"] == {"type": "Point", "coordinates": [-122.4, 47.4]}
    assert best["properties"] == {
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
        "score": ranking.table["score"].iloc[0],
    }
    assert unplaced["geometry"] is None and unplaced["properties"]["ratio"] is None
    assert {worst["properties"][name] for name in ("ratio", "parcel", "opened", "note")} == {None}


def test_the_ending_picks_the_format(tmp_path):
    ranking = ranked()
    export(ranking, tmp_path / "list.CSV")
    assert (tmp_path / "list.CSV").read_bytes() == FORMATS["csv"].write(ranking)
    for name, message in [("a.doc", r"\.csv"), ("a.geojson", "latitude"), ("no/a.csv", "folder")]:
        with pytest.raises(InputError, match=message):
            export(ranking, tmp_path / name)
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
