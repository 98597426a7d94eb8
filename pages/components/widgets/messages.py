"""Showing text and errors. Streamlit reads most strings as Markdown, so users' text comes here."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from html import escape
from typing import Literal

import streamlit as st

from ordmetric_core.errors import explain
from ordmetric_core.messages import Audience, Message
from ordmetric_core.wording import listed


def show_text(
    text: str,
    style: Literal["verdict", "plain", "strong", "strong opened", "quiet", "rule", "project-name"],
) -> None:
    st.html(f'<div class="{style}">{escape(text)}</div>')


def show_cards(cards: Iterable[tuple[str, str]]) -> None:
    """Figures, each with its label."""
    inner = (
        f"<div><b>{escape(value)}</b><span>{escape(label)}</span></div>" for value, label in cards
    )
    st.html(f'<div class="cards">{"".join(inner)}</div>')


def in_words(*messages: Message | str) -> str:
    """Messages as the dashboard says them."""
    return " ".join(
        said if isinstance(said, str) else said.text(Audience.DASHBOARD) for said in messages
    )


def is_source(message: Message) -> bool:
    return message.code == "learned_from_column"


def source_note(messages: Iterable[Message]) -> None:
    """What a ranking is learned from. It goes below the list, so as not to hold up the answer."""
    show_text(in_words(*filter(is_source, messages)), "quiet")


def note(message: Message | str, tone: Literal["info", "warning", "error"] = "info") -> None:
    role = "alert" if tone == "error" else "note"
    st.html(f'<div class="note {tone}" role="{role}">{escape(in_words(message))}</div>')


def notes(messages: Iterable[Message | str]) -> None:
    for message in messages:
        note(message)


@contextmanager
def plain_errors() -> Iterator[None]:
    """Show what goes wrong inside as a message, and go on with the rest of the page."""
    try:
        yield
    except Exception as error:
        note(explain(error), "error")


def guarded(action: Callable[..., object], place: str = "") -> Callable[..., None]:
    """Wrap a callback. It runs before the page does, so its error waits to be shown.

    ``problem_at(place)`` does that beside a control. With no place, ``show_problem`` does.
    """

    def run(*arguments: object) -> None:
        try:
            action(*arguments)
        except Exception as error:
            st.session_state.problem = in_words(explain(error))
            st.session_state.problem_place = place
        else:
            if not unsaved_marks():
                _forget_problem()

    return run


def problem_at(place: str) -> None:
    if has_problem() and st.session_state.problem_place == place:
        note(st.session_state.problem, "error")


def unsaved_marks() -> dict[str, str]:
    """By id, the names of sites whose mark failed. A later success must not hide those."""
    unsaved: dict[str, str] = st.session_state.setdefault("unsaved_marks", {})
    return unsaved


def _forget_problem() -> None:
    st.session_state.pop("problem", None)
    unsaved_marks().clear()


def has_problem() -> bool:
    return "problem" in st.session_state


def show_problem() -> None:
    """Show why the last action failed, until it is dismissed or made good."""
    with st.container(horizontal=True, vertical_alignment="center", key="problem"):
        if has_problem() and (unsaved_marks() or not st.session_state.problem_place):
            names = unsaved_marks().values()
            lost = f" Not saved, so mark again: {listed(names)}." if names else ""
            note(st.session_state.problem + lost, "error")
            st.button("Dismiss", type="tertiary", on_click=_forget_problem)


def announce(project_id: str, message: Message) -> None:
    """Say something above the page, until it is dismissed or the page is left."""
    st.session_state.announcement = (project_id, message)


def show_announcement(project_id: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center", key="announced"):
        about, message = st.session_state.get("announcement", (None, ""))
        if about == project_id:
            note(message)
            st.button("Got it", type="tertiary", on_click=forget_announcement)


def leave_announcements(page: str) -> None:
    if st.session_state.get("last_page", page) != page:
        forget_announcement()
        # Marks that were not saved must be told of on any page.
        if not unsaved_marks():
            _forget_problem()
    st.session_state.last_page = page


def forget_announcement() -> None:
    st.session_state.pop("announcement", None)


def working(doing: str, share: float = 0) -> None:
    done = f" {share:.0%}" if share else ""
    st.html(f'<div class="working" role="status">{escape(doing)}…{done}</div>')
