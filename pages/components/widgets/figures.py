"""The one way that pages show a Plotly figure."""

from collections.abc import Callable

import plotly.graph_objects as go
import streamlit as st


def show_figure(
    figure: go.Figure,
    key: str,
    *,
    toolbar: bool = True,
    alt: str | None = None,
    on_select: Callable[[], None] | None = None,
) -> None:
    """Show a figure in the page's theme. ``key`` also names the picture that can be saved.

    With ``on_select``, points can be selected and the wheel zooms. ``alt`` is for screen readers.
    """
    # Listing the buttons keeps out any that would link or upload to Plotly's own site.
    buttons = [["toImage", "resetViews"]]
    config = {
        "displaylogo": False,
        "displayModeBar": "hover" if toolbar else False,
        "modeBarButtons": buttons,
        "toImageButtonOptions": {"filename": key, "scale": 2},
    }
    if on_select:
        config["scrollZoom"] = True
    st.plotly_chart(
        figure,
        key=key,
        config=config,
        height="content" if figure.layout.height else "stretch",
        on_select=on_select or "ignore",
        alt=alt,
    )
