"""How well known results rank and forecast 31 real tables. Exits with status 1 on a miss.

The outcome is shown for 35 or 150 random sites, 10 times, and the rest are judged. The six smallest
tables have no run with 150. The peers are scikit-learn's, fitted to normal scores. The index of the
Russian ATMs can be negative, so it gives no ratios.
"""

import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.stats import spearmanr
from sklearn.ensemble import ExtraTreesRegressor, RandomForestRegressor
from sklearn.linear_model import RidgeCV

from benchmarks.click_peers import peer_matrices
from benchmarks.markdown import markdown_table
from benchmarks.site_tables import GROUPS, TABLE_FILES, SiteTable, load_table, parse_arguments
from ordmetric_core import Ranking, rank_sites
from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.learners.outcome_scale import normal_scores
from ordmetric_core.sites.columns import Column, Role

FEW, MANY = 35, 150
_PICKS, _LEAD = 6, 0.025
# From few results.
_TARGETS = {
    "Held": (0.77, 0.85),
    "Sum": (0.95, 1.05),
    "Top six": (0.9, 1.1),
    "Six held": (0.75, 0.87),
    "Moved": (0, 0.001),
}
_PEERS = {
    "Ridge regression": lambda: RidgeCV(np.logspace(-2, 4, 13)),
    "Random forest": lambda: RandomForestRegressor(random_state=0),
    "Extra trees": lambda: ExtraTreesRegressor(random_state=0),
}


def counts_for(table: SiteTable) -> list[int]:
    """The numbers of known results that leave enough sites to be judged."""
    return [count for count in (FEW, MANY) if len(table.outcome) >= count + 40]


def known_rows(table: SiteTable, count: int, draw: int) -> Rows:
    return np.random.default_rng(draw).choice(len(table.outcome), count, replace=False)


def learn(table: SiteTable, known: Rows, method: str = "auto") -> Ranking:
    """Rank through the public interface, with the results revealed at these rows."""
    results = np.full(len(table.results), np.nan)
    results[known] = table.results[known]
    columns = (*table.sites.columns, Column("result", Role.OUTCOME))
    sites = replace(table.sites, frame=table.sites.frame.assign(result=results), columns=columns)
    options = {"learn_from": "result", "higher_is_better": table.higher_is_better}
    return rank_sites(sites, method=method, options=options)


def judge_forecasts(table: SiteTable, ranking: Ranking) -> dict[str, float]:
    """On the sites that it did not learn from. Results that can be negative give no ratios."""
    rows = ranking.order[~np.isin(ranking.order, ranking.training_rows)]
    found, truth = ranking.forecast().iloc[rows], table.results[rows]
    total, six = ranking.total(table.ids[rows[:_PICKS]]), truth[:_PICKS].sum()
    guess = np.median(table.results[ranking.training_rows])
    ratios = {
        "Sum of medians": found["forecast"].sum() / truth.sum(),
        "Sum": found["expected"].sum() / truth.sum(),
        "Top six": total["expected"] / six,
    }
    return {
        "Spearman": spearmanr(ranking.values[rows], table.outcome[rows]).statistic,
        "Error": np.abs(found["forecast"] - truth).mean() / np.abs(guess - truth).mean(),
        "Held": ((found["low"] <= truth) & (truth <= found["high"])).mean(),
        "Six held": float(total["low"] <= six <= total["high"]),
        "Six above": float(six > total["high"]),
    } | (ratios if table.results.min() >= 0 else {})


def moved(ranking: Ranking) -> float:
    """The most that a forecast moves with only the best tenth of the others, and columns turned."""
    sites = ranking.sites
    rows = np.union1d(ranking.training_rows, ranking.order[: len(sites) // 10])[::-1]
    frame = sites.frame.iloc[rows, ::-1].reset_index(drop=True)
    assert ranking.results
    options = {"learn_from": "result", "higher_is_better": ranking.results.target.higher_is_better}
    part = rank_sites(replace(sites, frame=frame, columns=sites.columns[::-1]), options=options)
    before, after = ranking.forecast()["forecast"].iloc[rows], part.forecast()["forecast"]
    return float(((after - before) / before).abs().max())


def measure(data: Path, name: str, draws: int) -> list[dict[str, Any]]:
    table = load_table(data, name)
    matrices = peer_matrices(table.sites)
    return [
        {"table": name, "known": count, "draw": draw} | figures
        for count in counts_for(table)
        for draw in range(draws)
        for figures in _one_draw(table, matrices, known_rows(table, count, draw))
    ]


def _one_draw(table: SiteTable, matrices: dict[str, Floats], known: Rows) -> Iterator[Any]:
    ranking = learn(table, known)
    movement = {"Moved": moved(ranking)} if len(known) == FEW else {}
    yield {"method": "auto"} | judge_forecasts(table, ranking) | movement
    truth, targets = np.delete(table.outcome, known), normal_scores(table.outcome[known])
    for ending, matrix in matrices.items():
        for name, make in _PEERS.items():
            predicted = make().fit(matrix[known], targets).predict(np.delete(matrix, known, axis=0))
            yield {"method": name + ending, "Spearman": spearmanr(predicted, truth).statistic}


def time_ratio(data: Path, name: str) -> float:
    """Processor time to learn all of a table's results and score it, over a 500-tree forest's."""
    table = load_table(data, name, most_rows=2000)
    matrix, start = peer_matrices(table.sites)[", with coordinates"], time.process_time()
    learn(table, np.arange(len(table.outcome)))
    middle = time.process_time()
    RandomForestRegressor(500, random_state=0).fit(matrix, table.outcome)
    return (middle - start) / (time.process_time() - middle)


def main() -> int:
    data, draws = parse_arguments(__doc__, draws=10)
    jobs = [delayed(measure)(data, name, draws) for name in TABLE_FILES]
    results = pd.DataFrame(row for rows in Parallel(n_jobs=-1)(jobs) for row in rows)
    spearman = pd.DataFrame(
        {
            f"{group}, {count}": part.groupby("method", sort=False)["Spearman"].mean()
            for count, rows in results.groupby("known")
            for group, names in GROUPS.items()
            for part in [rows[rows["table"].isin(names)]]
        }
    )
    spearman.loc["Lead"] = spearman.loc["auto"] - spearman.drop("auto").max()
    own = results[results["method"] == "auto"].drop(columns=["method", "draw"])
    few = own[own["known"] == FEW].drop(columns="known")
    means = own.drop(columns="table").groupby("known").mean()
    means.loc[FEW, "Moved"] = few["Moved"].max()
    means["Top six, median"] = own.groupby("known")["Top six"].median()
    by_table = few.groupby("table", sort=False).mean().drop(columns="Moved")
    for shown, corner in ((spearman, "Spearman"), (means, "Known"), (by_table, f"From {FEW}")):
        print(markdown_table(shown.astype(object).fillna("–"), corner), end="\n\n")
    missed = [name for name, ends in _TARGETS.items() if not means[name].between(*ends)[FEW]]
    missed += ["Lead"] * bool(spearman[f"Nineteen, {FEW}"]["Lead"] < _LEAD)
    for name in ("Singapore", "King County", "Russian ATMs"):
        ratio = time_ratio(data, name)
        print(f"{name}: 2,000 results take {ratio:.2f} of a forest's time.")
        missed += [f"Time on {name}"] * (ratio > 1)
    print(f"Missed: {', '.join(missed) or 'nothing'}.")
    return int(bool(missed))


if __name__ == "__main__":
    raise SystemExit(main())
