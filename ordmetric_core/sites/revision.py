"""A revised table: giving it the roles of the one it replaces, and saying what has changed."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.errors import InputError
from ordmetric_core.reading.cells import holds_numbers, level_key, texts_of
from ordmetric_core.reading.schema import own_headings
from ordmetric_core.sites.columns import Column, Role
from ordmetric_core.sites.levels import (
    found_levels,
    known_order,
    level_numbers,
    plain_numbers,
    unknown_levels,
)
from ordmetric_core.sites.roles import TOP_RATING, column_as
from ordmetric_core.sites.table import Sites
from ordmetric_core.wording import listed, quoted

_MOST_NEW_LEVELS = 100


@dataclass(frozen=True)
class TableChanges:
    """How a revised table differs. Sites are given by id, and cells are counted in kept sites.

    The cells of features from layers only follow from the others, and are not counted.
    ``unplaced`` holds those new levels of ordinal columns whose place in the order is not known.
    """

    added: list[str]
    removed: list[str]
    changed_cells: dict[str, int]
    added_columns: list[Column]
    dropped_columns: list[Column]
    changed_roles: list[Column]
    new_levels: dict[str, list[str]]
    unplaced: dict[str, list[str]]


def id_column(sites: Sites) -> str:
    """The name of the column by which a revised table is matched."""
    if column := sites.column_for(Role.ID):
        return column.name
    fact = "This table has no id column, so the sites of a revised file cannot be matched to it."
    hint = 'Give a column the role "Site id", or open the revised file as a new project.'
    raise InputError(fact, hint, code="no_id_column")


def new_rows(old: Sites, new: Sites) -> Rows:
    """Where each old site stands in the new table, or -1."""
    if id_column(old) != getattr(new.column_for(Role.ID), "name", None):
        raise _lacks_ids(old)
    rows = new.keys.get_indexer(old.keys)
    if (rows < 0).all():
        ids = f"{_some_ids(new)} in place of {_some_ids(old)}"
        fact = f"The revised table shares no id with this one: it has {ids}."
        hint = "Restore the ids, or open the file as a new project."
        raise InputError(fact, hint, code="no_shared_ids")
    return rows


def carry_over(old: Sites, new: Sites) -> Sites:
    """`new` with the headings, roles and level orders of `old`, wherever its cells allow them."""
    new = _with_old_headings(old, new)
    if id_column(old) not in new.frame.columns:
        raise _lacks_ids(old)
    shared = [column for column in old.columns if column.name in new.frame.columns]
    return _oriented_like(old, with_roles_of(shared, new))


def with_roles_of(columns: Iterable[Column], sites: Sites) -> Sites:
    """`sites` with these columns' roles and levels, where its cells allow them."""
    kept = (carried_column(column, sites.cells(column.name)) for column in columns)
    return sites.with_columns(filter(None, kept))


def changes_between(old: Sites, new: Sites, rows: Rows | None = None) -> TableChanges:
    """What differs between a table and the result of `carry_over`."""
    rows = new_rows(old, new) if rows is None else rows
    pairs = [(old.column(c.name), c) for c in new.columns if c.name in old.frame.columns]
    counts = {c.name: _changed_cells(old, new, c.name, rows) for _, c in pairs if not c.origin}
    levels = {
        after.name: fresh
        for before, after in pairs
        if before.levels and (fresh := _fresh_levels(before, after.levels))
    }
    return TableChanges(
        added=list(new.keys.delete(rows[rows >= 0])),
        removed=list(old.keys[rows < 0]),
        changed_cells={name: count for name, count in counts.items() if count},
        added_columns=[c for c in new.columns if c.name not in old.frame.columns],
        dropped_columns=[c for c in old.columns if c.name not in new.frame.columns],
        changed_roles=[after for before, after in pairs if before.role is not after.role],
        new_levels=levels,
        unplaced={
            after.name: levels[after.name]
            for before, after in pairs
            if after.name in levels
            and after.role in (Role.ORDINAL, Role.OUTCOME)
            and not _extended_order(before, levels[after.name])
        },
    )


def _lacks_ids(old: Sites) -> InputError:
    name = id_column(old)
    fact = f"The revised table lacks the id column {quoted(name)}, by which sites are matched."
    hint = "Add that column, or open the file as a new project."
    return InputError(fact, hint, code="id_column_missing", column=name)


def _some_ids(sites: Sites) -> str:
    return listed(map(quoted, sites.keys[:2]))


def _with_old_headings(old: Sites, new: Sites) -> Sites:
    known = {own: name for name, own in own_headings(old.frame.columns, new.frame.columns).items()}
    names = [known.get(name, name) for name in new.frame.columns]
    columns = tuple(replace(c, name=name) for c, name in zip(new.columns, names, strict=True))
    return Sites(new.frame.set_axis(names, axis="columns"), columns, new.source_messages)


def carried_column(column: Column, cells: pd.Series) -> Column | None:
    """The column as it was, with any new levels. None if the cells no longer fit its role."""
    try:
        if not column.levels:
            fitting = column_as(cells, column.role) if cells.notna().any() else column
            return replace(fitting, missing=column.missing, order=column.order)
        if cells.nunique() > 3 * len(column.levels) + _MOST_NEW_LEVELS:
            if level_numbers(column) is None:
                return None
            return replace(column_as(cells, Role.NUMERIC), missing=column.missing)
        fresh = found_levels(pd.Series(unknown_levels(cells, column), dtype="str"))
        if not fresh:
            return column
        if longer := _counted_on(column, plain_numbers(fresh)):
            return longer
        if column.role in (Role.NOMINAL, Role.YES_NO):
            return column_as(cells, Role.NOMINAL)
    except InputError:
        return None
    return replace(column, levels=_extended_order(column, list(fresh)) or (*column.levels, *fresh))


def _counted_on(column: Column, fresh: Floats) -> Column | None:
    """A scale that counts in ones, with new numbers at their true distances from the others."""
    line = level_numbers(column)
    if line is None or (np.diff(line) != 1).any() or np.isnan(fresh).any():
        return None
    numbers = np.append(line, fresh)
    if (numbers % 1).any() or np.ptp(numbers) > max(TOP_RATING, 2 * len(line)):
        return replace(column, role=Role.NUMERIC, levels=())
    spelt = dict(zip(line.tolist(), column.levels, strict=True))
    steps = range(int(numbers.min()), int(numbers.max()) + 1)
    return replace(
        column, role=Role.ORDINAL, levels=tuple(spelt.get(step, str(step)) for step in steps)
    )


def _fresh_levels(column: Column, levels: tuple[str, ...]) -> list[str]:
    known = set(map(level_key, column.levels))
    return [level for level in levels if level_key(level) not in known]


def _extended_order(column: Column, fresh: list[str]) -> tuple[str, ...] | None:
    """A known scale places the new levels, if the user's order follows it up or down."""
    scale = known_order([*column.levels, *fresh]) or ()
    for order in (scale, scale[::-1]):
        if tuple(level for level in order if level not in fresh) == column.levels:
            return order
    return None


def _oriented_like(old: Sites, new: Sites) -> Sites:
    """Exchange latitude and longitude if that brings the kept sites back to where they were."""
    rows = new_rows(old, new)
    north, east = new.column_for(Role.LATITUDE), new.column_for(Role.LONGITUDE)
    if not (north and east):
        return new
    before = old.positions[rows >= 0]
    after = np.column_stack([new.values(north.name), new.values(east.name)])[rows[rows >= 0]]
    straight, crossed = (np.abs(before - way).sum(axis=1) for way in (after, after[:, ::-1]))
    if (crossed < straight).sum() <= (straight < crossed).sum():
        return new
    return new.with_columns([Column(north.name, east.role), Column(east.name, north.role)])


def _changed_cells(old: Sites, new: Sites, name: str, rows: Rows) -> int:
    was, now = np.flatnonzero(rows >= 0), rows[rows >= 0]
    before, after = old.frame[name], new.frame[name]
    if holds_numbers(before) and holds_numbers(after):
        first, second = (cells.to_numpy(float, na_value=np.nan) for cells in (before, after))
    elif old.column(name).role is new.column(name).role is Role.NUMERIC:
        first, second = old.values(name), new.values(name)
    else:
        return int((texts_of(before)[was] != texts_of(after)[now]).sum())
    # Saving a table again can change the last digits of its numbers.
    return int((~np.isclose(first[was], second[now], rtol=1e-13, atol=0, equal_nan=True)).sum())


def with_saved_roles(saved_columns: Iterable[Column], sites: Sites) -> Sites:
    """The table with these roles. Its other columns, but for id and name, are set aside."""
    own = {column.name: column for column in saved_columns}
    columns = []
    for column in sites.columns:
        saved = own.get(column.name)
        if column.role is Role.ID or (column.role is Role.NAME and saved is None):
            columns.append(column)
        elif saved is None:
            columns.append(Column(column.name, Role.IGNORED))
        elif saved == column:
            columns.append(saved)
        else:
            # A revised table may have brought new levels.
            columns.append(carried_column(saved, sites.frame[saved.name]) or saved)
    return sites.with_columns(columns)
