"""The controls for the market model and its scenario."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from ordmetric_core.errors import InputError
from ordmetric_core.geo.positions import points_of
from ordmetric_core.planning.market.choices import LAYER_COLUMNS, NewCompetitor
from ordmetric_core.sites.columns import Role
from ordmetric_core.sites.conditions import typed_number
from ordmetric_core.sites.table import display_names
from ordmetric_core.spec import Spec
from pages.components.data.files import ask_for_sheet_or_file
from pages.components.data.layer_files import describe, read_upload
from pages.components.data.layers import save_layers
from pages.components.ranking.lengths import length_field, travel_choice
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.conditions import removable
from pages.components.widgets.controls import stored, stored_number
from pages.components.widgets.messages import guarded, plain_errors, problem_at

_LAYERS = {
    "demand": ("Demand", "Amount", "Each counts as one"),
    "competitors": ("Competitors", "Their size", "All alike"),
    "visits": ("Customers' homes", "Their number", "Each counts as one"),
}


def _save(workspace: Workspace, **values: Any) -> None:
    # With the demand goes an aim that needs it, which `with_layers` sees to.
    workspace.project.change_spec(lambda old: old.changed(market=values).with_layers(old.layers))


def competitors_file(workspace: Workspace) -> None:
    """For the market alone. A file that is added under Layers makes features too."""
    with st.expander("Add today's competitors", key="competitors_file"), plain_errors():
        upload = ask_for_sheet_or_file(workspace, "Their stores, as points", "competitors")
        if not (upload and (found := read_upload(upload, asks_category=False))):
            return
        layer, data = workspace.study.market_layer("competitors", upload.name), found[1]
        describe(data)
        if st.button("Use these competitors", type="primary"):
            change = partial(Spec.changed, market={"competitors": layer.name})
            save_layers(workspace, change, (layer, data), upload.clear)


def scenario_controls(workspace: Workspace) -> None:
    market, sites = workspace.spec.market, workspace.sites
    rows = np.flatnonzero(workspace.study.is_store).tolist()
    names = dict(zip(sites.keys[rows], display_names(sites, rows), strict=True))
    closed = [key for key in market.closed if key in names]
    st.multiselect(
        "Stores that close",
        names,
        format_func=names.__getitem__,
        placeholder="None",
        select_all=False,
        **stored("market_closed", closed, lambda keys: _save(workspace, closed=keys)),
    )
    for rival in market.added:
        others = [other for other in market.added if other != rival]
        text = f"New competitor: {rival.name}"
        removable(text, f"market_remove_{hash(rival)}", partial(_save, workspace, added=others))

    def add() -> None:
        state = st.session_state
        place = state.market_place.strip()
        if place in sites.keys:
            lat, lon = sites.positions[sites.rows([place])[0]]
        elif not np.isfinite(pair := points_of(pd.Series([place], dtype="str")).pairs[0]).all():
            fact = "The competitor needs a position."
            hint = "Type one such as 52.37, 4.90, or a site's id."
            raise InputError(fact, hint, code="bad_position")
        else:
            lat, lon = pair
        name = state.market_name.strip() or f"Competitor {len(market.added) + 1}"
        times = typed_number(sites, state.market_times.strip() or "1")
        _save(workspace, added=(*market.added, NewCompetitor(name, float(lat), float(lon), times)))
        state.market_place = state.market_name = state.market_times = ""

    with st.expander("Add a competitor that opens"), st.form("market_competitor", border=False):
        st.text_input("Name", key="market_name")
        st.text_input("Position", key="market_place", placeholder="52.37, 4.90, or a site's id")
        st.text_input("Attraction", key="market_times", placeholder="1, as a typical store")
        st.form_submit_button("Add", on_click=guarded(add, "market_competitor"))
        problem_at("market_competitor")


def model_controls(workspace: Workspace) -> None:
    market, layers = workspace.spec.market, {layer.name: layer for layer in workspace.spec.layers}

    def choice(label: str, field: str, offered: list[str], none: str, **reset: Any) -> None:
        control = stored(
            f"market_{field}",
            getattr(market, field) if getattr(market, field) in offered else None,
            lambda name: _save(workspace, **{field: name or ""}, **reset),
        )
        st.selectbox(label, offered, index=None, placeholder=none, **control)

    for field, (label, column_label, none) in _LAYERS.items():
        column = LAYER_COLUMNS[field]
        choice(label, field, list(layers), "None", **{column: ""})
        if layer := layers.get(getattr(market, field)):
            choice(column_label, column, workspace.study.layer_data(layer).amounts, none)
    own = (column for column in workspace.sites.columns if not column.origin)
    sizes = [column.name for column in own if column.role in (Role.NUMERIC, Role.IGNORED)]
    choice("Attraction", "size", sizes, "From the learned model")
    travel_choice(workspace, "Trips", "market")
    usual = "20" if market.travel else "From the stores' spacing"
    length_field(workspace, "Longest trip", "market", "reach", usual)
    length_field(workspace, "Covered within", "market", "cover", "A quarter of that")
    decay = stored_number(
        "market_decay",
        market.decay or None,
        lambda new: _save(workspace, decay=new),
        workspace.sites,
    )
    st.text_input("Distance exponent", placeholder="Fitted", **decay)
