"""The ranking and the shortlist as tables."""

from functools import partial

import streamlit as st

from ordmetric_core.reporting.lists.formats import FORMATS
from ordmetric_core.reporting.lists.listings import DeliveredList
from ordmetric_core.wording import counted
from pages.components.export.documents import file_name, if_stale, long_list_panel
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.downloads import list_download
from pages.components.widgets.messages import notes
from pages.components.widgets.navigation import link_to

_MOST_MADE_ON_A_CLICK = 50_000
_FEW_NOTICES = 3


def list_downloads(workspace: Workspace) -> None:
    study = workspace.study
    sites, shortlist = study.order.sites, study.picks
    only_shortlist = False
    if shortlist:
        labels = {
            False: f"All {counted(len(sites), 'site')}",
            True: f"The shortlist of {len(shortlist.chosen):,}",
        }
        only_shortlist = st.radio(
            "Which sites",
            labels,
            format_func=labels.__getitem__,
            horizontal=True,
            label_visibility="collapsed",
            key="export_only_shortlist",
            persist_state="session",
        )
    which = "Best first" if shortlist else f"All {counted(len(sites), 'site')}, best first"
    st.write(
        f"{which}: your own columns, with rank, score, chance, main reasons and any forecast "
        "added. The Excel workbook has sheets for the marks and the method too."
    )
    if study.spec.target and not only_shortlist:
        st.caption("A list of all sites holds every store's result.")
    if messages := study.messages:
        with st.expander(
            f"{counted(len(messages), 'notice')}", expanded=len(messages) <= _FEW_NOTICES
        ):
            notes(messages)
    what = "shortlist" if only_shortlist else "ranked"
    listing = partial(DeliveredList, study, only_shortlist)
    formats = {
        ending: kind
        for ending, kind in FORMATS.items()
        if sites.has_positions or not kind.needs_positions
    }
    if len(sites) > _MOST_MADE_ON_A_CLICK and not only_shortlist:
        long_list_panel(workspace, listing, formats)
    else:
        with st.container(horizontal=True):
            for ending, kind in formats.items():
                name = file_name(workspace, what, ending)
                list_download(if_stale(workspace, kind.label), kind, listing, name, key=ending)
    if not shortlist:
        link_to("plan", "Go to the Plan")
