"""The compiled loops against naive ones, and the two solvers against each other."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

import ordmetric_core
from ordmetric_core.learners.ordinal import triplets as triplets_module
from ordmetric_core.learners.ordinal.latent import DISTRIBUTIONS, SHAPE_BOUNDS
from ordmetric_core.learners.ordinal.ordinal_lmnn import OrdinalLMNN
from ordmetric_core.learners.ordinal.triplets import Triplets

SOLVERS = ["fast", "paper"]


def table(count, seed=0):
    random = np.random.default_rng(seed)
    X = random.integers(0, 5, (count, 4))
    score = np.array([0, 0.2, 2, 2.2, 4])[X[:, 0]] + 0.6 * X[:, 1] + 0.3 * random.normal(size=count)
    return X, np.digitize(score, [2, 4])


def cloud(count):
    random = np.random.default_rng(0)
    points = 2 * random.normal(size=(count, 3))
    spreads, labels = random.random(count), np.sort(random.integers(0, 3, count))
    distances = cdist(points, points, "sqeuclidean") + spreads + spreads[:, None]
    return points, spreads, labels, distances


def naive_loss(distances, labels, targets, push_weight, margin):
    total = 0.0
    for row, line in enumerate(distances):
        for target in targets[row][targets[row] >= 0]:
            total += line[target]
            for impostor_distance in line[labels != labels[row]].tolist():
                total += push_weight * max(line[target] - impostor_distance + margin, 0)
    return total


@pytest.fixture(params=["plain", "threads", "single precision"])
def path(request, monkeypatch):
    changes = {
        "plain": {},
        "threads": {"_THREADS": 3, "_LEAST_WORK": 10, "_BLOCK_PAIRS": 10},
        "single precision": {"_SINGLE_PRECISION_ROWS": 0},
    }
    for name, value in changes[request.param].items():
        monkeypatch.setattr(triplets_module, name, value)


@pytest.mark.usefixtures("path")
def test_compiled_loss_and_targets_match_naive_ones():
    points, spreads, labels, distances = cloud(150)
    triplets = Triplets(labels, 3, push_weight=0.7, margin=1.5)
    triplets.search(points, spreads, retarget=True)
    allowed = (labels[:, None] == labels) & ~np.eye(150, dtype=bool)
    assert_array_equal(triplets.targets, np.where(allowed, distances, np.inf).argsort()[:, :3])
    value, by_points, by_spreads = triplets.loss(points, spreads)
    assert value == pytest.approx(naive_loss(distances, labels, triplets.targets, 0.7, 1.5))
    nudge = 1e-9 * np.cos(np.arange(600)).reshape(150, 4)
    rise = triplets.loss(points + nudge[:, :3], spreads + nudge[:, 3])[0] - value
    assert rise == pytest.approx((np.column_stack([by_points, by_spreads]) * nudge).sum(), 1e-2)


@pytest.mark.usefixtures("path")
def test_search_counts_the_violators_it_had_missed():
    points, spreads, labels, distances = cloud(150)
    triplets = Triplets(labels, 3, push_weight=1, margin=1)
    triplets.search(points * [1, 1, 0], spreads, retarget=True)
    reaches = np.take_along_axis(distances, triplets.targets, axis=1).max(axis=1) + 1
    unlisted = (distances < reaches[:, None]) & (labels[:, None] != labels)
    unlisted[np.repeat(np.arange(150), np.diff(triplets.offsets)), triplets.impostors] = False
    assert triplets.search(points, spreads, retarget=False) == unlisted.sum() > 0
    assert triplets.search(points, spreads, retarget=False) == 0


def test_a_full_cache_keeps_the_nearest_impostors(monkeypatch):
    monkeypatch.setattr(triplets_module, "_MOST_IMPOSTORS", 60)
    points, spreads, labels, distances = cloud(150)
    triplets = Triplets(labels, 1, push_weight=1, margin=1)
    triplets.search(points, spreads, retarget=True, slack=200)
    assert_array_equal(np.diff(triplets.offsets), 60)
    expected = naive_loss(distances, labels, triplets.targets, 1, 1)
    assert triplets.loss(points, spreads)[0] == pytest.approx(expected)
    assert triplets.search(points, spreads, retarget=False, slack=200) == 0


@pytest.mark.usefixtures("path")
@pytest.mark.parametrize("solver", SOLVERS)
def test_objective_counts_every_triplet(solver):
    X, y = table(120)
    model = OrdinalLMNN(
        "beta", 0.5, 2.0, n_impostors=None, shrinkage=0, solver=solver, max_rounds=2
    ).fit(X, y)
    expected = naive_loss(model.expected_distances(X), y, model.targets_, 0.5, 2.0)
    assert model.objective_ == pytest.approx(expected)


@pytest.mark.usefixtures("path")
@pytest.mark.parametrize("count", [1, 8])
def test_only_the_nearest_impostors_push(count):
    points, spreads, labels, distances = cloud(150)
    triplets = Triplets(labels, 3, push_weight=1, margin=4, n_impostors=count)
    triplets.search(points, spreads, retarget=True)
    reaches = np.take_along_axis(distances, triplets.targets, axis=1)
    nearest = np.sort(np.where(labels[:, None] != labels, distances, np.inf))[:, :count]
    expected = reaches.sum() + np.maximum(reaches[:, :, None] + 4 - nearest[:, None], 0).sum()
    assert triplets.loss(points, spreads)[0] == pytest.approx(expected, rel=1e-3)
    assert expected < 0.9 * naive_loss(distances, labels, triplets.targets, 1, 4)


@pytest.mark.parametrize(("push_weight", "count"), [(4, 16), (1, 16), (0.5, 32)])
def test_a_weaker_push_counts_more_impostors(push_weight, count):
    X, y = table(300)[0], np.arange(300) % 3
    usual, same, other = (
        OrdinalLMNN(push_weight=push_weight, n_impostors=limit, shrinkage=10).fit(X, y).objective_
        for limit in ("auto", count, 2 * count)
    )
    assert usual == same < other


@pytest.mark.parametrize("distribution", ["skewed", "uniform"])
@pytest.mark.parametrize("solver", SOLVERS)
def test_planted_thresholds_are_recovered(solver, distribution):
    def centres(thresholds):
        middles = np.add(thresholds[1:], thresholds[:-1])
        return (middles - middles[0]) / np.ptp(middles)

    wanted = np.array([centres([0, 0.4, 0.8, 1.2, 3.6, 6]), centres([0, 3, 4, 4.5, 5, 6])])
    # With six features a row's targets lie at other levels, which is what reveals the spacing.
    X = np.random.default_rng(0).integers(0, 5, (400, 6))
    score = 6 * (wanted[0, X[:, 0]] + wanted[1, X[:, 1]]) + X[:, 2:].sum(axis=1)
    y = np.digitize(score, np.quantile(score, [0.25, 0.5, 0.75]))
    model = OrdinalLMNN(distribution, solver=solver, n_targets=10).fit(X, y)
    found = [(places - places[0]) / np.ptp(places) for places in model.positions_]
    # Equal spacing would be off by 0.33 and 0.25.
    assert_allclose(found[:2], wanted, atol=0.08)
    assert_allclose(found[2:], [np.linspace(0, 1, 5)] * 4, atol=0.08)


@pytest.mark.parametrize("distribution", DISTRIBUTIONS)
def test_fast_solver_is_no_worse_than_the_papers(distribution):
    ratios = []
    for seed in range(3):
        fast, paper = (
            OrdinalLMNN(
                distribution, solver=solver, target_rounds=0, n_impostors=None, shrinkage=1
            ).fit(*table(200, seed))
            for solver in SOLVERS
        )
        assert_array_equal(fast.targets_, paper.targets_)
        ratios.append(fast.objective_ / paper.objective_)
    assert np.mean(ratios) <= 1
    assert min(ratios) > 0.9, "the paper's solver is too weak to be a yardstick"
    # A shape can lean either way, so with one to learn each solver finds its own local minimum.
    assert max(ratios) <= (1 if distribution == "uniform" else 1.02)


@pytest.mark.parametrize("solver", SOLVERS)
def test_constraints_hold(solver):
    model = OrdinalLMNN("beta_rectangular", solver=solver, shrinkage=0).fit(*table(80))
    low, high = np.transpose(SHAPE_BOUNDS)
    assert np.all((low - 1e-9 <= model.shapes_) & (model.shapes_ <= high + 1e-9))
    assert np.all(np.diff(model.thresholds_) > 0)
    assert np.linalg.eigvalsh(model.metric_).min() > -1e-9


@pytest.mark.parametrize("solver", SOLVERS)
def test_thresholds_alone_leave_the_metric_diagonal(solver):
    model = OrdinalLMNN(solver=solver, learn_metric=False).fit(*table(80))
    assert_allclose(model.metric_, np.diag(np.diag(model.metric_)), atol=1e-9)
    assert np.ptp(np.diff(model.thresholds_[0])) > 0.1


def test_imports_and_runs_with_nowhere_to_cache(tmp_path):
    package = tmp_path / "ordmetric_core"
    source = Path(ordmetric_core.__file__).parent
    shutil.copytree(source, package, ignore=shutil.ignore_patterns("__pycache__", "*.csv*"))
    # A file in each folder's place stops even an administrator from writing there.
    blocked = package / "learners" / "ordinal" / "__pycache__"
    blocked.touch()
    folders = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(blocked / "cache"))
    script = (
        "import numpy as np; from ordmetric_core.learners.ordinal.compiled import _collect;"
        "print(_collect(np.arange(5.0), np.array([2.5]), np.empty(5, np.int32)))"
    )
    command, variables = [sys.executable, "-c", script], os.environ | folders
    assert subprocess.check_output(command, cwd=tmp_path, env=variables).strip() == b"3"
