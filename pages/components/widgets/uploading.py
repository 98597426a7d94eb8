"""Uploading a table, and settling what its file leaves open."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

import streamlit as st

from ordmetric_core.errors import OpenQuestionError, explain
from ordmetric_core.reading.limits import ENDINGS
from pages.components.runtime.streamlit_internals import forget_upload
from pages.components.widgets.messages import note

if TYPE_CHECKING:
    from ordmetric_core.sites.table import Sites

_DECIMAL_MARKS = {".": "Point: 1,234.5", ",": "Comma: 1.234,5"}
_ENCODINGS = ("utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "gb18030", "big5", "cp932", "cp949")


@dataclass
class Upload:
    """A file in an upload control, with the answers given about it so far."""

    key: str
    file_id: str
    name: str
    data: bytes
    options: dict[str, Any] = field(default_factory=dict)
    answers: dict[str, Any] = field(default_factory=dict)
    _read: tuple[str, Sites | Exception] | None = None

    @property
    def version(self) -> str:
        """Changes whenever the file, or the way to read it, does."""
        return repr((self.file_id, self.options, self.answers))

    def sites(
        self, read: Callable[..., Sites] | None = None, *, may_number_rows: bool = True
    ) -> Sites | None:
        """The table, or None while the page shows a question or says why it cannot be read."""
        # The control is on the first screen, which does not wait for pandas.
        with st.spinner("Getting ready…"):
            from ordmetric_core.sites.ids import IdError
            from ordmetric_core.sites.loading import read_sites

        read = read or read_sites
        if self._read is None or self._read[0] != self.version:
            with st.spinner("Reading the file…", show_time=True):
                try:
                    arguments = self.answers | self.options
                    self._read = self.version, read(self.data, name=self.name, **arguments)
                except Exception as error:
                    self._read = self.version, error
        result = self._read[1]
        if isinstance(result, OpenQuestionError):
            self._ask(result)
        elif isinstance(result, Exception):
            note(explain(result), "error")
            if isinstance(result, IdError) and may_number_rows:
                st.button(
                    "Number the rows instead", on_click=partial(self.answers.update, id=False)
                )
        if self.answers:
            st.button("Take back my answers", type="tertiary", on_click=self.answers.clear)
        return None if isinstance(result, Exception) else result

    def clear(self) -> None:
        """Empty the control by giving it a new key, or the file would be used on every run."""
        st.session_state[f"{self.key}_round"] = st.session_state.get(f"{self.key}_round", 0) + 1
        st.session_state.pop(f"{self.key}_upload", None)
        forget_upload(self.file_id)

    def _ask(self, question: OpenQuestionError) -> None:
        key = f"{self.key}_{self.file_id}_{question.argument}"

        def answer() -> None:
            given = st.session_state[key]
            if given and given.strip():
                self.answers[question.argument] = question.choices.get(given, given.strip())

        note(question.message, "warning")
        if question.argument in self.options:
            st.caption("Change or clear what is set under Reading options.")
        elif question.choices:
            st.selectbox(
                "Your answer",
                list(question.choices),
                index=None,
                placeholder="Choose, or type another" if question.free_text else "Choose",
                accept_new_options=question.free_text,
                key=key,
                on_change=answer,
            )
        else:
            st.text_input("Your answer", key=key, on_change=answer)


def ask_for_file(label: str, key: str, other_endings: Sequence[str] = ()) -> Upload | None:
    """An upload control with its reading options. Answers last as long as the file stays in it."""
    control = f"{key}_{st.session_state.get(f'{key}_round', 0)}"
    file = st.file_uploader(label, type=[*ENDINGS, *other_endings], key=f"{control}_file")
    options = _reading_options(control)
    if file is None:
        st.session_state.pop(f"{key}_upload", None)
        return None
    upload: Upload | None = st.session_state.get(f"{key}_upload")
    if upload is None or upload.file_id != file.file_id:
        upload = Upload(key, file.file_id, file.name, file.getvalue())
        st.session_state[f"{key}_upload"] = upload
    upload.options = options
    return upload


def _reading_options(key: str) -> dict[str, Any]:
    found = "Found from the file"
    with st.expander("Reading options"):
        sheet = st.text_input("Sheet or layer", placeholder=found, key=f"{key}_sheet")
        decimal = st.selectbox(
            "Decimal mark",
            _DECIMAL_MARKS,
            format_func=_DECIMAL_MARKS.__getitem__,
            index=None,
            placeholder=found,
            key=f"{key}_decimal",
        )
        encoding = st.selectbox(
            "Encoding",
            _ENCODINGS,
            index=None,
            placeholder=found,
            accept_new_options=True,
            key=f"{key}_encoding",
        )
    chosen = {"sheet": sheet.strip(), "decimal": decimal, "encoding": encoding}
    return {argument: value for argument, value in chosen.items() if value}
