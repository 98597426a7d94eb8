"""Giving a project a layer."""

from ordmetric_core import Study
from ordmetric_core.features.layer_use import Layer
from ordmetric_core.features.layers import LayerData
from ordmetric_core.study.project_changes import change_layers


def study_of(project):
    return Study.of_project(project, project.read())


def change(project, how, new=None):
    change_layers(project, project.read(), study_of(project), how, new)


def add_layer(project, data, recipe=None, name="points", **use):
    data = data if isinstance(data, LayerData) else LayerData(points=data)
    new = Layer(name, f"{name}.csv", **use), data
    change(project, lambda old: old.changed(recipe=recipe or old.recipe), new)


def remove_layers(project):
    change(project, lambda old: old.with_layers(()))
