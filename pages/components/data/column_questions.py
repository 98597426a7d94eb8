"""What only the user can say about a column: its order, and whether it gives the outcome away."""

from functools import partial

import streamlit as st

from ordmetric_core.sites.columns import Role
from ordmetric_core.sites.questions import outcome_copies, unordered_columns
from ordmetric_core.wording import counted, listed, quoted
from pages.components.data.level_order import ask_for_order
from pages.components.runtime.memory import MOST_KEPT, Cache
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.messages import guarded, note, show_text

_MOST_ASKED_AT_ONCE = 4
_DOUBTFUL = Cache[tuple[list[str], list[str]]](MOST_KEPT, "Checking the columns…")


def column_questions(workspace: Workspace) -> None:
    sites = workspace.sites
    copies, unordered = _DOUBTFUL.get(
        workspace.sites_version, None, lambda: (outcome_copies(sites), unordered_columns(sites))
    )
    settings = workspace.state.settings
    for place, name in enumerate(copies):
        if name not in settings.get("kept_features", []):
            _warn_of_copy(workspace, name, f"copy_{place}")
    if asked := [name for name in unordered if name not in settings.get("kept_categories", [])]:
        _ask_about_orders(workspace, asked)


def _warn_of_copy(workspace: Workspace, name: str, key: str) -> None:
    def set_aside() -> None:
        workspace.change_columns(lambda sites: sites.with_role(name, Role.IGNORED))

    with st.container(horizontal=True, vertical_alignment="center", key=key):
        note(
            f"The feature {quoted(name)} looks like a copy of the outcome. If it is not known "
            "before a site is chosen, it makes the ranking look better than it is.",
            "warning",
        )
        st.button("Set it aside", key=f"{key}_aside", on_click=guarded(set_aside))
        keep = guarded(partial(workspace.project.extend_setting, "kept_features", [name]))
        st.button("Keep it", key=f"{key}_keep", type="tertiary", on_click=keep)


def _ask_about_orders(workspace: Workspace, names: list[str]) -> None:
    keep = guarded(partial(workspace.project.extend_setting, "kept_categories"))
    order = guarded(partial(ask_for_order, workspace))
    with st.container(border=True, gap="xsmall", key="order_questions"):
        st.markdown(
            "**Do these levels run from low to high?** Until you put them in order, they count "
            "as categories with no order."
        )
        for place, name in enumerate(names[:_MOST_ASKED_AT_ONCE]):
            title, levels, actions = st.columns([3, 8, 4.4], vertical_alignment="center")
            with title:
                show_text(name, "strong")
            with levels:
                show_text(listed(workspace.sites.column(name).levels), "quiet")
            with actions.container(horizontal=True, horizontal_alignment="right", gap="xsmall"):
                for label, action in (
                    ("Put in order", partial(order, name)),
                    ("Keep as categories", partial(keep, [name])),
                ):
                    st.button(label, key=f"{label}_{place}", size="small", on_click=action)
        if len(names) > _MOST_ASKED_AT_ONCE:
            label = f"Keep all {counted(len(names), 'such column')} as categories"
            st.button(label, type="tertiary", on_click=keep, args=(names,))
