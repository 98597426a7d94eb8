import numpy as np
import pytest

from ordmetric_core.learners.amounts import Amounts
from ordmetric_core.learners.outcome_scale import NumberScale

SKEWED = np.exp(1.5 * np.random.default_rng(0).normal(size=200))


def test_known_values_come_back_and_higher_scores_go_on_in_a_straight_line():
    scale = NumberScale(SKEWED)
    assert scale.in_units(scale.scores) == pytest.approx(SKEWED)
    beyond = scale.in_units(scale.scores.max() + np.array([0.5, 1, 1.5]))
    assert beyond[1] - beyond[0] == pytest.approx(beyond[2] - beyond[1])
    assert SKEWED.max() < beyond[0] < beyond[2] < 5 * SKEWED.max()


def test_amounts_keep_the_order_and_ignore_units_and_a_wild_values_size():
    def amounts(values):
        return Amounts(values[:, None]).transform(values[:, None])[:, 0]

    assert amounts(SKEWED).argsort().tolist() == SKEWED.argsort().tolist()
    assert amounts(3.28 * SKEWED - 40) == pytest.approx(amounts(SKEWED))
    assert amounts(np.append(SKEWED, 1e12)) == pytest.approx(amounts(np.append(SKEWED, 1e6)))
