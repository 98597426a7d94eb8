"""The panel beside the map: search, the top list and the marks."""

from collections import Counter

import streamlit as st

from ordmetric_core.planning.shortlist import Shortlist
from ordmetric_core.project.demos import DEMOS
from ordmetric_core.ranking.marks import Verdict
from ordmetric_core.sites.browsing import find_sites
from ordmetric_core.wording import counted
from pages.components.map.column_marks import column_marks_dialog
from pages.components.map.next_site import start_button
from pages.components.map.toolbar import kinds_on_offer
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.inbox import select, selection
from pages.components.widgets.messages import guarded, note, notes
from pages.components.widgets.site_list import site_list

_TOP = 10


def follow_search(workspace: Workspace) -> None:
    """Select the site that a new search names. Call this before the map is drawn.

    It is no callback: a click and a later search may reach one run, whose callbacks have no order.
    """
    text = st.session_state.get("search", "").strip()
    is_new = text != st.session_state.get("followed_search")
    st.session_state.followed_search = text
    if text and is_new:
        rows = find_sites(workspace.sites, text)
        if len(rows) == 1 or (len(rows) and workspace.sites.keys[rows[0]] == text):
            select(workspace, rows[:1].tolist(), fly=True)


def search_box(workspace: Workspace) -> bool:
    """Returns whether the user opened the card of a site that is found."""
    text = st.text_input(
        "Search",
        key="search",
        type="search",
        placeholder="Search by id or name",
        label_visibility="collapsed",
    ).strip()
    if not text:
        return False
    rows, selected = find_sites(workspace.sites, text), selection(workspace)
    st.caption(f"{counted(len(rows), 'site')} found")
    site_list(workspace, rows, "found_sites", page_size=5)
    return selected.opened and len(selected.rows) == 1 and selected.rows[0] in rows


def top_list(workspace: Workspace, shortlist: Shortlist | None = None) -> None:
    ranking = workspace.ranking
    if ranking is None and workspace.training:
        st.caption("The best sites appear here when training ends.")
        return
    if ranking is None:
        note(
            "Mark a few sites that are certainly good, then a few that are certainly bad. "
            "Four of each is a good start. All other sites are ranked from those."
        )
        start_button()
        return
    notes(ranking.model.notices)
    if shortlist:
        unproven = "" if shortlist.proven else ", not proven to be the best"
        st.caption(f"Your shortlist{unproven}. Its rules are on the Ranking page.")
        picks = shortlist.rows.tolist()
        tags = {row: f"pick {number}" for number, row in enumerate(picks, start=1)}
        site_list(workspace, picks, "picked_sites", page_size=12, tags=tags)
    else:
        site_list(workspace, ranking.order[:_TOP].tolist(), "top_sites")


def marks_list(workspace: Workspace) -> None:
    marks = workspace.state.marks
    counts = Counter(mark.verdict for mark in marks.values())
    st.caption(", ".join(f"{counts[verdict]:,} {verdict.label.lower()}" for verdict in Verdict))
    if marks:
        keys = sorted(marks, key=lambda key: -marks[key].verdict.target)
        rows = workspace.sites.rows(keys).tolist()
        site_list(workspace, rows, "marked_sites", page_size=12, kinds=kinds_on_offer(workspace))
    with st.container(horizontal=True, gap="xsmall"):
        if st.button("Marks from a column", size="small"):
            column_marks_dialog(workspace)
        st.button(
            "Clear all",
            size="small",
            help="Undo brings them back.",
            disabled=not marks,
            on_click=guarded(workspace.project.set_marks),
            args=(dict.fromkeys(marks),),
        )


def demo_note(workspace: Workspace) -> None:
    """Say where a demo's example marks come from, for as long as any is in use."""
    demo = DEMOS.get(workspace.state.settings.get("demo", ""))
    if demo and any(key in workspace.state.marks for key in (*demo.good, *demo.bad)):
        st.caption(demo.marks_note)
