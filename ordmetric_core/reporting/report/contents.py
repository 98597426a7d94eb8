"""All that the report and the slides show, gathered once."""

from dataclasses import dataclass

import pandas as pd

from ordmetric_core.errors import or_why_not
from ordmetric_core.planning.market.net_sales import TRADE_SHARE
from ordmetric_core.progress import Progress
from ordmetric_core.ranking.contributions import position_name
from ordmetric_core.reporting.figures.gains import gains_caption, gains_figure
from ordmetric_core.reporting.figures.history import ramp_figure
from ordmetric_core.reporting.figures.maps import shortlist_map_figure
from ordmetric_core.reporting.figures.outlook import chance_figure, forecast_figure
from ordmetric_core.reporting.figures.reasons import importance_figure, response_figure
from ordmetric_core.reporting.lists.added_columns import AMOUNT_COLUMNS
from ordmetric_core.reporting.prose.forecasts import Units, median_result
from ordmetric_core.reporting.prose.reasons import response_sentence
from ordmetric_core.reporting.report.charts import SLIDE_HEAD, SLIDE_HEIGHT, SLIDE_WIDTH, Chart
from ordmetric_core.reporting.report.evidence import EvidencePart, evidence_part
from ordmetric_core.reporting.report.intervals import IntervalsPart, intervals_part
from ordmetric_core.reporting.report.picks import Pick, picks_of
from ordmetric_core.results.notices import Bearing, for_client
from ordmetric_core.results.results import StudyResults

MOST_PROFILES = 200
# The picks that a chart with a row for each has room for.
_MOST_ROWS = 15
_MOST_CURVES, _MOST_LEVELS = 4, 13


@dataclass(frozen=True)
class Contents:
    """``charts`` holds those of each section, in the order of the slides."""

    picks: list[Pick]
    evidence: EvidencePart
    intervals: IntervalsPart
    charts: dict[str, list[Chart]]

    @property
    def all_charts(self) -> list[Chart]:
        return [chart for section in self.charts.values() for chart in section]


def gather(study: StudyResults, progress: Progress) -> Contents:
    def part(number: int) -> Progress:
        return lambda share: progress((number + share) / 3)

    picks, reasons = picks_of(study), []
    for pick in picks[:MOST_PROFILES]:
        reasons.append(pick.chart())
        part(0)(len(reasons) / min(len(picks), MOST_PROFILES))
    evidence = evidence_part(study, or_why_not(lambda: study.best_evidence(part(1))))
    intervals = intervals_part(study, part(2))
    charts = {
        "map": _map(study),
        "gains": _gains(study),
        "trade_areas": _trade_areas(study),
        "picks": reasons,
        "matters": _what_matters(study),
        "evidence": evidence.charts,
        "chances": _chances(picks),
        "forecasts": _forecasts(study, picks),
        "ramp": _ramp(study),
        "intervals": intervals.charts,
    }
    return Contents(picks, evidence, intervals, charts)


def _map(study: StudyResults) -> list[Chart]:
    if not study.sites.has_positions:
        return []
    shortlist, around = study.presented, study.surroundings
    what, label = (
        ("shortlist", "Shortlisted") if study.picks else ("best candidates", "Best candidates")
    )
    figure = shortlist_map_figure(shortlist, _room_for_map(study), pick_label=label, around=around)
    wide = shortlist_map_figure(
        shortlist, SLIDE_HEIGHT - SLIDE_HEAD - 6, SLIDE_WIDTH - 72, label, around
    )
    caption = (
        "Sites are coloured by rank, and north is up. The numbers are those of the next table."
    )
    return [Chart("map", f"The {what} among all sites", figure, caption, wide, shows_picks=True)]


def _room_for_map(study: StudyResults) -> int:
    """In pixels: what is left of the first sheet, below the title, the warnings and the totals."""
    height = 400 - 34 * (len(study.title) // 36)
    for text in for_client(study.messages, Bearing.HEADLINE):
        height -= 38 + 18 * (len(text) // 105)
    if study.ranking.forecasts:
        height -= 36
    if study.sales or study.presented.gross:
        height -= 70 if study.sales else 30
    return max(height, 300)


def _gains(study: StudyResults) -> list[Chart]:
    if not (picks := study.picks) or picks.rules.aim == "score":
        return []
    title, figure = "What each further pick adds", gains_figure(picks, 200)
    return [Chart("gains", title, figure, gains_caption(picks), shows_picks=True)]


def _trade_areas(study: StudyResults) -> list[Chart]:
    if not (study.picks and study.sales):
        return []
    figure = shortlist_map_figure(study.picks, 340, around=study.surroundings, has_trade_areas=True)
    caption = f"Each holds the homes of {TRADE_SHARE:.0%} of a store's customers."
    return [Chart("trade-areas", "Trade areas", figure, caption, shows_picks=True)]


def _chances(picks: list[Pick]) -> list[Chart]:
    if not (shown := picks[:_MOST_ROWS]):
        return []
    figure = chance_figure(
        *zip(*((pick.name, pick.chance, pick.tier) for pick in shown), strict=True)
    )
    title = _of_the_first("How sure the picks are", picks)
    caption = "The dashed line is the chance of a site picked at random."
    return [Chart("chances", title, figure, caption, shows_picks=True)]


def _forecasts(study: StudyResults, picks: list[Pick]) -> list[Chart]:
    forecasts, shown = study.ranking.forecasts, picks[:_MOST_ROWS]
    if not (forecasts and shown) or forecasts.target.classes:
        return []
    target, units = forecasts.target, Units.of(study.ranking.sites, forecasts)
    names = [pick.name for pick in shown]
    table = pd.DataFrame([pick.forecast for pick in shown])[list(AMOUNT_COLUMNS)]
    figure = forecast_figure(names, table, target.column, units, median_result(forecasts))
    title = _of_the_first(f"Forecasts of {target.column}", picks)
    caption = f"{target.direction} Sites whose ranges overlap may well change places."
    return [Chart("forecasts", title, figure, caption, shows_picks=True)]


def _ramp(study: StudyResults) -> list[Chart]:
    if not (study.history and study.growth):
        return []
    return [Chart("ramp", "The ramp of a new store", ramp_figure(study.growth, study.history, 240))]


def _of_the_first(title: str, picks: list[Pick]) -> str:
    return f"{title} (the first {_MOST_ROWS})" if len(picks) > _MOST_ROWS else title


def _what_matters(study: StudyResults) -> list[Chart]:
    """The chart of all features' importance, and then one for each main feature."""
    ranking, sizes = study.ranking, study.importance()
    figure = importance_figure(sizes)
    overall = Chart(
        "importance",
        "What the score depends on",
        figure.update_layout(height=min(figure.layout.height, 270)),
        "This describes the ranking, not cause and effect. Features that go together share the "
        "credit.",
    )
    names = [
        name
        for name in sizes.index[sizes > 0]
        if name != position_name(ranking) and len(ranking.sites.column(name).levels) <= _MOST_LEVELS
    ]
    found = study.responses(names[:_MOST_CURVES])
    curves = [
        Chart(
            f"response-{number}",
            f"The score against {response.column.name}",
            response_figure(response, found).update_layout(height=155),
            response_sentence(response),
        )
        for number, response in enumerate(found, start=1)
    ]
    return [overall, *curves]
