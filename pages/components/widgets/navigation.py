"""The list of pages, and the address that names the open project."""

from typing import NoReturn

import streamlit as st

from ordmetric_core.resources import ASSETS

_PAGES = {
    "data": ("Data", ":material/table_chart:"),
    "map": ("Map", ":material/map:"),
    "ranking": ("Ranking", ":material/format_list_numbered:"),
    "plan": ("Plan", ":material/storefront:"),
    "evidence": ("Evidence", ":material/fact_check:"),
    "intervals": ("Intervals", ":material/straighten:"),
    "embedding": ("Embedding", ":material/scatter_plot:"),
    "export": ("Export", ":material/download:"),
}


def script(page: str) -> str:
    return f"pages/{page}.py"


def build_navigation() -> "st.Page":
    st.session_state.has_navigation = True
    # Without an icon of our own, the browser would fetch the page's icon from a font service.
    st.set_page_config(page_icon=str(ASSETS / "icon.svg"), layout="wide")
    # A default page has no address of its own, so a hidden one forwards to a page that has.
    pages = [st.Page(_forward, title="Start", default=True, visibility="hidden")]
    pages += [
        st.Page(script(page), title=title, icon=icon, url_path=page)
        for page, (title, icon) in _PAGES.items()
    ]
    return st.navigation(pages, position="top")


def begin_page() -> None:
    """Call first on every page: a cold link runs a page's script without app.py."""
    if "has_navigation" not in st.session_state:
        build_navigation()
        st.rerun()


def link_to(page: str, label: str) -> None:
    st.page_link(script(page), label=label, icon=_PAGES[page][1])


def next_step(page: str, label: str) -> None:
    arrow = ":material/arrow_forward:"
    st.page_link(script(page), label=f"Next: {label}", icon=arrow, icon_position="right")


def keep_project_in_address() -> None:
    """A refresh keeps only the address, and a page switch only the session: copy between them."""
    if project_id := st.query_params.get("project") or st.session_state.get("project"):
        st.session_state.project = project_id
        if st.query_params.get("project") != project_id:
            st.query_params["project"] = project_id


def switch_to(project: str, page: str) -> NoReturn:
    st.session_state.project = project
    st.switch_page(script(page), query_params={"project": project})


def close_project() -> None:
    st.session_state.pop("project", None)
    st.query_params.pop("project", None)


def _forward() -> None:
    page = "map" if "project" in st.query_params else "data"
    st.switch_page(script(page), query_params=st.query_params.to_dict())
