"""Sites in an order, which is all that a plan needs of a ranking."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.ranking.forecasts import Forecasts
from ordmetric_core.ranking.marks import Mark
from ordmetric_core.sites.table import Sites


class Order:
    """By ``values`` that were not learned, such as the demand that each site would cover."""

    def __init__(self, sites: Sites, values: Floats) -> None:
        self.sites, self.values = sites, values
        self.marks: dict[str, Mark] = {}
        self.learned_from: str | None = None

    @cached_property
    def forecasts(self) -> Forecasts | None:
        return None

    @cached_property
    def order(self) -> Rows:
        """Row numbers, best first."""
        by_id = self.sites.keys.argsort()
        return np.asarray(by_id[np.argsort(-self.values[by_id], kind="stable")])

    @cached_property
    def ranks(self) -> Rows:
        """Each row's rank. The best site has rank 1."""
        ranks = np.empty_like(self.order)
        ranks[self.order] = np.arange(1, len(ranks) + 1)
        return ranks

    def table_of(self, rows: Rows, added: Mapping[str, Any]) -> pd.DataFrame:
        """These rows with further columns. A GeoDataFrame, if the sites came as one."""
        named = {free_name(self.sites, name): cells for name, cells in added.items()}
        table = self.sites.frame.iloc[rows].reset_index(drop=True).assign(**named)
        if self.sites.shapes is None:
            return table
        from geopandas import GeoDataFrame

        located: pd.DataFrame = GeoDataFrame(
            table, geometry=self.sites.shapes.iloc[rows].set_axis(table.index)
        )
        return located


def free_name(sites: Sites, name: str) -> str:
    """The name of an added column: it gives way if the user's table has one like it."""
    taken = {column.casefold() for column in sites.frame.columns}
    while name in taken:
        name = f"ordmetric_{name}"
    return name
