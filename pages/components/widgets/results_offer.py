"""The offer to learn from a column of results."""

from functools import partial

import streamlit as st

from ordmetric_core.messages import Message
from ordmetric_core.study.learning import ResultsOffer, results_offers
from ordmetric_core.wording import counted, listed, quoted
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.messages import announce, guarded, show_text


def results_offer(workspace: Workspace, even_if_full: bool = False) -> list[ResultsOffer]:
    """Show the open offers, and return them. Usually only a column that some sites lack is one."""
    if workspace.spec.target:
        return []
    find = partial(results_offers, workspace.sites, even_if_full)
    offers = workspace.study.cached("offers", even_if_full, find)
    answered = workspace.remembered.answered_offers
    if offers := [offer for offer in offers if offer.column not in answered]:
        _ask(workspace, offers)
    return offers


def _ask(workspace: Workspace, offers: list[ResultsOffer]) -> None:
    project, by_column = workspace.project, {offer.column: offer for offer in offers}
    with st.container(border=True, gap="xsmall", key="results_offer"):
        offer = offers[0]
        if len(offers) > 1:
            offer = by_column[st.selectbox("Few sites have these. Is one a result?", by_column)]
        others = len(workspace.sites) - offer.count
        show_text(f"Learn from {quoted(offer.column)}?", "strong")
        text = f"It is filled for {counted(offer.count, 'site')}. If those are results, they teach "
        if others:
            text += f"the ranking, and give a forecast for the other {others:,}."
        else:
            text += "the ranking far more than marks can."
        if offer.classes:
            text += f" Worst to best: {', '.join(offer.classes)}."
        if offer.labels:
            names = listed(map(quoted, offer.labels))
            text += f" What only tells the two groups apart is then left out: {names}."
        show_text(text, "quiet")

        def accept() -> None:
            state = st.session_state
            chosen = {
                "as_stores": state.get("offer_stores", True),
                "higher_is_better": not state.get("offer_lower"),
            }
            project.change_spec(partial(offer.accepted, workspace.sites, **chosen))
            source = f"{quoted(offer.column)} at {counted(offer.count, 'site')}"
            fact = f"The ranking now learns from {source}."
            announce(project.id, Message(fact, code="learning_from_results", column=offer.column))

        with st.container(horizontal=True, vertical_alignment="center"):
            # A rule that the user has made is not replaced unasked.
            if others and workspace.spec.stores.condition is None:
                st.checkbox("These are my existing stores", True, key="offer_stores")
            if not offer.classes:
                st.checkbox("Lower is better", key="offer_lower")
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button("Learn from it", key="offer_yes", type="primary", on_click=guarded(accept))
            st.button(
                "No thanks",
                key="offer_no",
                type="tertiary",
                on_click=guarded(project.remember_also),
                args=("answered_offers", list(by_column)),
            )
