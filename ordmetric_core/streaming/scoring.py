"""A data set's rows with their scores, a batch at a time."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ordmetric_core.features.encoding import Features
from ordmetric_core.messages import Message
from ordmetric_core.progress import Progress, no_progress
from ordmetric_core.ranking.new_sites import (
    ADDED_COLUMNS,
    BATCH_ROWS,
    NewSiteScorer,
    guess_messages,
)
from ordmetric_core.ranking.order import free_name
from ordmetric_core.reading.cells import texts_of
from ordmetric_core.reading.frames import frame_from_arrow, plain_cells
from ordmetric_core.reading.schema import Schema
from ordmetric_core.reporting.lists.added_columns import ForecastColumns, chance_columns
from ordmetric_core.results.results import StudyResults
from ordmetric_core.streaming.cell_counts import CellCounts
from ordmetric_core.streaming.dataset import DataSet
from ordmetric_core.streaming.layout import Batch, Layout
from ordmetric_core.streaming.sample import draw_sample
from ordmetric_core.streaming.slim_model import SlimModel
from ordmetric_core.study.files import schema_for_scoring

_BATCH_BYTES, _FEWEST_ROWS = 2**24, 256
_ADDED_TYPES = (pa.int64(), pa.float64(), pa.large_string(), pa.large_string())
_CHANCE_TYPES = {"chance_in_top": pa.float64(), "tier": pa.large_string()}

# Like `map`: it gives a function's results in the order of the items.
Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]


class ScoredStream:
    """Making one reads the data set once, so that most faults show before anything is written.

    `choices` are those of `read_sites`.

    Attributes
    ----------
    schema : pyarrow.Schema
        The data set's columns, those made from them, rank, score, similar sites and warning, any
        forecasts, and if ``with_chances``, the chance and the tier.
    """

    def __init__(
        self,
        study: StudyResults,
        data: DataSet,
        choices: dict[str, Any],
        progress: Progress = no_progress,
        with_chances: bool = True,
    ) -> None:
        with_results = study.spec.delivery.includes("results") or not with_chances
        self.data, self._size, ranking = data, _batch_rows(data), study.ranking
        self.sample = draw_sample(data.batches(self._size), data.rows, self._size, progress)
        reading = Schema(**choices, earlier=schema_for_scoring(study))
        self.layout = layout = Layout(study, self.sample, reading)
        types, forecasts = dict(zip(ADDED_COLUMNS, _ADDED_TYPES, strict=True)), ranking.forecasts
        forecast_columns = (
            ForecastColumns(ranking.sites, forecasts, with_results) if forecasts else None
        )
        types |= forecast_columns.types if forecast_columns else {}
        scored = self._fields(types)
        made = [
            (it, pa.string() if it in layout.made_as_text else pa.float64()) for it in layout.made
        ]
        added = pa.schema([*made, *scored])
        own = [
            added.field(name)
            if name in layout.made
            else data.schema.field(layout.sources[name]).with_name(name)
            for name in layout.sites.frame.columns
        ]
        self._chances = ranking.chances() if with_chances else None
        self.schema = pa.schema(
            [*own, *scored, *self._fields(_CHANCE_TYPES if with_chances else {})]
        )
        self._scorer, self._forecast_columns, self._added = (
            NewSiteScorer(ranking),
            forecast_columns,
            added,
        )
        self._counts, self._done = CellCounts(), 0

    def tables(
        self, mapper: Mapper | None = None, progress: Progress = no_progress
    ) -> Iterator[pa.Table]:
        """The result, in the data set's order. `mapper` gets only the model and encoded rows."""
        self._counts, self._done, waiting = (
            CellCounts(),
            0,
            deque[tuple[pa.Table, Batch, Features]](),
        )
        ranking = self._scorer.ranking

        def batches() -> Iterator[Features]:
            for number, table in enumerate(self.data.batches(self._size)):
                rows, counts = self.layout.read(table.select(self.layout.needed)), CellCounts()
                counts.count(self.layout, rows, number * self._size)
                self._counts.add(counts)
                features = ranking.prepared.encoder.encode(rows.values, rows.positions)
                waiting.append((table, rows, features))
                yield features

        scored = (
            mapper(SlimModel.of(ranking.model), batches())
            if mapper
            else map(ranking.model.score, batches())
        )
        for scores in scored:
            table, rows, features = waiting.popleft()
            found = self._scorer.finish(features, scores)
            self._counts.guessed_scores += sum(map(bool, found.warnings))
            own = [*(rows.frame[name] for name in self.layout.made), *self._scorer.cells(found)]
            if self._forecast_columns:
                assert found.forecast is not None and found.similar_stores is not None
                own += self._forecast_columns.cells(found.forecast, found.similar_stores).values()
            added = pa.Table.from_arrays(
                [pa.array(it, from_pandas=True) for it in own], schema=self._added
            )
            if self._chances:
                cells = chance_columns(self._chances(added[self._named("score")].to_numpy()))
                for field, column in zip(self._fields(_CHANCE_TYPES), cells.values(), strict=True):
                    added = added.append_column(field, pa.array(column, field.type))
            sources = self.layout.sources
            columns = [table[sources[n]] if n in sources else added[n] for n in self.schema.names]
            self._done += len(table)
            progress(self._done / self.data.rows)
            yield pa.Table.from_arrays(columns, schema=self.schema)

    def has_sound_ids(self) -> bool:
        """Whether no id is blank or repeated. Only each one's hash is held."""
        if self.layout.id is None:
            return True
        name, hashes = self.layout.sources[self.layout.id], []
        for table in self.data.batches(self._size, [name]):
            keys = texts_of(plain_cells(frame_from_arrow(table)[name]))
            if (keys == "").any():
                return False
            hashes.append(pd.util.hash_array(keys.to_numpy(object), categorize=False))
        return bool(np.diff(np.sort(np.concatenate(hashes))).all())

    @property
    def messages(self) -> list[Message]:
        """What the batches that were scored showed."""
        guesses = guess_messages(self._counts.guessed_scores, self._done, self._named("warning"))
        return [*self.layout.messages, *self._counts.messages(self.layout), *guesses]

    def _named(self, name: str) -> str:
        return free_name(self.layout.sites, name)

    def _fields(self, types: dict[str, pa.DataType]) -> list[pa.Field]:
        return [pa.field(self._named(name), kind) for name, kind in types.items()]


def _batch_rows(data: DataSet) -> int:
    """Fewer where the rows are wide."""
    row_bytes = max(data.row_bytes, 8 * len(data.schema))
    size = BATCH_ROWS
    while size > _FEWEST_ROWS and size * row_bytes > _BATCH_BYTES:
        size //= 2
    return size
