"""From a DataFrame to sites: the user's choices, then an earlier table's, and then guesses."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import compress
from typing import Any, Literal

import numpy as np
import pandas as pd

from ordmetric_core.errors import InputError
from ordmetric_core.geo.systems import NO_MAP
from ordmetric_core.reading import headings
from ordmetric_core.reading.frames import geometry_of, plain_cells, plain_frame, unique_headings
from ordmetric_core.reading.numbers import (
    ambiguous_example,
    decimal_mark,
    likely_mark,
    settled,
    table_decimal_mark,
)
from ordmetric_core.reading.schema import Schema, own_headings
from ordmetric_core.sites.columns import Column, Role
from ordmetric_core.sites.guessing import Guesses
from ordmetric_core.sites.levels import level_numbers, off_scale, plain_numbers, unknown_levels
from ordmetric_core.sites.no_data import code_notice, find_codes, known_code_notice, without
from ordmetric_core.sites.placing import Placed, earlier_source, place_sites
from ordmetric_core.sites.revision import carried_column
from ordmetric_core.sites.roles import column_as, column_with_levels, feature_column
from ordmetric_core.sites.table import Sites
from ordmetric_core.wording import listed, quoted, unknown_column

IdChoice = str | Literal[False] | None
MissingValues = Mapping[str, object]
LevelOrders = Mapping[str, Iterable[object]]


def describe_sites(table: pd.DataFrame | Sites, **choices: Any) -> Sites:
    """Give each column a role. What is not chosen here is guessed, or kept if `table` is a Sites.

    ``id=False`` numbers the rows from 1. `ordinal` maps columns to their levels, lowest first.
    `crs` is the system of projected coordinates, or "none" to go on without them.
    """
    if not isinstance(table, Sites):
        return describe(table, Schema(**choices))
    is_chosen = any(choice is not None for choice in choices.values())
    return _described_again(table, Schema(**choices)) if is_chosen else table


def describe(
    table: pd.DataFrame, schema: Schema, *, by_content: bool = False, is_frozen: bool = False
) -> Sites:
    """The table as the schema reads it. `by_content` is for a file's table: see `Guesses`.

    An earlier table's columns take on any new levels, and new columns may be features, unless
    `is_frozen`, as it is for the sites that a fitted model scores.
    """
    if (shapes := geometry_of(table)) is not None:
        from ordmetric_core.geo.layers import with_geometry_as_positions

        placed_table, repairs = with_geometry_as_positions(table, shapes, schema.crs)
        sites = describe(placed_table, schema.changed(crs=NO_MAP))
        return replace(sites, source_messages=(*repairs, *sites.source_messages), shapes=shapes)
    given = plain_frame(table)
    earlier = schema.replayed(given.columns)
    given = _with_cells(given, _settled_as_earlier(given, earlier))
    codes = _no_data_codes(given, earlier.missing | schema.missing, may_guess=not is_frozen)
    frame = _with_cells(given, {name: without(given[name], codes[name]) for name in codes})
    chosen = _chosen_columns(frame, schema, {})
    known = _earlier_columns(frame, schema, earlier, chosen, is_frozen)

    named, crs = earlier_source(frame, earlier)
    if {column.name for column in chosen}.intersection(named or ()):
        named = None
    placed = Placed(frame)
    if (said := _named_axes(frame, schema, chosen)) or (schema.lat is None and schema.lon is None):
        # An earlier table's spare columns may be this one's positions.
        taken = chosen + [column for column in known if column.role is not Role.IGNORED]
        crs = schema.crs or (earlier.crs if said else crs) or (NO_MAP if is_frozen else None)
        placed = place_sites(frame, said or named, crs, [c.name for c in taken], by_content)

    guesses = Guesses(placed.frame, [*known, *chosen, *placed.columns], by_content)
    is_open = schema.features is None and not is_frozen
    guesses.earlier_results(announce=is_open)
    guesses.coordinates()
    if not is_frozen:
        guesses.outcome(announce=is_open)
    if schema.id is None:
        guesses.id(None if table.index.name is None else str(table.index.name))
    guesses.name()
    columns = guesses.rest(as_features=is_open)
    notices = [*placed.notices, *guesses.notices]
    for column in () if is_frozen else columns:
        is_used = column.role.is_feature or column.role is Role.OUTCOME
        if is_used and (name := column.name) in codes and name not in schema.missing:
            say = known_code_notice if name in earlier.missing else code_notice
            notices += say(given[name], codes[name])
    sites = Sites(
        _with_cells(placed.frame, {name: given[name] for name in codes}),
        tuple(replace(column, missing=codes.get(column.name, ())) for column in columns),
        tuple(notices),
        kept=frozenset(column.name for column in chosen),
        axes=placed.axes,
    )
    return sites if schema.id is False else _with_index_as_id(sites, table.index)


def conform(known: Sites, table: pd.DataFrame | Sites) -> Sites:
    """New rows as the schema of `known` reads them, with its headings and its features' order."""
    if (shapes := geometry_of(table)) is not None:
        from ordmetric_core.geo.layers import with_geometry_as_positions

        table, _ = with_geometry_as_positions(table, shapes, None)
    frame = table.frame if isinstance(table, Sites) else plain_frame(table)
    names = {own: name for name, own in own_headings(known.frame.columns, frame.columns).items()}
    frame = _in_known_order(known, frame.rename(columns=names))
    said = _said_of(table, names) if isinstance(table, Sites) else {}
    sites = describe(frame, Schema(**said, earlier=known.schema), is_frozen=True)
    # What was guessed about the new table's columns no longer holds.
    notices = table.source_messages_without(table.frame.columns) if isinstance(table, Sites) else ()
    features = {column.name: column for column in known.feature_columns}
    columns = [replace(features.get(c.name, c), missing=c.missing) for c in sites.columns]
    sites = replace(sites, columns=tuple(columns), source_messages=notices + sites.source_messages)
    for column in sites.feature_columns:
        check_levels(sites.frame[column.name], column)
    return sites if isinstance(table, Sites) else _with_index_as_id(sites, table.index)


def _said_of(sites: Sites, names: Mapping[str, str]) -> dict[str, Any]:
    """What stands of the way in which new sites were read, under these other headings."""
    guessed = {note.column for note in sites.source_messages if note.code == "no_data_code"}
    codes = {c.name: c.missing for c in sites.columns if c.missing and c.name not in guessed}
    said: dict[str, Any] = {"missing": {names.get(name, name): codes[name] for name in codes}}
    if not sites.column_for(Role.ID):
        said["id"] = False
    if sites.axes and sites.has_positions:
        lat, lon = (names.get(name, name) for name in sites.coordinates)
        said |= {"lat": lat, "lon": lon, "crs": NO_MAP}
    return said


def _described_again(sites: Sites, schema: Schema) -> Sites:
    ready = {column.name: column for column in sites.feature_columns}
    chosen, placed = _chosen_columns(sites.frame, schema, ready), Placed(sites.frame)
    is_open = schema.crs is not None and not sites.has_positions
    named = _named_axes(sites.frame, schema, chosen)
    if named or (is_open and schema.lat is None and schema.lon is None):
        placed = place_sites(sites.frame, named, schema.crs, [column.name for column in chosen])
    dropped = list(ready) if schema.features is not None else []
    dropped += [c.name for c in sites.columns if schema.id is False and c.role is Role.ID]
    added = [Column(name, Role.IGNORED) for name in placed.frame.columns[len(sites.columns) :]]
    is_converted = any(column.role is Role.LATITUDE for column in placed.columns)
    notes = sites.source_messages_without([c.name for c in placed.columns if is_converted])
    kept = sites.kept | {column.name for column in chosen}
    sites = Sites(placed.frame, (*sites.columns, *added), notes, shapes=sites.shapes, kept=kept)
    sites = sites.with_columns(
        [*(Column(name, Role.IGNORED) for name in dropped), *chosen, *placed.columns]
    )
    # A notice from an old project has only its words in common with the same one made anew.
    unique = {str(message): message for message in (*sites.source_messages, *placed.notices)}
    return replace(sites, source_messages=tuple(unique.values()))


def _earlier_columns(
    frame: pd.DataFrame, schema: Schema, earlier: Schema, chosen: list[Column], is_frozen: bool
) -> list[Column]:
    """The earlier roles that the cells and the user's choices allow. Positions are placed anew."""
    taken = {column.role for column in chosen if not column.role.is_feature}
    taken |= {Role.LATITUDE, Role.LONGITUDE, *([Role.ID] if schema.id is False else [])}
    columns = []
    for name, role in earlier.roles.items():
        column: Column | None = Column(name, Role.IGNORED)
        if role not in taken:
            column = Column(name, Role(role), earlier.levels.get(name, ()))
            column = column if is_frozen else carried_column(column, frame[name])
        columns += [column] if column else []
    return columns


def _settled_as_earlier(frame: pd.DataFrame, earlier: Schema) -> dict[str, pd.Series]:
    """A few rows may not show what 1,234 means. Where so, the earlier table decides."""
    amounts = [name for name, role in earlier.roles.items() if role in (Role.NUMERIC, Role.OUTCOME)]
    unsure = [
        name
        for name in amounts
        if name not in earlier.levels
        and ambiguous_example(frame[name])
        and not decimal_mark(frame[name])
    ]
    if not unsure:
        return {}
    # A column that shows another mark than it used to means a file from another locale.
    pairs = {
        (mark, "." if frame[name].dtype.kind == "f" else decimal_mark(frame[name]))
        for name, mark in earlier.found_decimal.items()
        if name
    }
    changed = "," if (".", ",") in pairs else "." if (",", ".") in pairs else None
    marks = {name: changed or earlier.mark_of(name) or "." for name in unsure}
    table_mark = table_decimal_mark(frame)
    if all(mark == likely_mark(frame[name], table_mark) for name, mark in marks.items()):
        return {}
    return {name: settled(frame[name].astype("str"), mark) for name, mark in marks.items()}


def _find(frame: pd.DataFrame, name: str) -> str:
    if name not in frame.columns:
        raise unknown_column(name, list(frame.columns))
    return name


def _no_data_codes(
    frame: pd.DataFrame, settled: Mapping[str, tuple[str, ...]], may_guess: bool
) -> dict[str, tuple[str, ...]]:
    codes = {_find(frame, name): given for name, given in settled.items()}
    if may_guess:
        axes = {name for pair in headings.coordinate_pairs(list(frame.columns)) for name in pair}
        for name in frame.columns:
            if name not in settled and name not in axes and not headings.id_likeness(name):
                codes[name] = find_codes(frame[name])
    return {name: found for name, found in codes.items() if found}


def _with_cells(frame: pd.DataFrame, columns: Mapping[str, pd.Series]) -> pd.DataFrame:
    return pd.DataFrame(dict(frame) | dict(columns), copy=False) if columns else frame


def _in_role(cells: pd.Series, role: str) -> Column:
    if role != "feature" and role not in list(Role):
        hint = f"Give one of {listed(['feature', *Role])}."
        raise InputError(f"{quoted(role)} is no role.", hint, code="unknown_role")
    return feature_column(cells) if role == "feature" else column_as(cells, Role(role))


def _named_axes(
    frame: pd.DataFrame, schema: Schema, chosen: list[Column]
) -> tuple[str, str] | None:
    if schema.lat is None or schema.lon is None:
        return None
    for column in chosen:
        if column.name in (schema.lat, schema.lon):
            raise _two_roles(column, Role.LATITUDE if column.name == schema.lat else Role.LONGITUDE)
    return _find(frame, schema.lat), _find(frame, schema.lon)


def _two_roles(column: Column, role: Role) -> InputError:
    other = "a feature" if column.role.is_feature else f"the {column.role}"
    fact = f'Column "{column.name}" cannot be both the {role} and {other}.'
    return InputError(fact, "Choose one of the two.", code="two_roles", column=column.name)


def _chosen_columns(frame: pd.DataFrame, schema: Schema, ready: dict[str, Column]) -> list[Column]:
    """The columns that the user has spoken of, but for a whole pair of coordinates."""
    ready = ready | {
        name: column_with_levels(frame[_find(frame, name)], Role.ORDINAL, levels)
        for name, levels in schema.ordinal.items()
    }
    features = schema.features
    names = [_find(frame, name) for name in (schema.ordinal if features is None else features)]
    chosen = {name: ready.get(name) or feature_column(frame[name]) for name in names}
    singles = {Role.OUTCOME: schema.outcome, Role.ID: None if schema.id is False else schema.id}
    if schema.lat is None or schema.lon is None:
        singles |= {Role.LATITUDE: schema.lat, Role.LONGITUDE: schema.lon}
    for role, name in singles.items():
        if name is None:
            continue
        if role is Role.OUTCOME and name in schema.ordinal and name not in (features or ()):
            chosen[name] = replace(ready[name], role=role)
        elif name in chosen:
            raise _two_roles(chosen[name], role)
        else:
            chosen[name] = column_as(frame[_find(frame, name)], role)
    for name, wanted in schema.roles.items():
        if name not in (*chosen, schema.lat, schema.lon):
            chosen[name] = _in_role(frame[_find(frame, name)], wanted)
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
    return replace(sites, frame=frame, columns=(Column(name, Role.ID), *sites.columns))


def _in_known_order(known: Sites, frame: pd.DataFrame) -> pd.DataFrame:
    features = [column.name for column in known.feature_columns]
    if missing := [name for name in features if name not in frame.columns]:
        columns = f"{'columns' if len(missing) > 1 else 'column'} {listed(map(quoted, missing))}"
        fact = f"The new sites lack the {columns}, which the ranking uses."
        hint = "Add what is missing; cells may be left empty."
        raise InputError(fact, hint, code="missing_features")
    in_order = iter(features)
    return frame[[next(in_order) if name in features else name for name in frame.columns]]


def check_levels(cells: pd.Series, column: Column) -> None:
    """Refuse new sites with a level whose place on the scale is not known."""
    if column.role not in (Role.ORDINAL, Role.YES_NO):
        return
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
