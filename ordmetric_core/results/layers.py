"""A study's layers, and the features that are made from them."""

import functools
import io
import zipfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ordmetric_core.arrays import Mask
from ordmetric_core.errors import InputError
from ordmetric_core.features.coverage import CODES
from ordmetric_core.features.hexagons import named_by_streets
from ordmetric_core.features.layer_reading import read_layer
from ordmetric_core.features.layer_use import Layer
from ordmetric_core.features.layers import LayerData
from ordmetric_core.features.surroundings import Surroundings
from ordmetric_core.history.levels import History
from ordmetric_core.history.status import with_levels
from ordmetric_core.planning.market.inputs import MarketInputs
from ordmetric_core.ranking.target import read_target
from ordmetric_core.reading.files import Source, load_bytes, naming_errors
from ordmetric_core.sites.revision import with_roles_of
from ordmetric_core.sites.table import Sites
from ordmetric_core.spec import Spec
from ordmetric_core.storage.database import damaged, decoding
from ordmetric_core.wording import quoted

# SQLite holds at most a gigabyte in one value.
_MOST_LAYER_BYTES = 900_000_000
LayerSource = Source | pd.DataFrame
LayerLoader = Callable[[Layer], LayerData]


def layer_from(
    source: LayerSource, name: str, choices: Mapping[str, Any], outlines: LayerData | None = None
) -> tuple[str, LayerData]:
    """What to call the source, and what it holds. A DataFrame is read as its file would be."""
    own = {key: value for key, value in choices.items() if key != "groups"}
    if isinstance(source, pd.DataFrame):
        source.to_parquet(file := io.BytesIO(), index=False)
        source = file.getvalue()
    path = name if isinstance(source, bytes) else str(source)
    with naming_errors(path):
        data = load_bytes(source)
    return Path(path).name, read_layer(data, path, own, choices.get("groups"), outlines)


def packed(layer: Layer, data: LayerData) -> bytes:
    if len(content := data.to_bytes()) > _MOST_LAYER_BYTES:
        fact = f"The layer {quoted(layer.name)} is too large to keep in a project."
        raise InputError(fact, "Use a file of a smaller area.", code="over_limit")
    return content


def unpacked(content: bytes) -> LayerData:
    with decoding():
        try:
            return LayerData.from_bytes(content)
        except (zipfile.BadZipFile, pa.ArrowException, OSError) as error:
            raise damaged() from error


def surroundings_for(
    sites: Sites, spec: Spec, load: LayerLoader, stores: Mask | None = None
) -> Surroundings:
    layers: Sequence[tuple[Layer, LayerData]] = [(layer, load(layer)) for layer in spec.layers]
    stores, market = known_stores(sites, spec) if stores is None else stores, spec.feature_market
    if market or spec.recipe.own_stores:
        stores = without_repeats(stores, sites, spec)
    headings = {column.origin: column.name for column in sites.columns if column.origin}
    around = Surroundings(layers, spec.recipe, without_derived(sites), stores, headings=headings)
    if market is None:
        return around
    inputs = functools.cache(lambda: MarketInputs.of(sites, stores, market, around))
    return replace(around, expected_demand=lambda *where: inputs().expected_demand(*where))


def store_features(sites: Sites, spec: Spec, load: LayerLoader, stores: Mask) -> pd.DataFrame:
    """The features that depend on where the stores are, as they would be with these."""
    if not (spec.recipe.own_stores or spec.feature_market):
        return pd.DataFrame()
    around = replace(surroundings_for(sites, spec, load, stores), layers=())
    return around.features(sites.positions, sites.keys)


def with_features(
    sites: Sites,
    spec: Spec,
    load: LayerLoader,
    history: Callable[[Sites], History | None],
    earlier: Sites | None = None,
) -> Sites:
    """The table with the spec's features. They keep the headings and roles that they had."""
    if not spec.makes_features:
        return without_derived(sites)
    if sites.features_version == spec.features_version:
        return sites
    known = [column for column in (earlier or sites).columns if column.origin]
    headings = {column.origin: column.name for column in known}
    enriched = without_derived(sites)
    if found := history(enriched):
        enriched = with_levels(enriched, found)
    if spec.layers or spec.recipe.own_stores:
        around = replace(surroundings_for(enriched, spec, load), headings=headings)
        enriched = named_by_streets(around.enrich(enriched), around.streets)
    enriched = with_roles_of([it for it in known if it.name in enriched.derived], enriched)
    return replace(enriched, features_version=spec.features_version)


def without_derived(sites: Sites) -> Sites:
    """The sites with only the columns that new sites must bring."""
    if not any(column.origin for column in sites.columns):
        return sites
    kept = tuple(column for column in sites.columns if not column.origin)
    notices = tuple(it for it in sites.source_messages if it.code not in CODES)
    frame = sites.frame[[column.name for column in kept]]
    return Sites(frame, kept, notices, shapes=sites.shapes, kept=sites.kept)


def without_repeats(stores: Mask, sites: Sites, spec: Spec) -> Mask:
    """A store with several rows is one outlet."""
    found = stores.copy()
    with suppress(InputError):  # the ranking says why
        if target := read_target(sites, spec.target.options if spec.target else {}):
            found[target.repeats] = False
    return found


def known_stores(sites: Sites, spec: Spec) -> Mask:
    try:
        return spec.stores_in(sites).among(sites)
    except InputError:  # the shortlist says why
        return np.zeros(len(sites), dtype=bool)
