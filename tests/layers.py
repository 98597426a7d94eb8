"""Giving a project a layer."""

from dataclasses import replace

from ordmetric_core.cache import Cache
from ordmetric_core.features.layer_use import Layer
from ordmetric_core.features.layers import LayerData
from ordmetric_core.project.surroundings import change_layers


def add_layer(project, data, recipe=None, name="points", **use):
    data = data if isinstance(data, LayerData) else LayerData(points=data)
    new = Layer(name, f"{name}.csv", **use), data
    change_layers(project, Cache(), lambda old: replace(old, recipe=recipe or old.recipe), new)


def remove_layers(project):
    change_layers(project, Cache(), lambda old: replace(old, layers=()))
