"""Changes to a saved project that a draft of its study must bear out first."""

from collections.abc import Callable

from ordmetric_core.features.layer_use import Layer
from ordmetric_core.features.layers import LayerData
from ordmetric_core.ranking import DEFAULT_METHOD
from ordmetric_core.ranking.methods import find_method
from ordmetric_core.ranking.target import read_target
from ordmetric_core.results.layers import packed
from ordmetric_core.spec import Spec
from ordmetric_core.storage.project import Project
from ordmetric_core.storage.state import ProjectState
from ordmetric_core.study.study import Study


def change_layers(
    project: Project,
    state: ProjectState,
    study: Study,
    change: Callable[[Spec], Spec],
    new: tuple[Layer, LayerData] | None = None,
) -> None:
    """Change the layers or the recipe, unless the features cannot be made from them.

    A `new` layer takes the place of any of the same name. Making features can take minutes, so it
    comes first, and holds no lock.
    """
    draft = study.with_layer_data(*new) if new else study
    added = [layer for layer in draft.spec.layers if layer not in study.spec.layers]

    def changed(old: Spec) -> Spec:
        spec = change(old.with_layers([*old.layers, *added]))
        is_timed = spec.recipe.walks or spec.recipe.drives
        if is_timed and not any(draft.layer_data(layer).streets for layer in spec.layers):
            return spec.changed(recipe={"walks": (), "drives": (), "nearest": True})
        return spec

    sites = draft.with_spec(changed(study.spec)).sites
    project.change_spec(
        changed, {layer.attachment: packed(layer, draft.layer_data(layer)) for layer in added}
    )
    project.store_features(sites, state)


def change_history(project: Project, draft: Study) -> None:
    """Store the draft's history as one step, unless no ranking could learn from it."""
    choices, history = draft.spec.history, draft.history
    assert choices and history
    read_target(draft.sites, {"learn_from": choices.column})
    is_new = draft.sources.history is not None

    def changed(old: Spec) -> Spec:
        method = old.method if find_method(old.method).forecasts else DEFAULT_METHOD
        return (
            old.with_history(choices).changed(method=method)
            if is_new
            else old.changed(history=choices)
        )

    project.change_spec(changed, {choices.attachment: history.trading.to_bytes()} if is_new else {})
