"""All that leans on private parts of Streamlit, which has no public way to do these things.

requirements.txt gives the releases that were tried. If a later one moves a part, its use here does
nothing, and a test in tests/pages/ fails.
"""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import streamlit as st
from starlette.formparsers import MultiPartParser
from streamlit.runtime import forward_msg_queue
from streamlit.runtime.media_file_manager import MediaFileManager
from streamlit.runtime.media_file_storage import MediaFileKind
from streamlit.runtime.scriptrunner import get_script_run_ctx

# A click may still be on its way from a widget that the last run took off the page.
_RUNS_OF_GRACE = 1
SECONDS_OF_GRACE, _GRACE = 20, "downloads in their time of grace"


class ExplainedError(Exception):
    """A failed download, which the page reports in plain words."""


def _is_news(record: logging.LogRecord) -> bool:
    error = record.exc_info[1] if record.exc_info else None
    return not (error and isinstance(error.__cause__, ExplainedError))


# Only raising stops a download, and Streamlit would print the traceback in the user's terminal.
logging.getLogger("streamlit.runtime.backend_operation_handler").addFilter(_is_news)
# Streamlit holds uploads in memory. On their way there, a full disk must not stop them.
MultiPartParser.spool_max_size = 0
# A run drops the messages that are not yet sent, and a click on a download starts one. The message
# with the file's address must stay, or the button waits for ever.
with suppress(AttributeError):
    forward_msg_queue._LIFECYCLE_MSG_TYPES |= {"backend_operation_response"}


def _with_grace(remove_orphans: Callable[[Any], None]) -> Callable[[Any], None]:
    """Streamlit drops a download when the next run ends, though a click may be under way."""
    idle_since: dict[str, float] = {}

    def remove(manager: Any) -> None:
        with suppress(AttributeError), manager._lock:
            sessions, now = manager._files_by_session_and_coord, time.monotonic()
            sessions.pop(_GRACE, None)
            in_use = {file for files in sessions.values() for file in files.values()}
            made = (
                file
                for file, facts in manager._file_metadata.items()
                if facts.kind is MediaFileKind.DOWNLOADABLE
            )
            idle = {
                file: idle_since.get(file, now)
                for file in {*manager._deferred_callables, *made} - in_use
            }
            idle_since.clear()
            idle_since.update(idle)
            sessions[_GRACE] = {
                file: file for file, since in idle.items() if now - since < SECONDS_OF_GRACE
            }
        remove_orphans(manager)

    return remove


MediaFileManager.remove_orphaned_files = _with_grace(MediaFileManager.remove_orphaned_files)  # type: ignore[method-assign,assignment]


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


def stop_address_lookups() -> None:
    """Before it refuses a page from elsewhere, Streamlit would look up this computer's address."""
    from streamlit import net_util

    for name in ("get_external_ip", "get_internal_ip"):
        setattr(net_util, name, lambda: None)


def after_server_start(then: Callable[[], None]) -> None:
    from streamlit.web import bootstrap

    usual = bootstrap._on_server_start

    def started(server: Any) -> None:
        usual(server)
        then()

    bootstrap._on_server_start = started
