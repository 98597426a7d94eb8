"""What the user should know of a history, once it is joined to the sites."""

from collections.abc import Iterator

import numpy as np

from ordmetric_core.arrays import Mask
from ordmetric_core.history.levels import History, Use
from ordmetric_core.messages import Message
from ordmetric_core.sites.table import Sites
from ordmetric_core.wording import counted, listed, quoted

_FEW_YOUNG = 5
# A chain's yearly fall, in logarithms, that is more likely a shock than a trend.
_SLUMP = -0.2


def history_notices(history: History, sites: Sites) -> Iterator[Message]:
    trading, periods, choices = history.trading, history.periods, history.choices
    ids, labels = np.array(trading.ids), np.array(periods.labels)

    def stores(which: Mask) -> str:
        return f"{counted(int(which.sum()), 'store')} ({listed(map(quoted, ids[which]))})"

    yield from trading.messages
    openings = counted(int(history.is_opening.sum()), "opening")
    closures = counted(int(history.has_closed.sum()), "closure")
    yield Message(
        f"The history of {quoted(choices.result)} has {trading}, with {openings} and {closures}. "
        f"A store's level is its yearly result once settled, in the money of {history.money}.",
        code="history_read",
    )
    if (is_unknown := trading.site_rows(sites) < 0).any():
        fact = f"The history has {stores(is_unknown)} with no row among the sites."
        hint = "Correct the ids, or add those sites: until then, only the trend and ramp use them."
        has_open = (is_unknown & ~history.has_closed).any()
        yield Message(fact, hint, code="history_ids_unknown" if has_open else "closed_ids_unknown")
    if history.is_shock.any():
        fact = f"Left out as a shock that all stores shared: {listed(labels[history.is_shock])}."
        yield Message(fact, code="history_shock")
    if (has_gaps := (history.uses == Use.GAP).any(axis=1)).any():
        fact = f"The history has gaps for {stores(has_gaps)}, whose levels rest on the rest."
        yield Message(fact, code="history_gaps")
    if (is_short := history.is_infant & np.isfinite(history.levels)).any():
        fact = (
            f"Only part of a year is known for {stores(is_short)}, and it was made up to a whole."
        )
        yield Message(fact, code="part_years")
    if len(periods) < periods.per_year:
        fact = "The history is shorter than a year, so its season is taken for the whole year's."
        yield Message(fact, "Give twelve months or more.", code="history_under_a_year")
    if len(history.trend) > 1 and history.trend[-2] > -_SLUMP:
        fall = 1 - np.exp(-history.trend[-2])
        fact = f"The stores fell by {fall:.0%} in the last year, and forecasts are at that level."
        hint = "If it was a passing shock, leave those periods out."
        yield Message(fact, hint, code="history_slump")
    if (young := int(history.ramp.counts[1])) < _FEW_YOUNG:
        shares = listed(f"{share:.0%}" for share in choices.usual_ramp) or "100%"
        seen = f"Only {young} of the new stores {'has' if young == 1 else 'have'}"
        yield Message(
            f"{seen if young else 'No new store has'} had two full years, so the ramp leans on the "
            f"usual one ({shares} of the settled level), and the ranges are wider.",
            code="usual_ramp",
        )
