"""The Ranking page's tabs, and the views in each."""

from collections.abc import Callable, Mapping

import streamlit as st

from pages.components.runtime.workspace import Workspace
from pages.components.widgets.messages import plain_errors

TABS = {
    "Sites": ("All sites", "White space", "Compare", "New sites"),
    "Stores": ("Performance", "New stores", "Past transfers"),
    "Why": ("What matters", "Why this site"),
    "How sure": ("How sure",),
}
# The panels of all other views are called only with a ranking.
_UNRANKED = ("All sites", "Compare")


def view_state(view: str) -> dict[str, str]:
    """The session state in which this view is open."""
    tab = next(tab for tab, views in TABS.items() if view in views)
    return {"ranking_tab": tab, f"ranking_view_{tab}": view}


def show_view(view: str) -> None:
    st.session_state.update(view_state(view))


def ranking_views(workspace: Workspace, panels: Mapping[str, Callable[[Workspace], None]]) -> None:
    """Only views with a panel are offered."""
    names = [name for name, views in TABS.items() if panels.keys() & views]
    if st.session_state.get("ranking_tab") not in names:
        st.session_state.ranking_tab = names[0]
    tabs = st.tabs(names, key="ranking_tab", on_change="rerun")
    name, tab = next(pair for pair in zip(names, tabs, strict=True) if pair[1].open)
    views, key = [view for view in TABS[name] if view in panels], f"ranking_view_{name}"
    if st.session_state.get(key) not in views:
        st.session_state[key] = views[0]
    with tab, plain_errors():
        if len(views) > 1:
            st.pills("View", views, key=key, required=True, label_visibility="collapsed")
        if workspace.ranking or st.session_state[key] in _UNRANKED:
            panels[st.session_state[key]](workspace)
        else:
            st.caption("This appears once the sites are ranked, from marks or from results.")
