"""A project's settings: their types, and how they are stored as JSON."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass, field, fields, is_dataclass, replace
from typing import Any, Self

from ordmetric_core.evaluation.truth import Options, TruthChoice
from ordmetric_core.features.layer_use import Layer
from ordmetric_core.features.recipe import Recipe
from ordmetric_core.planning.rules import SITE_LISTS, Rules
from ordmetric_core.project.folder import project_name
from ordmetric_core.project.storage.database import decoding
from ordmetric_core.ranking import DEFAULT_METHOD

# The attachment of a layer from release 0.1. Later ones go by a digest.
FIRST_LAYER = "surroundings"
# From old ids to new ones, without those of sites that are gone.
Renaming = Callable[[Iterable[str]], dict[str, str]]


@dataclass(frozen=True)
class SourceTable:
    """A file that the sites came from. It is kept under its digest, to be read in other ways."""

    file: str
    digest: str
    choices: Mapping[str, Any]
    name: str = ""
    kind: str = ""
    matches: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def from_settings(cls, stored: Mapping[str, Any]) -> Self:
        return cls(**{it.name: stored[it.name] for it in fields(cls) if it.name in stored})


@dataclass(frozen=True)
class TypedSite:
    """A new site that the user typed in. ``cells`` holds a number, a level or None by column."""

    name: str
    cells: Mapping[str, float | str | None]


@dataclass(frozen=True)
class Settings:
    """Everything that the user has chosen, beside the marks and the columns' roles.

    Attributes
    ----------
    options : dict
        Each method's options, by its key. They outlast a change of method.
    truth, evidence_top
        What the ranking is judged against, and the N of precision in the top N.
    notes : dict
        By site id. A note belongs to its site, whether that is marked, picked or neither.
    kind : str
        The kind that new good marks get.
    skipped : tuple of str
        The suggested sites that the user does not know.
    kept_features, kept_categories : tuple of str
        Columns that the user keeps although they look like the outcome, or like a scale.
    answered_offers : tuple of str
        Columns of results that the user was offered to learn from, and is not asked about again.
    revisions : dict
        By method, the revision that the project was last ranked with. An absent one is 1.
    derived, derived_from
        The columns that were made from the layers, and a digest of the positions and stores then.
    demo : str
        The key of the demo that the project began as.
    hide_known : bool, optional
        Whether the top list leaves out marked sites. By default it does for hexagons.
    """

    method: str = DEFAULT_METHOD
    options: Options = field(default_factory=dict)
    truth: TruthChoice | None = None
    evidence_top: int | None = None
    shortlist: Rules = field(default_factory=Rules)
    notes: Mapping[str, str] = field(default_factory=dict)
    report_title: str = ""
    report_client: str = ""
    new_sites: tuple[TypedSite, ...] = ()
    kind: str = ""
    skipped: tuple[str, ...] = ()
    kept_features: tuple[str, ...] = ()
    kept_categories: tuple[str, ...] = ()
    answered_offers: tuple[str, ...] = ()
    revisions: Mapping[str, int] = field(default_factory=dict, compare=False)
    tables: tuple[SourceTable, ...] = ()
    layers: tuple[Layer, ...] = ()
    recipe: Recipe = field(default_factory=lambda: Recipe(shares=False))
    derived: tuple[str, ...] = ()
    derived_from: str = ""
    demo: str = ""
    hide_known: bool | None = None

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> Self:
        """Keys that this release does not know are passed over, and absent ones take defaults."""
        with decoding():
            given = {name: it for name, it in _migrated(stored).items() if it is not None}
            return cls(**{name: read(given[name]) for name, read in _READ.items() if name in given})

    def to_stored(self, over: Mapping[str, Any] = {}) -> dict[str, Any]:
        """What was stored before, with only the changes made, so that unknown keys are kept."""
        old, stored = Settings.from_stored(over), _migrated(over)
        for name in _READ:
            if (value := getattr(self, name)) != getattr(old, name):
                stored[name] = _written(value, stored.get(name))
        return stored

    def options_of(self, method: str) -> dict[str, Any]:
        return dict(self.options.get(method, {}))

    def with_options(self, method: str, **values: Any) -> Self:
        return replace(self, options={**self.options, method: self.options_of(method) | values})

    def set_up(self, method: str, options: Mapping[str, Any], rules: Rules) -> Self:
        """With what a scenario holds. Other methods keep their options."""
        return replace(
            self, method=method, options={**self.options, method: options}, shortlist=rules
        )

    def with_present_revisions(self) -> Self:
        """A later release's higher revisions are kept."""
        # The registry imports scikit-learn, which reading a project must not wait for.
        from ordmetric_core.ranking.methods import METHODS

        known = self.revisions
        newer = {key: it.revision for key, it in METHODS.items() if it.revision > known.get(key, 1)}
        return replace(self, revisions={**known, **newer})

    def with_note(self, key: str, text: str) -> Self:
        """An empty text removes the note."""
        notes = {**self.notes, key: text.strip()}
        return replace(self, notes={site: note for site, note in notes.items() if note})

    def renamed(self, renaming: Renaming) -> Self:
        """The settings after the sites' ids have changed. Whatever names a site must be here."""
        rules = self.shortlist
        lists: dict[str, Any] = {n: renaming(getattr(rules, n)).values() for n in SITE_LISTS}
        closed = tuple(renaming(rules.market.closed).values())
        return replace(
            self,
            shortlist=replace(rules, market=replace(rules.market, closed=closed), **lists),
            notes={new: self.notes[old] for old, new in renaming(self.notes).items()},
            skipped=tuple(renaming(self.skipped).values()),
        )


def _migrated(stored: Mapping[str, Any]) -> dict[str, Any]:
    """Release 0.1 kept one file of points, as "surroundings"."""
    settings = dict(stored)
    if old := settings.pop("surroundings", None):
        shown = settings.pop("show_points", True)
        layer = Layer(
            project_name(old["source"]), old["source"], FIRST_LAYER, is_shown=shown is not False
        )
        settings |= {"layers": [asdict(layer)], "recipe": old["recipe"], "derived": old["columns"]}
    return settings


def _texts(stored: Iterable[object]) -> tuple[str, ...]:
    return tuple(map(str, stored))


_READ: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(
        ("method", "report_title", "report_client", "kind", "demo", "derived_from"), str
    ),
    **dict.fromkeys(
        ("skipped", "kept_features", "kept_categories", "answered_offers", "derived"), _texts
    ),
    "revisions": lambda stored: {key: int(number) for key, number in stored.items()},
    "options": lambda stored: {key: {**options} for key, options in stored.items()},
    "truth": TruthChoice.from_settings,
    "evidence_top": int,
    "hide_known": bool,
    "shortlist": Rules.from_settings,
    "notes": lambda stored: {key: str(text) for key, text in stored.items()},
    "new_sites": lambda stored: tuple(TypedSite(it["name"], {**it["cells"]}) for it in stored),
    "tables": lambda stored: tuple(map(SourceTable.from_settings, stored)),
    "layers": lambda stored: tuple(map(Layer.from_settings, stored)),
    "recipe": Recipe.from_settings,
}


def _written(value: Any, before: Any) -> Any:
    if isinstance(value, tuple):
        return [
            asdict(item) if is_dataclass(item) and not isinstance(item, type) else item
            for item in value
        ]
    if isinstance(value, Recipe):
        return asdict(value)
    if not isinstance(value, TruthChoice | Rules):
        return value
    known = {part.name for part in fields(value)}
    unknown = {name: part for name, part in (before or {}).items() if name not in known}
    return unknown | value.to_settings()
