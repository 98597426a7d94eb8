"""The controls for the market model."""

from functools import partial
from typing import Any

import streamlit as st

from ordmetric_core.planning.market.choices import LAYER_COLUMNS, DemandPart
from ordmetric_core.sites.columns import Role
from ordmetric_core.spec import Spec
from ordmetric_core.study.choosing import typed_share
from pages.components.plan.lengths import length_field, travel_choice
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.controls import number_text, stored, stored_number
from pages.components.widgets.messages import show_text

_LAYERS = {
    "competitors": ("Competitors", "Their size", "All alike"),
    "visits": ("Customers' homes", "Their number", "Each counts as one"),
}


def market_controls(workspace: Workspace) -> None:
    market, layers = workspace.spec.market, {layer.name: layer for layer in workspace.spec.layers}
    if not layers:
        st.caption("Add census areas or other demand under Data → Layers.")
        return
    _demand_controls(workspace)
    if not market:
        return

    def save(**values: Any) -> None:
        workspace.project.update_spec(market=values)

    def choice(label: str, field: str, offered: list[str], none: str, **reset: Any) -> None:
        now = getattr(market, field) if getattr(market, field) in offered else None
        control = stored(f"market_{field}", now, lambda name: save(**{field: name or ""}, **reset))
        st.selectbox(label, offered, index=None, placeholder=none, **control)

    def set_share(text: str) -> None:
        save(share=typed_share(workspace.sites, text) if text.strip() else 0.0)

    st.text_input(
        "A sister next door keeps",
        placeholder="Worked out",
        help="Of a closed store's sales. An opening takes as much from a store beside it.",
        **stored(
            "market_share", f"{number_text(100 * market.share)}%" if market.share else "", set_share
        ),
    )
    for field, (label, column_label, none) in _LAYERS.items():
        column = LAYER_COLUMNS[field]
        choice(label, field, list(layers), "None", **{column: ""})
        if layer := layers.get(getattr(market, field)):
            choice(column_label, column, workspace.study.layer_data(layer).amounts, none)
    own = (column for column in workspace.sites.columns if not column.origin)
    sizes = [column.name for column in own if column.role in (Role.NUMERIC, Role.IGNORED)]
    choice("Attraction", "size", sizes, "From the learned model")
    travel_choice(workspace, "Trips", "market")
    length_field(
        workspace,
        "Longest trip",
        "market",
        "reach",
        "20" if market.travel else "From the stores' spacing",
    )
    length_field(workspace, "Covered within", "market", "cover", "A quarter of that")
    decay = stored_number(
        "market_decay", market.decay or None, lambda new: save(decay=new), workspace.sites
    )
    st.text_input("Distance exponent", placeholder="Fitted", **decay)


def _demand_controls(workspace: Workspace) -> None:
    spec = workspace.spec
    offered = {
        f"{column or 'each row'} ({layer.name})": DemandPart(layer.name, column)
        for layer in spec.layers
        if not (layer.is_register or layer.is_catchments)
        for column in (*workspace.study.layer_data(layer).amounts, "")
    }
    labels = {(part.layer, part.column): label for label, part in offered.items()}
    chosen = {
        labels[key]: it
        for it in spec.market.demand_parts
        if (key := (it.layer, it.column)) in labels
    }

    def save(parts: list[DemandPart]) -> None:
        def change(old: Spec) -> Spec:
            # With the demand goes an aim that needs it, which `with_layers` sees to.
            return old.changed(market=old.market.with_demand(parts)).with_layers(old.layers)

        workspace.project.change_spec(change)

    def weigh(label: str, weight: float) -> None:
        save([it.changed(weight=weight) if name == label else it for name, it in chosen.items()])

    control = stored(
        "market_demand", list(chosen), lambda names: save([(offered | chosen)[it] for it in names])
    )
    st.multiselect("Demand", offered, placeholder="None", select_all=False, **control)
    for number, (label, part) in enumerate(chosen.items() if len(chosen) > 1 else ()):
        show_text(f"The weight of {label}", "quiet")
        weight = stored_number(
            f"market_weight_{number}", part.weight, partial(weigh, label), workspace.sites, 1.0
        )
        st.text_input(f"Weight {number + 1}", label_visibility="collapsed", **weight)
