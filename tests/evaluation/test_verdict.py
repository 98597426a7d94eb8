"""The opening sentence, from forecasts whose misses are planted."""

from types import SimpleNamespace

import numpy as np
import pytest

from ordmetric_core import rank_sites, ranking_evidence
from ordmetric_core.evaluation.evidence import Evidence
from ordmetric_core.evaluation.forecast_errors import forecast_errors
from ordmetric_core.evaluation.holdout import HeldOut
from ordmetric_core.reporting.prose.evidence import verdict

ACTUAL = np.geomspace(100, 1000, 41)
SIGNS = np.resize([1, -1], 41)


def judged(actual, forecast, guess):
    truth = SimpleNamespace(values=actual, column="sales")
    held = HeldOut(truth, np.arange(41), np.arange(41) > 20)
    errors = forecast_errors(
        actual, np.column_stack([forecast, forecast, forecast, guess]), np.arange(41) > 20
    )
    trial = SimpleNamespace(held=held, prepared=SimpleNamespace(sites=SimpleNamespace(title=str)))
    return errors, verdict(Evidence("", "", None, None, (), trial, forecasts=errors))


def test_two_giants_set_the_mean_miss_but_not_the_verdict():
    actual = np.r_[ACTUAL[:-2], 1e6, 1e6]
    errors, said = judged(actual, ACTUAL * (1 + 0.1 * SIGNS), ACTUAL * (1 + 0.4 * SIGNS))
    assert errors.error.value > 48_000 and errors.typical_error.value == pytest.approx(0.1)
    assert said == (
        'Forecasts of "sales" are typically off by 10%, against 40% for guessing the median.'
    )


def test_a_loss_or_a_lucky_gain_is_no_better():
    errors, said = judged(ACTUAL, 1.3 * ACTUAL, 1.2 * ACTUAL)
    assert not errors.beats_median and "no better" in said and said.endswith("30%, against 20%.")
    misses = np.linspace(0.1, 0.5, 41)
    errors, said = judged(ACTUAL, ACTUAL * (0.98 + misses), ACTUAL * (1 + misses[::-1]))
    assert not errors.beats_median and "no better" in said
    assert said.endswith("28%, against 30%, a gap that could be luck.")


@pytest.mark.parametrize(
    ("lowest", "words"), [([0, 0], "6%, against 25%"), ([0] * 5, "20.0, "), ([-5], "20.0, ")]
)
def test_percents_survive_a_few_zeros_but_no_loss(lowest, words):
    actual = np.r_[lowest, ACTUAL[len(lowest) :]]
    assert f"typically off by {words}" in judged(actual, actual + 20, actual + 80)[1]


def test_a_ranking_without_forecasts_gets_one_sentence(shops, clicks):
    shops["luck"] = np.random.default_rng(0).permutation(shops["revenue"])
    ranking = rank_sites(shops, **clicks, features=["footfall", "vacancy"], method="lda")
    good, lucky, untested = (
        ranking_evidence(ranking, {"truth": {"column": it}}) for it in ("revenue", "luck", None)
    )
    assert f"{good.measures.auroc.value:.0%} of the time, where a coin" in verdict(good)
    assert "no better than a coin" in verdict(lucky) and "untested" in verdict(untested)
    assert not any(". " in verdict(it) for it in (good, lucky, untested))
