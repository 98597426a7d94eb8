"""What the points of an embedding are coloured by."""

from dataclasses import dataclass

import numpy as np
from plotly.colors import sample_colorscale

from ordmetric_core.ranking.methods.base import Floats
from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.ranking.target import guess_classes
from ordmetric_core.reporting.palette import UNRANKED, colour_by_rank
from ordmetric_core.sites.columns import Column, Role
from ordmetric_core.sites.levels import level_positions
from ordmetric_core.sites.table import Sites

SEQUENTIAL = "Viridis"
# Okabe and Ito's colours, which colour-blind readers can tell apart.
_DISTINCT = ("#0072b2", "#e69f00", "#009e73", "#56b4e9", "#d55e00", "#cc79a7", "#f0e442")
_MOST_ORDERED_LEVELS = 20


@dataclass(frozen=True, eq=False)
class Shading:
    """Each row's number or, if there are ``labels``, its position among them. NaN is missing."""

    title: str
    values: Floats
    labels: tuple[str, ...] = ()
    colours: tuple[str, ...] = ()


def shade_by_score(ranking: Ranking) -> Shading:
    """The map's bands, so that a site has one colour on both pages."""
    bands = colour_by_rank(ranking.ranks)
    return Shading("", bands.bands.astype(float), bands.labels, bands.colours)


def shade_plainly(sites: Sites) -> Shading:
    """One colour, against which only the marks show."""
    return Shading("", np.zeros(len(sites)), ("Not marked",), (UNRANKED,))


def shade_by_column(sites: Sites, name: str, classes: tuple[str, ...] = ()) -> Shading:
    """Numbers and ordered levels run from dark to light. ``classes`` sets the levels' order."""
    levels, is_ordered = (classes, True) if classes else guess_classes(sites, name)
    if not levels:
        return Shading(name, sites.values(name))
    positions = level_positions(sites.frame[name], Column(name, Role.NOMINAL, levels))
    if is_ordered and 2 < len(levels) <= _MOST_ORDERED_LEVELS:
        colours = sample_colorscale(SEQUENTIAL, np.linspace(0.1, 0.97, len(levels)).tolist())
        return Shading(name, positions, levels, tuple(colours))
    if len(levels) <= len(_DISTINCT):
        return Shading(name, positions, levels, _DISTINCT[: len(levels)])
    filled = np.isfinite(positions)
    codes = positions[filled].astype(int)
    commonest = np.argsort(-np.bincount(codes, minlength=len(levels)), kind="stable")
    values = np.full(len(sites), np.nan)
    values[filled] = np.minimum(np.argsort(commonest), len(_DISTINCT))[codes]
    labels = (*(levels[code] for code in commonest[: len(_DISTINCT)]), "All others")
    return Shading(name, values, labels, (*_DISTINCT, UNRANKED))
