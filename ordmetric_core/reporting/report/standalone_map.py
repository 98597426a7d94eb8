"""The ranking as an interactive folium map in one HTML file."""

import re
from collections.abc import Mapping
from typing import Any

import folium
import numpy as np
import pandas as pd

from ordmetric_core.evaluation.reasons import main_reasons
from ordmetric_core.progress import Progress, no_progress
from ordmetric_core.project.engagement import Engagement
from ordmetric_core.project.library import Library
from ordmetric_core.project.preferences import Preferences
from ordmetric_core.reporting.figures.map_layer import packed
from ordmetric_core.reporting.figures.maps import STORE_COLOUR, frame_of
from ordmetric_core.reporting.figures.palette import MARK_COLOURS, colour_by_rank
from ordmetric_core.reporting.lists.listings import mark_text
from ordmetric_core.reporting.prose.credits import credit_line, data_credits
from ordmetric_core.reporting.prose.method import settings_in_words
from ordmetric_core.reporting.report.picks import presented
from ordmetric_core.reporting.report.web_page import asset, render_page
from ordmetric_core.sites.table import display_names

_TILE_HOST = re.compile(r"(https?://(?:\{s\}\.)?[A-Za-z0-9.-]+(?::\d+)?)/")


def write_map(engagement: Engagement, progress: Progress = no_progress) -> bytes:
    """Opening the file requests nothing. If tiles are on here, its reader can turn them on too."""
    drawing = _drawing(engagement, progress)
    preferences = Preferences.load(Library().folder)
    host = _TILE_HOST.match(preferences.tile_address) if preferences.show_tiles else None
    tiles = {"address": preferences.tile_address, "credit": preferences.tile_credit}

    base = folium.Map(tiles=None, control_scale=True, zoomSnap=0.25, maxZoom=20)
    page = folium.Figure()
    base.add_to(page)
    page.render()
    # Folium's header links to a CDN and its templates would compile users' text, so only the map's
    # element and script are taken from it. All else travels as JSON.
    script = f"{page.script.render()}\nshowRanking({base.get_name()});"
    libraries = ("web/leaflet/leaflet.js", "web/dom.js", "report/map.js")
    return render_page(
        "map.html",
        [*map(asset, libraries), script],
        [asset("web/leaflet/leaflet.css"), asset("report/map.css")],
        image_source=host[1].replace("{s}", "*") if host else "",
        engagement=engagement,
        map_id=base.get_name(),
        drawing=drawing | {"tiles": tiles if host else None},
        facts=[*settings_in_words(engagement), *data_credits(engagement)],
        licence=asset("web/leaflet/LICENSE"),
    )


def _drawing(engagement: Engagement, progress: Progress) -> dict[str, Any]:
    """Sites go best first, so a site is known by its rank less one."""
    ranking, shortlist = engagement.ranking, presented(engagement)
    sites, order, places = ranking.sites, ranking.order, ranking.ranks - 1
    frame, colouring = frame_of(sites), colour_by_rank(ranking.ranks)
    progress(0.1)
    reason_numbers, reasons = pd.factorize(pd.Series(main_reasons(ranking, order)))
    progress(0.6)
    stability = engagement.stability
    progress(0.9)

    def by_place(texts: Mapping[str, Any]) -> list[tuple[int, Any]]:
        rows = sites.keys.get_indexer(pd.Index(list(texts), dtype=sites.keys.dtype))
        pairs = zip(rows, texts.values(), strict=True)
        return [(int(places[row]), text) for row, text in pairs if row >= 0]

    return {
        "bounds": [frame.low[::-1].tolist(), frame.high[::-1].tolist()],
        "points": packed(frame.points(sites.positions)[order], "<f8"),
        "names": display_names(sites)[order].tolist(),
        "scores": packed(ranking.values[order], "<f8"),
        "ranges": stability and packed(np.c_[stability.low, stability.high][order], "<u4"),
        "reasons": reasons.tolist(),
        "reasonNumbers": packed(reason_numbers, "<u4"),
        "bands": packed(colouring.bands[order], "u1"),
        "legend": list(zip(colouring.labels, colouring.colours, strict=True)),
        "picks": places[shortlist.rows].tolist(),
        "listName": "Shortlist" if engagement.shortlist else "Best candidates",
        "stores": places[shortlist.rules.existing_stores(sites)].tolist(),
        "marks": by_place(
            {key: (mark.verdict, mark_text(mark)) for key, mark in ranking.marks.items()}
        ),
        "notes": by_place(engagement.notes),
        "colours": {**MARK_COLOURS, "store": STORE_COLOUR},
        "credit": credit_line(engagement),
    }
