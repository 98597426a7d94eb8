"""The deck, and the client's words in every document."""

import io

import pytest
from PIL import Image
from pptx import Presentation
from pptx.util import Inches

from ordmetric_core import InputError
from tests.documents import everything_in, make, report_of, words
from tests.markets import city


@pytest.fixture(scope="module")
def study():
    study = city(noise=0.2).study().with_costs(0.2, yearly=30_000, investment=90_000)
    return study.with_shortlist(2, aim="net-sales", close=["S03"]).with_delivery(
        labels={"sqm": "Floor <area>"},
        units={"sqm": "m²"},
        currency="€",
        recommendation="Start in the east & wait.",
    )


def deck_of(study):
    return Presentation(io.BytesIO(make("pptx", study)))


def texts(slide):
    found = [shape.text_frame.text for shape in slide.shapes if shape.has_text_frame]
    tables = [shape.table for shape in slide.shapes if shape.has_table]
    return " ".join([*found, *(cell.text for table in tables for cell in table.iter_cells())])


def test_the_deck_has_the_plan_as_text_tables_and_charts(study):
    slides, plan = list(deck_of(study).slides), study.shortlist()
    titles = [slide.shapes.title.text for slide in slides]
    assert {"Where", "The money", "How sure we are", "3. Close S03"} <= set(titles)
    assert [f"{n}. {id}" in titles for n, id in enumerate(plan.table.index, 1)] == [True, True]
    assert "Start in the east & wait." in texts(slides[1])
    (chart,) = (it.chart for it in slides[titles.index("The money")].shapes if it.has_chart)
    assert chart.series[0].values == pytest.approx(plan.priced.cash_flows, rel=0.01)


def test_labels_units_and_the_currency_hold_in_every_document(study):
    for text in (words(report_of(study)), " ".join(map(texts, deck_of(study).slides))):
        assert "Floor <area>" in text and " m²" in text and "€" in text
        assert "sqm" not in text


def test_sections_can_be_left_out(study):
    short = study.with_delivery(sections=["money"])
    assert not {"Where", "3. Close S03"} & {it.shapes.title.text for it in deck_of(short).slides}
    assert 'id="pick-1"' in report_of(study) and 'id="pick-1"' not in report_of(short)
    with pytest.raises(InputError, match="monee"):
        study.with_delivery(sections=["monee"])


def test_a_template_gives_its_look_but_none_of_its_slides(study, tmp_path):
    template = Presentation()
    template.slide_width, template.slide_height = Inches(11), Inches(8)
    template.slides.add_slide(template.slide_layouts[0]).shapes.title.text = "Another client"
    template.save(tmp_path / "ours.pptx")
    Image.new("RGB", (80, 20), "red").save(tmp_path / "logo.jpg")
    styled = study.with_delivery(logo=tmp_path / "logo.jpg", template=tmp_path / "ours.pptx")
    deck = deck_of(styled)
    assert deck.slide_width == Inches(11) and len(deck.slides) == len(deck_of(study).slides)
    assert b"Another client" not in everything_in(make("pptx", styled))
    assert all(it.left + it.width <= Inches(11) for slide in deck.slides for it in slide.shapes)
    with pytest.raises(InputError, match="template cannot be read"):
        study.with_delivery(template=tmp_path / "logo.jpg")
