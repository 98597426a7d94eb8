"""The lists that table formats write. Row ``i`` of a ``table`` is row ``order[i]`` of ``sites``.

A list's ``messages`` are those that bear on what it holds.
"""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ordmetric_core.arrays import Rows
from ordmetric_core.errors import InputError
from ordmetric_core.evaluation.reasons import main_reasons
from ordmetric_core.messages import Message
from ordmetric_core.progress import Progress, no_progress
from ordmetric_core.ranking.marks import Mark
from ordmetric_core.ranking.new_sites import NewSites
from ordmetric_core.ranking.order import free_name
from ordmetric_core.reporting.lists.added_columns import (
    ForecastColumns,
    chance_columns,
    known_forecasts,
)
from ordmetric_core.reporting.prose.plan import PlanStory
from ordmetric_core.results.notices import table_notices, warning_record
from ordmetric_core.results.record import MADE_BY
from ordmetric_core.results.results import StudyResults
from ordmetric_core.sites.table import Sites

_CELLS_AT_ONCE = 500_000


def row_chunks(table: pd.DataFrame, progress: Progress) -> Iterator[slice]:
    size = max(_CELLS_AT_ONCE // max(table.shape[1], 1), 1)
    for start in range(0, len(table), size):
        progress(start / len(table))
        yield slice(start, start + size)


class DeliveredList:
    """The ranking for the client, best first: every site, or only the shortlist's picks.

    A list of all sites holds the stores' results anyway. One that ``is_private`` may too.
    """

    def __init__(
        self, study: StudyResults, only_shortlist: bool = False, is_private: bool = False
    ) -> None:
        self.has_results = (
            is_private or not only_shortlist or study.spec.delivery.includes("results")
        )
        self.study, self.only_shortlist = study, only_shortlist
        self.sites, self.messages = study.order.sites, study.messages
        self.order: Rows = study.order.order
        self._reasons: pd.Series | None = None
        self._forecasts: pd.DataFrame | None = None
        if only_shortlist:
            if study.picks is None:
                hint = "Pick one first, or export all sites."
                raise InputError("There is no shortlist.", hint, code="no_shortlist")
            self.order = study.picks.chosen

    def find_reasons(self, progress: Progress = no_progress) -> pd.Series:
        if self._reasons is None:
            is_learned = len(self.order) and not self.study.is_unranked
            lines = main_reasons(self.study.ranking, self.order, progress) if is_learned else []
            self._reasons = pd.Series(lines, dtype="str")
        return self._reasons

    def find_forecasts(self, progress: Progress = no_progress) -> dict[str, Any]:
        if self.study.is_unranked:
            return {}
        if self._forecasts is None:
            self._forecasts = known_forecasts(
                self.study.ranking, self.order, progress, self.has_results
            )
        return {name: self._forecasts[name] for name in self._forecasts.columns}

    @cached_property
    def table(self) -> pd.DataFrame:
        """The client's columns, then ours. Those with nothing to say for any site are left out."""
        study, rows, added = self.study, self.order, self._scores()
        if not study.is_unranked:
            added |= chance_columns(study.ranking.chances()(added["score"]))
            ranges = study.stability()
            added |= {"rank_from": ranges.low[rows], "rank_to": ranges.high[rows]}
            added["main_reasons"] = self.find_reasons()
        marks = {key: mark_text(mark) for key, mark in study.marks.items()}
        for name, texts in (("mark", marks), ("note", study.spec.shown_notes)):
            if texts:
                added[name] = _looked_up(self.sites.keys[rows], texts, "str")
        return self._with(added | self._status() | self.find_forecasts() | self._sales())

    @property
    def brief_table(self) -> pd.DataFrame:
        """Rank and score, the picks' numbers if they stand among others, and any forecasts."""
        picks = self._picks()
        if self.only_shortlist:
            del picks["pick"]
        return self._with(self._scores() | picks | self.find_forecasts() | self._sales())

    def _with(self, added: Mapping[str, Any]) -> pd.DataFrame:
        named = {free_name(self.sites, name): cells for name, cells in added.items()}
        own = self.sites.frame.iloc[self.order].reset_index(drop=True)
        return pd.concat([own, pd.DataFrame(named)], axis=1)

    def _scores(self) -> dict[str, Any]:
        order, name = self.study.order, "covers_alone" if self.study.is_unranked else "score"
        return {"rank": order.ranks[self.order], name: order.values[self.order]}

    def _picks(self) -> dict[str, Any]:
        if (shortlist := self.study.picks) is None:
            return {}
        numbers = {row: number for number, row in enumerate(shortlist.chosen.tolist(), 1)}
        found = {"pick": _looked_up(pd.Index(self.order), numbers, "Int64")}
        if shortlist.rules.closures:
            kinds = dict(zip(shortlist.chosen.tolist(), shortlist.changes.kinds, strict=False))
            found["action"] = _looked_up(pd.Index(self.order), kinds, "str")
        return found

    def _sales(self) -> dict[str, Any]:
        """Of the picks. Their gross sales are in the column expected, where there is one."""
        if not (shortlist := self.study.picks):
            return {}
        decimals = max(PlanStory(shortlist).sales_units.most_decimals + 1, 0)
        table = pd.DataFrame(shortlist.figures, shortlist.chosen).reindex(self.order)
        table = table.round(
            dict.fromkeys(table, decimals) | {"payback_years": 2, "chance_of_loss": 3}
        )
        return {name: table[name].to_numpy() for name in table.columns}

    def _status(self) -> dict[str, Any]:
        shortlist, rows, status = self.study.picks, pd.Index(self.order), self._picks()
        if self.only_shortlist:
            return status
        if (stores := self.study.is_store).any():
            status["existing_store"] = np.where(stores[self.order], "yes", "no")
        if shortlist and shortlist.left_out:
            status["why_left_out"] = _looked_up(rows, dict(shortlist.left_out), "str")
        return status


class ScoredList:
    """New sites, with the study whose model scored them."""

    def __init__(self, scored: NewSites, study: StudyResults) -> None:
        self.sites, self.order = scored.sites, scored.order
        self.study, self._scored = study, scored
        self.has_results = study.spec.delivery.includes("results")

    @cached_property
    def messages(self) -> tuple[Message, ...]:
        """Not that some scores are guesses: those rows say so themselves."""
        own = table_notices(self.sites.messages, self.study.ranking)
        placed = (message.after("Among the new sites:") for message in own)
        return (*self.study.ranking_messages, *placed)

    @cached_property
    def table(self) -> pd.DataFrame:
        table = self._with_forecasts(self.has_results)
        return self._with(table, chance_columns(self._scored.chances))

    @property
    def brief_table(self) -> pd.DataFrame:
        """For the terminal, without the chances and tiers."""
        return self._with_forecasts(with_results=True)

    def _with_forecasts(self, with_results: bool) -> pd.DataFrame:
        scored, ranking = self._scored, self._scored.ranking
        if ranking.forecasts is None or scored.forecast is None or scored.similar_stores is None:
            return scored.table
        columns = ForecastColumns(ranking.sites, ranking.forecasts, with_results)
        return self._with(scored.table, columns.cells(scored.forecast, scored.similar_stores))

    def _with(self, table: pd.DataFrame, added: Mapping[str, Any]) -> pd.DataFrame:
        return table.assign(**{free_name(self.sites, name): cells for name, cells in added.items()})


class Unranked:
    """Sites to be written as they are."""

    study, has_results = None, True

    def __init__(self, sites: Sites) -> None:
        self.sites, self.table, self.order = sites, sites.frame, np.arange(len(sites))
        self.messages = sites.messages


Listing: TypeAlias = DeliveredList | ScoredList | Unranked


def record_of(listing: Listing) -> dict[str, Any]:
    return (listing.study.record if listing.study else MADE_BY) | warning_record(listing.messages)


def mark_text(mark: Mark) -> str:
    return f"{mark.verdict.label} ({mark.kind})" if mark.kind else mark.verdict.label


def _looked_up(keys: pd.Index, values: Mapping[Any, Any], dtype: str) -> pd.Series:
    return pd.Series(values, dtype=dtype).reindex(keys).reset_index(drop=True)
