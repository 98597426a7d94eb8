"""The offer to learn from the table's outcome, which tells far more about steps than marks do."""

from dataclasses import replace

import streamlit as st

from ordmetric_core.project.learning import unused_outcome, with_results, with_stores
from ordmetric_core.project.settings import Settings
from ordmetric_core.wording import counted, quoted
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.messages import guarded, note


def outcome_offer(workspace: Workspace, opening: str = "Marks tell little about steps.") -> None:
    analysis = workspace.analysis
    offer = analysis.cached("outcome", None, lambda: unused_outcome(workspace.sites))
    if offer is None or analysis.learned_column() is not None:
        return

    def learning(old: Settings) -> Settings:
        rules = with_stores(old.shortlist, workspace.sites, offer.column)
        return with_results(replace(old, shortlist=rules), offer)

    with st.container(horizontal=True, vertical_alignment="center"):
        note(
            f"{opening} {quoted(offer.column)} is known for "
            f"{counted(offer.count, 'site')}, and the ranking can learn from that instead."
        )
        learn = guarded(workspace.project.change_settings)
        st.button(
            "Learn from the outcome",
            type="primary",
            on_click=learn,
            args=(learning,),
        )
