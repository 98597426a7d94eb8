"""The stores that do much better or worse than the other stores predict."""

import numpy as np
import streamlit as st

from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.reporting.prose.forecasts import SURPRISE_RANGE_NAME, surprises_meaning
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.forecasts import ShownForecasts
from pages.components.widgets.site_actions import table_with_actions
from pages.components.widgets.site_table import Columns, site_column

_MOST_LISTED = 200


def surprising_stores(workspace: Workspace, ranking: Ranking) -> None:
    # With a history, all stores have a table of their own.
    if workspace.study.growth or not (ranking.forecasts and (shown := ShownForecasts.of(ranking))):
        return
    st.subheader("Stores that do much better or worse than expected")
    st.caption(surprises_meaning(ranking.forecasts))
    if (found := ranking.forecasts.surprises).empty:
        return
    if len(found) > _MOST_LISTED:
        st.caption(f"These are the first {_MOST_LISTED}.")
    found = found.head(_MOST_LISTED)
    rows = found.index.to_numpy()
    columns: Columns = {
        **site_column(workspace, rows),
        "does": (np.where(found["is_better"], "▲ Better", "▼ Worse"), "Does"),
        "actual": (found["actual"].to_numpy(), shown.column("Actual")),
        "expected": (shown.range_columns(found)["forecast"][0], shown.column("Expected")),
        "range": (list(map(shown.units.span, found["low"], found["high"])), SURPRISE_RANGE_NAME),
        "similar": (shown.with_results(shown.similar_stores(rows)), "Most similar stores"),
    }
    table_with_actions(workspace, rows, columns, "surprises")
