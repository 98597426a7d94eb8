"""The two columns that a history adds to the sites."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ordmetric_core.arrays import Floats, Mask
from ordmetric_core.errors import InputError
from ordmetric_core.history.levels import History
from ordmetric_core.ranking.cohorts import Cohorts, Growth
from ordmetric_core.reading.frames import unique_headings
from ordmetric_core.sites.columns import CLOSED, LEVEL_ORIGIN, OPEN, STATUS_ORIGIN, Column, Role
from ordmetric_core.sites.table import Sites
from ordmetric_core.wording import listed, quoted


def by_site(history: History, sites: Sites, values: Floats | Mask) -> Floats:
    """The stores' values in their sites' rows, and NaN in the others."""
    rows, found = history.trading.site_rows(sites), np.full(len(sites), np.nan)
    found[rows[rows >= 0]] = values[rows >= 0]
    return found


def with_levels(sites: Sites, history: History) -> Sites:
    """With each store's level, and whether it is open or has closed."""
    choices, ids = history.choices, history.trading.ids
    closed = by_site(history, sites, np.where(history.has_traded, history.has_closed, np.nan))
    if np.isnan(closed).all():
        fact = f"No store of the history is among the sites: it has {listed(map(quoted, ids[:3]))}"
        fact += f", and they have {listed(map(quoted, sites.keys[:3]))}."
        raise InputError(fact, "Use the same ids in both tables.", code="unknown_ids")
    if choices.column in sites.frame:
        fact = (
            f"The table has a column {quoted(choices.column)}, which the history would overwrite."
        )
        raise InputError(fact, "Rename it, or add the history again.", code="columns_exist")
    status = unique_headings([*sites.frame.columns, "store status"])[-1]
    # Six digits, so that the order of adding up leaves no trace.
    levels = [float(f"{level:.6g}") for level in history.levels]
    added: dict[str, Any] = {
        choices.column: by_site(history, sites, np.array(levels)),
        status: pd.Series(closed, sites.frame.index).map({0: OPEN, 1: CLOSED}).astype("str"),
    }
    columns = (
        Column(choices.column, Role.IGNORED, origin=LEVEL_ORIGIN),
        Column(status, Role.IGNORED, origin=STATUS_ORIGIN),
    )
    return replace(sites, frame=sites.frame.assign(**added), columns=(*sites.columns, *columns))


def cohorts_of(history: History, sites: Sites) -> Cohorts:
    ramp = history.ramp
    growth = Growth(np.r_[ramp.logs[1:], 0], np.pad(ramp.covariance[1:, 1:], (0, 1)))
    is_new = by_site(history, sites, history.is_new) == 1
    first_years = by_site(history, sites, np.exp(history.by_age[:, 1]))
    return Cohorts(is_new, first_years, growth, history.has_ramp)
