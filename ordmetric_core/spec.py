"""The spec: everything that the user has chosen, beside the marks and the columns' roles."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

from pydantic import Field

from ordmetric_core.cache import digest
from ordmetric_core.delivery import Delivery
from ordmetric_core.evaluation.truth import TruthChoice
from ordmetric_core.features.layer_use import Layer
from ordmetric_core.features.recipe import Recipe
from ordmetric_core.history.choices import HistoryChoices
from ordmetric_core.planning.costs import Costs
from ordmetric_core.planning.market.choices import LAYER_COLUMNS, MarketChoices
from ordmetric_core.planning.rules import Rules, Stores
from ordmetric_core.ranking import DEFAULT_METHOD
from ordmetric_core.ranking.target import TargetChoice
from ordmetric_core.reading.schema import Schema
from ordmetric_core.sites.conditions import Check, Condition
from ordmetric_core.sites.table import Sites
from ordmetric_core.spec_part import SpecPart

# The attachments whose names start with this are the user's files.
FILE_PREFIX = "file "


class SourceTable(SpecPart):
    """A file that the sites came from. It is kept under its digest, to be read in other ways.

    One that is too large to keep has no digest, and ``reading`` is then for its revisions.
    """

    file: str
    digest: str
    reading: Schema
    name: str = ""
    kind: str = ""
    matches: dict[str, str] = Field(default_factory=dict)

    @property
    def attachment(self) -> str:
        return FILE_PREFIX + self.digest


class TypedSite(SpecPart):
    """A new site that the user typed in. ``cells`` holds a number, a level or None by column."""

    name: str
    cells: dict[str, float | str | None]


class Spec(SpecPart):
    """
    Attributes
    ----------
    options : dict
        Each method's own options, by its key. They outlast a change of method.
    truth, evidence_top
        What the ranking is judged against, and the N of precision in the top N.
    notes : dict
        By site id. A note belongs to its site, whether that is marked, picked or neither.
    kept_features : tuple of str
        Columns that the user keeps although they look like the outcome.
    hide_marked : bool, optional
        Whether the top list leaves out marked sites. By default it does for hexagons.
    demo : str
        The key of the demo that the study began as.
    has_new_city : bool
        Whether candidates lie in a city with no store, so that the ranking must travel.
    """

    target: TargetChoice | None = None
    stores: Stores = Stores()
    layers: tuple[Layer, ...] = ()
    recipe: Recipe = Recipe()
    history: HistoryChoices | None = None
    market: MarketChoices = MarketChoices()
    method: str = DEFAULT_METHOD
    options: dict[str, dict[str, Any]] = Field(default_factory=dict)
    rules: Rules = Rules()
    truth: TruthChoice | None = None
    evidence_top: int | None = None
    notes: dict[str, str] = Field(default_factory=dict)
    title: str = ""
    client: str = ""
    new_sites: tuple[TypedSite, ...] = ()
    kept_features: tuple[str, ...] = ()
    hide_marked: bool | None = None
    tables: tuple[SourceTable, ...] = ()
    demo: str = ""
    costs: Costs | None = None
    has_new_city: bool = False
    delivery: Delivery = Delivery()

    def options_of(self, method: str) -> dict[str, Any]:
        return dict(self.options.get(method, {}))

    def with_options(self, method: str, **values: Any) -> Self:
        options = {**self.options, method: self.options_of(method) | values}
        return self.changed(options={key: own for key, own in options.items() if own})

    def with_note(self, key: str, text: str) -> Self:
        """An empty text removes the note."""
        notes = {**self.notes, key: text.strip()}
        return self.changed(notes={site: note for site, note in notes.items() if note})

    @property
    def statuses(self) -> dict[str, tuple[str, ...]]:
        """The ids in each of the lists of which a site is in one at most."""
        return {"pins": self.rules.pins, "vetoes": self.rules.vetoes, "stores": self.stores.ids}

    def with_status(self, keys: Sequence[str], name: str | None) -> Self:
        """These sites in one of the ``statuses``, or with None, in none.

        An existing store is no candidate, so a pin or a veto passes it over.
        """
        moved = set(keys) - set(self.stores.ids if name in ("pins", "vetoes") else ())
        lists = {
            status: [key for key in ids if key not in moved]
            for status, ids in self.statuses.items()
        }
        if name:
            lists[name] += [key for key in keys if key in moved]
        return self.changed(stores={"ids": lists.pop("stores")}, rules=lists)

    def stores_in(self, sites: Sites) -> Stores:
        """Where only some sites have a result, those are the stores, unless a condition says."""
        stores, column = self.stores, self.target.column if self.target else None
        if stores.condition or not stores.from_results or column not in sites.frame.columns:
            return stores
        has_result = Condition(str(column), Check.FILLED)
        return stores if has_result.holds(sites).all() else stores.changed(condition=has_result)

    def with_history(self, history: HistoryChoices | None) -> Self:
        """Learning from its levels. Without it, they are no longer learned from."""
        target = self.target
        if history:
            target = TargetChoice(history.column)
        elif target and self.history and target.column == self.history.column:
            target = None
        return self.changed(history=history, target=target)

    def with_layers(self, layers: Iterable[Layer]) -> Self:
        """With these layers alone. Of two with one name, the later takes the earlier's place."""
        by_name = {layer.name: layer for layer in layers}
        gone = {
            part: ""
            for use, column in LAYER_COLUMNS.items()
            if getattr(self.market, use) not in by_name
            for part in (use, column)
        }
        parts = [part for part in self.market.demand_parts if part.layer in by_name]
        market = self.market.changed(**gone).with_demand(parts)
        rules: dict[str, Any] = {} if market else {"closures": 0}
        rules |= {"aim": "score"} if self.rules.needs_market and not market else {}
        return self.changed(layers=tuple(by_name.values()), market=market, rules=rules)

    @property
    def shown_notes(self) -> dict[str, str]:
        """Those that go to the client."""
        return self.notes if self.delivery.includes("notes") else {}

    @property
    def has_plan(self) -> bool:
        return self.rules.is_searched or self.market.changes_something

    @property
    def attachments(self) -> list[str]:
        return [
            *(layer.attachment for layer in self.layers),
            *(table.attachment for table in self.kept_tables),
            *filter(None, (self.delivery.logo, self.delivery.template)),
            *([self.history.attachment] if self.history and self.history.attachment else []),
        ]

    @property
    def kept_tables(self) -> list[SourceTable]:
        return [table for table in self.tables if table.digest]

    @property
    def makes_features(self) -> bool:
        return bool(self.layers or self.recipe.own_stores or self.history)

    @property
    def feature_market(self) -> MarketChoices | None:
        """Today's market, if expected demand is a feature."""
        if not (self.market and self.recipe.expected_demand):
            return None
        unused = {"closed": (), "added": (), "moves": {}, "share": 0.0}
        return self.market.changed(visits="", visit_count="", **unused)

    @property
    def features_version(self) -> str:
        """Changes whenever the columns from layers and from the history would."""
        if not self.makes_features:
            return ""
        layers = [layer.model_dump(exclude={"is_shown", "is_register"}) for layer in self.layers]
        uses_stores = self.recipe.own_stores or self.feature_market
        stores = (self.stores, self.target and self.target.column) if uses_stores else None
        return digest(layers, self.recipe, self.feature_market, stores, self.history)

    def with_scenario(self, other: "Spec") -> Self:
        """With what a scenario holds of the other spec. Other methods keep their options."""
        options = {**self.options, other.method: other.options_of(other.method)}
        parts = {
            name: getattr(other, name).model_copy(update=getattr(self, name).model_extra)
            for name in ("stores", "market", "rules")
        }
        options = {key: own for key, own in options.items() if own}
        chosen = {"target": other.target, "method": other.method, "costs": other.costs}
        return self.changed(options=options, **chosen, **parts)


# Its key among the methods' revisions.
MARKET_MODEL = "market model"


class Remembered(SpecPart):
    """What pages merely remember. No result depends on it, and Undo passes it over.

    Attributes
    ----------
    kind : str
        The kind that new good marks get.
    skipped : tuple of str
        The suggested sites that the user does not know.
    kept_categories, answered_offers : tuple of str
        Columns that look like a scale or like results, and are not asked about again.
    revisions : dict
        By method, the revision that the project was last ranked with. An absent one is 1.
    """

    kind: str = ""
    skipped: tuple[str, ...] = ()
    kept_categories: tuple[str, ...] = ()
    answered_offers: tuple[str, ...] = ()
    revisions: dict[str, int] = Field(default_factory=dict)

    @property
    def present_revisions(self) -> Mapping[str, int]:
        """A later release's higher revisions are kept."""
        # The registry imports scikit-learn, which reading a project must not wait for.
        from ordmetric_core.ranking.methods import METHODS

        present = {key: method.revision for key, method in METHODS.items()} | {MARKET_MODEL: 2}
        return self.revisions | {
            key: revision
            for key, revision in present.items()
            if revision > self.revisions.get(key, 1)
        }
