"""The embeddings, their controls, and the selection that they share with the map."""

from dataclasses import dataclass, replace

import streamlit as st

from ordmetric_core.evaluation.embedding import TOP_SITES, project_sites, scale_distances
from ordmetric_core.ranking.methods import METHODS
from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.reporting.figures.embedding import (
    Shading,
    embedding_figure,
    shade_by_column,
    shade_by_score,
    shade_plainly,
)
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.figures import show_figure
from pages.components.widgets.inbox import select, selection
from pages.components.widgets.messages import guarded, in_words, note, plain_errors, show_text
from pages.components.widgets.navigation import link_to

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
    learned_from = f"{COLUMN}{workspace.study.learned_column() or ''}"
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
            key=f"embedding_colour_{workspace.study.sites_version}",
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


_HEIGHT = 420


def method_choice(workspace: Workspace, side: int) -> str:
    """The first panel starts on the map's method, and the second on another."""
    keys, chosen = list(METHODS), workspace.method.key
    others = [key for key in keys if key != chosen]
    first = next(filter(workspace.study.has_examples, others), others[0]) if side else chosen
    return st.selectbox(
        "Second method" if side else "Method",
        keys,
        index=keys.index(first),
        format_func=lambda key: METHODS[key].label,
        key=f"embedding_method_{side}_{chosen}",
        persist_state="session",
        label_visibility="collapsed",
        width=320,
    )


def embedding_panel(workspace: Workspace, method: str, choices: Choices, key: str) -> None:
    with plain_errors():
        if ranking := workspace.rank_by(method):
            _plot(workspace, ranking, choices, key)
        elif not workspace.train(method):
            note(
                f"{METHODS[method].label} has nothing to learn from. Mark good and bad sites first."
            )
            link_to("map", "Go to the Map")


def _plot(workspace: Workspace, ranking: Ranking, choices: Choices, key: str) -> None:
    version = workspace.ranking_version_of(ranking.method)
    lay_out = project_sites if choices.view == PROJECTION else scale_distances
    embedding = workspace.study.cached(
        "embeddings",
        (version, choices.view, choices.dimensions),
        lambda: lay_out(ranking, choices.dimensions),
        "Laying out the sites…",
        most=4,
    )
    highlight = _highlight(workspace, key, (version, choices))
    shading = _shading(workspace, ranking, choices.colour)
    marks = workspace.state.marks
    embedding = embedding.including([*workspace.sites.rows(list(marks)), *highlight.rows])
    figure = embedding_figure(embedding, ranking, shading, marks, highlight.rows, _HEIGHT)
    alt = f"Sites as {ranking.ranker.method.label} sees them"
    on_select = None if len(embedding.axes) == 3 else guarded(lambda: _pass_on(workspace, key))
    if on_select:
        figure.update_layout(dragmode=choices.drag, selectionrevision=highlight.revision)
    # The style sheet gives the container what is left of the window.
    with st.container(key=f"embedding_plot_{key}", height=_HEIGHT, border=False):
        show_figure(figure.update_layout(height=None), key, alt=alt, on_select=on_select)
    words = [embedding.reading, in_words(*ranking.model.messages)]
    if len(embedding.rows) < len(workspace.sites):
        words.append(
            f"{len(embedding.rows):,} of {len(workspace.sites):,} sites are drawn and can be "
            f"selected: a random sample, the marks, the top {TOP_SITES} and the selection."
        )
    show_text(" ".join(filter(None, words)), "quiet")


def _shading(workspace: Workspace, ranking: Ranking, colour: str) -> Shading:
    if colour == SCORE:
        return shade_by_score(ranking)
    if colour == MARK:
        return shade_plainly(workspace.sites)
    name, target = colour.removeprefix(COLUMN), ranking.ranker.target
    classes = target.classes if target and target.column == name else ()
    return shade_by_column(workspace.sites, name, classes)


@dataclass(frozen=True)
class _Highlight:
    picture: object = None
    rows: tuple[int, ...] = ()
    revision: int = 0
    made_here: bool = False


def _highlight(workspace: Workspace, key: str, picture: object) -> _Highlight:
    """The selection to draw into the figure.

    Any change to a figure resets its zoom. So the plot in which the selection was made, and which
    shows it already, keeps its figure. A new revision clears an outdated box or lasso.
    """
    last: _Highlight = st.session_state.get(f"{key}_highlight", _Highlight())
    rows, picked = selection(workspace).rows, _picked(key)
    if picked and picked == rows and picture == last.picture:
        st.session_state[f"{key}_highlight"] = replace(last, made_here=True)
        return last
    st.session_state[f"{key}_highlight"] = new = _Highlight(
        picture, rows, last.revision + bool(picked)
    )
    return new


def _pass_on(workspace: Workspace, key: str) -> None:
    """Plotly also reports an empty choice when we clear its box. That one is not the user's."""
    if (picked := _picked(key)) or st.session_state[f"{key}_highlight"].made_here:
        select(workspace, picked)


def _picked(key: str) -> tuple[int, ...]:
    points = (st.session_state.get(key) or {}).get("selection", {}).get("points", ())
    return tuple(sorted({int(point["customdata"]) for point in points if "customdata" in point}))
