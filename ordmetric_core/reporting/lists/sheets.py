"""Formatted sheets. Text is only ever written as text, so no cell can become a formula or link."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from ordmetric_core.ranking.marks import Verdict
from ordmetric_core.reporting.figures.palette import MARK_COLOURS
from ordmetric_core.reporting.lists.sheet_columns import (
    TEXT,
    SheetColumn,
    shown_length,
    storable_text,
)

_INK, _RULE, _HIGHLIGHT = MARK_COLOURS[Verdict.GOOD], "#d9dee5", "#dcebf8"
CELL = {"valign": "top", "bottom": 1, "bottom_color": _RULE}
HEADING = {
    "bold": True,
    "font_color": "white",
    "bg_color": _INK,
    "text_wrap": True,
    "valign": "top",
}
_LEFT, _RIGHT = {"align": "left", "indent": 1}, {"align": "right"}
_ROWS_AT_ONCE = 5_000
_A4 = 9
# In characters: a landscape page at full size and in small print, and what stays in view at most.
_PAGE_WIDTH, _MOST_ON_A_PAGE, _MOST_FROZEN = 132, 220, 60
_LABEL_WIDTH, _TEXT_WIDTH = 28, 88
# Widths are counted in digits, and the letters of running text are narrower.
_LETTER_WIDTH = 0.87
_LINE_HEIGHT, _PADDING, _TALLEST = 15, 3, 405


class Sheets:
    """Adds sheets to an XlsxWriter workbook, row by row, as its low-memory mode needs.

    ``on_rows`` is told now and then how many rows of the current sheet are written.
    """

    def __init__(
        self, book: Any, title: str, footer: str, on_rows: Callable[[int], object]
    ) -> None:
        self._book, self._title, self._footer, self._on_rows = book, title, footer, on_rows

    def table(
        self,
        name: str,
        columns: Sequence[SheetColumn],
        frozen: int = 1,
        highlighted: Collection[int] = (),
        first_added: int = 0,
        remark: str = "",
    ) -> None:
        """The first ``frozen`` columns stay in view, and are repeated on each printed page.

        A table too wide for one page is printed with a new page from column ``first_added`` on.
        A ``remark`` stands to the right of the headings, where sorting and filters leave it alone.
        """
        sheet, widths = self.new_sheet(name), [column.width for column in columns]
        styles = []
        for place, column in enumerate(columns):
            side = _LEFT if column.number_format == TEXT else _RIGHT
            style = CELL | side | {"num_format": column.number_format, "text_wrap": column.wraps}
            styles.append([self.style(style), self.style(style, bg_color=_HIGHLIGHT)])
            sheet.set_column(place, place, widths[place])
            sheet.write_string(0, place, column.heading, self.style(HEADING | side))
        # A spare line keeps the filter buttons off the headings.
        height = _height([column.heading for column in columns], widths, spare=1)
        if remark:
            style = self.style(_LEFT, text_wrap=True, valign="top", italic=True, num_format=TEXT)
            sheet.set_column(len(columns), len(columns), _TEXT_WIDTH)
            sheet.write_string(0, len(columns), remark, style)
            height = max(height, _height([remark], [_TEXT_WIDTH]) + _PADDING)
        sheet.set_row(0, height)
        _write_rows(sheet, columns, styles, highlighted, self._on_rows)

        frozen = frozen if sum(widths[:frozen]) <= _MOST_FROZEN else 1
        sheet.freeze_panes(1, frozen)
        sheet.autofilter(0, 0, len(columns[0].cells), len(columns) - 1)
        _set_up_printing(sheet, widths, frozen, first_added)

    def text(self, name: str, sections: Mapping[str, Sequence[str | tuple[str, str]]]) -> Any:
        """A sheet with, under each heading, paragraphs, or rows of a label and its text."""
        sheet = self.new_sheet(name)
        sheet.set_column(0, 0, _LABEL_WIDTH)
        sheet.set_column(1, 1, _TEXT_WIDTH)
        sheet.fit_to_pages(1, 0)
        sheet.write_string(0, 0, self._title, self.style({}, bold=True, font_size=16))
        body = CELL | {"text_wrap": True, "num_format": TEXT}
        heading, label, plain = self.style(HEADING), self.style(body, bold=True), self.style(body)
        sheet.set_row(0, 2 * _LINE_HEIGHT)
        row = 0
        for title, lines in sections.items():
            if not lines:
                continue
            row += 2
            sheet.write_string(row, 0, title, heading)
            sheet.write_blank(row, 1, None, heading)
            for line in lines:
                row += 1
                if isinstance(line, str):
                    sheet.set_row(row, _height([line], [_LABEL_WIDTH + _TEXT_WIDTH]) + _PADDING)
                    sheet.merge_range(row, 0, row, 1, "", plain)
                    sheet.write_string(row, 0, storable_text(line, name), plain)
                else:
                    sheet.set_row(row, _height(line, [_LABEL_WIDTH, _TEXT_WIDTH]) + _PADDING)
                    sheet.write_string(row, 0, storable_text(line[0], name), label)
                    sheet.write_string(row, 1, storable_text(line[1], name), plain)
        return sheet

    def new_sheet(self, name: str) -> Any:
        sheet = self._book.add_worksheet(name)
        sheet.hide_gridlines(2)
        sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
        sheet.set_paper(_A4)
        sheet.set_margins(left=0.5, right=0.5)
        sheet.set_header(f"&L{_margin_text(self._title)}&R&A")
        sheet.set_footer(f"&L{self._footer}&RPage &P of &N")
        return sheet

    def style(self, style: Mapping[str, Any], **changes: Any) -> Any:
        return self._book.add_format({**style, **changes})


def _write_rows(
    sheet: Any,
    columns: Sequence[SheetColumn],
    styles: list[list[Any]],
    highlighted: Collection[int],
    on_rows: Callable[[int], object],
) -> None:
    writers = {
        type(None): sheet.write_blank,
        str: sheet.write_string,
        bool: sheet.write_boolean,
        int: sheet.write_number,
        float: sheet.write_number,
    }
    wrapped = [place for place, column in enumerate(columns) if column.wraps]
    widths = [columns[place].width for place in wrapped]
    for start in range(0, len(columns[0].cells), _ROWS_AT_ONCE):
        on_rows(start)
        part = [column.values(slice(start, start + _ROWS_AT_ONCE)) for column in columns]
        for row, cells in enumerate(zip(*part, strict=True), start):
            # Not every program that opens a workbook makes room for wrapped text.
            if (height := _height([cells[place] for place in wrapped], widths)) > _LINE_HEIGHT:
                sheet.set_row(row + 1, height)
            is_highlighted = row in highlighted
            for place, cell in enumerate(cells):
                write = writers.get(type(cell), sheet.write_datetime)
                write(row + 1, place, cell, styles[place][is_highlighted])


def _height(cells: Sequence[Any], widths: Sequence[int], spare: int = 0) -> int:
    lines = (
        sum(
            max(1, math.ceil(_LETTER_WIDTH * shown_length(line) / (width - 2)))
            for line in str(cell).split("\n")
        )
        for cell, width in zip(cells, widths, strict=True)
    )
    return min(_LINE_HEIGHT * (max(lines, default=1) + spare), _TALLEST)


def _set_up_printing(sheet: Any, widths: list[int], frozen: int, first_added: int) -> None:
    sheet.set_landscape()
    sheet.repeat_rows(0)
    if sum(widths) <= _MOST_ON_A_PAGE:
        sheet.fit_to_pages(1, 0)
        return
    repeated = sum(widths[:frozen])
    breaks, pages = [], [repeated]
    for place, width in enumerate(widths[frozen:], frozen):
        # A few columns that are left over share their page with the added ones.
        is_good_place = place == first_added and pages[-1] > _MOST_ON_A_PAGE / 3
        if is_good_place or pages[-1] + width > _MOST_ON_A_PAGE:
            breaks.append(place)
            pages.append(repeated)
        pages[-1] += width
    sheet.repeat_columns(0, frozen - 1)
    # Excel passes over page breaks when it is asked to fit a number of pages.
    sheet.set_v_pagebreaks(breaks)
    sheet.set_print_scale(min(100, 100 * _PAGE_WIDTH // max(pages)))


def _margin_text(text: str) -> str:
    """An ampersand starts a code, and XlsxWriter takes "&G" for a picture even after another."""
    line = "".join(letter if letter.isprintable() else " " for letter in text[:70])
    return line.replace("&", "&&").replace("&G", "&\u200bG").replace("&[", "&\u200b[")
