"""How well known results rank and forecast twelve real tables. Exits with status 1 on a miss."""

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
from benchmarks.site_tables import TABLE_FILES, SiteTable, load_table, parse_arguments
from ordmetric_core import Ranking, rank_sites
from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.sites.columns import Column, Role

# The lead over the best peer that is asked for, by the number of known sites.
LEADS = {35: 0.035, 150: 0.025}
_COVERAGE, _LEAST_COVERAGE = (0.77, 0.85), 0.7
_PEERS = {
    "Ridge regression": lambda: RidgeCV(np.logspace(-2, 4, 13)),
    "Random forest": lambda: RandomForestRegressor(random_state=0),
    "Extra trees": lambda: ExtraTreesRegressor(random_state=0),
}


def known_rows(table: SiteTable, count: int, draw: int) -> Rows:
    return np.random.default_rng(draw).choice(len(table.outcome), count, replace=False)


def learn(table: SiteTable, known: Rows, method: str = "auto") -> Ranking:
    """Rank through the public interface, with the outcome revealed at these rows."""
    results = np.full(len(table.outcome), np.nan)
    results[known] = table.outcome[known]
    columns = (*table.sites.columns, Column("result", Role.OUTCOME))
    sites = replace(table.sites, frame=table.sites.frame.assign(result=results), columns=columns)
    return rank_sites(sites, method=method, options={"learn_from": "result"})


def measure(data: Path, name: str, draws: int) -> list[dict[str, Any]]:
    table = load_table(data, name)
    return [
        {"table": name, "known": count, "draw": draw} | figures
        for count in LEADS
        for draw in range(draws)
        for figures in _one_draw(table, known_rows(table, count, draw))
    ]


def _one_draw(table: SiteTable, known: Rows) -> Iterator[dict[str, Any]]:
    truth = np.delete(table.outcome, known)
    guess = np.abs(truth - np.median(table.outcome[known])).mean()

    def figures(method: str, scores: Floats, forecasts: Floats) -> dict[str, Any]:
        return {
            "method": method,
            "Spearman": spearmanr(np.delete(scores, known), truth).statistic,
            "Error": np.abs(np.delete(forecasts, known) - truth).mean() / guess,
        }

    ranking = learn(table, known)
    forecast, low, high, _ = ranking.forecast().to_numpy().T
    inside = np.delete((low <= table.outcome) & (table.outcome <= high), known).mean()
    width = np.median(np.delete(high - low, known)) / np.ptp(np.quantile(truth, [0.1, 0.9]))
    yield figures("auto", ranking.values, forecast) | {"Held": inside, "Width": width}
    for ending, matrix in peer_matrices(table.sites).items():
        for name, make in _PEERS.items():
            predicted = make().fit(matrix[known], table.outcome[known]).predict(matrix)
            yield figures(name + ending, predicted, predicted)


def time_ratio(data: Path, name: str) -> float:
    """Processor time to learn all of a table's results and score it, over a 500-tree forest's."""
    table = load_table(data, name)
    matrix, start = peer_matrices(table.sites)[", with coordinates"], time.process_time()
    learn(table, np.arange(len(table.outcome)))
    middle = time.process_time()
    RandomForestRegressor(500, random_state=0).fit(matrix, table.outcome)
    return (middle - start) / (time.process_time() - middle)


def main() -> int:
    data, draws = parse_arguments(__doc__, draws=10)
    jobs = [delayed(measure)(data, name, draws) for name in TABLE_FILES]
    results = pd.DataFrame(row for rows in Parallel(n_jobs=-1)(jobs) for row in rows)
    means = results.pivot_table(["Spearman", "Error"], "method", "known", sort=False)
    means.columns = pd.Index([", ".join(map(str, names)) for names in means.columns])
    print(markdown_table(means, "Method"), end="\n\n")
    own, missed, by_table = results[results["method"] == "auto"], False, {}
    for count, target in LEADS.items():
        spearman = means[f"Spearman, {count}"]
        peer = str(spearman.drop("auto").idxmax())
        tables = own[own["known"] == count].groupby("table", sort=False)
        theirs = results[(results["method"] == peer) & (results["known"] == count)]
        by_table[f"auto, {count}"] = tables["Spearman"].mean()
        by_table[f"Best peer, {count}"] = theirs.groupby("table", sort=False)["Spearman"].mean()
        by_table[f"Held, {count}"] = held = tables["Held"].mean()
        lead, width = spearman["auto"] - spearman[peer], tables["Width"].mean().mean()
        print(f"{count} known: a lead of {lead:.3f} over {peer} (target {target}). ", end="")
        print(f"Ranges held {held.mean():.1%}, and are {width:.2f} of the middle 80% wide.")
        is_calibrated = _COVERAGE[0] <= held.mean() <= _COVERAGE[1]
        missed |= lead < target or not is_calibrated or held.min() < _LEAST_COVERAGE
    print("", markdown_table(pd.DataFrame(by_table), "Table"), "", sep="\n")
    for name in ("Singapore", "King County", "Russian ATMs"):
        ratio = time_ratio(data, name)
        print(f"{name}: 2,000 results take {ratio:.2f} of a forest's time.")
        missed |= ratio > 1
    return int(missed)


if __name__ == "__main__":
    raise SystemExit(main())
