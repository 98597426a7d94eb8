"""The scorecard as a sheet whose formulas score a new site.

Users' text stands only in cells, as text. The formulas hold nothing but references.
"""

from typing import Any

import numpy as np

from ordmetric_core.evaluation.scorecard import Criterion, Scorecard
from ordmetric_core.reporting.lists.sheet_columns import TEXT, storable_text
from ordmetric_core.reporting.lists.sheets import CELL, HEADING, Sheets
from ordmetric_core.reporting.prose.scorecard import band_points, otherwise_label
from ordmetric_core.sites.columns import Role

_NAME = "Scorecard"
_HEADINGS = ("Feature", "This site", "Points", "Out of", "", "Feature", "Level", "From", "Points")
_WIDTHS = (30, 20, 9, 9, 3, 30, 24, 12, 9)
_FIRST_ROW = 5
_TYPED_IN = "#fff6d5"
# What a line shows for an answer that is not on its list, or no number.
_UNREAD = "?"


def add_scorecard(sheets: Sheets, card: Scorecard, use: str, example: list[float]) -> None:
    """The form on the left is filled in with ``example``: a value for each line.

    The points that it looks up stand on the right.
    """
    sheet, style = sheets.new_sheet(_NAME), sheets.style
    text, number = style(CELL, num_format=TEXT), style(CELL, align="right")
    typed = CELL | {"bg_color": _TYPED_IN, "align": "left"}
    earned = [_earned(line, value) for line, value in zip(card.lines, example, strict=True)]
    last = _FIRST_ROW + len(card.lines)
    # A long workbook is written row by row, so the two tables are gathered first.
    cells: list[tuple[int, int, Any, Any]] = []
    formulas = {}
    top = _FIRST_ROW
    for row, (line, value) in enumerate(zip(card.lines, example, strict=True), _FIRST_ROW):
        bands = _bands(line)
        cells += [(row, 0, line.column.title, text), (row, 3, line.weight, number)]
        cells.append((row, 1, _answer(line, value), style(typed, **_format_of(line))))
        formulas[row] = _formula(line, row + 1, top + 1, top + len(bands))
        sheet.data_validation(row, 1, row, 1, _validation(line, top + 1, top + len(bands)))
        bands.append((otherwise_label(line), None, line.otherwise))
        for at, (label, start, points) in enumerate(bands, top):
            cells += [(at, 5, line.column.title if at == top else None, text), (at, 6, label, text)]
            cells += [(at, 7, start, number), (at, 8, points, number)]
        top += len(bands)

    for place, width in enumerate(_WIDTHS):
        sheet.set_column(place, place, width)
    sheet.fit_to_pages(1, 0)
    large = style({}, bold=True, font_size=16)
    sheet.write_string(0, 0, _NAME, large)
    sheet.set_row(1, 48)
    advice = f"Type a site's values over the example in the yellow cells. {use}"
    sheet.merge_range(1, 0, 1, 6, advice, style({}, text_wrap=True, valign="top"))
    sheet.write_string(2, 0, "Total, out of 100", large)
    added = f"C{_FIRST_ROW + 1}:C{last}"
    total = f'=IF(COUNT({added})=ROWS({added}),SUM({added}),"{_UNREAD}")'
    sheet.write_formula(2, 2, total, large, sum(earned))
    for place, heading in enumerate(_HEADINGS):
        if heading:
            side = "right" if place in (2, 3, 7, 8) else "left"
            sheet.write_string(_FIRST_ROW - 1, place, heading, style(HEADING, align=side))
    for row, place, value, look in sorted(cells, key=lambda cell: cell[:2]):
        if isinstance(value, str):
            sheet.write_string(row, place, storable_text(value, _NAME), look)
        else:
            sheet.write(row, place, value, look)
        if place == 1:
            sheet.write_formula(row, 2, formulas[row], number, earned[row - _FIRST_ROW])


def _bands(line: Criterion) -> list[tuple[str, float | None, int]]:
    """Each band's name, the number that it starts from, and its points."""
    named = band_points(line)
    starts: list[float | None] = [None] * len(named)
    if line.cuts is not None:
        starts[1:] = line.cuts[line.points[1:] != line.points[:-1]].tolist()
    return [(name, start, points) for (name, points), start in zip(named, starts, strict=True)]


def _formula(line: Criterion, row: int, first: int, last: int) -> str:
    """Rows count from 1. Lookups by name would take * and ? in a level for wildcards."""
    answer, points, otherwise = f"B{row}", f"I{first}:I{last}", f"I{last + 1}"
    if line.cuts is not None:
        band = f"1+SUMPRODUCT(--(H{first + 1}:H{last}<={answer}))"
        found = f'IF(ISNUMBER({answer}),INDEX({points},{band}),"{_UNREAD}")'
    else:
        same = f"--EXACT(LOWER(TRIM(G{first}:G{last})),LOWER(TRIM({answer})))"
        unlisted = otherwise if line.column.role is Role.NOMINAL else f'"{_UNREAD}"'
        found = f"IF(SUMPRODUCT({same})=1,SUMPRODUCT({same},{points}),{unlisted})"
    return f'=IF(TRIM({answer})="",{otherwise},{found})'


def _validation(line: Criterion, first: int, last: int) -> dict[str, Any]:
    if line.cuts is not None:
        any_number = {"validate": "decimal", "criteria": ">", "value": -1e300}
        return any_number | {"error_message": "Type a number, or leave the cell empty."}
    is_closed = line.column.role is not Role.NOMINAL
    return {"validate": "list", "source": f"=$G${first}:$G${last}", "show_error": is_closed}


def _format_of(line: Criterion) -> dict[str, str]:
    """In a cell for text, a level such as 1-2 does not become a date."""
    return {"num_format": TEXT} if line.cuts is None else {}


def _answer(line: Criterion, value: float) -> str | float | None:
    if np.isnan(value):
        return None
    return line.column.levels[int(value)] if line.cuts is None else value


def _earned(line: Criterion, value: float) -> int:
    return int(line.score(np.array([value]))[0])
