"""The columns of chances and forecasts, for known sites and for new ones."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.progress import Progress, no_progress
from ordmetric_core.ranking.chances import tiers
from ordmetric_core.ranking.forecasts import Forecasts
from ordmetric_core.ranking.new_sites import BATCH_ROWS
from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.reporting.prose.forecasts import Units
from ordmetric_core.sites.table import Sites, display_names

AMOUNT_COLUMNS = ("forecast", "forecast_low", "forecast_high")
_CHANCE_DECIMALS = 4
_TEXT = pa.large_string()


def chance_columns(chances: Floats) -> dict[str, Any]:
    names = pd.array(tiers(chances), dtype="str")
    return {"chance_in_top": chances.round(_CHANCE_DECIMALS), "tier": names}


def store_names(sites: Sites, forecasts: Forecasts) -> list[str]:
    """In the order of ``forecasts.stores``. Their ids stand in if the names repeat."""
    names = display_names(sites, forecasts.stores.tolist())
    return list(names if names.is_unique else sites.keys[forecasts.stores])


class ForecastColumns:
    """Words any rows' forecasts."""

    def __init__(self, sites: Sites, forecasts: Forecasts, with_results: bool = True) -> None:
        units, self._stores = Units.of(sites, forecasts), forecasts.stores
        pairs = zip(store_names(sites, forecasts), forecasts.results(self._stores), strict=True)
        self._labels = pa.array(
            [f"{name} ({units.exact(own)})" if with_results else name for name, own in pairs], _TEXT
        )
        self._by_year = forecasts.by_year
        years = forecasts.by_year(np.zeros(0))
        self.types = (
            dict.fromkeys(AMOUNT_COLUMNS, _TEXT)
            if forecasts.target.classes
            else dict.fromkeys([*AMOUNT_COLUMNS, "expected", *years], pa.float64())
        ) | {"similar_stores": _TEXT}

    def cells(self, forecast: pd.DataFrame, similar_stores: Rows) -> dict[str, Any]:
        places = np.searchsorted(self._stores, similar_stores)
        labels = (self._labels.take(nth) for nth in places.T)
        joined = pc.binary_join_element_wise(*labels, pa.scalar("; ", _TEXT))
        columns: list[Any] = [cells.array for _, cells in forecast.items()]
        columns += [*self._by_year(forecast["forecast"].to_numpy()).values()]
        columns.append(pd.array(joined, dtype="str"))
        return dict(zip(self.types, columns, strict=True))


def known_forecasts(
    ranking: Ranking, rows: Rows, progress: Progress = no_progress, with_results: bool = True
) -> pd.DataFrame:
    """The forecast columns and the warning for these rows. It is empty without forecasts."""
    if (forecasts := ranking.forecasts) is None:
        return pd.DataFrame()
    columns, parts = ForecastColumns(ranking.sites, forecasts, with_results), []
    for start in range(0, len(rows) or 1, BATCH_ROWS):
        progress(start / (len(rows) or 1))
        # A list with no rows still has the columns.
        batch = rows[start : start + BATCH_ROWS] if len(rows) else ranking.order[:1]
        features = ranking.prepared.features.take(batch)
        cells = columns.cells(
            forecasts.table(features, ranking.values[batch]),
            forecasts.similar_stores(features, batch),
        )
        parts.append(pd.DataFrame(cells | {"warning": forecasts.warnings(features)}))
    return pd.concat(parts, ignore_index=True).head(len(rows))
