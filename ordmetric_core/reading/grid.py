"""A grid of text, as people lay it out in a sheet, becomes a table with one site a row."""

import re

import numpy as np
import pandas as pd

from ordmetric_core.arrays import Mask
from ordmetric_core.errors import InputError
from ordmetric_core.messages import Message
from ordmetric_core.reading import words
from ordmetric_core.reading.cells import says_missing
from ordmetric_core.reading.frames import Table, first_words, unique_headings
from ordmetric_core.reading.header import Header
from ordmetric_core.reading.headings import coordinate_pairs, id_likeness, names_degrees
from ordmetric_core.reading.numbers import (
    decimal_mark,
    numbers_if_lossless,
    numbers_of,
    parse_numbers,
    settled,
    with_first_mark,
)
from ordmetric_core.reading.rows import chosen_rows
from ordmetric_core.reading.schema import Schema
from ordmetric_core.reading.totals import find_totals
from ordmetric_core.wording import counted, listed, quoted, unknown_column

_MOST_FOOTER_ROWS = 10
_ROWS_AT_AN_END, _ROWS_TO_COMPARE = 3, 30
_SAMPLE_ROWS = 2_000


def table_from_grid(
    header: Header, texts: list[pd.Series], schema: Schema, point_is_usual: bool
) -> Table:
    """The sites below the headings, with plain numbers stored as numbers, and notices.

    `texts` holds the columns, and is emptied on the way, to save memory.
    """
    names = unique_headings(header.names)
    columns = dict(zip(names, texts, strict=True))
    texts.clear()
    body = pd.DataFrame(columns, copy=False)
    numbers = np.arange(len(body)) + header.last + 2
    is_filled = np.column_stack([cells.str.strip().str.len() > 0 for _, cells in body.items()])
    is_written = is_filled.any(axis=1)
    is_dropped, is_kept = chosen_rows(body, numbers, schema)
    keep = is_written & ~is_dropped
    notices = list(header.messages)
    for kind, is_kind in _other_rows(header.names, body, is_filled, keep).items():
        if len(rows := np.flatnonzero(is_kind & ~is_kept)):
            starts = (quoted(body.iat[row, is_filled[row].argmax()]) for row in rows.tolist())
            verb = "was" if len(rows) == 1 else "were"
            fact = f"{counted(len(rows), f'{kind} row')} {verb} left out: {listed(starts)}."
            notices.append(Message(fact, code=f"{kind}_rows"))
            keep[rows] = False
    if not keep.any():
        fact = "The file has headings but no sites."
        raise InputError(fact, "Add one row for each site.", code="no_sites")
    if renamed := [new for old, new in zip(header.names, names, strict=True) if old and old != new]:
        fact = f"Repeated headings were renamed to {listed(map(quoted, renamed))}."
        notices.append(Message(fact, code="headings_renamed"))

    is_out = is_written & ~keep
    starts_of_rows = map(first_words, body.iloc[np.flatnonzero(is_out), :12].to_numpy())
    left_out = dict(zip(numbers[is_out].tolist(), starts_of_rows, strict=True))
    is_chosen = is_written & (is_dropped | is_kept)
    chosen = body[is_chosen].set_axis(numbers[is_chosen])
    del body
    for place, name in enumerate(names):
        if not (header.names[place] or is_filled[keep, place].any()):
            del columns[name]
        elif not keep.all():
            columns[name] = columns[name][keep].reset_index(drop=True)
    frame = typed_columns(columns, schema, point_is_usual)
    headings = tuple(range(header.first + 1, header.last + 2))
    return Table(
        frame, notices, rows=numbers[keep], headings=headings, left_out=left_out, chosen=chosen
    )


def typed_columns(
    columns: dict[str, pd.Series], schema: Schema, point_is_usual: bool
) -> pd.DataFrame:
    """The columns of text, which are replaced one by one, with plain numbers stored as numbers.

    With `point_is_usual`, 1.234 has a decimal point unless other cells show a decimal comma.
    """
    columns |= _settled(columns, schema)
    samples = (cells.iloc[:: max(1, len(cells) // _SAMPLE_ROWS)] for cells in columns.values())
    marks, earlier = set(map(decimal_mark, samples)), schema.replayed(columns)
    has_points = "," not in marks and (point_is_usual or "." in marks)
    for name in columns:
        columns[name] = numbers_if_lossless(
            columns[name],
            whole_only=holds_ids(name, schema.id or earlier.id),
            point_is_decimal=has_points and earlier.mark_of(name) != ",",
        )
    return pd.DataFrame(columns, copy=False)


def settle_decimals(frame: pd.DataFrame, schema: Schema) -> None:
    """Respell cells like 1,234 in place. A mark for the whole file spares ids and degrees."""
    for name, cells in _settled(dict(frame), schema).items():
        frame[name] = cells


def _settled(columns: dict[str, pd.Series], schema: Schema) -> dict[str, pd.Series]:
    headings = list(map(str, columns))
    # Degrees that lost their mark in an earlier file are likely to have lost it again.
    earlier = schema.replayed(headings).decimal
    marks = {name: mark for name, mark in earlier.items() if names_degrees(name)} | schema.decimal
    if not marks:
        return {}
    for name in sorted(marks.keys() - {"", *headings}):
        raise unknown_column(name, headings)
    coordinates = {name for pair in coordinate_pairs(headings) for name in pair}
    changed = {}
    for name, cells in columns.items():
        if not isinstance(cells.dtype, pd.StringDtype):
            continue
        if name in marks:
            respell = with_first_mark if names_degrees(name) else settled
            changed[name] = respell(cells, marks[name])
        elif "" in marks and name not in coordinates and not holds_ids(str(name), schema.id):
            changed[name] = settled(cells, marks[""])
    return changed


def holds_ids(name: str, id: object) -> bool:
    return name == id or id_likeness(name) > 1


def _other_rows(
    headings: list[str], body: pd.DataFrame, is_filled: Mask, keep: Mask
) -> dict[str, Mask]:
    """The rows that are no sites, by their kind."""
    if not keep.any():
        return {}
    is_heading = keep.copy()
    for place, heading in enumerate(headings):
        if is_heading.any():
            # Tidying is slow, and a row without the heading's first word needs none.
            cells, word = body.iloc[:, place], heading.lower().partition(" ")[0]
            is_heading &= cells.fillna("").str.lower().str.contains(word, regex=False).to_numpy()
            is_heading[is_heading] = _tidied(cells[is_heading]) == heading.lower()

    sizes = is_filled.sum(axis=1)
    is_alone = keep & (sizes == 1) & (np.median(sizes[keep]) > 2)
    is_text = is_alone.copy()
    is_text[is_alone] = ~is_filled[is_alone, 2:].any(axis=1)
    is_total = find_totals(body, is_filled, keep & ~is_heading & ~is_text)
    is_note = np.zeros(len(body), dtype=bool)
    for row in np.flatnonzero(keep)[: -_MOST_FOOTER_ROWS - 1 : -1].tolist():
        text = str(body.iat[row, is_filled[row].argmax()]).strip()
        is_total[row] |= is_alone[row] and words.starts_with(text, "cells", "total")
        is_note[row] = is_alone[row] and bool(re.search(r"\w:|\s.*\s|^[#*(]", text))
        if not (is_note[row] or is_total[row]):
            break

    is_weights = np.zeros(len(body), dtype=bool)
    rows = np.flatnonzero(keep & ~is_heading & ~is_total & ~is_note)
    for is_top, end in ((True, rows[:_ROWS_TO_COMPARE]), (False, rows[::-1][:_ROWS_TO_COMPARE])):
        ends = _EndRows(body.iloc[end])
        for place, row in enumerate(end[:_ROWS_AT_AN_END].tolist()):
            is_weights[row] |= ends.holds_weights(place)
            is_heading[row] |= ends.holds_directions(place) or (
                (is_top or ends.has_weights) and ends.holds_units(place)
            )
            if not (is_weights[row] or is_heading[row]):
                break
    kinds = {"total": is_total, "note": is_note & ~is_total}
    return kinds | {"heading": is_heading, "weight": is_weights}


def _tidied(cells: pd.Series) -> pd.Series:
    spaced = cells.fillna("").str.replace("[\\s\u00a0\ufeff]+", " ", regex=True)
    return spaced.str.strip().str.lower()


class _EndRows:
    """The rows at one end of a table, the outermost first."""

    def __init__(self, rows: pd.DataFrame) -> None:
        self.texts = rows.fillna("").to_numpy(dtype=object)
        cells = pd.Series(self.texts.ravel(), dtype="str")
        self.values = numbers_of(cells).reshape(self.texts.shape)
        self.has_weights = any(map(self.holds_weights, range(min(_ROWS_AT_AN_END, len(rows)))))

    def holds_units(self, place: int) -> bool:
        """Whether the row has words such as EUR or "max" where the others have numbers."""
        row = pd.Series(self.texts[place], dtype="str").str.strip()
        if len(self.texts) - place < 3 or row.str.fullmatch(r"-?[0-9][0-9.,]*").any():
            return False
        if len(row) > 2 and says_missing(row).all():
            return True
        is_numeric = np.isfinite(self.values[place + 1 :]).mean(axis=0) > 0.8
        units = row[is_numeric & ~says_missing(row)]
        is_enough = units.nunique() > (row.iloc[0] != "") or (self.has_weights and len(units) > 1)
        return bool(np.isnan(parse_numbers(units)).all() and is_enough)

    def holds_directions(self, place: int) -> bool:
        """As a decision matrix writes them: max and min, + and -, or under a label, 1 and -1."""
        row = pd.Series(self.texts[place], dtype="str").str.strip()
        is_numeric = (
            np.isfinite(self.values[_ROWS_AT_AN_END:]).sum(axis=0)
            > (len(self.texts) - _ROWS_AT_AN_END) / 2
        )
        cells = row[is_numeric & (row != "") & (row.index > 0)]
        is_labelled = words.starts_with(row.iloc[0], "cells", "direction")
        signs = {
            "+",
            "-",
            "\u2212",
            "\u2191",
            "\u2193",
            *(("1", "+1", "-1") if is_labelled else ()),
        }
        are_directions = all(
            it in signs or words.starts_with(it, "cells", "direction") for it in cells
        )
        return (
            len(self.texts) > _ROWS_AT_AN_END
            and len(cells) > 1
            and are_directions
            and (is_labelled or set(cells) != {"-"})
        )

    def holds_weights(self, place: int) -> bool:
        """Whether the row is a decision matrix's weights, which add up to a whole."""
        row, others = self.values[place], self.values[_ROWS_AT_AN_END:]
        is_given = np.isfinite(row) & np.isfinite(others).any(axis=0)
        if is_given.sum() < 2 or (row[is_given] < 0).any():
            return False
        label = str(self.texts[place, 0])
        if len(label.split()) < 3 and words.starts_with(label, "cells", "weight"):
            return True
        row, others = row[is_given], others[:, is_given]
        is_whole = np.isclose(row.sum(), [1, 100], rtol=0.011).any()
        is_apart = (row < np.nanmin(others, axis=0) / 2) | (row > np.nanmax(others, axis=0) * 2)
        return bool(is_whole and len(others) >= 3 and is_apart.mean() > 0.6)
