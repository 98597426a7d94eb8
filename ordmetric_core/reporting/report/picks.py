"""What the report says about each shortlisted site."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import plotly.graph_objects as go

from ordmetric_core.arrays import Rows
from ordmetric_core.evaluation.reasons import main_reasons, nearest_examples
from ordmetric_core.features.hexagons import resolution_of
from ordmetric_core.geo.earth import metres_between
from ordmetric_core.planning.outside import outside_notice, outside_sites, why_outside
from ordmetric_core.planning.rules import distance
from ordmetric_core.planning.shortlist import Shortlist
from ordmetric_core.ranking.chances import tiers
from ordmetric_core.ranking.contributions import explain_site, position_name
from ordmetric_core.reporting.figures.maps import locator_figure
from ordmetric_core.reporting.figures.reasons import contribution_figure
from ordmetric_core.reporting.prose.reasons import site_sentence
from ordmetric_core.reporting.prose.values import feature_text, readable
from ordmetric_core.reporting.report.charts import Chart
from ordmetric_core.reporting.report.forecasts import SiteForecast, site_forecasts
from ordmetric_core.results.notices import has_result
from ordmetric_core.results.results import StudyResults
from ordmetric_core.sites.columns import Role
from ordmetric_core.sites.table import Sites, display_names

BEST_WITHOUT_RULES = 10
# The rows of a pick's chart and of its table that fit on one sheet.
_MOST_BARS, _MOST_VALUES = 9, 9


@dataclass(frozen=True)
class Line:
    """A site in a table. ``chance`` is of the top fifth, and ``mark`` the word for its mark."""

    row: int
    key: str
    name: str
    rank: int
    chance: float
    tier: str
    forecast: SiteForecast | None
    score: float
    reasons: str
    mark: str
    note: str
    is_pinned: bool


@dataclass(frozen=True)
class Profile:
    """A pick's page. ``values`` holds a column, the site's value and the typical site's."""

    line: Line
    sentence: str
    chart: Chart
    values: list[tuple[str, str, str]]
    examples: list[tuple[str, list[str]]]
    position: str
    distances: list[tuple[str, str]]
    locator: go.Figure | None


def presented(study: StudyResults) -> Shortlist:
    """The shortlist or, without one, the best sites that are no existing stores.

    The sites with a result count as stores, and those far outside their experience are left out,
    unless either would leave none. Of hexagons, the best of each zone is presented.
    """
    if study.picks:
        return study.picks
    ranking = study.ranking
    is_store = study.hidden
    if not (with_results := is_store | has_result(ranking)).all():
        is_store = with_results
    rows = ranking.order[~is_store[ranking.order]]
    if study.zones and resolution_of(ranking.sites) is not None:
        rows = np.array([zone.best for zone in study.zones])
    outside = outside_sites(ranking, study.spec.rules)
    if outside[rows].all():
        return Shortlist(ranking, study.stores, rows[:BEST_WITHOUT_RULES])
    best = rows[~outside[rows]][:BEST_WITHOUT_RULES]
    passed = rows[outside[rows] & (ranking.ranks[rows] < ranking.ranks[best[-1]])]
    left_out = tuple(zip(passed.tolist(), why_outside(ranking, passed), strict=True))
    messages = tuple(outside_notice(ranking, ~is_store, outside))
    return Shortlist(ranking, study.stores, best, left_out=left_out, messages=messages)


def lines(study: StudyResults, shortlist: Shortlist) -> list[Line]:
    ranking, rows = study.ranking, shortlist.rows.tolist()
    names, reasons = display_names(ranking.sites, rows), main_reasons(ranking, rows)
    chances = ranking.chances()(ranking.values[shortlist.rows])
    forecasts = site_forecasts(ranking, shortlist.rows)
    return [
        Line(
            row,
            key,
            name,
            int(ranking.ranks[row]),
            float(chance),
            str(tier),
            forecast,
            float(ranking.values[row]),
            reason,
            ranking.marks[key].verdict.label.lower() if key in ranking.marks else "",
            study.spec.notes.get(key, ""),
            key in shortlist.rules.pins,
        )
        for row, key, name, chance, tier, forecast, reason in zip(
            rows,
            ranking.sites.keys[rows],
            names,
            chances,
            tiers(chances),
            forecasts,
            reasons,
            strict=True,
        )
    ]


def profiles(study: StudyResults, shortlist: Shortlist, picks: list[Line]) -> Iterator[Profile]:
    ranking, rules = study.ranking, shortlist.rules
    sites, stores = ranking.sites, np.flatnonzero(study.is_store)
    # Only a few rows fit, and the cost should be among them.
    ruled = ([rules.budget.column] if rules.budget else []) + rules.columns
    # A forecast stands in for the outcome.
    outcome = sites.column_for(Role.OUTCOME)
    if outcome and not (ranking.forecasts and outcome.name == ranking.learned_from):
        ruled.append(outcome.name)
    typical: dict[str, str] = {}
    for number, line in enumerate(picks, start=1):
        row, parts = line.row, explain_site(ranking, line.row)
        strongest = parts.abs().sort_values(ascending=False, kind="stable").index
        features = [name for name in strongest if name != position_name(ranking)]
        columns = list(dict.fromkeys([*features[:5], *ruled, *features]))[:_MOST_VALUES]
        typical |= {name: _typical(sites, name) for name in columns if name not in typical}
        others = shortlist.rows[shortlist.rows != row]
        neighbours = (("to the nearest pick", others), ("to the nearest store", stores))
        # A note, the similar stores and a flag each take room from the chart.
        extras = [line.note, line.forecast, line.forecast and line.forecast.warning]
        height = max(310 - 50 * sum(map(bool, extras)), 190)
        figure = contribution_figure(ranking, [row], parts, most=min(_MOST_BARS, height // 27))
        yield Profile(
            line,
            site_sentence(ranking, row, parts),
            Chart(
                f"pick-{number}-reasons",
                f"Why {line.name} ranks where it does",
                figure.update_layout(
                    height=max(
                        min(50 + 44 * len(parts), height), min(figure.layout.height, height + 30)
                    )
                ),
                f"Blue raises the score and orange lowers it. The bars add up to "
                f"{parts.sum():+z.2f}: this site's score less the mean score of all sites.",
            ),
            [(name, _cell(sites, name, row), typical[name]) for name in columns],
            [
                (verdict.value, display_names(sites, rows).tolist())
                for verdict, rows in nearest_examples(ranking, row).items()
                if rows and not line.forecast
            ],
            _position(*sites.positions[row]),
            [(label, text) for label, rows in neighbours if (text := _nearest(sites, row, rows))],
            locator_figure(sites, shortlist.rows, row, study.surroundings),
        )


def _cell(sites: Sites, name: str, row: int) -> str:
    column = sites.column(name)
    if not (column.role.is_feature or column.role is Role.OUTCOME):
        return readable(sites.frame[name].iloc[row])
    value = sites.values(name)[row]
    if column.levels and not np.isnan(value):
        return column.levels[int(value)]
    return feature_text(sites, name, value)


def _typical(sites: Sites, name: str) -> str:
    """The median or, where values have no order, the commonest."""
    column, values = sites.column(name), sites.values(name)
    values = values[np.isfinite(values)]
    if not len(values):
        return readable(None)
    if not column.levels:
        return feature_text(sites, name, np.median(values))
    if column.role is Role.ORDINAL:
        return column.levels[int(np.quantile(values, 0.5, method="lower"))]
    return column.levels[np.bincount(values.astype(np.intp)).argmax()]


def _position(north: float, east: float) -> str:
    if np.isnan(north):
        return ""
    return f"{abs(north):.5f}°{'NS'[int(north < 0)]}, {abs(east):.5f}°{'EW'[int(east < 0)]}"


def _nearest(sites: Sites, row: int, others: Rows) -> str:
    metres = metres_between(sites.positions[np.full(len(others), row)], sites.positions[others])
    if not np.isfinite(metres).any():
        return ""
    least = float(np.nanmin(metres))
    return distance(least if least < 1000 else round(least, -1 if least < 10_000 else -2))
