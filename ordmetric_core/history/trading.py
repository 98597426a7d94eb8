"""What each store made in each period, as it was read."""

import io
import json
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.history.periods import Periods
from ordmetric_core.messages import Message
from ordmetric_core.reading.cells import texts_of
from ordmetric_core.sites.table import Sites
from ordmetric_core.wording import counted

# Beside these, `rows` has the user's columns that change with time, whose headings get a prefix.
STORE, PERIOD, RESULT, SHARE, OPENED, OWN = "store", "period", "result", "share", "opened", "own "


@dataclass(frozen=True, eq=False)
class Trading:
    """``rows`` number their store by its place in ``ids``, and their period likewise.

    They may have the ``share`` of the period that was traded, and when the store ``opened``.
    """

    ids: tuple[str, ...]
    periods: Periods
    rows: pd.DataFrame
    messages: tuple[Message, ...] = ()

    def __str__(self) -> str:
        periods = counted(len(self.periods), self.periods.noun)
        return f"{counted(len(self.ids), 'store')} over {periods}, {self.periods}"

    def grid(self, name: str) -> Floats:
        """(stores, periods), NaN where there is no such row or column."""
        found = np.full((len(self.ids), len(self.periods)), np.nan)
        if name in self.rows:
            found[self.rows[STORE], self.rows[PERIOD]] = self.rows[name]
        return found

    def before(self, period: int) -> Self:
        """What was known when that period began."""
        periods = replace(self.periods, labels=self.periods.labels[:period])
        return replace(self, periods=periods, rows=self.rows[self.rows[PERIOD] < period])

    @cached_property
    def changing(self) -> list[str]:
        return [name.removeprefix(OWN) for name in self.rows.columns if name.startswith(OWN)]

    def site_rows(self, sites: Sites) -> Rows:
        """Each store's row among the sites, or -1. Their ids or their names may be meant."""
        ids = pd.Index(self.ids)
        columns = [sites.keys, sites.names]
        columns += [texts_of(sites.frame[it.name]) for it in sites.columns if it.role == "ignored"]
        best = np.full(len(ids), -1)
        for keys in columns:
            rows = _places(keys, ids)
            rows = np.where(rows < 0, _places(_loosely(keys), _loosely(ids)), rows)
            rows[pd.Index(rows).duplicated()] = -1
            # Another column must be far better, since any row numbers match some small ids.
            if (rows >= 0).sum() > 2 * (best >= 0).sum():
                best = rows
            if (best >= 0).mean() >= 0.5:
                break
        return best

    def to_bytes(self) -> bytes:
        rows = self.rows.reset_index(drop=True)
        messages = list(map(asdict, self.messages))
        rows.attrs = {"about": json.dumps([self.ids, asdict(self.periods), messages])}
        return rows.to_parquet(compression="zstd")

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        rows = pd.read_parquet(io.BytesIO(data))
        ids, periods, messages = json.loads(rows.attrs.pop("about"))
        periods = Periods(**periods | {"labels": tuple(periods["labels"])})
        return cls(tuple(ids), periods, rows, tuple(Message(**it) for it in messages))


def _loosely(keys: pd.Index) -> pd.Index:
    return keys.str.casefold().str.lstrip("0")


def _places(keys: pd.Index, wanted: pd.Index) -> Rows:
    """A key that several rows have names none."""
    rows = np.flatnonzero(~keys.duplicated(keep=False))
    return np.append(rows, -1)[keys[rows].get_indexer(wanted)]
