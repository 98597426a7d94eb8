"""The options of ``ordmetric rank`` that describe the market and the shortlist's aim."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ordmetric_core.cli.options import option, split
from ordmetric_core.errors import InputError
from ordmetric_core.wording import unknown_column

if TYPE_CHECKING:
    from ordmetric_core.features.surroundings import Layers
    from ordmetric_core.planning.market.choices import NewCompetitor
    from ordmetric_core.planning.rules import Rules
    from ordmetric_core.sites.table import Sites

MARKET = {
    "aim": option(str, "AIM", "score, forecast, net-sales or coverage; by default score."),
    "demand": option(str, "COLUMN", "The demand in a layer. It turns the market model on."),
    "competitors": option(str, "FILE", "The competitors' stores, as points."),
    "competitor_size": option(str, "COLUMN", "Their attraction, in the unit of --size."),
    "size": option(str, "COLUMN", "The sites' attraction; by default from the learned model."),
    "visits": option(str, "FILE", "Customers' homes, each with the id of the store it uses."),
    "visit_count": option(str, "COLUMN", "The customers in each row of --visits."),
    "trips": option(str, "MODE", '"walk" or "drive": --reach and --cover are then minutes.'),
    "reach": option(float, "METRES", "The longest trip to a store."),
    "cover": option(float, "METRES", "Demand this near to a store counts as covered."),
    "decay": option(float, "NUMBER", "The distance exponent; by default it is fitted."),
    "close": option(list[str], "ID,ID", "Existing stores that close."),
    "add_competitor": option(list[str], "NAME=LAT,LON[,TIMES]", "A competitor that opens."),
    "expected_demand": Annotated[
        bool, typer.Option("--expected-demand", help="Add the market's demand as a feature.")
    ],
}


def with_market(
    rules: "Rules", given: Mapping[str, Any], sites: "Sites", layers: "Layers"
) -> "Rules":
    from ordmetric_core.planning.market.choices import MarketChoices

    if "aim" in given and not rules.count:
        raise InputError("--aim is that of a shortlist. Add --shortlist with the number of sites.")
    rules = replace(rules, aim=given.get("aim", "score").replace("-", "_"))
    if "demand" not in given:
        if rules.is_joint:
            raise InputError(f"--aim {given['aim']} needs --demand, a column of --areas.")
        return rules
    amount = given["demand"]
    if not (demand := next((it for it, data in layers if amount in data.amounts), None)):
        raise unknown_column(amount, [name for _, data in layers for name in data.amounts])
    closed = sites.rows(split(given.get("close")))
    if not (is_store := rules.existing_stores(sites)[closed]).all():
        key = sites.keys[closed[~is_store][0]]
        raise InputError(f'--close "{key}" is no existing store. Name it with --stores too.')
    market = MarketChoices(
        demand.name,
        amount,
        "competitors" * ("competitors" in given),
        given.get("competitor_size", ""),
        "visits" * ("visits" in given),
        given.get("visit_count", ""),
        given.get("size", ""),
        given.get("trips", ""),
        given.get("reach", 0.0),
        given.get("cover", 0.0),
        given.get("decay", 0.0),
        tuple(sites.keys[closed]),
        _competitors(given.get("add_competitor", ())),
    )
    return replace(rules, market=market)


def _competitors(texts: Sequence[str]) -> "tuple[NewCompetitor, ...]":
    from ordmetric_core.planning.market.choices import NewCompetitor

    found: list[NewCompetitor] = []
    for text in texts:
        name, _, place = text.rpartition("=")
        try:
            lat, lon, times = map(float, (place + ",1" * (place.count(",") == 1)).split(","))
        except ValueError:
            fact = f'--add-competitor "{text}" cannot be read.'
            raise InputError(fact, 'Write it as in "Lidl=52.37,4.90".') from None
        found.append(NewCompetitor(name or f"Competitor {len(found) + 1}", lat, lon, times))
    return tuple(found)
