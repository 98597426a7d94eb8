"""The dialog that takes marks from a column."""

from collections import Counter

import numpy as np
import streamlit as st

from ordmetric_core.ranking.marks import (
    Mark,
    Verdict,
    column_words,
    guess_verdict,
    marks_from_extremes,
    marks_from_words,
)
from ordmetric_core.sites.columns import Column, Role
from ordmetric_core.sites.table import Sites
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.messages import plain_errors

_MOST_WORDS, _MOST_OFFERED = 20, 500


@st.dialog("Marks from a column")
def column_marks_dialog(workspace: Workspace) -> None:
    sites = workspace.sites
    skipped = (Role.ID, Role.NAME, Role.LATITUDE, Role.LONGITUDE)
    columns = {column.name: column for column in sites.columns if column.role not in skipped}
    name = st.selectbox("Column", columns, index=None, placeholder="Choose a column")
    if name is None:
        st.caption("Use a column of verdicts, such as good and bad, or a figure such as revenue.")
        return
    with plain_errors():
        marks = _choose_marks(sites, columns[name])
        set_aside = columns[name].role.is_feature and st.checkbox(
            "Stop using this column as a feature",
            value=True,
            help="Otherwise the ranking will mostly repeat it.",
        )
        counts = Counter(mark.verdict.label.lower() for mark in marks.values())
        st.caption(", ".join(f"{count:,} {label}" for label, count in counts.items()))
        if st.button("Add these marks", type="primary", disabled=not marks):
            with st.spinner("Saving the marks…"):
                workspace.project.set_marks(marks)
                if set_aside:
                    workspace.project.change_columns(lambda now: now.with_role(name, Role.IGNORED))
            st.rerun()


def _choose_marks(sites: Sites, column: Column) -> dict[str, Mark]:
    words = column_words(sites, column.name).value_counts().index.tolist()
    if len(words) > _MOST_WORDS and np.isfinite(sites.values(column.name)).any():
        higher = st.radio("Which is better?", ["Higher", "Lower"], horizontal=True) == "Higher"
        count = st.number_input("Sites to mark at each end", min_value=1, value=4)
        return marks_from_extremes(sites, column.name, count, higher)
    if len(words) > _MOST_OFFERED:
        st.caption(f"The {_MOST_OFFERED} commonest of {len(words):,} values are offered.")
        del words[_MOST_OFFERED:]
    verdicts: dict[str, Verdict] = {}
    for verdict in Verdict:
        free = [word for word in words if word not in verdicts]
        usual = [word for word in free if guess_verdict(word) is verdict]
        chosen = st.multiselect(f"{verdict.label} where it says", free, default=usual)
        verdicts |= dict.fromkeys(chosen, verdict)
    return marks_from_words(sites, column.name, verdicts)
