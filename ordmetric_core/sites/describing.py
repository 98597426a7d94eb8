"""From a DataFrame to sites: the user's choices first, and guesses for the rest."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import compress
from typing import Any, Literal

import numpy as np
import pandas as pd

from ordmetric_core.errors import InputError
from ordmetric_core.geo.positions import holds_coordinates
from ordmetric_core.geo.systems import NO_MAP
from ordmetric_core.reading import headings
from ordmetric_core.reading.cells import as_text
from ordmetric_core.reading.frames import geometry_of, plain_cells, plain_frame, unique_headings
from ordmetric_core.reading.numbers import ambiguous_example, decimal_mark, numbers_of
from ordmetric_core.sites.columns import Column, Role
from ordmetric_core.sites.guessing import Guesses
from ordmetric_core.sites.levels import (
    level_key,
    level_numbers,
    off_scale,
    plain_numbers,
    unknown_levels,
)
from ordmetric_core.sites.no_data import code_notice, find_codes, without
from ordmetric_core.sites.placing import Placed, place_sites
from ordmetric_core.sites.roles import column_as, column_with_levels, feature_column
from ordmetric_core.sites.table import Sites
from ordmetric_core.wording import listed, quoted, unknown_column

IdChoice = str | Literal[False] | None
MissingValues = Mapping[str, object]
LevelOrders = Mapping[str, Iterable[object]]


def describe_sites(
    table: pd.DataFrame | Sites,
    *,
    id: IdChoice = None,
    lat: str | None = None,
    lon: str | None = None,
    features: Iterable[str] | None = None,
    ordinal: LevelOrders | None = None,
    outcome: str | None = None,
    crs: str | None = None,
    roles: Mapping[str, str] | None = None,
    missing: MissingValues | None = None,
    by_content: bool = False,
) -> Sites:
    """Give each column a role. What is not chosen here is guessed, or kept if `table` is a Sites.

    ``id=False`` numbers the rows from 1. `ordinal` maps columns to their levels, lowest first.
    `crs` is the system of projected coordinates, or "none" to go on without them. `roles`,
    `missing` and `by_content` are for a table that has just been read: see `read_sites`.
    """
    if isinstance(table, Sites) and all(
        choice is None for choice in (id, lat, lon, features, ordinal, outcome, crs)
    ):
        return table
    if (shapes := geometry_of(table)) is not None:
        from ordmetric_core.geo.layers import with_geometry_as_positions

        choices: dict[str, Any] = {
            "id": id,
            "lat": lat,
            "lon": lon,
            "features": features,
            "ordinal": ordinal,
        }
        placed_table, repairs = with_geometry_as_positions(table, shapes, crs)
        sites = describe_sites(
            placed_table, **choices, outcome=outcome, crs=NO_MAP, roles=roles, missing=missing
        )
        return replace(sites, source_messages=(*repairs, *sites.source_messages), shapes=shapes)
    frame = table.frame if isinstance(table, Sites) else plain_frame(table)
    codes = {} if isinstance(table, Sites) else _no_data_codes(frame, missing or {})
    given, frame = frame, _with_cells(frame, {n: without(frame[n], codes[n]) for n in codes})
    singles = {Role.OUTCOME: outcome, Role.ID: None if id is False else id}
    named = None
    if lat is not None and lon is not None:
        named = _find(frame, lat), _find(frame, lon)
    else:
        singles |= {Role.LATITUDE: lat, Role.LONGITUDE: lon}
    chosen = _chosen_columns(table, frame, singles, features, ordinal or {})
    own = {_find(frame, name): _role_named(role) for name, role in (roles or {}).items()}
    taken = {*(named or ()), *(column.name for column in chosen)}
    chosen += [_in_role(frame[name], role) for name, role in own.items() if name not in taken]
    asked_for = frozenset(column.name for column in chosen)
    is_open = not isinstance(table, Sites) or (crs is not None and not table.has_positions)
    placed = Placed(frame)
    if named or (is_open and lat is None and lon is None):
        placed = _placed_around(chosen, frame, named, crs, by_content)
    frame, notices = placed.frame, placed.notices
    chosen += placed.columns

    if isinstance(table, Sites):
        dropped = list(table.feature_columns) if features is not None else []
        dropped += [column for column in table.columns if id is False and column.role is Role.ID]
        added = [Column(name, Role.IGNORED) for name in frame.columns[len(table.columns) :]]
        is_converted = any(column.role is Role.LATITUDE for column in placed.columns)
        answered = [column.name for column in placed.columns if is_converted]
        notes = table.source_messages_without(answered)
        table = Sites(
            frame, (*table.columns, *added), notes, shapes=table.shapes, kept=table.kept | asked_for
        )
        sites = table.with_columns([*(Column(c.name, Role.IGNORED) for c in dropped), *chosen])
        # A notice from an old project has only its words in common with the same one made anew.
        unique = {str(message): message for message in (*sites.source_messages, *notices)}
        return replace(sites, source_messages=tuple(unique.values()))

    guesses = Guesses(frame, chosen, by_content)
    guesses.earlier_results(announce=features is None)
    guesses.coordinates()
    guesses.outcome(announce=features is None)
    if id is None:
        guesses.id(None if table.index.name is None else str(table.index.name))
    guesses.name()
    columns = guesses.rest(as_features=features is None)
    used = {it.name for it in columns if it.role.is_feature or it.role is Role.OUTCOME}
    guessed = [name for name in codes if name in used and name not in (missing or {})]
    notices += (*guesses.notices, *(code_notice(given[name], codes[name]) for name in guessed))
    columns = tuple(replace(column, missing=codes.get(column.name, ())) for column in columns)
    sites = Sites(_with_cells(frame, {name: given[name] for name in codes}), columns, notices)
    return replace(sites if id is False else _with_index_as_id(sites, table.index), kept=asked_for)


def conform(known: Sites, table: pd.DataFrame | Sites) -> Sites:
    """New rows with the roles, levels and coordinate system of `known`, and its features' order."""
    if (shapes := geometry_of(table)) is not None:
        from ordmetric_core.geo.layers import with_geometry_as_positions

        table, _ = with_geometry_as_positions(table, shapes, None)
    frame = _with_known_headings(known, table)
    for column in known.feature_columns:
        if column.role in (Role.ORDINAL, Role.YES_NO):
            _check_levels(frame[column.name], column)

    is_numbered = isinstance(table, Sites) and not table.column_for(Role.ID)
    placed_anew = (Role.LATITUDE, Role.LONGITUDE, *([Role.ID] if is_numbered else []))
    shared = [column for column in known.columns if column.name in frame.columns]
    chosen = [column for column in shared if column.role not in placed_anew]
    # What was guessed about the new table's columns no longer holds.
    notices = table.source_messages_without(table.frame.columns) if isinstance(table, Sites) else ()
    north, east = known.column_for(Role.LATITUDE), known.column_for(Role.LONGITUDE)
    named = (north.name, east.name) if north and east and {north, east} <= set(shared) else None
    if named and not holds_coordinates(frame[named[0]], frame[named[1]]):
        named = None
    # Degrees that a table holds as `known` does have been converted already.
    crs = None if named else known.source_crs
    if not named and (axes := known.source_axes) and set(axes) <= set(frame.columns):
        named = axes if holds_coordinates(*(frame[name] for name in axes)) else None
    taken = [column.name for column in chosen if column.role is not Role.IGNORED]
    placed = place_sites(frame, named, crs or NO_MAP, taken)
    frame = placed.frame
    notices += placed.notices
    unplaced = [Column(c.name, Role.IGNORED) for c in (north, east) if c and c in shared]

    guesses = Guesses(frame, [*chosen, *unplaced, *placed.columns])
    guesses.coordinates()
    if not is_numbered:
        guesses.id(None)
    guesses.name()
    sites = Sites(frame, guesses.rest(as_features=False), (*notices, *guesses.notices))
    sites = _with_known_decimal_marks(known, sites)
    return sites if isinstance(table, Sites) else _with_index_as_id(sites, table.index)


def _find(frame: pd.DataFrame, name: object) -> str:
    if str(name) not in frame.columns:
        raise unknown_column(str(name), list(frame.columns))
    return str(name)


def _no_data_codes(frame: pd.DataFrame, missing: MissingValues) -> dict[str, tuple[str, ...]]:
    axes = {name for pair in headings.coordinate_pairs(list(frame.columns)) for name in pair}
    codes = {
        str(name): find_codes(cells)
        for name, cells in frame.items()
        if name not in missing and name not in axes and not headings.id_likeness(str(name))
    }
    for name, given in missing.items():
        values = given if isinstance(given, list | tuple | set) else [given]
        texts = (as_text(value) for value in values if value is not None)
        codes[_find(frame, name)] = tuple(filter(None, texts))
    return {name: found for name, found in codes.items() if found}


def _with_cells(frame: pd.DataFrame, columns: Mapping[str, pd.Series]) -> pd.DataFrame:
    return pd.DataFrame(dict(frame) | dict(columns), copy=False) if columns else frame


def _role_named(name: str) -> Role | None:
    """None stands for a feature of the fitting kind."""
    if name != "feature" and name not in list(Role):
        hint = f"Give one of {listed(['feature', *Role])}."
        raise InputError(f"{quoted(name)} is no role.", hint, code="unknown_role")
    return None if name == "feature" else Role(name)


def _in_role(cells: pd.Series, role: Role | None) -> Column:
    return column_as(cells, role) if role else feature_column(cells)


def _placed_around(
    chosen: list[Column],
    frame: pd.DataFrame,
    named: tuple[str, str] | None,
    crs: str | None,
    by_content: bool,
) -> Placed:
    for column in chosen:
        if named and column.name in named:
            role = Role.LATITUDE if column.name == named[0] else Role.LONGITUDE
            raise _two_roles(column, role)
    return place_sites(frame, named, crs, {column.name for column in chosen}, by_content)


def _two_roles(column: Column, role: Role) -> InputError:
    other = "a feature" if column.role.is_feature else f"the {column.role}"
    fact = f'Column "{column.name}" cannot be both the {role} and {other}.'
    return InputError(fact, "Choose one of the two.", code="two_roles", column=column.name)


def _chosen_columns(
    table: pd.DataFrame | Sites,
    frame: pd.DataFrame,
    singles: Mapping[Role, str | None],
    features: Iterable[str] | None,
    ordinal: LevelOrders,
) -> list[Column]:
    ready = {c.name: c for c in table.feature_columns} if isinstance(table, Sites) else {}
    orders = {_find(frame, name): levels for name, levels in ordinal.items()}
    ready |= {name: column_with_levels(frame[name], Role.ORDINAL, orders[name]) for name in orders}
    wanted = orders if features is None else [features] if isinstance(features, str) else features
    names = [_find(frame, name) for name in wanted]
    chosen = {name: ready.get(name) or feature_column(frame[name]) for name in names}
    for role, choice in singles.items():
        if choice is None:
            continue
        name = _find(frame, choice)
        if role is Role.OUTCOME and name in orders and (features is None or name not in names):
            chosen[name] = replace(ready[name], role=role)
        elif name in chosen:
            raise _two_roles(chosen[name], role)
        else:
            chosen[name] = column_as(frame[name], role)
    return list(chosen.values())


def _with_index_as_id(sites: Sites, index: pd.Index) -> Sites:
    """Where no column holds ids, an index that does more than count the rows from 0 does."""
    if sites.column_for(Role.ID) or index.nlevels > 1 or not index.is_unique:
        return sites
    if index.name is None and index.equals(pd.RangeIndex(len(index))):
        return sites
    if index.name is not None and str(index.name) in sites.frame.columns:
        is_free = not sites.column(str(index.name)).role.is_feature
        return sites.with_role(str(index.name), Role.ID) if is_free else sites
    name = unique_headings([*sites.frame.columns, "id"])[-1]
    frame = sites.frame.copy(deep=False)
    frame.insert(0, name, plain_cells(pd.Series(index)))
    return Sites(frame, (Column(name, Role.ID), *sites.columns), sites.source_messages)


def _with_known_headings(known: Sites, table: pd.DataFrame | Sites) -> pd.DataFrame:
    """The new table with headings spelt as in `known`, and its features in that order."""
    frame = table.frame if isinstance(table, Sites) else plain_frame(table)
    spare = {level_key(name): name for name in frame.columns if name not in known.frame.columns}
    absent = [name for name in known.frame.columns if name not in frame.columns]
    frame = frame.rename(columns={spare[key]: n for n in absent if (key := level_key(n)) in spare})
    features = [column.name for column in known.feature_columns]
    if missing := [name for name in features if name not in frame.columns]:
        columns = f"column{'s' * (len(missing) > 1)} {listed(map(quoted, missing))}"
        fact = f"The new sites lack the {columns}, which the ranking uses."
        hint = "Add what is missing; cells may be left empty."
        raise InputError(fact, hint, code="missing_features")
    in_order = iter(features)
    return frame[[next(in_order) if name in features else name for name in frame.columns]]


def _check_levels(cells: pd.Series, column: Column) -> None:
    unknown, takes_numbers = unknown_levels(cells, column), level_numbers(column) is not None
    if takes_numbers:
        unknown = list(compress(unknown, np.isnan(plain_numbers(unknown))))
    if unknown:
        fact = (
            f'Column "{column.name}" of the new sites holds {listed(map(quoted, unknown))}, but '
            f"the ranking knows only the levels {', '.join(map(quoted, column.levels))}."
        )
        hint = f"Use {'a number' if takes_numbers else 'one of those'}, or leave the cell empty."
        raise InputError(fact, hint, code="unknown_levels", column=column.name)


def _with_known_decimal_marks(known: Sites, sites: Sites) -> Sites:
    """A few new rows may not show what 1,234 means. Where so, the known table decides."""
    numeric = [column.name for column in sites.feature_columns if column.role is Role.NUMERIC]
    unsure = [
        n for n in numeric if not _shown_mark(sites.frame[n]) and ambiguous_example(sites.frame[n])
    ]
    if not unsure:
        return sites
    # A column that shows another mark than it used to means a file from another locale.
    shared = [name for name in sites.frame.columns if name in known.frame.columns]
    pairs = {(_shown_mark(known.frame[name]), _shown_mark(sites.frame[name])) for name in shared}
    changed = "," if (".", ",") in pairs else "." if (",", ".") in pairs else None
    frame = sites.frame.copy(deep=False)
    for name in unsure:
        mark = changed or decimal_mark(known.frame[name]) or known.decimal_mark or "."
        values = numbers_of(frame[name], mark)
        if not np.array_equal(values, sites.values(name), equal_nan=True):
            frame[name] = values
    return replace(sites, frame=frame)


def _shown_mark(cells: pd.Series) -> str | None:
    return "." if cells.dtype.kind == "f" else decimal_mark(cells)


_SCALE_LENGTHS = range(3, 11)


def unordered_columns(sites: Sites) -> list[str]:
    """The columns with a few levels that may be a scale, but whose order is not known."""
    return [
        column.name
        for column in sites.feature_columns
        if column.role is Role.NOMINAL
        and len(column.levels) in _SCALE_LENGTHS
        and (off_scale(column.levels) or not headings.names_a_kind(column.name))
    ]
