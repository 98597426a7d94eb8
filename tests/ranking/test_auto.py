import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr

from ordmetric_core import rank_sites
from ordmetric_core.evaluation.importance import importance
from ordmetric_core.ranking.prepared import PreparedSites
from ordmetric_core.ranking.ranking import Ranker
from ordmetric_core.sites.describing import describe_sites
from tests.codes import codes, refused


@pytest.fixture
def town():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(400, 3)), columns=["size", "age", "noise"])
    return table.assign(
        id=range(400), lat=random.uniform(10, 10.2, 400), lon=random.uniform(20, 20.2, 400)
    )


def ends(values, count=10):
    order = np.argsort(np.asarray(values))
    return {"good": order[-count:], "bad": order[:count]}


def agreement(ranking, values):
    return spearmanr(ranking.scores, values).statistic


def test_the_marks_decide_how_much_position_matters(town):
    central = -np.hypot(town["lat"] - 10.1, town["lon"] - 20.1)
    by_place = rank_sites(town, **ends(central))
    by_size = by_place.with_marks(**ends(town["size"]))
    assert agreement(by_place, central) > 0.7
    assert agreement(by_size, town["size"]) > 0.9
    assert importance(by_place).index[0] == "position"
    assert importance(by_size)["position"] < 0.2 * importance(by_size)["size"]


def test_without_position_a_model_carries_to_another_city(town):
    marks = ends(town["size"] + 10 * town["lat"])
    moved = town.assign(lat=town["lat"].to_numpy()[::-1] + 30)
    portable = rank_sites(town, **marks, options={"position": False})
    assert portable.score(moved).equals(portable.scores)
    assert portable.scores.equals(rank_sites(town.drop(columns=["lat", "lon"]), **marks).scores)
    local = rank_sites(town, **marks)
    assert np.isfinite(local.score(moved)).all()
    assert not local.score(moved).equals(local.scores)


def test_the_date_line_a_stray_site_and_gaps_do_no_harm(town):
    east = town["lon"].copy()
    town["lon"] = (east + 159.9 + 180) % 360 - 180
    town.loc[5, ["lat", "lon"]] = 50, 8
    town.loc[6:9, "lat"] = np.nan
    assert agreement(rank_sites(town, **ends(east)), east) > 0.85


@pytest.mark.parametrize(("name", "sign"), [("age", 1), ("age", -1), ("size", -1)])
def test_a_stated_direction_holds_even_against_the_marks(town, name, sign):
    ranking = rank_sites(town, **ends(town["size"], 4), options={"directions": {name: sign}})
    change = ranking.score(town.assign(**{name: town[name] + 0.5})) - ranking.scores
    assert sign * change.mean() > 0.02


def test_a_direction_that_the_marks_show_changes_nothing(town):
    marks = ends(town["size"])
    stated = rank_sites(town, **marks, options={"directions": {"size": 1, "gone": 1}})
    assert stated.scores.equals(rank_sites(town, **marks).scores)
    assert (stated.messages[0].code, stated.messages[0].column) == ("direction_unused", "gone")
    with refused("bad_option"):
        rank_sites(town, **marks, options={"directions": {"size": "more"}})


def test_middling_marks_show_what_does_not_matter(town):
    """The examples are extreme in size and age alike. Middling ones show that age is no reason."""
    size, age = town["size"], town["age"]
    marks = ends(size + age, 4)
    before = rank_sites(town, **marks)
    middling = town["id"][(size.abs() < 0.4) & age.abs().between(1.2, 2)]
    after = before.with_marks(**marks, neutral=middling)
    assert agreement(after, age) < agreement(before, age) - 0.2
    assert agreement(after, size) > agreement(before, size)


def test_uncertainty_falls_as_marks_are_added(town):
    def uncertainty(count):
        ranking = rank_sites(town, **ends(town["size"], count))
        return ranking.model.error / ranking.values.std()

    assert uncertainty(30) < 0.7 * uncertainty(3)


@pytest.mark.parametrize("method", ["auto", "sskdml"])
def test_suggestions_are_new_distinct_and_independent_of_row_order(town, method):
    marks = ends(town["size"], 4)
    ranking = rank_sites(town, **marks, method=method)
    asked = ranking.suggest(10)
    assert len(set(asked) - {*marks["good"], *marks["bad"]}) == 10
    assert rank_sites(town[::-1], **marks, method=method).suggest(10) == asked
    assert (len(ranking.suggest(1000)), ranking.suggest(0)) == (392, [])


def test_a_varied_start_visits_each_cluster(town):
    cluster = np.arange(400) % 3
    for number, name in enumerate(["size", "age", "noise"]):
        town[name] = 0.1 * town[name] + (cluster == number)
    ranker = Ranker(PreparedSites(describe_sites(town)), "auto")
    start = ranker.suggest({}, 4)
    assert set(cluster[start]) == {0, 1, 2}
    assert start[0] not in ranker.suggest({}, 4, skipped=[str(start[0])])


def test_eight_marks_find_the_one_feature_among_many_that_decides():
    found = []
    for seed in range(5):
        table = pd.DataFrame(np.random.default_rng(seed).normal(size=(300, 20))).add_prefix("x")
        marks = ends(table["x7"], 30)
        ranking = rank_sites(table.assign(id=range(300)), marks["good"][::8], marks["bad"][::8])
        found.append(agreement(ranking, table["x7"]))
    assert np.mean(found) > 0.85


def test_many_marks_are_learned_from_too(town):
    assert agreement(rank_sites(town, **ends(town["size"], 100)), town["size"]) > 0.9


@pytest.mark.parametrize("directions", [{}, {"rent": -1}, {"area": -1}])
def test_both_kinds_stay_near_the_top_and_lean_the_stated_way(directions):
    """Malls are large, and high streets busy and dear, so each direction goes against one kind."""
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(400, 3)), columns=["area", "footfall", "rent"])
    table = table.assign(id=range(400), rent=table["rent"] + table["footfall"])
    lead = table["area"] - table["footfall"]
    good = {"mall": lead.nlargest(3).index, "street": lead.nsmallest(3).index}
    bad = table[["area", "footfall"]].max(axis=1).nsmallest(6).index
    plain = rank_sites(table, good, bad)
    stated = rank_sites(table, good, bad, options={"directions": directions})
    assert 5 <= stated.nearest_kinds(stated.order[:20].tolist()).count("mall") <= 15
    for name in directions:
        assert table[name][stated.order[:20]].mean() < table[name][plain.order[:20]].mean() - 0.1


@pytest.mark.parametrize("good", [[1, 2, 3], {"a": [1, 2], "b": [3]}])
def test_a_direction_counts_with_only_good_marks(town, good):
    plain = rank_sites(town, good)
    stated = rank_sites(town, good, options={"directions": {"age": -1, "gone": 1}})
    assert agreement(stated, town["age"]) < agreement(plain, town["age"]) - 0.2
    assert codes(stated.messages) == ["no_bad_marks", "direction_unused"]
