"""Everything that a deliverable is made from."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ordmetric_core import __version__
from ordmetric_core.arrays import Mask
from ordmetric_core.evaluation.evidence import Evidence
from ordmetric_core.evaluation.intervals.thresholds import Intervals
from ordmetric_core.evaluation.scorecard import Accuracy, Scorecard
from ordmetric_core.features.hexagons import resolution_of
from ordmetric_core.features.surroundings import Surroundings
from ordmetric_core.messages import Message
from ordmetric_core.planning.market.market import Market
from ordmetric_core.planning.market.net_sales import NetSales
from ordmetric_core.planning.rules import Rules
from ordmetric_core.planning.shortlist import Shortlist
from ordmetric_core.planning.zones import Zone, find_zones, has_zones
from ordmetric_core.project.settings import Settings
from ordmetric_core.project.surroundings import known_stores
from ordmetric_core.ranking.marks import Mark
from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.ranking.steps import Steps
from ordmetric_core.ranking.target import TARGET_OPTIONS
from ordmetric_core.sites.columns import Role
from ordmetric_core.sites.table import Sites

MADE_BY = {"software": "Ordmetric", "version": __version__}
_SITE_ROLES = (Role.ID, Role.LATITUDE, Role.LONGITUDE)
_DIGITS = 12


@dataclass(frozen=True, eq=False)
class Findings:
    """The results that only the report shows. In place of each, a message says why it is absent."""

    evidence: Evidence | Message
    steps: Mapping[str, Steps] | Message
    thresholds: Intervals | None
    scorecard: Scorecard | Message
    accuracy: Accuracy | Message


@dataclass(frozen=True, eq=False)
class Engagement:
    """A ranking with its project's name, marks and settings, and the results that go with it.

    It only holds results. :class:`Analysis` works them out.
    """

    ranking: Ranking
    name: str
    marks: Mapping[str, Mark]
    settings: Settings = field(default_factory=Settings)
    shortlist: Shortlist | None = None
    findings: Findings | None = None
    surroundings: Surroundings | None = None
    market: Market | None = None
    # Whether newer marks or settings await training.
    awaits_training: bool = False

    @cached_property
    def sales(self) -> NetSales | None:
        """With a market: of the shortlist, or else of the closures and new competitors alone."""
        if self.shortlist:
            return self.shortlist.sales
        return NetSales(self.market, np.arange(0)) if self.market else None

    @cached_property
    def hidden(self) -> Mask:
        """The sites that top lists and zones leave out."""
        return hidden_sites(self.ranking.sites, self.marks, self.settings)

    @cached_property
    def zones(self) -> list[Zone]:
        streets = self.surroundings.streets if self.surroundings else None
        return (
            find_zones(self.ranking, self.hidden, streets) if has_zones(self.ranking.sites) else []
        )

    @property
    def is_stale(self) -> bool:
        has_other_marks = not self.ranking.learned_from and dict(self.marks) != self.ranking.marks
        return self.awaits_training or has_other_marks

    @property
    def title(self) -> str:
        return self.settings.report_title or self.name

    @property
    def client(self) -> str:
        return self.settings.report_client

    @property
    def rules(self) -> Rules:
        return self.shortlist.rules if self.shortlist else self.settings.shortlist

    @property
    def notes(self) -> Mapping[str, str]:
        return self.settings.notes

    @cached_property
    def record(self) -> dict[str, Any]:
        """The version and the settings that made the ranking, as JSON values.

        Two exports with the same ``fingerprint`` come from the same table and settings.
        """
        sites, ranker = self.ranking.sites, self.ranking.ranker
        options = dict(ranker.method.settings)
        if self.ranking.learned_from and (target := ranker.target):
            column = (target.column, target.classes, target.higher_is_better)
            options |= dict(zip(TARGET_OPTIONS, column, strict=True))
        inputs: dict[str, Any] = {
            "table": {"sites": len(sites), "digest": _table_digest(sites.frame)},
            "method": self.ranking.method,
            "revision": ranker.method.revision,
            "options": options,
            "columns": {role: c.name for role in _SITE_ROLES if (c := sites.column_for(role))},
            "features": list(map(asdict, sites.feature_columns)),
            "marks": {
                key: {"verdict": mark.verdict, "kind": mark.kind}
                for key, mark in self.ranking.marks.items()
            },
            "rules": self.rules.to_settings(),
        }
        text = json.dumps(inputs, sort_keys=True, default=_plain)
        return {
            **MADE_BY,
            "made": datetime.now(UTC).isoformat(timespec="seconds"),
            "project": self.name,
            "fingerprint": hashlib.sha256(text.encode()).hexdigest()[:_DIGITS],
            **json.loads(text),
        }

    @property
    def made_with(self) -> str:
        """The record in one line."""
        return "{software} {version}, {method}, fingerprint {fingerprint}".format(**self.record)


def hides_marked(sites: Sites, settings: Settings) -> bool:
    return resolution_of(sites) is not None if settings.hide_known is None else settings.hide_known


def hidden_sites(sites: Sites, marks: Mapping[str, Mark], settings: Settings) -> Mask:
    """Existing stores, and the marked sites if the user wants only new places."""
    stores = known_stores(sites, settings)
    return stores | sites.keys.isin(list(marks)) if hides_marked(sites, settings) else stores


def _plain(value: Any) -> Any:
    """Options that come from Python may hold NumPy numbers, or any kind of mapping."""
    return dict(value) if isinstance(value, Mapping) else float(value)


def _table_digest(frame: pd.DataFrame) -> str:
    """A digest of the headings and the values, whichever types they are stored in."""
    digest = hashlib.sha256(json.dumps(list(frame.columns)).encode())
    for _, cells in frame.items():
        for part in _content(cells):
            digest.update(part)
    return digest.hexdigest()[:_DIGITS]


def _content(cells: pd.Series) -> list[Any]:
    if isinstance(cells.dtype, pd.CategoricalDtype):
        cells = pd.Series(np.asarray(cells))
    if cells.dtype.kind in "mM":
        if isinstance(cells.dtype, pd.ArrowDtype) and pa.types.is_date(cells.dtype.pyarrow_dtype):
            cells = cells.astype("timestamp[us][pyarrow]")
        ticks = pa.array(cells.dt.as_unit("us")).cast(pa.int64())
        cells = pd.Series(ticks.to_numpy(zero_copy_only=False), dtype="float64")
    if cells.dtype.kind in "biuf":
        numbers = cells.to_numpy("<f8", na_value=np.nan)
        # Longer whole numbers are not exact as floats, so they go by their digits.
        if cells.dtype.kind == "f" or not (np.abs(numbers) >= 2**53).any():
            return [np.where(np.isnan(numbers), np.nan, numbers).astype("<f8")]
    texts = pa.table({"": cells.astype("str").fillna("")}).column(0).cast(pa.large_string())
    _, offsets, letters = pa.concat_arrays(texts.chunks).buffers()
    ends = np.frombuffer(offsets, np.int64, len(cells) + 1)
    return [ends.astype("<i8"), letters[: ends[-1]]]
