"""A table of sites whose columns have roles."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ordmetric_core.arrays import Floats, Mask, Rows
from ordmetric_core.errors import InputError
from ordmetric_core.geo.positions import degrees_of, positions_of
from ordmetric_core.messages import Message, worded
from ordmetric_core.notebook import notebook_view
from ordmetric_core.reading.cells import holds_numbers, level_key, texts_of
from ordmetric_core.reading.numbers import likely_mark, numbers_of, table_decimal_mark
from ordmetric_core.reading.schema import Axes, Schema
from ordmetric_core.sites import cell_checks
from ordmetric_core.sites.cell_checks import FoundRows
from ordmetric_core.sites.columns import STATUS_ORIGIN, Column, Role
from ordmetric_core.sites.ids import check_ids, find_rows
from ordmetric_core.sites.levels import known_order, level_values
from ordmetric_core.sites.no_data import without
from ordmetric_core.sites.placing import CONVERTED, source_axes
from ordmetric_core.sites.roles import column_as, column_with_levels
from ordmetric_core.wording import counted, unknown_column

_ORDERED = (Role.ORDINAL, Role.OUTCOME)
_NUMBERS = (Role.NUMERIC, Role.OUTCOME, Role.LATITUDE, Role.LONGITUDE)


def values_of(cells: pd.Series, column: Column, mark: str) -> Floats:
    """The cells' numbers, or their positions among the column's levels; NaN where missing."""
    if column.levels:
        return level_values(cells, column)
    if column.role in (Role.LATITUDE, Role.LONGITUDE):
        return degrees_of(cells)
    return numbers_of(cells, mark)


class _Parsed:
    """What a frame's text was read as. Tables that differ only in their roles share it."""

    def __init__(self, frame: pd.DataFrame) -> None:
        self.frame = frame
        self.cells: dict[tuple[str, tuple[str, ...]], pd.Series] = {}
        self.marks: dict[tuple[str, tuple[str, ...]], str] = {}
        self.values: dict[Column, Floats] = {}

    @cached_property
    def decimal_mark(self) -> str | None:
        return table_decimal_mark(self.frame)


@dataclass(frozen=True, eq=False, repr=False)
class Sites:
    """The user's table, unchanged, with a role for each column.

    ``source_messages`` says what was left out or guessed when the table was read.
    ``features_version`` is that of the spec by which features were last made from layers.
    ``shapes`` is the geometry of a table that came as a GeoDataFrame, and ``axes`` the way to
    any columns of degrees that reading added. Neither is saved.
    ``kept`` names the features that the user asked for, which stay even if they copy the outcome.
    """

    frame: pd.DataFrame
    columns: tuple[Column, ...]
    source_messages: tuple[Message, ...] = ()
    features_version: str = ""
    shapes: "pd.Series[Any] | None" = None
    kept: frozenset[str] = frozenset()
    axes: Axes | None = None
    _parsed: _Parsed = field(default_factory=lambda: _Parsed(pd.DataFrame()))

    def __post_init__(self) -> None:
        if self._parsed.frame is not self.frame:
            object.__setattr__(self, "_parsed", _Parsed(self.frame))
        object.__setattr__(self, "columns", tuple(self.columns))
        object.__setattr__(self, "source_messages", tuple(self.source_messages))
        if [column.name for column in self.columns] != list(self.frame.columns):
            fact = "The roles do not match the table's columns."
            raise InputError(fact, "Read the table again.", code="roles_mismatch")
        if column := self.column_for(Role.ID):
            check_ids(column.name, self.keys)

    def __len__(self) -> int:
        return len(self.frame)

    def __repr__(self) -> str:
        return f"<Sites: {len(self):,} sites, {len(self.feature_columns)} features>"

    def _repr_html_(self) -> str:
        return notebook_view(repr(self), self.frame, self.notices)

    def __str__(self) -> str:
        names = ", ".join(column.name for column in self.feature_columns) or "none"
        return f"{counted(len(self), 'site')}. Features: {names}."

    def column(self, name: str) -> Column:
        if name not in self._by_name:
            raise unknown_column(name, list(self.frame.columns))
        return self._by_name[name]

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    def title(self, name: str | None) -> str:
        """What the client calls a column. Any other name stays as it is."""
        return self._by_name[name].title if name in self._by_name else name or ""

    def cells(self, name: str) -> pd.Series:
        """A column's cells, without those that stand for "no data"."""
        if not (missing := self.column(name).missing):
            return self.frame[name]
        if (name, missing) not in self._parsed.cells:
            self._parsed.cells[name, missing] = without(self.frame[name], missing)
        return self._parsed.cells[name, missing]

    def column_for(self, role: Role) -> Column | None:
        """The first column with this role."""
        return next((column for column in self.columns if column.role == role), None)

    @cached_property
    def ids(self) -> pd.Index:
        """The user's ids in their own type, or row numbers from 1 if no column holds ids."""
        column = self.column_for(Role.ID)
        return pd.Index(self.frame[column.name]) if column else pd.RangeIndex(1, len(self) + 1)

    @cached_property
    def keys(self) -> pd.Index:
        """The ids as text."""
        return texts_of(pd.Series(self.ids)).rename(self.ids.name)

    @cached_property
    def names(self) -> pd.Index:
        """What to call each site: its name, or else its id."""
        column = self.column_for(Role.NAME)
        if column is None:
            return self.keys
        names = texts_of(self.frame[column.name])
        return names.where(names != "", self.keys).rename(column.name)

    def rows(self, ids: Iterable[object]) -> Rows:
        """The row of each id. 7, 7.0 and "7" are the same id; an unknown one is an InputError."""
        return find_rows(ids, self.keys, self.names)

    @cached_property
    def positions(self) -> Floats:
        """(n, 2) latitudes and longitudes, NaN for a site that cannot be drawn."""
        if not self.coordinates:
            return _read_only(np.full((len(self), 2), np.nan))
        north, east = self.coordinates
        return _read_only(positions_of(self.frame[north], self.frame[east]))

    @cached_property
    def has_positions(self) -> bool:
        return bool(np.isfinite(self.positions).any())

    @cached_property
    def feature_columns(self) -> tuple[Column, ...]:
        return tuple(column for column in self.columns if column.role.is_feature)

    @cached_property
    def feature_values(self) -> Floats:
        """(n, d) values of the feature columns."""
        values = np.empty((len(self), len(self.feature_columns)), order="F")
        for place, column in enumerate(self.feature_columns):
            values[:, place] = self.values(column.name)
        return _read_only(values)

    def values(self, name: str) -> Floats:
        """A column's numbers, or its cells' positions among its levels; NaN where missing."""
        column, cells = self.column(name), self.cells(name)
        if holds_numbers(cells) and not column.levels:
            return numbers_of(cells)
        if column not in self._parsed.values:
            mark = "." if column.levels or name in self.coordinates else self._mark(name)
            self._parsed.values[column] = values_of(cells, column, mark)
        return self._parsed.values[column].copy()

    def _mark(self, name: str) -> str:
        """The decimal mark that a column of text is read by."""
        if (key := (name, self.column(name).missing)) not in self._parsed.marks:
            self._parsed.marks[key] = likely_mark(self.cells(name), self.decimal_mark)
        return self._parsed.marks[key]

    @property
    def decimal_mark(self) -> str | None:
        """The decimal mark that the table's numbers show, if they do."""
        return self._parsed.decimal_mark

    @cached_property
    def schema(self) -> Schema:
        """The fitted schema, by which other tables are read as this one is."""
        marks = {}
        for column in self.columns:
            if column.role in _NUMBERS and not column.levels:
                if self.frame[column.name].dtype.kind == "f":
                    marks[column.name] = "."
                elif not holds_numbers(self.frame[column.name]):
                    marks |= {column.name: self._mark(column.name), "": self.decimal_mark or "."}
        crs, ids = self.source_crs, self.column_for(Role.ID)
        lat, lon = self.coordinates or (None, None)
        return Schema(
            id=ids.name if ids else None,
            lat=lat,
            lon=lon,
            crs=crs,
            axes=self.axes or (source_axes(self.frame, self.positions, crs) if crs else None),
            roles={column.name: column.role for column in self.columns},
            levels={column.name: column.levels for column in self.columns if column.levels},
            missing={column.name: column.missing for column in self.columns if column.missing},
            found_decimal=marks,
        )

    @cached_property
    def messages(self) -> tuple[Message, ...]:
        """Everything that was guessed, repaired or skipped."""
        found = list(self.source_messages)
        asked = {message.column for message in found if message.code == "ambiguous_numbers"}
        features = list(zip(self.feature_columns, self.feature_values.T, strict=True))
        outcome = self.column_for(Role.OUTCOME)
        results = [(outcome, self.values(outcome.name))] if outcome else []
        for column, values in features + results:
            cells = self.cells(column.name)
            if np.isnan(values).any():
                unread, empty = cell_checks.missing_rows(cells, values)
                unread_rows = FoundRows.of(unread, cells.to_frame(), self.keys)
                # Sites with no outcome are the candidates, and nothing is missing there.
                gaps = empty if column.role.is_feature else empty[:0]
                gaps = (
                    gaps[self.frame[column.name].isna().to_numpy()[gaps]]
                    if column.missing
                    else gaps
                )
                empty_rows = FoundRows.of(gaps, self.frame[[]], self.keys)
                found += cell_checks.missing_cells(column, unread_rows, empty_rows)
            if column.levels:
                found += cell_checks.respelt_levels(column, cells)
            elif not holds_numbers(cells):
                found += [
                    message
                    for message in cell_checks.ambiguous_numbers(cells, self.decimal_mark)
                    if message.code != "ambiguous_numbers" or column.name not in asked
                ]
        if names := self.coordinates:
            rows = np.flatnonzero(np.isnan(self.positions[:, 0]))
            unmapped = FoundRows.of(rows, self.frame[names], self.keys)
            found += cell_checks.unmapped_sites(names, unmapped)
            found += cell_checks.wrapped_longitudes(self.frame[names[1]])
        return tuple(found)

    @property
    def notices(self) -> tuple[str, ...]:
        return worded(self.messages)

    @property
    def source_crs(self) -> str | None:
        """The coordinate system that the positions were converted from, if they were."""
        return next((m.value for m in self.source_messages if m.code == CONVERTED), None)

    def source_messages_without(self, names: Collection[str]) -> tuple[Message, ...]:
        """The source messages, less those about these columns."""
        return tuple(message for message in self.source_messages if message.column not in names)

    def with_role(self, name: str, role: Role | str) -> "Sites":
        """The table with one role changed. A role for one column only leaves its old holder."""
        old = self.column(name)
        if old.role == role:
            return self
        new = column_as(self.cells(name), Role(role))
        if (order := own_order(old)) and role in _ORDERED:
            with suppress(InputError):  # a revised table may have brought other levels
                new = column_with_levels(self.cells(name), Role(role), order)
        return self.with_columns([new])

    def with_levels(self, name: str, levels: Iterable[object]) -> "Sites":
        """The table with a column's levels, lowest first. A column with none becomes ordinal."""
        column = self.column(name)
        role = column.role if column.levels or column.role is Role.OUTCOME else Role.ORDINAL
        return self.with_columns([column_with_levels(self.cells(name), role, levels)])

    def with_columns(self, changed: Iterable[Column]) -> "Sites":
        """The table with these columns replaced, and without the guesses noted about them."""
        new = {column.name: column for column in changed}
        taken = {column.role for column in new.values() if not column.role.is_feature}
        columns = tuple(
            _following(old, new.get(old.name, Column(old.name, Role.IGNORED)))
            if old.name in new or old.role in taken
            else old
            for old in self.columns
        )
        stale = {column.name for column in set(columns) - set(self.columns)}
        sites = replace(self, columns=columns, source_messages=self.source_messages_without(stale))
        is_moved = sites.coordinates != self.coordinates
        return replace(sites, features_version="", axes=None) if is_moved else sites

    @property
    def derived(self) -> list[str]:
        """The headings of the features that were made from layers."""
        return [it.name for it in self.columns if it.origin and not it.is_of_history]

    def has_status(self, status: str) -> Mask:
        """Which sites are open stores, or closed ones, by the history."""
        name = next((it.name for it in self.columns if it.origin == STATUS_ORIGIN), None)
        return np.asarray(self.frame[name] == status) if name else np.zeros(len(self), dtype=bool)

    @property
    def coordinates(self) -> list[str]:
        """The names of the latitude and longitude columns, or none."""
        north, east = self.column_for(Role.LATITUDE), self.column_for(Role.LONGITUDE)
        return [north.name, east.name] if north and east else []


def own_order(column: Column) -> tuple[str, ...]:
    """The order that the user gave the column's levels, in this role or an earlier one."""
    if column.role is Role.ORDINAL and column.levels != known_order(column.levels):
        return column.levels
    is_rearranged = column.levels != tuple(sorted(column.levels, key=level_key))
    if (
        column.role is Role.OUTCOME
        and is_rearranged
        and column.levels != known_order(column.levels)
    ):
        return column.levels
    return column.order


def _following(old: Column, new: Column) -> Column:
    """The new column, with what the user has said about its cells."""
    if new == old:
        return old
    order = () if new.role is Role.ORDINAL else new.order or own_order(old)
    kept: dict[str, Any] = {"origin": old.origin, "label": old.label, "unit": old.unit}
    return replace(new, missing=new.missing or old.missing, order=order, **kept)


def _read_only(values: Floats) -> Floats:
    values.flags.writeable = False
    return values


def display_names(sites: Sites, rows: Sequence[int] | None = None) -> "pd.Index[str]":
    """Names, or "Site 17" where a table has only numbers for ids."""
    names = sites.names if rows is None else sites.names[list(rows)]
    if sites.column_for(Role.NAME) is None and pd.api.types.is_numeric_dtype(sites.ids):
        return "Site " + names
    return names
