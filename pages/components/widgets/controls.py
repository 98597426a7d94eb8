"""Controls whose value lives in the project file, not in the browser tab."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import streamlit as st

from pages.components.widgets.messages import guarded

if TYPE_CHECKING:
    from ordmetric_core.sites.table import Sites


def stored(key: str, value: Any, save: Callable[[Any], object]) -> dict[str, Any]:
    """Arguments that make a widget show ``value`` and hand each change to ``save``.

    The widget is reset on every run, so it follows another tab, an undo, or a refused change.
    """
    st.session_state[key] = value
    return {"key": key, "on_change": guarded(lambda: save(st.session_state[key]))}


def stored_count(key: str, value: int, save: Callable[[Any], object]) -> dict[str, Any]:
    """As ``stored``, for a field of whole numbers. An emptied one saves nothing."""
    return {"value": None, "required": True, **stored(key, value, save)}


def stored_number(
    key: str, value: float | None, save: Callable[[Any], object], sites: "Sites", empty: Any = 0.0
) -> dict[str, Any]:
    """As ``stored``, for a number in a text field, since a number field drops a decimal comma."""
    from ordmetric_core.sites.conditions import typed_number

    def read(text: str) -> None:
        save(typed_number(sites, text) if text.strip() else empty)

    text = "" if value is None else f"{value:.10g}"
    # Shown like that, a number reads back the same under either decimal mark.
    return stored(key, text + "0" * bool(re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}", text)), read)
