import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from ordmetric_core import rank_sites, ranking_evidence
from ordmetric_core.errors import InputError
from ordmetric_core.evaluation import comparison
from ordmetric_core.evaluation import estimates as uncertainty
from ordmetric_core.evaluation.comparison import compare_methods, contenders
from ordmetric_core.evaluation.pair_out import MOST_PAIRS, choose_pairs, leave_pair_out
from ordmetric_core.evaluation.truth import TruthChoice, read_truth
from ordmetric_core.ranking.methods import METHODS
from ordmetric_core.ranking.methods.base import Examples, Method
from ordmetric_core.ranking.ranking import Ranker
from ordmetric_core.reporting.prose.evidence import lead, verdict
from ordmetric_core.sites.describing import describe_sites
from ordmetric_core.study.study import Study
from tests.codes import codes, refused

MARKS_ONLY = {"truth": {"column": None}}
FEATURES = ["footfall", "vacancy", "frontage", "view"]


@pytest.fixture(autouse=True)
def few_resamples(monkeypatch):
    monkeypatch.setattr(uncertainty, "_MOST_RESAMPLES", 100)


@pytest.fixture
def ranking(shops, clicks):
    return rank_sites(shops, **clicks, neutral=["S30"])


@pytest.mark.parametrize(
    ("choice", "rule", "is_good"),
    [
        ({"column": "sales"}, "above 3", [0, 0, 0, 1, 1]),
        ({"column": "sales", "higher_is_better": False, "cut": 2}, "below 2", [1, 0, 0, 0, 0]),
        ({"column": "my_rank"}, "below 2", [1, 0, 0, 0, 0]),
        ({"column": "won"}, "yes", [1, 1, 1, 1, 0]),
        ({"column": "won", "higher_is_better": False}, "no", [0, 0, 0, 0, 1]),
        ({"column": "grade", "cut": "poor"}, "fair or good", [0, 1, 1, 1, 0]),
    ],
)
def test_truth_columns_of_each_kind(shops, choice, rule, is_good):
    table = shops[:5].assign(
        sales=[1, 2, 3, 4, 50],
        my_rank=[1, None, 3, 2, None],
        won=["yes"] * 4 + ["no"],
        grade=["poor", "fair", "good", "good", "poor"],
    )
    truth = read_truth(
        describe_sites(table, features=FEATURES), TruthChoice(**choice) if choice else None, None
    )
    assert truth.rule == f'"{choice["column"]}" is {rule}'
    assert truth.is_good.tolist() == is_good


def test_a_few_marked_sites_among_many_and_unfilled_ones_are_left_out(shops, clicks):
    noise = np.random.default_rng(0).normal(size=(2, 360))
    many = pd.concat([shops] * 6, ignore_index=True)
    many = many.assign(id=[f"S{row:02}" for row in range(360)], frontage=noise[0])
    many = many.drop(columns="name")
    many["revenue"] += noise[1]
    many.loc[10:14, "revenue"] = np.nan
    ranking = rank_sites(many, **clicks, neutral=["S30"], features=FEATURES)
    evidence = ranking_evidence(ranking, {})
    rows = [row for row in range(4, 360) if row not in (*range(10, 15), 30, *range(56, 60))]
    assert evidence.held.rows.tolist() == rows and not evidence.warnings and not evidence.folds
    truth = many.revenue[rows] > many.revenue.median()
    simple = rank_sites(many, **clicks, method="weighted_sum", features=FEATURES)
    for found, scores in ((evidence.measures, ranking.values), (evidence.baseline, simple.values)):
        assert found.auroc.value == pytest.approx(roc_auc_score(truth, scores[rows]))


def test_the_sites_of_further_marks_are_left_out(ranking):
    other = ranking.with_marks(["S10"], ["S40"])
    rows = ranking_evidence(ranking, {}, other.marks).held.rows
    assert set(range(60)) - set(rows) == {10, 40}


@pytest.mark.parametrize("marks", [{"good": ["S00", "S05", "S09"]}, {"bad": ["S50", "S55", "S59"]}])
def test_marks_of_one_kind_are_tested_against_an_outcome(shops, marks):
    evidence = ranking_evidence(rank_sites(shops, **marks), {})
    assert len(evidence.held.rows) == 60
    assert evidence.measures.auroc.value > 0.75 and evidence.baseline.auroc.value > 0.75


def test_unsound_truths_are_called_out(ranking):
    def judge(**truth):
        return ranking_evidence(ranking, {"truth": truth})

    assert codes(judge(column="footfall").warnings) == ["truth_is_feature"]
    assert "worse than chance" in verdict(judge(column="revenue", higher_is_better=False))
    with refused("too_few_held_out", "leaves 0 good and 60 bad"):
        judge(column="revenue", cut=1e9)
    with refused("classes_unordered"):
        judge(column="format")


def test_a_shuffled_outcome_centres_on_a_half(shops, clicks):
    random = np.random.default_rng(0)
    shuffled = {f"shuffle_{turn}": random.permutation(shops.revenue) for turn in range(40)}
    ranking = rank_sites(shops.assign(**shuffled), **clicks, features=FEATURES, method="lda")
    found = [ranking_evidence(ranking, {"truth": {"column": c}}).measures.auroc for c in shuffled]
    assert np.mean([auroc.value for auroc in found]) == pytest.approx(0.5, abs=0.035)
    assert np.mean([auroc.low <= 0.5 <= auroc.high for auroc in found]) >= 0.9


def test_random_marks_centre_on_a_half_though_they_fit_themselves(shops, ranking):
    random, ranker = np.random.default_rng(0), Ranker(ranking.prepared, "ssdml")
    is_good, targets = (shops.revenue > shops.revenue.median()).to_numpy(), np.repeat([1.0, -1], 4)
    pair_out, held_out, own = [], [], []
    for _ in range(150):
        examples = Examples(random.choice(60, 8, replace=False), targets)
        pair_out.append(leave_pair_out(ranker, choose_pairs(examples)).auroc)
        scores = ranker.fit(examples).score_known(ranker.prepared.features)
        held_out.append(roc_auc_score(*(np.delete(v, examples.rows) for v in (is_good, scores))))
        own.append(roc_auc_score(targets, scores[examples.rows]))
    assert np.mean([auroc.value for auroc in pair_out]) == pytest.approx(0.5, abs=0.06)
    assert np.mean([auroc.low <= 0.5 <= auroc.high for auroc in pair_out]) >= 0.9
    assert np.mean(held_out) == pytest.approx(0.5, abs=0.06)
    assert np.mean(own) > 0.8


def test_a_perfect_score_on_eight_marks_is_not_certain(ranking):
    evidence = ranking_evidence(ranking, MARKS_ONLY)
    assert evidence.measures.auroc.value == 1 and evidence.measures.auroc.low < 0.65
    assert evidence.measures.roc is None and codes(evidence.warnings) == ["marks_only"]


def test_too_few_marks_say_how_many_more(ranking):
    with refused("too_few_marks", "add 1 more good and 2 more bad"):
        ranking_evidence(ranking.with_marks(["S00", "S01"], ["S59"]), MARKS_ONLY)


@pytest.mark.parametrize(("good", "bad"), [(3, 3), (4, 6), (12, 18), (100, 100)])
def test_pairs_are_distinct_capped_and_spread_over_the_marks(good, bad):
    examples = Examples(np.arange(good + bad), np.repeat([1.0, -1], [good, bad]))
    rows = choose_pairs(examples).rows
    assert len({tuple(pair) for pair in rows}) == len(rows) == min(good * bad, MOST_PAIRS)
    assert len(np.unique(rows)) == min(good, MOST_PAIRS) + min(bad, MOST_PAIRS)
    assert (rows[:, 0] < good).all() and (rows[:, 1] >= good).all()


class Broken(Method):
    key = label = "broken"

    def fit(self, examples, monitor=None):
        raise InputError("It needs more sites.")


@pytest.mark.parametrize("truth", [{}, MARKS_ONLY])
def test_the_comparison_uses_saved_options_and_survives_a_failure(ranking, monkeypatch, truth):
    methods = {"broken": Broken} | {key: METHODS[key] for key in ("weighted_sum", "auto")}
    monkeypatch.setattr(comparison, "METHODS", methods)
    monkeypatch.setitem(METHODS, "broken", Broken)
    settings = truth | {"options": {"weighted_sum": {"weights": {"footfall": -1}}}}
    study = Study(ranking.sites)._with_marks(ranking.marks).with_settings(**settings)
    found = study.compare_methods(lambda share, doing: None)
    *_, backwards, broken = found.entries
    assert (broken.key, broken.problem.fact) == ("broken", "It needs more sites.")
    assert backwards.is_behind and backwards.measures.auroc.value < 0.1
    alone, aurocs = ranking_evidence(ranking, settings), {e.key: m.auroc for e, m in found.measured}
    assert aurocs["auto"].value == pytest.approx(alone.measures.auroc.value)
    assert aurocs[None].value == pytest.approx(alone.baseline.auroc.value)
    assert "cannot be told from" in lead(found)


def test_every_row_learns_from_the_source_of_the_method_in_use():
    source = {"learn_from": "cost", "higher_is_better": False}
    saved = {
        "auto": {"position": False},
        "ordinal_lmnn": {"n_bins": 4},
    }
    rows = {entry.key: entry.options for entry in contenders(saved, source)}
    peers = dict.fromkeys(("ridge_regression", "random_forest", "extra_trees"), source)
    own = {"auto": source | saved["auto"], "ordinal_lmnn": source | {"n_bins": 4}}
    assert rows == own | peers | {None: {}}
    rows = {entry.key: entry.options for entry in contenders(saved, {})}
    assert rows.keys() == METHODS.keys() and rows["auto"] == {"position": False}


def test_cancelling_inside_a_method_ends_the_comparison(ranking):
    asked = []

    def report(share, doing):
        asked.append(doing)
        if share > 0:
            raise TimeoutError

    with pytest.raises(TimeoutError):
        compare_methods(ranking.prepared, ranking.marks, None, {}, {}, report)
    assert set(asked) == {"Trying Automatic"}
