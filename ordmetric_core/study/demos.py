"""A demo as a study."""

import pandas as pd

from ordmetric_core.demos import FOLDER, Demo
from ordmetric_core.features.hexagons import cover
from ordmetric_core.features.layer_use import Layer
from ordmetric_core.results.layers import layer_from
from ordmetric_core.sites.describing import describe_sites
from ordmetric_core.sites.loading import read_sites
from ordmetric_core.spec import Remembered
from ordmetric_core.study.study import Study


def demo_study(demo: Demo, ranked: bool = True) -> Study:
    """With or without its example marks and its spec."""
    layers = [Layer(**layer) for layer in demo.layers]
    held = [layer_from(FOLDER / layer.source, layer.name, {})[1] for layer in layers]
    if demo.hexagons:
        sites = cover(held[0].bounds, demo.hexagons, held)
    elif ranked and demo.history:
        tables = [read_sites(FOLDER / name).frame for name in (demo.file, demo.history[1])]
        sites = describe_sites(pd.concat(tables, ignore_index=True), **demo.roles)
    else:
        sites = read_sites(FOLDER / demo.file, **demo.roles)
    study = Study(sites, name=demo.title)
    for layer, data in zip(layers, held, strict=True):
        study = study.with_layer_data(layer, data)
    # Its columns' roles are settled, so a demo asks nothing about them.
    names = tuple(column.name for column in sites.feature_columns)
    study = study.with_settings(demo=demo.key, recipe=demo.recipe)
    study = study.remembering(Remembered(kept_categories=names))
    if ranked and demo.history:
        study = study.with_history(FOLDER / demo.history[0])
    return study.with_marks(demo.good, demo.bad).with_settings(**demo.spec) if ranked else study
