"""Choose what to open, close and move, and see what that brings."""

import streamlit as st

from pages.components.plan.actions import actions_controls, aim_controls
from pages.components.plan.competitors import competitor_controls
from pages.components.plan.costs import cost_controls
from pages.components.plan.market_controls import market_controls
from pages.components.plan.result import each_closure_panel, plan_panel
from pages.components.plan.rules import rules_editor
from pages.components.plan.scenarios import scenarios_panel
from pages.components.runtime.jobs import ranking_status
from pages.components.runtime.workspace import require_workspace
from pages.components.widgets.messages import plain_errors
from pages.components.widgets.navigation import begin_page
from pages.components.widgets.page_head import page_head

begin_page()
workspace = require_workspace()

page_head(workspace, "Plan", "export", "export")
with st.container():
    workspace.rank()
    ranking_status(workspace)
plan, closing, scenarios = st.tabs(
    ["Plan", "Closing each store", "Scenarios"], key="plan_tab", on_change="rerun"
)
if plan.open:
    controls, result = plan.columns([2, 7], gap="medium")
    with controls, st.container(gap="xsmall", key="plan_controls"):
        aim_controls(workspace)
        panels = {"Rules": rules_editor, "Costs": cost_controls, "The market": market_controls}
        if workspace.spec.market:
            panels |= {
                "Stores that close or move": actions_controls,
                "Competitors": competitor_controls,
            }
        for title, panel in panels.items():
            with (
                st.expander(title, key=f"plan_{title}"),
                st.container(gap="xsmall"),
                plain_errors(),
            ):
                panel(workspace)
    with result, plain_errors():
        plan_panel(workspace)
for tab, panel in ((closing, each_closure_panel), (scenarios, scenarios_panel)):
    if tab.open:
        with tab, plain_errors():
            panel(workspace)
