"""What would have been said of each past opening, from only what was known before it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ordmetric_core.arrays import Floats, Mask, Rows
from ordmetric_core.errors import InputError
from ordmetric_core.history.levels import History
from ordmetric_core.history.status import cohorts_of, with_levels
from ordmetric_core.history.trading import OWN, PERIOD, STORE
from ordmetric_core.progress import Progress, no_progress
from ordmetric_core.ranking.prepared import PreparedSites
from ordmetric_core.ranking.ranking import Ranker, Ranking
from ordmetric_core.reading.frames import plain_cells
from ordmetric_core.sites.columns import Column, Role
from ordmetric_core.sites.table import Sites

# Given which sites are open stores, the features that depend on that.
StoreFeatures = Callable[[Mask], pd.DataFrame]
FIGURES = ["forecast", "low", "high", "guess"]
_ROW = " row"


@dataclass(frozen=True, eq=False)
class Backtest:
    """``table`` has a line for each opening, whose rows among the sites are ``rows``.

    Its figures are for the first full year, in the money of the year up to ``known_until``.
    ``actual`` is NaN until that year is over. ``guess`` is the median of earlier openings, or of
    the stores if there were none.
    """

    table: pd.DataFrame
    rows: Rows

    @property
    def is_judged(self) -> Mask:
        return np.asarray(self.table[["forecast", "actual"]].notna().all(axis=1))


def backtest(
    ranking: Ranking,
    history: History,
    store_features: StoreFeatures,
    progress: Progress = no_progress,
) -> Backtest:
    """A year's openings are forecast at the end of the year before, as a plan would have been."""
    sites, periods = ranking.sites, history.periods
    site_rows = history.trading.site_rows(sites)
    stores = np.flatnonzero(history.is_opening & (site_rows >= 0))
    stores = stores[np.lexsort((sites.keys[site_rows[stores]], history.first[stores]))]
    years = np.floor(periods.starts + 1e-6) if periods.per_year > 1 else periods.starts
    # In the history's first year, all that came before the opening must do.
    first = history.first[stores]
    cuts = np.where(years[first] > years[0], np.searchsorted(years, years[first]), first)
    figures = np.full((len(stores), len(FIGURES)), np.nan)
    for turn, cut in enumerate(distinct := np.unique(cuts).tolist()):
        progress(turn / len(distinct))
        with suppress(InputError):  # too little was known then
            then, own = history.before(cut), cuts == cut
            known = _sites_then(sites, history, then, stores[own], store_features)
            figures[own] = _forecasts(ranking, known, then, site_rows[stores[own]])
    # Years that end with the history's last whole one are those that the forecasts were for.
    is_cut_short = np.floor(periods.starts[-1] + periods.length + 1e-6) == years[-1]
    end = int(np.searchsorted(years, years[-1])) if is_cut_short and periods.per_year > 1 else 0
    later = history.before(end) if end >= periods.per_year else history
    trends = later.trend[[later.year_of(min(cut, len(later.periods)) - 1) for cut in cuts]]
    labels = np.array(periods.labels)
    table = pd.DataFrame(figures, sites.ids[site_rows[stores]], FIGURES)
    table.insert(0, "opened", labels[first])
    table.insert(1, "known_until", labels[cuts - 1])
    table.insert(5, "actual", np.exp(later.by_age[stores, 1] + trends))
    return Backtest(table, site_rows[stores])


def _sites_then(
    sites: Sites, history: History, then: History, openings: Rows, store_features: StoreFeatures
) -> Sites:
    """The stores of that time and these openings, each with its features as they were."""
    trading, site_rows = history.trading, history.trading.site_rows(sites)
    is_open = np.zeros(len(sites), dtype=bool)
    is_open[site_rows[then.has_traded & ~then.has_closed & (site_rows >= 0)]] = True
    changed: dict[str, pd.Series] = dict(store_features(is_open))
    lines = trading.rows.sort_values(PERIOD)
    lines = pd.concat(
        [
            lines[lines[PERIOD] < len(then.periods)].drop_duplicates(STORE, keep="last"),
            lines[lines[STORE].isin(openings)].drop_duplicates(STORE),
        ]
    ).drop_duplicates(STORE, keep="last")
    lines = lines[site_rows[lines[STORE]] >= 0]
    rows = site_rows[lines[STORE]]
    frame = sites.frame.assign(**{name: changed[name] for name in changed if name in sites.frame})
    frame = frame.iloc[rows].reset_index(drop=True)
    for column in sites.feature_columns:
        if column.name in trading.changing:
            frame[column.name] = plain_cells(lines[OWN + column.name].reset_index(drop=True))
    columns = [it for it in sites.columns if not it.is_of_history]
    frame = frame[[it.name for it in columns]]
    if not sites.column_for(Role.ID):
        frame = frame.assign(**{_ROW: sites.keys[rows]})
        columns.append(Column(_ROW, Role.ID))
    return with_levels(Sites(frame, tuple(columns), kept=sites.kept), then)


def _forecasts(ranking: Ranking, sites: Sites, then: History, rows: Rows) -> Floats:
    cohorts = cohorts_of(then, sites)
    options = {"learn_from": then.choices.column, "cohorts": cohorts}
    ranker = Ranker(PreparedSites(sites), ranking.method, ranking.ranker.method.settings | options)
    found = ranker.rank({}).forecast(year=1)[FIGURES[:3]]
    earlier = cohorts.first_years[np.isfinite(cohorts.first_years)]
    guess = np.nanmedian(earlier if len(earlier) else sites.values(then.choices.column))
    return np.asarray(found.assign(guess=guess).iloc[sites.rows(ranking.sites.keys[rows])])
