"""Chosen sites in columns, one line for each thing that is known of them."""

from collections.abc import Iterable
from html import escape

import numpy as np
import streamlit as st

from ordmetric_core.evaluation.reasons import main_reasons
from ordmetric_core.ranking.chances import tiers
from ordmetric_core.reporting.prose.chances import chance_text
from ordmetric_core.reporting.prose.forecasts import RANGE_NAME
from ordmetric_core.reporting.prose.values import readable
from ordmetric_core.sites.columns import Role
from ordmetric_core.sites.table import display_names
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.chances import TIMEOUT, chances_for
from pages.components.widgets.forecasts import ShownForecasts
from pages.components.widgets.site_card import percentile_bar
from pages.components.widgets.site_choice import MOST_COMPARED, site_choice
from pages.components.widgets.site_table import status_columns


def side_by_side_panel(workspace: Workspace) -> None:
    if not (rows := site_choice(workspace, "compare", usual=3, most=MOST_COMPARED)):
        st.caption("Choose some sites, or tick them under All sites and press Compare.")
        return
    with st.container():
        chances = chances_for(workspace, at_once=True)
    sites, ranking, lines = workspace.sites, workspace.ranking, []
    if ranking:
        lines += [_line("Rank", (f"{rank:,}" for rank in ranking.ranks[rows]))]
        if forecasts := ShownForecasts.of(ranking):
            lines += _forecast_lines(forecasts, rows)
        if chances:
            found = chances(ranking.values[rows])
            both = map("{}: {}".format, tiers(found), map(chance_text, found))
            lines += [_line("Chance of the top fifth", both)]
        lines += [_line("Score", (f"{score:.2f}" for score in ranking.values[rows]))]
        with st.spinner("Working out the reasons…"):
            lines += [_line("Main reasons", main_reasons(ranking, rows))]
    workspace.pick(TIMEOUT)
    said = status_columns(workspace, np.array(rows))
    lines += [_line(label, texts) for label, (texts, _) in said.items() if any(texts)]
    for column in sorted(sites.columns, key=lambda column: not column.role.is_feature):
        if column.role is not Role.NAME:
            cells = sites.frame[column.name].iloc[rows]
            texts = list(sites.keys[rows] if column.role is Role.ID else map(readable, cells))
            if column.role in (Role.LATITUDE, Role.LONGITUDE):
                degrees = sites.positions[rows, int(column.role is Role.LONGITUDE)]
                texts = [f"{at:.5f}" if np.isfinite(at) else readable(None) for at in degrees]
            bars = [percentile_bar(sites, column, row) for row in rows]
            lines += [_line(column.title, texts, bars)]
    head = "".join(f"<th>{escape(name)}</th>" for name in display_names(sites, rows))
    st.html(
        f'<div class="side-by-side"><table><thead><tr><td></td>{head}</tr></thead>'
        f"<tbody>{''.join(lines)}</tbody></table></div>"
    )
    st.caption("Bars show where each value stands among all sites.")


def _forecast_lines(forecasts: ShownForecasts, rows: list[int]) -> list[str]:
    table, name = forecasts.table(rows), forecasts.title
    texts = {
        f"Forecast {name}": list(map(forecasts.units.rough, table["forecast"])),
        RANGE_NAME: list(map(forecasts.units.span, table["low"], table["high"])),
        f"Actual {name}": forecasts.actuals(rows),
        "Warning": forecasts.warnings(rows),
        "Most similar stores": forecasts.with_results(forecasts.similar_stores(rows)),
    }
    return [_line(label, cells) for label, cells in texts.items() if any(cells)]


def _line(label: str, texts: Iterable[str], bars: list[str] | None = None) -> str:
    cells = (f"<td>{escape(text)}{bars[n] if bars else ''}</td>" for n, text in enumerate(texts))
    return f'<tr><th scope="row">{escape(label)}</th>{"".join(cells)}</tr>'
