"""The peer of the map benchmark: a Streamlit app that draws sites as plain folium GeoJson markers.

It gets the same cached model, a canvas renderer and a base map that does not reload.
"""

import folium
import streamlit as st
from branca.element import MacroElement
from jinja2 import Template
from streamlit.components.v1 import declare_component
from streamlit_folium import st_folium

from ordmetric_core.ranking.marks import Mark, Verdict
from ordmetric_core.resources import ASSETS
from ordmetric_core.storage.library import Library
from pages.components.runtime.workspace import Workspace

project = Library().open(st.query_params["project"])


def mark_clicked_site() -> None:
    sites = Workspace(project).sites
    clicked = st.session_state.map["last_object_clicked"]
    unmarked = ~sites.keys.isin(list(project.read().marks))
    gaps = ((sites.positions[unmarked] - [clicked["lat"], clicked["lng"]]) ** 2).sum(axis=1)
    project.set_marks({sites.keys[unmarked][gaps.argmin()]: Mark(Verdict.GOOD)})


workspace = Workspace(project)
positions, colouring = workspace.sites.positions, workspace.colouring
points = [
    {
        "type": "Feature",
        "id": row,
        "geometry": {"type": "Point", "coordinates": [lon, lat]},
        "properties": {"colour": colouring.colours[colouring.bands[row]]},
    }
    for row, (lat, lon) in enumerate(positions.tolist())
]
group = folium.FeatureGroup()
folium.GeoJson(
    {"type": "FeatureCollection", "features": points},
    marker=folium.CircleMarker(radius=3, fill=True, fill_opacity=1, weight=0),
    style_function=lambda point: {"fillColor": point["properties"]["colour"]},
).add_to(group)
signal = MacroElement()
signal._template = Template(
    "{% macro script(this, kwargs) %}"
    f"window.markCount = {len(workspace.state.marks)};"
    "{% endmacro %}"
)
group.add_child(signal)

base = folium.Map(positions.mean(axis=0).tolist(), zoom_start=10, tiles=None, prefer_canvas=True)
folder = f"../{declare_component('leaflet', path=ASSETS / 'web' / 'leaflet').name}"
base.default_js = [("leaflet", f"{folder}/leaflet.js")]
base.default_css = [("leaflet", f"{folder}/leaflet.css")]
st_folium(
    base,
    key="map",
    height=600,
    use_container_width=True,
    feature_group_to_add=group,
    returned_objects=["last_object_clicked"],
    on_change=mark_clicked_site,
)
