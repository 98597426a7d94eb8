"""Download buttons. A file is made only when its button is clicked."""

import re
from collections.abc import Callable

import streamlit as st

from ordmetric_core.project.file import ENDING, Project


def download(label: str, make: Callable[[], bytes], name: str, mime: str, key: str = "") -> None:
    st.download_button(
        label,
        make,
        file_name=re.sub(r"[^\w.]+", "-", name).strip("-."),
        mime=mime,
        icon=":material/download:",
        on_click="ignore",
        key=f"download_{key or label}",
    )


def project_download(project: Project, name: str, label: str) -> None:
    download(label, project.to_bytes, name + ENDING, "application/vnd.sqlite3", key=project.id)
