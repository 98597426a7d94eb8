"""Notices about cells, added up over batches. Each keeps a count and the first few places."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ordmetric_core.sites import notices
from ordmetric_core.sites.cells import distinct, holds_numbers, texts_of
from ordmetric_core.sites.columns import Column, Role
from ordmetric_core.sites.describing import conform
from ordmetric_core.sites.levels import level_positions, unknown_levels
from ordmetric_core.sites.surroundings.earth import outside
from ordmetric_core.sites.surroundings.features import SQUARE_KM_RADIUS
from ordmetric_core.sites.wording import MOST_LISTED, about_column, counted, listed, quoted
from ordmetric_core.streaming.layout import Batch, Layout

_MOST_SPELLINGS = 2000


@dataclass
class _Places:
    count: int = 0
    first: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        return f"row{'s' * (self.count > 1)} {listed(self.first, self.count)}"


class Tally:
    """What some batches showed. Adding them in order gives the same, wherever they were cut."""

    def __init__(self) -> None:
        self.doubtful = 0
        self._places: dict[tuple[str, str], _Places] = defaultdict(_Places)
        # For each column, a cell for each way in which its levels or numbers are spelt.
        self._spellings: dict[str, dict[str, str]] = defaultdict(dict)

    def add(self, other: "Tally") -> None:
        self.doubtful += other.doubtful
        for key, places in other._places.items():
            own = self._places[key]
            own.count += places.count
            own.first = (own.first + places.first)[:MOST_LISTED]
        for name, spellings in other._spellings.items():
            self._keep_spellings(name, [*self._spellings[name].items(), *spellings.items()])

    def count(self, layout: Layout, batch: Batch, start: int) -> None:
        """Note a batch whose first row is row `start` of the data set, counting from 0."""
        frame = batch.frame

        def note(kind: str, name: str, rows: NDArray[np.intp], shown: list[str]) -> None:
            if len(rows):
                first = frame.iloc[rows[:MOST_LISTED]]
                self._places[kind, name] = _Places(
                    len(rows), _named(first, start, layout.id, shown)
                )

        for column, values in zip(layout.sites.feature_columns, batch.values.T, strict=True):
            cells = frame[column.name]
            if len(rows := np.flatnonzero(np.isnan(values))):
                _check_levels(layout, frame.iloc[rows], column)
                is_written = np.asarray(texts_of(cells.iloc[rows]) != "")
                note("unread", column.name, rows[is_written], [column.name])
                note("empty", column.name, rows[~is_written], [])
            if not holds_numbers(cells):
                read = cells[~np.isnan(values)].dropna()
                texts = (
                    pd.Series(read.unique()).astype("str") if column.levels else distinct(read)[1]
                )
                forms = texts if column.levels else texts.str.replace("[0-9]", "0", regex=True)
                least = texts.groupby(forms).min()
                self._keep_spellings(column.name, list(zip(least.index, least, strict=True)))
        if layout.coordinates:
            note("undrawn", "", np.flatnonzero(np.isnan(batch.positions[:, 0])), layout.coordinates)
        if layout.surroundings:
            radii = layout.surroundings.recipe.radii
            margin = 0 if layout.points.box else max([SQUARE_KM_RADIUS, *radii])
            is_outside = outside(batch.positions, layout.points.bounds, margin)
            note("outside", "", np.flatnonzero(is_outside), [])

    def notices(self, layout: Layout) -> list[str]:
        found = []
        if places := self._places.get(("outside", "")):
            found.append(
                f"Outside the area that the points of interest cover: {places}. Counts there may "
                "be too low and distances too long. Use points for a larger area."
            )
        for column in layout.sites.feature_columns:
            found += self._about_cells(column)
            cells = pd.Series(self._spellings[column.name].values(), dtype="str", name=column.name)
            if len(cells) and column.levels:
                found += notices.respelt_levels(column, cells, level_positions(cells, column))
            elif len(cells):
                found += notices.doubtful_numbers(cells, layout.decimal_mark)
        if places := self._places.get(("undrawn", "")):
            found.append(
                f"{counted(places.count, 'site')} cannot be drawn on the map, as "
                f"{listed(map(quoted, layout.coordinates))} give no usable position in {places}. "
                "Such sites are still ranked."
            )
        return found

    def _about_cells(self, column: Column) -> list[str]:
        unread = "is numeric except in" if column.role is Role.NUMERIC else "has no known level in"
        return [
            f"{about_column(column.name)}{words} {places}. "
            + ("That cell counts" if places.count == 1 else f"Those {places.count:,} cells count")
            + " as missing."
            for kind, words in (("unread", unread), ("empty", "is empty in"))
            if (places := self._places.get((kind, column.name)))
        ]

    def _keep_spellings(self, name: str, pairs: list[tuple[str, str]]) -> None:
        least = dict(sorted(pairs, reverse=True))
        self._spellings[name] = dict(sorted(least.items())[:_MOST_SPELLINGS])


def _check_levels(layout: Layout, rows: pd.DataFrame, column: Column) -> None:
    """Refuse a level that the sample did not show, as it is refused in any new table."""
    if column.role in (Role.ORDINAL, Role.YES_NO) and unknown_levels(rows[column.name], column):
        conform(layout.sites, rows)


def _named(rows: pd.DataFrame, start: int, id: str | None, shown: list[str]) -> list[str]:
    """Each row as '6 (site A, "n/a")', with the cells of the `shown` columns."""
    keys = texts_of(rows[id]) if id else [""] * len(rows)
    cells = [texts_of(rows[name]) for name in shown]
    places = []
    for number, key, *texts in zip(start + 1 + rows.index, keys, *cells, strict=True):
        details = [f"site {key}"] if key not in ("", str(number)) else []
        details += [quoted(", ".join(text or "empty" for text in texts))] if texts else []
        places.append(f"{number} ({', '.join(details)})" if details else str(number))
    return places
