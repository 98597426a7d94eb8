"""Positions for the sites that have none: by postcode or place, by street address, or by hand."""

import numpy as np
import pandas as pd
import streamlit as st

from ordmetric_core.arrays import Rows
from ordmetric_core.errors import InputError
from ordmetric_core.features.layer_reading import read_register
from ordmetric_core.features.layer_use import Layer
from ordmetric_core.features.layers import LayerData
from ordmetric_core.geo.addresses import POSTCODE_WORDS, Matches, match_places, match_streets
from ordmetric_core.geo.positions import points_of
from ordmetric_core.reading.cells import texts_of
from ordmetric_core.sites import found_positions as found
from ordmetric_core.sites.table import display_names
from ordmetric_core.study.project_changes import change_layers
from ordmetric_core.wording import counted, quoted
from pages.components.map.site_map import show_map
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.controls import stored
from pages.components.widgets.inbox import LAST_PLACED, place_by_hand
from pages.components.widgets.messages import plain_errors, show_text
from pages.components.widgets.site_table import plain_table
from pages.components.widgets.uploading import ask_for_file

_WAYS = ("By postcode or place", "By street address", "By hand")
_MOST_LISTED = 2_000


def positions_panel(workspace: Workspace) -> None:
    sites, rows = workspace.sites, found.unplaced_rows(workspace.sites)
    how = (
        texts_of(sites.frame[found.HOW]) if found.HOW in sites.frame else pd.Index([], dtype="str")
    )
    counts = [f"{count:,} found {words}" for words, count in how[how != ""].value_counts().items()]
    show_text(
        ", ".join([f"{counted(len(rows), 'site')} with no position", *counts]) + ".", "strong"
    )
    way = st.segmented_control(
        "How", _WAYS, default=_WAYS[0], required=True, label_visibility="collapsed"
    )
    with plain_errors():
        if way == _WAYS[2] or not len(rows):
            _by_hand(workspace, np.append(rows, found.found_rows(sites)))
        else:
            _by_address(workspace, rows, way == _WAYS[1])


def _by_address(workspace: Workspace, rows: Rows, by_street: bool) -> None:
    sites, streets = workspace.sites, workspace.study.surroundings.streets
    left, right = st.columns([1, 2], gap="medium")
    likely = found.columns_naming(sites, found.STREET_WORDS if by_street else POSTCODE_WORDS)
    with left:
        columns = st.multiselect(
            "The address is in", list(sites.frame.columns), likely[:1], key=f"address_{by_street}"
        )
        upload = (
            None
            if by_street
            else ask_for_file(
                "A table of postcodes or places with positions, such as GeoNames'", "places"
            )
        )
        st.caption("No address leaves this computer.")
        if by_street and not streets:
            raise InputError(
                "This needs streets.",
                "Add an OpenStreetMap extract under Layers.",
                code="no_streets",
            )
    kept = next((it for it in workspace.spec.layers if it.is_register), None)
    if not columns or not (upload or kept or by_street):
        return
    texts = found.address_texts(sites, columns, rows)

    def register() -> LayerData:
        if upload:
            return workspace.study.cached(
                "register", upload.version, lambda: read_register(upload.data, upload.name)
            )
        assert kept
        return workspace.study.layer_data(kept)

    def match() -> Matches:
        if by_street and streets:
            return match_streets(texts, streets)
        return match_places(texts, register().table, register().items.positions)

    matches = workspace.study.cached(
        "matches",
        (*columns, upload.version if upload else streets if by_street else kept),
        match,
        "Matching…",
    )
    is_found = np.isfinite(matches.positions[:, 0])
    with right:
        if st.button(
            f"Use these {counted(is_found.sum(), 'position')}",
            type="primary",
            disabled=not is_found.any(),
        ):
            if upload:  # New and changed addresses are placed by it too.
                new = Layer.register(upload.name), register()
                change_layers(
                    workspace.project, workspace.state, workspace.study, lambda same: same, new
                )
            workspace.change_columns(lambda now: found.with_matches(now, rows, texts, matches))
            st.rerun()
        order = np.argsort(is_found, kind="stable")[:_MOST_LISTED]
        plain_table(
            {
                "site": (display_names(sites, rows[order].tolist()), "Site"),
                "text": (np.array(texts)[order], "Address"),
                "how": (np.array(matches.how)[order], "Match"),
            }
        )


def _by_hand(workspace: Workspace, rows: Rows) -> None:
    sites, offered = workspace.sites, rows[:_MOST_LISTED].tolist()
    names = dict(zip(offered, display_names(sites, offered), strict=True))
    waiting, choice = found.unplaced_rows(sites).tolist(), f"to_place_{workspace.project.id}"
    # A site that waits gives way to the next once it is placed. After the last, clicks correct it.
    chosen, was_waiting = st.session_state.get(choice, (None, False))
    last = st.session_state.get(LAST_PLACED + workspace.project.id)
    is_done = was_waiting and chosen not in waiting
    likely = (None if is_done else chosen, *waiting[:1], last, *offered[:1])

    def choose(row: int) -> None:
        st.session_state[choice] = row, row in waiting

    with st.container(horizontal=True, vertical_alignment="bottom"):
        row = st.selectbox(
            "Click the map to place",
            names,
            format_func=lambda row: f"{names[row]} ({sites.keys[row]})",
            width=320,
            **stored(
                f"site_to_place_{workspace.state.table_digest}",
                next((row for row in likely if row in names), None),
                choose,
            ),
        )
        text = st.text_input(
            "Or type its latitude and longitude",
            placeholder="52.37, 4.90",
            width=280,
            key=f"place_{row}_{workspace.state.table_digest}",
        )
    if text.strip() and row is not None:
        [(lat, lon)] = points_of(pd.Series([text], dtype="str")).pairs
        if not (abs(lat) <= 90 and abs(lon) <= 180):
            raise InputError(
                f"{quoted(text)} is no position.",
                "Write one such as 52.37, 4.90.",
                code="bad_position",
            )
        place_by_hand(workspace, row, lat, lon)
        st.rerun()
    if sites.has_positions and row is not None:
        show_map(workspace, placing=row)
