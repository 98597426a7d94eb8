"""Slides of real text, tables and charts, in a template's own fonts and colours."""

import io
import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import pandas as pd
from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import XL_CHART_TYPE, XL_LEGEND_POSITION, XL_TICK_LABEL_POSITION
from pptx.enum.dml import MSO_THEME_COLOR
from pptx.enum.shapes import MSO_SHAPE, PP_PLACEHOLDER
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.util import Emu, Inches, Pt

from ordmetric_core.reporting.figures.map_picture import MapPicture
from ordmetric_core.reporting.figures.palette import CONTRAST, INK

_WIDE = Inches(13.333), Inches(7.5)
_TITLES = (PP_PLACEHOLDER.TITLE, PP_PLACEHOLDER.CENTER_TITLE)
_FURNITURE = (PP_PLACEHOLDER.DATE, PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.SLIDE_NUMBER)
_WORDS = ("No.", "Action", "Site", "Store", "Profile", "Main reasons", "Measure")
# XML cannot hold these.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f]")


class Box(NamedTuple):
    """Shares of the room under a slide's title."""

    left: float
    top: float
    width: float
    height: float


class Line(NamedTuple):
    """A paragraph. Its size is in points on a slide that is 13.3 inches wide."""

    text: str
    size: float = 14
    is_bold: bool = False
    colour: str = ""


class Slides:
    """Adds to the slide that was begun last."""

    def __init__(self, template: bytes | None, logo: bytes | None, footer: str) -> None:
        self._deck: Any = Presentation(io.BytesIO(template) if template else None)
        self._logo, self._footer, self._is_own = logo, footer, template is None
        if self._is_own:
            self._restyle()
        self._width: int = self._deck.slide_width or _WIDE[0]
        self._height: int = self._deck.slide_height or _WIDE[1]
        self._scale = min(self._width / _WIDE[0], self._height / _WIDE[1])

    def _restyle(self) -> None:
        """The library's own template is narrow, and centres large titles."""
        deck: Any = self._deck
        stretch, (deck.slide_width, deck.slide_height) = _WIDE[0] / deck.slide_width, _WIDE
        for owner in (deck.slide_master, *deck.slide_layouts):
            for offset in owner.element.xpath(".//p:sp//a:xfrm/*"):
                for key in {"x", "cx"} & set(offset.attrib):
                    offset.set(key, str(int(int(offset.get(key)) * stretch)))
        title = deck.slide_master.placeholders[0]
        title.left, title.top, title.width, title.height = map(Inches, (0.5, 0.3, 10.9, 0.85))
        style = deck.slide_master.element.xpath(".//p:titleStyle/a:lvl1pPr")[0]
        style.set("algn", "l")
        style[-1].attrib.update({"sz": "2600", "b": "1"})
        style[-1].xpath(".//*[local-name()='schemeClr']")[0].set("val", "tx2")

    def _layout(self, is_cover: bool) -> Any:
        """The cover's, or else the one with a title high up and least beside it."""

        def merit(layout: Any) -> tuple[bool, bool, int]:
            parts = {it.placeholder_format.type: it for it in layout.placeholders}
            titles = [parts[it] for it in _TITLES if it in parts]
            is_high = bool(titles) and (titles[0].top or 0) < self._height / 4
            fits = PP_PLACEHOLDER.CENTER_TITLE in parts if is_cover else is_high
            return (
                fits,
                bool(titles),
                -sum(it.placeholder_format.type not in _FURNITURE for it in layout.placeholders),
            )

        return max(self._deck.slide_layouts, key=merit)

    def begin(self, title: str, subtitle: str | None = None) -> None:
        """With a subtitle, it is the cover."""
        slide = self._slide = self._deck.slides.add_slide(self._layout(subtitle is not None))
        top, width, height = 0.16 * self._height, self._width, self._height
        for part in list(slide.placeholders):
            if part.placeholder_format.type in _TITLES:
                part.text = _CONTROLS.sub(" ", title)
                top = max(top, min(part.top + part.height, 0.3 * height))
                if subtitle is None and (len(title) > 60 or not self._is_own):
                    part.text_frame.paragraphs[0].font.size = self._points(
                        20 if len(title) > 60 else 26
                    )
                elif subtitle is not None and self._is_own:
                    part.text_frame.paragraphs[0].font.size = Pt(40)
            elif subtitle and part.placeholder_format.type == PP_PLACEHOLDER.SUBTITLE:
                part.text, subtitle = _CONTROLS.sub(" ", subtitle), ""
                if self._is_own:
                    own = slide.shapes.title
                    part.left, part.top, part.width, part.height = (
                        own.left,
                        own.top + own.height,
                        own.width,
                        Inches(1.5),
                    )
                    for paragraph in part.text_frame.paragraphs:
                        paragraph.alignment, paragraph.font.size = PP_ALIGN.LEFT, Pt(20)
            else:
                part.element.getparent().remove(part.element)
        self._room = 0.04 * width, top, 0.92 * width, 0.92 * height - top
        if slide.shapes.title is None:
            self.text(Box(0, -0.16, 0.85, 0.15), [Line(title, 26, True)])
        if subtitle:
            self.text(Box(0, 0.7, 1, 0.2), [Line(subtitle, 18)])
        if self._logo:
            logo = slide.shapes.add_picture(io.BytesIO(self._logo), 0, int(0.04 * height))
            shrink = min(0.1 * width / logo.width, 0.09 * height / logo.height) * (
                1 if subtitle is None else 2
            )
            logo.width, logo.height = int(logo.width * shrink), int(logo.height * shrink)
            logo.left = int(0.96 * width) - logo.width
        if subtitle is None:
            self.text(
                Box(0, 1.02, 1, 0.05), [Line(f"{len(self._deck.slides)} · {self._footer}", 9)]
            )

    def _place(self, box: Box) -> tuple[Emu, ...]:
        left, top, width, height = self._room
        parts = (
            left + box.left * width,
            top + box.top * height,
            box.width * width,
            box.height * height,
        )
        return tuple(Emu(int(part)) for part in parts)

    def _points(self, size: float) -> Pt:
        return Pt(round(2 * size * self._scale) / 2)

    def _write(
        self, frame: Any, lines: Iterable[Line], gap: float = 0, align: Any = PP_ALIGN.LEFT
    ) -> None:
        frame.word_wrap = True
        for place, line in enumerate(it for it in lines if it.text):
            paragraph = frame.add_paragraph() if place else frame.paragraphs[0]
            paragraph.text, paragraph.alignment, paragraph.space_after = (
                _CONTROLS.sub(" ", line.text),
                align,
                Pt(gap),
            )
            for run in paragraph.runs:
                run.font.size, run.font.bold = self._points(line.size), line.is_bold
                if line.colour == "text":
                    run.font.color.theme_color = MSO_THEME_COLOR.TEXT_1
                elif line.colour:
                    run.font.color.rgb = RGBColor.from_string(line.colour[1:])

    def text(self, box: Box, lines: Sequence[Line], gap: float = 7) -> None:
        """A long text gets smaller type."""
        letters = sum((len(it.text) + 60) * it.size**2 for it in lines if it.text)
        shrink = min(max(480_000 * box.width * box.height / max(letters, 1), 0.3), 1) ** 0.5
        frame = self._slide.shapes.add_textbox(*self._place(box)).text_frame
        self._write(frame, (it._replace(size=it.size * shrink) for it in lines), gap)

    def cards(self, box: Box, cards: Sequence[tuple[str, str]]) -> None:
        for place, (value, label) in enumerate(cards):
            width = box.width / len(cards)
            own = Box(box.left + place * width, box.top, width - 0.01, box.height)
            shape = self._slide.shapes.add_shape(MSO_SHAPE.RECTANGLE, *self._place(own))
            shape.fill.solid()
            shape.fill.fore_color.theme_color, shape.fill.fore_color.brightness = (
                MSO_THEME_COLOR.BACKGROUND_1,
                -0.05,
            )
            shape.line.fill.background()
            shape.shadow.inherit, shape.text_frame.vertical_anchor = False, MSO_ANCHOR.MIDDLE
            self._write(
                shape.text_frame, [Line(value, 22, True, "text"), Line(label, 11, False, "text")]
            )

    def table(self, box: Box, table: pd.DataFrame, size: float = 12) -> None:
        """Rows are as low as their text allows."""
        left, top, width, _ = self._place(box)
        rows = [list(table.columns), *table.astype(str).to_numpy().tolist()]
        grid = self._slide.shapes.add_table(
            len(rows), len(rows[0]), left, top, width, len(rows) * self._points(2 * size)
        ).table
        lengths = [
            min(
                max(
                    len(part)
                    for it in cells[1:] + tuple(cells[0].split())
                    for part in it.split("\n")
                ),
                45,
            )
            + 4
            for cells in zip(*rows, strict=True)
        ]
        for column, length in zip(grid.columns, lengths, strict=True):
            column.width = int(width * length / sum(lengths))
        for number, (row, texts) in enumerate(zip(grid.rows, rows, strict=True)):
            for cell, text, name in zip(row.cells, texts, rows[0], strict=True):
                first, _, second = text.partition("\n")
                cell.margin_top = cell.margin_bottom = Pt(2)
                cell.vertical_anchor = MSO_ANCHOR.MIDDLE
                lines = [Line(first or " ", size, not number), Line(second, size - 2)]
                self._write(
                    cell.text_frame,
                    lines,
                    align=PP_ALIGN.LEFT if name in _WORDS else PP_ALIGN.RIGHT,
                )

    def bars(
        self, box: Box, title: str, table: pd.DataFrame, number_format: str, is_upright: bool
    ) -> None:
        """A series for each column. A lone one is coloured by sign, and shows its values."""
        data = CategoryChartData(number_format=number_format)
        data.categories = [_CONTROLS.sub(" ", str(it)) for it in table.index]
        for name, values in table.items():
            data.add_series(name, values.tolist())
        kind = XL_CHART_TYPE.COLUMN_CLUSTERED if is_upright else XL_CHART_TYPE.BAR_CLUSTERED
        chart = self._slide.shapes.add_chart(kind, *self._place(box), data).chart
        chart.font.size, is_lone = self._points(10), len(table.columns) == 1
        chart.has_title, chart.has_legend = True, not is_lone
        self._write(chart.chart_title.text_frame, [Line(title, 12, True)])
        chart.category_axis.tick_label_position = XL_TICK_LABEL_POSITION.LOW
        chart.category_axis.reverse_order = not is_upright
        chart.value_axis.visible, chart.value_axis.has_major_gridlines = not is_lone, False
        plot = chart.plots[0]
        plot.gap_width, plot.vary_by_categories = 50, False
        for series in plot.series:
            series.invert_if_negative = False
        if not is_lone:
            chart.value_axis.tick_labels.number_format = number_format
            chart.value_axis.tick_labels.number_format_is_linked = False
            plot.series[1].format.fill.solid()
            plot.series[1].format.fill.fore_color.rgb = RGBColor.from_string("AAB4C0")
            chart.legend.position, chart.legend.include_in_layout = XL_LEGEND_POSITION.BOTTOM, False
            return
        plot.has_data_labels = plot.data_labels.show_value = True
        plot.data_labels.font.size = self._points(10)
        plot.data_labels._element.xpath(".//a:bodyPr")[0].set("wrap", "none")
        # The labels need room beside the bars.
        low, high = min(table.to_numpy().min(), 0), max(table.to_numpy().max(), 0)
        if spare := 0.3 * (high - low):
            chart.value_axis.minimum_scale = float(low and low - spare)
            chart.value_axis.maximum_scale = float(high and high + spare)
        for place, value in enumerate(table.iloc[:, 0]):
            if value < 0:
                point = plot.series[0].points[place]
                point.format.fill.solid()
                point.format.fill.fore_color.rgb = RGBColor.from_string(CONTRAST[1:])
                # Or PowerPoint would draw it white.
                own = plot.series[0]._element.xpath("c:dPt")[-1]
                own.insert(
                    1, own.makeelement(own.tag.replace("dPt", "invertIfNegative"), {"val": "0"})
                )

    def shape_of(self, box: Box, height: int) -> tuple[int, int]:
        """The pixels of a map that fills the box."""
        _, _, width, own = self._place(box)
        return round(height * width / own), height

    def map(self, box: Box, picture: MapPicture, legend: Box) -> None:
        """The drawing is a picture. Its numbers, names and legend are text."""
        shapes, (left, top, width, height) = self._slide.shapes, self._place(box)
        shapes.add_picture(io.BytesIO(picture.png), left, top, width, height)
        for text in picture.texts:
            size = self._points(6 * len(text.text) + 10), self._points(17)
            corner = (
                int(left + text.x * width - size[0] / 2),
                int(top + text.y * height - size[1] / 2),
            )
            frame = (shape := shapes.add_textbox(*corner, *size)).text_frame
            frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = 0
            frame.vertical_anchor = MSO_ANCHOR.MIDDLE
            if text.is_badge:
                shape.fill.solid()
                shape.fill.fore_color.rgb = RGBColor.from_string(INK[1:])
            line = (
                Line(text.text, 11, True, "#ffffff")
                if text.is_badge
                else Line(text.text, 8, False, "#5f6b7a")
            )
            self._write(frame, [line], align=PP_ALIGN.CENTER)
        frame = shapes.add_textbox(*self._place(legend)).text_frame
        frame.word_wrap, is_row = True, legend.width > legend.height
        for place, (name, colour, is_area) in enumerate(picture.legend):
            paragraph = frame.add_paragraph() if place and not is_row else frame.paragraphs[0]
            for words, own in (("■\u00a0" if is_area else "●\u00a0", colour), (f"{name}   ", "")):
                if own or words[0] not in "■●":
                    run = paragraph.add_run()
                    run.text, run.font.size, run.font.bold = (
                        words,
                        self._points(9 if is_row else 12),
                        not colour,
                    )
                    if own:
                        run.font.color.rgb = RGBColor.from_string(own[1:])

    def to_bytes(self, title: str, made_with: str) -> bytes:
        about = self._deck.core_properties
        about.title, about.comments, about.author, about.last_modified_by = (
            _CONTROLS.sub(" ", title)[:255],
            made_with,
            "",
            "",
        )
        self._deck.save(file := io.BytesIO())
        return file.getvalue()
