"""The dashboard's entry point: `streamlit run app.py`."""

import streamlit as st

from ordmetric_core.resources import ASSETS
from pages.components.runtime.streamlit_internals import forget_old_widgets, stop_address_lookups
from pages.components.runtime.warm_up import finish_warm_up
from pages.components.widgets.messages import leave_announcements, plain_errors
from pages.components.widgets.navigation import build_navigation, keep_project_in_address
from pages.components.widgets.web_parts import watch_connection

stop_address_lookups()
finish_warm_up()
st.logo(str(ASSETS / "logo.svg"), size="large")
st.html(ASSETS / "web" / "app.css")

page = build_navigation()
st.set_page_config(page_title=f"{page.title} · Ordmetric")
keep_project_in_address()
leave_announcements(page.title)
watch_connection()
with plain_errors():
    page.run()
forget_old_widgets()
