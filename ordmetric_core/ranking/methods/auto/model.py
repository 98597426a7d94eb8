"""What ``auto`` has learned, as a score function."""

from dataclasses import dataclass, replace

from ordmetric_core.arrays import Floats
from ordmetric_core.features.encoding import Features
from ordmetric_core.learners.linear_posterior import LinearPosterior
from ordmetric_core.messages import Message
from ordmetric_core.ranking.methods.auto.results import ResultsFit
from ordmetric_core.ranking.methods.auto.table_rows import TableRows
from ordmetric_core.ranking.methods.base import Model


@dataclass(eq=False)
class AutoModel(Model):
    """The posterior mean, blended with extra trees if it was learned from results.

    ``known_trees`` holds the trees' part of the table's scores, if that is at hand. Scores are
    counted from ``middle``, in steps of ``unit``.
    """

    table: TableRows
    posterior: LinearPosterior
    error: float = 1.0
    notices: tuple[Message | str, ...] = ()
    forecaster: ResultsFit | None = None
    known_trees: Floats | None = None
    middle: float = 0.0
    unit: float = 1.0

    def rescaled(self, middle: float, unit: float) -> "AutoModel":
        return replace(self, middle=middle, unit=unit, error=self.error * self.unit / unit)

    def score(self, features: Features) -> Floats:
        scores = self.table.design.combine(features, self._weights[:, None])[:, 0]
        if self.forecaster:
            scores += self.forecaster.tree_scores(features)
        return (scores - self.middle) / self.unit

    def score_known(self, features: Features) -> Floats:
        scores, trees = self.table.times(self._weights), self.known_trees
        if self.forecaster:
            scores += self.forecaster.tree_scores(features) if trees is None else trees
        return (scores - self.middle) / self.unit

    def draw_scores(self, features: Features, count: int) -> Floats:
        spread = self.posterior.draw(count) - self.posterior.mean[:, None]
        draws = self.table.times(spread / self.unit)
        draws += self.score_known(features)[:, None]
        return draws

    @property
    def _weights(self) -> Floats:
        return self.posterior.mean * (1 - self.forecaster.tree_share if self.forecaster else 1)
