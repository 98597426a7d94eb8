"""The marking map: one canvas layer inside streamlit-folium.

The base map's script never changes, or the frame would reload and lose its view. Everything else
travels as data in a feature group, which the frame runs on every change.
"""

import base64
import json
from contextlib import suppress
from typing import Any

import folium
import numpy as np
import streamlit as st
from branca.element import MacroElement
from jinja2 import Template
from streamlit.components.v1 import declare_component
from streamlit_folium import st_folium

from ordmetric_core.cache import digest
from ordmetric_core.errors import InputError
from ordmetric_core.reporting.figures.map_layer import (
    outline_arrays,
    packed,
    shading_arrays,
    site_arrays,
)
from ordmetric_core.reporting.figures.map_marks import store_sizes, zone_outlines
from ordmetric_core.reporting.figures.palette import MARK_COLOURS
from ordmetric_core.resources import ASSETS
from ordmetric_core.storage.library import Library
from ordmetric_core.storage.preferences import Preferences
from ordmetric_core.storage.project import ProjectError
from pages.components.runtime.memory import in_a_hurry
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.chances import is_coloured_by_rank
from pages.components.widgets.inbox import Selection, receipts, receive, selection
from pages.components.widgets.messages import has_problem
from pages.components.widgets.site_card import similar_rows

_SCRIPTS = (
    "leaflet/leaflet.js",
    "dom.js",
    "outbox.js",
    "scenery.js",
    "outlines.js",
    "site_layer.js",
    "site_map.js",
)
_STYLES = ("leaflet/leaflet.css", "site_map.css")
_NUMBERED, _MOST_UNSERVED = 10, 20_000
_KEY, _MAIL = "site_map", "map_mail_has_marks"


class _Update(MacroElement):
    _template = Template(
        "{% macro script(this, kwargs) %}showSites(map_div, '{{ this.payload }}');{% endmacro %}"
    )

    def __init__(self, state: dict[str, Any]) -> None:
        super().__init__()
        # As base64, users' text is safe from folium's templates and its renaming of variables.
        self.payload = base64.b64encode(json.dumps(state).encode()).decode("ascii")

    def render(self, **kwargs: Any) -> Any:
        """Do nothing: folium would compile the payload as a template."""
        return ""


def show_map(workspace: Workspace, placing: int | None = None, is_plan: bool = False) -> None:
    """With ``placing``, a click gives that row its position. The plan's map takes no marks."""
    st.session_state.pop(_MAIL, None)
    with st.container(key="map_frame"):
        _map_alone(workspace, placing, is_plan)


@st.fragment
def _map_alone(workspace: Workspace, placing: int | None, is_plan: bool) -> None:
    """A mark runs only this. Once the new colours are on screen, the frame asks for the rest."""
    is_partial = _MAIL in st.session_state
    if is_partial:
        workspace = _after_marks(workspace) if st.session_state.pop(_MAIL) else st.rerun()

    def take_mail() -> None:
        mail, before = st.session_state[_KEY] or {}, receipts()
        receive(workspace, mail)
        only_marks = all(event["action"] == "mark" for event in mail.get("events", ()))
        st.session_state[_MAIL] = only_marks and receipts() != before

    state = _map_state(workspace, is_partial) | {"placing": placing, "isPlan": is_plan}
    state |= _plan_layers(workspace, is_plan)
    group = folium.FeatureGroup(control=False)
    group.add_child(_Update(state))
    st_folium(
        _base_map(),
        key=_KEY,
        feature_group_to_add=group,
        returned_objects=[],
        use_container_width=True,
        render=False,
        on_change=take_mail,
    )


def _after_marks(old: Workspace) -> Workspace:
    """The project, ranked anew. What needs a job or a message is left to the whole page."""
    if has_problem() or old.method.is_slow_to_refit or not is_coloured_by_rank():
        st.rerun()
    with suppress(ProjectError), in_a_hurry():
        new = Workspace(old.project)
        is_same = new.study.sites_version == old.study.sites_version
        if is_same and (new.spec, new.remembered) == (old.spec, old.remembered) and new.rank():
            new.shortlist = old.shortlist
            return new
    st.rerun()


def _base_map() -> folium.Map:
    # Declaring a component serves its folder, so the map needs no network.
    folder = f"../{declare_component('files', path=ASSETS / 'web').name}"
    base = folium.Map(tiles=None, zoom_control=False, boxZoom=False, doubleClickZoom=False)
    base.options.update(zoomSnap=0.25, maxZoom=20)
    base.default_js = [(name, f"{folder}/{name}") for name in _SCRIPTS]
    base.default_css = [(name, f"{folder}/{name}") for name in _STYLES]
    return base


def _static_arrays(workspace: Workspace, version: str) -> dict[str, Any]:
    study = workspace.study
    return study.cached(
        "map",
        version,
        lambda: site_arrays(study.sites, study.surroundings) | {"shading": shading_arrays(study)},
    )


def _outlines(workspace: Workspace, selected: Selection) -> list[Any]:
    """The catchments of a site whose card the user has opened."""
    if not (workspace.sites.derived and selected.opened and len(selected.rows) == 1):
        return []
    position, around = workspace.sites.positions[selected.rows[0]], workspace.study.surroundings

    def draw() -> list[Any]:
        catchments = around.catchments.values() if np.isfinite(position).all() else ()
        return outline_arrays([catchment.outline(position) for catchment in catchments])

    return workspace.study.cached("outlines", (selected.rows, around), draw)


def _plan_layers(workspace: Workspace, is_plan: bool) -> dict[str, Any]:
    """Closures, moves and new competitors. Trade areas and unserved demand where asked for."""
    market, state = workspace.spec.market, st.session_state
    found: dict[str, Any] = {"tradeAreas": [], "unserved": None, "closed": [], "moves": []}
    found["rivals"] = [(it.lat, it.lon, it.name) for it in market.added] if market else []
    has_areas, has_unserved = is_plan or state.get("shows_trade_areas"), state.get("shows_unserved")
    if not (market and workspace.can_plan and (has_areas or has_unserved)):
        return found
    if workspace.spec.rules.is_searched and not workspace.shortlist:
        return found
    try:
        plan = workspace.shortlist or workspace.study.plan
        changes = plan.changes
        if has_areas and plan.sales and (len(plan.rows) or not is_plan):
            picks, stores = plan.sales.trade_areas
            found["tradeAreas"] = [
                outline_arrays(list(it)) for it in (picks, () if is_plan else stores)
            ]
    except InputError:  # the Plan page says why
        return found
    found["closed"], found["moves"] = (
        changes.closed.tolist(),
        np.c_[changes.moved, changes.targets].tolist(),
    )
    assert plan.market
    inputs = plan.market.inputs
    if (has_unserved or plan.coverage) and (amounts := inputs.unserved(changes)).any():
        points = np.argsort(-amounts)[: min(np.count_nonzero(amounts), _MOST_UNSERVED)]
        sizes = np.minimum(amounts[points] / np.quantile(amounts[points], 0.95), 1)
        places = inputs.trip_costs.demand.positions[points]
        found["unserved"] = packed(np.column_stack([places, sizes]), "<f4")
    return found


def _store_looks(workspace: Workspace) -> list[tuple[int, tuple[float, int]]]:
    if not (workspace.ranking and workspace.spec.delivery.size_stores):
        return []
    sizes, signs = store_sizes(workspace.study, stores := np.flatnonzero(workspace.study.is_store))
    return list(zip(stores.tolist(), zip(sizes.tolist(), signs.tolist(), strict=True), strict=True))


def _map_state(workspace: Workspace, is_partial: bool) -> dict[str, Any]:
    sites, ranking, colouring = workspace.sites, workspace.ranking, workspace.colouring
    marks, selected = workspace.state.marks, selection(workspace)
    study, shortlist = workspace.study, workspace.shortlist
    preferences = Preferences.load(Library().folder)
    tiles = {"address": preferences.tile_address, "credit": preferences.tile_credit}
    version = digest(study.sites_version, workspace.spec.layers, workspace.spec.delivery.shade)
    mail = st.session_state.get(_KEY) or {}
    # Two sets of numbers would be confusing, so the picks take the place of the top ten.
    top: list[int] = []
    if ranking and not workspace.spec.rules.is_searched:
        zones = study.zones if study.hides_marked else []
        top = [zone.best for zone in zones] or study.best_candidates(_NUMBERED).tolist()
    return {
        "version": version,
        "view": study.sites_version,
        "table": workspace.state.table_digest,
        "sites": None if mail.get("has") == version else _static_arrays(workspace, version),
        "bands": packed(colouring.bands, "u1"),
        "legend": {
            "title": colouring.title,
            "labels": colouring.labels,
            "colours": colouring.colours,
        },
        "ranks": packed(ranking.ranks, "<u4") if ranking and not is_partial else None,
        "isPartial": is_partial,
        "top": [(row, str(ranking.ranks[row])) for row in top] if ranking else [],
        "picks": shortlist.rows.tolist() if shortlist else [],
        "apart": 0 if workspace.spec.rules.travel else workspace.spec.rules.apart,
        "outlines": _outlines(workspace, selected),
        "zones": outline_arrays(list(zone_outlines(study)))
        if ranking and study.hides_marked
        else [],
        "storeLooks": _store_looks(workspace),
        "stores": packed(np.flatnonzero(study.is_store), "<u4"),
        "marks": [
            (int(row), mark.verdict)
            for row, mark in zip(sites.rows(list(marks)), marks.values(), strict=True)
        ],
        "firstTool": "good" if study.learned_column() is None else "inspect",
        "markColours": MARK_COLOURS,
        "selected": packed(selected.rows, "<u4"),
        "similar": similar_rows(workspace),
        "flight": selected.flight,
        "tiles": tiles if preferences.show_tiles else None,
        "receipts": receipts(),
        "problem": has_problem(),
    }
