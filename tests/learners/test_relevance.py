import numpy as np
import pytest
from scipy.optimize import check_grad
from scipy.sparse import csr_array
from scipy.special import softmax
from scipy.stats import multivariate_normal

from ordmetric_core.learners.outcome_scale import ClassScale, NumberScale
from ordmetric_core.learners.relevance import PriorMixture, Relevance

BLOCKS, FEATURES = np.array([0, 0, 0, 1, 1, 1, 2]), np.array([0, 1, 2, 0, 1, 2, -1])


def data(count):
    random = np.random.default_rng(0)
    rows = random.normal(size=(count, 7))
    return rows, rows[:, 1] + 0.3 * random.normal(size=count)


def test_the_mixture_is_the_naive_average_by_marginal_likelihood():
    (rows, targets), random = data(5), np.random.default_rng(1)
    patterns, shares, noises = random.random((3, 7)), random.random((20, 3)), random.random(20)
    means, evidence = [], []
    for variances, noise in zip(shares @ patterns, noises, strict=True):
        kernel = rows * variances @ rows.T + noise * np.eye(5)
        means.append(variances * (np.linalg.solve(kernel, targets) @ rows))
        evidence.append(multivariate_normal(cov=kernel).logpdf(targets))
    found = PriorMixture(csr_array(patterns), shares, noises).posterior(rows, targets)
    assert found.mean == pytest.approx(softmax(evidence) @ means)


def test_the_loss_is_the_normal_density_and_its_gradient_is_right():
    (rows, targets), search = data(6), Relevance(np.full(7, 0.2), 0.3, BLOCKS, FEATURES)
    kernel = 0.2 * rows @ rows.T + 0.3 * np.eye(6)
    density = multivariate_normal(cov=kernel).logpdf(targets) + 3 * np.log(2 * np.pi)
    assert search.loss(np.zeros(7), rows, targets)[0] == pytest.approx(-density)

    def part(which):
        return lambda point: search.loss(point, rows, targets, 4, 2.0)[which]

    assert check_grad(part(0), part(1), np.random.default_rng(0).normal(size=7)) < 1e-5


def test_many_rows_find_the_planted_feature_and_noise():
    variances, noise = Relevance(np.full(7, 0.2), 0.3, BLOCKS, FEATURES).fit(*data(500))
    assert noise == pytest.approx(0.09, rel=0.15)
    assert variances[1] > 5 * variances[[0, 2]].max()


@pytest.mark.parametrize(
    "values",
    [
        np.exp(np.linspace(0, 9, 30)),
        np.r_[np.zeros(12), np.arange(18.0) ** 2],
        np.linspace(-20, 5, 30) ** 3,
        -np.arange(1.0, 31),
    ],
)
def test_a_scale_gives_its_values_back(values):
    scale = NumberScale(values)
    kept = np.abs(scale.scores) < 2.5
    assert scale.in_units(scale.scores)[kept] == pytest.approx(values[kept], abs=1e-6)
    far = scale.in_units(np.array([-1e6, 1e6]))
    assert np.isfinite(far).all() and far[0] <= values.min() and far[1] > values.max()
    assert far[0] >= 0 or values.min() < 0


def test_classes_come_back_too():
    values = np.array([0.0, 0, 0, 2, 2, 3])
    scale = ClassScale(values)
    assert scale.in_units(np.r_[scale.scores, -9, 9]).tolist() == [*values, 0, 3]
