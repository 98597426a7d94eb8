"""Choosing a few sites to compare or explain."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

import numpy as np
import streamlit as st

from ordmetric_core.sites.browsing import find_sites
from ordmetric_core.sites.table import display_names
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.controls import stored
from pages.components.widgets.inbox import selection
from pages.components.widgets.messages import note

MOST_COMPARED = 12
_MOST_OFFERED = 50


def choose_sites(workspace: Workspace, key: str, rows: Sequence[int]) -> None:
    """The choice lasts until other sites are selected on the map."""
    st.session_state[f"{key}_rows"] = selection(workspace), list(rows)


def site_choice(workspace: Workspace, key: str, usual: int, most: int) -> list[int]:
    """At first the sites selected on the map, or else the ``usual`` number of the best ones."""
    sites, selected = workspace.sites, selection(workspace)
    offered = np.arange(len(sites))
    if workspace.ranking:
        offered = workspace.study.best_candidates(_MOST_OFFERED)
    made_under, chosen = st.session_state.get(f"{key}_rows", (None, []))
    if made_under != selected:
        # One selected site is no comparison.
        is_enough = len(selected.rows) >= min(usual, 2)
        chosen = list(selected.rows[:most]) if is_enough else offered[:usual].tolist()
    search, choice = st.columns([1, 3])
    text = search.text_input(
        "Find more sites", key=f"{key}_search", type="search", placeholder="Search by id or name"
    ).strip()
    if text and not len(offered := find_sites(sites, text)):
        note(f'No id or name holds "{text}".')
    rows = list(dict.fromkeys([*chosen, *offered[:_MOST_OFFERED].tolist()]))
    names = dict(zip(rows, display_names(sites, rows), strict=True))
    counts = Counter(names.values())

    def label(row: int) -> str:
        """Streamlit tells options apart by their labels."""
        return f"{names[row]} (id {sites.keys[row]})" if counts[names[row]] > 1 else names[row]

    choice.multiselect(
        "Sites",
        rows,
        format_func=label,
        max_selections=most,
        select_all=False,
        **stored(f"{key}_choice", chosen, partial(choose_sites, workspace, key)),
    )
    if text and len(offered) > _MOST_OFFERED:
        st.caption(f"The first {_MOST_OFFERED} of {len(offered):,} matches are offered.")
    return list(chosen)
