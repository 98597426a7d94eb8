"""The ranking as an interactive folium map in one HTML file."""

import re
from collections.abc import Mapping
from typing import Any

import folium
import numpy as np
import pandas as pd

from ordmetric_core.evaluation.reasons import main_reasons
from ordmetric_core.progress import Progress, no_progress
from ordmetric_core.ranking.chances import tiers
from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.reporting.figures.map_layer import (
    outline_arrays,
    packed,
    scenery_arrays,
    shading_arrays,
)
from ordmetric_core.reporting.figures.maps import frame_of
from ordmetric_core.reporting.figures.palette import MARK_COLOURS, STORE_COLOUR, colour_by_rank
from ordmetric_core.reporting.lists.added_columns import AMOUNT_COLUMNS, known_forecasts
from ordmetric_core.reporting.lists.listings import mark_text
from ordmetric_core.reporting.prose.chances import chance_text
from ordmetric_core.reporting.prose.credits import credit_line, data_credits
from ordmetric_core.reporting.prose.forecasts import RANGE_NAME, Units
from ordmetric_core.reporting.prose.method import rules_in_words, settings_in_words
from ordmetric_core.reporting.report.web_page import asset, render_page
from ordmetric_core.results.notices import has_result
from ordmetric_core.results.results import StudyResults
from ordmetric_core.sites.table import display_names
from ordmetric_core.storage.library import Library
from ordmetric_core.storage.preferences import Preferences

_TILE_HOST = re.compile(r"(https?://(?:\{s\}\.)?[A-Za-z0-9.-]+(?::\d+)?)/")


def write_map(study: StudyResults, progress: Progress = no_progress) -> bytes:
    """Opening the file requests nothing. If the tiles are included, its reader can turn them on."""
    drawing = _drawing(study, progress)
    preferences = Preferences.load(Library().folder)
    host = (
        _TILE_HOST.match(preferences.tile_address)
        if preferences.show_tiles and study.spec.delivery.includes("tiles")
        else None
    )
    # OpenStreetMap's own servers refuse a saved page, which sends no Referer.
    host = None if host and host[1].endswith("openstreetmap.org") else host
    tiles = {"address": preferences.tile_address, "credit": preferences.tile_credit}

    base = folium.Map(tiles=None, control_scale=True, zoomSnap=0.25, maxZoom=20)
    page = folium.Figure()
    base.add_to(page)
    page.render()
    # Folium's header links to a CDN and its templates would compile users' text, so only the map's
    # element and script are taken from it. All else travels as JSON.
    script = f"{page.script.render()}\nshowRanking({base.get_name()});"
    shared = ("web/leaflet/leaflet.js", "web/dom.js", "web/scenery.js", "web/outlines.js")
    return render_page(
        "map.html",
        study,
        [*map(asset, shared), asset("report/map.js"), script],
        [asset("web/leaflet/leaflet.css"), asset("report/map.css")],
        image_source=host[1].replace("{s}", "*") if host else "",
        map_id=base.get_name(),
        drawing=drawing | {"tiles": tiles if host else None},
        facts=[*settings_in_words(study), *rules_in_words(study.presented), *data_credits(study)],
        licence=asset("web/leaflet/LICENSE"),
    )


def _drawing(study: StudyResults, progress: Progress) -> dict[str, Any]:
    """Sites go best first, so a site is known by its rank less one."""
    ranking, shortlist = study.order, study.presented
    sites, order, places = ranking.sites, ranking.order, ranking.ranks - 1
    frame, colouring = frame_of(sites), colour_by_rank(ranking.ranks)
    progress(0.1)
    reasons, outlooks = (
        [""] * len(order),
        [f"Covers {it:,.0f} more" for it in ranking.values[order]],
    )
    if isinstance(ranking, Ranking):
        reasons, chances = main_reasons(ranking, order), ranking.chances()(ranking.values[order])
        outlooks = [
            f"{tier}: {chance_text(it)} chance of the top fifth"
            for tier, it in zip(tiers(chances), chances, strict=True)
        ]
    progress(0.6)
    forecasts = (
        None
        if study.is_unranked
        else _forecasts(study.ranking, study.spec.delivery.includes("results"))
    )
    trade_areas = shortlist.sales.trade_areas if shortlist.sales else ()
    progress(0.9)

    def by_place(texts: Mapping[str, Any]) -> list[tuple[int, Any]]:
        rows = sites.keys.get_indexer(pd.Index(list(texts), dtype=sites.keys.dtype))
        pairs = zip(rows, texts.values(), strict=True)
        return [(int(places[row]), text) for row, text in pairs if row >= 0]

    return {
        "bounds": [frame.low[::-1].tolist(), frame.high[::-1].tolist()],
        "points": packed(frame.points(sites.positions)[order], "<f8"),
        "scenery": scenery_arrays(sites, study.surroundings),
        "names": display_names(sites)[order].tolist(),
        "scores": packed(ranking.values[order], "<f8"),
        "outlooks": _coded(outlooks),
        "forecasts": forecasts,
        "reasons": _coded(reasons),
        "bands": packed(colouring.bands[order], "u1"),
        "legend": list(zip(colouring.labels, colouring.colours, strict=True)),
        "picks": places[shortlist.rows].tolist(),
        "listName": "Shortlist" if study.picks else "Best candidates",
        "stores": places[shortlist.stores.among(sites)].tolist(),
        "closed": places[shortlist.changes.left].tolist(),
        "shading": shading_arrays(study),
        "tradeAreas": [outline_arrays(list(shapes)) for shapes in trade_areas],
        "marks": by_place(
            {key: (mark.verdict, mark_text(mark)) for key, mark in ranking.marks.items()}
        ),
        "notes": by_place(study.spec.shown_notes),
        "colours": {**MARK_COLOURS, "store": STORE_COLOUR},
        "credit": credit_line(study),
    }


def _forecasts(ranking: Ranking, with_results: bool) -> dict[str, Any] | None:
    if (forecasts := ranking.forecasts) is None:
        return None
    units, order = Units.of(ranking.sites, forecasts), ranking.order
    table, known = known_forecasts(ranking, order), np.flatnonzero(has_result(ranking)[order])
    amounts = table[list(AMOUNT_COLUMNS)].to_numpy()
    amounts = amounts if forecasts.target.classes else units.rounded(amounts)
    texts = (
        pd.Series(amounts.ravel())
        .map({it: units.rough(it) for it in set(amounts.ravel())})
        .to_numpy(object, copy=True)
    )
    if not with_results:  # A store's own forecast has seen its result.
        texts.reshape(-1, 3)[known], known = "", known[:0]
    actual = np.full(len(order), "", dtype=object)
    actual[known] = list(map(units.exact, forecasts.results(order[known])))
    return {
        "column": forecasts.title,
        "rangeName": RANGE_NAME,
        "amounts": _coded(texts),
        "actual": _coded(actual),
        "warnings": _coded(table["warning"]),
    }


def _coded(values: Any) -> dict[str, Any]:
    """Many sites share a text, so each is sent once, and each site has its number."""
    numbers, distinct = pd.factorize(pd.Series(values))
    return {"texts": list(map(str, distinct)), "numbers": packed(numbers, "<u4")}
