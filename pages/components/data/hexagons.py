"""Hexagons, where there are no sites yet."""

import streamlit as st

from ordmetric_core.features import hexagons
from ordmetric_core.project.library import Library
from ordmetric_core.project.settings import Settings
from ordmetric_core.project.surroundings import with_layers
from ordmetric_core.sites.conditions import typed_number
from pages.components.data.layer_files import (
    FILE_LABEL,
    choose_recipe,
    choose_use,
    describe,
    read_upload,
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
        recipe = choose_recipe("hexagons", Settings().recipe, data.streets is not None)
        if st.button("Make the hexagons", type="primary"):
            with st.spinner("Measuring…"):
                cells = hexagons.cover(box, resolution, [data])
                sites, settings, kept = with_layers(cells, Settings(recipe=recipe), [(layer, data)])
                project = Library().create(f"Hexagons over {layer.name}", sites, {}, settings, kept)
            upload.clear()
            switch_to(project, "map")
