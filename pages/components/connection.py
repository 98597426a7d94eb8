"""What the page does when its server is gone: the other end of assets/web/connection.js."""

import streamlit as st

from pages.components.web_parts import web_part


def watch_connection() -> None:
    with st.container(key="connection"):
        web_part("connection")(
            key="connection_watch",
            data=st.session_state.get("receipts", {}),
            on_returns_change=lambda: None,
        )
