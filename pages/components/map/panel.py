"""The panel beside the map: search, the top list and the marks."""

from collections import Counter

import numpy as np
import streamlit as st

from ordmetric_core.demos import DEMOS
from ordmetric_core.ranking.marks import (
    Mark,
    Verdict,
    column_words,
    guess_verdict,
    marks_from_extremes,
    marks_from_words,
)
from ordmetric_core.sites.browsing import find_sites
from ordmetric_core.sites.columns import Column
from ordmetric_core.sites.table import Sites
from ordmetric_core.wording import counted
from pages.components.map.next_site import start_button
from pages.components.map.toolbar import kinds_on_offer
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.conditions import outcome_names
from pages.components.widgets.inbox import select, selection
from pages.components.widgets.messages import (
    guarded,
    is_source,
    note,
    notes,
    plain_errors,
    show_text,
)
from pages.components.widgets.site_list import site_list

_TOP = 10


def follow_search(workspace: Workspace) -> None:
    """Select the site that a new search names. Call this before the map is drawn.

    It is no callback: a click and a later search may reach one run, whose callbacks have no order.
    """
    text = st.session_state.get("search", "").strip()
    is_new = text != st.session_state.get("followed_search")
    st.session_state.followed_search = text
    if text and is_new:
        rows = find_sites(workspace.sites, text)
        if len(rows) == 1 or (len(rows) and workspace.sites.keys[rows[0]] == text):
            select(workspace, rows[:1].tolist(), fly=True)


def search_box(workspace: Workspace) -> bool:
    """Returns whether the user opened the card of a site that is found."""
    text = st.text_input(
        "Search",
        key="search",
        type="search",
        placeholder="Search by id or name",
        label_visibility="collapsed",
    ).strip()
    if not text:
        return False
    rows, selected = find_sites(workspace.sites, text), selection(workspace)
    st.caption(f"{counted(len(rows), 'site')} found")
    site_list(workspace, rows, "found_sites", page_size=5)
    return selected.opened and len(selected.rows) == 1 and selected.rows[0] in rows


def top_list(workspace: Workspace) -> None:
    study, ranking, shortlist = workspace.study, workspace.ranking, workspace.shortlist
    if workspace.error:
        return
    if ranking is None and workspace.training:
        st.caption("The best sites appear here when training ends.")
        return
    if ranking is None:
        note(
            "Mark a few sites that are certainly good, then a few that are certainly bad. "
            "Four of each is a good start. All other sites are ranked from those."
        )
        start_button()
        return
    messages = (*ranking.model.messages, *ranking.ranker.messages)
    notes(message for message in messages if not (ranking.forecasts and is_source(message)))
    if shortlist:
        unproven = "" if shortlist.proven else ", not proven to be the best"
        st.caption(f"Your shortlist{unproven}. Its rules are on the Plan page.")
        picks = shortlist.rows.tolist()
        tags = {row: f"pick {number}" for number, row in enumerate(picks, start=1)}
        site_list(workspace, picks, "picked_sites", page_size=12, tags=tags)
    elif study.hides_marked and (zones := study.zones):
        show_text("The best site of each zone, away from your marks and stores", "quiet")
        tags = {zone.best: counted(len(zone.rows), "site") for zone in zones}
        site_list(workspace, list(tags), "top_sites", tags=tags)
    else:
        rows = study.best_candidates(_TOP)
        if ranking.forecasts or study.has_candidates:
            best = "The best candidates" if study.has_candidates else "The best sites"
            figure = (
                f", with their {ranking.sites.title(ranking.learned_from)}"
                if ranking.forecasts
                else ""
            )
            if ranking.forecasts and np.isnan(ranking.forecasts.target.values[rows]).all():
                figure = f", with forecast {ranking.sites.title(ranking.learned_from)}"
            show_text(best + figure, "quiet")
        site_list(workspace, rows, "top_sites")


def marks_list(workspace: Workspace) -> None:
    marks = workspace.state.marks
    counts = Counter(mark.verdict for mark in marks.values())
    st.caption(", ".join(f"{counts[verdict]:,} {verdict.label.lower()}" for verdict in Verdict))
    if marks:
        keys = sorted(marks, key=lambda key: -marks[key].verdict.target)
        rows = workspace.sites.rows(keys).tolist()
        site_list(workspace, rows, "marked_sites", page_size=12, kinds=kinds_on_offer(workspace))
    with st.container(horizontal=True, gap="xsmall"):
        if st.button("Marks from a column", size="small"):
            column_marks_dialog(workspace)
        st.button(
            "Clear all",
            size="small",
            help="Undo brings them back.",
            disabled=not marks,
            on_click=guarded(workspace.project.set_marks),
            args=(dict.fromkeys(marks),),
        )


def demo_note(workspace: Workspace) -> None:
    """Say where a demo's examples come from, for as long as any is in use."""
    demo = DEMOS.get(workspace.spec.demo)
    if demo and demo.is_example(workspace.state.marks, workspace.study.learned_column()):
        st.caption(demo.marks_note)


_MOST_WORDS, _MOST_OFFERED = 20, 500


@st.dialog("Marks from a column")
def column_marks_dialog(workspace: Workspace) -> None:
    sites = workspace.sites
    name = st.selectbox("Column", outcome_names(sites), index=None, placeholder="Choose a column")
    if name is None:
        st.caption("Use a column of verdicts, such as good and bad, or a figure such as revenue.")
        return
    with plain_errors():
        marks = _choose_marks(sites, sites.column(name))
        set_aside = sites.column(name).role.is_feature and st.checkbox(
            "Stop using this column as a feature",
            value=True,
            help="Otherwise the ranking will mostly repeat it.",
        )
        counts = Counter(mark.verdict.label.lower() for mark in marks.values())
        st.caption(", ".join(f"{count:,} {label}" for label, count in counts.items()))
        if st.button("Add these marks", type="primary", disabled=not marks):
            with st.spinner("Saving the marks…"):
                workspace.project.take_marks_from(name, marks, set_aside)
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
