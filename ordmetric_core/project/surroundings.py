"""A project's layers, and the features that were made from them."""

import functools
import hashlib
import zipfile
from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np
import pyarrow as pa

from ordmetric_core.arrays import Mask
from ordmetric_core.cache import Cache
from ordmetric_core.errors import InputError
from ordmetric_core.features.coverage import CODES
from ordmetric_core.features.layer_use import Layer
from ordmetric_core.features.layers import LayerData
from ordmetric_core.features.surroundings import Layers, Surroundings
from ordmetric_core.planning.market.choices import MarketChoices
from ordmetric_core.planning.market.setting import Setting
from ordmetric_core.project.file import Project
from ordmetric_core.project.settings import FIRST_LAYER, Settings
from ordmetric_core.project.storage.database import damaged, decoding
from ordmetric_core.sites.revision import with_roles_of
from ordmetric_core.sites.table import Sites
from ordmetric_core.wording import quoted

# SQLite holds at most a gigabyte in one value.
_MOST_LAYER_BYTES = 900_000_000
LayerLoader = Callable[[Layer], LayerData]


def stored_layer(project: Project, cache: Cache, layer: Layer) -> LayerData:
    def load() -> LayerData:
        with decoding():
            try:
                return LayerData.from_bytes(project.attachment(layer.digest))
            except (zipfile.BadZipFile, pa.ArrowException, OSError) as error:
                raise damaged() from error

    key = (project.path, layer.digest) if layer.digest == FIRST_LAYER else layer.digest
    return cache.get("layers", (None, key), load, "Opening a layer…", most=8)


def packed(layer: Layer, data: LayerData) -> tuple[Layer, dict[str, bytes]]:
    """The layer under its digest, and its attachment."""
    if len(content := data.to_bytes()) > _MOST_LAYER_BYTES:
        fact = f"The layer {quoted(layer.name)} is too large to keep in a project."
        raise InputError(fact, "Use a file of a smaller area.", code="over_limit")
    digest = f"layer {hashlib.sha256(content).hexdigest()}"
    return replace(layer, digest=digest), {digest: content}


def surroundings_for(sites: Sites, settings: Settings, load: LayerLoader) -> Surroundings:
    layers = [(layer, load(layer)) for layer in settings.layers]
    plain = without_derived(sites, settings)
    stores, market = known_stores(sites, settings), _feature_market(settings)
    around = Surroundings(layers, settings.recipe, plain, stores)
    if market is None:
        return around
    setting = functools.cache(lambda: Setting.of(sites, stores, market, around))
    return replace(around, expected_demand=lambda *where: setting().expected_demand(*where))


def feature_inputs(settings: Settings) -> tuple[object, ...]:
    """The settings that features depend on, beside layers and recipe."""
    rules, market = settings.shortlist, _feature_market(settings)
    uses_stores = settings.recipe.own_stores or market
    return (rules.stores, rules.store_condition, market) if uses_stores else ()


def _feature_market(settings: Settings) -> MarketChoices | None:
    """Today's market, if expected demand is a feature."""
    market = replace(settings.shortlist.market, closed=(), added=(), visits="", visit_count="")
    return market if market and settings.recipe.expected_demand else None


def derived(
    sites: Sites, settings: Settings, load: LayerLoader, roles: Sites | None = None
) -> tuple[Sites, Settings]:
    """The table with its features made anew. They keep the roles that they have in `roles`."""
    plain = without_derived(sites, settings)
    enriched = surroundings_for(sites, settings, load).enrich(plain)
    added = tuple(enriched.frame.columns[len(plain.columns) :])
    enriched = with_roles_of([it for it in (roles or sites).columns if it.name in added], enriched)
    return enriched, replace(settings, derived=added, derived_from=_inputs(enriched, settings))


def with_layers(
    sites: Sites, settings: Settings, layers: Layers
) -> tuple[Sites, Settings, dict[str, bytes]]:
    """What a new project with these layers is made from."""
    if not (layers or settings.recipe.own_stores):
        return sites, settings, {}
    packs = [packed(*pair) for pair in layers]
    data = {layer: pair[1] for (layer, _), pair in zip(packs, layers, strict=True)}
    attachments = {digest: content for _, it in packs for digest, content in it.items()}
    return *derived(sites, replace(settings, layers=tuple(data)), data.__getitem__), attachments


def change_layers(
    project: Project,
    cache: Cache,
    change: Callable[[Settings], Settings],
    new: tuple[Layer, LayerData] | None = None,
) -> None:
    """Change the layers or the recipe, and make the features anew.

    A `new` layer takes the place of any of the same name.
    """
    layer, attachments = packed(*new) if new else (None, {})

    def load(wanted: Layer) -> LayerData:
        return new[1] if new and wanted == layer else stored_layer(project, cache, wanted)

    def remake(sites: Sites, old: Settings) -> tuple[Sites, Settings, Mapping[str, bytes | None]]:
        settings = change(old)
        if layer:
            by_name = {it.name: it for it in (*settings.layers, layer)}
            settings = replace(settings, layers=tuple(by_name.values()))
        if not any(load(it).streets for it in settings.layers) and settings.layers != old.layers:
            recipe = (
                replace(settings.recipe, walks=(), drives=(), nearest=True)
                if settings.recipe.walks or settings.recipe.drives
                else settings.recipe
            )
            settings = replace(settings, recipe=recipe)
        rules = settings.shortlist.with_layers([it.name for it in settings.layers])
        settings = replace(settings, shortlist=rules)
        gone = {it.digest for it in old.layers} - {it.digest for it in settings.layers}
        return *derived(sites, settings, load), {**dict.fromkeys(gone), **attachments}

    project.attach(remake)


def are_outdated(sites: Sites, settings: Settings) -> bool:
    """Whether positions or stores have changed since the features were made."""
    return bool(settings.derived) and settings.derived_from not in ("", _inputs(sites, settings))


def without_derived(sites: Sites, settings: Settings) -> Sites:
    """The sites with only the columns that new sites must bring."""
    if not settings.derived:
        return sites
    kept = tuple(column for column in sites.columns if column.name not in settings.derived)
    notices = tuple(it for it in sites.source_messages if it.code not in CODES)
    return Sites(sites.frame[[column.name for column in kept]], kept, notices)


def known_stores(sites: Sites, settings: Settings) -> Mask:
    try:
        return settings.shortlist.existing_stores(sites)
    except InputError:  # the shortlist says why
        return np.zeros(len(sites), dtype=bool)


def _inputs(sites: Sites, settings: Settings) -> str:
    stores = known_stores(sites, settings).tobytes() if feature_inputs(settings) else b""
    if market := _feature_market(settings):
        stores += repr(market).encode()
    return hashlib.sha256(sites.positions.tobytes() + stores).hexdigest()[:16]
