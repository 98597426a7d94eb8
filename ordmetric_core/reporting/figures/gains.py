"""What each further pick adds."""

import numpy as np
import plotly.graph_objects as go

from ordmetric_core.planning.rules import AIMS
from ordmetric_core.planning.shortlist import Shortlist
from ordmetric_core.reporting.figures.palette import ACCENT, MUTED
from ordmetric_core.reporting.figures.style import faded, new_figure, plain
from ordmetric_core.reporting.prose.market import aim_units

_MOST_LABELLED = 14


def gains_caption(shortlist: Shortlist) -> str:
    aim, sales = shortlist.rules.aim, shortlist.sales
    total = {"forecast": shortlist.gross, "net_sales": sales and sales.net_total}.get(aim)
    adds = "is expected to add" if total and total.exponents is None else "adds"
    whole = f" The blue ones add up to {aim_units(shortlist).total(total)}." if total else ""
    return (
        f"Each bar is what a pick {adds} to those before it.{whole} The grey ones would come next, "
        "if no quota or budget stood in their way. Stop where a bar no longer pays for a store."
    )


def gains_figure(shortlist: Shortlist, height: int = 240) -> go.Figure:
    outcome, aim, units = shortlist.outcome, shortlist.rules.aim, aim_units(shortlist)
    assert outcome
    forecasts = shortlist.ranking.forecasts
    is_turned = aim == "forecast" and forecasts and not forecasts.target.higher_is_better
    figure, count = new_figure(height), len(outcome.gains) + len(outcome.further)
    bars = (
        ("On the shortlist", outcome.gains, 1, ACCENT),
        ("Further picks", outcome.further, len(outcome.gains) + 1, faded(MUTED, 0.5)),
    )
    for name, gains, first, colour in bars:
        values = -gains if is_turned else gains
        figure.add_bar(
            x=np.arange(len(gains)) + first,
            y=values,
            name=name,
            marker_color=colour,
            text=[plain(units.rough(value)) for value in values],
            textposition="outside" if count <= _MOST_LABELLED else "none",
            textfont_size=10,
            cliponaxis=False,
            hoverinfo="text",
        )
    figure.update_xaxes(title="Pick", dtick=1 if count <= 30 else None, showgrid=False)
    title = "Expected result" if aim == "forecast" else AIMS[aim]
    return figure.update_yaxes(title=title, tickformat=",~r").update_layout(barmode="overlay")
