"""The saved projects. Reading them takes pandas, so it is imported only if there are any."""

import streamlit as st

from ordmetric_core.project.folder import has_no_projects


def project_list() -> None:
    st.subheader("Saved projects")
    if has_no_projects():
        st.caption("None yet. Every change to a project is saved at once, and it is listed here.")
        return
    with st.spinner("Checking the saved projects…"):
        from ordmetric_core.project.library import Library
        from pages.components.saved_projects import project_lines

        entries = Library().entries()
    project_lines(entries)
