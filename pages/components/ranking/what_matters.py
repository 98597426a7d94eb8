"""Which features matter, and the score's response to each."""

import streamlit as st

from ordmetric_core.evaluation.importance import Response
from ordmetric_core.ranking.contributions import position_name
from ordmetric_core.reporting.figures.reasons import importance_figure, response_figure
from ordmetric_core.reporting.prose.reasons import importance_sentence, response_sentence
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.figures import show_figure
from pages.components.widgets.messages import note, show_text

_CURVES_AT_FIRST = 4


def what_matters_panel(workspace: Workspace) -> None:
    ranking = workspace.study.ranking
    sizes = workspace.study.importance()
    note(importance_sentence(sizes, workspace.sites))
    overall, curves = st.columns([2, 3], gap="large")
    with overall:
        show_figure(
            importance_figure(sizes, workspace.sites), "importance", alt="Each feature's importance"
        )
        st.caption(
            "This describes the ranking, not cause and effect. Features that go together "
            "share the credit. A light one that is not shown to matter gets no points."
        )
    with curves:
        names = [name for name in sizes.index if name != position_name(ranking)]
        counting = [name for name in names if sizes[name]]
        chosen = st.multiselect(
            "The mean score if every site had the same…", names, counting[:_CURVES_AT_FIRST]
        )
        _curves(workspace.study.responses(chosen))


def _curves(found: list[Response]) -> None:
    for start in range(0, len(found), 2):
        for place, cell in zip(range(start, len(found)), st.columns(2), strict=False):
            with cell:
                figure = response_figure(found[place], found)
                show_figure(figure, f"response_{place}", alt="The score against one feature")
                show_text(response_sentence(found[place]), "quiet")
