"""Explanations as plain sentences, in the user's units and level names."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from ordmetric_core.arrays import Floats
from ordmetric_core.evaluation.importance import Response
from ordmetric_core.evaluation.places import place_phrases
from ordmetric_core.evaluation.reasons import NO_EFFECT, leading, thirds
from ordmetric_core.ranking.contributions import position_name
from ordmetric_core.ranking.marks import Verdict
from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.reporting.prose.forecasts import Units
from ordmetric_core.reporting.prose.values import level_or_number, told_apart
from ordmetric_core.sites.columns import Role
from ordmetric_core.sites.table import Sites, display_names
from ordmetric_core.wording import counted, listed


def nth(number: int) -> str:
    """A rank as it is said.

    >>> [nth(number) for number in (1, 3, 12, 22, 1011)]
    ['1st', '3rd', '12th', '22nd', '1,011th']
    """
    ending = {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number:,}{'th' if 10 < number % 100 < 14 else ending}"


def value_text(ranking: Ranking, name: str, row: int) -> str:
    """A site's value of a feature. Position has none."""
    if name == position_name(ranking):
        return ""
    column = ranking.sites.column(name)
    value = ranking.sites.feature_values[row, ranking.sites.feature_columns.index(column)]
    return "missing" if np.isnan(value) else level_or_number(ranking.sites, name, value)


def site_sentence(ranking: Ranking, row: int, contributions: "pd.Series[float]") -> str:
    sites = ranking.sites

    def detail(name: str) -> str:
        if name == position_name(ranking):
            return str(place_phrases(ranking, np.array([row]), np.array([contributions[name]]))[0])
        text = value_text(ranking, name, row)
        if text not in ("", "missing") and not sites.column(name).levels:
            cells = sites.feature_values[:, sites.feature_columns.index(sites.column(name))]
            text += f", {thirds(cells, np.array([row]))[0]}"
        return text

    main, counter = _reasons(ranking, contributions, detail)
    opening = f"{display_names(sites, [row])[0]} ranks {nth(int(ranking.ranks[row]))}"
    if not main:
        return f"{opening}; no feature sets it apart from the average site."
    if contributions.sum() >= 0:
        ending = f"; its {counter} holds it back" if counter else ""
        return f"{opening}, mostly for its {main}{ending}."
    ending = f"; its {counter} counts in its favour" if counter else ""
    return f"{opening}, held back mostly by its {main}{ending}."


def pair_sentence(ranking: Ranking, row: int, other: int, difference: "pd.Series[float]") -> str:
    high, low = sorted((row, other), key=ranking.ranks.__getitem__)
    winner, loser = display_names(ranking.sites, [high, low])
    if ranking.values[high] == ranking.values[low]:
        return f"{winner} and {loser} have the same score."

    def detail(name: str) -> str:
        return " against ".join(filter(None, (value_text(ranking, name, at) for at in (high, low))))

    main, counter = _reasons(ranking, difference, detail)
    reasons = f", mostly for its {main}" if main else " by a hair"
    ending = f"; {counter} favours {loser}" if counter else ""
    return f"{winner} beats {loser}{reasons}{ending}."


def examples_sentence(ranking: Ranking, nearest: Mapping[Verdict, list[int]]) -> str:
    """Empty if there are no other examples."""
    # Beside results, the stores are examples too, and one of them may be nearer.
    what = "site marked {}" if ranking.learned_from else "{} example"
    return " ".join(
        f"Its nearest {what.format(verdict.value)} is {display_names(ranking.sites, rows)[0]}."
        for verdict, rows in nearest.items()
        if rows
    )


def importance_sentence(sizes: "pd.Series[int]", sites: Sites) -> str:
    position = sizes.attrs.get("position")
    main = sizes[(sizes > 0) & (sizes.index != position)].head(3)
    extra = sizes[position] if position else 0
    if main.empty:
        return "Only position changes the score." if extra else "No feature changes the score."
    named = listed([f"{sites.title(str(name))} ({points})" for name, points in main.items()])
    said = f"Of the features' 100 points of weight, most go to {named}."
    if idle := int(((sizes == 0) & (sizes.index != position)).sum()):
        said += f" {counted(idle, 'feature')} {'gets' if idle == 1 else 'get'} none."
    return f"{said} Position counts as much as {extra:,} points more." if extra > 1 else said


def response_sentence(response: Response) -> str:
    column, scores = response.column, response.scores
    labels = response.levels if column.levels else told_apart(response.values.tolist())
    best, worst, spread = labels[scores.argmax()], labels[scores.argmin()], np.ptp(scores)
    if spread < NO_EFFECT:
        return f"The score does not respond to {column.title}."
    if column.role in (Role.NUMERIC, Role.ORDINAL):
        change = scores[-1] - scores[0]
        if np.abs(np.diff(scores)).sum() < 1.2 * abs(change):
            return (
                f"The score {'rises' if change > 0 else 'falls'} by {abs(change):.2g} as "
                f"{column.title} goes from {labels[0]} to {labels[-1]}."
            )
    return (
        f"The score is highest where {column.title} is {best}, and {spread:.2g} lower at {worst}."
    )


def worth_of(
    ranking: Ranking, row: int, contributions: "pd.Series[float]"
) -> tuple[Floats, Callable[[float], str], str]:
    """Contributions in the results' units, or else as shares of them all. How to write one, and
    what they are."""
    parts, forecasts = contributions.to_numpy(np.float64), ranking.forecasts
    if not forecasts or forecasts.target.classes:
        return parts / (np.abs(parts).sum() or 1), "{:+z.0%}".format, "Share of what sets it apart"
    score = ranking.values[row]
    ends = (
        np.array([score - parts.sum(), score])
        if abs(parts.sum()) > 0.05
        else score + np.array([-0.05, 0.05])
    )
    amounts = parts * np.diff(forecasts.expected(ends))[0] / np.diff(ends)[0]
    units = Units.of(ranking.sites, forecasts).like(10 * np.abs(amounts).max(initial=0))
    return amounts, units.signed, f"Effect on the expected {forecasts.title}"


def _reasons(
    ranking: Ranking, effects: "pd.Series[float]", detail: Callable[[str], str]
) -> list[str]:
    """The main reasons, and the main one to the contrary."""

    def said(name: str) -> str:
        return ranking.sites.title(name) + (f" ({text})" if (text := detail(name)) else "")

    return [
        listed(list(map(said, effects.index[places])))
        for places in leading(np.asarray(effects, np.float64))
    ]
