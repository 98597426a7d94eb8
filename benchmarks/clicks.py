"""How well a few clicks rank five real tables: ``python -m benchmarks.clicks --data FOLDER``.

Exits with status 1 if, with 8 marks, SSKDML's mean AUROC is below logistic regression's, or
ordinal LMNN's is more than 0.02 below SSKDML's.
"""

from pathlib import Path

import pandas as pd

from benchmarks.click_peers import LOGISTIC, peer_scorers
from benchmarks.click_protocol import FIRST_RUN, LONGER_RUN, product_scorer, run_protocol
from benchmarks.markdown import markdown_table
from benchmarks.site_tables import TABLE_FILES, load_table, parse_arguments
from ordmetric_core.ranking.methods import METHODS
from ordmetric_core.ranking.methods.base import ORDMETRIC

# A method, its peer, and how far below that peer it may fall.
TARGETS = (("sskdml", LOGISTIC, 0.0), ("ordinal_lmnn", "sskdml", 0.02))


def measure(data: Path, draws: int) -> pd.DataFrame:
    """Run the protocol for Ordmetric's own methods and every peer on every table."""
    own = [key for key, method in METHODS.items() if method.family == ORDMETRIC]
    results = []
    for name in TABLE_FILES:
        table = load_table(data, name)
        scorers = {method: product_scorer(table, method) for method in own}
        results.append(run_protocol(table, scorers | peer_scorers(table.sites), draws))
    return pd.concat(results, ignore_index=True)


def summary_table(results: pd.DataFrame) -> str:
    """One run's AUROC on each table, then its mean AUROC and mean Spearman correlation."""
    summary = results.pivot_table(values="AUROC", index="method", columns="table", sort=False)
    means = results.groupby("method")[["AUROC", "Spearman"]].mean()
    return markdown_table(summary.join(means.add_prefix("Mean ")), "Method")


def main() -> int:
    data, draws = parse_arguments(__doc__)
    results = measure(data, draws)
    for run in (FIRST_RUN, LONGER_RUN):
        figures = results[results["run"] == run]
        print(f"AUROC, {run} ({draws} draws)\n\n{summary_table(figures)}\n")
    first = results[results["run"] == FIRST_RUN]
    by_draw = first.pivot_table(values="AUROC", index="draw", columns="method")
    missed = False
    for method, peer, allowance in TARGETS:
        lead = by_draw[method] - by_draw[peer]
        met = lead.mean() >= -allowance
        missed |= not met
        print(
            f"With {FIRST_RUN}, the mean AUROC of {method} minus that of {peer} is "
            f"{lead.mean():+.3f} (standard error {lead.std() / len(lead) ** 0.5:.3f}): "
            f"target {'met' if met else 'missed'}."
        )
    return int(missed)


if __name__ == "__main__":
    raise SystemExit(main())
