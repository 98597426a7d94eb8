"""Notices about cells, added up over batches. Each keeps a count and the first few places."""

from collections import defaultdict

import numpy as np
import pandas as pd

from ordmetric_core.arrays import Rows
from ordmetric_core.features.coverage import at, coverage
from ordmetric_core.messages import Message
from ordmetric_core.reading.cells import distinct, holds_numbers
from ordmetric_core.sites import cell_checks
from ordmetric_core.sites.cell_checks import FoundRows
from ordmetric_core.sites.describing import check_levels
from ordmetric_core.sites.no_data import without
from ordmetric_core.streaming.layout import Batch, Layout

_MOST_SPELLINGS = 2000


class CellCounts:
    """What some batches showed. Adding them in order gives the same, wherever they were cut."""

    def __init__(self) -> None:
        self.guessed_scores = 0
        self._found_rows: dict[tuple[str, str | Message], FoundRows] = defaultdict(FoundRows)
        # For each column, a cell for each way in which its levels or numbers are spelt.
        self._spellings: dict[str, dict[str, str]] = defaultdict(dict)

    def add(self, other: "CellCounts") -> None:
        self.guessed_scores += other.guessed_scores
        for key, places in other._found_rows.items():
            self._found_rows[key] += places
        for name, spellings in other._spellings.items():
            self._keep_spellings(name, [*self._spellings[name].items(), *spellings.items()])

    def count(self, layout: Layout, batch: Batch, start: int) -> None:
        """Note a batch whose first row is row `start` of the data set, counting from 0."""
        frame, keys = batch.frame, batch.frame[layout.id] if layout.id else None

        def note(kind: str, name: str | Message, rows: Rows, shown: list[str]) -> None:
            if len(rows):
                self._found_rows[kind, name] = FoundRows.of(rows, frame[shown], keys, start)

        for column, values in zip(layout.sites.feature_columns, batch.values.T, strict=True):
            cells = frame[column.name]
            if np.isnan(values).any():
                unread, empty = cell_checks.missing_rows(cells, values)
                # The sample may not have shown every level.
                check_levels(cells.iloc[unread], column)
                if column.missing:
                    unread = unread[without(cells.iloc[unread], column.missing).notna().to_numpy()]
                note("unread", column.name, unread, [column.name])
                note("empty", column.name, empty, [])
            if not holds_numbers(cells):
                read = cells[~np.isnan(values)].dropna()
                texts = (
                    pd.Series(read.unique()).astype("str") if column.levels else distinct(read)[1]
                )
                forms = texts if column.levels else texts.str.replace("[0-9]", "0", regex=True)
                least = texts.groupby(forms).min()
                self._keep_spellings(column.name, list(zip(least.index, least, strict=True)))
        if layout.coordinates:
            note(
                "unmapped", "", np.flatnonzero(np.isnan(batch.positions[:, 0])), layout.coordinates
            )
        if around := layout.surroundings:
            found = coverage(batch.positions, around.layers, around.catchments.values())
            for notice, is_hit in found.items():
                note("coverage", notice, np.flatnonzero(is_hit), [])

    def messages(self, layout: Layout) -> list[Message]:
        found = [
            at(notice, str(rows))
            for (_, notice), rows in self._found_rows.items()
            if isinstance(notice, Message)
        ]
        found.sort(key=str)
        for column in layout.sites.feature_columns:
            unread, empty = (self._found_rows[kind, column.name] for kind in ("unread", "empty"))
            found += cell_checks.missing_cells(column, unread, empty)
            cells = pd.Series(self._spellings[column.name].values(), dtype="str", name=column.name)
            if len(cells) and column.levels:
                found += cell_checks.respelt_levels(column, cells)
            elif len(cells):
                found += cell_checks.ambiguous_numbers(cells, layout.decimal_mark)
        return found + cell_checks.unmapped_sites(
            layout.coordinates, self._found_rows["unmapped", ""]
        )

    def _keep_spellings(self, name: str, pairs: list[tuple[str, str]]) -> None:
        least = dict(sorted(pairs, reverse=True))
        self._spellings[name] = dict(sorted(least.items())[:_MOST_SPELLINGS])
