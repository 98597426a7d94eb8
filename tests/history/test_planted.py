"""What was planted in a chain's history comes back."""

import numpy as np
import pandas as pd
import pytest

from ordmetric_core import Study
from ordmetric_core.history.levels import Use
from ordmetric_core.history.transfers import pooled
from tests.chains import RAMP, SEASONS, chain
from tests.codes import codes, refused


@pytest.fixture(scope="module")
def made():
    return chain(settling=0.75, taken=0.15, closing=3)


@pytest.fixture(scope="module")
def study(made):
    return made.study()


def total(study, made, year=None):
    return study.forecast(year).loc[made.candidates, "expected"].sum()


def test_seasons_and_trend_come_back_and_levels_are_free_of_them():
    made = chain()
    history = made.study().history
    seasons = history.normal[-12:] / history.normal[-12:].mean()
    assert seasons == pytest.approx(SEASONS, rel=0.03)
    assert np.exp(np.diff(history.trend)) == pytest.approx(1.05, abs=0.01)
    assert history.levels == pytest.approx(made.worth[list(history.trading.ids)], rel=0.08)
    assert history.is_opening.sum() == 15 and not history.is_shock.any()


def test_the_ramp_and_the_settled_level_lie_in_their_ranges():
    truth, held = np.array([*RAMP[:4], 0.75]), []
    for seed in range(6):
        ramp = chain(seed, settling=0.75, years=8).study().ramp().drop(5)
        assert ramp["share"].to_numpy() == pytest.approx(truth, rel=0.12)
        held += list((ramp["low"] <= truth) & (truth <= ramp["high"]))
    assert np.mean(held) >= 0.8


def test_each_year_is_forecast_for_a_new_store(study, made):
    worth = made.worth[made.candidates]
    for year, share in [(1, RAMP[0]), (2, RAMP[1]), (9, 1), (None, 1)]:
        found, truth = study.forecast(year).loc[made.candidates], 0.75 * share * worth
        # Old stores near an opening have lost to it, which draws the whole model down a little.
        assert (found["forecast"] / truth).median() == pytest.approx(1, abs=0.1)
        assert truth.between(found["low"], found["high"]).mean() >= 0.65
    total = study.ranking.total(made.candidates)
    assert total["low"] < 0.75 * worth.sum() < total["high"] < 1.6 * total["low"]
    with refused("bad_year"):
        study.forecast(0)


def test_with_no_young_store_the_usual_ramp_serves_and_ranges_widen():
    made = chain(new=0)
    study = made.study()
    assert total(study, made, 1) / total(study, made) == pytest.approx(0.8, abs=0.01)
    assert "usual_ramp" in codes(study.messages)
    slow = made.study(usual_ramp=[0.5, 0.7])
    assert total(slow, made, 2) / total(slow, made) == pytest.approx(0.7, abs=0.01)
    last = made.yearly.query("period == '2025'").set_index("id")["sales"]
    plain = Study(made.sites.join(last, on="id"), id="id").learn_from("sales")
    widths = [(it["high"] / it["low"]).median() for it in (plain.forecast(), study.forecast())]
    assert widths[0] < widths[1] < (study.forecast(1).eval("high / low")).median()
    with refused("no_history"):
        plain.forecast(1)


def test_transfers_come_back_and_too_few_events_give_no_figure(study):
    table = study.transfers().set_index(["kind", "from_m"])
    near = table.loc["opening", 200]
    assert near["events"] == 15 and near["change_low"] < -0.15 < near["change_high"] < -0.1
    assert near["moved_high"] < 0
    assert table.drop(("opening", 200))["change"].isna().all()
    idle = chain().study().transfers().dropna().iloc[0]
    assert idle["change_low"] < 0 < idle["change_high"]


def test_pooled_intervals_hold_nine_times_in_ten():
    draws = np.random.default_rng(0).standard_t(3, (600, 7))
    _, low, high = np.array([pooled(values) for values in draws]).T
    assert 0.86 < np.mean((low < 0) & (high > 0)) < 0.95


@pytest.mark.parametrize("form", ["months", "monthly rows", "own columns", "opening dates"])
def test_part_years_do_not_move_the_total(form):
    made = chain(old=50, new=0, years=1)
    whole, cut = made.study(), made.sales["id"].isin(made.sites["id"][:10])
    first = made.sales["id"].str[-1].astype(int) % 6 + 4
    short = made.with_sales(made.sales[~cut | (made.sales["period"].str[5:].astype(int) >= first)])
    beside = made.sites.merge(short.yearly.drop(columns="period"), how="left")
    if form == "opening dates":
        months = beside.pop("months")
        beside["opened"] = [f"2025-{13 - it:.0f}-01" if it < 12 else None for it in months]
    study = {
        "months": lambda: made.study(short.yearly, months="months"),
        "monthly rows": short.study,
    }.get(form, lambda: Study(beside, id="id").learn_from("sales"))()
    assert total(study, made) == pytest.approx(total(whole, made), rel=0.03)
    assert "part_years" in codes(study.messages)
    assert [it.name for it in study.ranking.sites.feature_columns] == ["footfall", "area"]


def test_part_year_stores_that_clearly_sell_less_are_young_ones():
    made = chain(old=50, new=0, years=1)
    yearly, is_young = made.yearly, made.yearly.index < 10
    yearly.loc[is_young, ["sales", "months"]] *= np.array([0.25, 0.5])
    study, whole = made.study(yearly), made.study()
    assert total(study, made, 1) / total(whole, made) == pytest.approx(0.5, abs=0.07)


def test_rows_columns_and_yearly_totals_give_the_same_forecasts(study, made):
    wide = made.sales.pivot(index="id", columns="period", values="sales").reset_index()
    assert made.study(wide, period="period", result="sales").forecast(1).equals(study.forecast(1))
    for yearly in (made.yearly, made.yearly.drop(columns="months")):
        for year in (1, None):
            ratios = made.study(yearly).forecast(year) / study.forecast(year)
            assert (ratios["forecast"] - 1).abs().max() < 0.03


@pytest.mark.parametrize("years", [2, 5])
def test_a_lockdown_in_the_last_year_is_taken_out(years):
    made = chain(new=0, years=years)
    is_shut = made.sales["period"].between("2025-03", "2025-05")
    hit = made.sales["sales"].mask(is_shut, made.sales["sales"] * (0.1 + made.sales.index % 7 / 12))
    study = made.study(made.sales.assign(sales=hit))
    history = study.history
    assert np.array(history.periods.labels)[history.is_shock].tolist() == [
        f"2025-0{month}" for month in (3, 4, 5)
    ]
    assert history.levels == pytest.approx(made.study().history.levels, rel=0.03)
    kept = made.study(made.sales.assign(sales=hit), periods_kept=["2025-03", "2025-04", "2025-05"])
    assert (kept.history.levels < 0.9 * history.levels).all()


def test_a_refit_is_made_up_but_a_store_that_shuts_every_winter_is_not():
    made = chain(new=0, years=3)
    sales, month = made.sales.copy(), made.sales["period"].str[5:]
    sales.loc[(sales["id"] == "S00") & (sales["period"] == "2025-06"), "sales"] *= 0.3
    is_refit = (sales["id"] == "S00") & sales["period"].isin(["2025-07", "2025-08"])
    is_winter = (sales["id"] == "S01") & month.isin(["02", "03"])
    history = made.study(sales[~is_refit & ~is_winter]).history
    assert history.uses[0, -8:-3].tolist() == [0, Use.PART_PERIOD, Use.GAP, Use.GAP, 0]
    assert history.levels[:2] / made.worth.to_numpy()[:2] == pytest.approx([1, 0.85], abs=0.03)


def test_closed_stores_teach_but_are_neither_stores_nor_picks(study, made):
    closed = ["S37", "S38", "S39"]
    assert (
        study.sites.keys[study.is_store].tolist()
        == made.sites["id"][:55].drop([37, 38, 39]).tolist()
    )
    assert sorted(study.shortlist(30, allow_outside=True).table.index) == made.candidates
    table = study.performance()
    assert sorted(table.index[table["has_closed"]]) == closed
    assert table["years_open"].notna().sum() == 15


def test_a_store_that_beats_its_place_has_the_largest_gap():
    made = chain(new=0)
    better = made.sales["sales"] * np.where(made.sales["id"] == "S05", 2, 1)
    best = made.study(made.sales.assign(sales=better)).performance().loc["S05"]
    assert 0 < best["gap_low"] < made.worth["S05"] < best["gap_high"]


def test_corrections_are_followed_and_checked(made, study):
    fixed = made.study(
        openings={"N00": None, "S20": "2023-01"},
        closures={"S39": None, "S21": "2024-06"},
        stores_left_out=["S22"],
        periods_left_out=["2025-12"],
    )
    table = fixed.performance()
    assert np.isnan(table.at["N00", "years_open"]) and table.at["S20", "years_open"] == 3
    assert table.loc[["S39", "S21"], "has_closed"].tolist() == [False, True]
    assert "S22" not in table.index and fixed.is_store[22]
    assert (fixed.history.uses[:, -1] != Use.USED).all()
    assert "S20" in fixed.backtest().index
    for code, wrong in [
        ("unknown_ids", {"stores_left_out": ["S99"]}),
        ("unknown_period", {"openings": {"S01": "2031-01"}}),
        ("bad_ramp", {"usual_ramp": [80, 90]}),
        ("unknown_setting", {"opening": {}}),
    ]:
        with refused(code):
            made.study(**wrong)


def test_unknown_ids_are_named(made):
    study = made.study(made.sales.replace({"S03": "X3", "S04": "s04"}))
    (message,) = [it for it in study.messages if it.code == "history_ids_unknown"]
    assert '("X3")' in message.fact
    with refused("unknown_ids"):
        made.study(made.sales.assign(id="X" + made.sales["id"]))


def test_the_backtest_gives_what_the_product_would_have_said(study, made):
    table = study.backtest()
    assert sorted(table.index) == [f"N{n:02}" for n in range(15)]
    own = table[table["known_until"] == "2023-12"]
    then = made.study(made.sales[made.sales["period"] <= "2023-12"]).forecast(1)
    assert len(own) and own["forecast"].equals(then.loc[own.index, "forecast"])
    truth = made.worth[own.index] * 0.75 * RAMP[0] / 1.05**2
    assert own["actual"].to_numpy() == pytest.approx(truth, rel=0.05)


def test_nothing_later_changes_a_backtested_forecast(made):
    def backtest(sales, sites=made.sites):
        study = Study(sites, id="id").with_settings(recipe={"own_stores": True})
        return study.with_history(sales).backtest()[["forecast", "low", "high"]]

    footfall = made.sales["id"].map(made.sites.set_index("id")["footfall"])
    sales = made.sales.assign(footfall=footfall + (made.sales["period"] > "2021"))
    before, is_later = backtest(sales), sales["period"] >= "2024-01"
    early = sales.groupby("id")["period"].min().loc[before.index].loc[lambda it: it < "2024"].index
    noise = np.random.default_rng(0).lognormal(0, 1, len(sales))
    changed = sales.assign(
        sales=sales["sales"].mask(is_later, sales["sales"] * noise),
        footfall=sales["footfall"].mask(is_later, 5.0),
    )
    changed = changed[
        ~(is_later & changed["id"].isin(["S01", "S02", *before.index.difference(early)]))
    ]
    after = backtest(
        changed[changed["period"] < "2025-08"],
        made.sites.assign(footfall=made.sites["footfall"] ** 2),
    )
    assert len(early) > 5
    pd.testing.assert_frame_equal(after.loc[early], before.loc[early])


def test_a_project_keeps_its_history(study, tmp_path):
    study.save(tmp_path / "chain.ordmetric")
    again = Study.open(tmp_path / "chain.ordmetric")
    assert again.forecast(1).equals(study.forecast(1)) and again.notices == study.notices
    assert again.backtest().equals(study.backtest())
    new = study.score(pd.DataFrame({"id": ["X"], "footfall": [3000], "area": [400]}))
    assert new["forecast"].item() > 0
