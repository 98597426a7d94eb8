"""How well a few clicks rank five real tables. Exits with status 1 if a target is missed."""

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
from benchmarks.site_tables import TABLE_FILES, load_table, parse_arguments
from ordmetric_core.ranking.methods import METHODS
from ordmetric_core.ranking.methods.base import ORDMETRIC

_RUNS = [FIRST_RUN, WRONG_RUN, LONGER_RUN, SUGGESTED_RUN]
_OWN = [key for key, method in METHODS.items() if method.family == ORDMETRIC]


def measure(data: Path, name: str, draws: int) -> pd.DataFrame:
    """Run the protocol on one table, for Ordmetric's own methods and every peer."""
    table = load_table(data, name)
    scorers = {method: product_scorer(table, method) for method in _OWN}
    return run_protocol(table, scorers | peer_scorers(table.sites), draws)


def leads(results: pd.DataFrame) -> pd.DataFrame:
    """Each lead in AUROC that has a target, with its standard error over draws."""
    auroc = results.set_index(["run", "method", "table", "draw"])["AUROC"].sort_index()
    means = results[~results["method"].isin(_OWN)].groupby(["run", "method"])["AUROC"].mean()
    rows = {}

    def add(label: str, gaps: "pd.Series[float]", target: float) -> None:
        by_draw = gaps.groupby("draw").mean()
        lead = float(by_draw.mean())
        rows[label] = [lead, by_draw.sem(), target, "yes" if lead >= target else "no"]

    for run, target in ((FIRST_RUN, 0.02), (WRONG_RUN, 0.0), (SUGGESTED_RUN, 0.025)):
        peer = means[run].idxmax()
        gaps = auroc[run, "auto"] - auroc[run, peer]
        add(f"{run}: auto over the best peer ({peer})", gaps, target)
        if run != WRONG_RUN:
            worst = gaps.groupby("table").mean().idxmin()
            add(f"{run}: the same on its worst table ({worst})", gaps[worst], -0.015)
    add(
        "auto: suggested over random", auroc[SUGGESTED_RUN, "auto"] - auroc[LONGER_RUN, "auto"], 0.0
    )
    for method, peer, target in (("sskdml", LOGISTIC, 0.0), ("ordinal_lmnn", "sskdml", -0.02)):
        gaps = auroc[FIRST_RUN, method] - auroc[FIRST_RUN, peer]
        add(f"{FIRST_RUN}: {method} over {peer}", gaps, target)
    columns = ["AUROC", "Standard error", "Target", "Met"]
    return pd.DataFrame.from_dict(rows, orient="index", columns=columns)


def main() -> int:
    data, draws = parse_arguments(__doc__)
    jobs = [delayed(measure)(data, name, draws) for name in TABLE_FILES]
    results = pd.concat(Parallel(n_jobs=-1)(jobs), ignore_index=True)
    first = results[results["run"] == FIRST_RUN]
    by_run = results.pivot_table("AUROC", "method", "run", sort=False)[_RUNS]
    by_table = first.pivot_table("AUROC", "method", "table", sort=False)
    by_table["Mean Spearman"] = first.groupby("method")["Spearman"].mean()
    summary = leads(results)
    for table, corner in ((by_run, "Mean AUROC"), (by_table, FIRST_RUN), (summary, "Lead")):
        print(markdown_table(table, corner), end="\n\n")
    return int((summary["Met"] == "no").any())


if __name__ == "__main__":
    raise SystemExit(main())
