"""The report's part on net sales, the shortlist's aim and white space."""

from dataclasses import dataclass

import pandas as pd

from ordmetric_core.planning.market.net_sales import TRADE_SHARE
from ordmetric_core.reporting.figures.gains import gains_caption, gains_figure
from ordmetric_core.reporting.figures.maps import shortlist_map_figure
from ordmetric_core.reporting.prose.market import SalesStory, aim_in_words, story_of, zone_table
from ordmetric_core.reporting.report.charts import Chart
from ordmetric_core.reporting.report.picks import presented
from ordmetric_core.results.results import StudyResults


@dataclass(frozen=True, eq=False)
class MarketPart:
    story: SalesStory | None
    aim: str
    gains: Chart | None
    trade_areas: Chart | None
    zones: pd.DataFrame


def market_part(study: StudyResults) -> MarketPart:
    ranking, shortlist, story = study.ranking, study.picks, story_of(study)
    aim, gains, areas = "", None, None
    if shortlist and shortlist.outcome and shortlist.rules.aim != "score":
        aim, figure = aim_in_words(ranking, shortlist), gains_figure(ranking, shortlist, 200)
        gains = Chart(
            "gains", "What each further pick adds", figure, gains_caption(ranking, shortlist)
        )
    if shortlist and story:
        around = study.surroundings
        figure = shortlist_map_figure(ranking, shortlist, 340, around=around, has_trade_areas=True)
        caption = f"Each holds the homes of {TRADE_SHARE:.0%} of a store's customers."
        areas = Chart("trade-areas", "Trade areas", figure, caption)
    story = story if story and story.headline else None
    zones = zone_table(ranking, study.zones)
    if presented(study).rows.tolist() == [zone.best for zone in study.zones]:
        zones = zones.drop(columns="Main reasons")  # they stand just above
    return MarketPart(story, aim, gains, areas, zones)
