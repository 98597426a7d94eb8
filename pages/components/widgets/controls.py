"""Controls whose value lives in the project file, not in the browser tab."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from pages.components.widgets.messages import guarded


def stored(key: str, value: Any, save: Callable[[Any], object]) -> dict[str, Any]:
    """Arguments that make a widget show ``value`` and hand each change to ``save``.

    The widget is reset on every run, so it follows another tab, an undo, or a refused change.
    """
    st.session_state[key] = value
    return {"key": key, "on_change": guarded(lambda: save(st.session_state[key]))}


def stored_number(key: str, value: float, save: Callable[[Any], object]) -> dict[str, Any]:
    """As ``stored``, for a number field. An emptied field saves nothing, not its minimum."""
    return {"value": None, "required": True, **stored(key, value, save)}
