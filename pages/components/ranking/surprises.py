"""The stores that do much better or worse than the other stores predict."""

import numpy as np
import streamlit as st

from ordmetric_core.ranking.forecasts import SURPRISE_LEVEL
from ordmetric_core.ranking.ranking import Ranking
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.forecasts import ShownForecasts
from pages.components.widgets.site_actions import viewing_buttons
from pages.components.widgets.site_table import Columns, site_column, site_table

_MOST_LISTED = 200


def surprising_stores(workspace: Workspace, ranking: Ranking) -> None:
    if not (ranking.forecasts and (shown := ShownForecasts.of(ranking))):
        return
    st.subheader("Stores that do much better or worse than expected")
    found, stores = ranking.forecasts.surprises, len(ranking.forecasts.stores)
    level = f"the {SURPRISE_LEVEL:.0%} range that the other stores predict"
    if found.empty:
        st.caption(f"None. Every store's result lies within {level} for it.")
        return
    cut = f" These are the first {_MOST_LISTED}." if len(found) > _MOST_LISTED else ""
    st.caption(
        f"For {len(found):,} of {stores:,} stores, the result lies outside {level}. About one in "
        f"{1 / (1 - SURPRISE_LEVEL):.0f} does by chance. Ask what the table does not say about "
        f"them.{cut}"
    )
    found = found.head(_MOST_LISTED)
    rows = found.index.to_numpy()
    columns: Columns = {
        **site_column(workspace, rows),
        "does": (np.where(found["is_better"], "▲ Better", "▼ Worse"), "Does"),
        "actual": (found["actual"].to_numpy(), shown.column("Actual")),
        "expected": (shown.range_columns(found)["forecast"][0], shown.column("Expected")),
        "range": (
            list(map(shown.units.span, found["low"], found["high"])),
            f"{SURPRISE_LEVEL:.0%} range",
        ),
        "similar": (shown.with_results(shown.similar_stores(rows)), "Most similar stores"),
    }
    ticked = site_table(workspace, rows, columns, "surprises")
    with st.container(horizontal=True, gap="xsmall"):
        viewing_buttons(workspace, ticked or rows.tolist(), "surprises")
