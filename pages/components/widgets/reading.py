"""How a file was read: its questions with their answers, and the controls that change it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import streamlit as st

from ordmetric_core.errors import OpenQuestionError, explain
from ordmetric_core.reading.frames import Table, first_words
from ordmetric_core.reading.schema import Schema, decimal_marks, row_numbers
from ordmetric_core.sites.ids import IdError
from ordmetric_core.sites.questions import (
    DECIMAL_LABELS,
    Choices,
    encoding_labels,
    merged,
    questions_about,
)
from ordmetric_core.sites.table import Sites
from ordmetric_core.study.files import SiteFile
from pages.components.widgets.controls import stored
from pages.components.widgets.messages import note
from pages.components.widgets.uploading import Upload

_FOUND = "Found from the file"
_MOST_ROWS_OFFERED = 2_000
# These hold for a whole file. The other choices name a sheet's rows or columns.
_OF_ANY_SHEET = ("encoding", "crs")


@dataclass(frozen=True)
class Attempt:
    """As much as could be read."""

    version: str
    file: SiteFile | None
    table: Table | None
    sites: Sites | None
    error: Exception | None


def attempt(upload: Upload, as_sites: bool = True) -> Attempt:
    last: Attempt | None = upload.read
    if last is None or last.version != upload.version:
        file = table = sites = error = None
        with st.spinner("Reading the file…", show_time=True):
            try:
                schema = Schema(**upload.choices, earlier=upload.earlier)
                file = SiteFile(upload.name, upload.data, schema)
                table = file.table
                if as_sites:
                    sites = file.sites
                    asked = {it.key: it for it in questions_about(table, sites)}
                    upload.questions = asked | upload.questions
            except Exception as problem:
                error = problem
        last = upload.read = Attempt(upload.version, file, table, sites, error)
    return last


def choose(upload: Upload, changes: Choices) -> None:
    part = upload.read and upload.read.table and upload.read.table.part
    if changes.get("sheet", part) != part:
        upload.choices = {
            name: upload.choices[name] for name in _OF_ANY_SHEET if name in upload.choices
        }
    if changes.get("sheet", part) != part or changes.keys() & {"encoding", "headings"}:
        # Headings may change with these, and a choice that names one would no longer fit.
        upload.questions = {
            key: asked for key, asked in upload.questions.items() if not asked.message.column
        }
        named = ("decimal", "missing", "roles", "lat", "lon", "outcome", "features", "ordinal")
        mark = decimal_marks(upload.choices.get("decimal")).get("")
        upload.choices = merged(merged(upload.choices, dict.fromkeys(named)), {"decimal": mark})
    upload.choices = merged(upload.choices, changes)


def chosen(upload: Upload, name: str, value: Any, changes: Callable[[Any], Choices]) -> Any:
    """Arguments for a widget that shows ``value``, and changes the reading."""
    return stored(f"{upload.key}_{name}", value, lambda new: choose(upload, changes(new)))


def reading_controls(upload: Upload, may_number_rows: bool = True) -> SiteFile | None:
    """The file, or None while the page asks a question or says why it cannot be read."""
    read = attempt(upload)
    if read.error:
        show_failure(upload, read.error, may_number_rows)
    for place, question in enumerate(
        sorted(upload.questions.values(), key=lambda asked: str(asked.key))
    ):
        now = merged(upload.choices, {})
        fitting = (label for label, own in question.answers.items() if merged(now, own) == now)
        with st.container(
            horizontal=True, vertical_alignment="center", key=f"{upload.key}_question_{place}"
        ):
            note(question.message.fact, "warning")
            st.selectbox(
                "Answer",
                list(question.answers),
                label_visibility="collapsed",
                width=280,
                **chosen(
                    upload,
                    f"answer_{place}",
                    next(fitting, next(iter(question.answers))),
                    question.answers.__getitem__,
                ),
            )
    with st.expander("Change how the file is read", key=f"{upload.key}_more"):
        _file_controls(upload, read)
        if read.table:
            _column_controls(upload, read.table, read.sites)
            _row_control(upload, read.table)
        if upload.choices:
            st.button("Take back my choices", type="tertiary", on_click=upload.choices.clear)
    return read.file if read.sites else None


def show_failure(upload: Upload, error: Exception, may_number_rows: bool = False) -> None:
    if not isinstance(error, OpenQuestionError):
        note(explain(error), "error")
        if isinstance(error, IdError) and may_number_rows:
            st.button("Number the rows instead", on_click=choose, args=(upload, {"id": False}))
        return

    def answer(given: str | None) -> Choices:
        return {error.argument: error.choices.get(given or "", (given or "").strip() or None)}

    note(error.message, "warning")
    st.selectbox(
        "Your answer",
        list(error.choices),
        index=None,
        placeholder="Choose, or type another" if error.free_text else "Choose",
        accept_new_options=error.free_text,
        width=420,
        **chosen(upload, f"question_{error.argument}", None, answer),
    )


def _file_controls(upload: Upload, read: Attempt) -> None:
    table, choices = read.table, upload.choices
    look: dict[str, Any] = {"placeholder": _FOUND, "width": 230}

    def given(name: str, value: Any) -> Any:
        return chosen(upload, name, value, lambda new: {name: (new or "").strip() or None})

    with st.container(horizontal=True):
        if table and len(table.parts) > 1:
            st.selectbox("Sheet or layer", table.parts, **look, **given("sheet", table.part))
        if not table or table.headings:
            found = _as_typed(table.headings) if table else ""
            help = "As a spreadsheet numbers them, such as 4 or 4-5."
            st.text_input(
                "Heading rows",
                help=help,
                **look,
                **given("headings", found or _as_typed(choices.get("headings", ""))),
            )
        if not table or table.undecoded or "encoding" in choices:
            labels = encoding_labels(table.undecoded if table else b"", choices.get("encoding"))
            st.selectbox(
                "Encoding",
                labels,
                index=None,
                format_func=lambda name: labels.get(name, name),
                accept_new_options=True,
                **look,
                **given(
                    "encoding",
                    choices.get("encoding") if choices.get("encoding") in labels else None,
                ),
            )
        _mark_control(upload, "Decimal mark", "")
        help = 'A code such as EPSG:27700, or "none" to go on without a map.'
        st.text_input(
            "Coordinate system", help=help, **look, **given("crs", choices.get("crs", ""))
        )


def _as_typed(rows: str | Sequence[int]) -> str:
    return rows if isinstance(rows, str) else "-".join(map(str, sorted({*rows[:1], *rows[-1:]})))


def _mark_control(upload: Upload, label: str, column: str) -> None:
    mark = decimal_marks(upload.choices.get("decimal")).get(column)
    st.selectbox(
        label,
        DECIMAL_LABELS,
        index=None,
        format_func=DECIMAL_LABELS.__getitem__,
        placeholder=_FOUND,
        width=230,
        **chosen(upload, f"mark_{bool(column)}", mark, lambda new: {"decimal": {column: new}}),
    )


def _column_controls(upload: Upload, table: Table, sites: Sites | None) -> None:
    with st.container(horizontal=True):
        name = st.selectbox(
            "For one column",
            list(table.frame.columns),
            index=None,
            placeholder="Choose a column",
            width=230,
            key=f"{upload.key}_column",
        )
        if name is None:
            return
        _mark_control(upload, "Its numbers are written with a", name)
        missing = (
            sites.column(name).missing if sites else upload.choices.get("missing", {}).get(name, ())
        )
        st.text_input(
            "Its value for missing",
            placeholder="Such as -9999",
            help="Put ; between several.",
            width=230,
            **chosen(
                upload,
                "missing",
                "; ".join(missing),
                lambda new: {"missing": {name: new.split(";")}},
            ),
        )


def _row_control(upload: Upload, table: Table) -> None:
    numbers = table.row_numbers[:_MOST_ROWS_OFFERED].tolist()
    starts = map(first_words, table.frame.iloc[:_MOST_ROWS_OFFERED, :6].to_numpy(dtype=object))
    labels = dict(sorted((dict(zip(numbers, starts, strict=True)) | table.left_out).items()))
    rows = {f"{number}: {start}": number for number, start in labels.items()}

    def changes(texts: list[str]) -> Choices:
        now = {row for text in texts for row in row_numbers(rows.get(text, text))}
        own, kept = (set(row_numbers(upload.choices.get(name))) for name in ("leave_out", "keep"))
        before = table.left_out.keys()
        return {
            "leave_out": sorted((own & now) | (now - before - kept)) or None,
            "keep": sorted((kept | (before - own)) - now) or None,
        }

    st.multiselect(
        "Rows left out",
        list(rows),
        placeholder="Choose a row, or type its number",
        accept_new_options=True,
        select_all=False,
        help="Take a row off this list to bring it back.",
        **chosen(
            upload, "rows", [text for text, row in rows.items() if row in table.left_out], changes
        ),
    )
