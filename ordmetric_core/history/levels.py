"""Each store's level: what it makes in a whole year once settled, in the last year's money.

Periods are added up to years first, counted back from the last one. So months, quarters and yearly
totals of the same sales give the same levels.
"""

from enum import IntEnum
from functools import cached_property

import numpy as np
import pandas as pd

from ordmetric_core.arrays import Floats, Mask
from ordmetric_core.errors import InputError
from ordmetric_core.history.calendar import (
    FEWEST_STORES,
    chain_index,
    find_shocks,
    medians,
    preferring,
)
from ordmetric_core.history.choices import SETTLED_YEAR, HistoryChoices
from ordmetric_core.history.ramp import Ramp, learn_ramp, usual_logs
from ordmetric_core.history.trading import OPENED, RESULT, SHARE, Trading
from ordmetric_core.wording import listed, quoted

# In years. A store that is silent no longer than this at an end of the history is only late.
_LATE = 0.2
# A store that opens this early in a year has traded all of it.
_PROMPT = 0.08
# A store that opened up to this many years before the history is still among the new ones.
_RECENT = 3
# First periods are whole ones if three quarters of them reach this share of the second.
_WHOLE_FIRST = 0.55
# Next to a gap, a period below this share of the store's usual is only part of one.
_CUT_SHORT = 0.75
# A year shows growth if this much of it was traded. In a level, it counts so much less each year.
_ENOUGH_OF_A_YEAR, _FADING = 0.7, 0.3


class Use(IntEnum):
    """Whether a store's period counts, and why not."""

    USED = 0
    NOT_OPEN = 1
    GAP = 2
    PART_PERIOD = 3
    SHOCK = 4
    BY_CHOICE = 5


class History:
    """Arrays have a row for each store, and a column for each period or year.

    Attributes
    ----------
    first, last : ndarray
        Each store's first and last period of trading.
    opened : ndarray
        When it opened, in periods from the history's start. It is -inf if that was long before.
    has_traded, has_closed : ndarray
    is_shock : ndarray
        By period.
    uses : ndarray of Use
    normal : ndarray
        By period, what a steady store makes with no shock, up to a factor.
    ages : ndarray
        1 in a store's first full year, 0 in the part year before it, and ``SETTLED_YEAR`` at most.
    trend : ndarray
        By year, the logarithm of the settled stores' results over those in the last year.
    logs, coverage : ndarray
        The logarithm of a whole year's result in the last year's money, and the share of the year
        that it rests on.
    """

    def __init__(self, trading: Trading, choices: HistoryChoices) -> None:
        self.trading, self.choices, self.periods = trading, choices, trading.periods
        self.results, shares = trading.grid(RESULT), trading.grid(SHARE)
        self.results[~(self.results > 0) | (shares == 0)] = np.nan
        self._find_lives(shares)
        self._find_uses()
        self._add_up_years()

    def before(self, period: int) -> "History":
        """From only what was known when that period began."""
        choices, known = self.choices, ("", *self.periods.labels[:period])
        late = [key for key, label in choices.openings.items() if label not in known]
        choices = choices.changed(
            openings={key: it for key, it in choices.openings.items() if it in known},
            closures={key: it for key, it in choices.closures.items() if it in known},
            periods_left_out=[it for it in choices.periods_left_out if it in known],
            periods_kept=[it for it in choices.periods_kept if it in known],
            stores_left_out=[*choices.stores_left_out, *late],
        )
        return History(self.trading.before(period), choices)

    @property
    def money(self) -> str:
        """The year whose money the levels are in."""
        labels, per_year = self.periods.labels, self.periods.per_year
        return labels[-1] if per_year == 1 else f"the year to {labels[-1]}"

    def stores(self, ids: tuple[str, ...] | dict[str, str]) -> list[int]:
        found = pd.Index(self.trading.ids).get_indexer(pd.Index(list(ids), dtype="str")).tolist()
        if unknown := [key for key, place in zip(ids, found, strict=True) if place < 0]:
            fact = f"The history has no store {listed(map(quoted, unknown))}."
            hint = f"Use its ids, such as {quoted(self.trading.ids[0])}."
            raise InputError(fact, hint, code="unknown_ids")
        return list(found)

    def _find_lives(self, shares: Floats) -> None:
        periods, choices, is_trading = self.periods, self.choices, np.isfinite(self.results)
        count, late, stores = len(periods), _LATE * periods.per_year, np.arange(len(shares))
        self.first, self.last = is_trading.argmax(1), count - 1 - is_trading[:, ::-1].argmax(1)
        self.has_traded = is_trading.any(axis=1)
        self.last[~self.has_traded] = -1
        self.has_closed = self.has_traded & (count - 1 - self.last > late)
        # A store that shuts every winter has traded its whole year.
        most = np.fmax.reduce(shares, axis=1)
        shares = shares / np.where(is_trading.sum(axis=1) >= 3, most, 1)[:, None]
        dates = (np.fmin.reduce(self.trading.grid(OPENED), axis=1) - periods.start) / periods.length
        # A date that is no finer than the periods does not say when in one the store opened.
        is_dated = (dates > self.first) & (dates < self.first + 1)
        unknown = 1.0 if self._are_first_periods_whole() else np.nan
        first_shares = np.where(is_dated, self.first + 1 - dates, unknown)
        if count == 1:
            first_shares = np.where(dates == 0, 0.5, first_shares)
        given = shares[stores, self.first]
        first_shares = np.where(np.isfinite(given), given, first_shares)
        opened = self.first + 1 - np.nan_to_num(first_shares, nan=0.5)
        is_old = ((self.first == 0) & np.isnan(first_shares)) | (opened <= late)
        is_recent = (dates < 1) & (dates > -_RECENT * periods.per_year)
        self.opened = np.where(is_old, np.where(is_recent, dates, -np.inf), opened)
        self._is_first_unsure = np.isnan(first_shares) & ~is_old
        shares[stores, self.first] = first_shares
        self._is_last_unsure = self.has_closed & np.isnan(shares[stores, self.last])
        self.shares = np.nan_to_num(shares, nan=1.0)
        for store, label in zip(
            self.stores(choices.openings), choices.openings.values(), strict=True
        ):
            if label and periods.place(label) == self.first[store] and not is_old[store]:
                continue
            self.opened[store] = periods.place(label) if label else -np.inf
            self.first[store] = max(self.first[store], self.opened[store])
        for store, label in zip(
            self.stores(choices.closures), choices.closures.values(), strict=True
        ):
            self.has_closed[store] = self._is_last_unsure[store] = bool(label)
            self.last[store] = periods.place(label) if label else self.last[store]

    def _are_first_periods_whole(self) -> bool:
        """Stores that open on any day make anything from nothing to all of their first period."""
        stores = np.flatnonzero((self.first > 0) & (self.first < self.last))
        if len(stores) < FEWEST_STORES:
            return False
        growth, first = self.results[:, :-1] / self.results[:, 1:], self.first[stores]
        ratios = growth[stores, first] / medians(growth[self.first == 0])[first]
        ratios = ratios[np.isfinite(ratios)]
        return len(ratios) >= FEWEST_STORES and bool(np.quantile(ratios, 0.25) > _WHOLE_FIRST)

    def _find_uses(self) -> None:
        periods, choices, per_year = self.periods, self.choices, self.periods.per_year
        times, stores = np.arange(len(periods)), np.arange(len(self.results))
        self.uses = uses = np.where(np.isfinite(self.results), Use.USED, Use.GAP).astype(np.int8)
        uses[(times < self.first[:, None]) | (times > self.last[:, None])] = Use.NOT_OPEN
        is_gap = uses == Use.GAP
        for is_unsure, ends in (
            (self._is_first_unsure & ~self._is_prompt, self.first),
            (self._is_last_unsure, self.last),
        ):
            uses[stores[is_unsure], ends[is_unsure]] = Use.PART_PERIOD
        is_out, is_kept = (
            np.isin(times, list(map(periods.place, labels)))
            for labels in (choices.periods_left_out, choices.periods_kept)
        )
        is_chosen = is_out | np.isin(stores, self.stores(choices.stores_left_out))[:, None]
        uses[is_chosen & (uses != Use.NOT_OPEN)] = Use.BY_CHOICE
        if not (uses == Use.USED).any():
            fact = "No period of the history is left to learn from."
            raise InputError(fact, "Leave out fewer stores or periods.", code="empty_history")

        logs = np.log(np.where(uses == Use.USED, self.results / self.shares, np.nan))
        index = chain_index(preferring(logs, times - self.opened[:, None] > 2 * per_year))
        self.is_shock, normal = find_shocks(index, per_year, is_kept, is_out)
        self.normal = np.exp(normal)
        uses[self.is_shock & np.isin(uses, [Use.USED, Use.GAP])] = Use.SHOCK
        if per_year == 1:
            return
        logs -= index
        is_low = logs < medians(logs, axis=1)[:, None] + np.log(_CUT_SHORT)
        beside = np.pad(is_gap, ((0, 0), (1, 1)))
        uses[is_low & (beside[:, :-2] | beside[:, 2:]) & (uses == Use.USED)] = Use.PART_PERIOD
        # The same gap in every year is the store's season, in which it truly makes nothing.
        gaps, traded = (self._by_year(it).sum(axis=1) for it in (is_gap, np.isfinite(self.results)))
        is_season = ((gaps >= 2) & (traded == 0))[:, (times + self._padding) % per_year]
        is_season &= (uses == Use.GAP) & np.isfinite(index)
        uses[is_season], self.results[is_season] = Use.USED, 0.0

    @property
    def _padding(self) -> int:
        """The periods that the first year lacks."""
        return -len(self.periods) % self.periods.per_year

    @property
    def _opened_in_years(self) -> Floats:
        return np.asarray((self.opened + self._padding) / self.periods.per_year)

    @property
    def _is_prompt(self) -> Mask:
        return np.asarray(np.nan_to_num(self._opened_in_years, neginf=0) % 1 < _PROMPT)

    def _by_year(self, values: Floats | Mask) -> Floats:
        """(stores, years, periods of a year)"""
        padded = np.pad(values, ((0, 0), (self._padding, 0)))
        return np.asarray(padded.reshape(len(values), -1, self.periods.per_year))

    def year_of(self, period: int) -> int:
        return (period + self._padding) // self.periods.per_year

    def _add_up_years(self) -> None:
        per_year, is_used = self.periods.per_year, self.uses == Use.USED
        normal = np.r_[self.normal[per_year - self._padding : per_year], self.normal]
        # Less than a year shows no seasons.
        normal = np.pad(normal, (-len(normal) % per_year, 0), "mean").reshape(-1, per_year)
        self._weights = weights = normal / normal.sum(axis=1, keepdims=True)
        self.coverage = (self._by_year(is_used * self.shares) * weights).sum(axis=2)
        sums = self._by_year(np.where(is_used, self.results, 0)).sum(axis=2)
        logs = np.log(np.divide(sums, self.coverage, out=sums * np.nan, where=sums > 0))
        first_full = np.ceil(self._opened_in_years - _PROMPT)
        ages = np.arange(len(normal)) - first_full[:, None] + 1
        self.ages = ages.clip(0, SETTLED_YEAR).astype(np.intp)
        steady = self._fairly_whole(logs) - usual_logs(self.choices.usual_ramp)[self.ages]
        self.trend = np.zeros(len(normal))
        for year in range(1, len(normal)):
            # From the latest earlier year that shares stores with this one.
            for earlier in range(year - 1, -1, -1):
                changes = steady[:, [year]] - steady[:, [earlier]]
                (change,) = medians(preferring(changes, self.ages[:, [earlier]] > _RECENT))
                self.trend[year] = self.trend[earlier] + np.nan_to_num(change)
                if np.isfinite(change):
                    break
            else:
                self.trend[year] = self.trend[year - 1]
        self.trend -= self.trend[-1]
        self.logs = logs - self.trend

    def _fairly_whole(self, logs: Floats) -> Floats:
        """Without the years that say little, beside what could be known of them."""
        usual = np.fmax.reduce(self.coverage, axis=0)
        is_enough = (self.coverage >= _ENOUGH_OF_A_YEAR * usual) & (self.ages > 0)
        return np.where(is_enough, logs, np.nan)

    @cached_property
    def is_new(self) -> Mask:
        return np.isfinite(self.opened)

    @property
    def is_opening(self) -> Mask:
        """The new stores that the history knows a time before."""
        return np.asarray(self.is_new & (self.first > 0))

    @cached_property
    def by_age(self) -> Floats:
        """(stores, ages): the new stores' ``logs``, up to the year in which they settle."""
        found = np.full((len(self.logs), SETTLED_YEAR + 1), np.nan)
        logs = np.where(self.ages == 0, self.logs, self._fairly_whole(self.logs))
        is_first = np.diff(self.ages, axis=1, prepend=-1) > 0
        is_first |= (self.ages == 0) & np.isfinite(logs)
        stores, years = np.nonzero(is_first & self.is_new[:, None])
        found[stores, self.ages[stores, years]] = logs[stores, years]
        return found

    @cached_property
    def ramp(self) -> Ramp:
        return learn_ramp(self.by_age[self.is_new], self.choices.usual_ramp)

    @cached_property
    def is_infant(self) -> Mask:
        """The stores that have traded only in the year of their opening."""
        return np.asarray(self.is_new & ~(np.isfinite(self.logs) & (self.ages > 0)).any(axis=1))

    @cached_property
    def has_ramp(self) -> bool:
        """Whether the chain's own stores show what follows a part year. If not, none is assumed."""
        return bool(self.ramp.counts[0] >= FEWEST_STORES)

    @cached_property
    def levels(self) -> Floats:
        """NaN for a store with no period that counts."""
        settled = self.logs - self.ramp.logs[self.ages]
        if not self.has_ramp:
            settled = np.where(self.is_infant[:, None], self.logs, settled)
        counts = np.isfinite(settled) & ((self.ages > 0) | self.is_infant[:, None])
        weights = counts * self.coverage**2 * _FADING ** np.arange(counts.shape[1])[::-1]
        totals = weights.sum(axis=1)
        sums = (weights * np.nan_to_num(settled)).sum(axis=1)
        return np.asarray(np.exp(np.divide(sums, totals, out=totals * np.nan, where=totals > 0)))

    def usual_results(self, store: int) -> Floats:
        """By period, what its level would give with the chain's seasons, trend and ramp."""
        years = (np.arange(len(self.periods)) + self._padding) // self.periods.per_year
        yearly = self.levels[store] * np.exp(self.trend + self.ramp.logs[self.ages[store]])
        return np.asarray(yearly[years] * self._weights.ravel()[self._padding :][: len(years)])

    @cached_property
    def years_open(self) -> Floats:
        """Until the history's end, or the closure. It is inf for a store from before it."""
        end = np.where(self.has_closed, self.last + 1, len(self.periods))
        return np.asarray((end - self.opened) / self.periods.per_year)
