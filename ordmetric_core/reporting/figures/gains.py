"""What each further pick adds, and what the plan earns year by year."""

import numpy as np
import plotly.graph_objects as go

from ordmetric_core.planning.rules import AIMS
from ordmetric_core.planning.shortlist import Shortlist
from ordmetric_core.reporting.figures.palette import ACCENT, CONTRAST, MUTED
from ordmetric_core.reporting.figures.style import faded, new_figure, plain
from ordmetric_core.reporting.prose.plan import PlanStory

_MOST_LABELLED = 14


GAINS_CAPTION = (
    "Each bar is what a pick adds to those before it. The grey ones would come next, if no quota "
    "or budget stood in their way."
)


def gains_figure(shortlist: Shortlist, height: int = 240) -> go.Figure:
    outcome, aim, units = shortlist.outcome, shortlist.rules.aim, PlanStory(shortlist).aim_units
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
    title = {"forecast": "Expected result", "profit": "Present value"}.get(aim, AIMS[aim])
    return figure.update_yaxes(title=title, tickformat=",~r").update_layout(barmode="overlay")


def cash_figure(story: PlanStory, height: int = 240) -> go.Figure:
    assert story.plan.priced
    flows, figure = story.plan.priced.cash_flows, new_figure(height)
    years, say = np.arange(len(flows)), story.money_units.rough

    def labels(amounts: np.ndarray) -> dict[str, list[str] | str]:
        return {"hovertext": [plain(say(it)) for it in amounts], "hoverinfo": "text"}

    colours = np.where(flows < 0, CONTRAST, ACCENT)
    figure.add_bar(x=years, y=flows, name="In the year", marker_color=colours, **labels(flows))
    line = {"color": MUTED, "width": 2.5}
    figure.add_scatter(
        x=years, y=flows.cumsum(), name="So far", line=line, **labels(flows.cumsum())
    )
    figure.update_xaxes(title="Year", dtick=1, showgrid=False)
    title = f"Profit ({plain(sign)})" if (sign := story.money_units.before.strip()) else "Profit"
    return figure.update_yaxes(title=title, tickformat=",~r", zeroline=True, zerolinecolor=MUTED)
