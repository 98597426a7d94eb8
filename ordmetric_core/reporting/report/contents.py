"""All that the report, the deck and the figures show, gathered once."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd

from ordmetric_core.errors import or_why_not
from ordmetric_core.planning.changes import OPEN
from ordmetric_core.progress import Progress
from ordmetric_core.ranking.contributions import position_name
from ordmetric_core.reporting.figures.gains import GAINS_CAPTION, cash_figure, gains_figure
from ordmetric_core.reporting.figures.history import ramp_figure
from ordmetric_core.reporting.figures.maps import plan_figure, unserved_figure
from ordmetric_core.reporting.figures.outlook import chance_figure, forecast_figure
from ordmetric_core.reporting.figures.reasons import importance_figure, response_figure
from ordmetric_core.reporting.lists.added_columns import AMOUNT_COLUMNS
from ordmetric_core.reporting.prose.forecasts import Units, median_result
from ordmetric_core.reporting.prose.plan import PlanStory
from ordmetric_core.reporting.prose.reasons import response_sentence
from ordmetric_core.reporting.report.charts import SLIDE_HEAD, SLIDE_HEIGHT, SLIDE_WIDTH, Chart
from ordmetric_core.reporting.report.evidence import EvidencePart, evidence_part
from ordmetric_core.reporting.report.intervals import IntervalsPart, intervals_part
from ordmetric_core.reporting.report.profiles import Profile, profiles_of
from ordmetric_core.results.results import StudyResults

MOST_PROFILES = 200
_MAP_HEIGHT = 480
# The picks that a chart with a row for each has room for.
_MOST_ROWS = 15
_MOST_CURVES, _MOST_LEVELS = 4, 13


@dataclass(frozen=True, eq=False)
class Contents:
    """Each part is worked out when it is first read. A section that is left out has none."""

    study: StudyResults
    progress: Progress

    def has(self, section: str) -> bool:
        is_possible = {"map": self.study.sites.has_positions, "why": not self.study.is_unranked}
        return section in self.study.spec.delivery.sections and is_possible.get(section, True)

    @cached_property
    def story(self) -> PlanStory:
        return PlanStory(self.study.presented)

    @cached_property
    def actions(self) -> list[Profile]:
        return profiles_of(self.study, self.story)

    @property
    def picks(self) -> list[Profile]:
        """The openings of a learned ranking."""
        return [it for it in self.actions if it.kind == OPEN and it.chance is not None]

    @property
    def profiles(self) -> list[Profile]:
        return self.actions[:MOST_PROFILES] if self.has("profiles") else []

    @property
    def pick_label(self) -> str:
        return "Opens" if self.study.picks else "Best candidates"

    @cached_property
    def evidence(self) -> EvidencePart:
        study = self.study
        if study.is_unranked:
            return EvidencePart(
                "These figures are counts from the layer of demand, and no forecasts."
            )
        found = or_why_not(lambda: study.best_evidence(lambda share: self.progress(0.5 * share)))
        return evidence_part(study, found)

    @cached_property
    def intervals(self) -> IntervalsPart:
        if not self.has("why"):
            return IntervalsPart()
        return intervals_part(self.study, lambda share: self.progress(0.5 + 0.5 * share))

    @cached_property
    def charts(self) -> dict[str, list[Chart]]:
        """By their place in the report."""
        study, story, picks = self.study, self.story, self.picks
        makers = {
            "map": ("map", self._map),
            "unserved": ("map", lambda: _unserved(study)),
            "cash": ("money", lambda: _cash(story)),
            "forecasts": ("money", lambda: _forecasts(study, picks)),
            "ramp": ("money", lambda: _ramp(study)),
            "gains": ("money", lambda: _gains(study)),
            "evidence": (
                "sure",
                lambda: self.evidence.charts[:1] if self.evidence.has_dots else [],
            ),
            "chances": ("sure", lambda: [] if picks and picks[0].forecast else _chances(picks)),
            "roc": ("appendix", lambda: self.evidence.charts[-1:]),
            "matters": ("why", lambda: _what_matters(study)),
            "intervals": ("why", lambda: self.intervals.charts),
        }
        return {key: make() if self.has(section) else [] for key, (section, make) in makers.items()}

    @property
    def all_charts(self) -> list[Chart]:
        return [chart for section in self.charts.values() for chart in section]

    def _map(self) -> list[Chart]:
        study, plan = self.study, self.study.presented
        figure = plan_figure(study, plan, _MAP_HEIGHT, label=self.pick_label)
        wide = partial(
            plan_figure,
            study,
            plan,
            SLIDE_HEIGHT - SLIDE_HEAD - 6,
            SLIDE_WIDTH - 72,
            self.pick_label,
        )
        title = f"The {'plan' if study.spec.has_plan else 'best candidates'} among all sites"
        caption = (
            "Sites are coloured by rank, and north is up. The numbers are those of the table above."
        )
        return [Chart("map", title, figure, caption, wide, shows_picks=True)]


def _unserved(study: StudyResults) -> list[Chart]:
    sides = (("before", False), ("after", True)) if study.presented.coverage else ()
    return [
        Chart(
            f"unserved-{when}",
            f"The unserved {when}",
            unserved_figure(study, study.presented, is_after),
            shows_picks=True,
        )
        for when, is_after in sides
    ]


def _cash(story: PlanStory) -> list[Chart]:
    is_priced = story.plan.priced and len(story.plan.changes)
    return (
        [Chart("cash", "The plan's profit by year", cash_figure(story), shows_picks=True)]
        if is_priced
        else []
    )


def _gains(study: StudyResults) -> list[Chart]:
    if not (picks := study.picks) or picks.rules.aim == "score" or not picks.rules.count:
        return []
    title, figure = "What each further pick adds", gains_figure(picks, 200)
    return [Chart("gains", title, figure, GAINS_CAPTION, shows_picks=True)]


def _chances(picks: list[Profile]) -> list[Chart]:
    if not (shown := picks[:_MOST_ROWS]):
        return []
    figure = chance_figure(
        *zip(*((pick.name, pick.chance or 0.0, pick.tier) for pick in shown), strict=True)
    )
    title = _of_the_first("How sure the picks are", picks)
    caption = "The dashed line is the chance of a site picked at random."
    return [Chart("chances", title, figure, caption, shows_picks=True)]


def _forecasts(study: StudyResults, picks: list[Profile]) -> list[Chart]:
    forecasts, shown = study.order.forecasts, picks[:_MOST_ROWS]
    if not (forecasts and shown) or forecasts.target.classes:
        return []
    target, units = forecasts.target, Units.of(study.ranking.sites, forecasts)
    names = [pick.name for pick in shown]
    table = pd.DataFrame([pick.forecast for pick in shown])[list(AMOUNT_COLUMNS)]
    figure = forecast_figure(
        names,
        table,
        forecasts.title,
        units,
        units.rounded(np.asarray(median_result(forecasts))).item(),
    )
    title = _of_the_first(f"Forecasts of {forecasts.title}", picks)
    caption = f"{target.direction} Sites whose ranges overlap may well change places."
    return [Chart("forecasts", title, figure, caption, shows_picks=True)]


def _ramp(study: StudyResults) -> list[Chart]:
    if study.is_unranked or not (study.history and study.growth):
        return []
    return [Chart("ramp", "The ramp of a new store", ramp_figure(study.growth, study.history, 240))]


def _of_the_first(title: str, picks: list[Profile]) -> str:
    return f"{title} (the first {_MOST_ROWS})" if len(picks) > _MOST_ROWS else title


def _what_matters(study: StudyResults) -> list[Chart]:
    """The chart of all features' importance, and then one for each main feature."""
    ranking, sizes = study.ranking, study.importance()
    figure = importance_figure(sizes, ranking.sites)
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
            f"The score against {response.column.title}",
            response_figure(response, found).update_layout(height=155),
            response_sentence(response),
        )
        for number, response in enumerate(found, start=1)
    ]
    return [overall, *curves]
