from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr

from ordmetric_core import rank_sites, ranking_evidence
from ordmetric_core.evaluation import estimates, folds
from ordmetric_core.evaluation.truth import TruthChoice
from ordmetric_core.ranking.marks import (
    Verdict,
    collect_marks,
    marks_from_extremes,
    marks_from_words,
)
from ordmetric_core.ranking.methods import METHODS
from ordmetric_core.reporting.report.evidence import evidence_part
from ordmetric_core.sites.describing import describe_sites
from ordmetric_core.study.study import Study
from tests.codes import codes, refused

RIDGE, REVENUE = "ridge_regression", {"learn_from": "revenue"}


@pytest.fixture(autouse=True)
def few_resamples(monkeypatch):
    monkeypatch.setattr(estimates, "_MOST_RESAMPLES", 100)


def planted(seed=0, signal=1.0, known=35, count=200):
    """Sites of which the first few have a revenue, and every site's true revenue."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.normal(size=(count, 4)), columns=list("abcd"))
    revenue = 1000 + 100 * (signal * table["a"] + random.normal(size=count))
    return table.assign(id=range(count), revenue=revenue[:known]), revenue


def from_results(table):
    return rank_sites(table, method=RIDGE, options=REVENUE)


def from_ends(table):
    rising = table.dropna().sort_values("revenue")["id"]
    return rank_sites(table, rising[-4:], rising[:4], method="lda")


def analysed(sites, marks=None, **settings):
    return Study(sites)._with_marks(marks or {}).with_settings(**settings)


@pytest.mark.parametrize("rank", [from_results, from_ends])
@pytest.mark.parametrize("signal", [0, 1.5])
def test_the_estimate_centres_on_the_truth_and_its_interval_holds_it(rank, signal):
    gaps, holds = [], []
    for seed in range(40 if signal == 0 else 12):
        table, revenue = planted(seed, signal)
        ranking = rank(table)
        true = spearmanr(ranking.values[35:], revenue[35:]).statistic if signal else 0
        found = ranking_evidence(ranking, {}).measures.spearman
        gaps.append(found.value - true)
        holds.append(found.low <= true <= found.high)
    assert abs(np.mean(gaps)) < 0.07 and np.mean(holds) >= 0.85


def test_a_model_that_only_knows_the_mean_is_at_chance(monkeypatch):
    from sklearn.dummy import DummyRegressor

    monkeypatch.setattr(METHODS[RIDGE], "_regressor", lambda self, count: DummyRegressor())
    assert ranking_evidence(from_results(planted()[0]), {}).measures.auroc.value == 0.5


@pytest.mark.parametrize("is_higher", [True, False])
@pytest.mark.parametrize("source", ["revenue", ""])
def test_marks_from_the_ends_are_taken_again_in_each_fold(source, is_higher):
    table, _ = planted()
    sites = describe_sites(table)
    ends = marks_from_extremes(sites, "revenue", 3, is_higher)
    own = collect_marks(sites, good=[150])
    marks = {key: replace(mark, source=source) for key, mark in ends.items()} | own
    study = analysed(sites, marks, method="lda")
    trial = study.evidence().trial
    assert sorted(trial.held.rows) == list(range(35))
    assert trial.held.truth.higher_is_better == (is_higher or not source)
    for fold in trial.folds():
        rest = describe_sites(table.drop(fold.rows))
        assert fold.marks == marks_from_extremes(rest, "revenue", 3, is_higher) | own


@pytest.mark.parametrize("words", [("bad", "ok", "good"), ("1", "2", "3")])
def test_marks_from_words_are_hidden_with_their_sites(words):
    table, revenue = planted(known=30, signal=3)
    grades = pd.qcut(revenue[:30], 3, labels=words).astype(str)
    sites = describe_sites(table.drop(columns="revenue").assign(grade=grades), outcome="grade")
    marks = marks_from_words(sites, "grade", {words[0]: Verdict.BAD, words[2]: Verdict.GOOD})
    study = analysed(sites, marks, method="lda")
    evidence = study.evidence()
    assert len(evidence.held.rows) == 30 and evidence.measures.auroc.value > 0.8
    for fold in evidence.trial.folds():
        assert fold.marks.keys() == marks.keys() - set(sites.keys[fold.rows])


def test_the_only_good_mark_stays_and_is_not_tested():
    evidence = ranking_evidence(rank_sites(planted()[0], [3], [5, 7, 9], method="lda"), {})
    assert set(range(35)) - set(evidence.held.rows) == {3}


def test_no_site_is_scored_by_a_model_that_saw_its_result(monkeypatch):
    ranking, seen = from_results(planted()[0]), []
    method = ranking.ranker.method
    fit = method.fit_results
    monkeypatch.setattr(method, "fit_results", lambda it, m: seen.append(it.rows) or fit(it, m))
    trial = ranking_evidence(ranking, {}).trial
    for fold, rows in zip(trial.folds(), seen, strict=True):
        assert sorted([*fold.rows, *rows]) == list(range(35))


@pytest.mark.parametrize("rank", [from_results, from_ends])
def test_the_order_of_the_rows_changes_no_figure(rank):
    table = planted()[0].round({"revenue": -1})
    first, second = (
        ranking_evidence(rank(it), {}) for it in (table, table.sample(frac=1, random_state=0))
    )
    for part in ("measures", "baseline"):
        own, other = getattr(first, part), getattr(second, part)
        assert f"{own.spearman:.9f} {own.auroc:.9f}" == f"{other.spearman:.9f} {other.auroc:.9f}"


def test_many_results_take_fewer_folds_and_then_one_split(monkeypatch):
    ranking = from_results(planted(known=200)[0])
    evidence = ranking_evidence(ranking, {})
    assert (evidence.folds, len(evidence.trial.folds(is_slow=True))) == (6, 3)
    monkeypatch.setattr(folds, "_MANY_SITES", 150)
    evidence = ranking_evidence(ranking, {})
    assert (evidence.folds, len(evidence.held.rows)) == (1, 50)


def test_the_test_can_be_cancelled_between_folds():
    def progress(share):
        if share > 0:
            raise TimeoutError

    with pytest.raises(TimeoutError):
        ranking_evidence(from_results(planted()[0]), {}, progress=progress)


def test_forecasts_are_checked_in_the_clients_units_and_reported_whatever_was_chosen():
    table, revenue = planted(signal=5, known=20)
    study = analysed(describe_sites(table), target={"column": "revenue"}, truth=TruthChoice("b"))
    evidence = study.best_evidence()
    errors, rows = evidence.forecasts, evidence.held.rows
    assert errors.actual.tolist() == revenue[rows].tolist()
    assert 50 < errors.error.value < 0.6 * errors.median_error.value and errors.inside >= 12
    misses = [
        (revenue[fold.rows] - revenue[:20].drop(fold.rows).median()).abs()
        for fold in evidence.trial.folds()
    ]
    assert errors.median_error.value == pytest.approx(pd.concat(misses).mean())
    assert len(evidence_part(study, evidence).charts) == 1, "the other shows the stores' results"
    part = evidence_part(study.with_delivery(include=["results"]), evidence)
    assert part.card and len(part.charts) == 2 and f"held {errors.inside} of" in part.detail


@pytest.mark.parametrize(
    "left_on", [TruthChoice(None), TruthChoice("a"), TruthChoice("revenue", cut=1e9)]
)
def test_the_report_uses_the_outcome_wherever_the_page_was_left(left_on):
    ranking = from_ends(planted()[0])
    study = analysed(ranking.sites, ranking.marks, truth=left_on, method="lda")
    best = study.best_evidence()
    assert best.measures.auroc.value == ranking_evidence(ranking, {}).measures.auroc.value


def test_the_report_gives_no_headline_figure_from_marks_alone(shops, clicks):
    ranking = rank_sites(shops.drop(columns="revenue"), **clicks)
    study = analysed(ranking.sites, ranking.marks, truth=TruthChoice("footfall"))
    evidence = study.best_evidence()
    part = evidence_part(study, evidence)
    assert codes(evidence.warnings) == ["marks_only"]
    assert part.card is None and "%" not in part.verdict and "%" in part.detail


def test_each_row_and_equal_weights_have_the_figure_of_the_headline(monkeypatch):
    for key in ("ordinal_lmnn", "random_forest", "extra_trees"):
        monkeypatch.delitem(METHODS, key)
    table = planted(known=12)[0].assign(status=["open"] * 6 + ["refit"] * 6 + ["plot"] * 188)
    sites = describe_sites(table)
    marks = collect_marks(sites, good=[0, 50], bad=[1, 60])
    compared = analysed(sites, marks, target={"column": "revenue"}).compare_methods(lambda *_: None)
    rows = {entry.key: entry for entry in compared.entries}
    for key in ("auto", RIDGE):
        adopted = analysed(sites, marks, method=key, target={"column": "revenue"})
        evidence = adopted.evidence()
        assert f"{evidence.measures.spearman:.9f}" == f"{rows[key].figure:.9f}"
        assert f"{evidence.baseline.spearman:.9f}" == f"{rows[None].figure:.9f}"


def test_five_results_are_too_few_to_test_on():
    with refused("too_few_held_out"):
        ranking_evidence(from_results(planted(known=5)[0]), {})
