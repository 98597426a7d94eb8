"""Open a demo, a file or a saved project, and check what each column is for.

With no project this is the first screen, so what needs a heavy library is imported late.
"""

import streamlit as st

from pages.components.data.opening import (
    first_demo,
    hexagon_button,
    other_demos,
    project_list,
    review_screen,
    upload_card,
)
from pages.components.runtime.warm_up import start_warm_up
from pages.components.widgets.messages import show_problem
from pages.components.widgets.navigation import begin_page

begin_page()
if review_screen():
    st.stop()
opening = None
if "project" in st.session_state:
    with st.spinner("Getting ready…"):
        from pages.components.data.project_tabs import project_tabs

    opening = project_tabs()
else:
    show_problem()

if opening is None:
    st.title("Rank every site from a few you are sure of")
    st.write(
        "Click some sites that are certainly good and some that are certainly bad, or bring your "
        "stores' results. Ordmetric learns from them and ranks the rest. Your data stays on this "
        "computer."
    )
    opening = st.container()

with opening:
    own, demo = st.columns(2, gap="large")
    with demo:
        first_demo()
    with own:
        upload_card()
        hexagon_button()
    project_list()
    other_demos()
# With no browser, as in a test, nobody is reading, and the next page may run without app.py.
if st.context.url:
    start_warm_up()
