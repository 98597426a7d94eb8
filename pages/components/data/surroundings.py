"""Features from what lies around the sites, and hexagons where there are no sites yet."""

import io
from functools import partial

import pandas as pd
import streamlit as st

from ordmetric_core.errors import OpenQuestionError
from ordmetric_core.features import hexagons
from ordmetric_core.features.osm import default_groups
from ordmetric_core.features.points_of_interest import POINT_ENDINGS, PointsOfInterest, read_points
from ordmetric_core.features.recipe import Recipe
from ordmetric_core.project.library import Library
from ordmetric_core.project.surroundings import add_surroundings, remove_surroundings
from ordmetric_core.wording import counted
from pages.components.runtime.memory import CACHE
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.messages import guarded, note, notes, plain_errors, show_text
from pages.components.widgets.navigation import switch_to

_RADII = (100, 150, 250, 300, 500, 1000, 2000, 5000)


def surroundings_panel(workspace: Workspace) -> None:
    if not workspace.sites.has_positions:
        note("This needs the sites' positions. Give two columns the roles Latitude and Longitude.")
        return
    st.write("Count what lies around each site, such as shops, stations and competitors.")
    project, current = workspace.project, workspace.settings.surroundings
    left, right = st.columns(2, gap="large")
    with left, plain_errors():
        chosen = _choose_points("points")
        if current and not chosen and (points := workspace.analysis.points()):
            chosen = points, current.source
        if chosen:
            _describe(*chosen)
    with right, plain_errors():
        recipe = _choose_recipe("points", current.recipe if current else Recipe())
        with st.container(horizontal=True):
            label = "Update the features" if current else "Add the features"
            if st.button(label, type="primary", disabled=not chosen) and chosen:
                with st.spinner("Measuring…"):
                    add_surroundings(project, chosen[0], recipe, chosen[1])
                st.rerun()
            if current:
                st.button("Remove them", on_click=guarded(remove_surroundings), args=(project,))
        if current:
            note(f"{counted(len(current.columns), 'feature')} added. New sites get them too.")
            show_text(" · ".join(current.columns), "quiet")


@st.dialog("Cover an area with hexagons", width="large")
def hexagon_dialog() -> None:
    st.write("With no list of sites, rank every part of an area by what lies around it.")
    left, right = st.columns(2, gap="large")
    chosen = None
    with left, plain_errors():
        if chosen := _choose_points("hexagons"):
            _describe(*chosen)
    if not chosen:
        return
    points, source = chosen
    with right, plain_errors():
        south, west, north, east = (
            place.number_input(edge, value=float(degrees), format="%.4f", step=0.01)
            for place, edge, degrees in zip(
                st.columns(4), ("South", "West", "North", "East"), points.bounds, strict=True
            )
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
        recipe = _choose_recipe("hexagons", Recipe())
        if st.button("Make the hexagons", type="primary"):
            with st.spinner("Measuring…"):
                sites = hexagons.cover(box, resolution)
                project = Library().create(f"Hexagons over {source.split('.')[0]}", sites)
                with Library().completing(project):
                    add_surroundings(project, points, recipe, source)
            switch_to(project, "map")


def _choose_points(key: str) -> tuple[PointsOfInterest, str] | None:
    upload = st.file_uploader(
        "A table of points with a category column, or an OpenStreetMap extract (.osm.pbf)",
        type=POINT_ENDINGS,
        key=f"{key}_file",
    )
    if upload is None:
        return None
    groups = None
    if upload.name.lower().endswith(".pbf"):
        with st.expander("Which OpenStreetMap tags count as what"):
            st.caption("The first match wins. A value of * matches any; no group leaves it out.")
            table = st.data_editor(
                default_groups(), num_rows="dynamic", hide_index=True, height=260
            )
            groups = table.to_csv(index=False)
    answers: dict[str, str] = {}
    while True:
        try:
            inputs = None, (upload.file_id, groups, *answers.items())
            read = partial(_read, upload.getvalue(), upload.name, groups, answers)
            return CACHE.get("uploaded points", inputs, read, "Reading the points…"), upload.name
        except OpenQuestionError as question:
            note(question.message, "warning")
            if question.argument in answers or question.argument not in ("category", "crs"):
                return None
            answer = st.selectbox(
                "Your answer",
                question.choices,
                index=None,
                accept_new_options=question.free_text,
                key=f"{key}_{question.argument}",
            )
            if answer is None:
                return None
            answers[question.argument] = str(question.choices.get(answer, answer))


def _read(data: bytes, name: str, groups: str | None, answers: dict[str, str]) -> PointsOfInterest:
    table = pd.read_csv(io.StringIO(groups), dtype=str, keep_default_na=False) if groups else None
    category, crs = answers.get("category"), answers.get("crs")
    return read_points(data, name, category=category, crs=crs, groups=table)


def _describe(points: PointsOfInterest, source: str) -> None:
    show_text(f"{counted(len(points), 'point')} from {source}", "strong")
    counts = pd.Series(points.categories).value_counts()
    show_text(" · ".join(f"{name}: {count:,}" for name, count in counts.items()), "quiet")
    notes(points.messages)


def _choose_recipe(key: str, start: Recipe) -> Recipe:
    square_km = st.checkbox(
        "Counts in the square kilometre around", start.square_km, key=f"{key}_km"
    )
    radii = st.multiselect(
        "Counts within these distances, in metres",
        [f"{radius:g}" for radius in sorted({*_RADII, *start.radii})],
        default=[f"{radius:g}" for radius in start.radii],
        accept_new_options=True,
        placeholder="Choose or type a distance",
        key=f"{key}_radii",
    )
    nearest = st.checkbox(
        "Distance to the nearest of each kind", start.nearest, key=f"{key}_nearest"
    )
    shares = st.checkbox("Each kind's share of the count", start.shares, key=f"{key}_shares")
    metres = pd.to_numeric(pd.Series(radii, dtype=str), errors="coerce").astype(float)
    return Recipe(tuple(sorted(metres)), square_km, nearest, shares)
