"""What the report says about each site that it presents."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from ordmetric_core.evaluation.reasons import main_reasons, nearest_examples
from ordmetric_core.geo.earth import metres_between
from ordmetric_core.planning.rules import distance
from ordmetric_core.ranking.chances import tiers
from ordmetric_core.ranking.contributions import explain_site, position_name
from ordmetric_core.reporting.figures.reasons import contribution_figure
from ordmetric_core.reporting.lists.added_columns import known_forecasts, store_names
from ordmetric_core.reporting.prose.reasons import site_sentence
from ordmetric_core.reporting.prose.values import level_or_number, readable
from ordmetric_core.reporting.report.charts import Chart
from ordmetric_core.results.results import StudyResults
from ordmetric_core.sites.columns import Role
from ordmetric_core.sites.table import Sites, display_names

# The rows of a pick's chart and of its table that fit on one sheet.
_MOST_BARS, _MOST_VALUES = 9, 9


@dataclass(frozen=True, eq=False)
class Pick:
    """A row of the table of picks. What only its own page needs is worked out on request.

    ``chance`` is of the top fifth. ``forecast`` holds a list's forecast columns, if there are any.
    """

    study: StudyResults
    number: int
    row: int
    name: str
    chance: float
    tier: str
    reasons: str
    forecast: dict[Any, Any]

    @property
    def key(self) -> str:
        return str(self.study.sites.keys[self.row])

    @property
    def rank(self) -> int:
        return int(self.study.ranking.ranks[self.row])

    @property
    def note(self) -> str:
        return self.study.spec.notes.get(self.key, "")

    @property
    def warning(self) -> str:
        return str(self.forecast.get("warning", ""))

    @cached_property
    def contributions(self) -> "pd.Series[float]":
        return explain_site(self.study.ranking, self.row)

    def sentence(self) -> str:
        return site_sentence(self.study.ranking, self.row, self.contributions)

    def facts(self) -> list[str]:
        """For the line under its name."""
        found, (north, east) = [f"Id {self.key}"], self.study.sites.positions[self.row]
        if not np.isnan(north):
            side, way = "S" if north < 0 else "N", "W" if east < 0 else "E"
            found.append(f"{abs(north):.5f}°{side}, {abs(east):.5f}°{way}")
        if self.key in self.study.presented.rules.pins:
            found.append("included by choice")
        if mark := self.study.ranking.marks.get(self.key):
            found.append(f"one of the {mark.verdict.label.lower()} examples")
        return found

    def chart(self) -> Chart:
        parts = self.contributions
        # A note, the similar stores and a flag each take room from the chart.
        room = max(
            310 - 50 * sum(map(bool, [self.note, self.forecast, self.warning, self.study.growth])),
            190,
        )
        most = min(_MOST_BARS, room // 27)
        figure = contribution_figure(self.study.ranking, [self.row], parts, most=most)
        height = max(min(50 + 44 * len(parts), room), min(figure.layout.height, room + 30))
        return Chart(
            f"pick-{self.number}-reasons",
            f"Why {self.name} ranks where it does",
            figure.update_layout(height=height),
            f"Blue raises the score and orange lowers it. The bars add up to "
            f"{parts.sum():+z.2f}: this site's score less the mean score of all sites.",
        )

    def values(self) -> list[tuple[str, str, str]]:
        """The main columns, each with the site's value and the typical site's."""
        ranking, rules = self.study.ranking, self.study.presented.rules
        strongest = self.contributions.abs().sort_values(ascending=False, kind="stable").index
        features = [name for name in strongest if name != position_name(ranking)]
        # Only a few rows fit, and the cost should be among them.
        ruled = ([rules.budget.column] if rules.budget else []) + rules.columns
        # A forecast stands in for the outcome.
        outcome = ranking.sites.column_for(Role.OUTCOME)
        if outcome and not (ranking.forecasts and outcome.name == ranking.learned_from):
            ruled.append(outcome.name)
        names = list(dict.fromkeys([*features[:5], *ruled, *features]))[:_MOST_VALUES]
        return [(name, _cell(ranking.sites, name, self.row), self._typical(name)) for name in names]

    def examples(self) -> dict[str, list[str]]:
        """The names of the most similar ones, by their verdict."""
        nearest = nearest_examples(self.study.ranking, self.row)
        return {
            verdict.value: display_names(self.study.sites, rows).tolist()
            for verdict, rows in nearest.items()
            if rows
        }

    def similar_stores(self) -> list[tuple[str, Any]]:
        """Their names and their results."""
        ranking, rows = self.study.ranking, np.array([self.row])
        forecasts = ranking.forecasts
        assert forecasts
        (stores,) = forecasts.similar_stores(ranking.prepared.features.take(rows), rows)
        names = pd.Series(store_names(ranking.sites, forecasts), forecasts.stores)
        return list(zip(names[stores], forecasts.results(stores), strict=True))

    def result(self) -> Any:
        """Its own, or None."""
        forecasts = self.study.ranking.forecasts
        if not forecasts or np.isnan(forecasts.target.values[self.row]):
            return None
        return forecasts.results(np.array([self.row])).iloc[0]

    def distances(self) -> list[tuple[str, str]]:
        """Each with the words that follow it."""
        study, found = self.study, []
        others = study.presented.rows[study.presented.rows != self.row]
        for what, rows in (("pick", others), ("store", np.flatnonzero(study.is_store))):
            positions = study.sites.positions
            metres = metres_between(positions[np.full(len(rows), self.row)], positions[rows])
            if np.isfinite(metres).any():
                least = float(np.nanmin(metres))
                rounded = least if least < 1000 else round(least, -1 if least < 10_000 else -2)
                found.append((distance(rounded), f"to the nearest {what}"))
        return found

    def _typical(self, name: str) -> str:
        sites = self.study.ranking.sites
        find = partial(_typical, sites, name)
        return self.study.cached("typical values", sites.column(name), find, most=100)


def picks_of(study: StudyResults) -> list[Pick]:
    ranking, rows = study.ranking, study.presented.rows
    if not len(rows):
        return []
    chances = ranking.chances()(ranking.values[rows])
    columns = zip(
        rows.tolist(),
        display_names(ranking.sites, rows.tolist()),
        chances.tolist(),
        map(str, tiers(chances)),
        main_reasons(ranking, rows),
        known_forecasts(ranking, rows).to_dict("records") or [{}] * len(rows),
        strict=True,
    )
    return [Pick(study, number, *cells) for number, cells in enumerate(columns, start=1)]


def _cell(sites: Sites, name: str, row: int) -> str:
    role = sites.column(name).role
    if role.is_feature or role is Role.OUTCOME:
        return level_or_number(sites, name, sites.values(name)[row])
    return readable(sites.frame[name].iloc[row])


def _typical(sites: Sites, name: str) -> str:
    """The median or, where values have no order, the commonest."""
    column, values = sites.column(name), sites.values(name)
    values = values[np.isfinite(values)]
    if not len(values):
        return readable(None)
    if not column.levels:
        return level_or_number(sites, name, np.median(values))
    if column.role is Role.ORDINAL:
        return column.levels[int(np.quantile(values, 0.5, method="lower"))]
    return column.levels[np.bincount(values.astype(np.intp)).argmax()]
