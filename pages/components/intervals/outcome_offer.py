"""The offer to learn from the table's outcome, which tells far more about steps than marks do."""

import streamlit as st

from ordmetric_core.study.learning import unused_outcome
from ordmetric_core.wording import counted, quoted
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.messages import guarded, note


def outcome_offer(workspace: Workspace, opening: str = "Marks tell little about steps.") -> None:
    study = workspace.study
    offer = study.cached("outcome", None, lambda: unused_outcome(workspace.sites))
    if offer is None or study.learned_column() is not None:
        return

    with st.container(horizontal=True, vertical_alignment="center"):
        note(
            f"{opening} {quoted(offer.column)} is known for "
            f"{counted(offer.count, 'site')}, and the ranking can learn from that instead."
        )
        learn = guarded(workspace.project.change_spec)
        st.button(
            "Learn from the outcome",
            type="primary",
            on_click=learn,
            args=(offer.accepted,),
        )
