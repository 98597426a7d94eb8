"""Today's competitors, and those that open: placed by a click, shown and edited."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from ordmetric_core.errors import InputError
from ordmetric_core.geo.positions import points_of
from ordmetric_core.planning.market.choices import NewCompetitor
from ordmetric_core.spec import Spec
from pages.components.data.files import ask_for_sheet_or_file
from pages.components.data.layer_files import describe, read_upload
from pages.components.data.layers import save_layers
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.controls import stored, stored_number
from pages.components.widgets.inbox import PLACES_COMPETITOR
from pages.components.widgets.messages import guarded


def competitor_controls(workspace: Workspace) -> None:
    for number, rival in enumerate(workspace.spec.market.added):
        with st.container(border=True, gap="xxsmall"):
            _edit(workspace, number, rival)
    st.toggle("Place a new one by a click on the map", key=PLACES_COMPETITOR)
    if workspace.spec.market.competitors:
        return
    upload = ask_for_sheet_or_file(workspace, "Today's competitors, as points", "competitors")
    if upload and (found := read_upload(upload, asks_category=False)):
        layer, data = workspace.study.market_layer("competitors", upload.name), found[1]
        describe(data)
        if st.button("Use these competitors", type="primary"):
            change = partial(Spec.changed, market={"competitors": layer.name})
            save_layers(workspace, change, (layer, data), upload.clear)


def _edit(workspace: Workspace, number: int, rival: NewCompetitor) -> None:
    def put(*new: NewCompetitor) -> None:
        def change(old: Spec) -> Spec:
            added = [it for own in old.market.added for it in (new if own == rival else [own])]
            return old.changed(market={"added": added})

        workspace.project.change_spec(change)

    def save(**values: Any) -> None:
        put(rival.changed(**values))

    def move(text: str) -> None:
        lat, lon = points_of(pd.Series([text], dtype="str")).pairs[0]
        if not np.isfinite(lat + lon):
            fact = "The competitor needs a position."
            raise InputError(fact, "Type one such as 52.37, 4.90.", code="bad_position")
        save(lat=float(lat), lon=float(lon))

    key = f"rival_{number}"
    st.text_input(
        "Name", **stored(f"{key}_name", rival.name, lambda it: save(name=it.strip() or rival.name))
    )
    st.text_input("Position", **stored(f"{key}_place", f"{rival.lat:.5f}, {rival.lon:.5f}", move))
    times = stored_number(
        f"{key}_times", rival.times, lambda it: save(times=it), workspace.sites, 1.0
    )
    st.text_input("Attraction", help="A typical store has 1.", **times)
    st.button("Remove", key=f"remove_{hash(rival)}", type="tertiary", on_click=guarded(put))
