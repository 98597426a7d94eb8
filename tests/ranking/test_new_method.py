"""A new method is one class and one registry line, whatever it learns from."""

import numpy as np
import pytest

from ordmetric_core import METHODS, Formula, Method, Study, rank_sites, ranking_evidence
from tests.documents import make


class LeastSquares(Method):
    key, label, summary = "least_squares", "Least squares", "One weight for each feature."
    learns_from_results = True

    def fit(self, examples, monitor=None):
        return self._line(examples.rows, examples.targets)

    def fit_results(self, results, monitor):
        return self._line(results.rows, results.target.values[results.rows])

    def _line(self, rows, values):
        weights = np.linalg.lstsq(self.features.matrix[rows], values - values.mean())[0]
        return Formula(lambda matrix: matrix @ weights, ("A plain text serves as a notice.",))


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    monkeypatch.setitem(METHODS, LeastSquares.key, LeastSquares)


def test_it_learns_from_a_column_and_is_judged_and_reported(shops):
    table = shops[["id", "footfall", "vacancy", "revenue"]]
    ranking = rank_sites(table, method="least_squares", options={"learn_from": "revenue"})
    assert (ranking.method, ranking.notices) == (
        "least_squares",
        ("A plain text serves as a notice.",),
    )
    assert ranking_evidence(ranking, {}).measures.auroc.value > 0.9
    page = make("html", Study(table).with_method("least_squares").learn_from("revenue")).decode()
    assert "The method is Least squares. One weight for each feature." in page


def test_it_gets_kinds_and_suggestions_for_nothing(shops, clicks):
    ranking = rank_sites(shops, {"a": ["S00"], "b": ["S01"]}, clicks["bad"], method="least_squares")
    assert ranking.nearest_kinds([0, 1]) == ["a", "b"]
    assert not set(ranking.suggest(3)) & set(ranking.marks)
