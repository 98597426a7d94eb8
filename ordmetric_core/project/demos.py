"""The demo tables that ship with Ordmetric."""

import json
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ordmetric_core.resources import ASSETS

if TYPE_CHECKING:
    from ordmetric_core.features.points_of_interest import PointsOfInterest
    from ordmetric_core.project.file import Project
    from ordmetric_core.project.library import Library
    from ordmetric_core.sites.table import Sites

_FOLDER = ASSETS / "demos"


@dataclass(frozen=True)
class Demo:
    """A table with its credit (Markdown) and examples, whose source `marks_note` declares.

    The examples are marks, or else a column of results that ``settings`` names.
    """

    key: str
    title: str
    summary: str
    credit: str
    marks_note: str
    good: tuple[str, ...]
    bad: tuple[str, ...]
    file: str
    roles: dict[str, Any] = field(repr=False, compare=False)
    # The project settings that it opens ranked with.
    settings: dict[str, Any] = field(default_factory=dict, repr=False, compare=False)
    # For a file of points in place of sites: the hexagons' resolution, and the features' recipe.
    hexagons: dict[str, Any] = field(default_factory=dict, repr=False, compare=False)

    @cached_property
    def points(self) -> "PointsOfInterest":
        from ordmetric_core.features.points_of_interest import read_points

        return read_points(_FOLDER / self.file)

    def is_example(self, marks: Collection[str], learned_column: str | None) -> bool:
        """Whether any of the demo's own examples are among those in use."""
        if self.good or self.bad:
            return any(key in marks for key in (*self.good, *self.bad))
        own = self.settings.get("options", {}).values()
        return any(options.get("learn_from") == learned_column for options in own)

    def load(self) -> "Sites":
        # Listing the demos should not have to wait for pandas.
        from ordmetric_core.features.hexagons import cover
        from ordmetric_core.sites.loading import read_sites

        if self.hexagons:
            return cover(self.points.bounds, self.hexagons["resolution"])
        return read_sites(_FOLDER / self.file, **self.roles)

    def open(self, library: "Library", ranked: bool) -> "Project":
        """The demo as a new project, with or without its example marks and settings."""
        from ordmetric_core.features.recipe import Recipe
        from ordmetric_core.project.settings import Settings
        from ordmetric_core.project.surroundings import add_surroundings
        from ordmetric_core.ranking.marks import collect_marks

        sites = self.load()
        marks = collect_marks(sites, self.good, self.bad) if ranked else {}
        settings = Settings.from_stored({"demo": self.key} | (self.settings if ranked else {}))
        project = library.create(self.title, sites, marks, settings)
        if self.hexagons:
            recipe = Recipe.from_settings(self.hexagons["recipe"])
            with library.completing(project):
                add_surroundings(project, self.points, recipe, self.file)
        return project


DEMOS = {
    key: Demo(key=key, **entry | {"good": tuple(entry["good"]), "bad": tuple(entry["bad"])})
    for key, entry in json.loads((_FOLDER / "manifest.json").read_text(encoding="utf-8")).items()
}
