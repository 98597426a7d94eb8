"""Read the ranked list, and mark sites from it."""

import streamlit as st

from pages.components.messages import notes
from pages.components.navigation import begin_page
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
ranking_table(workspace)
