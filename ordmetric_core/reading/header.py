"""Which of a grid's first rows hold the headings, and what those call each column."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ordmetric_core.errors import InputError
from ordmetric_core.messages import Message
from ordmetric_core.reading.cells import level_key
from ordmetric_core.reading.schema import Schema
from ordmetric_core.wording import counted, listed, quoted

SAMPLE_ROWS_FOR_HEADER = 200
_MOST_ROWS_MOVED = 30
_PERIOD = re.compile(r"([0-3]?[0-9]\.){0,2}20[0-9]{2}(\.[01][0-9])?")
Grid = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Header:
    """`first` and `last` are places in the grid, from 0."""

    first: int
    last: int
    names: list[str]
    messages: list[Message]


def find_header(rows: Grid, schema: Schema) -> Header:
    if not any(map(_filled, rows)):
        hint = "Give it a row of headings and one row for each site."
        raise InputError("The file is empty.", hint, code="empty_file")
    if chosen := schema.headings or _rows_as_earlier(rows, schema.earlier):
        first, last = chosen[0] - 1, chosen[-1] - 1
        if last >= len(rows) or not any(map(_filled, rows[first : last + 1])):
            fact = f"There are no headings in row {last + 1}."
            hint = f"Name a filled row among the first {len(rows)}."
            raise InputError(fact, hint, code="no_such_heading_row")
    else:
        first = last = _likeliest_row(rows)
        if _is_second_row(rows, first + 1, _is_under_gaps(rows, first + 1)):
            last += 1
        elif first and _is_second_row(rows, first, _needs_the_row_above(rows, first)):
            first -= 1
        else:
            _check_words(rows[first])
    titles = [quoted(" ".join(_filled(row))) for row in rows[:first] if _filled(row)]
    fact = f"Left out {counted(len(titles), 'row')} above the headings: {listed(titles)}."
    notices = [Message(fact, code="title_rows")] if titles else []
    if last > first and not chosen:
        notices.append(Message("The headings take two rows, and were joined.", code="two_headings"))
    return Header(first, last, _joined(rows[first : last + 1]), notices)


def _rows_as_earlier(rows: Grid, earlier: Schema | None) -> tuple[int, ...]:
    """Where the user chose the heading rows, those that give the same headings now, from 1."""
    if not (earlier and earlier.headings):
        return ()
    known, depth = set(map(level_key, earlier.roles)), earlier.headings[-1] - earlier.headings[0]
    top = min(len(rows), earlier.headings[-1] + _MOST_ROWS_MOVED)
    names = {
        (first + 1, first + more + 1): _filled(_joined(rows[first : first + more + 1]))
        for more in sorted({0, depth})
        for first in range(top - more)
    }
    hits = {span: len(known.intersection(map(level_key, own))) for span, own in names.items()}
    best = max(hits, key=hits.__getitem__)
    return best if 2 * hits[best] > max(len(names[best]), 2) else ()


def _filled(row: Sequence[str]) -> list[str]:
    return [cell.strip() for cell in row if cell.strip()]


def _numbers(row: Sequence[str]) -> list[str]:
    return [cell for cell in _filled(row) if re.fullmatch(r"-?[0-9][0-9.,]*", cell)]


def _likeliest_row(rows: Grid) -> int:
    sizes = [len(_filled(row)) for row in rows]
    usual = np.percentile([size for size in sizes if size], 75, method="higher")
    place = next(place for place, size in enumerate(sizes) if size > usual / 2)
    # A row of group headings, or a title with its date, can be nearly as full as the headings.
    for below in range(place + 1, min(place + 6, len(rows) - 1)):
        if _numbers(rows[below]) and sizes[below] >= usual:
            break
        if sizes[below] > sizes[place] and not _numbers(rows[below]) and _numbers(rows[below + 1]):
            place = below
    return place


def _check_words(row: Sequence[str]) -> None:
    numbers = _numbers(row)
    if all(map(_PERIOD.fullmatch, numbers)) and len(set(numbers)) == len(numbers):
        return
    are_years_or_counts = all(map(str.isdigit, numbers)) and numbers == sorted(numbers, key=int)
    if len(numbers) >= max(2, len(_filled(row)) / 3) and not are_years_or_counts:
        fact = (
            f"The table starts with numbers, {quoted(', '.join(_filled(row)))}, where the "
            "headings should be."
        )
        raise InputError(fact, "Add a first row that names each column.", code="no_headings")


def _padded(rows: Grid) -> list[list[str]]:
    width = max(map(len, rows))
    return [[" ".join(cell.split()) for cell in row] + [""] * (width - len(row)) for row in rows]


def _is_under_gaps(rows: Grid, place: int) -> bool:
    """Whether this row fills a gap, or tells repeats apart, in the row above."""
    if place >= len(rows):
        return False
    top, low = _padded(rows[place - 1 : place + 1])
    return any(
        low[at] and low[at - 1] != low[at] and any(top[:at]) and top[at] in ("", top[at - 1])
        for at in range(1, len(top))
    )


def _needs_the_row_above(rows: Grid, place: int) -> bool:
    top, low = _padded(rows[place - 1 : place + 1])
    has_repeats = len(set(_filled(low))) < len(_filled(low))
    has_gaps = any(above and not below for above, below in zip(top, low, strict=True))
    # A heading that is merged down both rows stands in each of them.
    has_merged = any(above and above == below for above, below in zip(top, low, strict=True))
    is_incomplete = has_repeats or has_gaps or has_merged
    return len(_filled(top)) > 1 and is_incomplete and _is_under_gaps(rows, place)


def _is_second_row(rows: Grid, place: int, fits_above: bool) -> bool:
    """Whether the row holds words or years where the rows below hold other numbers."""
    if not fits_above or place + 1 >= len(rows):
        return False
    row, *below = _padded(rows[place : place + 21])
    over_numbers = [
        (cell, numbers)
        for cell, *cells in zip(row, *below, strict=True)
        if cell and len(numbers := _numbers(cells)) > len(_filled(cells)) / 2
    ]
    is_year = re.compile(r"(19|20)[0-9]{2}").fullmatch
    is_repeated = len(set(_numbers(row))) <= len(_numbers(row)) / 2 and not row[0]
    top, low = _padded(rows[place - 1 : place + 1])
    # A site has a name or an id of its own, which a heading that is merged down leaves no room for.
    is_merged_down = top[0] and low[0] in ("", top[0]) and all(it[0] for it in below if any(it))
    return bool(over_numbers) and all(
        not _numbers([cell])
        or is_repeated
        or is_merged_down
        or (is_year(cell) and not all(map(is_year, numbers)))
        for cell, numbers in over_numbers
    )


def _joined(rows: Grid) -> list[str]:
    """A group's heading holds for the columns to its right that have one only in a lower row."""
    *groups, names = _padded(rows)
    for group in reversed(groups):
        for at in range(1, len(names)):
            is_own = group[at - 1] == names[at - 1] or not names[at - 1]
            group[at] = group[at] or (group[at - 1] if names[at] and not is_own else "")
        names = [" ".join(dict.fromkeys(_filled(pair))) for pair in zip(group, names, strict=True)]
    return names
