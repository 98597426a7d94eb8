"""A schema that is fitted on a data set's sample, so that no batch is guessed at."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from ordmetric_core.arrays import Floats
from ordmetric_core.reading.cells import holds_numbers, texts_of
from ordmetric_core.reading.frames import Table, frame_from_arrow, plain_frame
from ordmetric_core.reading.grid import settle_decimals
from ordmetric_core.reading.numbers import numbers_of
from ordmetric_core.reading.schema import Axes, Schema, own_headings
from ordmetric_core.results.layers import without_derived
from ordmetric_core.results.results import StudyResults
from ordmetric_core.sites.cell_checks import wrapped_longitudes
from ordmetric_core.sites.columns import Role
from ordmetric_core.sites.describing import conform
from ordmetric_core.sites.guessing import Guesses
from ordmetric_core.sites.loading import sites_from
from ordmetric_core.sites.no_data import without
from ordmetric_core.sites.placing import may_wrap, positions_by
from ordmetric_core.sites.table import Sites, values_of


@dataclass(frozen=True, eq=False)
class Batch:
    """Some rows as read. ``frame`` has the result's headings, and the columns that were made."""

    frame: pd.DataFrame
    values: Floats
    positions: Floats


class Layout:
    """The sample is read just as a file of its own would be, and what that decides is kept.

    Attributes
    ----------
    sites : Sites
        No rows, but the columns' order and roles.
    sources : dict
        For each of those columns that the data set holds, its heading there.
    made : list of str
        The other columns: converted positions, and features from surroundings.
    needed : list of str
        The columns of the data set that `read` needs.
    """

    def __init__(self, study: StudyResults, sample: pa.Table, schema: Schema) -> None:
        known, around = study.ranking.sites, study.sites.derived
        self._schema, self.surroundings = schema, study.surroundings if around else None
        # Ids decide nothing, and a sample could not show that they are all different.
        read = sites_from(Table(self._frame(sample), []), schema.changed(id=False))
        plain = conform(without_derived(known), read)
        sites = conform(known, study.enrich(plain)) if around else plain
        self.messages, self.decimal_mark = plain.source_messages, sites.decimal_mark
        self.sites = Sites(pd.DataFrame(columns=sites.frame.columns), sites.columns)
        own = own_headings([n for n in sites.frame.columns if n not in around], read.frame.columns)
        self.sources = {
            name: source for name, source in own.items() if source in sample.schema.names
        }
        self.made = [name for name in sites.frame.columns if name not in self.sources]
        self.made_as_text = {name for name in self.made if not holds_numbers(sites.frame[name])}
        self.coordinates = sites.coordinates
        self._conversion = read.axes
        self._converted = [name for name in own if own[name] in read.coordinates]
        self._axes = None
        if self.coordinates:
            longitudes = sites.frame[self.coordinates[1]]
            self._axes = Axes(tuple(self.coordinates), wraps=may_wrap(longitudes))
            self.messages += (*wrapped_longitudes(longitudes),)

        frame = self._renamed(self._frame(sample))
        self._marks = {
            column.name: _mark_used(frame[column.name], sites.values(column.name))
            for column in sites.feature_columns
            if column.name in self.sources and not column.levels
        }
        self.id = None if schema.id is False else _id_column(known, frame)
        used = {self.id, *self.coordinates, *(column.name for column in sites.feature_columns)}
        more = {*schema.decimal, *(read.axes.columns if read.axes else ())}
        self.needed = [
            source for name, source in self.sources.items() if name in used or source in more
        ]

    def read(self, table: pa.Table) -> Batch:
        stored = self._frame(table)
        frame = self._renamed(stored)
        if self._conversion:
            frame[self._converted] = positions_by(self._conversion, stored)
        nowhere = np.full((len(frame), 2), np.nan)
        positions = positions_by(self._axes, frame) if self._axes else nowhere
        if self.surroundings:
            keys = texts_of(frame[self.id]) if self.id else None
            frame = pd.concat([frame, self.surroundings.features(positions, keys)], axis=1)
        values = np.empty((len(frame), len(self.sites.feature_columns)), order="F")
        for place, column in enumerate(self.sites.feature_columns):
            cells = without(frame[column.name], column.missing)
            values[:, place] = values_of(cells, column, self._marks.get(column.name, "."))
        return Batch(frame, values, positions)

    def _frame(self, table: pa.Table) -> pd.DataFrame:
        frame = frame_from_arrow(table)
        settle_decimals(frame, self._schema)
        return plain_frame(frame)

    def _renamed(self, frame: pd.DataFrame) -> pd.DataFrame:
        held = {name: frame[source] for name, source in self.sources.items() if source in frame}
        return pd.DataFrame(held, copy=False)


def _mark_used(cells: pd.Series, values: Floats) -> str:
    is_read = np.isfinite(values)
    is_point = holds_numbers(cells) or np.array_equal(numbers_of(cells)[is_read], values[is_read])
    return "." if is_point else ","


def _id_column(known: Sites, frame: pd.DataFrame) -> str | None:
    chosen = (*known.feature_columns, known.column_for(Role.ID))
    guesses = Guesses(frame, [c for c in chosen if c and c.name in frame.columns])
    guesses.id(None)
    return guesses.holder(Role.ID)
