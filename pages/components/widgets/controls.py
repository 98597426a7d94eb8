"""Controls whose value lives in the project file, not in the browser tab."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import streamlit as st

from pages.components.widgets.messages import guarded, problem_at

if TYPE_CHECKING:
    from ordmetric_core.sites.table import Sites


def stored(key: str, value: Any, save: Callable[[Any], object]) -> dict[str, Any]:
    """Arguments that make a widget show ``value`` and hand each change to ``save``.

    The widget is reset on every run, so it follows another tab, an undo, or a refused change.
    Why a change was refused is shown here, so call this where the widget is made.
    """
    st.session_state[key] = value
    problem_at(key)
    return {"key": key, "on_change": guarded(lambda: save(st.session_state[key]), key)}


def stored_count(key: str, value: int, save: Callable[[Any], object]) -> dict[str, Any]:
    """As ``stored``, for a field of whole numbers. An emptied one saves nothing."""
    return {"value": None, "required": True, **stored(key, value, save)}


def stored_number(
    key: str,
    value: float | None,
    save: Callable[[Any], object],
    sites: "Sites",
    empty: Any = 0.0,
    unit: str = "",
) -> dict[str, Any]:
    """As ``stored``, for a number in a text field, since a number field drops a decimal comma.

    A distance or a time in ``unit`` may be typed in another.
    """
    from ordmetric_core.sites.conditions import typed_number
    from ordmetric_core.sites.lengths import typed_length

    def read(text: str) -> None:
        if not text.strip():
            save(empty)
        else:
            save(typed_length(sites, text, unit) if unit else typed_number(sites, text))

    return stored(key, number_text(value), read)


def number_text(value: float | None) -> str:
    """Shown like this, a number reads back the same under either decimal mark."""
    text = "" if value is None else f"{value:.10g}"
    return f"{text}0" if re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}", text) else text


def submit_button(label: str, key: str, submit: Callable[[], object]) -> None:
    """The button below a few fields. Why they were refused is shown below it."""
    st.button(label, key=key, type="primary", on_click=guarded(submit, key))
    problem_at(key)


def page_of(count: int, size: int, key: str | None = None) -> slice:
    """The chosen page of so many items. One page needs no control."""
    pages = -(-count // size)
    page = st.pagination(pages, key=key, max_visible_pages=5) if pages > 1 else 1
    return slice((page - 1) * size, page * size)
