import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import spearmanr
from sklearn.base import clone
from sklearn.datasets import load_digits
from sklearn.neighbors import NearestNeighbors
from sklearn.utils.estimator_checks import check_estimator

from ordmetric_core.learners import smooth_basis
from ordmetric_core.learners.ssdml import SSDML
from ordmetric_core.learners.sskdml import SSKDML

CLOUD = np.random.default_rng(0).normal(size=(60, 4))
AWKWARD_TABLES = {
    "one mark of each kind": CLOUD,
    "constant and copied columns": np.column_stack([CLOUD, CLOUD, np.full(60, 7.0)]),
    "more features than rows": CLOUD.reshape(5, -1),
    "disconnected graph": np.vstack([CLOUD, CLOUD + 1000]),
    "huge outlier": np.vstack([CLOUD, [1e300, 0, 0, 0]]),
    "marked outlier": np.vstack([[1e12, 0, 0, 0], CLOUD]),
    "two rows": CLOUD[:2],
    "mostly copies": np.vstack([CLOUD[:2], np.zeros((50, 4))]),
}


@pytest.fixture(params=[SSDML(), SSKDML(), SSKDML(kernel="polynomial")], ids=repr)
def model(request):
    return clone(request.param)


def labels(count, *first):
    return np.array([*first] + [-1] * (count - len(first)))


def scores(model, X, y):
    return model.fit(X, y).decision_function(X)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("estimator", [SSDML(), SSKDML()], ids=repr)
def test_follows_scikit_learn(estimator):
    check_estimator(estimator)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("ridge", ["auto", 0])
@pytest.mark.parametrize("name", AWKWARD_TABLES)
def test_awkward_tables_give_finite_scores_with_good_on_top(model, name, ridge):
    X = AWKWARD_TABLES[name]
    found = scores(model.set_params(ridge=ridge), X, labels(len(X), 1, 0))
    assert np.isfinite(found).all()
    assert found[0] > found[1]


def test_an_outlier_leaves_the_order_of_the_others_nearly_alone(model):
    plain = scores(model, CLOUD, labels(60, 1, 1, 0, 0))
    disturbed = scores(model, AWKWARD_TABLES["huge outlier"], labels(61, 1, 1, 0, 0))
    assert spearmanr(plain, disturbed[:60]).statistic > 0.98


@pytest.mark.parametrize("X", [np.vstack([CLOUD[0], CLOUD]), np.ones((5, 3))])
def test_identical_rows_marked_oppositely_give_no_order(model, X):
    assert_array_equal(scores(model, X, labels(len(X), 1, 0)), 0)


def test_axes_of_rounding_noise_are_never_returned(model):
    model.set_params(n_components=3)
    assert model.fit_transform(CLOUD, labels(60, 0, 1, 0, 1)).shape == (60, 1)
    two_concepts_alike = np.vstack([CLOUD[0], CLOUD])
    assert model.fit_transform(two_concepts_alike, labels(61, 0, 1, 2, 3)).shape == (61, 2)
    assert not hasattr(model, "decision_function")


@pytest.mark.parametrize("most_rows", [200, 30_000])
def test_row_order_changes_no_bit_despite_ties_copies_and_sampling(model, most_rows, monkeypatch):
    monkeypatch.setattr(smooth_basis, "MOST_GRAPH_ROWS", most_rows)
    random = np.random.default_rng(0)
    X, y = random.integers(0, 5, size=(700, 4)), labels(700, 1, 1, 1, 0, 0, 0)
    order = random.permutation(700)
    assert_array_equal(scores(model, X[order], y[order]), scores(model, X, y)[order])
    assert model.basis_.sampled == (most_rows == 200)


def test_landmarks_come_close_to_the_exact_kernel():
    X, y = np.random.default_rng(0).normal(size=(600, 5)), labels(600, 1, 1, 0, 0)
    exact, approximate = SSKDML(n_landmarks=600), SSKDML(n_landmarks=150)
    assert np.corrcoef(scores(exact, X, y), scores(approximate, X, y))[0, 1] > 0.999
    assert exact.basis_.exact
    assert not approximate.basis_.exact
    assert approximate.basis_.n_coordinates <= 150


def test_the_prepared_basis_gives_the_fitted_score_from_two_means(model, monkeypatch):
    expected = scores(model, CLOUD, labels(60, 1, 1, 1, 0, 0))
    monkeypatch.setattr(smooth_basis, "_CHUNK_ROWS", 7)
    coordinates = model.prepare(CLOUD).transform(CLOUD)
    axis = coordinates[:3].mean(axis=0) - coordinates[3:5].mean(axis=0)
    assert_allclose(coordinates @ axis / np.linalg.norm(axis), expected, atol=1e-8)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("kernel", "cubic"),
        ("width", 0),
        ("ridge", -1),
        ("ridge", np.nan),
        ("n_neighbors", 0),
        ("n_landmarks", 2.5),
        ("degree", 0),
        ("n_components", 0),
    ],
)
def test_a_bad_parameter_is_named_with_its_value(name, value):
    with pytest.raises(ValueError, match=f"{name} must .* got {value!r}"):
        SSKDML(**{name: value}).fit(CLOUD, labels(60, 1, 0))


@pytest.mark.parametrize("y", [labels(60), labels(60, 1, 1)])
def test_fewer_than_two_concepts_are_refused(y):
    with pytest.raises(ValueError, match="at least 2 concepts"):
        SSKDML().fit(CLOUD, y)


def test_many_concepts_retrieve_unseen_digits_better_than_plain_distance():
    X, digits = load_digits(return_X_y=True)
    seen, unseen = np.random.default_rng(0).permutation(len(X))[:800].reshape(2, -1)
    y = np.full(len(seen), -1)
    for digit in range(10):
        y[np.flatnonzero(digits[seen] == digit)[:5]] = digit

    def precision(points):
        search = NearestNeighbors(n_neighbors=20).fit(points[seen])
        found = search.kneighbors(points[unseen], return_distance=False)
        return np.mean(digits[seen][found] == digits[unseen, None])

    assert precision(SSKDML().fit(X[seen], y).transform(X)) > precision(X) + 0.05
