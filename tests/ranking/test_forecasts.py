"""Learning from results. Each test plants a truth, and sees that it comes back."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr

from ordmetric_core import rank_sites, rank_stability
from ordmetric_core.evaluation.influence import contradicting_marks
from ordmetric_core.ranking.methods.auto import method
from tests.codes import codes, refused

COUNT, STORES = 600, 60
OUTCOMES = {
    "plain": lambda merit: 500_000 + 80_000 * merit,
    "skewed": lambda merit: 1000 * np.exp(merit),
    "zeros": lambda merit: 100 * np.maximum(merit + 0.5, 0),
    "losses": lambda merit: 20 * merit - 10,
}


@pytest.fixture
def town():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(COUNT, 4)), columns=["size", "rent", "age", "noise"])
    merit = table["size"] - 0.5 * table["rent"] + 0.3 * random.normal(size=COUNT)
    return table.assign(id=[f"S{row:03}" for row in range(COUNT)]), merit.to_numpy()


def learn(table, results, *marks, stores=STORES, method="auto", **options):
    known = table.assign(sales=pd.Series(results).where(np.arange(len(table)) < stores))
    return rank_sites(known, *marks, method=method, options={"learn_from": "sales"} | options)


@pytest.mark.parametrize("kind", OUTCOMES)
def test_forecasts_are_near_the_truth_and_their_ranges_hold(town, kind):
    table, merit = town
    truth = OUTCOMES[kind](merit)
    ranking = learn(table, truth)
    found = ranking.forecast()
    assert ranking.method == "auto" and list(found.index) == list(table["id"])
    assert list(found.columns) == ["forecast", "low", "high", "expected"]
    forecast, low, high, _ = found.to_numpy()[STORES:].T
    truth = truth[STORES:]
    assert np.abs(forecast - truth).mean() < 0.45 * np.abs(np.median(truth) - truth).mean()
    assert 0.72 < np.mean((low <= truth) & (truth <= high)) < 0.93
    assert (low <= forecast).all() and (forecast <= high).all()
    assert low.min() >= 0 or kind == "losses"
    assert (ranking.forecast(level=0.95)["high"] >= found["high"]).all()


def test_lower_can_be_better_and_classes_are_forecast_by_name(town):
    table, merit = town
    costs = learn(table, 10 - merit, higher_is_better=False)
    assert spearmanr(costs.values, merit).statistic > 0.9
    assert np.abs(costs.forecast()["forecast"].to_numpy() - (10 - merit)).mean() < 0.35
    assert (costs.forecast()["low"] < costs.forecast()["high"]).all()
    grades = np.array(["tin", "jade", "opal"])[np.digitize(merit, [-0.5, 0.5])]
    graded = learn(table, grades, classes=["tin", "jade", "opal"]).forecast()
    assert np.mean(graded["forecast"].to_numpy() == grades) > 0.7


def test_new_sites_and_shuffled_rows_get_the_same_forecasts(town):
    table, merit = town
    table = table.assign(lat=np.linspace(50, 51, COUNT) ** 2 % 1 + 50, lon=np.linspace(4, 5, COUNT))
    ranking = learn(table, merit)
    pd.testing.assert_frame_equal(ranking.forecast(table[100:110]), ranking.forecast()[100:110])
    shuffled = ranking.sites.frame.sample(frac=1, random_state=0)
    again = rank_sites(shuffled, options={"learn_from": "sales"})
    pd.testing.assert_frame_equal(again.forecast().sort_index(), ranking.forecast())


def test_marks_on_other_sites_are_further_evidence_and_a_result_outweighs_its_mark(town):
    table, merit = town
    alone, by_age = learn(table, merit, stores=8), table[8:].sort_values("age")["id"]
    both = learn(table, merit, by_age[-10:], by_age[:10], stores=8)
    gain = (spearmanr(it.values, table["age"]).statistic for it in (both, alone))
    assert next(gain) > next(gain) + 0.2
    assert (len(both.marks), len(both.training_rows)) == (20, 28)
    assert learn(table, merit, ["S000"], ["S001"], stores=8).scores.equals(alone.scores)
    worst = learn(table, merit, [table["id"][STORES + merit[STORES:].argmin()]])
    assert [mark.key for mark in contradicting_marks(worst)] == list(worst.marks)


@pytest.mark.parametrize("name", ["size", "noise"])
def test_a_stated_direction_holds_against_the_results(town, name):
    table, merit = town
    ranking = learn(table, merit, directions={name: -1})
    assert (ranking.score(table.assign(**{name: table[name] + 0.5})) - ranking.scores).mean() < 0


def test_only_its_own_option_brings_ordinal_lmnn_in(shops):
    assert rank_sites(shops, options={"learn_from": "revenue", "position": False}).method == "auto"
    ordinal = rank_sites(shops, options={"learn_from": "revenue", "n_bins": None})
    assert ordinal.method == "ordinal_lmnn"
    with refused("no_forecasts"):
        ordinal.forecast()


def test_columns_that_only_tell_stores_from_candidates_are_no_features(town):
    table, merit = town
    is_store = np.arange(COUNT) < STORES + 3
    labelled = table.assign(
        stage=np.where(is_store, np.resize(["open", "refitting"], COUNT), "candidate"),
        staff=np.where(is_store, merit, np.nan),
        opened=np.where(is_store, 1990 + np.arange(COUNT) % 30, 0),
        parking=np.resize(["yes", "no"], COUNT),
    )
    ranking, labels = learn(labelled, merit), ["stage", "staff", "opened"]
    assert [it.column for it in ranking.messages if it.code == "store_label"] == labels
    assert ranking.scores.equals(learn(labelled.drop(columns=labels), merit).scores)


def test_sites_outside_the_stores_experience_are_flagged(town):
    table, merit = town
    table = table.assign(kind=np.resize(["mall", "street"], COUNT), lat=50 + table["age"] / 50)
    table["lon"] = 4 + table["noise"] / 50
    table.loc[100, "size"], table.loc[101, "kind"], table.loc[102, "lat"] = 9, "kiosk", 53
    ranking = learn(table, merit + (table["kind"] == "mall"))
    warnings = ranking.forecasts.warnings(ranking.prepared.features)
    for row, cause in ((100, "size is far above"), (101, "has its kind"), (102, "lies far")):
        assert cause in warnings[row]
    assert not any(warnings[:STORES]) and np.mean(list(map(bool, warnings))) < 0.05


def test_similar_stores_are_alike_in_what_matters_and_surprises_are_found(town):
    table, merit = town
    merit = merit.copy()
    merit[[3, 4]] += 2.5, -2.5
    table.iloc[200, :2] = table.iloc[7, :2]
    forecasts = (ranking := learn(table, merit)).forecasts
    similar = forecasts.similar_stores(ranking.prepared.features, np.arange(COUNT))
    assert similar.shape == (COUNT, 3) and similar.max() < STORES and 7 in similar[200]
    assert not (similar == np.arange(COUNT)[:, None]).any()
    assert forecasts.surprises["is_better"][:2].to_dict() == {3: True, 4: False}


def test_suggestions_reasons_and_ranges_work_from_results(town):
    table, merit = town
    ranking = learn(table, merit)
    assert min(ranking.suggest(5)) >= f"S{STORES:03}"
    best = ranking.table["id"][0]
    assert ranking.explain(best).abs().idxmax() == "size"
    assert ranking.explain(best).sum() == pytest.approx(
        ranking.values.max() - ranking.values.mean()
    )
    ranges = rank_stability(ranking)
    assert (ranges.low <= ranking.ranks).all() and (ranges.high > ranges.low).any()


def test_a_sample_of_very_many_results_says_so(town, monkeypatch):
    monkeypatch.setattr(method, "MOST_RESULTS", 50)
    ranking = learn(*town)
    assert (
        codes(ranking.messages) == ["learned_from_column"] and "50 of the 60" in ranking.notices[0]
    )


@pytest.mark.parametrize("source", ["results", "auto", "sskdml", "ordinal_lmnn results"])
def test_chances_add_up_rise_with_the_score_and_come_true(town, source):
    table, merit = town
    if source.endswith("results"):
        ranking = learn(table, merit, method=source.removesuffix("results").strip() or "auto")
    else:
        by_merit = table["id"][merit.argsort()]
        ranking = rank_sites(table, by_merit[-60::15], by_merit[:60:15], method=source)
    chances, is_top = ranking.chance_in_top(0.2), merit > np.quantile(merit, 0.8)
    assert list(chances.index) == list(table["id"]) and chances.between(0, 1).all()
    assert chances.mean() == pytest.approx(0.2, abs=0.005)
    assert (np.diff(chances.to_numpy()[ranking.order]) <= 0).all()
    assert is_top[chances > 0.5].mean() > 0.6 and is_top[chances < 0.1].mean() < 0.05
    assert (ranking.chance_in_top(0.05) <= chances + 1e-9).all()
    # A cluster's workers are sent this function.
    sent = pickle.loads(pickle.dumps(ranking.chances(0.2)))
    assert sent(ranking.values).tolist() == chances.tolist()


def test_results_that_are_pure_noise_promise_nothing(town):
    ranking = learn(town[0], np.random.default_rng(1).normal(size=COUNT))
    assert ranking.chance_in_top(0.2)[STORES:].max() < 0.5


@pytest.mark.parametrize("share", [0, 1, 20, "0.2", True, float("nan")])
def test_a_share_must_lie_between_0_and_1(shops, share):
    ranking = rank_sites(shops[["id", "footfall", "revenue"]], options={"learn_from": "revenue"})
    for ask in (ranking.chance_in_top, lambda it: ranking.forecast(level=it)):
        with refused("bad_share"):
            ask(share)


@pytest.mark.parametrize("odd", [1e9, -1e8])
def test_one_wild_result_does_not_spoil_the_forecasts(town, odd):
    table, merit = town
    truth = OUTCOMES["plain"](merit)
    ranking = learn(table, np.r_[odd, truth[1:]])
    assert np.abs(ranking.forecast()["forecast"].to_numpy() - truth).mean() < 32_000
    assert ranking.forecasts.surprises.index[0] == 0


def test_the_range_still_holds_where_the_deciding_feature_is_missing(town):
    table, merit = town
    truth, is_blank = OUTCOMES["plain"](merit), np.arange(COUNT) >= 300
    found = learn(table.assign(size=table["size"].mask(is_blank)), truth).forecast()
    held = (found["low"] <= truth) & (truth <= found["high"])
    assert 0.68 < held[is_blank].mean() < 0.92
