"""The options of ``ordmetric rank`` that describe the stores, the market and the shortlist."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ordmetric_core.cli.options import by_column, option, switch
from ordmetric_core.errors import InputError
from ordmetric_core.wording import split

if TYPE_CHECKING:
    from ordmetric_core.planning.market.choices import NewCompetitor
    from ordmetric_core.study.study import Study

AllowOutside = switch("--allow-outside", "Also pick sites far outside the stores' experience.")
STORES = {
    "stores": option(list[str], "ID,ID", "Existing stores, which are never picked."),
    "stores_where": option(str, "CONDITION", 'Existing stores, as in "status=open".'),
}
RULES = {
    "aim": option(str, "AIM", "score, forecast, net-sales, profit or coverage; by default score."),
    "where": option(list[str], "CONDITION", 'Picks must meet it: "rent<=4000". Can be repeated.'),
    "apart": option(str, "METRES", 'The least distance between picks, such as 500 or "1 mile".'),
    "from_stores": option(str, "METRES", "The least distance from existing stores."),
    "travel": option(str, "MODE", '"walk" or "drive": --apart and --from-stores are then minutes.'),
    "quota": option(
        list[str], "LIMIT", 'Limit picks per region, "region<=2", or in one, "region=North>=1".'
    ),
    "budget": option(
        str,
        "COLUMN=AMOUNT",
        "The most that picks may add up to. A bare amount limits the investment.",
    ),
    "pin": option(list[str], "ID,ID", "Sites that must be picked."),
    "veto": option(list[str], "ID,ID", "Sites that must not be picked."),
    "time_limit": option(float, "SECONDS", "How long the search may take; by default 10."),
}
SHORTLIST = {
    "shortlist": Annotated[
        int | None,
        typer.Option(min=0, metavar="N", help="Pick the best N sites. For profit, up to N."),
    ],
    **RULES,
    "allow_outside": AllowOutside,
}
MARKET = {
    "demand": option(
        list[str],
        "COLUMN[=WEIGHT]",
        "The demand in a layer. It turns the market model on. Can be repeated.",
    ),
    "competitors": option(Path, "FILE", "The competitors' stores, as points."),
    "competitor_size": option(str, "COLUMN", "Their size, in the unit of --size."),
    "size": option(str, "COLUMN", "The sites' size; without it, the ranking sets their pull."),
    "visits": option(Path, "FILE", "Customers' homes, each with the id of the store it uses."),
    "visit_count": option(str, "COLUMN", "The customers in each row of --visits."),
    "trips": option(str, "MODE", '"walk" or "drive": --reach and --cover are then minutes.'),
    "reach": option(str, "METRES", "The longest trip to a store."),
    "cover": option(str, "METRES", "Demand this near to a store counts as covered."),
    "decay": option(float, "NUMBER", "The distance exponent; by default it is fitted."),
    "share": option(str, "SHARE", "What a sister next door keeps of a closed store's sales."),
    "close": option(list[str], "ID,ID", "Existing stores that close."),
    "closures": option(int, "N", "Choose N stores to close. For profit, up to N."),
    "stay": option(list[str], "ID,ID", "Stores that must stay."),
    "move": option(list[str], "STORE=SITE", "A store that moves to this site. Can be repeated."),
    "add_competitor": option(
        list[str],
        "NAME=LAT,LON[,TIMES]",
        "A rival that opens, TIMES as attractive as a typical store.",
    ),
    "expected_demand": switch("--expected-demand", "Add the market's demand as a feature."),
}
COSTS = {
    "margin": option(
        str, "SHARE", 'The share of sales that is profit before costs, such as "25%".'
    ),
    "yearly": option(str, "AMOUNT", "A store's yearly costs, such as its rent."),
    "investment": option(str, "AMOUNT", "The cost of opening."),
    "closing": option(str, "AMOUNT", "The cost of closing."),
    "horizon": option(str, "YEARS", "The years that count; by default 10."),
    "discount": option(str, "SHARE", "The discount rate; by default 8%."),
}
CITY = {
    "city": option(Path, "FILE", "Another city's candidates."),
    "city_layer": option(
        list[Path], "FILE", "Its part of a layer. With no --city, hexagons cover the first."
    ),
}
_AS_GIVEN = (
    "share",
    "competitors",
    "visits",
    "competitor_size",
    "size",
    "visit_count",
    "reach",
    "cover",
    "decay",
    "crs",
)


def with_stores(study: "Study", given: Mapping[str, Any]) -> "Study":
    return study.with_stores(split(given.get("stores")), given.get("stores_where"))


def with_plan(study: "Study", given: Mapping[str, Any]) -> "Study":
    if "demand" in given:
        study = study.with_market(
            dict(map(weighted, given["demand"])),
            **{name: given[name] for name in _AS_GIVEN if name in given},
            travel=given.get("trips", ""),
            added=_competitors(given.get("add_competitor", ())),
        )
    if given.keys() & CITY:
        study = study.with_city(given.get("city"), given.get("city_layer", ()))
    if "margin" in given:
        study = study.with_costs(**{name: given[name] for name in COSTS if name in given})
    rules = {name: given[name] for name in (*RULES, "allow_outside", "closures") if name in given}
    rules |= {
        name: split(given[name]) for name in ("pin", "veto", "close", "stay") if name in given
    }
    moves = dict(by_column("--move", "S12=C7", given.get("move")))
    study = study.with_shortlist(given.get("shortlist"), move=moves, **rules)
    if (unused := sorted(rules.keys() & RULES)) and not study.spec.has_plan:
        flag = unused[0].replace("_", "-")
        raise InputError(f"--{flag} needs --shortlist. Add that, or leave it out.")
    if study.spec.rules.aim == "profit" and "margin" not in given:
        raise InputError("--aim profit needs --margin, and any other costs.")
    if study.spec.rules.needs_market and "demand" not in given:
        raise InputError(f"--aim {given['aim']} needs --demand, a column of --areas.")
    if study.spec.rules.from_stores and not study.is_store.any():
        raise InputError(
            "--from-stores needs existing stores. Name them with --stores or --stores-where."
        )
    return study


def weighted(text: str) -> tuple[str, float]:
    """
    >>> weighted("workers=0.5"), weighted("age=15-64")
    (('workers', 0.5), ('age=15-64', 1.0))
    """
    found = re.fullmatch(r"(.+)=([0-9]*\.?[0-9]+)", text)
    return (found[1], float(found[2])) if found else (text, 1.0)


def _competitors(texts: Sequence[str]) -> "tuple[NewCompetitor, ...]":
    from ordmetric_core.planning.market.choices import NewCompetitor

    found: list[NewCompetitor] = []
    for text in texts:
        name, _, place = text.rpartition("=")
        try:
            lat, lon, times = map(float, f"{place},1".split(",")[: max(place.count(",") + 1, 3)])
        except ValueError:
            fact = f'--add-competitor "{text}" cannot be read.'
            raise InputError(fact, 'Write it as in "Lidl=52.37,4.90".') from None
        found.append(NewCompetitor(name or f"Competitor {len(found) + 1}", lat, lon, times))
    return tuple(found)
