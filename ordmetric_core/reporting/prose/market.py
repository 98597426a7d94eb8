"""A shortlist's aim and its market, as the sentences and tables that every deliverable shares."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ordmetric_core.arrays import Floats
from ordmetric_core.evaluation.reasons import main_reasons
from ordmetric_core.planning.market.calibration import LEAST_RESULTS
from ordmetric_core.planning.market.net_sales import NetSales
from ordmetric_core.planning.rules import AIMS
from ordmetric_core.planning.sensitivity import DecayTrial
from ordmetric_core.planning.shortlist import Shortlist
from ordmetric_core.planning.totals import Total
from ordmetric_core.planning.zones import Zone
from ordmetric_core.ranking.forecasts import Forecasts
from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.reporting.prose.forecasts import Units
from ordmetric_core.results.results import StudyResults
from ordmetric_core.sites.table import Sites, display_names
from ordmetric_core.wording import counted, listed, quoted

# A store is listed if it gains or loses this share of its sales.
_LEAST_CHANGE = 0.001


def counting_units(values: Floats) -> Units:
    """For amounts of demand."""
    magnitude = int(np.floor(np.log10(np.abs(values).max(initial=0) or 1.0)))
    return Units("", "", 3 - magnitude if magnitude < 1 else 0, 2 - magnitude)


@dataclass(frozen=True, eq=False)
class SalesStory:
    """Tables hold numbers in ``units``, and text."""

    sales: NetSales
    trials: Sequence[DecayTrial] = ()

    @cached_property
    def units(self) -> Units:
        ranking = self.sales.market.ranking
        if ranking.forecasts and self.sales.market.is_in_sales:
            return Units.of(ranking.sites, ranking.forecasts)
        return counting_units(np.append(self.sales.gross, self.sales.today))

    @property
    def what(self) -> str:
        market = self.sales.market
        if market.is_in_sales:
            return str(market.ranking.learned_from)
        return market.inputs.trip_costs.demand.name

    @property
    def headline(self) -> str:
        sales, say, choices = self.sales, self.units.rough, self.sales.market.inputs.choices
        found = []
        if len(sales.picks):
            lone = "are expected to make" if sales.market.is_in_sales else "would draw"
            parts = {
                "is taken from own stores": sales.taken.sum(),
                "is lost to customers that the picks share": sales.shared.sum(),
                "is beyond the demand within reach": sales.unmet.sum(),
            }
            less = [
                f"{say(part)} {words}" for words, part in parts.items() if say(part) != say(0.0)
            ]
            gross = self.units.total(sales.gross_total, self.what)
            found.append(f"One by one, the picks {lone} {gross}.")
            found += [f"Of that, {listed(less)}."] if less else []
            if say(shift := sales.shift.sum()) != say(0.0):
                verb = "give them" if shift > 0 else "cost them"
                found.append(f"Closures and new competitors {verb} {say(abs(shift))}.")
            found.append(self.net)
        if choices.closed or choices.added:
            change = sales.change_total
            verb, size = ("gains", change) if change.expected >= 0 else ("loses", -change)
            found.append(
                f"With {listed(self.events)}, the network {verb} {self.units.total(size)}."
            )
        return " ".join(found)

    @property
    def net(self) -> str:
        what = "" if self.sales.market.is_in_sales else self.what
        return f"Net, they add {self.units.total(self.sales.net_total, what)}."

    @property
    def events(self) -> list[str]:
        inputs = self.sales.market.inputs
        closed = display_names(inputs.sites, inputs.stores[inputs.closed].tolist())
        opened = [rival.name for rival in inputs.choices.added]
        return [f"{name} closed" for name in closed] + [f"{name} open" for name in opened]

    @cached_property
    def picks(self) -> pd.DataFrame:
        sales = self.sales
        optional = {
            "Beyond the demand in reach": sales.unmet,
            "Closures and new competitors": sales.shift,
        }
        return pd.DataFrame(
            {
                "Pick": np.arange(1, len(sales.picks) + 1),
                "Site": self._names(sales.picks),
                "Gross (expected)" if sales.market.is_in_sales else "Gross": sales.gross,
                **{name: cells for name, cells in optional.items() if cells.any()},
                "Shared with other picks": sales.shared,
                "Taken from own stores": sales.taken,
                "Net": sales.net,
            }
        )

    @cached_property
    def stores(self) -> pd.DataFrame:
        """Those that gain or lose, the worst hit first."""
        sales, inputs = self.sales, self.sales.market.inputs
        change = (sales.after - sales.today) / np.where(sales.today > 0, sales.today, np.inf)
        moved = np.maximum(sales.lost, np.abs(sales.store_shift)) > _LEAST_CHANGE * sales.today
        order = np.argsort(change, kind="stable")
        shift = {"Closures and new competitors": sales.store_shift} if self.events else {}
        table = pd.DataFrame(
            {
                "Store": self._names(inputs.stores),
                "Today": sales.today,
                **shift,
                "Lost to picks": sales.lost,
                "After": sales.after,
                "Change": [f"{share:+z.1%}" for share in change],
                "Mostly to": [self._takers(store) for store in range(len(change))],
            }
        )
        return table.iloc[order[moved[order]]].reset_index(drop=True)

    @property
    def transfers(self) -> pd.DataFrame:
        """A row for each pick and store between which sales move."""
        sales, stores = self.sales, self.sales.market.inputs.stores
        picks, losers = np.nonzero(sales.transfers > _LEAST_CHANGE * sales.today)
        return pd.DataFrame(
            {
                "Pick": picks + 1,
                "Site": self._names(sales.picks[picks]),
                "Store": self._names(stores[losers]),
                "Taken": sales.transfers[picks, losers],
            }
        )

    @property
    def sensitivity(self) -> pd.DataFrame:
        used, trials = self.sales.market.calibration.decay, self.trials
        columns: dict[str, object] = {
            "Distance exponent": [
                f"{used:.1f} (used)" if trial.decay == used else f"{trial.decay:.1f}"
                for trial in trials
            ],
            "Taken from own stores": [trial.taken for trial in trials],
            "Net": [trial.net for trial in trials],
        }
        if trials and trials[0].kept is not None:
            columns["Picks that stay"] = [
                f"{trial.kept} of {len(self.sales.picks)}" for trial in trials
            ]
            columns["Other picks would add"] = [trial.regret for trial in trials]
        return pd.DataFrame(columns)

    def written(self, table: pd.DataFrame) -> pd.DataFrame:
        """With amounts as text."""
        amounts = table.select_dtypes("float").columns
        return table.assign(**{name: table[name].map(self.units.rough) for name in amounts})

    @property
    def model(self) -> str:
        market, inputs = self.sales.market, self.sales.market.inputs
        outlets = f"{counted(len(inputs.stores), 'own store')}, "
        outlets += f"{counted(len(inputs.competitors), 'competitor')} and the picks"
        if market.is_in_sales:
            pull = (
                "Attraction is set so that each store earns its result, and each pick its "
                "expected one. The picks' ranges allow for the forecasts' errors, not this model's."
            )
        elif inputs.choices.size:
            pull = f"Attraction follows {quoted(inputs.choices.size)}."
        else:
            pull = "Attraction follows the ranking, from half to twice a typical store's."
        reach = inputs.trip_costs.reach
        half_way = float(f"{market.calibration.half_way * reach:.2g}")
        return (
            f"A Huff model shares the demand ({inputs.trip_costs.demand.name}) among {outlets}, "
            f"within {inputs.length(reach)}. {pull} A typical store with no rival wins half of "
            f"the demand at {inputs.length(half_way)}, and the rest goes elsewhere."
        )

    @property
    def fit(self) -> str:
        """Where the distance exponent comes from, and how firm it is."""
        market = self.sales.market
        fit, is_given = market.calibration, bool(market.inputs.choices.decay)
        span = "{:.1f} to {:.1f}".format(*fit.decay_range)
        if not fit.basis:
            check = f"Fitting it needs the results of {LEAST_RESULTS} stores, or customers' homes."
        elif fit.basis == "results":
            check = (
                f"Left out in turn, the {fit.count:,} stores' results are typically missed by "
                f"{fit.error:.0%} by this model alone, and by {fit.plain_error:.0%} by their mean."
            )
        else:
            check = (
                f"At homes that it was not fitted to, the model puts {fit.error:.0%} of customers "
                f"at the wrong store, where equal shares put {fit.plain_error:.0%}."
            )
        if is_given:
            return f"The distance exponent was set to {fit.decay:g}. {check}"
        if fit.is_settled:
            return f"The data give a distance exponent of {fit.decay:.1f} ({span}). {check}"
        used = f"the usual {fit.decay:g} is used"
        if fit.is_useful:
            used = f"{fit.decay:.1f} is used, and {span} fits too"
        return (
            "The data do not settle how fast custom falls with distance. As the exponent, "
            f"{used}. {check}"
        )

    def _takers(self, store: int) -> str:
        taken = self.sales.transfers[:, store]
        main = [pick for pick in np.argsort(-taken)[:2] if taken[pick] > 0.15 * taken.sum()]
        return ", ".join(f"pick {pick + 1} ({taken[pick] / taken.sum():.0%})" for pick in main)

    def _names(self, rows: np.ndarray) -> list[str]:
        return list(display_names(self.sales.market.inputs.sites, rows.tolist()))


def story_of(study: StudyResults) -> SalesStory | None:
    trials = study.picks.trials if study.picks else ()
    return SalesStory(study.sales, trials) if study.sales else None


def aim_units(shortlist: Shortlist) -> Units:
    ranking, aim = shortlist.ranking, shortlist.rules.aim
    assert shortlist.outcome
    if aim == "net_sales" and shortlist.sales:
        return SalesStory(shortlist.sales).units
    if aim == "forecast" and ranking.forecasts:
        return Units.of(ranking.sites, ranking.forecasts)
    return counting_units(shortlist.outcome.gains) if aim == "coverage" else Units("", "", 2, 2)


def total_in_words(forecasts: Forecasts, sites: Sites, total: Total) -> str:
    amount = Units.of(sites, forecasts).total(total, forecasts.target.column)
    return f"The picks' expected total is {amount}."


def totals_in_words(study: StudyResults) -> str:
    """Every total that there is, each once. It is empty if there is none."""
    ranking, shortlist, story = study.ranking, study.picks, story_of(study)
    found = [story.headline] if story else []
    is_told = story and story.sales.market.is_in_sales
    if shortlist and shortlist.gross and ranking.forecasts and not is_told:
        found.insert(0, total_in_words(ranking.forecasts, ranking.sites, shortlist.gross))
    return " ".join(found)


def shortlist_headline(shortlist: Shortlist) -> str:
    """The picks' totals in brief. It is empty if there are none."""
    ranking, found = shortlist.ranking, []
    if shortlist.gross and ranking.forecasts:
        found.append(total_in_words(ranking.forecasts, ranking.sites, shortlist.gross))
    if sales := shortlist.sales:
        found.append(SalesStory(sales).net)
    return " ".join(found)


def aim_in_words(shortlist: Shortlist) -> str:
    """What the list achieves, and how far from the best that can be."""
    aim, outcome, say = shortlist.rules.aim, shortlist.outcome, aim_units(shortlist).rough
    assert outcome
    said = ""
    if aim == "coverage" and shortlist.sales:
        inputs = shortlist.sales.market.inputs
        whole = inputs.trip_costs.demand.amounts.sum()
        before = 1 - inputs.unserved(shortlist.rows[:0]).sum() / whole
        said = (
            f"They bring {say(outcome.total)} more ({inputs.trip_costs.demand.name}) within "
            f"{inputs.length(inputs.cover)} of a store: {before + outcome.total / whole:.1%} of "
            f"all, from {before:.1%}. "
        )
    more = {
        "score": "has a higher total score",
        "forecast": "has a better expected total",
        "net_sales": "adds more net sales",
        "coverage": "covers more",
    }[aim]
    if shortlist.proven:
        return f"{said}No other list that keeps the rules {more}."
    if aim == "score" or not outcome.total:
        return f"{said}It is the best list that was found within the time limit."
    gap = math.ceil(1000 * outcome.gap / abs(outcome.total)) / 1000
    return (
        f"{said}No list that keeps the rules beats its {AIMS[aim].lower()} by more than {gap:.1%}."
    )


def zone_table(ranking: Ranking, zones: Sequence[Zone]) -> pd.DataFrame:
    best = [zone.best for zone in zones]
    sizes = [
        counted(len(zone.rows), "site")
        if zone.square_km is None
        else f"{counted(len(zone.rows), 'cell')}, {float(f'{zone.square_km:.2g}'):g} sq km"
        for zone in zones
    ]
    return pd.DataFrame(
        {
            "Zone": [zone.name for zone in zones],
            "Size": sizes,
            "Best site": list(display_names(ranking.sites, best)),
            "Rank": ranking.ranks[best],
            "Main reasons": main_reasons(ranking, best),
        }
    )
