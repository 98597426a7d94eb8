"""Small browser components, made from the files in assets/web."""

from collections.abc import Callable
from functools import cache
from typing import Any

import streamlit as st

from ordmetric_core.resources import ASSETS


@cache
def _text(name: str) -> str:
    return (ASSETS / "web" / name).read_text(encoding="utf-8")


def web_part(name: str) -> Callable[..., Any]:
    script = "\n".join(_text(f"{part}.js") for part in ("dom", "outbox", name))
    return st.components.v2.component(
        name, html='<div class="list" role="list"></div>', css=_text(f"{name}.css"), js=script
    )


def watch_connection() -> None:
    with st.container(key="connection"):
        web_part("connection")(
            key="connection_watch",
            data=st.session_state.get("receipts", {}),
            on_returns_change=lambda: None,
        )
