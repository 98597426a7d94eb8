"""The demo tables that ship with Ordmetric."""

import json
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ordmetric_core.resources import ASSETS

if TYPE_CHECKING:
    from ordmetric_core.features.layer_use import Layer
    from ordmetric_core.features.layers import LayerData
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
    # What is made of each file of surroundings, and for a demo with no table, its hexagons' size.
    layers: list[dict[str, Any]] = field(default_factory=list, repr=False, compare=False)
    recipe: dict[str, Any] = field(default_factory=dict, repr=False, compare=False)
    hexagons: int = 0

    @cached_property
    def _layers(self) -> "list[tuple[Layer, LayerData]]":
        from ordmetric_core.features.layer_use import Layer
        from ordmetric_core.features.layers import read_layer

        layers = map(Layer.from_settings, self.layers)
        return [(it, read_layer((_FOLDER / it.source).read_bytes(), it.source)) for it in layers]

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
            [(_, data)] = self._layers
            return cover(data.bounds, self.hexagons, [data])
        return read_sites(_FOLDER / self.file, **self.roles)

    def open(self, library: "Library", ranked: bool) -> "Project":
        """The demo as a new project, with or without its example marks and settings."""
        from ordmetric_core.project.settings import Settings
        from ordmetric_core.project.surroundings import with_layers
        from ordmetric_core.ranking.marks import collect_marks

        sites = self.load()
        marks = collect_marks(sites, self.good, self.bad) if ranked else {}
        stored = {"demo": self.key, "recipe": self.recipe or None} | (
            self.settings if ranked else {}
        )
        # Its columns' roles are settled, so a demo asks nothing about them.
        names = [column.name for column in sites.feature_columns]
        settings = Settings.from_stored(stored | {"kept_features": names, "kept_categories": names})
        sites, settings, attachments = with_layers(sites, settings, self._layers)
        return library.create(self.title, sites, marks, settings, attachments)


DEMOS = {
    key: Demo(key=key, **entry | {"good": tuple(entry["good"]), "bad": tuple(entry["bad"])})
    for key, entry in json.loads((_FOLDER / "manifest.json").read_text(encoding="utf-8")).items()
}
