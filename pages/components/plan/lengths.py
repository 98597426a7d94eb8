"""Distances and travel times, which both the rules and the market have."""

from typing import Literal

import streamlit as st

from pages.components.runtime.workspace import Workspace
from pages.components.widgets.controls import stored, stored_number

_Part = Literal["rules", "market"]
_TRAVEL = {"": "In a straight line", "walk": "On foot", "drive": "By car"}
_LENGTHS = {"rules": ("apart", "from_stores"), "market": ("reach", "cover")}


def length_field(workspace: Workspace, label: str, part: _Part, field: str, empty: str) -> None:
    own = getattr(workspace.spec, part)
    scale, unit = (1, "min") if own.travel else (1000, "km")

    def save(new: float) -> None:
        workspace.project.update_spec(**{part: {field: round(new * scale, 3)}})

    value = getattr(own, field) / scale or None
    control = stored_number(f"{part}_{field}", value, save, workspace.sites, unit=unit)
    st.text_input(f"{label} ({unit})", placeholder=empty, **control)


def travel_choice(workspace: Workspace, label: str, part: _Part) -> None:
    travel = getattr(workspace.spec, part).travel

    def save(mode: str) -> None:
        # Kilometres would make absurd minutes.
        reset = {} if mode and travel else dict.fromkeys(_LENGTHS[part], 0.0)
        workspace.project.update_spec(**{part: {"travel": mode, **reset}})

    if travel or workspace.study.surroundings.streets:
        control = stored(f"{part}_travel", travel, save)
        st.selectbox(label, _TRAVEL, format_func=_TRAVEL.__getitem__, **control)
