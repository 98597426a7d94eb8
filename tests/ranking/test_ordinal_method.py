import itertools

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr
from sklearn.base import clone

from ordmetric_core import rank_sites
from ordmetric_core.cli import main
from ordmetric_core.ranking import target
from ordmetric_core.storage.project import Project
from tests.codes import refused

TIERS = ["tin", "jade", "opal"]


@pytest.fixture
def tiered(shops):
    """Every third shop has no tier."""
    tiers = pd.Series(np.repeat(TIERS[::-1], 20))
    return shops.assign(tier=tiers.where(shops.index % 3 > 0))


def test_the_score_is_the_soft_distance_to_bad_minus_that_to_good(shops, clicks):
    ranking = rank_sites(shops, **clicks, neutral=["S30"], method="ordinal_lmnn")
    model = ranking.model
    assert model.estimator.classes_.tolist() == [-1, 0, 1]
    assert ranking.training_rows.tolist() == [0, 1, 2, 3, 30, 56, 57, 58, 59]
    X = ranking.ranker.method.coder.code(ranking.prepared.features)
    softness = model.softness * model.estimator.expected_distances(model.X).mean()
    near = np.exp(-model.estimator.expected_distances(X, model.X) / softness)
    naive = np.log(near[:, model.y > 0].mean(axis=1) / near[:, model.y < 0].mean(axis=1))
    good, bad = naive[:4].mean(), naive[-4:].mean()
    assert ranking.values == pytest.approx((2 * naive - good - bad) / (good - bad), abs=1e-7)


def test_the_model_names_its_inputs_and_can_be_fitted_again(shops, clicks):
    ranking = rank_sites(shops, **clicks, method="ordinal_lmnn", options={"n_bins": 4})
    model = ranking.model
    levels = {column.feature: column.levels for column in model.ordinal_fit.columns}
    assert levels["view"] == ("poor", "fair", "good")
    assert (levels["parking"], levels["format"]) == (("no", "yes"), ())
    quarters = np.sort(shops["footfall"]).reshape(4, 15)
    assert levels["footfall"] == tuple(f"{part[0]:g} to {part[-1]:g}" for part in quarters)
    assert set(levels) == {column.name for column in ranking.sites.feature_columns}
    again = clone(model.estimator).fit(model.X, model.y)
    assert again.metric_ == pytest.approx(model.estimator.metric_)


def test_a_class_column_ranks_the_sites_that_lack_it_and_is_no_feature(tiered, clicks):
    ranking = rank_sites(
        tiered, method="ordinal_lmnn", options={"learn_from": "tier", "classes": TIERS}
    )
    assert ranking.method == "ordinal_lmnn"
    assert "tier" not in [column.name for column in ranking.model.ordinal_fit.columns]
    assert ranking.training_rows.tolist() == np.flatnonzero(tiered["tier"].notna()).tolist()
    assert spearmanr(ranking.values[::3], tiered["revenue"][::3]).statistic > 0.8
    assert ranking.score(tiered.drop(columns="tier")).equals(ranking.scores)
    with refused("marks_and_column"):
        ranking.with_marks(**clicks)
    turned = rank_sites(
        tiered, method="ordinal_lmnn", options={"learn_from": "tier", "classes": TIERS[::-1]}
    )
    assert spearmanr(turned.values, ranking.values).statistic < -0.95


@pytest.mark.parametrize("sign", [1, -1])
def test_a_partly_filled_outcome_is_learned_in_either_direction(shops, sign):
    table = shops.assign(revenue=shops["revenue"].where(shops.index % 2 > 0))
    ranking = rank_sites(
        table,
        method="ordinal_lmnn",
        options={"learn_from": "revenue", "higher_is_better": sign > 0},
    )
    assert ranking.model.is_regression
    assert sign * spearmanr(ranking.values[::2], shops["revenue"][::2]).statistic > 0.8


def test_the_sample_keeps_a_rare_class_and_ignores_row_order(shops, monkeypatch):
    monkeypatch.setattr(target, "MOST_ROWS", 30)
    table = shops.assign(kind=["star", *["plain"] * 59])
    options = {"learn_from": "kind", "classes": ["plain", "star"]}
    ranking = rank_sites(table, method="ordinal_lmnn", options=options)
    assert (len(ranking.model.y), ranking.model.y.sum()) == (30, 1)
    assert len(ranking.training_rows) == 60
    assert "A sample of 30 of them" in ranking.notices[1]
    shuffled = rank_sites(
        table.sample(frac=1, random_state=0), method="ordinal_lmnn", options=options
    )
    assert shuffled.table["id"].tolist() == ranking.table["id"].tolist()


@pytest.mark.parametrize("column", ["revenue", "view"])
def test_sites_outside_the_sample_count_as_if_each_voted(shops, column, monkeypatch):
    monkeypatch.setattr(target, "MOST_ROWS", 30)
    # Each site comes three times, so that pooling equal sites loses nothing.
    table = shops.iloc[np.r_[0:60:4, 0:60:4, 0:60:4, 0:60:8]].assign(id=range(53))
    table["lat"] += table["id"] / 1e4
    ranking = rank_sites(
        table, method="ordinal_lmnn", options={"learn_from": column, "margin": 1, "push_weight": 1}
    )
    model, ranker = ranking.model, ranking.ranker
    X, y = ranker.method.coder.code(ranker.prepared.features), ranker.target.values
    distances = model.estimator.expected_distances(X)
    if model.is_regression:
        naive = np.exp(-distances) @ y / np.exp(-distances).sum(axis=1)
    else:
        naive = type(model)(ranker.method.coder, model.estimator, X, y)._raw(X)
    assert "in 15 groups" in model.messages[1].fact
    assert model._raw(X) == pytest.approx(naive)


def rank_every_combination(**options):
    """Four scales, whose worths add up to a tier. Only the first step of parking counts."""
    levels = ["low", "medium", "high"]
    worths = {"parking": (0, 4, 4), "access": (0, 1, 2), "front": (0, 1, 2), "size": (0, 1, 2)}
    table = pd.DataFrame(itertools.product(levels, repeat=4), columns=list(worths))
    worth = sum(table[name].map(dict(zip(levels, it, strict=True))) for name, it in worths.items())
    table["tier"] = np.take(TIERS, np.digitize(worth, [5, 8]))
    ordinal = dict.fromkeys(worths, levels) | {"tier": TIERS}
    options |= {"learn_from": "tier"}
    return rank_sites(table, ordinal=ordinal, method="ordinal_lmnn", options=options)


def test_the_scores_put_the_classes_in_order():
    table = rank_every_combination(push_weight=4, margin=1).table
    means = table.groupby("tier")["score"].mean().sort_values()
    assert means.index.tolist() == TIERS
    assert means[["tin", "opal"]].tolist() == pytest.approx([-1, 1])


@pytest.mark.parametrize(
    ("arguments", "code", "naming"),
    [
        ({"options": {"learn_from": "tiers"}}, "unknown_column", "tiers"),
        ({"options": {"learn_from": "tier"}}, "classes_unordered", None),
        ({"options": {"learn_from": "tier", "classes": TIERS[:2]}}, "unknown_levels", "opal"),
        ({"options": {"learn_from": "name"}}, "too_many_classes", "60 classes"),
        ({"options": {"learn_from": "flat"}}, "constant_column", None),
        (
            {"options": {"learn_from": "revenue"}, "method": "ssdml"},
            "method_needs_marks",
            "ordinal_lmnn",
        ),
        (
            {"options": {"learn_from": "revenue"}, "good": "S00", "method": "ordinal_lmnn"},
            "marks_and_column",
            None,
        ),
        ({"options": {"margin": -1}, "method": "ordinal_lmnn"}, "bad_option", "above 0"),
        ({"options": {"n_bins": 1}, "method": "ordinal_lmnn"}, "bad_option", "2 or more"),
        (
            {"options": {"distribution": "normal"}, "method": "ordinal_lmnn"},
            "bad_option",
            "uniform",
        ),
    ],
)
def test_bad_arguments_are_named(tiered, arguments, code, naming):
    with refused(code, naming):
        rank_sites(tiered.assign(flat=3.5), **arguments)


def test_the_command_learns_from_a_column_and_saves_that_choice(tiered, tmp_path):
    source, out, saved = (tmp_path / name for name in ("in.csv", "out.csv", "p.ordmetric"))
    tiered.to_csv(source, index=False)
    words = ["rank", str(source), "--classes=tin,jade,opal", f"--out={out}", f"--save={saved}"]
    assert main(words) == 2
    assert main([*words, "--learn-from=tier", "--method=ordinal_lmnn"]) == 0
    settings = Project(saved).read().spec
    again = rank_sites(tiered, method=settings.method, options=settings.target.options)
    assert pd.read_csv(out)["id"].tolist() == again.table["id"].tolist()


def test_levels_of_the_same_worth_lie_close():
    model = rank_every_combination().model
    edges = model.estimator.thresholds_[
        [column.name for column in model.ordinal_fit.columns].index("parking")
    ]
    low_to_medium, medium_to_high = edges[2:] - edges[:-2]
    assert low_to_medium > 2 * medium_to_high
