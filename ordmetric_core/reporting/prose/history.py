"""What the history shows, in sentences and tables."""

import numpy as np
import pandas as pd

from ordmetric_core.history.backtest import Backtest
from ordmetric_core.history.levels import History
from ordmetric_core.history.transfers import CLOSURE, FEWEST_EVENTS, OPENING, Transfers
from ordmetric_core.planning.rules import distance
from ordmetric_core.ranking.cohorts import RANGE_LEVEL, Growth
from ordmetric_core.reporting.prose.forecasts import RANGE_NAME, SURPRISE_RANGE_NAME, Units
from ordmetric_core.sites.table import Sites, display_names
from ordmetric_core.wording import counted, listed

PERFORMANCE_MEANING = (
    "A store's level is set against what its place should give, judging by the other stores. About "
    f"one gap in ten lies outside its {SURPRISE_RANGE_NAME} by chance."
)
BACKTEST_MEANING = (
    "Each opening was forecast from only what was known at the end of the year before, and is set "
    "against its first full year, with the chain's trend since then taken out."
)
_EVENTS = {OPENING: "An opening", CLOSURE: "A closure"}


def which_year(history: History) -> str:
    return (
        "Unless it names a year, a forecast is for a new store once it has settled, in the money "
        f"of {history.money}. Year 1 is its first full year."
    )


def ramp_in_words(growth: Growth, history: History) -> str:
    table, seen = growth.table, int(history.ramp.counts[1])
    first, settled = table.iloc[0], table.iloc[-1]
    basis = f"the {counted(seen, 'opening')} with two full years" if seen else "the usual ramp"
    text = (
        f"Judging by {basis}, a new store makes {first['share']:.0%} of its settled level in its "
        f"first full year ({RANGE_LEVEL:.0%} range: {first['low']:.0%} to {first['high']:.0%})."
    )
    if settled["low"] == settled["high"]:
        return text
    how = f"settles at {settled['share']:.0%} of"
    if settled["share"] == 1:
        how = "is taken to settle at"
    span = f"{settled['low']:.0%} to {settled['high']:.0%}"
    return f"{text} It {how} what an old store would make in the same place ({span})."


def backtest_table(backtest: Backtest, sites: Sites, units: Units) -> pd.DataFrame:
    def written(value: float, otherwise: str) -> str:
        return units.rough(value) if np.isfinite(value) else otherwise

    table = backtest.table
    spans = zip(table["low"], table["high"], strict=True)
    cells = {
        "Opening": display_names(sites, backtest.rows.tolist()),
        "Opened": table["opened"].to_numpy(),
        "Forecast": [written(it, "too early") for it in table["forecast"]],
        RANGE_NAME: [units.span(low, high) if np.isfinite(low) else "" for low, high in spans],
        "First full year": [written(it, "not yet") for it in table["actual"]],
    }
    return pd.DataFrame(cells)


def transfer_table(transfers: Transfers) -> pd.DataFrame:
    def written(line: pd.Series, name: str) -> str:
        if np.isnan(line[name]):
            return "too few"
        return "{:+z.0%} ({:+z.0%} to {:+z.0%})".format(
            *line[[name, f"{name}_low", f"{name}_high"]]
        )

    lines = [
        (
            _EVENTS[line["kind"]],
            f"{distance(line['from_m'])} to {distance(line['to_m'])}",
            line["events"],
            written(line, "change"),
            written(line, "moved"),
        )
        for _, line in transfers.table[transfers.table["events"] > 0].iterrows()
    ]
    names = ["After", "Distance", "Events", "A store there changed by", "As a share of the event's"]
    return pd.DataFrame(lines, columns=names)


def transfers_in_words(transfers: Transfers) -> str:
    table = transfers.table
    if table["change"].isna().all():
        return (
            "There are too few openings and closures near own stores to measure what they moved. "
            f"That takes {FEWEST_EVENTS} at a similar distance."
        )
    is_loss = (table["kind"] == OPENING) & (table["change_high"] < 0)
    is_gain = (table["kind"] == CLOSURE) & (table["change_low"] > 0)
    found = [
        f"{'lost' if line['kind'] == OPENING else 'gained'} {abs(line['change']):.0%} at "
        f"{distance(line['from_m'])} to {distance(line['to_m'])} from "
        f"{_EVENTS[line['kind']].lower()}"
        for _, line in table[is_loss | is_gain].iterrows()
    ]
    first = f"Own stores {listed(found)}." if found else "No change at own stores is beyond noise."
    return (
        f"{first} Each figure sets the year after against the year before, beyond the chain's own "
        f"change, and has a {RANGE_LEVEL:.0%} interval."
    )
