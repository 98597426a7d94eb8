"""See how far to trust the ranking, and whether another method would do better."""

import streamlit as st

from pages.components.evidence.comparison import comparison_view
from pages.components.evidence.truth import truth_controls
from pages.components.evidence.views import evidence_view
from pages.components.runtime.jobs import ranking_status
from pages.components.runtime.workspace import require_ranking, require_workspace
from pages.components.widgets.navigation import begin_page
from pages.components.widgets.page_head import page_head

begin_page()
workspace = require_workspace()

page_head(workspace, "Evidence", "export", "make the report")
workspace.rank()
ranking_status(workspace)
# A method that fails or still trains must not hide the comparison, where another can be adopted.
has_input = workspace.state.marks or workspace.study.target
ranking = workspace.ranking if has_input else require_ranking(workspace)
top = st.container(key="verdict")
truth = truth_controls(workspace)
with st.container(key="evidence"):
    can_compare = evidence_view(workspace, ranking, truth, top)
if can_compare:
    comparison_view(workspace, truth)
