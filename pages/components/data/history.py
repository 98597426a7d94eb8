"""Adding the stores' results over time, and correcting how they are understood."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from ordmetric_core.errors import OpenQuestionError, or_why_not
from ordmetric_core.history.choices import SETTLED_YEAR, HistoryChoices
from ordmetric_core.history.layout import HistoryLayout, find_layout, period_columns
from ordmetric_core.history.levels import History
from ordmetric_core.history.notices import history_notices
from ordmetric_core.history.reading import read_trading
from ordmetric_core.history.trading import Trading
from ordmetric_core.messages import Message
from ordmetric_core.reading.frames import Table
from ordmetric_core.reporting.figures.history import series_figure
from ordmetric_core.study.histories import history_choices
from ordmetric_core.study.project_changes import change_history
from pages.components.data.files import ask_for_sheet_or_file
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.controls import stored
from pages.components.widgets.figures import show_figure
from pages.components.widgets.messages import guarded, note, notes, plain_errors, show_text
from pages.components.widgets.reading import attempt, show_failure
from pages.components.widgets.uploading import Upload

_LABELS = {"id": "Store", "period": "Period", "result": "Result", "months": "Months traded"}
_AS_FOUND, _NONE = "As found", "None in the history"


def history_panel(workspace: Workspace) -> None:
    if history := workspace.study.history:
        with plain_errors():
            _stored_history(workspace, history)
    else:
        st.caption(
            "With results over time, forecasts allow for seasons, trend and the ramp of new "
            "stores, and are tested on your past openings."
        )
    with st.container(border=True, key="new_history"), plain_errors():
        label = "Results with a row for each store and period, or a column for each period"
        upload = ask_for_sheet_or_file(workspace, label, "history")
        if upload := upload or st.session_state.get("offered_history"):
            _review(workspace, upload)


def _review(workspace: Workspace, upload: Upload) -> None:
    read = attempt(upload, as_sites=False)
    if read.table is None or isinstance(read.error, OpenQuestionError):
        assert read.error
        return show_failure(upload, read.error)
    table = read.table
    st.dataframe(table.frame.iloc[:4, :40].astype("str"), hide_index=True, placeholder="")
    named = _named_columns(upload, table)

    def load() -> tuple[HistoryLayout, Trading]:
        layout = find_layout(table.frame, **named)
        return layout, read_trading(table.frame, layout)

    version = upload.version, repr(named)
    layout, trading = workspace.study.cached("new history", version, load, "Reading…", 1)
    show_text(f"{layout.result}: {trading}.", "strong")
    notes(trading.messages)
    if st.button("Replace the history" if workspace.spec.history else "Use it", type="primary"):
        choices = history_choices(upload.name, layout, workspace.sites)
        with st.spinner("Finding each store's level…", show_time=True):
            change_history(workspace.project, workspace.study.with_trading(choices, trading))
        upload.clear()
        st.session_state.pop("offered_history", None)
        st.rerun()


def _named_columns(upload: Upload, table: Table) -> dict[str, Any]:
    """What the user has chosen in place of the guesses."""
    names, guessed = list(table.frame.columns), or_why_not(partial(find_layout, table.frame))
    is_wide = bool(period_columns(table.frame) if isinstance(guessed, Message) else guessed.wide)
    named = {}
    with st.container(horizontal=True):
        for part, label in list(_LABELS.items())[: 1 if is_wide else None]:
            start = None if isinstance(guessed, Message) else getattr(guessed, part)
            key = f"history_{part}_{upload.version}"
            if part == "period":
                chosen: Any = st.multiselect(label, names, start, max_selections=2, key=key)
            else:
                index = names.index(start) if start else None
                chosen = st.selectbox(label, names, index, placeholder="None", key=key)
            named[part] = chosen or ("" if start else None)
    return {part: it for part, it in named.items() if it or part in ("period", "months")}


def _stored_history(workspace: Workspace, history: History) -> None:
    choices, periods = history.choices, history.periods

    def save(change: Callable[[HistoryChoices], HistoryChoices]) -> None:
        spec = workspace.spec.changed(history=change(choices))
        change_history(workspace.project, workspace.study.with_spec(spec))

    def control(name: str, value: Any, new: Callable[[Any], Any] = lambda it: it) -> dict[str, Any]:
        field = name.split()[0]
        return stored(name, value, lambda it: save(lambda old: old.changed(**{field: new(it)})))

    with st.container(horizontal=True, vertical_alignment="center"):
        show_text(choices.source or f"The column {choices.result}", "strong")
        remove = partial(workspace.project.change_spec, lambda old: old.with_history(None))
        st.button("Remove", type="tertiary", on_click=guarded(remove))
    for message in history_notices(history, workspace.sites):
        note(message, "warning" if message.code == "history_ids_unknown" else "info")
    left, right = st.columns([2, 1], gap="large")
    ids, labels = history.trading.ids, list(periods.labels)
    with left:
        key = st.selectbox("Store", ids, key=f"history_store_{workspace.project.id}")
        store = ids.index(key)
        show_figure(series_figure(history, store), "store_series", alt="The store's results")
        with st.container(horizontal=True):
            for label, field, found in (
                ("Opened", "openings", history.is_opening[store] and history.first[store]),
                ("Closed", "closures", history.has_closed[store] and history.last[store]),
            ):
                said = getattr(choices, field)
                now = f"{_AS_FOUND}: {labels[found] if found else 'no'}"
                st.selectbox(
                    label,
                    [_AS_FOUND if key in said else now, _NONE, *labels],
                    **control(
                        f"{field} {key}",
                        (said[key] or _NONE) if key in said else now,
                        partial(_corrected, said, key),
                    ),
                )
    with right:
        look: dict[str, Any] = {"placeholder": "None", "select_all": False}
        left_out = list(choices.stores_left_out)
        st.multiselect("Stores to leave out", ids, **look, **control("stores_left_out", left_out))
        left_out = list(choices.periods_left_out)
        st.multiselect(
            "Periods to leave out", labels, **look, **control("periods_left_out", left_out)
        )
        if shocks := [*np.array(labels)[history.is_shock].tolist(), *choices.periods_kept]:
            kept = list(choices.periods_kept)
            st.multiselect("Shocks to keep", shocks, **look, **control("periods_kept", kept))
        _usual_ramp(choices, control)


def _corrected(said: dict[str, str], key: str, label: str) -> dict[str, str]:
    others = {store: period for store, period in said.items() if store != key}
    return (
        others if label.startswith(_AS_FOUND) else others | {key: "" if label == _NONE else label}
    )


def _usual_ramp(choices: HistoryChoices, control: Callable[..., dict[str, Any]]) -> None:
    shares = [*choices.usual_ramp, *[1.0] * SETTLED_YEAR][: SETTLED_YEAR - 2]
    st.caption("The usual ramp, in percent of the settled level. Your own openings outweigh it.")

    def changed(year: int, percent: int) -> list[float]:
        return [*shares[:year], percent / 100, *shares[year + 1 :], *choices.usual_ramp[3:]]

    for year, place in enumerate(st.columns(len(shares))):
        given = control(f"usual_ramp {year}", round(100 * shares[year]), partial(changed, year))
        place.number_input(f"Year {year + 1}", 5, 200, None, required=True, **given)
