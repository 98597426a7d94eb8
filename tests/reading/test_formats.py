import datetime
import gzip
import io
import json
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyogrio.raw
import pyproj
import pytest
import shapely
import xlwt

from ordmetric_core.errors import InputError, OpenQuestionError
from ordmetric_core.messages import Audience
from ordmetric_core.reading import limits
from ordmetric_core.sites.loading import read_sites
from tests.tables import read_table

HEADER = ["shop_id", "name", "lat", "lon", "rent"]
ROWS = [
    ["007", "Bäckerei Süd", 48.137, 11.575, 1250.5],
    ["012", "Crème", 48.2, 11.61, 1.234],
    ["031", "Kiosk", 48.05, 11.4, 2100.0],
]
IDS, NAMES, LATS, LONS, RENTS = map(list, zip(*ROWS, strict=True))
CSV = pd.DataFrame(ROWS, columns=HEADER).to_csv(index=False).encode()


def assert_is_the_table(sites):
    assert list(sites.ids) == IDS
    assert list(sites.frame["name"]) == NAMES
    assert list(sites.values("rent")) == RENTS
    assert [column.name for column in sites.feature_columns] == ["rent"]
    np.testing.assert_allclose(sites.positions, np.column_stack([LATS, LONS]), atol=1e-6)


def saved(book):
    book.save(file := io.BytesIO())
    return file.getvalue()


def workbook(kind="xlsx", **sheets):
    if kind == "xls":
        book = xlwt.Workbook()
        for name, rows in sheets.items():
            sheet = book.add_sheet(name)
            for down, row in enumerate(rows):
                for across, cell in enumerate(row):
                    sheet.write(down, across, cell)
        return saved(book)
    with pd.ExcelWriter(file := io.BytesIO(), {"xlsx": "openpyxl", "ods": "odf"}[kind]) as writer:
        for name, rows in sheets.items():
            pd.DataFrame([dict(enumerate(row)) for row in rows]).sort_index(axis=1).to_excel(
                writer, sheet_name=name, header=False, index=False
            )
    return file.getvalue()


def zipped(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def write_layer(path, crs="EPSG:25832", names=NAMES, **options):
    x, y = pyproj.Transformer.from_crs(4326, crs, always_xy=True).transform(LONS, LATS)
    fields = [np.array(IDS, dtype=object), np.array(names, dtype=object), np.array(RENTS)]
    shapes, headings = shapely.to_wkb(shapely.points(x, y)), ["shop_id", "name", "rent"]
    pyogrio.raw.write(path, shapes, fields, headings, crs=crs, geometry_type="Point", **options)
    return path


def shapefile(folder, without="none", **options):
    write_layer(folder / "shops.shp", **options)
    kept = [path for path in folder.iterdir() if path.suffix != without]
    return zipped({f"export/{path.name}": path.read_bytes() for path in kept})


@pytest.mark.parametrize("kind", ["xlsx", "xls", "ods"])
def test_a_laid_out_sheet_is_found_and_tidied(kind):
    body = [HEADER, ROWS[0], [], [h.upper() for h in HEADER], *ROWS[1:], ["Total", *[None] * 3, 1]]
    rows = [["Shops"], [], *([None, *row] for row in body)]
    sites = read_sites(workbook(kind, Notes=[["By", "us"], ["On", "Monday"]], Shops=rows))
    assert_is_the_table(sites)
    codes = [message.code for message in sites.messages]
    assert codes == ["sheet_guessed", "title_rows", "total_rows", "heading_rows"]
    assert sites.messages[0].value == "Shops"


def test_two_likely_sheets_are_asked_about():
    data = workbook(North=[HEADER, *ROWS[:2]], South=[HEADER, *ROWS])
    for sheet, code in {None: "several_sheets", "West": "unknown_sheet"}.items():
        with pytest.raises(OpenQuestionError, match=r"shops\.xlsx") as asked:
            read_sites(data, name="shops.xlsx", sheet=sheet)
        assert asked.value.code == code
        assert (asked.value.argument, list(asked.value.choices)) == ("sheet", ["North", "South"])
    assert_is_the_table(read_sites(data, sheet="south"))


def test_cells_are_read_as_the_sheet_shows_them():
    book = openpyxl.Workbook()
    book.active.append(["id", "rent", "opened", "town"])
    for number, rent in enumerate([1.234, "2,5", "3,75", "#DIV/0!"], 1):
        book.active.append([number, rent, datetime.datetime(2020, 1, number), "Ulm"])
        book.active.cell(number + 1, 1).number_format = "00000"
    book.active.merge_cells("D2:D5")
    sites = read_sites(saved(book))
    assert list(sites.ids) == ["00001", "00002", "00003", "00004"]
    np.testing.assert_array_equal(sites.values("rent"), [1.234, 2.5, 3.75, np.nan])
    assert sites.frame["opened"][1] == "2020-01-02"
    assert list(sites.frame["town"]) == ["Ulm"] * 4


def test_a_far_stray_cell_is_refused_before_the_sheet_is_built():
    book = openpyxl.Workbook()
    book.active["A1"], book.active["ZZ900000"] = "id", "x"
    with pytest.raises(InputError) as refusal:
        read_sites(saved(book))
    assert refusal.value.code == "over_limit"


@pytest.mark.parametrize(
    "data",
    [
        b"id;rent\na;1.234\nb;12.500\n",
        workbook(A=[["id", "rent"], ["a", "1.234"], ["b", "12.500"]]),
    ],
    ids=["csv", "xlsx"],
)
def test_an_ambiguous_mark_is_noticed_and_can_be_settled(data):
    assert [(m.code, m.column) for m in read_sites(data).messages] == [
        ("ambiguous_numbers", "rent")
    ]
    for decimal, rents in {",": [1234, 12500], ".": [1.234, 12.5]}.items():
        sites = read_sites(data, decimal=decimal)
        assert list(sites.values("rent")) == rents
        assert sites.messages == ()


def test_an_encoding_is_noticed_and_can_be_settled():
    data = "name,rent\nŐr,1\nBő,2\n".encode("cp1250")
    assert read_table(data)[1][0].code == "encoding_guessed"
    frame, notices = read_table(data, encoding="cp1250")
    assert (list(frame["name"]), notices) == (["Őr", "Bő"], [])
    for wrong in ("utf-8", "runes"):
        with pytest.raises(OpenQuestionError) as refusal:
            read_table(data, encoding=wrong)
        assert refusal.value.code == "wrong_encoding"


@pytest.mark.parametrize("name", ["shops.gpkg", "shops.geojson"])
def test_a_projected_layer_becomes_degrees(tmp_path, name):
    assert_is_the_table(read_sites(write_layer(tmp_path / name)))


def test_kml_and_kmz(tmp_path):
    data = write_layer(tmp_path / "shops.kml", "EPSG:4326", driver="KML").read_bytes()
    assert_is_the_table(read_sites(data))
    assert_is_the_table(read_sites(zipped({"doc.kml": data})))


def test_several_layers_are_asked_about(tmp_path):
    for layer in ("ours", "theirs"):
        path = write_layer(tmp_path / "shops.gpkg", layer=layer)
    with pytest.raises(OpenQuestionError, match=r"ours.*theirs"):
        read_sites(path)
    assert_is_the_table(read_sites(path, sheet="theirs"))


@pytest.mark.parametrize("encoding", ["UTF-8", "cp1252"])
@pytest.mark.parametrize("without", ["none", ".cpg"])
def test_a_zipped_shapefile(tmp_path, encoding, without):
    assert_is_the_table(read_sites(shapefile(tmp_path, without, encoding=encoding)))


def test_a_shapefile_with_no_system_asks_for_it(tmp_path):
    data = shapefile(tmp_path, ".prj")
    for crs, code in {None: "crs_needed", "EPSG:0": "unknown_crs"}.items():
        with pytest.raises(OpenQuestionError) as asked:
            read_sites(data, crs=crs)
        assert asked.value.code == code
        assert asked.value.argument == "crs"
    assert_is_the_table(read_sites(data, crs="EPSG:25832"))


def test_an_area_becomes_a_point_inside_it():
    frame_shape = shapely.box(10, 50, 13, 53) - shapely.box(11, 51, 12, 52)
    features = [
        {"type": "Feature", "properties": {"rent": 1}, "geometry": geometry}
        for geometry in (frame_shape.__geo_interface__, None)
    ]
    geojson = json.dumps({"type": "FeatureCollection", "features": features})
    outer, inner = (
        f"<LinearRing><coordinates>{' '.join(f'{x},{y}' for x, y in ring.coords)}"
        "</coordinates></LinearRing>"
        for ring in (frame_shape.exterior, frame_shape.interiors[0])
    )
    kml = (
        f"<kml><Placemark><Polygon><outerBoundaryIs>{outer}</outerBoundaryIs><innerBoundaryIs>"
        f"{inner}</innerBoundaryIs></Polygon></Placemark><Placemark/></kml>"
    )
    for text in (geojson, kml):
        frame, _ = read_table(text.encode())
        assert frame_shape.contains(shapely.Point(frame["longitude"][0], frame["latitude"][0]))
        assert np.isnan(frame["latitude"][1])


def test_a_zipped_table():
    files = {"shops.csv": CSV, "__MACOSX/._shops.csv": b"\0", "readme.txt": b"Hello"}
    assert_is_the_table(read_sites(zipped(files)))


@pytest.mark.parametrize(
    ("data", "code"),
    [
        (b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "password"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "damaged_file"),
        (workbook(A=[HEADER])[:-30], "damaged_file"),
        (workbook(A=[HEADER]), "no_sites"),
        (workbook(A=[]), "no_table"),
        (b"SQLite format 3\0".ljust(68, b"\0") + b"GPKG", "damaged_file"),
        (b"<kml><NetworkLink/></kml>", "only_links"),
        (b"<OGRVRTDataSource/>", "unsupported_format"),
        (zipped({"a.shp": "<OGRVRTDataSource/>", "a.shx": "", "a.dbf": ""}), "damaged_file"),
        (zipped({"a.shp": "", "a.shx": ""}), "incomplete_shapefile"),
        (zipped({"photo.png": ""}), "no_table"),
        (b'[{"rent": 1}]', "unsupported_format"),
        (b'{"type": "FeatureCollection", "features": []}', "no_sites"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(data, code):
    with pytest.raises(InputError) as refusal:
        read_sites(data)
    assert refusal.value.code == code


@pytest.mark.parametrize("limit", ["BYTES", "UNPACKED_BYTES", "ROWS", "COLUMNS", "CELLS"])
def test_each_limit_holds_in_each_container(monkeypatch, limit):
    limits.check_shape(1_000_000, 32)
    monkeypatch.setattr(limits, f"MOST_{limit}", 2)
    parquet = pd.DataFrame(ROWS, columns=HEADER).to_parquet()
    for data in (gzip.compress(CSV), zipped({"a.csv": CSV}), workbook(A=[HEADER, *ROWS]), parquet):
        with pytest.raises(InputError, match="limit of 2 "):
            read_sites(data)


def test_only_the_terminal_is_told_about_flags(tmp_path):
    sheets = workbook(Notes=[["By"]], A=[["id", "rent"], ["a", "1.234"], ["b", "12.500"]])
    messages = [*read_sites(sheets).messages, *read_sites(CSV.decode().encode("cp1252")).messages]
    for data, choices in [
        (sheets, {"sheet": "West"}),
        (CSV, {"decimal": ";"}),
        (CSV, {"encoding": "runes"}),
        (CSV, {"crs": "foo"}),
        (shapefile(tmp_path, ".prj"), {}),
    ]:
        with pytest.raises(OpenQuestionError) as asked:
            read_sites(data, **choices)
        messages.append(asked.value.message)
    assert len({message.code for message in messages}) == 8
    for message in messages:
        assert "--" in message.hint
        assert "--" not in message.text(Audience.DASHBOARD)


def test_a_shapefile_that_states_no_encoding_can_be_given_one(tmp_path):
    names = ["Plzeň", "Děčín", "Kiosk"]
    data = shapefile(tmp_path, ".cpg", names=names, encoding="cp1250")
    assert read_sites(data).messages[0].code == "encoding_guessed"
    assert list(read_sites(data, encoding="cp1250").names) == names
