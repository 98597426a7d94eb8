"""All that the report and the slides show, gathered once."""

from dataclasses import dataclass

from ordmetric_core.errors import or_why_not
from ordmetric_core.evaluation.importance import importance, responses
from ordmetric_core.planning.shortlist import Shortlist
from ordmetric_core.progress import Progress
from ordmetric_core.ranking.contributions import position_name
from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.reporting.figures.maps import shortlist_map_figure
from ordmetric_core.reporting.figures.outlook import chance_figure
from ordmetric_core.reporting.figures.reasons import importance_figure, response_figure
from ordmetric_core.reporting.prose.reasons import importance_sentence, response_sentence
from ordmetric_core.reporting.report.charts import (
    MOST_ROWS,
    SLIDE_HEAD,
    SLIDE_HEIGHT,
    SLIDE_WIDTH,
    Chart,
    of_the_first,
)
from ordmetric_core.reporting.report.evidence import EvidencePart, evidence_part
from ordmetric_core.reporting.report.forecasts import ForecastsPart, forecasts_part
from ordmetric_core.reporting.report.intervals import (
    IntervalsPart,
    ScorecardPart,
    intervals_part,
    scorecard_part,
)
from ordmetric_core.reporting.report.market import MarketPart, market_part
from ordmetric_core.reporting.report.picks import Line, Profile, lines, presented, profiles
from ordmetric_core.results.results import StudyResults

MOST_PROFILES = 200
_MOST_CURVES, _MOST_LEVELS = 4, 13


@dataclass(frozen=True)
class Contents:
    """``matters`` is the chart of all features' importance, and then one for each main feature."""

    shortlist: Shortlist
    picks: list[Line]
    map: Chart | None
    chances: Chart | None
    forecasts: ForecastsPart | None
    profiles: list[Profile]
    main_features: str
    matters: list[Chart]
    evidence: EvidencePart
    intervals: IntervalsPart
    scorecard: ScorecardPart
    market: MarketPart

    @property
    def charts(self) -> list[Chart]:
        return [
            *filter(None, [self.map]),
            *filter(None, [self.market.gains, self.market.trade_areas]),
            *(profile.chart for profile in self.profiles),
            *self.matters,
            *self.evidence.charts,
            *filter(None, [self.chances, self.forecasts.chart if self.forecasts else None]),
            *self.intervals.charts,
        ]


def gather(study: StudyResults, progress: Progress) -> Contents:
    def part(number: int) -> Progress:
        return lambda share: progress((number + share) / 4)

    shortlist = presented(study)
    picks = lines(study, shortlist)
    pages = []
    for profile in profiles(study, shortlist, picks[:MOST_PROFILES]):
        pages.append(profile)
        part(0)(len(pages) / min(len(picks), MOST_PROFILES))
    evidence = evidence_part(study, or_why_not(lambda: study.best_evidence(part(1))))
    return Contents(
        shortlist,
        picks,
        _map(study, shortlist, evidence),
        _chances(picks),
        forecasts_part(study.ranking, shortlist),
        pages,
        *_what_matters(study.ranking),
        evidence,
        intervals_part(study, part(2)),
        scorecard_part(study, part(3)),
        market_part(study),
    )


def _map(study: StudyResults, shortlist: Shortlist, evidence: EvidencePart) -> Chart | None:
    ranking = study.ranking
    if not ranking.sites.has_positions:
        return None
    # What is left of the first sheet, below a title of several lines and the summary's warnings.
    height = 455 - 34 * (len(study.title) // 36) - 55 * len(evidence.warnings)
    height -= 36 * bool(ranking.forecasts) + 45 * study.is_stale + 55
    height -= 70 if study.sales else 30 * bool(shortlist.gross)
    label = "Shortlisted" if study.picks else "Best candidates"
    return Chart(
        "map",
        f"The {'shortlist' if study.picks else 'best candidates'} among all sites",
        shortlist_map_figure(
            ranking, shortlist, max(height, 300), pick_label=label, around=study.surroundings
        ),
        "Sites are coloured by rank, and north is up. The numbers are those of the next table.",
        shortlist_map_figure(
            ranking,
            shortlist,
            SLIDE_HEIGHT - SLIDE_HEAD - 6,
            SLIDE_WIDTH - 72,
            label,
            study.surroundings,
        ),
    )


def _chances(picks: list[Line]) -> Chart | None:
    if not (shown := picks[:MOST_ROWS]):
        return None
    names, chances, tiers = zip(*((it.name, it.chance, it.tier) for it in shown), strict=True)
    return Chart(
        "chances",
        f"How sure the picks are{of_the_first(len(picks))}",
        chance_figure(names, chances, tiers),
        "The dashed line is the chance of a site picked at random.",
    )


def _what_matters(ranking: Ranking) -> tuple[str, list[Chart]]:
    sizes = importance(ranking)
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
    ][:_MOST_CURVES]
    found = responses(ranking, names)
    curves = [
        Chart(
            f"response-{number}",
            f"The score against {response.column.name}",
            response_figure(response, found).update_layout(height=155),
            response_sentence(response),
        )
        for number, response in enumerate(found, start=1)
    ]
    return importance_sentence(sizes), [overall, *curves]
