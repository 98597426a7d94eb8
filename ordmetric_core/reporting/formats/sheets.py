"""Formatted sheets. Text is only ever written as text, so no cell can become a formula or link."""

import math
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from typing import Any

from ordmetric_core.ranking.marks import Verdict
from ordmetric_core.reporting.formats.sheet_columns import TEXT, SheetColumn
from ordmetric_core.reporting.palette import MARK_COLOURS

_INK, _RULE, _HIGHLIGHT = MARK_COLOURS[Verdict.GOOD], "#d9dee5", "#dcebf8"
_CELL = {"valign": "top", "bottom": 1, "bottom_color": _RULE}
_HEADING = {"bold": True, "font_color": "white", "bg_color": _INK, "text_wrap": True}
_ROWS_AT_ONCE = 5_000
_A4 = 9
# In characters: what a landscape page holds in print that can still be read, and what may stay
# in view while the rest scrolls.
_PAGE_WIDTH, _MOST_FROZEN = 215, 60
_LABEL_WIDTH, _TEXT_WIDTH = 26, 92
_LINE_HEIGHT, _TALLEST = 15, 409


class Sheets:
    """Adds sheets to an XlsxWriter workbook, row by row, as its low-memory mode needs."""

    def __init__(self, book: Any, title: str, footer: str) -> None:
        self._book, self._title, self._footer = book, title, footer

    def table(
        self,
        name: str,
        columns: Sequence[SheetColumn],
        frozen: int = 1,
        highlighted: Collection[int] = (),
    ) -> None:
        """The first ``frozen`` columns stay in view, and are repeated on each printed page."""
        sheet, count = self._sheet(name), len(columns[0].cells)
        widths = [column.width for column in columns]
        styles = []
        for place, column in enumerate(columns):
            is_text = column.number_format == TEXT
            side = {"align": "left" if is_text else "right", "indent": 1}
            style = _CELL | side | {"num_format": column.number_format, "text_wrap": column.wraps}
            styles.append([self._style(style), self._style(style, bg_color=_HIGHLIGHT)])
            sheet.set_column(place, place, widths[place])
            # On the right, a heading must keep clear of its filter button.
            heading = self._style(_HEADING | side, valign="vcenter", indent=1 if is_text else 2)
            sheet.write_string(0, place, column.heading, heading)
        lines = max(math.ceil(len(column.heading) / (column.width - 4)) for column in columns)
        sheet.set_row(0, min(_LINE_HEIGHT * lines + 9, _TALLEST))
        writers = {
            type(None): sheet.write_blank,
            str: sheet.write_string,
            bool: sheet.write_boolean,
        }
        for start in range(0, count, _ROWS_AT_ONCE):
            part = [column.values(slice(start, start + _ROWS_AT_ONCE)) for column in columns]
            for row, cells in enumerate(zip(*part, strict=True), start):
                is_lit = row in highlighted
                for place, cell in enumerate(cells):
                    other = (
                        sheet.write_datetime if isinstance(cell, datetime) else sheet.write_number
                    )
                    writers.get(type(cell), other)(row + 1, place, cell, styles[place][is_lit])

        frozen = frozen if sum(widths[:frozen]) <= _MOST_FROZEN else 1
        sheet.freeze_panes(1, frozen)
        sheet.autofilter(0, 0, count, len(columns) - 1)
        sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
        sheet.set_landscape()
        sheet.repeat_rows(0)
        sheet.repeat_columns(0, frozen - 1)
        repeated = sum(widths[:frozen])
        sheet.fit_to_pages(math.ceil((sum(widths) - repeated) / (_PAGE_WIDTH - repeated)) or 1, 0)

    def text(self, name: str, sections: Mapping[str, Sequence[tuple[str, str]]]) -> None:
        """Under each heading, rows of a label and its text."""
        sheet = self._sheet(name)
        sheet.set_column(0, 0, _LABEL_WIDTH)
        sheet.set_column(1, 1, _TEXT_WIDTH)
        sheet.fit_to_pages(1, 0)
        sheet.ignore_errors({"number_stored_as_text": "A1:B1048576"})
        sheet.write_string(0, 0, self._title, self._style({}, bold=True, font_size=16))
        body = _CELL | {"text_wrap": True, "num_format": TEXT}
        heading, label, plain = (
            self._style(_HEADING),
            self._style(body, bold=True),
            self._style(body),
        )
        row = 0
        for title, lines in sections.items():
            row += 2
            sheet.write_string(row, 0, title, heading)
            sheet.write_blank(row, 1, None, heading)
            for left, right in lines:
                row += 1
                sheet.write_string(row, 0, left, label)
                sheet.write_string(row, 1, right, plain)

    def _sheet(self, name: str) -> Any:
        sheet = self._book.add_worksheet(name)
        sheet.hide_gridlines(2)
        sheet.set_paper(_A4)
        sheet.set_margins(left=0.5, right=0.5)
        sheet.set_header(f"&L{_margin_text(self._title)}&R&A")
        sheet.set_footer(f"&L{self._footer}&RPage &P of &N")
        return sheet

    def _style(self, style: Mapping[str, Any], **changes: Any) -> Any:
        return self._book.add_format({**style, **changes})


def _margin_text(text: str) -> str:
    """An ampersand starts a code, and XlsxWriter takes "&G" for a picture even after another."""
    line = "".join(letter if letter.isprintable() else " " for letter in text[:70])
    return line.replace("&", "&&").replace("&G", "&\u200bG").replace("&[", "&\u200b[")
