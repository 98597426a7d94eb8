"""A project's points of interest, and the features that were made from them."""

import hashlib
from collections.abc import Collection
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import pandas as pd

from ordmetric_core.features.points_of_interest import PointsOfInterest
from ordmetric_core.features.surroundings import Recipe, enrich_sites
from ordmetric_core.project.file import Project
from ordmetric_core.project.state import ProjectState
from ordmetric_core.project.storage.database import decoding
from ordmetric_core.sites.describing import conform
from ordmetric_core.sites.table import Sites

_NAME = "surroundings"


@dataclass(frozen=True)
class Surroundings:
    """What is needed to treat later sites in the same way. ``columns`` were added to the table."""

    source: str
    digest: str
    recipe: Recipe
    columns: tuple[str, ...]


def stored_surroundings(state: ProjectState) -> Surroundings | None:
    if not (stored := state.settings.get(_NAME)):
        return None
    with decoding():
        recipe = Recipe.from_settings(stored["recipe"])
        return Surroundings(stored["source"], stored["digest"], recipe, tuple(stored["columns"]))


def stored_points(project: Project, surroundings: Surroundings) -> PointsOfInterest:
    return _points(project.path, surroundings.digest)


@lru_cache(maxsize=2)
def _points(path: Path, _digest: str) -> PointsOfInterest:
    with decoding():
        return PointsOfInterest.from_bytes(Project(path).attachment(_NAME))


def add_surroundings(
    project: Project, points: PointsOfInterest, recipe: Recipe, source: str
) -> None:
    """Add features from these points, in place of any earlier ones, and keep the points."""
    data = points.to_bytes()

    def change(sites: Sites, earlier: Any) -> tuple[Sites, Any]:
        plain = _without(sites, earlier["columns"] if earlier else ())
        enriched = enrich_sites(plain, points, recipe)
        added = tuple(name for name in enriched.frame.columns if name not in plain.frame.columns)
        return enriched, asdict(
            Surroundings(source, hashlib.sha256(data).hexdigest(), recipe, added)
        )

    project.attach(_NAME, data, change)


def remove_surroundings(project: Project) -> None:
    project.attach(
        _NAME,
        None,
        lambda sites, earlier: (_without(sites, earlier["columns"] if earlier else ()), None),
    )


def enrich_like_project(project: Project, sites: Sites) -> Sites:
    """These sites with the project's features from surroundings, if it has any."""
    if not (surroundings := stored_surroundings(project.read())):
        return sites
    points = stored_points(project, surroundings)
    return enrich_sites(_without(sites, surroundings.columns), points, surroundings.recipe)


def enrich_new_sites(
    project: Project, known: Sites, table: pd.DataFrame | Sites
) -> pd.DataFrame | Sites:
    """New sites, ready to be scored. Their positions are read as the known table's are."""
    if not stored_surroundings(project.read()):
        return table
    return enrich_like_project(project, conform(without_surroundings(project, known), table))


def without_surroundings(project: Project, known: Sites) -> Sites:
    """The project's sites with only the columns that new sites must bring."""
    surroundings = stored_surroundings(project.read())
    return _without(known, surroundings.columns) if surroundings else known


def _without(sites: Sites, names: Collection[str]) -> Sites:
    kept = tuple(column for column in sites.columns if column.name not in names)
    return Sites(sites.frame[[column.name for column in kept]], kept, sites.source_notices)
