"""A warning that bears on a figure reaches every deliverable that prints it."""

import io
import json
import re
from dataclasses import replace
from html import unescape
from zipfile import ZipFile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from PIL import Image
from pptx import Presentation
from pypdf import PdfReader

from ordmetric_core import Study, read_sites
from ordmetric_core.messages import Audience, Message
from ordmetric_core.progress import no_progress
from ordmetric_core.reporting.documents import DOCUMENTS
from ordmetric_core.reporting.lists.formats import FORMATS
from ordmetric_core.reporting.lists.listings import DeliveredList, ScoredList
from ordmetric_core.reporting.report.contents import Contents
from ordmetric_core.results.notices import Bearing, bearing, headline_in_brief
from tests.documents import part, report_of, words
from tests.markets import city
from tests.reporting.test_table_formats import READERS

HEADLINE = {
    *("stale_ranking", "mixed_units", "unread_cells", "sites_uncovered", "outcome_copy"),
    *("shortlist_unproven", "not_yet_thought_of"),
}
NEW = Message("A <b>new</b> fault.", "Use --cure on the Data page.", code="not_yet_thought_of")


@pytest.fixture(scope="module")
def study():
    town = city(noise=0.3)
    table = town.sites.assign(
        rent=[f"{'$' if row == 3 else '€'}{rent}" for row, rent in town.sites["rent"].items()],
        sqm=town.sites["sqm"].astype(str).mask(town.sites.index == 25, "on request"),
        footfall=town.sites["footfall"].mask(town.sites.index == 26),
        turnover=(town.sites["revenue"] / 1000).fillna(town.sites["sqm"] * 2),
    )
    table.loc[31, "lat"] += 0.5
    features = ["rent", "sqm", "footfall", "turnover"]
    study = Study(table.to_csv(index=False).encode(), id="id", features=features)
    study = study.learn_from("revenue").with_layer(town.homes, sum=["people"])
    study = study.with_market("people", reach=4000).with_shortlist(2)
    study = study.holding(study.ranking, is_stale=True)
    unproven = Message("The time ran out.", "A longer limit may help.", code="shortlist_unproven")
    return study.holding_picks(replace(study.picks, proven=False, messages=(unproven, NEW)))


def squeezed(text):
    return re.sub(r"\s", "", text)


def on_the_map(data):
    page = data.decode()
    return words(page[page.index("<aside>") : page.index("<details>")])


def on_the_sheet(data):
    rows = openpyxl.load_workbook(io.BytesIO(data))["Warnings"].values
    return " ".join(row[0] or "" for row in rows)


def in_the_record(ending, data):
    if ending == "geojson":
        record = json.loads(data)["ordmetric"]
    else:
        text = READERS[ending](data)[1]
        record = json.JSONDecoder().raw_decode(unescape(text[text.index("{") :]))[0]
    codes = {entry["code"] for entry in record["warnings"] if entry["bears_on"] == "headline"}
    assert codes >= HEADLINE
    return " ".join(entry["text"] for entry in record["warnings"])


def in_the_zip(data):
    archive = ZipFile(io.BytesIO(data))
    text = archive.read("warnings.txt").decode()
    assert Image.open(archive.open(archive.namelist()[0])).text["Warning"] == text.strip()
    return text


SEEN = {
    "html": lambda data: words(data.decode().partition("<main>")[2].partition("</main>")[0]),
    "pdf": lambda data: " ".join(page.extract_text() for page in PdfReader(io.BytesIO(data)).pages),
    "map.html": on_the_map,
    "zip": in_the_zip,
    "xlsx": on_the_sheet,
    "pptx": lambda data: " ".join(
        shape.text_frame.text
        for slide in Presentation(io.BytesIO(data)).slides
        for shape in slide.shapes
        if shape.has_text_frame
    ),
    "csv": lambda data: pd.read_csv(io.BytesIO(data))["warnings_for_all_rows"][0],
}
PRINTED = [pytest.param(ending, marks=pytest.mark.browser) for ending in ("pdf", "zip")]


@pytest.mark.parametrize("ending", [*FORMATS, *sorted(set(DOCUMENTS) - {"pdf", "zip"}), *PRINTED])
def test_every_deliverable_has_every_warning_in_the_clients_words(study, ending, tmp_path):
    study.export(path := tmp_path / f"client.{ending}")
    data = path.read_bytes()
    text = SEEN[ending](data) if ending in SEEN else in_the_record(ending, data)
    planted = [said for said in study.messages if said.code in {*HEADLINE, "empty_cells"}]
    assert {message.code for message in planted} == {*HEADLINE, "empty_cells"}
    for message in planted:
        assert squeezed(message.text(Audience.REPORT)) in squeezed(text), message.code
        assert not message.hint or squeezed(message.hint) not in squeezed(text)


def test_the_report_sorts_notices_by_their_bearing(study):
    page = report_of(study)
    places = {Bearing.HEADLINE: "summary", Bearing.DETAIL: "caveats", Bearing.NOTE: "method"}
    assert {bearing(message) for message in study.messages} == set(places)
    for message in study.messages:
        found = [name for name in places.values() if message.fact in part(page, name)]
        assert found == [places[bearing(message)]], message.code


@pytest.mark.parametrize("code", ["outcome_copy", "outcome_copy_set_aside", "repeated_stores"])
def test_what_changes_every_figure_leads_the_headline(code):
    messages = [*[NEW.after(f"{number}.") for number in range(9)], Message("Grave.", code=code)]
    assert headline_in_brief(messages, 70, "the report").startswith("Grave.")


def test_a_slide_shows_the_warnings_about_what_it_draws(shops, clicks):
    study = Study(shops[["id", "lat", "lon", "footfall"]]).with_marks(**clicks).with_shortlist(1)
    study = study.holding(study.ranking, is_stale=True)
    study = study.holding_picks(replace(study.picks, messages=(NEW,)))
    charts = Contents(study, no_progress).all_charts
    texts = {chart.key: chart.slide(study).layout.title.subtitle.text for chart in charts}
    assert all("ranking is stale" in text for text in texts.values())
    assert [key for key, text in texts.items() if "A &lt;b&gt;new" in text] == ["map", "chances"]


def test_warnings_that_do_not_fit_say_where_the_rest_are():
    many = [Message(f"Fault number {number}.", code="new") for number in range(9)]
    assert headline_in_brief(many[:2], 70, "the report") == "Fault number 0. Fault number 1."
    assert headline_in_brief(many, 70, "the report").endswith(
        "1.… See the report for all warnings."
    )


def test_a_csv_has_them_once_and_is_read_again_without_them(study):
    data = FORMATS["csv"].write(DeliveredList(study))
    table = pd.read_csv(io.BytesIO(data))
    assert list(table.columns[-2:]) == ["made_with", "warnings_for_all_rows"]
    assert np.flatnonzero(table["warnings_for_all_rows"].notna()).tolist() == [0]
    assert set(table["made_with"]) == {study.made_with}
    assert read_sites(data).column("warnings_for_all_rows").role == "ignored"


def test_the_workbook_warns_beside_the_total_and_gives_no_instruction(study):
    book = openpyxl.load_workbook(io.BytesIO(data := FORMATS["xlsx"].write(DeliveredList(study))))
    assert book.sheetnames[:2] == ["Shortlist", "Ranking"]
    assert re.search("network gains .* is stale", book["Shortlist"][1][-1].value)
    assert NEW.hint not in str(list(book["Method"].values))
    again = read_sites(data, sheet="Ranking")
    assert len(again) == 32 and not any("stale" in column.name for column in again.feature_columns)


def test_new_sites_have_their_own_warnings_and_the_models_but_not_the_shortlists(study):
    offers = study.sites.frame[20:23].assign(rent=["€1", "£2", "€3"])
    listing = ScoredList(study.score_new(offers), study)
    text = SEEN["csv"](FORMATS["csv"].write(listing))
    assert 'Among the new sites: Column "rent" mixes' in text and "is stale" in text
    assert NEW.fact not in text
