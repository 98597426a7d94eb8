"""What can be done with chosen sites: pin, veto or set them apart, note, compare and find them."""

from collections.abc import Callable, Sequence

import streamlit as st

from ordmetric_core.arrays import Rows
from ordmetric_core.sites.table import display_names
from ordmetric_core.wording import listed
from pages.components.ranking.views import show_view
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.controls import stored
from pages.components.widgets.inbox import select
from pages.components.widgets.messages import guarded, show_text
from pages.components.widgets.navigation import script
from pages.components.widgets.site_choice import MOST_COMPARED, choose_sites
from pages.components.widgets.site_table import Columns, site_table

_LONGEST_NOTE = 2000
_STATUSES = {
    "pins": ("Pin", "Must be on the shortlist"),
    "vetoes": ("Veto", "Must not be on the shortlist"),
    "stores": ("Existing store", "Its mark or result teaches the model, but it is no candidate"),
}


def set_status(workspace: Workspace, keys: Sequence[str], name: str | None) -> None:
    workspace.project.change_spec(lambda old: old.with_status(keys, name))


def status_buttons(workspace: Workspace, rows: Sequence[int], key: str) -> None:
    """Each is a switch: pressed for sites that all have this status, it takes it away."""
    keys = workspace.sites.keys[list(rows)].tolist()
    # A store is no candidate, so pins and vetoes pass it over.
    is_store = workspace.study.is_store
    candidates = [site for site, row in zip(keys, rows, strict=True) if not is_store[row]]
    with st.container(horizontal=True, gap="xsmall", width="content"):
        for name, (label, meaning) in _STATUSES.items():
            chosen = keys if name == "stores" else candidates
            is_on = bool(chosen) and set(workspace.spec.statuses[name]).issuperset(chosen)
            st.button(
                label,
                key=f"{key}_{name}",
                help=f"{meaning}. Press again to undo." if is_on else f"{meaning}.",
                type="primary" if is_on else "secondary",
                size="small",
                disabled=not chosen,
                on_click=guarded(set_status),
                args=(workspace, chosen, None if is_on else name),
            )


def note_field(workspace: Workspace, row: int, key: str) -> None:
    site = workspace.sites.keys[row]
    control = stored(
        f"{key}_note_{workspace.study.sites_version}_{row}",
        workspace.spec.notes.get(site, ""),
        lambda text: workspace.project.change_spec(lambda old: old.with_note(site, text)),
    )
    st.text_input(
        "Note",
        placeholder="A private note on this site",
        label_visibility="collapsed",
        max_chars=_LONGEST_NOTE,
        **control,
    )


def viewing_buttons(workspace: Workspace, rows: Sequence[int], key: str) -> None:
    def compare() -> None:
        choose_sites(workspace, "compare", rows[:MOST_COMPARED])
        show_view("Compare")

    is_pressed = st.button(
        "Compare", key=f"{key}_compare", size="small", disabled=not rows, on_click=compare
    )
    if is_pressed and st.session_state.get("last_page") == "Plan":
        st.switch_page(script("ranking"))
    map_button(workspace, rows, key)


def map_button(workspace: Workspace, rows: Sequence[int], key: str) -> None:
    if st.button("Show on the map", key=f"{key}_map", size="small", disabled=not rows):
        select(workspace, rows, fly=True)
        st.switch_page(script("map"))


def table_with_actions(
    workspace: Workspace,
    rows: Rows,
    columns: Columns,
    key: str,
    standing_for: Callable[[list[int]], list[int]] = list,
) -> None:
    """A short table. The sites that ticked rows are ``standing_for`` are compared or shown."""
    with st.container(gap="xsmall", key=key):
        ticked = site_table(workspace, rows, columns, key)
        with st.container(horizontal=True, gap="xsmall"):
            status_buttons(workspace, ticked, key)
            # With nothing ticked, comparing or finding them all is what the user is after.
            viewing_buttons(workspace, standing_for(ticked) or rows.tolist(), key)
        ticked_line(workspace, ticked, key)


def ticked_line(workspace: Workspace, rows: Sequence[int], key: str) -> None:
    """Name the ticked sites, so that the user sees what a button will act on."""
    with st.container(horizontal=True, vertical_alignment="center", key=f"{key}_names"):
        if rows:
            show_text(f"Ticked: {listed(display_names(workspace.sites, rows))}", "quiet")
        if len(rows) == 1:
            note_field(workspace, rows[0], key)
