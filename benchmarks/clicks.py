"""How well a few clicks rank twelve real tables. Exits with status 1 if a target is missed."""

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
from benchmarks.site_tables import HOUSE_FILES, TABLE_FILES, load_table, parse_arguments
from ordmetric_core.ranking.methods import METHODS
from ordmetric_core.ranking.methods.base import ORDMETRIC

_RUNS = [FIRST_RUN, WRONG_RUN, LONGER_RUN, SUGGESTED_RUN]
# The first release's default method on the house tables, with these draws.
_RELEASED_ON_HOUSES = 0.894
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

    for run, measure, target in (
        (FIRST_RUN, "AUROC", 0.035),
        (FIRST_RUN, "Top ten", 0.02),
        (WRONG_RUN, "AUROC", 0.0),
        (SUGGESTED_RUN, "AUROC", 0.025),
    ):
        peer = str(peers[peers["run"] == run].groupby("method")[measure].mean().idxmax())
        gaps = figures[measure][run, "auto"] - figures[measure][run, peer]
        add(f"{run}, {measure}: auto over the best peer ({peer})", gaps, target)
    suggested = auroc[SUGGESTED_RUN, "auto"] - auroc[LONGER_RUN, "auto"]
    add("auto: suggested over random", suggested, 0.0)
    houses = auroc[auroc.index.isin(HOUSE_FILES, "table")][FIRST_RUN]
    add("Houses: auto over the first release", houses["auto"] - _RELEASED_ON_HOUSES, -0.012)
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
