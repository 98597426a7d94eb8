"""Letting go of what Streamlit would keep until the tab is closed.

Both functions reach into Streamlit, which has no public way to do this. If a release moves these
parts, they do nothing, and tests/pages/test_memory.py fails.
"""

from contextlib import suppress
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

# A click may still be on its way from a widget that the last run took off the page.
_RUNS_OF_GRACE = 1


def forget_old_widgets() -> None:
    """Drop the callbacks of widgets that are gone, which hold the rankings of their time.

    Call at the end of a whole run. Streamlit describes a widget anew whenever it is shown.
    """
    context: Any = get_script_run_ctx()
    with suppress(AttributeError):
        described = context.session_state._state._new_widget_state.widget_metadata
        ages = st.session_state.setdefault("widget_ages", {})
        for widget, description in list(described.items()):
            last, age = ages.pop(widget, (None, 0))
            age = age + 1 if description is last else 0
            if age > _RUNS_OF_GRACE:
                described.pop(widget, None)
            else:
                ages[widget] = description, age


def forget_upload(file_id: str) -> None:
    """Free an uploaded file whose control is gone."""
    context: Any = get_script_run_ctx()
    with suppress(AttributeError):
        context.uploaded_file_mgr.remove_file(context.session_id, file_id)
