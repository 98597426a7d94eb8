"""A table of sites whose columns have roles."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ordmetric_core.errors import InputError
from ordmetric_core.geo.positions import degrees_of, positions_of
from ordmetric_core.reading.cells import holds_numbers, texts_of
from ordmetric_core.reading.numbers import decimal_mark, numbers_of, table_decimal_mark
from ordmetric_core.sites import cell_checks
from ordmetric_core.sites.columns import Column, Role
from ordmetric_core.sites.ids import IdError, check_ids, find_rows
from ordmetric_core.sites.levels import level_positions
from ordmetric_core.sites.questions import outcome_copies
from ordmetric_core.sites.roles import column_as, column_with_levels
from ordmetric_core.wording import about_column, unknown_column

__all__ = ["IdError", "Sites"]


@dataclass(frozen=True, eq=False, repr=False)
class Sites:
    """The user's table, unchanged, with a role for each column.

    Everything else is derived from the three fields, so they are all that needs saving.
    ``source_notices`` says what was left out or guessed when the table was read.
    """

    frame: pd.DataFrame
    columns: tuple[Column, ...]
    source_notices: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "columns", tuple(self.columns))
        object.__setattr__(self, "source_notices", tuple(self.source_notices))
        if [column.name for column in self.columns] != list(self.frame.columns):
            raise InputError("The roles do not match the table's columns. Read the table again.")
        if column := self.column_for(Role.ID):
            check_ids(column.name, self.keys)

    def __len__(self) -> int:
        return len(self.frame)

    def __repr__(self) -> str:
        return f"<Sites: {len(self):,} sites, {len(self.feature_columns)} features>"

    def column(self, name: str) -> Column:
        for column in self.columns:
            if column.name == name:
                return column
        raise unknown_column(name, list(self.frame.columns))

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

    def rows(self, ids: Iterable[object]) -> NDArray[np.intp]:
        """The row of each id. 7, 7.0 and "7" are the same id; an unknown one is an InputError."""
        return find_rows(ids, self.keys, self.names)

    @cached_property
    def positions(self) -> NDArray[np.float64]:
        """(n, 2) latitudes and longitudes, NaN for a site that cannot be drawn."""
        if not self._coordinates:
            return _read_only(np.full((len(self), 2), np.nan))
        return _read_only(positions_of(*(self.frame[name] for name in self._coordinates)))

    @cached_property
    def has_positions(self) -> bool:
        return bool(np.isfinite(self.positions).any())

    @cached_property
    def feature_columns(self) -> tuple[Column, ...]:
        return tuple(column for column in self.columns if column.role.is_feature)

    @cached_property
    def feature_values(self) -> NDArray[np.float64]:
        """(n, d) values of the feature columns."""
        values = np.empty((len(self), len(self.feature_columns)), order="F")
        for place, column in enumerate(self.feature_columns):
            values[:, place] = self.values(column.name)
        return _read_only(values)

    def values(self, name: str) -> NDArray[np.float64]:
        """A column's numbers, or its cells' positions among its levels; NaN where missing."""
        column, cells = self.column(name), self.frame[name]
        if column.levels:
            return level_positions(cells, column)
        if column.role in (Role.LATITUDE, Role.LONGITUDE):
            return degrees_of(cells)
        if holds_numbers(cells):
            return numbers_of(cells)
        return numbers_of(cells, decimal_mark(cells) or self.decimal_mark or ".")

    @cached_property
    def decimal_mark(self) -> str | None:
        """The decimal mark that the table's numbers show, if they do."""
        return table_decimal_mark(self.frame)

    @cached_property
    def notices(self) -> tuple[str, ...]:
        """Everything that was guessed, repaired or skipped, in the user's words."""
        found = list(self.source_notices)
        used = list(zip(self.feature_columns, self.feature_values.T, strict=True))
        if outcome := self.column_for(Role.OUTCOME):
            used.append((outcome, self.values(outcome.name)))
        for column, values in used:
            cells = self.frame[column.name]
            found += cell_checks.missing_cells(column, cells, values, self.keys)
            if column.levels:
                found += cell_checks.respelt_levels(column, cells, values)
            elif not holds_numbers(cells):
                found += cell_checks.doubtful_numbers(cells, self.decimal_mark)
        if self._coordinates:
            found += cell_checks.undrawn_sites(
                self.frame[self._coordinates], self.positions, self.keys
            )
            found += cell_checks.wrapped_longitudes(self.frame[self._coordinates[1]])
        return (*found, *outcome_copies(self))

    def with_role(self, name: str, role: Role | str) -> "Sites":
        """The table with one role changed. A role for one column only leaves its old holder."""
        if self.column(name).role == role:
            return self
        return self.with_columns([column_as(self.frame[name], Role(role))])

    def with_levels(self, name: str, levels: Iterable[object]) -> "Sites":
        """The table with a column's levels, lowest first. A column with none becomes ordinal."""
        column = self.column(name)
        role = column.role if column.levels or column.role is Role.OUTCOME else Role.ORDINAL
        return self.with_columns([column_with_levels(self.frame[name], role, levels)])

    def with_columns(self, changed: Iterable[Column]) -> "Sites":
        """The table with these columns replaced, and without the guesses noted about them."""
        new = {column.name: column for column in changed}
        taken = {column.role for column in new.values() if not column.role.is_feature}
        columns = tuple(
            new.get(old.name, Column(old.name, Role.IGNORED) if old.role in taken else old)
            for old in self.columns
        )
        stale = tuple(about_column(column.name) for column in set(columns) - set(self.columns))
        kept = tuple(notice for notice in self.source_notices if not notice.startswith(stale))
        return Sites(self.frame, columns, kept)

    @property
    def _coordinates(self) -> list[str]:
        north, east = self.column_for(Role.LATITUDE), self.column_for(Role.LONGITUDE)
        return [north.name, east.name] if north and east else []


def _read_only(values: NDArray[np.float64]) -> NDArray[np.float64]:
    values.flags.writeable = False
    return values


def display_names(sites: Sites, rows: Sequence[int] | None = None) -> "pd.Index[str]":
    """Names, or "Site 17" where a table has only numbers for ids."""
    names = sites.names if rows is None else sites.names[list(rows)]
    if sites.column_for(Role.NAME) is None and pd.api.types.is_numeric_dtype(sites.ids):
        return "Site " + names
    return names
