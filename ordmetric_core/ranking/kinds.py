"""Several kinds of good: a site like any one of them ranks high, and their average does not."""

from collections.abc import Sequence

import numpy as np

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.features.encoding import Features
from ordmetric_core.progress import Monitor
from ordmetric_core.ranking.methods.base import Examples, Method, Model
from ordmetric_core.ranking.similarity import Similarity


class BestOfKinds(Model):
    """One model for each kind. A site gets the best of their scores."""

    def __init__(self, kinds: Rows, models: Sequence[Model]) -> None:
        self.kinds, self.models = kinds, tuple(models)
        self.notices = tuple(dict.fromkeys(notice for model in models for notice in model.notices))
        errors = [model.error for model in models if model.error is not None]
        self.error = float(np.mean(errors)) if len(errors) == len(models) else None

    def kind_scores(self, features: Features) -> Floats:
        return np.column_stack([model.score(features) for model in self.models])

    def nearest_kind(self, features: Features) -> Rows:
        return np.asarray(self.kinds[self.kind_scores(features).argmax(axis=1)])

    def score(self, features: Features) -> Floats:
        return np.asarray(self.kind_scores(features).max(axis=1))

    def score_known(self, features: Features) -> Floats:
        return np.asarray(np.max([model.score_known(features) for model in self.models], axis=0))

    def project(self, features: Features) -> Floats | None:
        """All the models' axes, so that a squared distance is the mean of theirs."""
        axes = [own for model in self.models if (own := model.project(features)) is not None]
        return np.hstack(axes) / len(axes) ** 0.5 if len(axes) == len(self.models) else None


def fit_kinds(method: Method, examples: Examples, monitor: Monitor | None) -> Model:
    """Keep each kind apart from the bad marks and the other kinds."""
    good, kinds = examples.targets > 0, examples.good_kinds
    members = [good & (examples.kinds == kind) for kind in kinds]
    if not len(examples.bad):
        # Against one another alone, kinds would reward any extreme, however unlike them all.
        alike = [Similarity(method.features, examples.take(own)) for own in members]
        return method.with_directions(BestOfKinds(kinds, alike))
    if model := method.fit_kinds(examples, monitor):
        return model
    targets = [np.where(good & ~own, -1.0, examples.targets) for own in members]
    models = [method.fit(Examples(examples.rows, own), monitor) for own in targets]
    return BestOfKinds(kinds, method.on_one_scale(models, examples))
