"""How well a few clicks rank 31 real tables. Exits with status 1 if a target is missed.

Four good marks are drawn from the top tenth by outcome and four bad ones from the bottom tenth, 20
times. For eight of those draws, 22 more sites are added, at random or as ``auto`` suggests them,
and answered good, middling or bad by their third of the outcomes. "Top ten" is the mean true
percentile of the ten ranked best. The best peer is the one with the best mean on that measure.
The floors on the first twelve tables are what the Gaussian process reaches there on ranks alone,
without the papers' axes.
"""

from pathlib import Path

import pandas as pd
from joblib import Parallel, delayed

from benchmarks.click_peers import LOGISTIC, peer_scorers
from benchmarks.click_protocol import (
    FIRST_RUN,
    LONGER_RUN,
    SUGGESTED_RUN,
    WRONG_RUN,
    product_scorer,
    run_protocol,
)
from benchmarks.markdown import markdown_table
from benchmarks.site_tables import GROUPS, HOUSE_FILES, TABLE_FILES, load_table, parse_arguments
from ordmetric_core.ranking.methods import METHODS
from ordmetric_core.ranking.methods.base import ORDMETRIC

_RUNS = [FIRST_RUN, WRONG_RUN, LONGER_RUN, SUGGESTED_RUN]
# What `auto` reached on the twelve tables, with these rows and draws, before it took in the axes.
_WITHOUT_AXES = {"AUROC": 0.8317, "Top ten": 0.8702}
_OWN = [key for key, method in METHODS.items() if method.family == ORDMETRIC]


def measure(data: Path, name: str, draws: int) -> pd.DataFrame:
    """Run the protocol on one table, for Ordmetric's own methods and every peer."""
    table = load_table(data, name)
    scorers = {method: product_scorer(table, method) for method in _OWN}
    return run_protocol(table, scorers | peer_scorers(table.sites), draws)


def leads(results: pd.DataFrame) -> pd.DataFrame:
    """Each lead that has a target, with its standard error over draws."""
    figures = results.set_index(["run", "method", "table", "draw"]).sort_index()
    auroc, peers, rows = figures["AUROC"], results[~results["method"].isin(_OWN)], {}

    def add(label: str, gaps: "pd.Series[float]", target: float) -> None:
        by_draw = gaps.groupby("draw").mean()
        lead = float(by_draw.mean())
        rows[label] = [lead, by_draw.sem(), target, "yes" if lead >= target else "no"]

    for group, run, measure, target in (
        ("Nineteen", FIRST_RUN, "AUROC", 0.015),
        ("Nineteen", FIRST_RUN, "Top ten", 0.015),
        ("All", FIRST_RUN, "AUROC", 0.015),
        ("All", FIRST_RUN, "Top ten", 0.015),
        ("All", WRONG_RUN, "AUROC", 0.0),
        ("All", SUGGESTED_RUN, "AUROC", 0.015),
    ):
        rivals = peers[(peers["run"] == run) & peers["table"].isin(GROUPS[group])]
        peer = str(rivals.groupby("method")[measure].mean().idxmax())
        own = figures[measure][figures.index.isin(GROUPS[group], "table")]
        add(f"{group}, {run}, {measure}: over {peer}", own[run, "auto"] - own[run, peer], target)
    for measure, before in _WITHOUT_AXES.items():
        own = figures[measure][figures.index.isin(GROUPS["Twelve"], "table")][FIRST_RUN, "auto"]
        add(f"Twelve, {FIRST_RUN}, {measure}: over {before}", own - before, -0.005)
    suggested = auroc[SUGGESTED_RUN, "auto"] - auroc[LONGER_RUN, "auto"]
    add("auto: suggested over random", suggested, 0.0)
    houses = auroc[auroc.index.isin(HOUSE_FILES, "table")][FIRST_RUN]
    for method, peer, target in (("sskdml", LOGISTIC, 0.0), ("ordinal_lmnn", "sskdml", -0.02)):
        add(f"Houses: {method} over {peer}", houses[method] - houses[peer], target)
    columns = ["Lead", "Standard error", "Target", "Met"]
    return pd.DataFrame.from_dict(rows, orient="index", columns=columns)


def main() -> int:
    data, draws = parse_arguments(__doc__)
    jobs = [delayed(measure)(data, name, draws) for name in TABLE_FILES]
    results = pd.concat(Parallel(n_jobs=-1)(jobs), ignore_index=True)
    first = results[results["run"] == FIRST_RUN]
    by_run = results.pivot_table("AUROC", "method", "run", sort=False)[_RUNS]
    by_run["Top ten, 8 marks"] = first.groupby("method")["Top ten"].mean()
    shown = [*_OWN, f"{LOGISTIC}, with coordinates", "Extra trees, with coordinates"]
    by_table = first.pivot_table("AUROC", "table", "method", sort=False)[shown]
    summary = leads(results)
    for table, corner in ((by_run, "Mean AUROC"), (by_table, FIRST_RUN), (summary, "Comparison")):
        print(markdown_table(table, corner), end="\n\n")
    return int((summary["Met"] == "no").any())


if __name__ == "__main__":
    raise SystemExit(main())
