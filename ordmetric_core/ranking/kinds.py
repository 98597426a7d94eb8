"""Several kinds of good: a site like any one of them ranks high, and their average does not."""

from abc import abstractmethod
from collections.abc import Sequence

import numpy as np

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.features.encoding import Features
from ordmetric_core.progress import Monitor
from ordmetric_core.ranking.methods.base import Examples, Method, Model
from ordmetric_core.ranking.methods.ordinal.inputs import OrdinalCoder
from ordmetric_core.ranking.methods.ordinal.method import OrdinalMetric
from ordmetric_core.ranking.methods.ordinal.model import MarksModel
from ordmetric_core.ranking.similarity import Similarity


class SeveralKinds(Model):
    """A model that tells kinds apart. ``kinds`` holds their numbers, as in the examples."""

    kinds: Rows

    @abstractmethod
    def kind_scores(self, features: Features) -> Floats:
        """A column for each kind: higher is more like it."""

    def nearest_kind(self, features: Features) -> Rows:
        return np.asarray(self.kinds[self.kind_scores(features).argmax(axis=1)])


class BestOfKinds(SeveralKinds):
    """One model for each kind. A site gets the best of their scores."""

    def __init__(self, kinds: Rows, models: Sequence[Model]) -> None:
        self.kinds, self.models = kinds, tuple(models)
        self.notices = tuple(dict.fromkeys(text for model in models for text in model.notices))

    def kind_scores(self, features: Features) -> Floats:
        return np.column_stack([model.score(features) for model in self.models])

    def score(self, features: Features) -> Floats:
        return np.asarray(self.kind_scores(features).max(axis=1))

    def score_known(self, features: Features) -> Floats:
        return np.asarray(np.max([model.score_known(features) for model in self.models], axis=0))

    def project(self, features: Features) -> Floats | None:
        """All the models' axes, so that a squared distance is the mean of theirs."""
        axes = [own for model in self.models if (own := model.project(features)) is not None]
        return np.hstack(axes) / len(axes) ** 0.5 if len(axes) == len(self.models) else None

    def draw_scores(self, features: Features, count: int) -> Floats | None:
        best = None
        for model in self.models:
            if (draws := model.draw_scores(features, count)) is None:
                return None
            best = draws if best is None else np.maximum(best, draws)
        return best


class _KindsAsClasses(MarksModel, SeveralKinds):
    """One ordinal metric, so one set of intervals. The kinds are its classes from 1 up."""

    def __init__(self, kinds: Rows, coder: OrdinalCoder, fitted: MarksModel) -> None:
        self.kinds = kinds
        super().__init__(coder, fitted.estimator, fitted.X, fitted.y, fitted.notices)

    def kind_scores(self, features: Features) -> Floats:
        return self._leads(self._coder.code(features))

    def _raw(self, X: Floats) -> Floats:
        return np.asarray(self._leads(X).max(axis=1))

    def _leads(self, X: Floats) -> Floats:
        """How much nearer each kind is than the nearest of the bad marks and the other kinds."""
        classes = [-1, *range(1, len(self.kinds) + 1)]
        distances = self._soft_distances(X, classes, self.softness * self._usual)
        rivals = [np.delete(distances, own, axis=1).min(axis=1) for own in range(1, len(classes))]
        return np.asarray(np.column_stack(rivals) - distances[:, 1:])


def fit_kinds(method: Method, examples: Examples, monitor: Monitor | None) -> SeveralKinds | None:
    """Keep each kind apart from the bad marks and the other kinds. None with fewer than two."""
    if examples.kinds is None:
        return None
    good = examples.targets > 0
    kinds = np.unique(examples.kinds[good])
    if len(kinds) < 2:
        return None
    members = [good & (examples.kinds == kind) for kind in kinds]
    if not len(examples.bad):
        # Against one another alone, kinds would reward any extreme, however unlike them all.
        alike = [Similarity(method.features, examples.take(own)) for own in members]
        return BestOfKinds(kinds, alike)
    if isinstance(method, OrdinalMetric):
        classes = np.where(good, np.searchsorted(kinds, examples.kinds) + 1.0, examples.targets)
        fitted = method.fit(Examples(examples.rows, classes), monitor)
        assert isinstance(fitted, MarksModel)
        return _KindsAsClasses(kinds, method.coder, fitted)
    targets = [np.where(good & ~own, -1.0, examples.targets) for own in members]
    models = [method.fit(Examples(examples.rows, own), monitor) for own in targets]
    return BestOfKinds(kinds, models)
