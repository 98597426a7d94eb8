"""Download buttons. A file is made only when its button is clicked."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import streamlit as st

from ordmetric_core.errors import explain
from ordmetric_core.messages import Message
from ordmetric_core.progress import Progress
from ordmetric_core.storage.project import ENDING, Project
from pages.components.runtime.streamlit_internals import ExplainedError
from pages.components.widgets.messages import note, working

if TYPE_CHECKING:
    from ordmetric_core.reporting.lists.formats import Format
    from ordmetric_core.reporting.lists.listings import Listing


MakeListing = Callable[[], "Listing"]


@dataclass
class _Attempts:
    """Streamlit makes the file outside any run, so a failure waits here for the next one."""

    clicked: int = 0
    ended: int = 0
    error: Message | None = None
    share: float = 0

    def click(self) -> None:
        self.clicked += 1

    def advance(self, share: float) -> None:
        self.share = share

    def make(self, make: Callable[[], bytes]) -> bytes:
        self.error, self.share = None, 0
        try:
            return make()
        except Exception as error:
            self.error = explain(error)
            raise ExplainedError from None
        finally:
            self.ended += 1


def download(
    label: str, make: Callable[[], bytes], name: str, mime: str, key: str = "", main: bool = False
) -> None:
    key = key or label
    attempts = _attempts(key)
    # One container, so that the buttons beside it keep their places.
    with st.container(width="content", gap=None):
        st.download_button(
            label,
            lambda: attempts.make(make),
            file_name=re.sub(r"[^\w.]+", "-", name).strip("-."),
            mime=mime,
            icon=":material/download:",
            type="primary" if main else "secondary",
            on_click=attempts.click,
            key=f"download_{key}",
        )
        if attempts.clicked > attempts.ended:
            _rerun_when_ended(attempts)
        elif attempts.error:
            note(attempts.error.after(f"{label}:"), "error")
            attempts.error = None


def list_download(
    label: str, kind: "Format", listing: MakeListing, name: str, key: str = ""
) -> None:
    """As :func:`download`, with the share that is done where the format tells it."""
    make = partial(list_bytes, kind, listing, _attempts(key or label).advance)
    download(label, make, name, kind.mime, key)


def list_bytes(kind: "Format", listing: MakeListing, progress: Progress) -> bytes:
    return kind.write(listing(), progress)


def _attempts(key: str) -> _Attempts:
    attempts: _Attempts = st.session_state.setdefault(f"download_{key}_attempts", _Attempts())
    return attempts


@st.fragment(run_every=0.7)
def _rerun_when_ended(attempts: _Attempts) -> None:
    if attempts.clicked <= attempts.ended:
        st.rerun()
    working("Making it", attempts.share)


def project_download(project: Project, name: str, label: str) -> None:
    download(label, project.to_bytes, name + ENDING, "application/vnd.sqlite3", key=project.id)
