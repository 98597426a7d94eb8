"""Hexagons, where there are no sites yet."""

import streamlit as st

from ordmetric_core.features import hexagons
from ordmetric_core.features.recipe import Recipe
from ordmetric_core.sites.conditions import typed_number
from ordmetric_core.storage.library import Library
from ordmetric_core.study.study import Study
from pages.components.data.layer_files import (
    FILE_LABEL,
    choose_recipe,
    choose_use,
    describe,
    read_upload,
    show_checks,
)
from pages.components.widgets.messages import plain_errors
from pages.components.widgets.navigation import switch_to
from pages.components.widgets.uploading import ask_for_file


@st.dialog("Cover an area with hexagons", width="large")
def hexagon_dialog() -> None:
    st.write("With no list of sites, rank every part of an area by what lies around it.")
    left, right = st.columns(2, gap="large")
    with left:
        upload = ask_for_file(FILE_LABEL, "hexagons", ["pbf"])
        if not (upload and (found := read_upload(upload))):
            return
        layer, data = found
        describe(data)
        layer = choose_use(f"hexagons_{upload.file_id}", layer, data)
        show_checks("hexagons", layer, data, upload)
    with right, plain_errors():
        edges = zip(st.columns(4), ("South", "West", "North", "East"), data.bounds, strict=True)
        south, west, north, east = (
            typed_number(None, place.text_input(edge, f"{degrees:.4f}").replace(",", "."))
            for place, edge, degrees in edges
        )
        box = (south, west, north, east)
        resolution = st.selectbox(
            "Hexagons",
            hexagons.RESOLUTIONS,
            index=hexagons.RESOLUTIONS.index(hexagons.usual_resolution(box)),
            format_func=lambda size: (
                f"{hexagons.hexagon_width(size):,.0f} m across: "
                f"about {hexagons.expected_count(box, size):,}"
            ),
        )
        recipe = choose_recipe("hexagons", Recipe(), data.streets is not None)
        if st.button("Make the hexagons", type="primary"):
            with st.spinner("Measuring…"):
                cells = hexagons.cover(box, resolution, [data])
                study = Study(cells, name=f"Hexagons over {layer.name}").with_settings(
                    recipe=recipe
                )
                study.with_layer_data(layer, data).save(path := Library().new_path())
            upload.clear()
            switch_to(path.stem, "map")
