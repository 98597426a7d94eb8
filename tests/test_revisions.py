"""A schema is fitted once, and replayed on revised files, added tables and new sites."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pyproj
import pytest

from ordmetric_core import Study, read_sites
from ordmetric_core.cli import main
from ordmetric_core.features.layer_reading import read_layer
from ordmetric_core.features.layer_use import Layer
from ordmetric_core.geo.addresses import match_places
from ordmetric_core.reading.schema import Schema
from ordmetric_core.sites.found_positions import (
    address_texts,
    read_places,
    unplaced_rows,
    with_matches,
    with_positions,
)
from ordmetric_core.sites.revision import changes_between
from ordmetric_core.storage import format_1, stored_sites
from ordmetric_core.storage.library import Library
from ordmetric_core.storage.project import Project
from ordmetric_core.study import files as kept_files
from ordmetric_core.study import revising
from ordmetric_core.study.files import SiteFile, fitted_schema
from tests.codes import codes
from tests.layers import add_layer, change, study_of

CORRECTIONS = {"headings": "3-4", "leave_out": 10, "missing": {"Spaces": [], "Metro m": 0}}


def offers(count=20):
    rows = [
        [
            f"{n:04}",
            f"Shop {n}",
            60 + n / 100,
            24 + n / 70,
            f"€ {3 + n}.{n:03},50",
            f"1.{n:02}7",
            n * 37 % 900,
            n + 2,
        ]
        for n in range(1, count + 1)
    ]
    rows[2][6], rows[3][7], rows[5][1] = 0, 999, "Head office"
    return rows


def workbook(rows, titles=("Offers", None)):
    """Two rows of headings, merged across and down."""
    sheet = (book := openpyxl.Workbook()).active
    top = ["Site no", "Name", "Position", None, "Rent", None, "Metro", "Spaces"]
    low = [None, None, "Lat", "Lon", "per month", "charge", "m", None]
    for row in [*([title] for title in titles), top, low, *rows]:
        sheet.append(row)
    at = len(titles) + 1
    for cells in ("A{0}:A{1}", "B{0}:B{1}", "C{0}:D{0}", "E{0}:F{0}", "H{0}:H{1}"):
        sheet.merge_cells(cells.format(at, at + 1))
    book.save(file := io.BytesIO())
    return file.getvalue()


def csv(table):
    return table.to_csv(index=False).encode()


def saved(study):
    study.save(path := Library().new_path())
    return Project(path)


def revise(project, data, place=0):
    study = study_of(project)
    files = revising.stored_files(study)
    new = SiteFile(
        "new", data, Schema(earlier=revising.schema_for_revising(study, files, files[place]))
    )
    revision = revising.revised(study, files, revising.with_file(files, files[place], new))
    changes = changes_between(study.sites, revision.sites, revision.rows)
    said = list(revising.moved_sites(study.sites, revision))
    revising.apply_revision(project, revision)
    return changes, said


def add(project, data):
    study = study_of(project)
    files = revising.stored_files(study)
    new = SiteFile("extra.csv", data, Schema(earlier=fitted_schema(study)))
    revising.apply_revision(project, revising.rearranged(study, files, [*files, new]))
    return project.load_sites()


def test_merged_headings_are_joined_and_a_column_is_asked_about_once():
    sites = read_sites(workbook(offers()))
    names = ["Position Lat", "Position Lon", "Rent per month", "Rent charge", "Metro m", "Spaces"]
    assert list(sites.frame.columns[2:]) == names
    [question] = [note for note in sites.messages if note.column == "Rent charge"]
    assert (question.code, question.value) == ("ambiguous_numbers", ",")
    assert sites.values("Rent charge")[0] == 1017


@pytest.mark.parametrize("is_kept", [True, False])
@pytest.mark.parametrize("titles", [("Offers", None), ("Offers", "March", "Draft", None), ()])
def test_corrections_outlast_revisions_in_which_rows_move(titles, is_kept, monkeypatch):
    if not is_kept:
        monkeypatch.setattr(kept_files, "MOST_KEPT_BYTES", 0)
    project = saved(Study(workbook(offers()), **CORRECTIONS))
    rows = offers(21)
    rows[0][4], rows[5][6] = "€ 7.777,50", 123
    changes, _ = revise(project, workbook((rows[:6] + rows[7:])[::-1], titles))
    assert (changes.added, changes.removed) == (["0021"], ["0007"])
    assert changes.changed_cells == {"Rent per month": 1}
    assert not (changes.added_columns or changes.dropped_columns or changes.changed_roles)
    # The head office is still left out after a file that lacked it.
    revise(project, workbook(rows[:5] + rows[6:]))
    revise(project, workbook(rows))
    sites = project.load_sites()
    assert len(sites) == 20 and "0006" not in sites.keys
    assert sites.values("Spaces")[3] == 999 and np.isnan(sites.values("Metro m")[2])


def test_headings_that_only_the_user_could_find_are_found_again():
    table = b"id,rent,size\nkey,money,room\nA,1,5\nB,2,7\nC,4,6\n"
    project = saved(Study(table, headings="1-2", id="id key"))
    changes, _ = revise(project, b"March,,\n" + table)
    assert not any(vars(changes).values())


def test_a_project_that_took_only_the_lower_headings_keeps_them():
    schema = Schema(headings=4, missing={"m": 0}, decimal={"charge": ","})
    project = saved(Study.of_files([SiteFile("a.xlsx", workbook(offers()), schema)]))
    [table] = project.read().spec.tables
    project.update_spec(tables=[table.changed(reading={"headings": ()})])
    assert not any(vars(revise(project, workbook(offers()[::-1]))[0]).values())


def test_an_added_table_is_read_by_the_same_corrections():
    project = saved(Study(workbook(offers()), **CORRECTIONS))
    revise(project, workbook(offers()[::-1]))
    lines = [f"01{n:02},60.1,24.9,1.5{n:02},{n * 10},{999 if n == 1 else n}" for n in range(12)]
    headings = "site no,Position Lat,Position Lon,Rent charge,METRO M,Spaces"
    sites = add(project, "\n".join([headings, *lines]).encode())
    assert sites.keys[np.isnan(sites.values("Metro m"))].tolist() == ["0003", "0100"]
    assert sites.keys[sites.values("Spaces") == 999].tolist() == ["0004", "0101"]
    assert sites.values("Rent charge")[-1] == 1511
    assert codes(sites.messages).count("known_code") == 2


@pytest.mark.parametrize("form", ["csv", "parquet"])
def test_rows_with_no_id_of_their_own_stay_out(shops, form):
    def write(table):
        return csv(table) if form == "csv" else table.to_parquet(index=False)

    twin, nameless = shops[3:4].assign(name="Old entry"), shops[9:10].assign(id=None, name="Depot")
    first = 2 if form == "csv" else 1
    project = saved(Study(write(pd.concat([twin, nameless, shops])), leave_out=[first, first + 1]))
    for table in (pd.concat([shops, nameless.assign(footfall=1), twin])[::-1], shops):
        changes, _ = revise(project, write(table))
        assert not any(vars(changes).values())


def test_a_row_that_looks_like_a_total_is_still_kept(shops):
    table = pd.concat([shops, pd.DataFrame([{"id": "Total", "footfall": 12}])])
    project = saved(Study(csv(table), keep=62))
    assert revise(project, csv(table[1:]))[0].removed == ["S00"]


def test_the_encoding_is_kept_unless_the_file_is_utf8(shops):
    text = shops.assign(name="Łódź").to_csv(index=False)
    project = saved(Study(text.encode("cp1250"), encoding="cp1250"))
    for encoding in ("cp1250", "utf-8", "cp1250"):
        assert not revise(project, text.encode(encoding))[0].changed_cells


def test_the_system_and_the_axes_are_kept(shops):
    east, north = pyproj.Transformer.from_crs(4326, 28992).transform(shops["lat"], shops["lon"])
    table = shops.drop(columns=["lat", "lon"]).assign(x=north, y=east)
    project = saved(Study(csv(table), crs="EPSG:28992", lat="x", lon="y"))
    assert not any(vars(revise(project, csv(table[::-1]))[0]).values())
    sites = add(project, csv(table[:2].assign(id=["a", "b"])))
    np.testing.assert_allclose(sites.positions[-2:], shops[["lat", "lon"]][:2], atol=1e-6)


@pytest.mark.parametrize("way", ["python", "command", "batches"])
def test_new_sites_are_read_by_the_same_corrections(way, shops, clicks, tmp_path, capsys):
    table = shops.assign(footfall=(shops["footfall"] / 1000).map("{:.3f}".format))
    table.loc[5, "frontage"], table.loc[6, "vacancy"] = 0, 999
    choices = {"decimal": {"footfall": ","}, "missing": {"frontage": 0, "vacancy": []}}
    study = Study(csv(table), **choices).with_marks(**clicks)
    assert study.sites.values("footfall").tolist() == shops["footfall"].tolist()
    new = tmp_path / "new"
    new.write_bytes(table[:30].to_parquet() if way == "batches" else csv(table[:30]))
    if way == "python":
        scores = study.score(new)["score"]
    else:
        flags = ["--stream"] if way == "batches" else []
        assert main(["score", str(saved(study).path), str(new), *flags]) == 0
        scores = pd.read_csv(io.StringIO(capsys.readouterr().out))["score"]
    np.testing.assert_allclose(scores, study.ranking.values[:30])


def test_text_is_parsed_once_whatever_the_roles(shops, monkeypatch):
    sites = read_sites(csv(shops.assign(rent=shops["footfall"].map("€{:,.2f}".format))))
    sites.values("rent")[:] = 0
    monkeypatch.setattr("ordmetric_core.reading.numbers.parse_numbers", None)
    assert sites.with_role("frontage", "ignored").values("rent").tolist() == list(shops["footfall"])


@pytest.fixture
def addressed(shops, clicks):
    """Shops that were placed by address, and the last of them by hand."""
    table = shops.assign(address=[f"High Street {row}" for row in range(60)])
    places = csv(table[["address", "lat", "lon"]][:59])
    table = table.drop(columns=["lat", "lon"])
    project = saved(Study(csv(table)).with_marks(**clicks))
    sites = project.load_sites()
    texts = address_texts(sites, ["address"], rows := unplaced_rows(sites))
    matches = match_places(texts, *read_places(places, "places.csv"))
    project.change_columns(lambda now: with_matches(now, rows, texts, matches))
    place(project, 59, 52.35)
    return project, table


def place(project, row, lat):
    rows, position = np.array([row]), np.array([[lat, 4.9]])
    project.change_columns(lambda now: with_positions(now, rows, position, ["by hand"], [""]))


def test_a_site_with_another_address_does_not_keep_its_position(addressed):
    project, table = addressed
    before = project.load_sites().positions
    assert revise(project, csv(table[::-1]))[1] == []
    table.loc[[1, 2, 59], "address"] = ["High Street 14", "High Street 2b", "Low Road 1"]
    _, (anew, lost) = revise(project, csv(table))
    assert "(S01)" in anew and "(S59 and S02)" in lost
    expected = before.copy()
    expected[1], expected[[2, 59]] = before[14], np.nan
    np.testing.assert_array_equal(project.load_sites().positions, expected)


def test_new_sites_are_placed_by_their_addresses(addressed):
    project, table = addressed
    add_layer(project, read_layer(b"lat,lon,type\n52.31,4.9,cafe\n", "cafes.csv"))
    study = study_of(project)
    twin = study.score(csv(table[7:8].assign(id="new")))
    assert twin["score"].item() == pytest.approx(study.ranking.values[7])


def test_placing_is_undone_and_redone_also_after_a_revision(addressed):
    project, table = addressed
    place(project, 59, 52.36)
    revise(project, csv(table[::-1]))
    assert project.read().undoes == "placing 1 site"
    for expected in (52.35, np.nan):
        project.undo()
        np.testing.assert_equal(project.load_sites().positions[0, 0], expected)
    project.undo()
    assert list(project.load_sites().frame.columns) == list(table.columns)
    for _ in range(3):
        project.redo()
    sites = project.load_sites()
    assert sites.positions[0, 0] == 52.36 and not len(unplaced_rows(sites))


@pytest.mark.parametrize("is_format_1", [False, True])
def test_roles_stay_with_their_features_when_a_layer_goes(shops, is_format_1):
    project = saved(Study(shops))
    for name, kinds in (("rivals", ("cafe", "bakery")), ("partners", ("cafe", "gym"))):
        lines = [f"52.3{len(name) + n},4.9,{kind}" for n, kind in enumerate(kinds)]
        add_layer(
            project, read_layer("\n".join(["lat,lon,type", *lines]).encode(), name), name=name
        )
    aside = ["metres to nearest cafe", "gym in 1 sq km (partners)"]
    for name in aside:
        project.change_columns(lambda sites, name=name: sites.with_role(name, "ignored"))
    before = project.load_sites()
    if is_format_1:
        with project.changing() as database:
            facts = stored_sites.read_facts(database)
            settings = {"layers": facts["spec"]["layers"], "derived": before.derived}
            old = {"settings": settings, "columns": facts["columns"], "source_notices": []}
            stored_sites.write_facts(database, columns=format_1.facts(old)["columns"])
    change(project, lambda old: old.with_layers(old.layers[1:]))
    after = project.load_sites()
    assert after.derived == [name for name in before.derived if name.endswith("(partners)")]
    assert [name for name in after.derived if after.column(name).role == "ignored"] == aside[1:]
    pd.testing.assert_frame_equal(after.frame, before.frame[after.frame.columns])


def test_the_other_sheets_of_a_revised_workbook_are_offered(shops):
    def book(rent, rivals):
        with pd.ExcelWriter(file := io.BytesIO()) as writer:
            shops[:20].to_excel(writer, sheet_name="Stores", index=False)
            shops[20:40].assign(frontage=rent).to_excel(writer, sheet_name="Offers", index=False)
            shops[40:].to_excel(writer, sheet_name="Same", index=False)
            points = shops[["lat", "lon", "format", "view"]][:rivals]
            points.to_excel(writer, sheet_name="Rivals", index=False)
        return file.getvalue()

    data = book(5, 10)
    sheets = ("Stores", "Offers", "Same")
    study = Study.of_files([SiteFile("a.xlsx", data, Schema(sheet=name)) for name in sheets])
    rivals = read_layer(data, "a.xlsx", {"sheet": "Rivals", "category": "view"})
    project = saved(study.with_layer_data(Layer("Rivals", "a.xlsx"), rivals))
    study = study_of(project)
    files = revising.stored_files(study)
    schema = Schema(earlier=revising.schema_for_revising(study, files, files[0]))
    assert not list(revising.revised_layers(study, files[0], SiteFile("b.xlsx", data, schema)))
    new = SiteFile("b.xlsx", book(6, 60), schema)
    [(old, other)] = revising.revised_sheets(files, files[0], new)
    after = revising.with_file(revising.with_file(files, files[0], new), old, other)
    layers = list(revising.revised_layers(study, files[0], new))
    revising.apply_revision(project, revising.revised(study, files, after, layers))
    now = Study.open(project.path)
    assert set(now.sites.values("frontage")[20:40]) == {6}
    assert not now.sites.values("metres to nearest poor")[shops["view"] == "poor"].any()
    assert not project.read().has_outdated_features
