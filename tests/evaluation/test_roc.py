import numpy as np
import pytest
from scipy.spatial import ConvexHull
from scipy.stats import spearmanr
from sklearn.metrics import roc_auc_score

from ordmetric_core.errors import InputError
from ordmetric_core.evaluation.estimates import is_ahead, resample_weights
from ordmetric_core.evaluation.holdout import HeldOut, measure_all, measure_auroc
from ordmetric_core.evaluation.roc import roc_curve
from ordmetric_core.evaluation.truth import Truth


def held_out(outcome, cut=0.0):
    truth = Truth("sales", np.asarray(outcome, dtype=float), (), True, cut)
    return HeldOut(truth, np.arange(len(outcome)), truth.is_good)


@pytest.mark.parametrize("decimals", [-2, 0, 1, 9])
def test_areas_agree_with_scikit_learn_and_qhull_ties_included(decimals):
    random = np.random.default_rng(0)
    for signal in (-1, 0, 1):
        truth = random.random(80) < 0.3
        scores = (signal * truth + random.normal(size=80)).round(decimals)
        roc = roc_curve(truth, scores)
        assert roc.auroc == pytest.approx(roc_auc_score(truth, scores))
        points = np.r_[np.c_[roc.false_rates, roc.true_rates], [[1, 0]]]
        assert roc.hull_area == pytest.approx(ConvexHull(points).volume)


def test_the_hull_of_a_case_worked_out_on_paper():
    # G B G G B B G B: corners (0, 1), (1, 3) and (3, 4) in quarters; areas 2 + 7 + 4 sixteenths.
    roc = roc_curve([1, 0, 1, 1, 0, 0, 1, 0], [8, 7, 6, 5, 4, 3, 2, 1])
    assert (4 * roc.hull_false_rates).tolist() == [0, 0, 1, 3, 4]
    assert (4 * roc.hull_true_rates).tolist() == [0, 1, 3, 4, 4]
    assert (roc.auroc, roc.hull_area) == (11 / 16, 13 / 16)


@pytest.mark.parametrize(("truth", "scores"), [([1, 1], [1, 2]), ([1, 0], [1, np.nan])])
def test_one_kind_or_a_missing_score_is_refused(truth, scores):
    with pytest.raises(InputError):
        roc_curve(truth, scores)


def test_weighted_resamples_agree_with_repeating_the_rows():
    random = np.random.default_rng(1)
    outcome = random.normal(size=70).round(1)
    scores, held = (outcome + random.normal(size=70)).round(), held_out(outcome)
    (found,) = measure_all(held, [scores], top=5)
    assert found.spearman.value == pytest.approx(spearmanr(scores, outcome).statistic)
    for turn, weights in zip(range(5), resample_weights(held.is_good), strict=False):
        rows = np.repeat(held.rows, weights.astype(int))
        truth, drawn = held.is_good[rows], scores[rows]
        assert truth.sum() == held.good and len(rows) == 70
        assert found.auroc.resampled[turn] == pytest.approx(roc_auc_score(truth, drawn))
        assert found.hull_area.resampled[turn] == pytest.approx(roc_curve(truth, drawn).hull_area)
        assert found.spearman.resampled[turn] == pytest.approx(spearmanr(drawn, outcome[rows])[0])


def test_sites_that_tie_at_the_edge_of_the_top_count_in_proportion():
    (found,) = measure_all(held_out([1, 1, 0, 0, 0, 1]), [np.array([9.0, 5, 5, 5, 5, 1])], top=2)
    assert found.precision.value == pytest.approx((1 + 1 / 4) / 2)
    assert found.spearman is None


@pytest.mark.parametrize("count", [400, 6000])
def test_the_interval_of_a_useless_score_has_the_textbook_width(count):
    scores = np.random.default_rng(2).normal(size=count)
    (found,) = measure_auroc(held_out(np.arange(count) % 2), [scores])
    expected = 2 * 1.96 * np.sqrt((count + 1) / (3 * count**2))
    assert found.auroc.high - found.auroc.low == pytest.approx(expected, rel=0.15)


def test_pairing_finds_a_small_steady_lead_and_no_lead_between_equals():
    random = np.random.default_rng(3)
    outcome, noise, other_noise = random.normal(size=(3, 600))
    scores = [outcome + noise, outcome + 1.1 * noise, outcome + other_noise]
    best, close, equal = (found.auroc for found in measure_auroc(held_out(outcome), scores))
    assert best.low < close.value and is_ahead(best, close)
    assert not is_ahead(best, equal) and not is_ahead(equal, best) and not is_ahead(best, best)
