"""See what each level of each feature is worth, and the scorecard that follows from it."""

import streamlit as st

from pages.components.intervals.scorecard import scorecard_panel
from pages.components.intervals.steps import steps_panel
from pages.components.runtime.jobs import ranking_status
from pages.components.runtime.workspace import require_ranking, require_workspace
from pages.components.widgets.navigation import begin_page
from pages.components.widgets.page_head import page_head
from pages.components.widgets.results_offer import results_offer

begin_page()
workspace = require_workspace()
workspace.rank()

page_head(workspace, "Learned intervals", "export", "make the report")
ranking_status(workspace)
# Results tell far more about steps than marks do.
results_offer(workspace, even_if_full=True)
ranking = require_ranking(workspace)

steps, scorecard = st.tabs(["Steps", "Scorecard"], key="intervals_tab", on_change="rerun")
if steps.open:
    with steps:
        steps_panel(workspace, ranking)
if scorecard.open:
    with scorecard:
        scorecard_panel(workspace, ranking)
