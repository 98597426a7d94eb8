"""Showing text and errors. Streamlit reads most strings as Markdown, so users' text comes here."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from html import escape
from typing import Literal

import streamlit as st

from ordmetric_core.jobs import explain


def show_text(text: str, style: Literal["strong", "quiet", "rule", "project-name"]) -> None:
    st.html(f'<div class="{style}">{escape(text)}</div>')


def note(text: str, tone: Literal["info", "warning", "error"] = "info") -> None:
    role = "alert" if tone == "error" else "note"
    st.html(f'<div class="note {tone}" role="{role}">{escape(text)}</div>')


def notes(texts: Sequence[str]) -> None:
    for text in texts:
        note(text)


@contextmanager
def plain_errors() -> Iterator[None]:
    """Show what goes wrong inside as a message, and go on with the rest of the page."""
    try:
        yield
    except Exception as error:
        note(explain(error), "error")


def guarded(action: Callable[..., object]) -> Callable[..., None]:
    """Wrap a callback. It runs before the page does, so its error waits for `show_problem`."""

    def run(*arguments: object) -> None:
        try:
            action(*arguments)
        except Exception as error:
            st.session_state.problem = explain(error)
        else:
            st.session_state.pop("problem", None)

    return run


def has_problem() -> bool:
    return "problem" in st.session_state


def show_problem() -> None:
    """Show why the last action failed, until it is dismissed or another one succeeds."""
    with st.container(horizontal=True, vertical_alignment="center"):
        if has_problem():
            note(st.session_state.problem, "error")
            st.button("Dismiss", type="tertiary", on_click=st.session_state.pop, args=("problem",))
