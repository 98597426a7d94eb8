"""Batches give what the whole table gives."""

import datetime
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pyproj
import pytest

from ordmetric_core.features.points_of_interest import read_points
from ordmetric_core.features.recipe import Recipe
from ordmetric_core.streaming import scoring
from tests.layers import add_layer

ADDED = ["rank", "score", "similar_sites", "warning"]


@pytest.fixture
def both(score, write_parts):
    def both(project, table, *words, columns=slice(None)):
        table.to_parquet("whole.parquet")
        whole, whole_notices = score(project, "whole.parquet", *words)
        streamed, notices = score(project, write_parts(table), *words)
        pd.testing.assert_frame_equal(streamed.loc[:, columns], whole.loc[:, columns])
        assert whole.iloc[:, -3].nunique() > 500
        return streamed, notices, whole_notices

    return both


@pytest.mark.parametrize("method", ["auto", "sskdml", "ordinal_lmnn", "logistic_regression"])
def test_each_family_of_methods(method, save, offers, both):
    table, notices, whole_notices = both(save(method=method), offers)
    assert notices == whole_notices
    assert table["warning"].str.contains("range of frontage").sum() == 7
    assert table["warning"].str.contains("mix of features").any()


def test_forecasts_and_chances(from_results, offers, both, score):
    offers.loc[400, "footfall"] = 15_000
    table, notices, whole_notices = both(from_results, offers.assign(revenue=np.nan, tier="mine"))
    assert notices == whole_notices and "revenue" not in " ".join(notices)
    forecasts = ["forecast", "forecast_low", "forecast_high", "expected", "similar_stores"]
    assert list(table.columns[-9:]) == [*ADDED, *forecasts]
    assert table["forecast"].astype(float).corr(offers["footfall"]) > 0.7
    assert "Outside the stores' experience: footfall" in table["warning"][400]
    for source in ("whole.parquet", "parts"):
        score(from_results, source, "--out", f"from-{source}.csv")
    assert Path("from-parts.csv").read_bytes() == Path("from-whole.parquet.csv").read_bytes()
    written = pd.read_csv("from-parts.csv")
    assert list(written.columns[-3:]) == ["chance_in_top", "ordmetric_tier", "made_with"]


def test_numbers_beyond_a_scale(save, shops, offers, both):
    project = save(shops.assign(grade=np.repeat([5, 4, 3, 2, 1], 12)), method="ordinal_lmnn")
    offers["grade"] = np.resize(["1", "6", "2.5", "0", "3"], 600)
    offers.loc[590, "grade"] = "12"
    table, notices, whole_notices = both(project, offers)
    assert notices == whole_notices and "grade" not in " ".join(notices)
    assert table.index[table["warning"].str.contains("grade")].tolist() == [590]


def test_notices_are_added_up(save, offers, both):
    offers.loc[5::9, "vacancy"] = np.nan
    offers.loc[[3, 590], "format"] = "airport"
    offers.loc[580, "view"] = "GOOD"
    offers.loc[100:500:20, "lat"] = np.nan
    offers["footfall"] = offers["footfall"].map("€{:.1f}".format)
    offers.loc[[450, 599], "footfall"] = ["$4000", "on request"]
    _, notices, whole_notices = both(save(), offers)
    assert notices == whole_notices
    for words in ("Those 67 cells", '591 (site N590, "airport")', '"GOOD" as', '"$" and "€"'):
        assert words in " ".join(notices)


@pytest.mark.parametrize("words", [(), ("--decimal", "comma")])
def test_one_cell_decides_the_decimal_mark_for_all_batches(words, save, offers, both):
    offers["frontage"] = offers["frontage"].abs().clip(1).map("{:.3f}".format).str.replace(".", ",")
    offers.loc[555, "frontage"] = "12,345" if words else "12,5"
    table, *_ = both(save(), offers, *words, columns=ADDED)
    assert table["frontage"].tolist() == offers["frontage"].tolist()
    assert table["warning"].str.contains("frontage").sum() == 7


def projected(table, code=28992):
    east, north = pyproj.Transformer.from_crs(4326, code).transform(table["lat"], table["lon"])
    return table.drop(columns=["lat", "lon"]).assign(x=east, y=north)


def in_one_column(table, pattern):
    cells = [pattern.format(**row) for row in table[["lat", "lon"]].to_dict("records")]
    return table.drop(columns=["lat", "lon"]).assign(position=cells)


def with_a_stretch(table, **cells):
    """One whole batch that would be read differently by itself."""
    table = table.copy()
    for name, values in cells.items():
        table.loc[256:511, name] = values
    return table


POSITIONS = {
    "none": lambda t: t.drop(columns=["lat", "lon"]),
    "exchanged stretch": lambda t: with_a_stretch(t, lat=120.0, lon=30.0),
    "to 360": lambda t: with_a_stretch(t, lon=355.0),
    "not to 360": lambda t: with_a_stretch(
        t.assign(lon=t["lon"].mask(t.index == 599, -1)), lon=355
    ),
    "projected": lambda t: with_a_stretch(projected(t), x=5.0, y=52.0),
    "projected, exchanged": lambda t: projected(t).rename(columns={"x": "y", "y": "x"}),
    "pairs": lambda t: in_one_column(t, "{lat:.5f}; {lon:.5f}"),
    "shapes": lambda t: with_a_stretch(
        in_one_column(t, "POINT ({lon} {lat})"), position="52.3 4.9"
    ),
    "other datum": lambda t: t.rename(columns={"lat": "gps lat", "lon": "gps lon"}),
}


@pytest.mark.parametrize("case", POSITIONS)
def test_positions_are_read_alike_in_all_batches(case, save, shops, offers, both):
    words = {"other datum": ["--crs=4230"], "projected, exchanged": ["--crs=28992"]}.get(case, [])
    if case == "projected":
        project = save(projected(shops), "auto", crs="EPSG:28992")
    else:
        project = save(method="auto")
    _, notices, whole_notices = both(project, POSITIONS[case](offers), *words)
    assert sorted(notices) == sorted(whole_notices)


def test_surroundings_are_added_to_each_batch(save, offers, both):
    random = np.random.default_rng(1)
    points = {
        "lat": random.uniform(52.3, 52.4, 300),
        "lon": random.uniform(4.8, 5.0, 300),
        "category": random.choice(["stop", "rival"], 300),
    }
    pd.DataFrame(points).to_csv("points.csv", index=False)
    project = save()
    add_layer(project, read_points("points.csv"), Recipe())
    offers = with_a_stretch(offers, lat=np.nan).assign(**{"stop in 1 sq km": "stale"})
    table, notices, whole_notices = both(project, offers)
    assert table["metres to nearest rival"].count() == 600 - 256
    assert notices[1:] == whole_notices[1:]
    outside = int(whole_notices[0].split("cover: ")[1].split()[0])
    assert f"and {outside - 12} more" in notices[0]


def test_headings_and_types_come_out_as_from_a_whole_file(save, offers, both):
    late = offers.index >= 400
    offers = offers.rename(columns={"footfall": "Foot fall"}).assign(
        score=pd.Series(range(600), dtype="Int64").mask(late) + 2**60,
        parcel=pd.Series(2**64 - 1, offers.index, "UInt64").mask(late),
        open=pd.Series(True, offers.index, "boolean").mask(late),
        day=pd.Series(pd.Timestamp("2024-03-31"), offers.index).mask(late),
        date=[None if is_late else datetime.date(2024, 3, 31) for is_late in late],
        rent=Decimal("1.50"),
        note='=1+1,"x"\n',
        format=offers["format"].astype("category"),
    )
    table, *_ = both(save(), offers.set_index("id").iloc[:, ::-1])
    assert {"footfall", "ordmetric_score"} < set(table.columns)
    assert table.loc[0, ["id", "day", "note"]].tolist() == ["N0", "2024-03-31", '\'=1+1,"x"\n']


@pytest.mark.parametrize("index", [pd.RangeIndex(5, 605, name="id"), pd.Index(np.arange(600) ** 2)])
def test_ids_that_pandas_kept_as_an_index(index, save, offers, both):
    table, *_ = both(save(), offers.drop(columns="id").set_axis(index))
    assert table["id"].tolist() == list(map(str, index))


@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_files_hold_what_the_whole_table_gives(ending, save, offers, score):
    project = save()
    offers.to_parquet("offers.parquet")
    score(project, "offers.parquet", f"--out=whole.{ending}")
    score(project, "offers.parquet", f"--out=streamed.{ending}", "--stream")
    if ending == "csv":
        assert Path("streamed.csv").read_bytes() == Path("whole.csv").read_bytes()
    else:
        assert pq.read_table("streamed.parquet").equals(pq.read_table("whole.parquet"))
        assert b"fingerprint" in pq.read_schema("streamed.parquet").metadata[b"ordmetric"]


def test_spelling_does_not_depend_on_the_batch(save, offers, score, monkeypatch):
    late = offers.index >= 590
    offers.assign(
        time=pd.Timestamp("2024-03-31") + pd.to_timedelta(late * 1500, unit="ms"),
        span=pd.to_timedelta(24 + late, unit="h"),
        count=pd.Series(7, offers.index, "UInt8").mask(late),
        tags=[[1, None] if is_late else [1, 2] for is_late in late],
    ).to_parquet("offers.parquet")
    project = save()
    small, small_notices = score(project, "offers.parquet", "--stream")
    monkeypatch.setattr(scoring, "BATCH_ROWS", 1024)
    large, notices = score(project, "offers.parquet", "--stream")
    assert small.equals(large) and small_notices == notices
    first = ["2024-03-31 00:00:00", "1 days 00:00:00", "7", "[1, 2]"]
    assert small.loc[0, ["time", "span", "count", "tags"]].tolist() == first
