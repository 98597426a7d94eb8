"""The chance of being in the top fifth, and its tier: in words, in tables and on the map."""

from html import escape
from typing import Any

import streamlit as st

from ordmetric_core.arrays import Floats
from ordmetric_core.jobs import Job
from ordmetric_core.ranking.chances import Chances, tiers
from ordmetric_core.reporting.figures.palette import (
    TIER_COLOURS,
    colour_by_chance,
    colour_by_gap,
    colour_unranked,
)
from ordmetric_core.reporting.prose.chances import CHANCE_MEANING, chance_text, tiers_in_words
from pages.components.runtime.jobs import result_of, wait_for
from pages.components.runtime.workspace import Workspace

# Seconds that a page without a map waits for a result, before it goes on without it.
TIMEOUT = 0.3
_FINDING_CHANCES = "Working out the chances"


def chances_for(workspace: Workspace, at_once: bool = False) -> Chances | None:
    """From scores to chances, or None until a job has them. Call it after the map is drawn."""
    found = _find(workspace, TIMEOUT if at_once else 0)
    doing = _FINDING_CHANCES if at_once else ""
    return result_of(found, doing) if isinstance(found, Job) else found


def _find(workspace: Workspace, timeout: float) -> Chances | Job[Chances] | None:
    if (ranking := workspace.ranking) is None:
        return None
    # A model with no uncertainty of its own needs another one fitted, which no click waits for.
    if ranking.model.error is None:
        return workspace.job("chances", lambda _progress: ranking.chances(), timeout=timeout)
    return workspace.study.cached("chances", workspace.ranking_version, ranking.chances)


def chance_line(chance: float, tier: str) -> str:
    """HTML for a card."""
    dot = f'<i style="background: {TIER_COLOURS[tier]}"></i>'
    return (
        f'<div class="chance" title="{escape(CHANCE_MEANING)}">{dot}<b>{tier}</b>: '
        f"{chance_text(chance)} chance of the top fifth</div>"
    )


def chance_columns(chances: Floats) -> dict[str, tuple[Any, Any]]:
    """Values and column settings for a table."""
    text = st.column_config.TextColumn
    return {
        "chance": (
            [chance_text(chance) for chance in chances],
            text("In top fifth", help=CHANCE_MEANING, alignment="right"),
        ),
        "tier": (tiers(chances), text("Tier", help=tiers_in_words())),
    }


def colour_control(workspace: Workspace) -> None:
    """One element, which computes nothing. The page must also show :func:`colouring_status`."""
    has_gaps = workspace.study.learns_from_history and workspace.method.forecasts
    choices = ("Rank", "Chance", "Gap") if has_gaps else ("Rank", "Chance")
    if st.session_state.get("colour_by") not in choices:
        st.session_state.colour_by = "Rank"
    st.segmented_control(
        "Colour by",
        choices,
        required=True,
        label_visibility="collapsed",
        key="colour_by",
        persist_state="session",
    )


def is_coloured_by_rank() -> bool:
    return bool(st.session_state.get("colour_by", "Rank") == "Rank")


def colour_as_chosen(workspace: Workspace) -> Job[Chances] | None:
    """Colour the sites as this tab asks. Returns a job that has no result yet."""
    if not workspace.ranking or is_coloured_by_rank():
        return None
    if st.session_state.colour_by == "Gap":
        workspace.colouring = colour_by_gap(len(workspace.sites), workspace.study.store_performance)
        return None
    # A short wait often spares the map a moment in grey.
    found = _find(workspace, TIMEOUT)
    if chances := found.result if isinstance(found, Job) else found:
        workspace.colouring = colour_by_chance(chances(workspace.ranking.values))
        return None
    assert isinstance(found, Job)
    label = "No chances" if found.error else "Working…"
    workspace.colouring = colour_unranked(len(workspace.sites), label)
    return found


def colouring_status(awaited: Job[Chances] | None) -> None:
    """Call it after the map is drawn."""
    if awaited:
        wait_for(awaited, _FINDING_CHANCES)
