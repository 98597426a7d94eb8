"""Another city: its candidates or hexagons, its layers, and whether the ranking travels."""

import streamlit as st

from ordmetric_core.features.hexagons import RESOLUTIONS, hexagon_width
from ordmetric_core.features.layer_reading import read_layer
from ordmetric_core.reading.limits import ENDINGS
from ordmetric_core.results.notices import Bearing, bearing
from ordmetric_core.study.files import fitted_schema
from ordmetric_core.study.revising import apply_revision, with_city
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.messages import note, plain_errors
from pages.components.widgets.navigation import link_to
from pages.components.widgets.reading import reading_controls
from pages.components.widgets.uploading import ask_for_file


def city_panel(workspace: Workspace) -> None:
    study = workspace.study
    st.write(
        "Rank a city in which you have no store. Position is then left out, and whole towns are "
        "held out to test the ranking."
    )
    if workspace.spec.has_new_city and workspace.rank():
        with plain_errors():
            verdict = workspace.study.towns()[1]
            note(verdict, "info" if bearing(verdict) is Bearing.NOTE else "warning")
        link_to("plan", "Go to the Plan")
    left, right = st.columns(2, gap="large")
    with left:
        upload = ask_for_file("Its candidates", "city", earlier=fitted_schema(study))
        candidates = upload and reading_controls(upload)
        resolution = (
            None
            if upload
            else st.selectbox(
                "Or hexagons over its first layer",
                RESOLUTIONS,
                index=None,
                format_func=lambda size: f"{hexagon_width(size):,.0f} m across",
                placeholder="Of a size that suits it",
            )
        )
    files = right.file_uploader(
        "Its part of your layers, with the same headings",
        type=[*ENDINGS, "pbf"],
        accept_multiple_files=True,
        key=f"city_layers_{workspace.state.table_digest}",
    )
    if st.button(
        "Add the city", type="primary", disabled=not (candidates or (files and not upload))
    ):
        with plain_errors():
            with st.spinner("Adding the city…", show_time=True):
                layers = [(it.name, read_layer(it.getvalue(), it.name)) for it in files]
                apply_revision(
                    workspace.project, with_city(study, candidates or None, layers, resolution)
                )
            if upload:
                upload.clear()
            st.rerun()
