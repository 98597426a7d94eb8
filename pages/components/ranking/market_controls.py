"""The controls for the market model and its scenario."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from ordmetric_core.errors import InputError
from ordmetric_core.features.layer_use import Layer
from ordmetric_core.geo.positions import points_of
from ordmetric_core.planning.market.choices import LAYER_COLUMNS, NewCompetitor
from ordmetric_core.sites.columns import Role
from ordmetric_core.sites.conditions import typed_number
from ordmetric_core.sites.table import display_names
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.conditions import removable
from pages.components.widgets.controls import stored, stored_number
from pages.components.widgets.messages import guarded, problem_at

TRAVEL = {"": "In a straight line", "walk": "On foot", "drive": "By car"}
_LAYERS = {
    "demand": ("Demand", "Amount", "Each counts as one"),
    "competitors": ("Competitors", "Their size", "All alike"),
    "visits": ("Customers' homes", "Their number", "Each counts as one"),
}


def can_have_market(workspace: Workspace) -> bool:
    return bool(workspace.spec.market) or any(it.sums for it in workspace.spec.layers)


def start_market(workspace: Workspace) -> None:
    """With the first layer that has an amount, and any that is called competitors."""
    layers = workspace.spec.layers
    demand = next(it for it in layers if it.sums)
    words = ("competit", "rival")
    rivals = next(
        (it for it in layers if any(word in it.name.lower() for word in words)), Layer("")
    )
    _save(workspace, demand=demand.name, amount=demand.sums[0], competitors=rivals.name)


def _save(workspace: Workspace, **values: Any) -> None:
    workspace.project.change_spec(lambda old: old.changed(market=values).with_layers(old.layers))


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
        others = [it for it in market.added if it != rival]
        text = f"New competitor: {rival.name}"
        removable(text, f"market_remove_{hash(rival)}", partial(_save, workspace, added=others))

    def add() -> None:
        state = st.session_state
        place = state.market_place.strip()
        if place in sites.keys:
            lat, lon = sites.positions[sites.rows([place])[0]]
        elif not np.isfinite(pair := points_of(pd.Series([place], dtype="str")).pairs[0]).all():
            fact, hint = (
                "The competitor needs a position.",
                "Type one such as 52.37, 4.90, or a site's id.",
            )
            raise InputError(fact, hint, code="bad_position")
        else:
            lat, lon = pair
        name = state.market_name.strip() or f"Competitor {len(market.added) + 1}"
        times = typed_number(sites, state.market_times.strip() or "1")
        _save(workspace, added=(*market.added, NewCompetitor(name, float(lat), float(lon), times)))
        state.market_place = state.market_name = state.market_times = ""

    with st.expander("Add a competitor"), st.form("market_competitor", border=False):
        st.text_input("Name", key="market_name")
        st.text_input("Position", key="market_place", placeholder="52.37, 4.90, or a site's id")
        st.text_input("Attraction", key="market_times", placeholder="1, as a typical store")
        st.form_submit_button("Add", on_click=guarded(add, "market_competitor"))
        problem_at("market_competitor")


def model_controls(workspace: Workspace) -> None:
    market, layers = workspace.spec.market, {it.name: it for it in workspace.spec.layers}

    def choice(label: str, field: str, offered: list[str], none: str, **reset: Any) -> None:
        control = stored(
            f"market_{field}",
            getattr(market, field) if getattr(market, field) in offered else None,
            lambda name: _save(workspace, **{field: name or ""}, **reset),
        )
        st.selectbox(label, offered, index=None, placeholder=none, **control)

    def number(label: str, field: str, unit: float, empty: str, name: str = "") -> None:
        def save(new: float) -> None:
            _save(workspace, **{field: round(new * unit, 3)})

        value = getattr(market, field) / unit or None
        st.text_input(
            label,
            placeholder=empty,
            **stored_number(f"market_{field}", value, save, workspace.sites, unit=name),
        )

    for field, (label, column_label, none) in _LAYERS.items():
        column = LAYER_COLUMNS[field]
        choice(label, field, list(layers), "None", **{column: ""})
        if layer := layers.get(getattr(market, field)):
            choice(column_label, column, workspace.study.layer_data(layer).amounts, none)
    sizes = [it.name for it in workspace.sites.columns if it.role in (Role.NUMERIC, Role.IGNORED)]
    sizes = [it for it in sizes if it not in workspace.sites.derived]
    choice("Attraction", "size", sizes, "From the learned model")
    if market.travel or workspace.study.surroundings.streets:
        save = lambda mode: _save(workspace, travel=mode, reach=0.0, cover=0.0)  # noqa: E731
        st.selectbox(
            "Trips",
            TRAVEL,
            format_func=TRAVEL.__getitem__,
            **stored("market_travel", market.travel, save),
        )
    unit, name = (1, "min") if market.travel else (1000, "km")
    number(
        f"Longest trip ({name})",
        "reach",
        unit,
        "20" if market.travel else "From the stores' spacing",
        name,
    )
    number(f"Covered within ({name})", "cover", unit, "A quarter of that", name)
    number("Distance exponent", "decay", 1, "Fitted")
