"""What would flatter a ranking: a copy of the outcome, and one store in several rows."""

import numpy as np
import pandas as pd
import pytest

from ordmetric_core import Study, rank_sites, ranking_evidence, read_sites
from ordmetric_core.cli import main
from tests.codes import codes
from tests.markets import city

LEARN = {"learn_from": "revenue"}


def stores(count=40, seed=0):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "store_id": [f"S{row}" for row in range(count)],
            "lat": random.uniform(52.3, 52.4, count).round(5),
            "lon": random.uniform(4.8, 5.0, count).round(5),
            "footfall": random.integers(1000, 9000, count),
            "area": random.uniform(50, 400, count).round(1),
        }
    )
    return table.assign(revenue=(table["footfall"] * 90 * random.lognormal(0, 0.3, count)).round())


def used(ranking):
    return [column.name for column in ranking.sites.feature_columns]


@pytest.mark.parametrize("count", [8, 40, 3000])
@pytest.mark.parametrize(
    "units",
    [
        lambda revenue: (revenue / 1000).round(),
        lambda revenue: (revenue / 1e6).round(2),
        lambda revenue: (revenue * 1.0837 / 52).round(2),
        lambda revenue: (revenue * 0.31 - 80_000).round(-2),
        lambda revenue: np.log10(revenue).round(3),
        lambda revenue: revenue.rank(ascending=False) * 10,
    ],
)
def test_the_outcome_in_other_units_is_set_aside(units, count):
    table = stores(count)
    ranking = rank_sites(table.assign(x7=units(table["revenue"])), options=LEARN)
    assert used(ranking) == ["footfall", "area"]
    assert "outcome_copy_set_aside" in codes(ranking.messages)
    assert ranking.forecast().equals(rank_sites(table, options=LEARN).forecast())


def test_a_few_mistyped_cells_or_marks_in_place_of_results_make_no_difference():
    table = stores()
    table["x7"] = np.where(table.index < 3, 5, table["revenue"] / 1000)
    assert "x7" not in used(rank_sites(table, options=LEARN))
    assert "x7" not in used(rank_sites(table, ["S1"], ["S2"]))
    renamed = table.rename(columns={"revenue": "y"})
    assert "x7" not in used(rank_sites(renamed, options={"learn_from": "y"}))


@pytest.mark.parametrize("count", [8, 12, 40, 400])
def test_a_feature_that_merely_predicts_very_well_stays(count):
    for seed in range(10):
        table, random = stores(count, seed), np.random.default_rng(seed + 100)
        table["x7"] = (table["revenue"] / 90 * random.lognormal(0, 0.02, count)).round()
        found = codes(Study(table).prepared().outcome_copies(None))
        assert found == (["close_to_outcome"] if count >= 12 else [])


def test_bands_of_the_outcome_are_named_but_stay():
    table = stores()
    table["x7"] = pd.qcut(table["revenue"], 3, labels=["oak", "elm", "fir"]).astype(str)
    ranking = rank_sites(table, options=LEARN)
    assert "x7" in used(ranking) and "close_to_outcome" in codes(ranking.messages)


def test_a_copy_that_is_asked_for_stays_with_a_warning(tmp_path, capsys):
    table, path, names = stores(), tmp_path / "stores.csv", ["footfall", "x7"]
    table.assign(x7=table["revenue"] / 8).to_csv(path, index=False)
    study = Study(path).learn_from("revenue")
    for ranking in (
        rank_sites(pd.read_csv(path), features=names, options=LEARN),
        rank_sites(read_sites(path, features=names), options=LEARN),
        Study(path, roles={"x7": "feature"}).learn_from("revenue").ranking,
        study.with_settings(kept_features=["x7"]).ranking,
    ):
        assert "x7" in used(ranking) and "outcome_copy" in codes(ranking.messages)
    assert "x7" not in used(study.ranking)
    saved = tmp_path / "saved"
    assert (
        main(["rank", str(path), "--learn-from=revenue", "--role=x7=feature", f"--save={saved}"])
        == 0
    )
    assert "far better than they are" in capsys.readouterr().err
    assert "x7" in used(Study.open(saved).ranking)


def monthly(table, months=12):
    """The months' mean is the store's result."""
    rows = table.loc[table.index.repeat(months)].reset_index(drop=True)
    month = np.tile(np.arange(months), len(table))
    return rows.assign(revenue=rows["revenue"] + 9000 * (-1) ** month, month=month + 1)


@pytest.mark.parametrize(
    "dropped", [[], ["store_id"], ["lat", "lon"], ["store_id", "lat", "lon"]], ids=str
)
def test_a_row_for_each_month_gives_the_forecasts_of_a_row_for_each_store(dropped):
    table, offer = stores(), stores(3, seed=1).drop(columns="revenue")
    rows = monthly(table).sample(frac=1, random_state=0).assign(id=range(480)).drop(columns=dropped)
    choices = {"features": ["footfall", "area"], "options": LEARN}
    ranking = rank_sites(rows, id="id", **choices)
    (notice,) = (it for it in ranking.messages if it.code == "repeated_stores")
    assert "480 rows" in notice.fact and "40 stores" in notice.fact
    plain = rank_sites(table.drop(columns=dropped), **choices)
    np.testing.assert_allclose(ranking.forecast(offer), plain.forecast(offer), rtol=1e-3)
    assert len(ranking_evidence(ranking).held.rows) == 40


def test_the_month_as_a_feature_and_a_row_pasted_twice_are_seen_through():
    rows = monthly(stores()).drop(columns="store_id")
    assert len(rank_sites(rows, options=LEARN).forecasts.stores) == 40
    twice = pd.concat([stores(), stores().head(2).assign(store_id=["T1", "T2"])], ignore_index=True)
    assert len(rank_sites(twice, options=LEARN).forecasts.stores) == 40


def test_neighbours_namesakes_and_equal_answers_are_separate_stores():
    table = stores().assign(name="Corner shop")
    table.loc[1:5, ["lat", "lon"]] = table.loc[0, ["lat", "lon"]].tolist()
    table.loc[1, ["footfall", "area"]] = table.loc[0, ["footfall", "area"]].tolist()
    assert len(rank_sites(table, options=LEARN).forecasts.stores) == 40
    random = np.random.default_rng(0)
    survey = pd.DataFrame(random.integers(1, 4, (200, 2)), columns=["view", "access"])
    survey["revenue"] = survey.sum(axis=1) * 100 + random.integers(0, 3, 200) * 50
    assert len(rank_sites(survey, options=LEARN).forecasts.stores) == 200


def test_such_a_store_is_one_outlet_and_none_of_its_rows_is_picked():
    town = city()
    rows = pd.concat([monthly(town.stores, 4), town.sites[20:]]).rename(columns={"id": "store_id"})

    def picks(table, **ids):
        study = Study(table, features=["sqm", "footfall"], **ids).learn_from("revenue")
        study = study.with_layer(town.homes, sum=["people"]).with_settings(
            recipe={"own_stores": True}
        )
        return study.with_market("people", town.rivals).shortlist(3, aim="net-sales").table

    found, plain = picks(rows.reset_index(drop=True), id=False), picks(town.sites)
    assert found["store_id"].tolist() == plain.index.tolist()
    np.testing.assert_allclose(found["net"], plain["net"], rtol=1e-3)
