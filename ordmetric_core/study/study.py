"""The way in for programs, commands and pages."""

import inspect
import json
import secrets
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from types import MappingProxyType
from typing import Any, Self

import pandas as pd

from ordmetric_core.cache import Cache, digest
from ordmetric_core.errors import InputError
from ordmetric_core.features.layer_use import Layer
from ordmetric_core.features.layers import LayerData
from ordmetric_core.geo.systems import NO_MAP
from ordmetric_core.history.choices import HistoryChoices
from ordmetric_core.history.layout import find_layout
from ordmetric_core.history.reading import read_trading
from ordmetric_core.history.status import with_levels
from ordmetric_core.history.trading import Trading
from ordmetric_core.notebook import notebook_view
from ordmetric_core.planning.market.choices import MarketChoices
from ordmetric_core.planning.shortlist import Shortlist
from ordmetric_core.progress import Progress, no_progress
from ordmetric_core.ranking.forecasts import USUAL_LEVEL
from ordmetric_core.ranking.marks import GoodIds, Mark, SiteIds, as_list, collect_marks
from ordmetric_core.ranking.methods import find_method, method_for
from ordmetric_core.ranking.order import free_name
from ordmetric_core.ranking.target import TargetChoice, read_target
from ordmetric_core.reading.files import Source, load_bytes, naming_errors, source_name
from ordmetric_core.reporting.documents import write_deliverable
from ordmetric_core.results.layers import LayerSource, layer_from, packed, without_derived
from ordmetric_core.results.results import Sources, StudyResults
from ordmetric_core.sites.describing import describe_sites
from ordmetric_core.sites.ids import by_id
from ordmetric_core.sites.loading import read_sites, sites_from
from ordmetric_core.sites.revision import with_saved_roles
from ordmetric_core.sites.table import Sites
from ordmetric_core.spec import Remembered, Spec
from ordmetric_core.spec_part import check_names
from ordmetric_core.storage.folder import project_name
from ordmetric_core.storage.project import Project
from ordmetric_core.storage.scenarios import Scenario, encoded, list_scenarios
from ordmetric_core.storage.site_references import renamed, renaming_of
from ordmetric_core.storage.state import ProjectState
from ordmetric_core.study import choosing
from ordmetric_core.study.assets import checked_asset
from ordmetric_core.study.cities import travelling
from ordmetric_core.study.combining import combine
from ordmetric_core.study.files import SiteFile, fitted_schema, keeping, read_file, read_new_sites
from ordmetric_core.study.histories import (
    CORRECTIONS,
    LAYOUT,
    corrected,
    history_choices,
    learning_from,
    read_history,
    sites_in,
)
from ordmetric_core.study.improvements import improvement_notices
from ordmetric_core.wording import counted, quoted, unknown_column

_READING = [name for name in inspect.signature(read_sites).parameters if name != "source"]
_DESCRIBING = ["id", "lat", "lon", "features", "ordinal", "outcome", "crs", "roles", "missing"]


@dataclass(frozen=True, eq=False, repr=False, init=False)
class Study(StudyResults):
    """Sites, marks and a spec, with the results that follow from them. It never changes.

    Parameters
    ----------
    sites : path, DataFrame, GeoDataFrame or Sites
    name : str
        What deliverables call the study, by default the file's name.
    **choices
        The roles of :func:`rank_sites` and, for a path, the other arguments of :func:`read_sites`.

    Examples
    --------
    >>> shops = pd.DataFrame({"id": list("abcde"), "footfall": [90, 10, 70, 30, 50]})
    >>> Study(shops).with_marks(good=["a"], bad=["b"]).shortlist(2).table.index.tolist()
    ['a', 'c']
    """

    def __init__(
        self, sites: Source | pd.DataFrame | Sites, *, name: str | None = None, **choices: Any
    ) -> None:
        check_names(choices, _READING if isinstance(sites, str | PathLike | bytes) else _DESCRIBING)
        choices = {key: value for key, value in choices.items() if value is not None}
        if isinstance(sites, str | PathLike | bytes):
            made = self.of_files([read_file(sites, choices)])
        elif isinstance(sites, Sites):
            made = self.of_files([], describe_sites(sites, **choices))
        else:
            made = self.of_files(
                [], describe_sites(sites, crs=choices.pop("crs", NO_MAP), **choices)
            )
        vars(self).update(vars(made), name=name or made.name)

    @classmethod
    def of_files(cls, files: Sequence[SiteFile], sites: Sites | None = None) -> Self:
        """``sites`` stands in for what the files hold together."""
        table = combine(files) if sites is None else sites
        # Features that came with the table are the user's own.
        table = replace(table, columns=tuple(replace(it, origin=()) for it in table.columns))
        spec, attachments = keeping(files, Spec()) if files else (Spec(), {})
        spec = spec.changed(kept_features=sorted(table.kept))
        name = project_name(Path(files[0].name).name) if files else "Sites"
        sources = Sources(secrets.token_hex(8), lambda: table, attachments.__getitem__)
        return cls._of(
            name=name, marks=MappingProxyType({}), spec=spec, sources=sources, cache=Cache()
        )

    @classmethod
    def of_project(cls, project: Project, state: ProjectState, cache: Cache | None = None) -> Self:
        """It reads the file's large parts when it first needs them."""
        version = digest(state.table_digest, state.columns, state.features_version)
        sources = Sources(version, project.load_sites, project.attachment)
        parts = {"name": state.name, "marks": state.marks, "spec": state.spec}
        return cls._of(**parts, sources=sources, cache=cache or Cache())

    @classmethod
    def open(cls, path: str | PathLike[str]) -> Self:
        """A saved project as it stands now. The file is not changed."""
        project = Project(Path(path).expanduser())
        project.check()
        state, sites = project.read(), project.load_sites()
        held = {name: project.attachment(name) for name in state.spec.attachments}
        study = cls.of_project(project, state)
        sources = replace(study.sources, load_sites=lambda: sites, read=held.__getitem__)
        scenarios = tuple(list_scenarios(project))
        return study._changed(
            marks=MappingProxyType(state.marks),
            sources=replace(sources, scenarios=scenarios, remembered=state.remembered),
            opening_messages=tuple(improvement_notices(state, scenarios)),
        )

    def save(self, path: str | PathLike[str]) -> None:
        """Write a new project file, which the dashboard opens. It never replaces a file."""
        spec, sources = self.spec, self.sources
        attachments = {it.attachment: self._packed(it) for it in spec.layers}
        attachments |= {it.attachment: sources.read(it.attachment) for it in spec.kept_tables}
        assets = filter(None, (spec.delivery.logo, spec.delivery.template))
        attachments |= {name: sources.read(name) for name in assets}
        if self.history and (name := self.history.choices.attachment):
            attachments[name] = self.history.trading.to_bytes()
        attachments["scenarios"] = json.dumps(list(map(encoded, sources.scenarios))).encode()
        path = Path(path).expanduser()
        Project.create(
            path, self.name, self.sites, self.marks, spec, attachments, sources.remembered
        )

    def _packed(self, layer: Layer) -> bytes:
        data = self.sources.layers.get(layer.attachment)
        return packed(layer, data) if data else self.sources.read(layer.attachment)

    def with_spec(self, spec: Spec) -> Self:
        return self._changed(spec=spec)

    def remembering(self, remembered: Remembered) -> Self:
        return self._changed(sources=replace(self.sources, remembered=remembered))

    def with_settings(self, **changes: Any) -> Self:
        """Change fields of the spec, such as ``title`` or ``recipe``."""
        return self.with_spec(self.spec.changed(**changes))

    def with_marks(self, good: GoodIds = (), bad: SiteIds = (), neutral: SiteIds = ()) -> Self:
        """Use these marks, in place of any earlier ones. Known results still count."""
        return self._with_marks(collect_marks(self._table, good, bad, neutral))

    def _with_marks(self, marks: Mapping[str, Mark]) -> Self:
        return self._changed(marks=MappingProxyType(dict(marks)))

    def learn_from(
        self, column: str, classes: Iterable[object] | None = None, higher_is_better: bool = True
    ) -> Self:
        """Learn from a column of results. If only some sites have one, those are the stores."""
        given = {"learn_from": column, "classes": as_list(classes) or None}
        method_for(self.spec.method, given)
        target = read_target(self._table, given)
        assert target
        choice = TargetChoice(target.column, target.classes, higher_is_better)
        return self.with_spec(learning_from(choice, self._table, self.spec))

    def with_history(
        self,
        table: Source | pd.DataFrame,
        id: str | None = None,
        period: str | Sequence[str] | None = None,
        result: str | None = None,
        months: str | None = None,
        **choices: Any,
    ) -> Self:
        """Learn from the stores' results over time. Sites with none are the candidates.

        The table has a row for each store and period, or a column for each period. ``months`` names
        a column of the months traded in the period. Columns that are not named are guessed.
        """
        check_names(choices, [*_READING, "opened", *CORRECTIONS])
        named = {"id": id, "period": period, "result": result, "months": months}
        name, layout, trading = read_history(table, choices | named)
        found = history_choices(name, layout, self._table)
        method_for(self.spec.method, {"learn_from": found.column})
        return self.with_trading(corrected(found, choices), trading)

    @classmethod
    def of_history(cls, file: SiteFile, **choices: Any) -> Self:
        """From one table that holds the sites' features beside their results over time."""
        frame = file.table.frame
        layout = find_layout(frame, **{it: choices[it] for it in LAYOUT if choices.get(it)})
        trading = read_trading(frame, layout)
        table = replace(file.table, frame=sites_in(frame, layout, trading))
        sites = sites_from(table, file.schema.changed(id=layout.id, outcome=None))
        if not (sites.feature_columns or sites.has_positions):
            fact = "The history says nothing about the sites, such as their features or positions."
            hint = "Open a table of the sites first, and add this one as its history."
            raise InputError(fact, hint, code="history_without_sites")
        study = cls.of_files([], sites)._changed(name=project_name(Path(file.name).name))
        found = history_choices(Path(file.name).name, layout, sites)
        return study.with_trading(corrected(found, choices), trading)

    def with_trading(self, choices: HistoryChoices, trading: Trading) -> Self:
        sources = replace(self.sources, history=(choices.attachment, trading))
        study = self._changed(spec=self.spec.with_history(choices), sources=sources)
        history = study.history_of(self._table)
        assert history
        with_levels(without_derived(self._table), history)
        return study

    def with_method(self, method: str, **options: Any) -> Self:
        """Rank by the method with this key, and these of its options."""
        check_names(options, [option.key for option in find_method(method).options])
        return self.with_spec(self.spec.with_options(method, **options).changed(method=method))

    def with_stores(self, ids: SiteIds = (), where: str | None = None) -> Self:
        """Name the existing stores. A condition takes the place of "has a result"."""
        stores = choosing.chosen_stores(self._table, self.spec.stores, ids, where)
        return self.with_settings(stores=stores)

    def with_layer(
        self,
        source: LayerSource,
        *,
        sum: Iterable[str] | None = None,
        mean: Iterable[str] | None = None,
        value: Iterable[str] | None = None,
        count: bool | None = None,
        name: str | None = None,
        **choices: Any,
    ) -> Self:
        """Add features from points, areas or streets. If no column is named, they are guessed.

        A table of figures with no positions joins the last layer of areas, on the areas' codes.
        """
        check_names(choices, [*_READING, "category", "groups"])
        before, outlines = self.last_areas()
        file, data = layer_from(source, name or "layer", choices, outlines)
        layer = Layer.guessed(name or self.free_layer_name(project_name(file)), file, data.amounts)
        if (sum, mean, value) != (None, None, None):
            sums, means, values = map(as_list, (sum, mean, value))
            layer = layer.changed(sums=sums, means=means, values=values, counts=False)
        if before and data.joins(outlines):
            layer = layer.after(before)
        return self.with_layer_data(layer if count is None else layer.changed(counts=count), data)

    def with_city(
        self,
        candidates: Source | pd.DataFrame | None = None,
        layers: Iterable[LayerSource] = (),
        hexagons: int | None = None,
    ) -> Self:
        """Add another city's candidates, or else hexagons of this resolution over its first layer.

        Each of its ``layers`` extends the study's like one. Position is left out of the ranking,
        and a notice says whether that holds with whole towns held out.
        """
        # It builds on this class.
        from ordmetric_core.study.revising import with_city

        if isinstance(candidates, pd.DataFrame):
            candidates = candidates.to_csv(index=False).encode()
        file = (
            None if candidates is None else read_file(candidates, {"earlier": fitted_schema(self)})
        )
        sources = [layers] if isinstance(layers, str | PathLike | pd.DataFrame) else layers
        revision = with_city(self, file, [layer_from(it, "layer", {}) for it in sources], hexagons)
        renaming = renaming_of(self.sites, revision.sites, revision.rows)
        spec, held = keeping(
            revision.files, Spec.from_stored(renamed(self.spec.to_stored(), renaming))
        )
        added = {layer.attachment: data for layer, data in revision.layers}
        study = self._reading(
            held,
            version=secrets.token_hex(8),
            load_sites=lambda: revision.sites,
            layers={**self.sources.layers, **added},
        )
        spec = travelling(
            spec.with_layers([*spec.layers, *(layer for layer, _ in revision.layers)])
        )
        marks = {new: self.marks[old] for old, new in renaming(self.marks).items()}
        return study.with_spec(spec)._with_marks(marks)

    def last_areas(self) -> tuple[Layer, LayerData] | tuple[None, None]:
        for layer in reversed(self.spec.layers):
            if not layer.is_catchments and (data := self.layer_data(layer)).areas is not None:
                return layer, data
        return None, None

    def free_layer_name(self, name: str) -> str:
        taken = [layer.name for layer in self.spec.layers]
        return f"{name} {len(taken) + 1}" if name in taken else name

    def market_layer(self, use: str, file: str) -> Layer:
        """For a file that is given to the market alone. It makes no features."""
        return Layer(self.free_layer_name(use), file, counts=False)

    def with_market(
        self,
        demand: str | Iterable[str] | Mapping[str, float],
        competitors: LayerSource | None = None,
        *,
        visits: LayerSource | None = None,
        crs: str | None = None,
        **choices: Any,
    ) -> Self:
        """Share the ``demand`` among stores, rivals and picks: a layer's column, or several.

        A dict gives each its weight. ``competitors`` and ``visits`` are layers' names or sources.
        """
        amounts = {layer.name: self.layer_data(layer).amounts for layer in self.spec.layers}
        study, parts = self, choosing.demand_parts(amounts, demand)
        layers: dict[str, Any] = {}
        for use, source in (("competitors", competitors), ("visits", visits)):
            if isinstance(source, str) and source in amounts:
                layers[use] = source
            elif source is not None:
                file, data = layer_from(source, use, {"crs": crs})
                layer = study.market_layer(use, file)
                study, layers[use] = study.with_layer_data(layer, data), layer.name
        choices = choosing.with_lengths(choices, ("reach", "cover"), choices.get("travel", ""))
        choices["share"] = choosing.typed_share(self._table, choices.get("share") or 0)
        return study.with_settings(market=MarketChoices(**(choices | layers)).with_demand(parts))

    def with_costs(self, margin: float | str, **costs: Any) -> Self:
        """Price the plan. Each of the ``margin`` and the ``costs`` is a number or a column.

        They are ``yearly``, ``investment``, ``closing``, the ``horizon`` in years and the
        ``discount`` rate. A ``ramp`` gives a new store's first years as shares of its level.
        """
        return self.with_settings(
            costs=choosing.chosen_costs(self.sites, {"margin": margin} | costs)
        )

    def with_shortlist(
        self,
        count: int | None = None,
        *,
        close: SiteIds | int = None,
        move: Mapping[Any, Any] | None = None,
        **rules: Any,
    ) -> Self:
        """Set the plan that deliverables show. For profit, the numbers are upper limits.

        ``close`` names stores, or is a number for the search. ``move`` maps stores to sites.
        """
        spec = choosing.chosen_plan(self.sites, self.spec, count, close, move, rules)
        for key in (
            (*spec.market.closed, *spec.market.moves) if spec.market != self.spec.market else ()
        ):
            if not self.is_store[self.sites.rows([key])[0]]:
                fact = f"{quoted(key)} cannot close or move, as it is no existing store."
                raise InputError(fact, "Name it among the stores too.", code="not_a_store")
        return self.with_spec(spec)

    def with_delivery(
        self, logo: Source | None = None, template: Source | None = None, **choices: Any
    ) -> Self:
        """Word and shape the deliverables. ``logo`` is a picture, and ``template`` a deck.

        ``labels`` and ``units`` go by column, and add to those given before.
        """
        old, held = self.spec.delivery, {}
        for kind, source in (("logo", logo), ("template", template)):
            if source is not None:
                with naming_errors(source_name(source, None)):
                    choices[kind], held[choices[kind]] = checked_asset(kind, load_bytes(source))
        of_layers = [name for it in self.spec.layers for name in self.layer_data(it).table.columns]
        known = [*self.sites.frame.columns, *of_layers]
        for part in choices.keys() & {"labels", "units"}:
            for name in choices[part].keys() - set(known):
                raise unknown_column(name, known)
            choices[part] = getattr(old, part) | choices[part]
        choices |= {
            part: as_list(choices[part]) for part in choices.keys() & {"sections", "include"}
        }
        study = self._reading(held).with_settings(delivery=choices)
        if choices.get("shade") and not study.shading:
            raise unknown_column(choices["shade"], of_layers)
        return study

    def _reading(self, held: Mapping[str, bytes], **sources: Any) -> Self:
        """With these attachments too."""
        earlier = self.sources.read

        def read(name: str) -> bytes:
            return held[name] if name in held else earlier(name)

        return self._changed(sources=replace(self.sources, read=read, **sources))

    def with_scenario(self, scenario: Scenario) -> Self:
        """The present table under a scenario's marks, roles, method and rules."""
        study = self._with_marks(scenario.marks)._changed(
            name=f"{self.name} ({scenario.name})",
            spec=self.spec.with_scenario(scenario.spec),
            opening_messages=(*self.opening_messages, *scenario.lacking(self.sites)),
        )
        sites = with_saved_roles(scenario.columns, self.sites)
        if sites.columns == self.sites.columns and study.ranker_version() == self.ranker_version():
            return study
        # A cache of its own, or it would push the present ranking's work out.
        version = digest(self.sites_version, sites.columns)
        sources = replace(self.sources, version=version, load_sites=lambda: sites)
        return study._changed(sources=sources, cache=Cache())

    def forecast(self, year: int | None = None, level: float = USUAL_LEVEL) -> pd.DataFrame:
        """As ``ranking.forecast``. With a history, for a new store in the last year's money.

        ``year`` is 1 for its first full year of trading, and None once it has settled.
        """
        return self.ranking.forecast(level=level, year=year)

    def ramp(self) -> pd.DataFrame:
        """Each year's ``share`` of a new store's settled level, and that over an old one's."""
        self.require_history()
        growth = self.ranking.require_forecasts().growth
        assert growth
        return growth.table

    def backtest(self) -> pd.DataFrame:
        """Each past opening's first full year, as forecast beforehand and its ``actual``."""
        return self.past_openings().table.copy()

    def performance(self) -> pd.DataFrame:
        """Each store's ``level``, what is ``expected`` of its place without it, and the ``gap``."""
        table = self.store_performance
        return table.set_axis(self.sites.ids[table.index])

    def transfers(self) -> pd.DataFrame:
        """What own stores nearby lost to past openings and gained from closures, by distance."""
        self.require_history()
        assert self.measured_transfers
        return self.measured_transfers.table.copy()

    def score(self, new_sites: Source | pd.DataFrame | Sites) -> pd.DataFrame:
        """A table of new sites by id, with the layers' features, rank, score and forecasts."""
        if isinstance(new_sites, str | PathLike | bytes):
            new_sites = read_new_sites(self, new_sites, {})
        scored = self.score_new(new_sites)
        found = {} if scored.forecast is None else dict(scored.forecast)
        named = {free_name(scored.sites, name): cells for name, cells in found.items()}
        return by_id(scored.table.assign(**named), scored.sites.ids)

    def shortlist(self, count: int | None = None, **rules: Any) -> Shortlist:
        """The plan under the rules of :meth:`with_shortlist`, by default the study's own."""
        study = self.with_shortlist(count, **rules)
        study = self if study.spec == self.spec else study
        if not (study.spec.rules.is_searched or study.spec.market):
            fact = "The shortlist has no places."
            raise InputError(fact, "Ask for 1 or more sites.", code="bad_shortlist_count")
        return study.plan

    def closures(self) -> pd.DataFrame:
        """For each store if it alone closed: its ``sales``, and what is ``kept`` and ``lost``."""
        return self.each_closure.set_axis(self.sites.ids[self.each_closure.index])

    def export(
        self, path: str | PathLike[str], all_sites: bool = False, progress: Progress = no_progress
    ) -> None:
        """Write a list, the report, the deck, the map or the figures, as the path's ending says.

        With a shortlist, a list holds only its picks, unless ``all_sites``.
        """
        write_deliverable(self, Path(path).expanduser(), all_sites, progress)

    def __repr__(self) -> str:
        parts = [counted(len(self._table), "site"), counted(len(self.marks), "mark")]
        parts += [f"learns from {quoted(self.spec.target.column)}"] if self.spec.target else []
        return f"<Study {quoted(self.name)}: {', '.join(parts)}>"

    def _repr_html_(self) -> str:
        if not self.can_rank():
            return notebook_view(repr(self), self.sites.frame, self.notices)
        return notebook_view(repr(self), (self.picks or self.ranking).table, self.notices)
