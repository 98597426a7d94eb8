"""Read the ranked list, mark sites from it, and score new ones."""

import streamlit as st

from pages.components.messages import notes
from pages.components.navigation import begin_page
from pages.components.new_sites import new_sites_panel
from pages.components.ranking_table import ranking_table
from pages.components.training import ranking_status
from pages.components.workspace import require_workspace

begin_page()
workspace = require_workspace()

st.title("Ranking")
with st.container():
    ranking = workspace.ranking
    ranking_status(workspace)
    if ranking:
        notes(ranking.notices)
    elif not workspace.training:
        notes(["Nothing is ranked yet. Tick some sites and mark them."])
known, new = st.tabs(["All sites", "New sites"], key="ranking_tab", on_change="rerun")
if known.open:
    with known:
        ranking_table(workspace)
if new.open:
    with new:
        new_sites_panel(workspace)
