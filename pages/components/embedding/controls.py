"""The bar above the embeddings."""

from dataclasses import dataclass

import streamlit as st

from pages.components.runtime.workspace import Workspace

PROJECTION, DISTANCES = "Projection", "Distances"
# Streamlit reports a click only while dragging pans, so clicking is a tool of its own.
_TOOLS = {"Box": "select", "Lasso": "lasso", "Click": "pan"}
# Prefixes keep a column named "Score" apart from the score.
SCORE, MARK, COLUMN = "own:Score", "own:Mark", "column:"


@dataclass(frozen=True)
class Choices:
    """What both panels share. ``drag`` is Plotly's drag mode."""

    view: str
    dimensions: int
    colour: str
    drag: str
    side_by_side: bool


def embedding_controls(workspace: Workspace) -> Choices:
    colours = [SCORE, MARK, *(COLUMN + column.name for column in workspace.sites.columns)]
    learned_from = f"{COLUMN}{workspace.options.get('learn_from') or ''}"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        view = _choice(
            "View",
            [PROJECTION, DISTANCES],
            "Projection shows the axes that a method learned. Distances lays the sites out so "
            "that similar ones lie together (multidimensional scaling).",
        )
        is_flat = _choice("Axes", ["2-D", "3-D"]) == "2-D"
        colour = st.selectbox(
            "Colour by",
            colours,
            index=colours.index(learned_from) if learned_from in colours else 0,
            format_func=_colour_name,
            key=f"embedding_colour_{workspace.sites_version}",
            persist_state="session",
            width=220,
        )
        tool = _choice("Select with", list(_TOOLS), disabled=not is_flat)
        side_by_side = st.toggle("Two methods", key="embedding_two", persist_state="session")
    return Choices(view, 2 if is_flat else 3, colour, _TOOLS[tool], side_by_side)


def _colour_name(colour: str) -> str:
    # Streamlit tells options apart by their labels, so a column's must differ from ours.
    name = colour.partition(":")[2]
    return f"{name} (column)" if colour.startswith(COLUMN) and name in ("Score", "Mark") else name


def _choice(label: str, options: list[str], help: str | None = None, disabled: bool = False) -> str:
    return st.segmented_control(
        label,
        options,
        default=options[0],
        required=True,
        help=help,
        disabled=disabled,
        key=f"embedding_{label.split()[0].lower()}",
        persist_state="session",
    )
