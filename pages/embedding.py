"""Explore the sites in two and three dimensions, and mark them from there."""

import streamlit as st

from ordmetric_core.ranking.methods import METHODS
from ordmetric_core.ranking.ranking import can_rank
from pages.components.embedding.panel import embedding_controls, embedding_panel, method_choice
from pages.components.runtime.jobs import training_status
from pages.components.runtime.workspace import require_workspace, stop_for
from pages.components.widgets.inbox import selection
from pages.components.widgets.messages import note, show_text
from pages.components.widgets.navigation import begin_page, link_to
from pages.components.widgets.page_head import page_head
from pages.components.widgets.site_card import selection_card

begin_page()
workspace = require_workspace()

page_head(workspace, "Embedding", "ranking", "pick a shortlist")
if not can_rank(workspace.state.marks) and not any(map(workspace.study.has_examples, METHODS)):
    advice = (
        "Mark a few good and a few bad sites, or learn from a column of results. This page then "
        "shows all sites as each method sees them."
    )
    stop_for("Nothing is learned yet", advice, "map", "Go to the Map")

choices = embedding_controls(workspace)
workspace.rank()
*panels, beside = st.columns([3, 3, 2.2] if choices.side_by_side else [6, 2.2])
# A training's status can be shown only once: in its method's panel, or else beside the card.
statuses = {workspace.method.key: beside.container()}
for side, panel in enumerate(panels):
    with panel.container(gap="xsmall", key=f"embedding_panel_{side}"):
        method = method_choice(workspace, side)
        statuses[method] = st.container()
        embedding_panel(workspace, method, choices, f"embedding_{side + 1}")

with beside:
    if selection(workspace).rows:
        show_text(
            f"Rank, score and reasons by {workspace.method.label}, the method in use.", "quiet"
        )
        selection_card(workspace)
        link_to("map", "See on the Map")
    elif choices.dimensions == 2:
        note(
            "Each dot is a site, placed as the method sees it: sites that lie together look alike "
            "to it. Select some to read and mark them here. They are then selected on the map "
            "too. Scroll to zoom."
        )
    else:
        note("Drag to turn the plot, and scroll to zoom. To select sites, switch to 2-D.")

for method, status in statuses.items():
    if training := workspace.train(method):
        with status:
            training_status(training, "training" if method == workspace.method.key else method)
