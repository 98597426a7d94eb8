"""Each table format, read back by a reader that had no part in writing it."""

import csv
import io
import json
import sqlite3
import struct
import zipfile
from contextlib import closing
from datetime import date, datetime

import numpy as np
import openpyxl
import pandas as pd
import pyarrow.parquet
import pytest
from python_calamine import CalamineWorkbook

from ordmetric_core import InputError, Study, __version__, read_sites
from ordmetric_core.evaluation.reasons import main_reasons
from ordmetric_core.evaluation.stability import rank_stability
from ordmetric_core.reporting.lists import workbook
from ordmetric_core.reporting.lists.formats import FORMATS
from ordmetric_core.reporting.lists.listings import DeliveredList, ScoredList, Unranked
from ordmetric_core.sites.columns import Role

ODD_NAMES = [
    *("=1+1", "<b>Mall</b>", "O'Neil `Corner`", "{% raw", "{# unit", "</script>", "信義店"),
    *("**Plaza**", "@home", "Café 27", "{=1}", "https://example.org", "_x000D_", "<r>a</r>"),
    *('a, "b"\nc', "1e5", "#N/A"),
]
EVERY_FORMAT = pytest.mark.parametrize("ending", FORMATS)


def read_csv(data):
    rows = list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))
    return rows, rows[0].get("made_with", "")


def read_xlsx(data):
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    sheets = {
        name: book.get_sheet_by_name(name, load_merged_cells=False).to_python()
        for name in book.sheet_names
    }
    header, *rows = sheets.get("Ranking") or sheets[book.sheet_names[0]]
    return [dict(zip(header, row, strict=True)) for row in rows], str(sheets.get("Method"))


def read_parquet(data):
    table = pyarrow.parquet.read_table(io.BytesIO(data))
    return table.to_pylist(), table.schema.metadata[b"ordmetric"].decode()


def read_geoparquet(data):
    rows, record = read_parquet(data)
    assert all(row.popitem()[0].startswith("geometry") for row in rows)
    return rows, record


def read_geojson(data):
    collection = json.loads(data, parse_constant=pytest.fail)
    return [site["properties"] for site in collection["features"]], str(collection["ordmetric"])


def read_gpkg(data):
    with closing(sqlite3.connect(":memory:")) as database:
        database.deserialize(data)
        database.row_factory = sqlite3.Row
        layer, *_, system, _, _ = database.execute("SELECT * FROM gpkg_geometry_columns").fetchone()
        assert system == 4326
        rows = [dict(row) for row in database.execute(f"SELECT * FROM {layer} ORDER BY rowid")]
        return rows, " ".join(
            row["metadata"] for row in database.execute("SELECT * FROM gpkg_metadata")
        )


READERS = {
    "csv": read_csv,
    "xlsx": read_xlsx,
    "parquet": read_parquet,
    "geoparquet": read_geoparquet,
    "geojson": read_geojson,
    "gpkg": read_gpkg,
}


def read_back(ending, listing):
    """The columns, with None for an empty cell, and the file's record as text."""
    rows, record = READERS[ending](FORMATS[ending].write(listing))
    return {name: [None if r[name] == "" else r[name] for r in rows] for name in rows[0]}, record


def numbers(cells):
    return [None if cell is None else float(cell) for cell in cells]


@pytest.fixture(scope="module")
def study():
    random, count = np.random.default_rng(0), len(ODD_NAMES)
    table = pd.DataFrame(
        {
            "site_id": [f"{row:05}" for row in range(count)],
            "name": ODD_NAMES,
            "lat": random.uniform(25, 25.1, count).round(5),
            "lon": random.uniform(121.5, 121.6, count).round(5),
            "growth": random.normal(size=count).round(2),
            "footfall": random.integers(1000, 20_000, count),
            "Note": "the client's own",
        }
    )
    features = ["growth", "footfall"]
    study = Study(table, name="=Taipei", features=features)
    study = study.with_marks({"mall": ["00000", "00001"]}, ["00002", "00003"])
    best, second = study.sites.keys[study.ranking.order[:2]]
    study = study.with_stores([best]).with_shortlist(3, veto=[second])
    study = study.with_delivery(include=["notes"])
    return study.with_settings(notes={"00001": "Lease ends in May"}, client="B&G\x07")


def listed(features=("size",), **columns):
    """Three sites, which rank in the order given."""
    table = {
        "id": list("abc"),
        "size": [3, 2, 1],
        "lat": [47.1, None, 47.3],
        "lon": [8.1, 8.2, 8.3],
    }
    study = Study(pd.DataFrame(table | columns), features=features)
    return DeliveredList(study.with_marks("a", "c").with_method("lda"))


def sheet_cells(listing):
    sheet = openpyxl.load_workbook(io.BytesIO(FORMATS["xlsx"].write(listing))).worksheets[0]
    return {heading.value: cells for heading, *cells in sheet.columns}


@EVERY_FORMAT
def test_the_list_matches_the_screen(study, ending):
    ranking, ranges = study.ranking, rank_stability(study.ranking)
    columns, record = read_back(ending, DeliveredList(study))
    own, order = ranking.sites.frame.iloc[ranking.order], ranking.order
    assert [name for name in columns if name not in ("fid", "geom", "made_with")] == [
        *own.columns,
        *(
            "rank",
            "score",
            "chance_in_top",
            "tier",
            "rank_from",
            "rank_to",
            "main_reasons",
            "mark",
            "ordmetric_note",
        ),
        *("pick", "existing_store", "why_left_out"),
    ]
    guard = "'" if ending == "csv" else ""
    assert columns["name"] == [guard * (name[0] in "=@") + name for name in own["name"]]
    assert columns["site_id"] == own["site_id"].tolist()
    assert numbers(columns["growth"]) == own["growth"].tolist()
    assert numbers(columns["rank"]) == ranking.ranks[order].tolist()
    assert numbers(columns["score"]) == ranking.values[order].tolist()
    assert numbers(columns["rank_from"]) == ranges.low[order].tolist()
    assert numbers(columns["rank_to"]) == ranges.high[order].tolist()
    assert columns["main_reasons"] == main_reasons(ranking, order)
    said = dict(
        zip(
            columns["site_id"],
            zip(columns["mark"], columns["ordmetric_note"], strict=True),
            strict=True,
        )
    )
    assert said["00001"] == ("Good (mall)", "Lease ends in May")
    assert (said["00002"], said["00004"]) == (("Bad", None), (None, None))
    assert numbers(columns["pick"][:6]) == [None, None, 1, 2, 3, None]
    assert columns["existing_store"][:2] == ["yes", "no"]
    assert columns["why_left_out"][1] == dict(study.picks.left_out)[order[1]]
    assert __version__ in record and study.record["fingerprint"] in record


@EVERY_FORMAT
def test_the_shortlist_alone(study, ending):
    columns, _ = read_back(ending, DeliveredList(study, only_shortlist=True))
    assert columns["site_id"] == list(study.ranking.sites.keys[study.picks.rows])
    assert (numbers(columns["rank"]), numbers(columns["pick"])) == ([3, 4, 5], [1, 2, 3])


def test_a_shortlist_that_is_not_there_is_refused():
    with pytest.raises(InputError, match="no shortlist"):
        DeliveredList(listed().study, only_shortlist=True)


@EVERY_FORMAT
def test_plain_listings_can_be_written_too(study, ending):
    scored = ScoredList(study.score_new(study.sites.frame[3:6]), study)
    for listing in (scored, Unranked(study.sites)):
        columns, _ = read_back(ending, listing)
        assert columns["site_id"] == listing.table["site_id"].tolist()
        assert set(listing.table) == set(columns) - {"fid", "geom", "made_with"}


@EVERY_FORMAT
def test_an_export_read_again_has_the_same_features(study, ending):
    data = FORMATS[ending].write(DeliveredList(study))
    sites = read_sites(data, sheet="Ranking" if ending == "xlsx" else None)
    assert [column.name for column in sites.feature_columns] == ["growth", "footfall"]
    assert sites.column_for(Role.OUTCOME) is None
    assert any("earlier export" in notice and '"rank_to"' in notice for notice in sites.notices)
    assert read_sites(data, sheet="Ranking" if ending == "xlsx" else None, features=["rank_to"])


def test_geojson_keeps_every_digit_and_has_null_for_infinity():
    columns, _ = read_back("geojson", listed(ratio=[0.1 + 0.2, np.inf, -np.inf]))
    assert columns["ratio"] == [0.1 + 0.2, None, None]


def test_geojson_keeps_amounts_as_written():
    written = ["€4,361.88", "n/a", "-€3.00"]
    assert read_back("geojson", listed(size=written))[0]["size"] == written


@pytest.mark.parametrize("ending", ["xlsx", "parquet", "gpkg"])
def test_amounts_and_dates_kept_as_text_get_their_type(ending):
    listing = listed(
        size=["€4,361.88", "€12.50", "-€3.00"],
        share=["4,2 %", "n/a", "-0,5 %"],
        mixed=["€5", "$6", "€7"],
        zip=["01234", "00012", "99999"],
        opened=["2024-03-31", None, "1999-01-02"],
    )
    columns, record = read_back(ending, listing)
    assert columns["size"] == [4361.88, 12.5, -3] and columns["share"][::2] == [4.2, -0.5]
    assert (columns["mixed"], columns["zip"][1]) == (["€5", "$6", "€7"], "00012")
    day = date(2024, 3, 31) if ending in ("xlsx", "parquet") else "2024-03-31"
    assert columns["opened"][:2] == [day, None]
    assert ending == "xlsx" or "%" in record.partition("units")[2]


def test_csv_respells_only_numbers_that_excel_would_misread():
    listing = listed(
        size=["1,250", "on request", "0,5"],
        rent=["€4,361.88", "€12.50", "€3.00"],
        change=["€5.50", "-€2.25", None],
    )
    columns, _ = read_back("csv", listing)
    assert columns["size"] == ["1.25", "on request", "0.5"]
    assert columns["rent"] == ["€4,361.88", "€12.50", "€3.00"]
    assert columns["change"] == ["5.5", "-2.25", None]
    assert read_back("parquet", listing)[0]["size"] == ["1,250", "on request", "0,5"]


@EVERY_FORMAT
def test_awkward_types_lose_nothing(ending):
    listing = listed(
        parcel=pd.array([2**60 + 1, None, -7], dtype="Int64"),
        serial=np.array([2**64 - 1, 1, 2], dtype="uint64"),
        brand=pd.Categorical(["x", None, "y"]),
        floor=pd.Categorical([1, None, 3]),
        open=pd.array([True, None, False], dtype="boolean"),
        wait=pd.to_timedelta(["1h", None, "-2h"]),
        seen=pd.to_datetime(["2024-03-31 10:30", None, None]).tz_localize("Asia/Taipei"),
        empty=[None] * 3,
        title=pd.array([2**62, None, 1], dtype="int64[pyarrow]"),
    )
    columns, _ = read_back(ending, listing)
    assert (int(columns["parcel"][0]), int(columns["serial"][0])) == (2**60 + 1, 2**64 - 1)
    assert (columns["brand"], numbers(columns["floor"])) == (["x", None, "y"], [1, None, 3])
    assert [columns[name][1] for name in ("parcel", "open", "wait", "seen", "empty")] == [None] * 5
    assert ("02:30" if ending == "gpkg" else "10:30") in str(columns["seen"][0])


def test_geopackage_points_and_clashing_names():
    own = {"fid": [7, 7, 9], "OGC_FID": [5, 4, 3], "GEOM": list("xyz"), "Size": [4, 5, 6]}
    columns, _ = read_back("gpkg", listed(**own, size_2=[0, 0, 1], wkb_geometry=list("uvw")))
    own |= {"size": [3, 2, 1], "size_2": [0, 0, 1], "Size_3": own.pop("Size")}
    assert {name: columns[name] for name in own} == own
    first, unplaced, _ = columns["geom_2"]
    assert first[:2] == b"GP" and unplaced is None
    assert struct.unpack("<BIdd", first[-21:]) == (1, 1, 8.1, 47.1)


@pytest.mark.parametrize("cells_in_memory", [10**6, 0])
def test_the_workbook_is_formatted_and_only_the_scorecard_has_formulas(
    study, monkeypatch, cells_in_memory
):
    monkeypatch.setattr(workbook, "_MOST_CELLS_IN_MEMORY", cells_in_memory)
    data = FORMATS["xlsx"].write(DeliveredList(study))
    with zipfile.ZipFile(io.BytesIO(data)) as parts:
        names = {name for name in parts.namelist() if "sheets/" in name}
        sheets = b"".join(map(parts.read, names - {"xl/worksheets/sheet4.xml"}))
    assert b"<f" not in sheets.replace(b"<firstHeader", b"") and b"<hyperlink" not in sheets
    assert {row["name"] for row in read_xlsx(data)[0]} == set(ODD_NAMES)
    book = openpyxl.load_workbook(io.BytesIO(data))
    assert book.sheetnames == ["Shortlist", "Ranking", "Left out", "Scorecard", "Marks", "Method"]
    sheet = book["Ranking"]
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("C2", sheet.dimensions)
    assert [{cell.data_type for cell in sheet[column][1:]} for column in "ABE"] == [
        {"s"},
        {"s"},
        {"n"},
    ]
    assert [cell.value for cell in sheet["H"][1:] if cell.fill.fill_type] == [3, 4, 5]
    marks = list(book["Marks"].values)
    assert marks[0] == ("site_id", "name", "mark", "kind", "note") and len(marks) == 5
    assert marks[2] == ("00001", "<b>Mall</b>", "Good", "mall", "Lease ends in May")
    method = dict(book["Method"].values)
    assert (method["Project"], method["footfall"]) == ("=Taipei", "A number")
    assert any("not a probability" in str(text) for text in method)
    assert any("give a rank range" in str(text) for text in method)
    assert "The project's own table" in method["Sites"]


def test_workbook_cells_look_as_they_were_given():
    cells = sheet_cells(
        listed(
            size=["€4,361.88", "on request", "€12.50"],
            year=[1999, 2005, 2024],
            ratio=np.array([0.1, np.inf, np.nan], dtype="float32"),
            built=pd.to_datetime(["1850-06-01", "2020-01-02", None]),
            story=["word " * 60, "", None],
        )
    )
    values = {name: [cell.value for cell in column] for name, column in cells.items()}
    assert values["size"] == [4361.88, "on request", 12.5]
    assert values["ratio"] == [0.1, "inf", None]
    assert values["built"] == ["1850-06-01", datetime(2020, 1, 2), None]
    formats = [cells[name][0].number_format for name in ("size", "year", "built", "score")]
    assert formats == ['"€"#,##0.00', "0", "yyyy-mm-dd", "0.000"]
    story = cells["story"][0]
    assert story.alignment.wrap_text and story.parent.row_dimensions[story.row].height > 60


def test_excels_limits(monkeypatch):
    texts = ["a\x01b\x0b", " x ", "x" * 32_767]
    assert read_back("xlsx", listed(text=texts))[0]["text"] == texts
    with pytest.raises(InputError) as refusal:
        FORMATS["xlsx"].write(listed(text=["", "", "😀" * 16_384]))
    assert (refusal.value.code, refusal.value.message.column) == ("text_too_long_for_excel", "text")
    monkeypatch.setattr(workbook, "_MOST_ROWS", 2)
    with pytest.raises(InputError, match="at most 2 sites"):
        FORMATS["xlsx"].write(listed())
