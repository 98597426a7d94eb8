"""Mark sites and watch all of them recolour."""

import streamlit as st

from pages.components.map.all_sites import all_sites_list
from pages.components.map.method_menu import method_menu
from pages.components.map.next_site import NEXT_SITE, next_site, skipped_button
from pages.components.map.panel import (
    demo_note,
    follow_search,
    marks_list,
    search_box,
    top_list,
)
from pages.components.map.site_map import show_map
from pages.components.map.toolbar import map_toolbar
from pages.components.runtime.jobs import ranking_status, shortlist_status
from pages.components.runtime.workspace import require_workspace
from pages.components.widgets.chances import colour_as_chosen, colouring_status
from pages.components.widgets.inbox import stop_asking
from pages.components.widgets.marks_advice import marks_advice
from pages.components.widgets.messages import plain_errors, show_text, source_note
from pages.components.widgets.navigation import begin_page
from pages.components.widgets.results_offer import results_offer
from pages.components.widgets.site_card import selection_card

begin_page()
workspace = require_workspace()
follow_search(workspace)

with st.container(key="map_page", gap="xsmall"):
    open_menu = map_toolbar(workspace)
    wide, narrow = st.columns([5, 2])
panel = narrow.container(key="map_panel", gap="xsmall")

# The map must keep its place among the page's elements, so spinners and errors go to the panel.
status = panel.container()
with status:
    workspace.rank()
    awaited = colour_as_chosen(workspace)
    workspace.pick(timeout=0.25)
if open_menu:
    with open_menu:
        method_menu(workspace)

with wide:
    if workspace.sites.has_positions:
        show_map(workspace)
    else:
        with st.container(key="list_frame"):
            all_sites_list(workspace)

# After the map, since the end of training reruns the page from here.
with status:
    ranking_status(workspace)
    if workspace.remembered.kind:
        show_text(f"New good marks get the kind “{workspace.remembered.kind}”.", "quiet")
    if workspace.search:
        shortlist_status(workspace)
    results_offer(workspace)

with panel:
    with st.container(gap="xsmall"):
        is_found = search_box(workspace)
    under_search = st.container()
    top, asking, marks = st.tabs(
        ["Top sites", NEXT_SITE, "Marks"], key="panel_tab", on_change="rerun"
    )
    with top.container(gap="xsmall"):
        top_list(workspace)
    if asking.open:
        with asking.container(gap="xsmall"):
            next_site(workspace)
    else:
        stop_asking()
    if marks.open:
        with marks.container(gap="xsmall"):
            marks_list(workspace)
    under_tabs = st.container()
    # Under two lists, the card of a site that was searched for would be out of sight.
    with under_search if is_found and not asking.open else under_tabs:
        selection_card(workspace)
    with st.container(gap="xsmall"):
        colouring_status(awaited)
        marks_advice(workspace)
        if asking.open:
            skipped_button(workspace)
    if workspace.ranking and workspace.ranking.forecasts:
        source_note(workspace.ranking.model.messages)
    demo_note(workspace)
    if not workspace.state.marks and not workspace.training:
        # Prepare now, while the user looks for a first site, so that its click is answered at once.
        with plain_errors():
            workspace.study.prepare()
