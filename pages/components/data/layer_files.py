"""Reading a layer's file, and choosing what to make of it and around which catchments."""

import io
from functools import partial

import pandas as pd
import streamlit as st

from ordmetric_core.features.layer_use import Layer
from ordmetric_core.features.layers import LayerData, read_layer
from ordmetric_core.features.osm import default_groups
from ordmetric_core.features.recipe import Recipe
from ordmetric_core.geo.speeds import speed_table
from ordmetric_core.sites.lengths import typed_length
from ordmetric_core.storage.folder import project_name
from pages.components.runtime.memory import CACHE
from pages.components.widgets.messages import notes, show_text
from pages.components.widgets.reading import chosen, show_failure
from pages.components.widgets.uploading import Upload

FILE_LABEL = "Points, areas such as census tracts, or an OpenStreetMap extract (.osm.pbf)"
_RADII, _MINUTES = (100, 150, 250, 300, 500, 1000, 2000, 5000), (5, 10, 15, 20, 30)


def read_upload(upload: Upload, asks_category: bool = True) -> tuple[Layer, LayerData] | None:
    """The layer with its likely use, or None while the page asks a question."""
    groups = None
    if upload.name.lower().endswith(".pbf"):
        with st.expander("Which OpenStreetMap tags count as what"):
            st.caption("The first match wins. A value of * matches any; no group leaves it out.")
            table = st.data_editor(
                default_groups(),
                num_rows="dynamic",
                hide_index=True,
                height=260,
                key=f"{upload.key}_tags",
            )
            groups = table.to_csv(index=False)
    try:
        read = partial(_read, upload, groups)
        data = CACHE.get("uploaded layer", (None, (upload.version, groups)), read, "Reading…", 1)
    except Exception as error:
        show_failure(upload, error)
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


def describe(data: LayerData) -> None:
    text = str(data)
    if data.points:
        counts = pd.Series(data.points.categories).value_counts()
        text += ". " + " · ".join(f"{name}: {count:,}" for name, count in counts.items())
    show_text(text, "quiet")
    asked = ("category_guessed", "sheet_guessed")
    notes(message for message in data.messages if message.code not in asked)


def choose_use(key: str, layer: Layer, data: LayerData) -> Layer:
    def columns(label: str, field: str, help: str) -> tuple[str, ...]:
        start = [name for name in getattr(layer, field) if name in data.amounts]
        return tuple(
            st.multiselect(
                label, data.amounts, start, help=help, placeholder="No column", key=f"{key}_{field}"
            )
        )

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
    if data.amounts and data.areas is not None:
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


def _read(upload: Upload, groups: str | None) -> LayerData:
    table = pd.read_csv(io.StringIO(groups), dtype=str, keep_default_na=False) if groups else None
    return read_layer(upload.data, upload.name, upload.choices, table)
