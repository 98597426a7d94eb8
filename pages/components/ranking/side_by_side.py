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
from ordmetric_core.sites.browsing import find_sites
from ordmetric_core.sites.columns import Role
from ordmetric_core.sites.table import display_names
from pages.components.runtime.shortlist_job import ready_shortlist
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.chances import TIMEOUT, chances_for
from pages.components.widgets.controls import stored
from pages.components.widgets.forecasts import ShownForecasts
from pages.components.widgets.inbox import Selection, selection
from pages.components.widgets.messages import note, plain_errors
from pages.components.widgets.site_actions import MOST_COMPARED
from pages.components.widgets.site_card import percentile_bar
from pages.components.widgets.site_table import status_columns

_MOST_OFFERED, _FIRST_SHOWN = 50, 3


def side_by_side_panel(workspace: Workspace) -> None:
    if not (rows := _choice(workspace)):
        st.caption("Choose some sites, or tick them under All sites and press Compare.")
        return
    with st.container():
        chances = chances_for(workspace, at_once=True)
    with plain_errors():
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
        said = status_columns(workspace, np.array(rows), ready_shortlist(workspace, TIMEOUT))
        lines += [_line(label, texts) for label, (texts, _) in said.items() if any(texts)]
        for column in sorted(sites.columns, key=lambda it: not it.role.is_feature):
            if column.role is not Role.NAME:
                cells = sites.frame[column.name].iloc[rows]
                texts = list(sites.keys[rows] if column.role is Role.ID else map(readable, cells))
                if column.role in (Role.LATITUDE, Role.LONGITUDE):
                    degrees = sites.positions[rows, int(column.role is Role.LONGITUDE)]
                    texts = [f"{it:.5f}" if np.isfinite(it) else readable(None) for it in degrees]
                bars = [percentile_bar(sites, column, row) for row in rows]
                lines += [_line(column.name, texts, bars)]
        head = "".join(f"<th>{escape(name)}</th>" for name in display_names(sites, rows))
        st.html(
            f'<div class="side-by-side"><table><thead><tr><td></td>{head}</tr></thead>'
            f"<tbody>{''.join(lines)}</tbody></table></div>"
        )
        st.caption("Bars show where each value stands among all sites.")


def _forecast_lines(forecasts: ShownForecasts, rows: list[int]) -> list[str]:
    table, name = forecasts.table(rows), forecasts.target.column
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


def _choice(workspace: Workspace) -> list[int]:
    """The sites chosen here, or at first those selected on the map, or else the best ones."""
    sites, ranking, table = workspace.sites, workspace.ranking, workspace.state.table_digest
    best = (
        workspace.study.best_candidates(_MOST_OFFERED)
        if ranking
        else np.arange(len(sites))[:_MOST_OFFERED]
    ).tolist()
    compared: Selection | None = st.session_state.get("compared")
    if compared is None or compared.table != table:
        selected = selection(workspace).rows[:MOST_COMPARED]
        compared = Selection(table, selected if len(selected) > 1 else tuple(best[:_FIRST_SHOWN]))

    def save(rows: list[int]) -> None:
        st.session_state.compared = Selection(table, tuple(rows))

    search, choice = st.columns([1, 3])
    text = search.text_input(
        "Find more sites", key="compare_search", type="search", placeholder="Search by id or name"
    ).strip()
    found = find_sites(sites, text)[:_MOST_OFFERED].tolist() if text else best
    if not found:
        note(f'No id or name holds "{text}".')
    offered = list(dict.fromkeys([*compared.rows, *found]))
    names = dict(zip(offered, display_names(sites, offered), strict=True))
    twice = {name for name in names.values() if list(names.values()).count(name) > 1}
    choice.multiselect(
        "Sites",
        offered,
        # Streamlit tells options apart by their labels.
        format_func=lambda row: names[row] + f" (id {sites.keys[row]})" * (names[row] in twice),
        max_selections=MOST_COMPARED,
        select_all=False,
        **stored("compare_choice", list(compared.rows), save),
    )
    return list(compared.rows)
