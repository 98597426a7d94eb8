"""How a result shows itself in a notebook."""

from collections.abc import Iterable
from html import escape

import pandas as pd


def notebook_view(title: str, table: pd.DataFrame, notices: Iterable[str], rows: int = 10) -> str:
    """A title, the table's first rows and the notices, with the user's text escaped."""
    items = "".join(f"<li>{escape(notice)}</li>" for notice in notices)
    shown = pd.DataFrame(table.head(rows)).to_html(na_rep="", max_cols=30, border=0)
    return (
        f"<p><b>{escape(title.removeprefix('<').removesuffix('>'))}</b></p>{shown}<ul>{items}</ul>"
    )
