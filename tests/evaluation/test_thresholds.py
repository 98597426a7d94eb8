"""Ordinal LMNN's thresholds and metric, as the Intervals page reads them."""

import numpy as np
import pytest

from ordmetric_core import rank_sites
from ordmetric_core.evaluation.intervals.thresholds import read_intervals
from ordmetric_core.learners.ordinal.ordinal_lmnn import OrdinalLMNN
from ordmetric_core.ranking.methods.base import InputColumn

LEVELS = ("2", "4", "more")
COLUMNS = [
    InputColumn("seats", "seats", LEVELS),
    InputColumn("rent", "rent"),
    InputColumn("noise", "noise"),
]


def planted(count=240):
    random = np.random.default_rng(1)
    X = np.column_stack([random.integers(0, 3, count), random.normal(size=(count, 2))])
    return X, np.array([0, 3, 3.5])[X[:, 0].astype(int)] + X[:, 1]


@pytest.mark.parametrize("distribution", ["uniform", "beta_rectangular"])
def test_steps_and_the_metric_are_those_of_the_models_own_distance(distribution):
    X, outcome = planted()
    model = OrdinalLMNN(distribution, levels=[3, 0, 0]).fit(X, outcome > 2)
    found = read_intervals(model, X, COLUMNS)

    points = model.transform([[level, 0, 0] for level in range(3)])
    lengths = np.linalg.norm(np.diff(points, axis=0), axis=1)
    steps = found.scales["seats"].steps
    assert steps[0] / steps[1] == pytest.approx(lengths[0] / lengths[1])
    assert found.scales["seats"].counts.tolist() == [(X[:, 0] == k).sum() for k in range(3)]

    alone = np.array([model.transform(np.where(on, X, 0)).var(axis=0).sum() for on in np.eye(3)])
    assert np.diag(found.metric) == pytest.approx(alone / alone.sum())


def test_the_metric_does_not_depend_on_units_and_leaves_a_constant_out():
    X, outcome = planted()
    X[:, 2] = 0.1
    small, large = (
        read_intervals(OrdinalLMNN(levels=[3, 0, 0]).fit(rows, outcome > 2), rows, COLUMNS)
        for rows in (X, X * [1, 1024, 1])
    )
    assert large.metric == pytest.approx(small.metric, abs=0.01)
    assert not small.metric[2].any()


def test_a_categorys_inputs_are_named_after_it(shops, clicks):
    ranking = rank_sites(shops, **clicks, features=["view", "format"], method="ordinal_lmnn")
    columns = sorted(ranking.model.ordinal_fit.columns, key=lambda it: it.feature != "view")
    assert columns[0] == InputColumn("view", "view", ("poor", "fair", "good"))
    commonest_first = shops["format"].value_counts().index
    assert columns[1:] == [InputColumn(f"format: {kind}", "format") for kind in commonest_first]
