"""A line that says that work is going on elsewhere. `st.spinner` lasts only for its own block."""

from html import escape

import streamlit as st


def working(doing: str, share: float = 0) -> None:
    done = f" {share:.0%}" if share else ""
    st.html(f'<div class="working" role="status">{escape(doing)}…{done}</div>')
