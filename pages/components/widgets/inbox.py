"""Marks and selections from the map and the lists: the other end of assets/web/outbox.js.

All tabs share one history, so a tab undoes and redoes only from the state that it shows.
"""

import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

import numpy as np
import streamlit as st

from ordmetric_core.errors import InputError
from ordmetric_core.geo.earth import checked_positions
from ordmetric_core.messages import Message
from ordmetric_core.planning.market.choices import NewCompetitor
from ordmetric_core.ranking.marks import Mark, Verdict, clean_kind, kind_names
from ordmetric_core.sites.found_positions import BY_HAND, with_positions
from ordmetric_core.sites.table import display_names
from ordmetric_core.spec import Spec
from ordmetric_core.storage.state import ProjectState
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.messages import forget_announcement, guarded, unsaved_marks

TYPED_KIND = "kind"
# With a project's id, the key of the row that was last placed by hand.
LAST_PLACED = "last_placed_"
# The key of the switch by which a click places a competitor, and the row that stands for one.
PLACES_COMPETITOR, COMPETITOR = "places_competitor", -1
_MOST_SENDERS = 50
_TABLE_CHANGED = Message(
    "The table changed just before that click.", "Please click again.", code="table_changed"
)


@dataclass(frozen=True)
class Selection:
    """Selected rows of one table. A new ``flight`` sends the map to them.

    ``opened`` says that the user asked to read the card, and did not just mark its site.
    """

    table: str
    rows: tuple[int, ...] = ()
    flight: str | None = None
    opened: bool = True


def selection(workspace: Workspace) -> Selection:
    nothing = Selection(workspace.state.table_digest)
    current: Selection = st.session_state.get("selection", nothing)
    return current if current.table == nothing.table else nothing


def select(
    workspace: Workspace, rows: Sequence[int], fly: bool = False, opened: bool = True
) -> None:
    flight = secrets.token_hex(4) if fly else None
    chosen = tuple(int(row) for row in rows)
    st.session_state.selection = Selection(workspace.state.table_digest, chosen, flight, opened)


def ask(workspace: Workspace, row: int) -> None:
    st.session_state.question = (workspace.state.table_digest, row)
    select(workspace, [row], fly=True)


def stop_asking() -> None:
    st.session_state.pop("question", None)


def question(workspace: Workspace) -> int | None:
    """The row that the user was asked about, until it is marked or skipped."""
    table, row = st.session_state.get("question", (None, 0))
    if table != workspace.state.table_digest:
        return None
    key = workspace.sites.keys[row]
    return None if key in workspace.state.marks or key in skipped_keys(workspace) else int(row)


def skipped_keys(workspace: Workspace) -> list[str]:
    """The sites that the user does not know. Another id column may have left some keys unknown."""
    keys = workspace.remembered.skipped
    return [key for key in keys if key in workspace.sites.keys]


def skip(workspace: Workspace, row: int) -> None:
    workspace.project.remember_also("skipped", [workspace.sites.keys[row]])


def mark_rows(
    workspace: Workspace,
    rows: Sequence[int],
    verdict: Verdict | None,
    receipt: tuple[str, int] | None = None,
    kind: str | None = None,
) -> None:
    """A good mark gets this kind. Without one, an old mark keeps its own."""
    keys = workspace.sites.keys[list(rows)]
    mark = Mark(verdict) if verdict else None
    try:
        # Since the page was drawn, another tab may have changed the table or its id column.
        now = Workspace(workspace.project)
        if now.state.table_digest != workspace.state.table_digest:
            raise InputError(_TABLE_CHANGED)
        if verdict is Verdict.GOOD:
            # A kind that was typed just before the click reaches this run, in no certain order.
            typed = st.session_state.get(TYPED_KIND, workspace.remembered.kind)
            usual = now.remembered.kind if typed == workspace.remembered.kind else typed
            mark = Mark(verdict, known_kind(now, usual) if kind is None else clean_kind(kind))
        changes = dict.fromkeys(now.sites.keys[list(rows)], mark)
        if verdict is Verdict.GOOD and kind is None:
            marks = now.state.marks
            changes |= {
                key: marks[key] for key in changes if key in marks and marks[key].verdict is verdict
            }
        workspace.project.set_marks(changes, receipt=receipt)
    except Exception:
        unsaved_marks().update(zip(keys, display_names(workspace.sites, rows), strict=True))
        raise
    note_own_change(changes)
    unsaved = unsaved_marks()
    for key in unsaved.keys() & keys:
        del unsaved[key]


def known_kind(workspace: Workspace, text: str) -> str:
    """As it was first written."""
    typed, kinds = clean_kind(text), kind_names(workspace.state.marks)
    return next((kind for kind in kinds if kind.casefold() == typed.casefold()), typed)


def receipts() -> dict[str, int]:
    """The number of the last click that was dealt with, by sender."""
    return dict(st.session_state.get("receipts", {}))


def receive(workspace: Workspace, mail: Mapping[str, Any] | None) -> None:
    if not mail or "client" not in mail:
        return
    client, seen = mail["client"], receipts()
    last = seen.pop(client, 0)
    for event in mail["events"]:
        if event["sequence"] > last:
            guarded(_handle)(workspace, client, event)
            last = event["sequence"]
    st.session_state.receipts = dict([*seen.items(), (client, last)][-_MOST_SENDERS:])


def _handle(workspace: Workspace, client: str, event: Mapping[str, Any]) -> None:
    if event["table"] != workspace.state.table_digest:
        raise InputError(_TABLE_CHANGED)
    if event["action"] == "mark":
        verdict = Verdict(event["verdict"]) if event["verdict"] else None
        receipt = (client, event["sequence"])
        mark_rows(workspace, event["rows"], verdict, receipt, event.get("kind"))
    if event["action"] == "place" and event["rows"] == [COMPETITOR]:
        _add_competitor(workspace, *event["at"])
    elif event["action"] == "place":
        place_by_hand(workspace, event["rows"][0], *event["at"])
    if event["action"] == "select":
        select(workspace, event["rows"], fly=event.get("fly", False))
    # A mark that had to be sent again may arrive after a later search, whose site stays selected.
    elif event.get("select") and selection(workspace).flight in (None, event.get("flight")):
        select(workspace, event["rows"], opened=False)


def _add_competitor(workspace: Workspace, lat: float, lon: float) -> None:
    def change(old: Spec) -> Spec:
        taken = [it.name for it in old.market.added]
        name = next(it for n in count(1) if (it := f"Competitor {n}") not in taken)
        rival = NewCompetitor(name, round(lat, 5), round(lon, 5))
        return old.changed(market={"added": (*old.market.added, rival)})

    workspace.project.change_spec(change)
    st.session_state[PLACES_COMPETITOR] = False


def place_by_hand(workspace: Workspace, row: int, lat: float, lon: float) -> None:
    position = checked_positions([[round(lat, 6), round(lon, 6)]])
    st.session_state[LAST_PLACED + workspace.project.id] = row
    workspace.change_columns(
        lambda sites: with_positions(sites, np.array([row]), position, [BY_HAND], [""])
    )


def history_step(workspace: Workspace, step: Callable[[ProjectState], None]) -> Callable[..., None]:
    """The callback of a button for the project's ``undo`` or ``redo``."""
    st.session_state.seen_state = workspace.state
    # The callback outlives the page, and must not keep its table in memory.
    project = workspace.project

    def take() -> None:
        with st.spinner("Saving the change…"):
            step(st.session_state.seen_state)
            st.session_state.seen_state = project.read()
        # It may tell of the very change that was taken back.
        forget_announcement()

    return guarded(take)


def note_own_change(changes: Mapping[str, Mark | None]) -> None:
    """A tab may undo its own mark before the page is drawn again."""
    if seen := st.session_state.get("seen_state"):
        marks = {key: mark for key, mark in {**seen.marks, **changes}.items() if mark}
        st.session_state.seen_state = replace(seen, marks=marks)
