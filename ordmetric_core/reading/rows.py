"""The rows that the user left out or kept: found by number in their file, by content in others."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ordmetric_core.arrays import Mask, Rows
from ordmetric_core.reading.cells import texts_of
from ordmetric_core.reading.frames import Table
from ordmetric_core.reading.schema import ChosenRow, Schema, own_headings


def chosen_rows(frame: pd.DataFrame, numbers: Rows, schema: Schema) -> tuple[Mask, Mask]:
    """Which rows are to be left out, and which kept."""
    is_out, is_kept = np.isin(numbers, schema.leave_out), np.isin(numbers, schema.keep)
    earlier = schema.earlier
    if earlier and earlier.rows and (id := schema.replayed(frame.columns).id):
        ids, is_open = texts_of(frame[id]), ~is_out & ~is_kept
        for wanted, mask in ((False, is_out), (True, is_kept)):
            rows = [row for row in earlier.rows if row.is_kept == wanted]
            mask |= is_open & _found(frame, ids, str(earlier.id), rows)
    return is_out, is_kept


def remembered_rows(table: Table, id: str, earlier: Schema | None) -> Iterator[ChosenRow]:
    """The table's chosen rows, and those of earlier files that this one lacks."""
    own = own_headings([id], table.chosen.columns).get(id)
    keys = texts_of(table.chosen[own]) if own else pd.Index([], dtype="str")
    if len(keys):
        twins = keys.isin(texts_of(table.frame[own]))
        for number, key, is_shared in zip(table.chosen.index, keys, twins, strict=True):
            is_kept = number not in table.left_out
            has_twin, cells = bool(key and is_shared and not is_kept), {}
            if has_twin or not key:
                row = table.chosen.loc[number]
                cells = dict(zip(row.index, texts_of(row.astype(object)), strict=True))
            yield ChosenRow(cells | {id: key}, is_kept, has_twin)
    for gone in earlier.rows if earlier else ():
        if id in gone.cells and gone.cells[id] not in keys:
            yield gone


def _found(frame: pd.DataFrame, ids: pd.Index, id: str, rows: list[ChosenRow]) -> Mask:
    found = np.array(ids.isin([row.cells[id] for row in rows if len(row.cells) == 1]))
    for row in rows:
        if len(row.cells) == 1:
            continue
        places = np.flatnonzero((ids == row.cells[id]) & ~found)
        filled = {name: text for name, text in row.cells.items() if text}
        same = np.zeros(len(places))
        for name, own in own_headings(filled, frame.columns).items():
            same += texts_of(frame[own].iloc[places]) == filled[name]
        # A twin that now stands alone is the site. With no id, half of the cells must agree.
        is_there = len(places) > 1 if row.has_twin else (2 * same >= len(filled)).any()
        if is_there:
            found[places[same == same.max()][-1]] = True
    return found
