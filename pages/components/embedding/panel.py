"""One method's embedding, and the selection that it shares with the map."""

from dataclasses import dataclass, replace

import streamlit as st

from ordmetric_core.evaluation.embedding import TOP_SITES, Embedding, project_sites, scale_distances
from ordmetric_core.ranking.methods import METHODS
from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.reporting.figures.embedding import (
    Shading,
    embedding_figure,
    shade_by_column,
    shade_by_score,
    shade_plainly,
)
from pages.components.embedding.controls import COLUMN, MARK, PROJECTION, SCORE, Choices
from pages.components.runtime.memory import Cache
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.figures import show_figure
from pages.components.widgets.inbox import select, selection
from pages.components.widgets.messages import guarded, note, plain_errors, show_text
from pages.components.widgets.navigation import link_to

_HEIGHT = 420
_EMBEDDINGS = Cache[Embedding](4, "Laying out the sites…")


def method_choice(workspace: Workspace, side: int) -> str:
    """The first panel starts on the map's method, and the second on another."""
    keys, chosen = list(METHODS), workspace.method.key
    first = next(key for key in keys if key != chosen) if side else chosen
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
        if ranking := workspace.ranking_by(method):
            _plot(workspace, ranking, choices, key)
        elif not workspace.training_of(method):
            note(f"{METHODS[method].label} learns from marks. Mark a few good and bad sites first.")
            link_to("map", "Go to the Map")


def _plot(workspace: Workspace, ranking: Ranking, choices: Choices, key: str) -> None:
    version = workspace.ranking_version_of(ranking.method)
    lay_out = project_sites if choices.view == PROJECTION else scale_distances
    embedding = _EMBEDDINGS.get(
        workspace.sites_version,
        (version, choices.view, choices.dimensions),
        lambda: lay_out(ranking, choices.dimensions),
    )
    highlight = _highlight(workspace, key, (version, choices))
    shading = _shading(workspace, ranking, choices.colour)
    marks = workspace.state.marks
    embedding = embedding.including([*workspace.sites.rows(list(marks)), *highlight.rows])
    figure = embedding_figure(embedding, ranking, shading, marks, highlight.rows, _HEIGHT)
    alt = f"Sites as {ranking.ranker.method.label} sees them"
    if len(embedding.axes) == 3:
        show_figure(figure, key, alt=alt)
    else:
        figure.update_layout(dragmode=choices.drag, selectionrevision=highlight.revision)
        show_figure(figure, key, alt=alt, on_select=guarded(lambda: _pass_on(workspace, key)))
    words = [embedding.reading, *ranking.model.notices]
    if len(embedding.rows) < len(workspace.sites):
        words.append(
            f"{len(embedding.rows):,} of {len(workspace.sites):,} sites are drawn and can be "
            f"selected: a random sample, the marks, the top {TOP_SITES} and the selection."
        )
    show_text(" ".join(words), "quiet")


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
