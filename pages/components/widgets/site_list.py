"""A list of sites that can be selected and marked, and the buttons that mark many at once."""

from collections.abc import Mapping, Sequence

import streamlit as st

from ordmetric_core.arrays import Rows
from ordmetric_core.ranking.marks import Verdict
from ordmetric_core.reporting.figures.palette import MARK_COLOURS
from ordmetric_core.sites.table import display_names
from ordmetric_core.wording import counted
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.controls import page_of
from pages.components.widgets.forecasts import ShownForecasts
from pages.components.widgets.inbox import mark_rows, question, receipts, receive, selection, skip
from pages.components.widgets.messages import guarded
from pages.components.widgets.web_parts import web_part

_BUTTONS = {
    Verdict.GOOD: "▲ Good",
    Verdict.NEUTRAL: "◆ Middling",
    Verdict.BAD: "▼ Bad",
    None: "Erase",
}


def site_list(
    workspace: Workspace,
    rows: Sequence[int] | Rows,
    key: str,
    page_size: int = 50,
    kinds: Sequence[str] = (),
    tags: Mapping[int, str] = {},
) -> None:
    """Show these rows, a page at a time. Good marks can be changed to any of ``kinds``."""
    body = st.container()
    shown = [int(row) for row in rows[page_of(len(rows), page_size, f"{key}_page")]]
    sites, ranking, colouring = workspace.sites, workspace.ranking, workspace.colouring
    selected = selection(workspace).rows
    # Every site is nearest to some kind, which says little of one in the lower half.
    high = [row for row in shown if ranking and 2 * ranking.ranks[row] <= len(sites)]
    nearest = dict(zip(high, ranking.nearest_kinds(high), strict=True)) if ranking else {}
    if forecasts := ShownForecasts.of(ranking):
        details = forecasts.details(shown)
        flags = forecasts.warnings(shown) if shown else []
    else:
        details = [
            (f"{ranking.values[row]:.2f}", "Score") if ranking else ("", "") for row in shown
        ]
        flags = [""] * len(shown)
    lines = [
        {
            "row": row,
            "name": name,
            "rank": f"{ranking.ranks[row]:,}" if ranking else None,
            "detail": detail,
            "meaning": meaning,
            "flag": flag,
            "colour": colouring.colours[colouring.bands[row]],
            "verdict": mark.verdict if (mark := workspace.state.marks.get(site)) else None,
            "kind": mark.kind if mark else "",
            "like": "" if mark else nearest.get(row, ""),
            "tag": tags.get(row, "store" if workspace.study.is_store[row] else ""),
            "note": workspace.spec.notes.get(site, ""),
            "selected": selected == (row,),
        }
        for row, site, name, (detail, meaning), flag in zip(
            shown, sites.keys[shown], display_names(sites, shown), details, flags, strict=True
        )
    ]
    with body:
        web_part("site_list")(
            key=key,
            data={
                "sites": lines,
                "kinds": list(kinds),
                "table": workspace.state.table_digest,
                "markColours": MARK_COLOURS,
                "receipts": receipts(),
            },
            on_mail_change=lambda: receive(workspace, st.session_state[key].get("mail")),
        )


def mark_buttons(workspace: Workspace, rows: Sequence[int], key: str) -> None:
    """For the site that the user is asked about, "Don't know" takes the place of "Erase"."""

    def mark(verdict: Verdict | None) -> None:
        with st.spinner("Saving the marks…"):
            spared = marked if verdict and asks and not st.session_state.get(tick) else {}
            mark_rows(workspace, [row for row in rows if row not in spared], verdict)
        st.session_state.pop(tick, None)
        if kept := sum(it != verdict for it in spared.values()):
            st.toast(f"{counted(kept, 'site')} kept an earlier mark. Tick the box to change it.")

    marks = workspace.state.marks
    marked = {
        row: marks[site].verdict
        for row, site in zip(rows, workspace.sites.keys[list(rows)], strict=True)
        if site in marks
    }
    # Among other sites, a marked one may have been caught by accident.
    asks = bool(marked) and (len(marked) < len(rows) or len(set(marked.values())) > 1)
    # The tick belongs to this selection alone.
    tick = f"{key}_overwrite_{hash(tuple(rows))}"
    asked = len(rows) == 1 and rows[0] == question(workspace)
    if asked:
        # With its own keys, the second half of a double click cannot answer the next question.
        key = f"{key}_{rows[0]}"
    with st.container(horizontal=True, gap="xxsmall" if asked else "xsmall", width="content"):
        for verdict, label in _BUTTONS.items():
            if asked and verdict is None:
                answer = guarded(lambda: skip(workspace, rows[0]))
                st.button("Don't know", key=f"{key}_skip", size="small", on_click=answer)
                continue
            st.button(
                label,
                key=f"{key}_{verdict}",
                size="small",
                disabled=not len(rows),
                on_click=guarded(mark),
                args=(verdict,),
            )
    if asks:
        st.checkbox(f"Change the {len(marked):,} already marked too", key=tick)
