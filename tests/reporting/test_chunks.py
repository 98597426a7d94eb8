"""Lists are written in chunks. The chunks must add up to what a plain writer gives."""

import json
from datetime import date

import numpy as np
import pandas as pd
import pyogrio
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ordmetric_core import Study
from ordmetric_core.reporting.lists import columnar, listings
from ordmetric_core.reporting.lists.delimited import csv_chunks, is_formula
from ordmetric_core.reporting.lists.formats import FORMATS, export

quick = settings(max_examples=60, derandomize=True, deadline=None, database=None)


def check_against_pandas(table):
    safe = table.copy()
    for name, cells in table.items():
        if cells.dtype.kind not in "biufmM":
            safe[name] = pd.Series([f"'{c}" if is_formula(c) else c for c in cells], dtype=object)
    expected = safe.to_csv(index=False, lineterminator="\r\n").encode()
    assert b"".join(csv_chunks(table, "\r\n")) == expected


@quick
@given(st.lists(st.floats() | st.decimals(-1e10, 1e10, places=5).map(float), min_size=1))
def test_numbers_are_spelt_as_pandas_spells_them(numbers):
    check_against_pandas(pd.DataFrame({"x": numbers}))


@quick
@given(st.lists(st.none() | st.text(' \t\r\n",=-+@＝\u00a0\u2003a1é'), min_size=1))
def test_text_is_quoted_and_guarded_as_a_plain_writer_would(texts):
    check_against_pandas(pd.DataFrame({"a": pd.Series(texts, dtype="str")}))
    check_against_pandas(pd.DataFrame({"a": pd.Series(texts, dtype=object), 'b,"': 1}))


def test_every_size_of_number_and_type_of_column(monkeypatch):
    sizes = 10.0 ** np.arange(-8, 20)
    check_against_pandas(pd.DataFrame({"x": np.r_[sizes, -sizes * 1.2345678901234567, -0.0]}))
    monkeypatch.setattr(listings, "_CELLS_AT_ONCE", 1)
    times = pd.to_datetime(["2024-01-01 00:00", None, "2024-03-31 12:30"])
    columns = {
        "gaps": pd.array([1, None, 2**62], "Int64"),
        "large": np.array([0, 1, 2**64 - 1], np.uint64),
        "single": np.array([0.1, np.nan, 1e20], np.float32),
        "masked": pd.array([0.1, None, 3], "Float64"),
        "flag": [True, False, True],
        "maybe": pd.array([True, None, False], "boolean"),
        "kind": pd.Categorical(["=a", None, "b,c"]),
        "mixed": pd.Series([1.5, "on request", date(2024, 1, 2)], dtype=object),
        "day": times.normalize(),
        "time": times,
        "zoned": times.tz_localize("Europe/Berlin"),
        "span": pd.to_timedelta(["1h", None, "25h"]),
    }
    check_against_pandas(pd.DataFrame(columns))


@pytest.mark.parametrize("ending", ["csv", "geojson", "gpkg"])
def test_small_chunks_give_the_same_file(ending, shops, clicks, tmp_path, monkeypatch):
    def read(path):
        if ending == "gpkg":
            return pyogrio.read_arrow(path)[1].to_pylist()
        return json.loads(path.read_bytes())["features"] if ending != "csv" else path.read_bytes()

    shops.loc[7, "lat"] = np.nan
    listing = listings.DeliveredList(Study(shops).with_marks(**clicks).with_method("ssdml"))
    whole, cut, shares = tmp_path / f"whole.{ending}", tmp_path / f"cut.{ending}", []
    whole.write_bytes(FORMATS[ending].write(listing))
    monkeypatch.setattr(listings, "_CELLS_AT_ONCE", 100)
    monkeypatch.setattr(columnar, "_MOST_CELLS_IN_MEMORY", 100)
    export(listing, cut, shares.append)
    assert read(cut) == read(whole)
    assert len(set(shares)) >= 12 and shares == sorted(shares)


def test_a_write_that_is_stopped_midway_keeps_the_earlier_file(shops, clicks, tmp_path):
    def stop(share):
        if share >= 0.6:  # the rows are being written
            raise KeyboardInterrupt

    (path := tmp_path / "list.csv").write_text("earlier")
    with pytest.raises(KeyboardInterrupt):
        Study(shops).with_marks(**clicks).with_method("ssdml").export(path, progress=stop)
    assert [(file, file.read_text()) for file in tmp_path.iterdir()] == [(path, "earlier")]
