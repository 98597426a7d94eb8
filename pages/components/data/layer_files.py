"""Reading a layer's file, and choosing what to make of it and around which catchments."""

from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from ordmetric_core.features.layer_reading import LayerFile, names_an_extract, read_layer
from ordmetric_core.features.layer_use import Layer
from ordmetric_core.features.layers import LayerData
from ordmetric_core.features.osm import default_groups
from ordmetric_core.features.recipe import Recipe
from ordmetric_core.geo.speeds import speed_table
from ordmetric_core.reporting.figures.maps import layer_figure
from ordmetric_core.results.notices import layer_notices
from ordmetric_core.sites.lengths import typed_length
from ordmetric_core.sites.questions import questions_about
from ordmetric_core.storage.folder import project_name
from ordmetric_core.wording import counted
from pages.components.runtime.memory import CACHE
from pages.components.widgets.figures import show_figure
from pages.components.widgets.messages import note, notes, show_text
from pages.components.widgets.reading import Attempt, chosen, reading_controls, show_failure
from pages.components.widgets.uploading import Upload

FILE_LABEL = "Points, areas such as census tracts, figures for those, or an OpenStreetMap extract"
_MOST_QUESTIONS = 6
_RADII, _MINUTES = (100, 150, 250, 300, 500, 1000, 2000, 5000), (5, 10, 15, 20, 30)


def read_upload(
    upload: Upload, asks_category: bool = True, outlines: LayerData | None = None
) -> tuple[Layer, LayerData] | None:
    """The layer with its likely use, or None while the page asks a question."""
    is_extract = names_an_extract(upload.data, upload.name)
    if (data := _extract(upload) if is_extract else _table(upload, outlines)) is None:
        return None
    names = [name for name in data.table.columns if name not in data.amounts]
    if asks_category and data.points and names:
        guesses = (found.column for found in data.messages if found.code == "category_guessed")
        guessed = next(guesses, "")
        now = upload.choices.get("category", guessed) or ""
        st.selectbox(
            "Category column",
            list(dict.fromkeys(["", *names, now])),
            format_func=lambda name: name or "All points are alike",
            **chosen(upload, "category", now, lambda name: {"category": name or False}),
        )
    name = upload.choices.get("sheet") or project_name(upload.name)
    return Layer.guessed(name, upload.name, data.amounts), data


def _extract(upload: Upload) -> LayerData | None:
    with st.expander("Which OpenStreetMap tags count as what"):
        st.caption("The first match wins. A value of * matches any; no group leaves it out.")
        groups = st.data_editor(
            default_groups(),
            num_rows="dynamic",
            hide_index=True,
            height=260,
            key=f"{upload.key}_tags",
        ).fillna("")
    read = partial(read_layer, upload.data, upload.name, {}, groups)
    try:
        return CACHE.get(
            "uploaded layer", (None, (upload.version, groups.to_csv())), read, "Reading…", 1
        )
    except Exception as error:
        show_failure(upload, error)
        return None


def _table(upload: Upload, outlines: LayerData | None) -> LayerData | None:
    """With the same questions and controls as a table of sites."""

    def read() -> tuple[Attempt, LayerData | None]:
        file = LayerFile(upload.data, upload.name, dict(upload.choices), outlines)
        table = sites = data = error = None
        try:
            table = file.table
            sites = file.sites
            data = file.layer
        except Exception as problem:
            error = problem
        return Attempt(upload.version, None, table, sites, error), data

    upload.read, data = CACHE.get(
        "uploaded layer", (None, (upload.version, outlines)), read, "Reading…", 1
    )
    if data:
        asked = questions_about(upload.read.table, data)[:_MOST_QUESTIONS]
        upload.questions = {it.key: it for it in asked} | upload.questions
    reading_controls(upload, may_number_rows=False)
    return data


def describe(data: LayerData) -> None:
    text = str(data)
    if data.points:
        counts = pd.Series(data.points.categories).value_counts()
        text += ". " + " · ".join(f"{name}: {count:,}" for name, count in counts.items())
    show_text(text, "quiet")


def show_checks(key: str, layer: Layer, data: LayerData, upload: Upload | None = None) -> None:
    """What the chosen columns hold: their totals, the repairs, and a map."""
    said = {
        "category_guessed",
        "sheet_guessed",
        *(code for code, _ in (upload.questions if upload else ())),
    }
    notes(message for message in layer_notices([(layer, data)]) if message.code not in said)
    for name in layer.sums:
        counts = data.counts(name)
        gaps = int(np.isnan(counts.amounts).sum())
        rest = f", with no figure in {counted(gaps, 'row')}" if gaps else ""
        show_text(f"Total {name}: {np.nansum(counts.amounts):,.0f}{rest}.", "strong")
        if counts.clashes.any():
            note(
                f"{counted(counts.clashes.sum(), 'area')} overlap. No catchment may reach them.",
                "warning",
            )
    if not (names := list(dict.fromkeys(layer.columns))) or not (
        upload or st.toggle("Show on a map", key=f"{key}_map")
    ):
        return
    column = (
        st.selectbox("Shaded by", names, key=f"{key}_shade", width=280) if names[1:] else names[0]
    )
    draw = partial(layer_figure, data, column, column in layer.sums, 300)
    show_figure(
        CACHE.get("layer map", (None, (data, column, layer.sums)), draw, "Drawing…"),
        f"{key}_figure",
        toolbar=False,
    )


def choose_use(key: str, layer: Layer, data: LayerData) -> Layer:
    def columns(label: str, field: str, help: str) -> tuple[str, ...]:
        names = list(data.table.columns) if field == "values" else data.amounts
        start = [name for name in getattr(layer, field) if name in names]
        return tuple(
            st.multiselect(
                label, names, start, help=help, placeholder="No column", key=f"{key}_{field}"
            )
        )

    if layer.is_register:
        return layer
    if data.areas is not None and st.checkbox(
        "These are my sites' own catchments",
        layer.is_catchments,
        key=f"{key}_own",
        help="Such as isochrones from another program.",
    ):
        return layer.changed(is_catchments=True, sums=(), means=(), values=())
    layer = layer.changed(is_catchments=False)
    if data.points:
        layer = layer.changed(
            counts=st.checkbox("Count these places", layer.counts, key=f"{key}_counts")
        )
    if data.amounts:
        sums = columns("Add up", "sums", "People or jobs. An area is shared out by its overlap.")
        means = columns("Average", "means", "Income, say. It is weighted by the first sum.")
        layer = layer.changed(sums=sums, means=means)
    if len(data.table.columns) and data.areas is not None:
        layer = layer.changed(
            values=columns("Take from the site's own area", "values", "As it stands.")
        )
    return layer


def choose_recipe(
    key: str, start: Recipe, has_streets: bool, has_stores: bool = False, has_market: bool = False
) -> Recipe:
    def numbers(label: str, field: str, offered: tuple[int, ...], unit: str) -> tuple[float, ...]:
        texts = st.multiselect(
            label,
            [f"{number:g}" for number in sorted({*offered, *getattr(start, field)})],
            [f"{number:g}" for number in getattr(start, field)],
            accept_new_options=True,
            select_all=False,
            placeholder="Choose or type a number",
            key=f"{key}_{field}",
        )
        return tuple(typed_length(None, text, unit) for text in texts)

    def switch(label: str, field: str) -> bool:
        return st.checkbox(label, getattr(start, field), key=f"{key}_{field}")

    square_km = switch("The square kilometre around", "square_km")
    radii = numbers("Within metres", "radii", _RADII, "m")
    walks = numbers("Within minutes' walk", "walks", _MINUTES, "min") if has_streets else ()
    drives = numbers("Within minutes' drive", "drives", _MINUTES, "min") if has_streets else ()
    nearest = switch("Distance to the nearest of each kind", "nearest")
    own_stores = (has_stores or start.own_stores) and switch(
        "Distance to the nearest own store", "own_stores"
    )
    shares = switch("Each kind's share of the count", "shares")
    expected = has_market and switch("Expected demand, from the market model", "expected_demand")
    speeds = start.speeds
    if has_streets:
        with st.expander("Speeds, in km/h"):
            table = st.data_editor(
                speed_table(start.speeds), key=f"{key}_speeds", disabled=["street"]
            )
            speeds = tuple(table[(table != speed_table(())).any(axis=1)].itertuples(name=None))
    return Recipe(radii, square_km, nearest, shares, walks, drives, own_stores, speeds, expected)
