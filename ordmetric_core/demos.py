"""The demo tables that ship with Ordmetric."""

import json
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from ordmetric_core.resources import ASSETS

FOLDER = ASSETS / "demos"


@dataclass(frozen=True)
class Demo:
    """A table with its credit (Markdown) and examples, whose source `marks_note` declares.

    The examples are marks, or else a column of results that ``spec`` names.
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
    # The fields of the spec that it opens ranked with.
    spec: dict[str, Any] = field(default_factory=dict, repr=False, compare=False)
    # What is made of each file of surroundings, and for a demo with no table, its hexagons' size.
    layers: list[dict[str, Any]] = field(default_factory=list, repr=False, compare=False)
    recipe: dict[str, Any] = field(default_factory=dict, repr=False, compare=False)
    hexagons: int = 0
    # The files of its results over time, and of the stores that have closed.
    history: tuple[str, ...] = ()

    def is_example(self, marks: Collection[str], learned_column: str | None) -> bool:
        """Whether any of the demo's own examples are among those in use."""
        if self.good or self.bad:
            return any(key in marks for key in (*self.good, *self.bad))
        if self.history:
            return learned_column is not None
        return self.spec.get("target", {}).get("column") == learned_column


DEMOS = {
    key: Demo(key=key, **entry | {"good": tuple(entry["good"]), "bad": tuple(entry["bad"])})
    for key, entry in json.loads((FOLDER / "manifest.json").read_text(encoding="utf-8")).items()
}
