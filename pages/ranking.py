"""Read the ranked list, compare sites, see why they rank so, and score new sites."""

import streamlit as st

from pages.components.ranking.new_sites import new_sites_panel
from pages.components.ranking.side_by_side import side_by_side_panel
from pages.components.ranking.stability_panel import stability_panel
from pages.components.ranking.stores import performance_panel, ramp_panel, transfers_panel
from pages.components.ranking.table import ranking_table
from pages.components.ranking.views import ranking_views
from pages.components.ranking.what_matters import what_matters_panel
from pages.components.ranking.white_space import white_space_panel
from pages.components.runtime.jobs import ranking_status
from pages.components.runtime.workspace import require_workspace
from pages.components.widgets.messages import is_source, notes, source_note
from pages.components.widgets.navigation import begin_page
from pages.components.widgets.page_head import page_head
from pages.components.widgets.results_offer import results_offer
from pages.components.widgets.why_site import why_site_panel

begin_page()
workspace = require_workspace()

page_head(workspace, "Ranking", "plan", "plan")
with st.container():
    ranking = workspace.rank()
    ranking_status(workspace)
    if ranking:
        notes(message for message in ranking.messages if not is_source(message))
    elif not workspace.training:
        notes(["Nothing is ranked yet. Tick some sites and mark them."])
        results_offer(workspace)
panels = {
    "All sites": ranking_table,
    "Compare": side_by_side_panel,
    "New sites": new_sites_panel,
    "What matters": what_matters_panel,
    "Why this site": why_site_panel,
    "How sure": stability_panel,
}
if ranking and workspace.study.growth:
    panels["Performance"], panels["New stores"] = performance_panel, ramp_panel
    panels["Past transfers"] = transfers_panel
if workspace.study.has_zones:
    panels["White space"] = white_space_panel
ranking_views(workspace, panels)
if ranking:
    source_note(ranking.messages)
