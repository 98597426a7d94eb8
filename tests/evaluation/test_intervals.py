"""The numbers and the sentences, on planted cases."""

import numpy as np
import pytest

from ordmetric_core import rank_sites
from ordmetric_core.evaluation.intervals.findings import StepPattern, find_spacing
from ordmetric_core.evaluation.intervals.resampling import Refits, random_halves, refit_on_halves
from ordmetric_core.evaluation.intervals.thresholds import Intervals, Scale, read_intervals
from ordmetric_core.learners.ordinal.kernel_regression import OrdinalKernelRegressor
from ordmetric_core.learners.ordinal.ordinal_lmnn import OrdinalLMNN
from ordmetric_core.ranking.methods.base import InputColumn

LEVELS = ("2", "4", "more", "bus")
COLUMNS = [
    InputColumn("seats", "seats", LEVELS[:3]),
    InputColumn("rent", "rent"),
    InputColumn("noise", "noise"),
]


def planted(count=240):
    random = np.random.default_rng(1)
    X = np.column_stack([random.integers(0, 3, count), random.normal(size=(count, 2))])
    return X, np.array([0, 3, 3.5])[X[:, 0].astype(int)] + X[:, 1]


def stated(widths, counts=None, weight=0.5, n_rows=200, n_inputs=2, shrinkage=1):
    thresholds = np.cumsum([0, *widths]) / sum(widths)
    counts = np.array(counts or [50] * len(widths))
    scale = Scale(LEVELS[: len(widths)], thresholds, np.ones(3), counts)
    weights = {"seats": weight, "rent": 1 - weight}
    return Intervals(
        weights, {"seats": scale}, ("x",) * n_inputs, np.eye(n_inputs), n_rows, shrinkage
    )


def refits(*all_widths):
    return Refits(tuple(stated(widths) for widths in all_widths))


@pytest.mark.parametrize("distribution", ["uniform", "beta_rectangular"])
def test_steps_and_weights_are_those_of_the_models_own_distance(distribution):
    X, outcome = planted()
    X[::17, 0] = np.nan
    model = OrdinalLMNN(distribution, levels=[3, 0, 0]).fit(X, outcome > 2)
    found = read_intervals(model, X, COLUMNS)

    points = model.transform([[level, 0, 0] for level in range(3)])
    lengths = np.linalg.norm(np.diff(points, axis=0), axis=1)
    steps = found.scales["seats"].steps
    assert steps[0] / steps[1] == pytest.approx(lengths[0] / lengths[1])
    assert found.scales["seats"].counts.tolist() == [(X[:, 0] == k).sum() for k in range(3)]

    alone = np.array([model.transform(np.where(on, X, 0)).var(axis=0).sum() for on in np.eye(3)])
    assert list(found.weights.values()) == pytest.approx(alone / alone.sum())
    assert np.diag(found.metric) == pytest.approx(alone / alone.sum())


def test_weights_do_not_depend_on_units_and_a_constant_has_none():
    X, outcome = planted()
    X[:, 2] = 0.1
    small, large = (
        read_intervals(OrdinalLMNN(levels=[3, 0, 0]).fit(rows, outcome > 2), rows, COLUMNS)
        for rows in (X, X * [1, 1024, 1])
    )
    assert large.weights == pytest.approx(small.weights, abs=0.01)
    assert large.metric == pytest.approx(small.metric, abs=0.01)
    assert small.weights["noise"] == 0


def test_a_feature_of_several_inputs_gets_their_joint_weight():
    X, outcome = planted()
    model = OrdinalLMNN(levels=[3, 0, 0]).fit(X, outcome > 2)
    found = read_intervals(
        model, X, [COLUMNS[0], InputColumn("a", "kind"), InputColumn("b", "kind")]
    )
    seats, kind = (model.transform(X * on).var(axis=0).sum() for on in ([1, 0, 0], [0, 1, 1]))
    assert found.weights == pytest.approx(
        {"seats": seats / (seats + kind), "kind": kind / (seats + kind)}
    )


def six_scales():
    """The first step of "seats" counts six times as much as its second. "noise" does not count."""
    X = np.random.default_rng(0).integers(0, 3, (300, 6)).astype(float)
    outcome = np.array([0, 3, 3.5])[X[:, 0].astype(int)] + X[:, 1:5].sum(axis=1)
    return X, outcome, [InputColumn(name, name, LEVELS[:3]) for name in ("seats", *"abcd", "noise")]


def test_a_planted_long_step_is_found_and_survives_resampling():
    X, outcome, columns = six_scales()
    y = np.digitize(outcome, np.quantile(outcome, [0.25, 0.5, 0.75]))
    model = OrdinalLMNN("beta").fit(X, y)
    found, shares = read_intervals(model, X, columns), []
    again = refit_on_halves(model, X, y, columns, shares.append, count=8)
    sentence = find_spacing(found, "seats", again).sentence
    assert sentence.startswith("The step from 2 to 4 counts")
    assert sentence.endswith("as much as from 4 to more.")
    assert 3 < np.divide(*found.scales["seats"].steps) < 12
    assert StepPattern.UNEVEN not in [find_spacing(found, name, again).pattern for name in "abcd"]
    assert find_spacing(found, "noise", again).pattern is StepPattern.WEIGHTLESS
    assert shares[0] < 1 / 8 and shares[-1] == 1


def test_an_outcome_is_resampled_too_and_always_alike():
    X, outcome, columns = six_scales()
    model = OrdinalKernelRegressor().fit(X, outcome)
    first, second = (refit_on_halves(model, X, outcome, columns, count=4) for _ in range(2))
    assert max(first.weights("noise")) < min(first.weights("seats")) < max(first.weights("seats"))
    assert first.weights("seats") == pytest.approx(second.weights("seats"))


def test_a_categorys_inputs_are_named_after_it(shops, clicks):
    ranking = rank_sites(shops, **clicks, features=["view", "format"], method="ordinal_lmnn")
    columns = list(ranking.model.ordinal_fit.columns)
    assert columns[0] == InputColumn("view", "view", ("poor", "fair", "good"))
    commonest_first = shops["format"].value_counts().index
    assert columns[1:] == [InputColumn(f"format: {kind}", "format") for kind in commonest_first]


def test_halves_repeat_no_row_keep_every_class_and_ignore_row_order():
    X, y = planted(41)[0], np.array(["a"] * 30 + ["b"] * 10 + ["c"])
    halves = list(random_halves(X, y, False, 5))
    assert len({frozenset(rows) for rows in halves}) == 5
    for rows, mirrored in zip(halves, random_halves(X[::-1], y[::-1], False, 5), strict=True):
        assert len(set(rows)) == len(rows)
        assert np.unique(y[rows], return_counts=True)[1].tolist() == [15, 5, 1]
        assert np.array_equal(X[rows], X[::-1][mirrored])


def test_the_sentence_compares_steps_between_means_and_not_widths():
    found = find_spacing(stated([11, 1, 1]), "seats", refits(*[[7, 1, 1], [15, 1, 1]] * 10))
    assert found.sentence == "The step from 2 to 4 counts six times as much as from 4 to more."
    assert found.detail == "In resampling: 4 to 8 times."
    lopsided = find_spacing(stated([11, 1, 1]), "seats", refits([5, 1, 1], [5, 1, 1]))
    assert lopsided.detail == "In resampling: 3 to 6 times."
    assert find_spacing(stated([11, 1, 1]), "seats").detail == "Not yet checked by resampling."
    assert find_spacing(stated([1, 9, 1]), "seats").sentence == "All steps count about the same."


def test_a_level_that_few_sites_have_is_left_out_and_named():
    found = find_spacing(stated([1, 1, 3, 90], counts=[50, 50, 50, 4]), "seats")
    assert found.sentence == "The step from 4 to more counts twice as much as from 2 to 4."
    assert found.detail.endswith("under 5 examples each: bus.")


@pytest.mark.parametrize(
    ("intervals", "again", "spacing"),
    [
        (stated([11, 1, 1], n_rows=29), refits([11, 1, 1]), StepPattern.TOO_FEW),
        (stated([1, 1, 1], n_rows=8), refits([1, 1, 1]), StepPattern.TOO_FEW),
        (stated([1, 1, 1], n_inputs=65), refits([1, 1, 1]), StepPattern.TOO_FEW),
        (stated([1, 1, 1], shrinkage=100), refits([1, 1, 1]), StepPattern.TOO_FEW),
        (stated([11, 1, 1], counts=[90, 0, 90]), None, StepPattern.TOO_FEW),
        (stated([11, 1, 1], weight=0.01), refits([11, 1, 1]), StepPattern.WEIGHTLESS),
        (stated([11, 1, 1]), refits(*[[11, 1, 1]] * 8, *[[1, 1, 2]] * 2), StepPattern.UNSETTLED),
        (stated([1, 1, 1]), refits([9, 1, 1], [1, 1, 9]), StepPattern.UNSETTLED),
        (stated([1, 1, 1]), refits([1.2, 1, 1], [1, 1, 1.2]), StepPattern.EVEN),
        (stated([11, 1]), None, StepPattern.ONE_STEP),
    ],
)
def test_no_ratio_is_stated_without_grounds(intervals, again, spacing):
    found = find_spacing(intervals, "seats", again)
    assert found.pattern is spacing
    assert "times" not in found.sentence + found.detail
