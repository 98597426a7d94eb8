"""Columns and rows are judged by what they hold, under headings in any language or none."""

import io
import json
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyogrio.raw
import pytest
import shapely
from numpy.testing import assert_allclose

from ordmetric_core import rank_sites, read_sites
from ordmetric_core.errors import OpenQuestionError
from ordmetric_core.reporting.lists.formats import FORMATS
from ordmetric_core.reporting.lists.listings import Unranked
from ordmetric_core.sites.levels import known_order
from tests.codes import codes, refused

N = 24
RANDOM = np.random.default_rng(0)
FOOTFALL, AREA = RANDOM.integers(400, 9000, N), RANDOM.integers(40, 900, N)
LAT, LON = (RANDOM.normal(middle, 0.04, N).round(6) for middle in (47.49, 19.05))
IDS = [f"S{row:02}" for row in range(N)]


def csv(**columns):
    return pd.DataFrame({"id": IDS, **columns, "footfall": FOOTFALL}).to_csv(index=False).encode()


def features(sites):
    return [column.name for column in sites.feature_columns]


def column(*cells):
    return [*cells] * (N // len(cells))


def with_rows(*rows, at=N):
    lines = [
        f"{key},{area},{footfall}" for key, area, footfall in zip(IDS, AREA, FOOTFALL, strict=True)
    ]
    return "\n".join(["id,area,footfall", *lines[:at], *rows, *lines[at:]]).encode()


@pytest.mark.parametrize(
    ("row", "at"),
    [
        (f"Kaikki,{AREA.sum()},{FOOTFALL.sum()}", N),
        (f"Chain,{AREA.mean():.1f},{FOOTFALL.mean():.0f}", N),
        (f"Whole estate,{AREA.sum()},{FOOTFALL.sum()}", 0),
        (f"North,{AREA[:9].sum()},{FOOTFALL[:9].sum()}", 9),
        (f",,{FOOTFALL[:9].sum()}", 9),
        ("Gewichtung,3,2", 0),
        ("w,0.6,0.4", N),
    ],
)
def test_a_row_that_is_no_site_is_left_out_and_can_be_brought_back(row, at):
    sites = read_sites(with_rows(row, at=at))
    assert list(sites.ids) == IDS
    assert codes(sites.messages) in (["total_rows"], ["weight_rows"])
    assert len(read_sites(with_rows(row, at=at), keep=at + 2, id=False)) == N + 1


def test_no_site_of_a_random_table_is_taken_for_a_total():
    for seed in range(30):
        random = np.random.default_rng(seed)
        cells = random.integers(
            0, random.choice([3, 10, 100, 5000], 4), (random.integers(4, 40), 4)
        )
        table = pd.DataFrame(cells, columns=list("abcd"))
        assert len(read_sites(table.to_csv(index=False).encode(), id=False)) == len(table)


@pytest.mark.parametrize("as_parquet", [False, True])
def test_rows_are_left_out_by_their_numbers(as_parquet):
    data = (
        pd.read_csv(io.BytesIO(csv())).to_parquet()
        if as_parquet
        else csv().replace(b"S01", b"\nS01")
    )
    assert list(read_sites(data, leave_out="3-4" if as_parquet else "5-6").ids) == IDS[:2] + IDS[4:]
    with refused("unknown_rows"):
        read_sites(data, leave_out=[99])
    with refused("bad_rows"):
        read_sites(data, leave_out="S01")


@pytest.mark.parametrize(
    "top",
    [
        "id,Einwohner,,Miete\n,2020,2025,",
        "id,Einwohner,Einwohner,Miete\n,2020,2025,",
        "Title\n\nid,Einwohner,,Miete\nid,2020,2025,Miete",
    ],
)
def test_two_heading_rows_are_joined(top):
    rows = [
        f"{key},{area},{area * 3 % 71},{rent}"
        for key, area, rent in zip(IDS, AREA, FOOTFALL, strict=True)
    ]
    data = "\n".join([top, *rows]).encode()
    last = top.count("\n") + 1
    for sites in (read_sites(data), read_sites(data, headings=f"{last - 1}-{last}")):
        assert features(sites) == ["Einwohner 2020", "Einwohner 2025", "Miete"]
        assert list(sites.ids) == IDS


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["2.901 €", "850 €"], [2901, 850]),
        (["2.901", "850"], [2901, 850]),
        (["450.000", "900"], [450000, 900]),
        (["1.234", "2"], [1.234, 2]),
        (["€ 2.901,-", "€ 3.417,-"], [2901, 3417]),
        (["12.901 €", "3.417 €"], [12901, 3417]),
        (["1,859 €", "1,799 €"], [1859, 1799]),
        (["£42 per sq ft", "£37.50 psf"], [42, 37.5]),
        (["18,50 €/m²/Monat", "9 €/m²"], [18.5, 9]),
        (["850k", "1.2m"], [850e3, 1.2e6]),
        (["1,5 Mio. €", "750 Tsd. €"], [1.5e6, 750e3]),
        (["$2.1bn", "$900M"], [2.1e9, 9e8]),
        (["35万", "1.2億"], [35e4, 1.2e8]),
        (["850 m", "120m"], [850, 120]),
        (["250,000+", "2,500-", *map(str, FOOTFALL[:22] * 9)], [250000, 2500]),
        (["<50", "120-", *map(str, FOOTFALL[:22])], [50, -120]),
    ],
)
def test_amounts_as_people_write_them(cells, values):
    assert_allclose(read_sites(csv(rent=column(*cells))).values("rent")[:2], values)


def test_one_column_can_have_its_own_decimal_mark():
    data = csv(rent=column("1.234", "2.345"), depth=column("1.234", "2.345"))
    sites = read_sites(data, decimal={"rent": ","})
    assert (sites.values("rent")[0], sites.values("depth")[0]) == (1234, 1.234)
    with refused("unknown_column"):
        read_sites(data, decimal={"rnet": ","})


@pytest.mark.parametrize("code", [-9999, -999.9, -99, -1, 99999, -666666666, -3.4028235e38, 777123])
def test_a_no_data_code_is_missing_until_the_user_says_otherwise(code):
    data = csv(height=[code, code, *AREA[2:]])
    sites = read_sites(data)
    assert_allclose(sites.values("height"), [np.nan, np.nan, *AREA[2:]])
    assert codes(sites.messages) == ["no_data_code"]
    assert sites.frame["height"][0] == code
    assert np.isnan(
        sites.with_role("height", "ignored").with_role("height", "numeric").values("height")[0]
    )
    assert read_sites(data, missing={"height": []}).values("height")[0] == pytest.approx(code)


def test_no_data_codes_reach_scales_and_new_sites():
    sites = read_sites(csv(view=[99, 99, *column(1, 2, 3, 4)[2:]], size=AREA), missing={"size": 0})
    assert sites.column("view").levels == ("1", "2", "3", "4")
    ranking = rank_sites(sites, good=IDS[:3], bad=IDS[-3:])
    new = pd.DataFrame({"view": [99, None], "size": [0, None], "footfall": 500})
    assert ranking.score(new).nunique() == 1


@pytest.mark.parametrize(
    "cells",
    [
        [0] * 20 + [1991, 2003, 1987, 2010],
        column(-1, 0, 1, 2),
        [99, *range(23)],
        [90000, *AREA[1:]],
    ],
)
def test_a_true_extreme_is_kept(cells):
    assert np.isfinite(read_sites(csv(x=cells)).values("x")).all()


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("Irányítószám", RANDOM.integers(1000, 1240, N)),
        ("郵便番号", [f"1{row:02}-00{row:02}" for row in range(N)]),
        ("a", [f"{row + 10}-{row * 7 + 100}" for row in range(N)]),
        ("b", [f"1{row:02} {row + 20}" for row in range(N)]),
        ("c", RANDOM.integers(3_610_000_000, 3_619_999_999, N)),
        ("d", RANDOM.integers(10_000, 99_999, N)),
        ("e", RANDOM.integers(12_000, 19_000, N) * 86_400_000),
        ("f", column("01.2024", "11.2019")),
        ("g", range(101, 101 + N)),
        ("CP", RANDOM.integers(28_001, 28_055, N)),
    ],
)
def test_codes_are_no_features_unless_the_user_wants_them(heading, cells):
    data = csv(**{heading: cells})
    assert features(read_sites(data)) == ["footfall"]
    assert heading in read_sites(data).notices[0]
    assert features(read_sites(data, roles={heading: "feature"})) == [heading, "footfall"]


def test_amounts_of_one_length_stay_and_are_asked_about_only_under_an_unknown_heading():
    amounts = RANDOM.integers(21_000, 38_000, N)
    sites = read_sites(csv(Kaufkraft=amounts, q=amounts + 1, r=amounts // 100 * 100))
    assert features(sites) == ["Kaufkraft", "q", "r", "footfall"]
    assert [(it.code, it.column) for it in sites.messages] == [("likely_amounts", "q")]


@pytest.mark.parametrize(
    ("store", "sales"),
    [
        ("Filiale", "Jahresumsatz"),
        ("Magasin", "Chiffre d'affaires"),
        ("店舗", "年間売上高"),
        ("q", "Выручка, руб"),
    ],
)
def test_store_numbers_and_sales_in_other_languages(store, sales):
    table = pd.DataFrame({store: range(1, N + 1), "Verkaufsfläche": AREA, sales: FOOTFALL})
    sites = read_sites(table.to_csv(index=False).encode())
    assert [it.role for it in sites.columns] == ["id", "numeric", "outcome"]


@pytest.mark.parametrize(
    "columns", [{"p": LAT, "q": LON}, {"Länge": LON, "Breite": LAT}, {"경도": LON, "위도": LAT}]
)
def test_fine_degrees_are_a_position_and_their_copies_no_features(columns):
    grid = {"u": (650_000 + (LON - 19) * 75_000).round(), "v": LAT + 0.001}
    sites = read_sites(csv(**columns, size=AREA, **grid))
    assert_allclose(sites.positions, np.column_stack([LAT, LON]))
    assert features(sites) == ["size", "footfall"]


def test_fine_measurements_are_no_position():
    sites = read_sites(csv(p=RANDOM.random(N), q=RANDOM.random(N), r=RANDOM.normal(0, 9, N)))
    assert not sites.has_positions
    assert not read_sites(csv(p=LAT, q=LON), roles={"p": "numeric"}).has_positions


def test_degrees_that_lost_their_point_are_asked_about():
    data = csv(lat=column("48.137.154", "48.140.001"), lon=column("11.576.124", "11.580.002"))
    with refused("decimals_lost", kind=OpenQuestionError) as asked:
        read_sites(data)
    [answer] = asked.value.choices.values()
    assert_allclose(read_sites(data, decimal=answer).positions[0], [48.137154, 11.576124])


@pytest.mark.parametrize(
    ("north", "east", "sign"), [("latitud", "longitud", -1), ("Breitengrad", "Längengrad", 1)]
)
def test_the_letter_o_follows_the_language(north, east, sign):
    sites = read_sites(csv(**{north: column("40°30'N"), east: column("3°45'O")}))
    assert_allclose(sites.positions[0], [40.5, sign * 3.75])
    assert "letter_o" in codes(sites.messages)


@pytest.mark.parametrize("named", [{}, {"lat": "Y", "lon": "X"}])
def test_x_is_the_northing_in_poland_unless_told_and_new_sites_follow(named):
    data = csv(X=486_786 + AREA - AREA[0], Y=637_231 + FOOTFALL - FOOTFALL[0])
    sites = read_sites(data, crs="EPSG:2180", **named)
    assert np.allclose(sites.positions[0], [52.23, 21.01], atol=1e-3) == (not named)
    assert ("x_is_northing" in codes(sites.messages)) == (not named)
    ranking = rank_sites(sites, good=IDS[:3], bad=IDS[-3:])
    assert_allclose(ranking.score(pd.read_csv(io.BytesIO(data))), ranking.scores)


@pytest.mark.parametrize(
    "bands",
    [
        ("10k-50k", "50k-500k", "500k-1M", "1M+"),
        ("500k-900k", "1M-2M"),
        ("0-15 min", "15-30 min", "1-2 hours"),
        ("bis 30 Min.", "1-2 Std.", "über 2 Std."),
        ("<500 m", "500 m - 1 km", "1-2 km", "2 km+"),
        ("6-12 months", "1-5 years"),
        ("10-50k", "50-100k"),
    ],
)
def test_bands_are_ordered_across_units(bands):
    assert known_order(bands[::-1]) == bands


@pytest.mark.parametrize(
    "bands", [("9-17", "8-20", "0-24"), ("22-6", "6-14"), ("1-2 foos", "5-9 bars")]
)
def test_bands_that_overlap_or_cannot_be_compared_have_no_order(bands):
    assert known_order(bands) is None


@pytest.mark.parametrize("yes", ["Yes", "Sim", "TRUE", "да"])
def test_a_blank_beside_yes_is_no(yes):
    assert list(read_sites(csv(drive=column(yes, ""))).values("drive")[:2]) == [1, 0]


POINTS = shapely.points(LON, LAT)


def geoparquet(cells, **about):
    geo = {"primary_column": "shape", "columns": {"shape": {"encoding": "WKB", **about}}}
    table = pa.table(
        {"id": IDS, "footfall": FOOTFALL, "shape": cells}, metadata={"geo": json.dumps(geo)}
    )
    pq.write_table(table, file := io.BytesIO())
    return file.getvalue()


def lines(before=""):
    rows = zip(IDS, FOOTFALL.tolist(), POINTS, strict=True)
    features = (
        {
            "type": "Feature",
            "properties": {"id": key, "footfall": count},
            "geometry": point.__geo_interface__,
        }
        for key, count, point in rows
    )
    return "".join(f"{before}{json.dumps(feature)}\n" for feature in features).encode()


def kml(balloon):
    marks = "".join(
        f"<Placemark><description><![CDATA[{balloon.format(key, count)}]]></description>"
        f"<Point><coordinates>{lon},{lat}</coordinates></Point></Placemark>"
        for key, count, lat, lon in zip(IDS, FOOTFALL, LAT, LON, strict=True)
    )
    return f"<kml>{marks}</kml>".encode()


@pytest.mark.parametrize(
    "make",
    [
        lambda: geoparquet(shapely.to_wkb(POINTS)),
        lambda: geoparquet(
            [{"x": x, "y": y} for x, y in zip(LON, LAT, strict=True)], encoding="point"
        ),
        lambda: FORMATS["geoparquet"].write(Unranked(read_sites(csv(lat=LAT, lon=LON)))),
        lambda: csv(g=shapely.to_wkb(POINTS, hex=True, byte_order=0)),
        lambda: csv(g=shapely.to_wkb(shapely.set_srid(POINTS, 4326), hex=True, include_srid=True)),
        lines,
        lambda: lines("\x1e"),
        lambda: kml(
            "<table><tr><th>id</th><td>{}</td></tr><tr><td>footfall</td><td>{}</td></tr></table>"
        ),
        lambda: kml("id: {}<br><b>footfall:</b> {}"),
    ],
)
def test_more_forms_of_shapes(make):
    sites = read_sites(make())
    assert (list(sites.ids), features(sites)) == (IDS, ["footfall"])
    assert_allclose(sites.values("footfall"), FOOTFALL)
    assert_allclose(sites.positions, np.column_stack([LAT, LON]))


def shapefile(folder, point, crs, drop="", cpg=None):
    names = np.array(["Łódź"], dtype=object)
    pyogrio.raw.write(
        folder / "a.shp",
        shapely.to_wkb([shapely.Point(point)]),
        [names],
        ["town"],
        geometry_type="Point",
        crs=crs,
        encoding="cp1250",
    )
    if cpg:
        (folder / "a.cpg").write_text(cpg)
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for part in folder.glob("a.*"):
            if part.suffix != drop:
                archive.write(part, part.name)
    return file.getvalue()


def test_a_gis_file_gets_the_same_check_of_its_system(tmp_path):
    data = shapefile(tmp_path, (385000, 6671000), "EPSG:3067", drop=".prj")
    with refused("crs_does_not_fit"):
        read_sites(data, crs="EPSG:27700")
    assert not read_sites(data, crs="none").has_positions
    data = shapefile(tmp_path, (24.94, 60.17), "EPSG:3067", cpg="ANSI 1250")
    with refused("crs_does_not_fit"):
        read_sites(data)
    sites = read_sites(data, crs="EPSG:4326")
    assert (sites.frame["town"][0], *sites.positions[0]) == ("Łódź", 60.17, 24.94)


def test_long_numbers_in_a_workbook_keep_their_digits():
    pd.DataFrame({"id": [1.0000000000001e16, 2e16], "rent": [1, 2]}).to_excel(
        file := io.BytesIO(), index=False
    )
    sites = read_sites(file.getvalue())
    assert (sites.keys[0], codes(sites.messages)) == ("10000000000001000", ["digits_cut"])
