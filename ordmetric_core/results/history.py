"""A study's history, from its attachment or from the sites' own columns."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import pyarrow as pa

from ordmetric_core.history.choices import HistoryChoices
from ordmetric_core.history.layout import HistoryLayout
from ordmetric_core.history.levels import History
from ordmetric_core.history.reading import read_trading
from ordmetric_core.history.status import by_site
from ordmetric_core.history.trading import Trading
from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.sites.table import Sites
from ordmetric_core.storage.database import damaged, decoding


def trading_of(choices: HistoryChoices, sites: Sites, read: Callable[[str], bytes]) -> Trading:
    if not choices.attachment:
        names = filter(None, (choices.result, choices.months, choices.opened))
        frame = pd.DataFrame({"": sites.keys} | {it: sites.cells(it).array for it in names})
        frame[choices.result] = sites.values(choices.result)
        return read_trading(
            frame, HistoryLayout("", choices.result, (), (), choices.months, choices.opened)
        )
    with decoding():
        try:
            return Trading.from_bytes(read(choices.attachment))
        except (pa.ArrowException, OSError) as error:
            raise damaged() from error


def performance(ranking: Ranking, history: History | None) -> pd.DataFrame:
    """By row, for each store that was learned from. See `Study.performance`."""
    forecasts = ranking.require_forecasts()
    forecasts.check_amounts()
    table = forecasts.left_out.drop(columns="is_better")
    table = table.rename(columns={"actual": "level", "forecast": "expected"})
    table["gap"] = table["level"] - table["expected"]
    table["gap_low"] = table["level"] - table.pop("high")
    table["gap_high"] = table["level"] - table.pop("low")
    if history:
        years, closed = (
            by_site(history, ranking.sites, it)[table.index]
            for it in (history.years_open, history.has_closed)
        )
        table["years_open"] = np.where(np.isfinite(years), years, np.nan).round(1)
        table["has_closed"] = closed == 1
    return table.sort_values("gap", ascending=False, kind="stable")
