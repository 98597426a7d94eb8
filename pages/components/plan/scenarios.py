"""Saving the present state as a scenario, and the list of those saved."""

from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from ordmetric_core.arrays import Rows
from ordmetric_core.ranking.methods import find_method
from ordmetric_core.reporting.prose.plan import PlanStory
from ordmetric_core.sites.table import Sites, display_names
from ordmetric_core.storage.scenarios import (
    LONGEST_NAME,
    Scenario,
    delete_scenario,
    list_scenarios,
    restore_scenario,
    save_scenario,
)
from ordmetric_core.study.scenario_comparison import (
    ScenarioComparison,
    compare_scenarios,
    differences,
)
from ordmetric_core.wording import counted
from pages.components.runtime.jobs import in_background
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.messages import guarded, notes, problem_at, show_text


def scenarios_panel(workspace: Workspace) -> None:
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
                "A scenario keeps your marks, features, method, rules and costs under a "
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
        st.form_submit_button("Save", type="primary", on_click=guarded(save, "scenario_name"))
        problem_at("scenario_name")


def _card(workspace: Workspace, scenario: Scenario, in_use: bool) -> None:
    project, name, key = workspace.project, scenario.name, f"scenario_{hash(scenario.name)}"
    facts = [
        *([f"learns from {target.column}"] if (target := scenario.spec.target) else []),
        counted(len(scenario.marks), "mark"),
        counted(sum(column.role.is_feature for column in scenario.columns), "feature"),
        find_method(scenario.spec.method).label,
        counted(scenario.spec.rules.count, "pick") if scenario.spec.has_plan else "no plan",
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


def scenario_comparison(workspace: Workspace, saved: list[Scenario], now: Scenario) -> None:
    by_name = {scenario.name: scenario for scenario in saved}
    unlike = [place for place, scenario in enumerate(saved) if scenario != now]
    first, second = st.columns(2)
    before = by_name[first.selectbox("Compare", list(by_name), index=unlike[-1] if unlike else 0)]
    name = second.selectbox("With", list(by_name), index=None, placeholder="The present state")
    after = now if name is None else by_name[name]
    if before == after:
        st.caption("These two are the same. Change a mark, a feature, the method or a rule.")
        return
    show_text(" ".join(differences(before, after)), "quiet")
    work = partial(compare_scenarios, workspace.study, before, after)
    inputs = repr(before), repr(after)
    if found := in_background(workspace, "scenarios", "Ranking both scenarios", work, inputs):
        _result(workspace.sites, found, before.name, after.name)


def _result(sites: Sites, found: ScenarioComparison, before: str, after: str) -> None:
    changes = found.changes
    notes(found.messages)
    picks = np.concatenate([changes.kept, changes.added, changes.dropped])
    show_text(
        f"The shortlists share {counted(len(changes.kept), 'site')}: {len(changes.added):,} came "
        f"in and {len(changes.dropped):,} dropped out. The rank correlation of all sites is "
        f"{changes.agreement:.2f}, where 1 is the same order.",
        "strong",
    )

    for result, name in ((found.before, before), (found.after, after)):
        if result.plan and (story := PlanStory(result.plan)).result:
            show_text(f"{name}: {story.headline}", "plain")

    def table(rows: Rows, **more: list[str]) -> None:
        ranks = {"before": found.before.ranks[rows], "after": found.after.ranks[rows]}
        st.dataframe(
            pd.DataFrame({"Site": display_names(sites, rows.tolist()), **more, **ranks}),
            hide_index=True,
            height="content" if len(rows) < 20 else "auto",
            column_config={"before": f"Rank: {before}", "after": f"Rank: {after}"},
        )

    fates = {"On both": changes.kept, "Came in": changes.added, "Dropped out": changes.dropped}
    table(picks, Shortlist=[fate for fate, rows in fates.items() for _ in rows])
    if not len(changes.rose):
        st.caption("No site changed its rank.")
        return
    movers = {"Rose most": changes.rose, "Fell most": changes.fell}
    for column, (title, rows) in zip(st.columns(2), movers.items(), strict=True):
        with column:
            show_text(title, "strong")
            table(rows)
    st.caption("By the ratio of the two ranks, so that moves near the top count most.")
