"""The simulated chain is what its script makes, and holds what the script plants."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr

from benchmarks import demo_chain
from ordmetric_core.demos import DEMOS
from ordmetric_core.reporting.prose.credits import data_credits
from ordmetric_core.resources import ASSETS
from ordmetric_core.study.demos import demo_study

FOLDER = ASSETS / "demos"


@pytest.fixture(scope="module")
def chain():
    return demo_chain.simulate(FOLDER / demo_chain.AREAS)


@pytest.fixture(scope="module")
def sales():
    """A row for each month, and a column for each store."""
    rows = pd.read_csv(FOLDER / "chain_sales.csv")
    return rows.pivot(index="period", columns="id", values="sales")


@pytest.fixture(scope="module")
def relative(sales):
    """Sales without seasons and growth."""
    always_open = sales.dropna(axis="columns")
    return sales.div((always_open / always_open.mean()).median(axis="columns"), axis="index")


def test_the_script_makes_the_shipped_tables(chain):
    assert set(chain.tables) == {path.name for path in FOLDER.glob("chain_*.csv")}
    for name, table in chain.tables.items():
        assert table.to_csv(index=False).splitlines() == (FOLDER / name).read_text().splitlines()


def test_the_tables_agree_on_which_stores_are_open(sales):
    sites = pd.read_csv(FOLDER / "chain_sites.csv", index_col="id")
    closed = pd.read_csv(FOLDER / "chain_closed.csv", index_col="id")
    last_year = sales.loc["2025-01":].drop(columns=closed.index)
    assert last_year.shape == (12, 55) and last_year.notna().all(axis=None)
    assert sites["annual_sales"].dropna().to_dict() == last_year.sum().to_dict()
    assert sales.loc["2025-01":, closed.index].isna().all(axis=None)
    assert (len(sites), len(closed), sales.iloc[0].isna().sum()) == (355, 4, 15)


def test_the_history_has_the_planted_seasons_and_growth(sales):
    old = sales.dropna(axis="columns")
    years = old.to_numpy().reshape(6, 12, -1)
    seasons = np.median(years / years.mean(axis=1, keepdims=True), axis=(0, 2))
    assert seasons == pytest.approx(demo_chain.SEASONS, abs=0.03)
    growth = np.median(years[1:].sum(axis=1) / years[:-1].sum(axis=1)) - 1
    assert growth == pytest.approx(demo_chain.YEARLY_GROWTH, abs=0.01)


def test_new_stores_ramp_up(relative):
    new = relative.loc[:, relative.iloc[0].isna()]
    by_age = np.array([new[store].dropna().iloc[:16] for store in new])
    ramp = np.median(by_age / by_age[:, -3:].mean(axis=1, keepdims=True), axis=0)
    assert 0.5 < ramp[0] < 0.7 < ramp[5] < 0.95 < ramp[12]


def test_an_opening_takes_sales_from_its_neighbour(relative):
    files = ("chain_sites.csv", "chain_closed.csv")
    sites = pd.concat(pd.read_csv(FOLDER / name, index_col="id") for name in files)
    km = sites[["lat", "lon"]] * [111, 82]
    always_open = relative.dropna(axis="columns")
    near, far = [], []
    for store in relative.columns[relative.iloc[0].isna()]:
        month = relative[store].notna().argmax()
        before, after = always_open[month - 12 : month], always_open[month + 4 : month + 16]
        change = after.mean() / before.mean() - 1
        distances = np.linalg.norm(km.loc[change.index] - km.loc[store], axis=1)
        near.extend(change[distances < 1.5])
        far.extend(change[distances > 8])
    assert len(near) >= 5 and np.mean(near) < -0.05
    assert abs(np.median(far)) < 0.01


def test_the_first_demo_picks_well_and_says_that_it_is_simulated(chain):
    demo = next(iter(DEMOS.values()))
    study = demo_study(demo)
    ranking = study.ranking
    assert study.evidence().forecasts.beats_median

    truth = chain.settled_sales.filter(like="C")
    assert spearmanr(ranking.scores[truth.index], truth).statistic > 0.7
    shortlist = study.shortlist()
    picks = truth[study.sites.keys[shortlist.rows]]
    assert len(picks) == 8 and picks.mean() > truth.quantile(0.8)

    credit = dict(data_credits(study))["Sites"]
    for text in (demo.title, demo.summary, demo.credit, credit):
        assert "simulated" in text.lower()
