import gzip
import io

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from ordmetric_core.errors import InputError
from ordmetric_core.sites.ids import IdError
from ordmetric_core.sites.loading import read_sites
from ordmetric_core.sites.table import Sites
from tests.tables import read_table

HEADER = "shop_id,name,lat,lon,rent,visits,view\n"
ROWS = (
    "007,Bäckerei Süd,48.137,11.575,1250.5,12400,Good\n"
    "012,Crème,48.2,11.61,980.25,950,Poor\n"
    "031,Kiosk,48.05,11.4,2100,3075,Fair\n"
)
CLEAN = HEADER + ROWS
GERMAN = (
    "shop_id;name;lat;lon;rent;visits;view\n"
    "007;Bäckerei Süd;48,137;11,575;1.250,50 €;12.400;Good\n"
    "012;Crème;48,2;11,61;980,25 €;950;Poor\n"
    "031;Kiosk;48,05;11,4;2.100,00 €;3.075;Fair\n"
)
SAME_TABLE = {
    "clean": CLEAN.encode(),
    "gzip": gzip.compress(CLEAN.encode()),
    "bom and crlf": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "cr": CLEAN.replace("\n", "\r").encode(),
    "utf-16 tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "utf-16 with no mark": CLEAN.encode("utf-16-le"),
    "separate accents": CLEAN.replace("è", "e\u0300").encode(),
    "pipes": CLEAN.replace(",", "|").encode(),
    "german": GERMAN.encode("cp1252"),
    "declared separator": f"sep=;\n{GERMAN}".encode(),
    "spaces": CLEAN.replace(",", ", ").replace("Kiosk", '"Kiosk"').encode(),
    "trailing separator": CLEAN.replace("\n", ",\n").encode(),
    "title": f"Shops, spring survey\nClient:,Acme\n\n{CLEAN}".encode(),
    "group headings": f"Shop,,Place,,Figures,,Other\n{CLEAN}".encode(),
    "units": f"{HEADER},,deg,deg,EUR,a day,\n{ROWS}".encode(),
    "dashes for units": f"{HEADER},,-,-,-,-,\n{ROWS}".encode(),
    "empty rows": CLEAN.replace("Poor\n", "Poor\n\n  \n,,,,,,\n").encode(),
    "total and note": f"{CLEAN}Total,,,,4330.75,16425,\nSource: own survey".encode(),
    "repeated headings": CLEAN.replace("Poor\n", f"Poor\n{HEADER}").encode(),
    "fenced": f"```csv\n{CLEAN}```\n".encode(),
    "padded text": CLEAN.replace("Kiosk", "Kiosk\0\0").encode(),
    "currency": CLEAN.replace("1250.5,12400", '"$1,250.50","12,400"').encode(),
    "level spelling": CLEAN.replace("Good", " GOOD.").encode(),
    "y and x": CLEAN.replace("lat,lon", "Y,X").encode(),
}


@pytest.mark.parametrize("form", SAME_TABLE)
def test_the_same_table_in_any_form(form):
    sites = read_sites(SAME_TABLE[form])
    assert list(sites.ids) == ["007", "012", "031"]
    assert list(sites.names) == ["Bäckerei Süd", "Crème", "Kiosk"]
    assert sites.positions.tolist() == [[48.137, 11.575], [48.2, 11.61], [48.05, 11.4]]
    assert sites.feature_values.tolist() == [[1250.5, 12400, 2], [980.25, 950, 0], [2100, 3075, 1]]

    stored = pd.read_parquet(io.BytesIO(sites.frame.to_parquet()))
    rebuilt = Sites(stored, sites.columns, sites.source_messages)
    assert rebuilt.feature_values.tolist() == sites.feature_values.tolist()
    assert rebuilt.notices == sites.notices


def test_rows_that_are_left_out_are_named():
    assert read_sites(SAME_TABLE["clean"]).notices == ()
    assert read_sites(SAME_TABLE["total and note"]).notices == (
        '1 total row was left out: "Total".',
        '1 note row was left out: "Source: own survey".',
    )
    assert "Client: Acme" in read_sites(SAME_TABLE["title"]).notices[0]


def test_a_site_called_total_stays_and_a_full_total_row_goes():
    assert len(read_sites(b"name,pumps\nShell,4\nEsso,8\nTotal,5\n")) == 3
    assert len(read_sites(b"name,pumps\nShell,4\nEsso,8\nTotal,12\n")) == 2


def named(names, encoding):
    return ("name,rent\n" + "".join(f"{name},{len(name)}\n" for name in names)).encode(encoding)


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp932", ["東京駅前店", "新宿ショッピングセンター", "渋谷の店"]),
        ("cp1252", ["São João", "Ærø", "L’Été"]),
        ("cp1252", ["Málaga", "A Coruña", "León"]),
        ("cp1252", [*["Kiosk"] * 50_000, "Café"]),
        ("utf-16-le", ["Bäckerei Süd", "Crème", "Kiosk"]),
    ],
)
def test_a_guessed_encoding_gets_its_notice(encoding, names):
    frame, [notice] = read_table(named(names, encoding))
    assert list(frame["name"]) == names
    assert (notice.code, notice.value) == ("encoding_guessed", encoding)


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1251", ["Магазин на Тверской", "Центральный рынок", "Северный вокзал"]),
        ("cp950", ["台北車站門市", "信義區市政府店", "新店中正路分店"]),
        ("gb18030", ["北京朝阳店", "上海南京路", "广州天河"]),
        ("cp1250", ["Łódź Główna", "Plzeň", "Wrocław Południe"]),
        ("utf-16-be", ["Bäckerei Süd", "Crème", "Kiosk"]),
    ],
)
def test_a_named_encoding_is_used(encoding, names):
    frame, notices = read_table(named(names, encoding), encoding=encoding)
    assert (list(frame["name"]), notices) == (names, [])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("names", [["Kiosk", "Mall"], ["✓", "✗", "✓"], ["€4", "Été"]])
def test_unicode_is_no_guess(encoding, names):
    frame, notices = read_table(named(names, encoding))
    assert (list(frame["name"]), notices) == (names, [])


@pytest.mark.parametrize("data", [b"MZ,rent\n1,2\n", b"id,rent\n1,2\n\x1a"])
def test_ascii_that_looks_binary_is_read(data):
    frame, notices = read_table(data)
    assert (frame.to_numpy().tolist(), notices) == ([[1, 2]], [])


def test_the_separator_is_not_a_mark_inside_cells():
    assert read_sites(b"a;b\n1,5;2,5\n3,5;4,5\n").feature_values.tolist() == [
        [1.5, 2.5],
        [3.5, 4.5],
    ]
    ragged = read_sites(b"id,tags,a,b\n1,x;y,20,30\n2,x;z,40\n3,y;z,50,60\n")
    assert ragged.values("a").tolist() == [20, 40, 50]
    assert ragged.messages[0].code == "short_lines"
    assert "line 3" in ragged.notices[0]


def test_columns_are_numbers_only_where_nothing_is_lost():
    sites = read_sites(
        b"id,parcel,staff,rent,share\n1.1,123456789012345678,3,on request,0.5\n"
        b"1.10,123456789012345679,,900,\n2,123456789012345680,14,750,2\n"
    )
    assert list(sites.ids) == ["1.1", "1.10", "2"]
    assert sites.frame.dtypes.astype(str).tolist() == ["str", "str", "Int64", "str", "float64"]
    assert [column.name for column in sites.feature_columns] == ["staff", "rent", "share"]
    assert any('row 1 (site 1.1, "on request")' in notice for notice in sites.notices)


def test_an_ambiguous_number_is_announced():
    sites = read_sites(b"id;visits\n1;12.400\n2;9.500\n")
    assert [(m.code, m.column) for m in sites.messages] == [("ambiguous_numbers", "visits")]
    assert "12.400, read as if the mark is a decimal point" in sites.notices[0]


def test_exchanged_coordinates_are_put_right():
    sites = read_sites(b"id,lat,lon,rent\n1,139.7,35.6,5\n2,139.8,35.7,60\n")
    assert sites.positions.tolist() == [[35.6, 139.7], [35.7, 139.8]]
    assert sites.messages[0].code == "coordinates_exchanged"


def test_repeated_ids_have_a_way_on():
    data = b"id,rent\nA,10\nB,20\nA,30\n"
    with pytest.raises(IdError, match='"A" is in rows 1 and 3'):
        read_sites(data)
    sites = read_sites(data, id=False)
    assert list(sites.ids) == [1, 2, 3]
    assert [column.name for column in sites.feature_columns] == ["rent"]


@pytest.mark.parametrize("kind", [pa.int64(), pa.uint64()])
def test_long_whole_numbers_with_gaps_are_not_rounded(kind, tmp_path):
    longest = int(np.iinfo(kind.to_pandas_dtype()).max)
    parcels = [longest, None, longest - 1]
    pq.write_table(pa.table({"parcel": pa.array(parcels, kind)}), tmp_path / "a.parquet")
    cells = read_table(tmp_path / "a.parquet")[0]["parcel"]
    assert cells.astype("str").fillna("").tolist() == [str(longest), "", str(longest - 1)]


def test_parquet_keeps_its_types(tmp_path):
    view = pd.Categorical(["sea", "yard"], ["yard", "sea"], ordered=True)
    frame = pd.DataFrame({"view": view, "staff": pd.array([30, None])}, index=["01", "02"])
    frame.rename_axis("shop").to_parquet(tmp_path / "shops.parquet")
    sites = read_sites(tmp_path / "shops.parquet")
    assert list(sites.ids) == ["01", "02"]
    np.testing.assert_array_equal(sites.feature_values, [[1, 30], [0, np.nan]])


@pytest.mark.parametrize(
    ("data", "code", "place"),
    [
        (b"", "empty_file", ""),
        (b"\n,,\n", "empty_file", ""),
        (HEADER.encode(), "no_sites", ""),
        (b"1,48.1,11.5\n2,48.2,11.6\n", "no_headings", ""),
        (bytes(range(256)) * 4, "not_text", ""),
        (b"PK\x03\x04abc", "damaged_file", "workbook"),
        (gzip.compress(CLEAN.encode())[:-20], "damaged_file", ""),
        (pd.DataFrame({"a": [1]}).to_parquet()[:-20], "damaged_file", ""),
        (CLEAN[:-12].encode(), "cut_off", "line 4"),
        (f"{CLEAN}04".encode(), "cut_off", "line 5"),
        (CLEAN.replace("Crème", '"Crème').encode(), "unclosed_quote", "Line 3"),
        (CLEAN.replace("Crème", "Crème, Nord").encode(), "too_many_cells", "Line 3 has 8 cells"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(data, code, place):
    with pytest.raises(InputError, match=rf"shops\.csv.*{place}") as refusal:
        read_sites(data, name="shops.csv")
    assert refusal.value.code == code


def test_a_bad_path_is_refused_with_its_cause(tmp_path):
    with pytest.raises(InputError) as refusal:
        read_sites(tmp_path / "absent.csv")
    assert refusal.value.code == "no_such_file"
    with pytest.raises(InputError) as refusal:
        read_sites(tmp_path)
    assert refusal.value.code == "is_folder"
    with pytest.raises(InputError) as refusal:
        read_sites((tmp_path / "absent.csv").as_uri())
    assert refusal.value.code == "web_address"
