"""How a data set's columns become features, settled once so that no batch is guessed at."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ordmetric_core.arrays import Floats
from ordmetric_core.ranking.new_sites import read_beside
from ordmetric_core.reading.cells import holds_numbers, texts_of
from ordmetric_core.reading.frames import frame_from_arrow, plain_frame
from ordmetric_core.reading.grid import settle_decimals
from ordmetric_core.reading.numbers import numbers_of
from ordmetric_core.results.layers import without_derived
from ordmetric_core.results.results import StudyResults
from ordmetric_core.sites.cell_checks import wrapped_longitudes
from ordmetric_core.sites.columns import Role
from ordmetric_core.sites.describing import conform
from ordmetric_core.sites.guessing import Guesses
from ordmetric_core.sites.levels import level_key, level_values
from ordmetric_core.sites.loading import read_sites
from ordmetric_core.sites.no_data import without
from ordmetric_core.sites.placing import CONVERTED
from ordmetric_core.sites.table import Sites
from ordmetric_core.streaming.positions import PositionReader, find_reader, likely_sources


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

    def __init__(
        self,
        study: StudyResults,
        known: Sites,
        sample: pa.Table,
        name: str,
        choices: dict[str, Any],
    ) -> None:
        file = pa.BufferOutputStream()
        # GeoParquet's shapes are then a column like any other, which each batch can read.
        about = {key: text for key, text in (sample.schema.metadata or {}).items() if key != b"geo"}
        pq.write_table(sample.replace_schema_metadata(about), file)
        read = partial(read_sites, file.getvalue().to_pybytes(), name=name)
        # Ids decide nothing, and a sample could not show that they are all different.
        sites = read_beside(known, read, **choices | {"id": False})
        around = study.sites.derived
        self.surroundings = study.surroundings if around else None
        plain = conform(without_derived(known), sites)
        self.messages = plain.source_messages
        sites = conform(known, study.enrich(plain)) if self.surroundings else plain
        self.sites = Sites(pd.DataFrame(columns=sites.frame.columns), sites.columns)
        self.decimal_mark = sites.decimal_mark
        self._decimal = choices.get("decimal")

        own = [name for name in sites.frame.columns if name not in around]
        self.sources = _sources(own, sample.column_names)
        self.made = [name for name in sites.frame.columns if name not in self.sources]
        frame = self._frame(sample)
        self._marks = {
            column.name: _mark_used(frame[column.name], sites.values(column.name))
            for column in sites.feature_columns
            if column.name in self.sources and not column.levels
        }
        self.coordinates = sites.coordinates
        self._conversions: list[tuple[list[str], PositionReader]] = []
        converted = [name for name in self.made if name not in around]
        systems = [m.value for m in self.messages if m.code == CONVERTED and m.value]
        for pair in zip(converted[::2], converted[1::2], strict=True):
            positions = sites.frame[list(pair)].to_numpy()
            reader = find_reader(frame, positions, likely_sources(frame), systems)
            self._conversions.append((list(pair), reader))
        self._reader = None
        if self.coordinates:
            self._reader = find_reader(sites.frame, sites.positions, [self.coordinates], ())
            self.messages += (*wrapped_longitudes(sites.frame[self.coordinates[1]]),)

        self.id = None if choices.get("id") is False else _id_column(known, frame)
        used = {self.id, *self.coordinates, *(column.name for column in sites.feature_columns)}
        used.update(name for _, reader in self._conversions for name in reader.sources)
        self.needed = [source for name, source in self.sources.items() if name in used]

    def read(self, table: pa.Table) -> Batch:
        frame = self._frame(table)
        for names, reader in self._conversions:
            frame[names] = reader.positions(frame)
        nowhere = np.full((len(frame), 2), np.nan)
        positions = self._reader.positions(frame) if self._reader else nowhere
        if self.surroundings:
            around = self.surroundings.features(
                positions, texts_of(frame[self.id]) if self.id else None
            )
            frame = pd.concat([frame, around], axis=1)
        values = np.empty((len(frame), len(self.sites.feature_columns)), order="F")
        for place, column in enumerate(self.sites.feature_columns):
            cells, mark = frame[column.name], self._marks.get(column.name, ".")
            cells = without(cells, column.missing)
            values[:, place] = (
                level_values(cells, column) if column.levels else numbers_of(cells, mark)
            )
        return Batch(frame, values, positions)

    def _frame(self, table: pa.Table) -> pd.DataFrame:
        held = {name: table[s] for name, s in self.sources.items() if s in table.column_names}
        frame = frame_from_arrow(pa.table(held))
        settle_decimals(frame, None, self._decimal)
        return plain_frame(frame)


def _sources(names: list[str], stored: list[str]) -> dict[str, str]:
    """A heading that differs from the project's only in spelling has taken the project's."""
    spare = {level_key(name): name for name in stored if name not in names}
    found = {name: name if name in stored else spare.get(level_key(name)) for name in names}
    return {name: source for name, source in found.items() if source is not None}


def _mark_used(cells: pd.Series, values: Floats) -> str:
    is_read = np.isfinite(values)
    is_point = holds_numbers(cells) or np.array_equal(numbers_of(cells)[is_read], values[is_read])
    return "." if is_point else ","


def _id_column(known: Sites, frame: pd.DataFrame) -> str | None:
    chosen = (*known.feature_columns, known.column_for(Role.ID))
    guesses = Guesses(frame, [c for c in chosen if c and c.name in frame.columns])
    guesses.id(None)
    return guesses.holder(Role.ID)
