"""A file as it was read, shown before it counts."""

from functools import partial

import pandas as pd
import streamlit as st

from ordmetric_core.errors import OpenQuestionError
from ordmetric_core.reporting.figures.maps import positions_figure
from ordmetric_core.reporting.prose.values import readable
from ordmetric_core.sites.columns import Role
from ordmetric_core.sites.questions import Choices
from ordmetric_core.sites.table import Sites
from ordmetric_core.study.files import SiteFile
from ordmetric_core.study.histories import history_layout
from ordmetric_core.wording import counted, listed
from pages.components.runtime.memory import CACHE
from pages.components.widgets.figures import show_figure
from pages.components.widgets.messages import notes, show_text
from pages.components.widgets.reading import attempt, chosen, reading_controls
from pages.components.widgets.site_table import plain_table
from pages.components.widgets.uploading import Upload

_ROWS_SHOWN, _COLUMNS_SHOWN = 5, 100
# Repairs that move or remove sites are shown at once.
_WEIGHTY = ("total_rows", "weight_rows", "coordinates_exchanged", "axes_exchanged", "letter_o")
_KEY_ROLES = {
    "id": (Role.ID, "Id", "Number the rows"),
    "lat": (Role.LATITUDE, "Latitude", "None"),
    "lon": (Role.LONGITUDE, "Longitude", "None"),
    "outcome": (Role.OUTCOME, "Outcome, such as sales", "None"),
}


def review(upload: Upload, with_roles: bool = True) -> SiteFile | None:
    """None while the file cannot be read."""
    read = attempt(upload)
    rows, where = (
        st.columns([3, 1]) if read.sites and read.sites.has_positions else (st.container(), None)
    )
    if read.table:
        with rows:
            _first_rows(read.table.frame, read.sites)
    if read.sites and where:
        with where:
            show_figure(positions_figure(read.sites, 212), f"{upload.key}_map", toolbar=False)
    if read.table and with_roles and not isinstance(read.error, OpenQuestionError):
        _key_roles(upload, list(read.table.frame.columns), read.sites)
    if read.sites and with_roles:
        features = [column.name for column in read.sites.feature_columns]
        show_text(f"{counted(len(features), 'feature')}: {listed(features)}", "quiet")
    messages = read.sites.messages if read.sites else ()
    others = [note for note in messages if (note.code, note.column) not in upload.questions]
    notes(note for note in others if note.code in _WEIGHTY)
    file = reading_controls(upload, may_number_rows=with_roles)
    if others := [note for note in others if note.code not in _WEIGHTY]:
        with st.expander(f"{counted(len(others), 'note')} on repairs and gaps"):
            notes(others)
    return file


def looks_like_history(upload: Upload) -> bool:
    if (table := attempt(upload).table) is None:
        return False
    find = partial(history_layout, table.frame)
    return CACHE.get("history layout", (None, upload.version), find) is not None


def _first_rows(frame: pd.DataFrame, sites: Sites | None) -> None:
    """Amounts are shown as the numbers that they were taken for."""
    columns = {}
    for place, (name, cells) in enumerate(frame.iloc[:_ROWS_SHOWN, :_COLUMNS_SHOWN].items()):
        column = sites.column(str(name)) if sites else None
        if sites and column and column.role in (Role.NUMERIC, Role.OUTCOME) and not column.levels:
            cells = pd.Series(map(readable, sites.values(column.name)[:_ROWS_SHOWN]))
        columns[f"own {place}"] = (cells.astype("str").array, str(name))
    plain_table(columns)


def _key_roles(upload: Upload, names: list[str], sites: Sites | None) -> None:
    held = {}
    for argument, (role, *_) in _KEY_ROLES.items():
        found = sites.column_for(role) if sites else None
        # Converted positions stand in columns of their own.
        held[argument] = upload.choices.get(argument) or (found.name if found else "")
    for place, (argument, (_, label, none)) in zip(st.columns(4), _KEY_ROLES.items(), strict=True):
        place.selectbox(
            label,
            list(dict.fromkeys(["", *names, held[argument]])),
            format_func=partial(_or, none),
            **chosen(
                upload, argument, held[argument], partial(_role_changes, argument, held, names)
            ),
        )


def _or(none: str, name: str) -> str:
    return name or none


def _role_changes(argument: str, held: dict[str, str], names: list[str], name: str) -> Choices:
    old = held[argument]
    if argument == "id":
        return {"id": name or False}
    if argument == "outcome":
        return {"outcome": name or None, "roles": {old: "feature"} if old and not name else {}}
    pair = [own for own in (held["lat"], held["lon"]) if own in names]
    if not name:
        return {"lat": None, "lon": None, "roles": dict.fromkeys(pair, "ignored")}
    other = "lon" if argument == "lat" else "lat"
    # Choosing the other's column exchanges the two.
    partner = old if name == held[other] else held[other]
    return {argument: name, other: partner if partner in names else None}
