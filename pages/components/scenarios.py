"""Saving the present state as a scenario, and the list of those saved."""

import streamlit as st

from ordmetric_core.project.scenarios import (
    LONGEST_NAME,
    Scenario,
    delete_scenario,
    list_scenarios,
    restore_scenario,
    save_scenario,
)
from ordmetric_core.ranking.methods import find_method
from ordmetric_core.sites.wording import counted
from pages.components.messages import guarded, notes, plain_errors, show_text
from pages.components.scenario_comparison import scenario_comparison
from pages.components.workspace import Workspace


def scenarios_panel(workspace: Workspace) -> None:
    with plain_errors():
        scenarios, now = list_scenarios(workspace.project), Scenario.of(workspace.state, "Now")
        saved, comparison = st.columns([1, 2], gap="medium")
        with saved:
            _save_form(workspace)
            for scenario in reversed(scenarios):
                _card(workspace, scenario, in_use=scenario == now)
        with comparison:
            if scenarios:
                scenario_comparison(workspace, scenarios, now)
            else:
                st.caption(
                    "A scenario keeps your marks, features, method and shortlist rules under a "
                    "name. Save one, change something, and see here who rose and who fell."
                )


def _save_form(workspace: Workspace) -> None:
    def save() -> None:
        save_scenario(workspace.project, st.session_state.scenario_name)
        st.session_state.scenario_name = ""

    with (
        st.form("save_scenario", border=False),
        st.container(horizontal=True, vertical_alignment="bottom", wrap=False),
    ):
        st.text_input(
            "Save the present state as",
            key="scenario_name",
            placeholder="A name, such as Cautious",
            max_chars=LONGEST_NAME,
        )
        st.form_submit_button("Save", type="primary", on_click=guarded(save))


def _card(workspace: Workspace, scenario: Scenario, in_use: bool) -> None:
    project, name, key = workspace.project, scenario.name, f"scenario_{hash(scenario.name)}"
    facts = [
        counted(len(scenario.marks), "mark"),
        counted(sum(column.role.is_feature for column in scenario.columns), "feature"),
        find_method(scenario.method).label,
        counted(scenario.rules.count, "pick") if scenario.rules.count else "no shortlist",
        f"{scenario.saved.astimezone():%d %b %Y, %H:%M}",
    ]
    with st.container(border=True, gap="xsmall", key=key):
        show_text(name, "strong")
        show_text(" · ".join(facts), "quiet")
        notes(scenario.lacking(workspace.sites))
        with st.container(horizontal=True, gap="xsmall"):
            st.button(
                "In use" if in_use else "Restore",
                key=f"{key}_restore",
                size="small",
                disabled=in_use,
                help=None if in_use else "Work that no scenario holds is saved as one first.",
                on_click=guarded(restore_scenario),
                args=(project, name),
            )
            with st.popover("Replace", size="small", disabled=in_use, key=f"{key}_replacing"):
                replace = guarded(lambda: save_scenario(project, name, overwrite=True))
                st.button("Replace it by the present state", key=f"{key}_replace", on_click=replace)
            with st.popover("Delete", size="small", key=f"{key}_deleting"):
                delete = guarded(lambda: delete_scenario(project, name))
                st.button("Delete it for good", key=f"{key}_delete", on_click=delete)
