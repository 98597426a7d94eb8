"""Scoring sites that are typed in or uploaded."""

from collections.abc import Sequence
from functools import partial
from itertools import count
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from ordmetric_core.errors import InputError
from ordmetric_core.geo.positions import degrees_of
from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.reporting.lists.formats import FORMATS
from ordmetric_core.reporting.lists.listings import ScoredList
from ordmetric_core.sites.columns import Column, Role
from ordmetric_core.sites.conditions import typed_number
from ordmetric_core.sites.levels import level_numbers
from ordmetric_core.sites.table import Sites, display_names
from ordmetric_core.spec import Spec, TypedSite
from ordmetric_core.study.files import schema_for_scoring
from ordmetric_core.wording import counted
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.chances import chance_columns, chances_for
from pages.components.widgets.controls import number_text
from pages.components.widgets.downloads import list_download
from pages.components.widgets.forecasts import ShownForecasts
from pages.components.widgets.messages import (
    guarded,
    in_words,
    note,
    notes,
    plain_errors,
    show_text,
)
from pages.components.widgets.reading import reading_controls
from pages.components.widgets.site_table import Columns, plain_table
from pages.components.widgets.uploading import ask_for_file

_MOST_SHOWN, _FEW_NOTES = 5_000, 3


def new_sites_panel(workspace: Workspace) -> None:
    ranking = workspace.study.ranking
    st.caption("New sites are scored by the model as it stands. They do not change it.")
    entry, results = st.columns([1, 2], gap="medium")
    with entry:
        source = st.segmented_control(
            "Source",
            ["Type in", "Upload"],
            default="Type in",
            key="new_sites_source",
            persist_state="session",
            required=True,
            label_visibility="collapsed",
        )
        if source == "Upload":
            schema = schema_for_scoring(workspace.study)
            upload = ask_for_file("A table with the same feature columns", "new_sites", (), schema)
            file = reading_controls(upload) if upload else None
            table = file.sites if file else None
        else:
            _entry_form(workspace, _asked_columns(workspace, ranking.sites))
    with results, plain_errors():
        typed = workspace.spec.new_sites
        if source == "Upload" and upload and table:
            _show(workspace, ranking, table, upload.version)
        elif source != "Upload" and typed:
            _typed_lines(workspace)
            table_of = _typed_table(_asked_columns(workspace, ranking.sites), typed)
            _show(workspace, ranking, table_of, repr(typed))
        else:
            gets = "a forecast" if ranking.forecasts else "a score"
            notes([f"Each new site gets {gets}, a rank and its most similar known sites here."])


def _asked_columns(workspace: Workspace, sites: Sites) -> list[Column]:
    """The features, but for those that follow from the position, and then the position."""
    derived = workspace.sites.derived
    position = filter(None, map(sites.column_for, (Role.LATITUDE, Role.LONGITUDE)))
    return [column for column in (*sites.feature_columns, *position) if column.name not in derived]


def _typed_lines(workspace: Workspace) -> None:
    """Each typed site with its cells, to be edited or removed."""

    def edit(site: TypedSite) -> None:
        st.session_state.new_site_edited = site
        _renew_form()

    for place, site in enumerate(workspace.spec.new_sites):
        key = f"typed_{place}_{hash(repr(site))}"
        cells = (
            f"{name}: {_as_typed(cell)}" for name, cell in site.cells.items() if cell is not None
        )
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
            show_text(f"{site.name} · {', '.join(cells)}", "rule")
            st.button("Edit", key=f"{key}_edit", size="small", on_click=edit, args=(site,))
            remove = guarded(partial(_put, workspace, site, None))
            st.button("Remove", key=f"{key}_remove", size="small", on_click=remove)


def _renew_form() -> None:
    st.session_state.new_site_round = st.session_state.get("new_site_round", 0) + 1


def _entry_form(workspace: Workspace, columns: list[Column]) -> None:
    # A refused entry stays in the form. An accepted one gets a fresh form.
    round = st.session_state.get("new_site_round", 0)
    edited = st.session_state.get("new_site_edited")
    edited = edited if edited in workspace.spec.new_sites else None
    known = edited or TypedSite("", {})
    with st.form(f"new_site_{round}"):
        name = st.text_input("Name", known.name, placeholder="Optional")
        with st.container(height=240 if len(columns) > 6 else "content", border=False):
            texts = {
                column: _field(column, f"new_{place}", round, known.cells.get(column.name))
                for place, column in enumerate(columns)
            }
        if st.form_submit_button(
            "Save the change" if edited else "Score this site", type="primary"
        ):
            with plain_errors():
                _put(workspace, edited, _typed_site(workspace, name.strip(), texts))
                st.session_state.new_site_edited = None
                _renew_form()
                st.rerun()


def _typed_site(workspace: Workspace, name: str, texts: dict[Column, str | None]) -> TypedSite:
    cells = {column.name: _cell(workspace.sites, column, text) for column, text in texts.items()}
    if all(cell is None for cell in cells.values()):
        fact, hint = "Nothing is known of this site.", "Fill in at least one value."
        raise InputError(fact, hint, code="empty_site")
    taken = {site.name for site in workspace.project.read().spec.new_sites}
    numbered = (f"New site {number}" for number in count(len(taken) + 1))
    return TypedSite(name or next(spare for spare in numbered if spare not in taken), cells)


def _put(workspace: Workspace, old: TypedSite | None, new: TypedSite | None) -> None:
    """Add, replace or remove one site."""

    def change(spec: Spec) -> Spec:
        sites = list(spec.new_sites)
        place = sites.index(old) if old in sites else len(sites)
        sites[place : place + 1] = [new] if new else []
        return spec.changed(new_sites=tuple(sites))

    workspace.project.change_spec(change)


def _as_typed(cell: float | str | None) -> str:
    return cell if isinstance(cell, str) else number_text(cell)


def _is_chosen(column: Column) -> bool:
    """Words are chosen from a list. A scale of numbers takes any number."""
    return bool(column.levels) and level_numbers(column) is None


def _cell(sites: Sites, column: Column, text: str | None) -> float | str | None:
    if not (text and text.strip()):
        return None
    if _is_chosen(column):
        return text
    if column.role.is_feature:
        return typed_number(sites, text)
    [degrees] = degrees_of(pd.Series([text], dtype="str"))
    return float(degrees) if np.isfinite(degrees) else typed_number(sites, text)


def _field(column: Column, key: str, round: int, cell: float | str | None) -> str | None:
    with st.container(key=key):
        name, field = st.columns(2, vertical_alignment="center")
    with name:
        show_text(column.title, "quiet")
    look: dict[str, Any] = {
        "key": f"{key}_value_{round}",
        "placeholder": "Unknown",
        "label_visibility": "collapsed",
    }
    if _is_chosen(column):
        return field.selectbox(
            "Level",
            column.levels,
            index=column.levels.index(cell) if cell in column.levels else None,
            **look,
        )
    if column.levels:
        look["placeholder"] = f"Unknown ({column.levels[0]} to {column.levels[-1]})"
    return field.text_input("Number", _as_typed(cell), **look)


def _typed_table(columns: list[Column], typed: Sequence[TypedSite]) -> pd.DataFrame:
    names = [column.name for column in columns]
    table = pd.DataFrame([site.cells for site in typed]).reindex(columns=names)
    table.insert(0, "site name" if "name" in names else "name", [site.name for site in typed])
    return table


def _show(
    workspace: Workspace, ranking: Ranking, table: pd.DataFrame | Sites, version: str
) -> None:
    study, inputs = workspace.study, (workspace.ranking_version, version)
    scored = study.cached("new sites", inputs, partial(study.score_new, table), "Scoring…")
    rows = scored.ranks.argsort(kind="stable")[:_MOST_SHOWN]
    chances = chances_for(workspace, at_once=True)
    columns: Columns = {
        "site": (scored.sites.names[rows], st.column_config.Column("New site", pinned=True)),
        "rank": (scored.ranks[rows], f"Rank among {len(ranking.sites):,}"),
    }
    warnings = [scored.warnings[row] for row in rows]
    shown = ShownForecasts.of(ranking)
    if shown and scored.forecast is not None and scored.similar_stores is not None:
        columns |= shown.range_columns(scored.forecast.iloc[rows])
        stores = shown.with_results(scored.similar_stores[rows])
        similar = (stores, "Most similar stores")
    else:
        names = display_names(ranking.sites, scored.similar[rows].ravel().tolist()).to_numpy()
        similar = ([", ".join(line) for line in names.reshape(len(rows), -1)], "Most like")
    if chances:
        columns |= chance_columns(chances(scored.values[rows]))
    if any(warnings):
        columns["warning"] = (warnings, st.column_config.TextColumn("Warning", width="medium"))
    plain_table(columns | {"similar": similar, "score": (scored.values[rows].round(2), "Score")})
    # A cell cuts a warning short.
    flagged = [pair for pair in zip(scored.sites.names[rows], warnings, strict=True) if pair[1]]
    said = [f"{name}. {warning}." for name, warning in flagged if len(flagged) <= _FEW_NOTES]
    if text := in_words(*scored.messages, *said):
        note(text, "warning")
    if len(rows) < len(scored.ranks):
        st.caption(f"These are the best {len(rows):,}. The download has all of them.")
    kind, listing = FORMATS["csv"], partial(ScoredList, scored, study)
    list_download(kind.label, kind, listing, f"{study.name} new sites.csv")
    # After the answer, which a note for each cell left empty would push out of sight.
    if found := scored.sites.messages:
        with st.expander(f"{counted(len(found), 'note')} on their cells"):
            notes(found)
