"""Two scenarios side by side: how far their shortlists overlap, who rose and who fell."""

import numpy as np
import pandas as pd
import streamlit as st

from ordmetric_core.jobs import State
from ordmetric_core.project.scenario_comparison import (
    ScenarioComparison,
    compare_scenarios,
    differences,
)
from ordmetric_core.project.scenarios import Scenario
from ordmetric_core.ranking.methods.base import Rows
from ordmetric_core.ranking.ranking import Ranker
from ordmetric_core.reporting.wording import display_names
from ordmetric_core.sites.table import Sites
from ordmetric_core.sites.wording import counted
from pages.components.caches import job_registry
from pages.components.jobs import job_progress
from pages.components.messages import note, notes, show_text
from pages.components.stability import current_ranking
from pages.components.workspace import Workspace

_JOBS = job_registry(most_slots=2)
_PATIENCE = 1.0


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

    sites, slot, shown = workspace.sites, workspace.project.path, current_ranking(workspace)
    version = (workspace.sites_version, repr(before), repr(after))

    def prepare(scenario: Scenario, sites: Sites) -> Ranker:
        return shown.ranker if shown and scenario.shares_ranker(now) else scenario.prepare(sites)

    earlier = _JOBS.current(slot)
    job = _JOBS.start(
        slot,
        version,
        lambda job: compare_scenarios(sites, before, after, job.report, prepare),
        "Ranking both scenarios",
        again=bool(st.session_state.get("compare_again")),
    )
    if job is not earlier:
        job.wait(_PATIENCE)
    if job.state is State.RUNNING:
        job_progress(job, "scenarios")
    elif job.result:
        _result(sites, job.result, before.name, after.name)
    elif job.error:
        note(job.error, "error")
    else:
        st.button("Compare again", key="compare_again")


def _result(sites: Sites, found: ScenarioComparison, before: str, after: str) -> None:
    changes = found.changes
    notes(found.notices)
    picks = np.concatenate([changes.kept, changes.added, changes.dropped])
    show_text(
        f"The shortlists share {counted(len(changes.kept), 'site')}: {len(changes.added):,} came "
        f"in and {len(changes.dropped):,} dropped out. The rank correlation of all sites is "
        f"{changes.agreement:.2f}, where 1 is the same order.",
        "strong",
    )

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
