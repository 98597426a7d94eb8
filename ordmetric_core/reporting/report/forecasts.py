"""The report's forecasts: those of the picks, and the stores that defy theirs."""

from dataclasses import dataclass

import numpy as np

from ordmetric_core.arrays import Rows
from ordmetric_core.planning.shortlist import Shortlist
from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.reporting.figures.outlook import forecast_figure
from ordmetric_core.reporting.lists.added_columns import store_names
from ordmetric_core.reporting.prose.forecasts import (
    Units,
    forecast_meaning,
    median_result,
    surprises_meaning,
)
from ordmetric_core.reporting.report.charts import MOST_ROWS, Chart, of_the_first
from ordmetric_core.sites.table import display_names

_MOST_SURPRISES = 10


@dataclass(frozen=True)
class SiteForecast:
    """``stores`` holds names and results. ``actual`` is the site's own result, if it has one."""

    value: str
    span: str
    expected: str
    actual: str
    stores: list[tuple[str, str]]
    warning: str


@dataclass(frozen=True)
class Surprises:
    """``rows`` holds a store's name, its result, what was expected, and the range of that."""

    title: str
    rows: list[tuple[str, str, str, str]]
    more: int


@dataclass(frozen=True)
class ForecastsPart:
    """``total`` is the shortlist's expected total and its range."""

    column: str
    total: tuple[str, str] | None
    meaning: str
    median: str
    chart: Chart | None
    surprises_meaning: str
    surprises: list[Surprises]


def site_forecasts(ranking: Ranking, rows: Rows) -> list[SiteForecast | None]:
    if (forecasts := ranking.forecasts) is None or not len(rows):
        return [None] * len(rows)
    units, features = Units.of(ranking.sites, forecasts), ranking.prepared.features.take(rows)
    names = dict(zip(forecasts.stores, store_names(ranking.sites, forecasts), strict=True))

    def result(row: int) -> str:
        own = np.array([row])
        is_known = np.isfinite(forecasts.target.values[row])
        return units.exact(forecasts.results(own).iloc[0]) if is_known else ""

    return [
        SiteForecast(
            units.rough(middle),
            units.span(low, high),
            units.rough(mean[0]) if mean else "",
            result(row),
            [(names[store], result(store)) for store in stores],
            warning,
        )
        for row, (middle, low, high, *mean), stores, warning in zip(
            rows,
            forecasts.table(features, ranking.values[rows]).to_numpy(),
            forecasts.similar_stores(features, rows),
            forecasts.warnings(features),
            strict=True,
        )
    ]


def forecasts_part(ranking: Ranking, shortlist: Shortlist) -> ForecastsPart | None:
    if (forecasts := ranking.forecasts) is None:
        return None
    picks, total = shortlist.rows, shortlist.gross
    sites, column, rows = ranking.sites, forecasts.target.column, picks[:MOST_ROWS]
    units, median, chart = Units.of(sites, forecasts), median_result(forecasts), None
    if len(rows) and not forecasts.target.classes:
        table = forecasts.table(ranking.prepared.features.take(rows), ranking.values[rows])
        names = list(display_names(sites, rows.tolist()))
        chart = Chart(
            "forecasts",
            f"Forecasts of {column}{of_the_first(len(picks))}",
            forecast_figure(names, table, column, units, median),
            f"{forecasts.target.direction} Sites whose ranges overlap may well change places.",
        )
    surprises = []
    for is_better, side in ((True, "Better"), (False, "Worse")):
        found = forecasts.surprises[forecasts.surprises["is_better"] == is_better]
        shown = found.head(_MOST_SURPRISES)
        lines = [
            (name, units.exact(it.actual), units.rough(it.forecast), units.span(it.low, it.high))
            for name, it in zip(
                display_names(sites, shown.index.tolist()), shown.itertuples(), strict=True
            )
        ]
        if lines:
            surprises.append(Surprises(f"{side} than expected", lines, len(found) - len(lines)))
    return ForecastsPart(
        column,
        (units.rough(total.expected), units.span(total.low, total.high)) if total else None,
        forecast_meaning(forecasts),
        units.exact(median),
        chart,
        surprises_meaning(forecasts),
        surprises,
    )
