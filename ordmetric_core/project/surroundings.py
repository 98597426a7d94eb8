"""A project's points of interest, and the features that were made from them."""

import hashlib
from dataclasses import replace

from ordmetric_core.features.points_of_interest import PointsOfInterest
from ordmetric_core.features.recipe import Recipe
from ordmetric_core.features.surroundings import enrich_sites
from ordmetric_core.project.file import Project
from ordmetric_core.project.settings import Settings, Surroundings
from ordmetric_core.project.storage.database import decoding
from ordmetric_core.sites.table import Sites

_NAME = "surroundings"


def stored_points(project: Project) -> PointsOfInterest:
    with decoding():
        return PointsOfInterest.from_bytes(project.attachment(_NAME))


def add_surroundings(
    project: Project, points: PointsOfInterest, recipe: Recipe, source: str
) -> None:
    """Add features from these points, in place of any earlier ones, and keep the points."""
    data = points.to_bytes()

    def change(sites: Sites, settings: Settings) -> tuple[Sites, Settings]:
        plain = without_surroundings(sites, settings.surroundings)
        enriched = enrich_sites(plain, points, recipe)
        added = tuple(name for name in enriched.frame.columns if name not in plain.frame.columns)
        record = Surroundings(source, hashlib.sha256(data).hexdigest(), recipe, added)
        return enriched, replace(settings, surroundings=record)

    project.attach(_NAME, data, change)


def remove_surroundings(project: Project) -> None:
    def change(sites: Sites, old: Settings) -> tuple[Sites, Settings]:
        return without_surroundings(sites, old.surroundings), replace(old, surroundings=None)

    project.attach(_NAME, None, change)


def without_surroundings(sites: Sites, surroundings: Surroundings | None) -> Sites:
    """The sites with only the columns that new sites must bring."""
    if surroundings is None:
        return sites
    kept = tuple(column for column in sites.columns if column.name not in surroundings.columns)
    return Sites(sites.frame[[column.name for column in kept]], kept, sites.source_messages)
