"""Features from what lies around the sites, and hexagons where there are no sites yet."""

import io
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from ordmetric_core.features import hexagons
from ordmetric_core.features.osm import default_groups
from ordmetric_core.features.points_of_interest import PointsOfInterest, read_points
from ordmetric_core.features.recipe import Recipe
from ordmetric_core.project.folder import project_name
from ordmetric_core.project.library import Library
from ordmetric_core.project.surroundings import add_surroundings, remove_surroundings
from ordmetric_core.project.tables import SiteFile
from ordmetric_core.sites.conditions import typed_number
from ordmetric_core.wording import counted
from pages.components.runtime.memory import CACHE
from pages.components.runtime.workspace import Workspace
from pages.components.widgets import reading
from pages.components.widgets.messages import guarded, note, notes, plain_errors, show_text
from pages.components.widgets.navigation import switch_to
from pages.components.widgets.uploading import Upload, ask_for_file

_RADII = (100, 150, 250, 300, 500, 1000, 2000, 5000)


def surroundings_panel(workspace: Workspace) -> None:
    if not workspace.sites.has_positions:
        note("This needs the sites' positions. Give two columns the roles Latitude and Longitude.")
        return
    st.write("Count what lies around each site, such as shops, stations and competitors.")
    project, current = workspace.project, workspace.settings.surroundings
    left, right = st.columns(2, gap="large")
    chosen = None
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
            _degrees(place.text_input(edge, f"{degrees:.4f}"))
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
                project = Library().create(f"Hexagons over {project_name(source)}", sites)
                with Library().completing(project):
                    add_surroundings(project, points, recipe, source)
            switch_to(project, "map")


def _degrees(text: str) -> float:
    return typed_number(None, text.replace(",", "."))


def _choose_points(key: str) -> tuple[PointsOfInterest, str] | None:
    label = "A table of points with a category column, or an OpenStreetMap extract (.osm.pbf)"
    upload = ask_for_file(label, key, ["pbf"])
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
    try:
        read = partial(_read, upload, groups)
        points = CACHE.get("uploaded points", (None, (upload.version, groups)), read, "Reading…")
    except Exception as error:
        reading.show_failure(upload, error)
        return None
    guessed = [it.column for it in points.messages if it.code == "category_guessed"]
    if guessed or "category" in upload.choices:
        names = SiteFile(upload.name, upload.data, _of_the_file(upload)).table.frame.columns
        now = upload.choices.get("category", guessed and guessed[0]) or ""
        st.selectbox(
            "Category column",
            [*names, ""],
            format_func=lambda name: name or "All points are alike",
            **reading.chosen(upload, "category", now, lambda name: {"category": name or False}),
        )
    return points, upload.name


def _of_the_file(upload: Upload) -> dict[str, Any]:
    return {name: it for name, it in upload.choices.items() if name != "category"}


def _read(upload: Upload, groups: str | None) -> PointsOfInterest:
    table = pd.read_csv(io.StringIO(groups), dtype=str, keep_default_na=False) if groups else None
    return read_points(upload.data, upload.name, groups=table, **upload.choices)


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
    metres = [typed_number(None, radius) for radius in radii]
    return Recipe(tuple(sorted(metres)), square_km, nearest, shares)
