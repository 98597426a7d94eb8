"""An upload control, and the choices made so far about its file."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from ordmetric_core.cache import digest
from ordmetric_core.reading.limits import ENDINGS
from pages.components.runtime.streamlit_internals import forget_upload
from pages.components.widgets.messages import show_text


@dataclass
class Upload:
    """A file under review. ``read`` holds its last reading, and ``questions`` all so far.

    ``choices`` and ``earlier`` make its `Schema`, which is too heavy to import on the first screen.
    """

    key: str
    file_id: str
    name: str
    data: bytes
    choices: dict[str, Any] = field(default_factory=dict)
    earlier: Any = None
    read: Any = None
    questions: dict[Any, Any] = field(default_factory=dict)

    @property
    def version(self) -> str:
        """Changes whenever the file, or the way to read it, does."""
        return digest(self.file_id, repr(self.choices), repr(self.earlier))

    def clear(self) -> None:
        """Empty the control by giving it a new key, or the file would be used on every run."""
        st.session_state[f"{self.key}_round"] = st.session_state.get(f"{self.key}_round", 0) + 1
        st.session_state.pop(f"{self.key}_upload", None)
        forget_upload(self.file_id)


def held_upload(key: str) -> Upload | None:
    upload: Upload | None = st.session_state.get(f"{key}_upload")
    return upload


def ask_for_file(
    label: str, key: str, other_endings: Sequence[str] = (), earlier: Any = None
) -> Upload | None:
    """An upload control. ``earlier`` is the fitted schema that its file is read by."""
    control = f"{key}_{st.session_state.get(f'{key}_round', 0)}"

    def drop() -> None:
        st.session_state.pop(f"{key}_upload", None)

    file = st.file_uploader(
        label, type=[*ENDINGS, *other_endings], key=f"{control}_file", on_change=drop
    )
    upload, project = held_upload(key), st.session_state.get("project")
    if file is None:
        # Streamlit empties the control whenever it is out of sight.
        if upload is None or st.session_state.get(f"{key}_held_for") != (project, upload.file_id):
            drop()
            return None
        with st.container(horizontal=True, vertical_alignment="center"):
            show_text(upload.name, "strong")
            st.button("Put it away", key=f"{key}_away", type="tertiary", on_click=upload.clear)
    elif upload is None or upload.file_id != file.file_id:
        st.session_state[f"{key}_held_for"] = project, file.file_id
        upload = Upload(key, file.file_id, file.name, file.getvalue())
        st.session_state[f"{key}_upload"] = upload
    upload.earlier = earlier
    return upload
