"""What lies around each site, as numeric features."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ordmetric_core.arrays import Floats, Mask
from ordmetric_core.errors import InputError
from ordmetric_core.features.points_of_interest import PointsOfInterest
from ordmetric_core.features.recipe import SQUARE_KM_RADIUS, Recipe
from ordmetric_core.geo.earth import outside
from ordmetric_core.geo.point_index import PointIndex
from ordmetric_core.messages import Message
from ordmetric_core.sites.columns import Column, Role
from ordmetric_core.sites.table import Sites
from ordmetric_core.wording import counted, listed, quoted

NEAREST = "metres to nearest "
UNCOVERED = "sites_uncovered"


def surrounding_features(
    positions: ArrayLike, points: PointsOfInterest, recipe: Recipe
) -> pd.DataFrame:
    """A row for each latitude and longitude, empty where there is no position.

    The columns depend only on the recipe and on the points' categories.
    """
    everywhere = np.asarray(positions, dtype=np.float64)
    if everywhere.ndim != 2 or everywhere.shape[1] != 2 or (abs(everywhere[:, 0]) > 90).any():
        fact = "Give the positions as rows of latitude and longitude, in degrees."
        raise InputError(fact, code="bad_positions")
    placed = np.flatnonzero(np.isfinite(everywhere).all(axis=1))
    # Neighbours in a row visit the same branches of a tree, which keeps them in the cache.
    placed = placed[np.lexsort((everywhere[placed, 1], everywhere[placed, 0].round(2)))]
    sites = everywhere[placed]
    codes, categories = pd.factorize(points.categories, sort=True)
    indexes = {
        category: PointIndex(points.positions[codes == code], points.outlines[codes == code])
        for code, category in enumerate(categories)
    }

    columns: dict[str, Floats] = {}
    for words, radius in recipe.catchments.items():
        counts = {category: index.count(sites, radius) for category, index in indexes.items()}
        columns |= {f"{category} {words}": count for category, count in counts.items()}
        if recipe.shares and len(counts) > 1:
            total = np.maximum(sum(counts.values()), 1)
            columns |= {f"share of {name} {words}": count / total for name, count in counts.items()}
    if recipe.nearest:
        for category, index in indexes.items():
            columns[f"{NEAREST}{category}"] = index.nearest(sites)
    return pd.DataFrame(columns, index=placed).reindex(pd.RangeIndex(len(everywhere)))


def enrich_sites(
    sites: Sites, points: PointsOfInterest, recipe: Recipe, drop: Iterable[str] = ()
) -> Sites:
    """The table with its surroundings as features, and without the columns named in `drop`."""
    if not sites.has_positions:
        fact = "The sites have no positions, so their surroundings are unknown."
        hint = "Choose their latitude and longitude columns first."
        raise InputError(fact, hint, code="no_positions")
    dropped = set(drop)
    kept = [column for column in sites.columns if column.name not in dropped]
    added = surrounding_features(sites.positions, points, recipe).set_axis(sites.frame.index)
    if taken := [column.name for column in kept if column.name in added.columns]:
        fact = (
            f"The table already has {listed(map(quoted, taken))}, which the new features would "
            "overwrite."
        )
        hint = "Rename or remove those columns, or start from the table without them."
        raise InputError(fact, hint, code="columns_exist")
    notices = [m for m in sites.source_messages_without(dropped) if m.code != UNCOVERED]
    if len(names := sites.names[is_uncovered(sites.positions, points, recipe)]):
        first = listed(map(quoted, names[:5]), len(names))
        notices.append(uncovered_notice(f"{counted(len(names), 'site')} ({first})"))
    return Sites(
        pd.concat([sites.frame[[column.name for column in kept]], added], axis=1),
        (*kept, *(Column(name, Role.NUMERIC) for name in added.columns)),
        tuple(notices),
    )


def is_uncovered(positions: Floats, points: PointsOfInterest, recipe: Recipe) -> Mask:
    # A table states no area, and a site just past its last point is still served by it.
    margin = 0 if points.box else max([SQUARE_KM_RADIUS, *recipe.radii])
    return outside(positions, points.bounds, margin)


def uncovered_notice(where: str) -> Message:
    fact = f"Outside the area that the points of interest cover: {where}."
    effect = "Counts there may be too low and distances too long."
    return Message(f"{fact} {effect}", "Use points for a larger area.", code=UNCOVERED)
