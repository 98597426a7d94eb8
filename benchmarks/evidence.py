"""Whether the evidence from 35 known sites tells how a ranking does on all the other sites.

Fails if the mean estimate of Spearman's correlation is more than 0.05 from the true mean. With the
outcomes shuffled it must be as near 0, or within three standard errors if the draws are few.
"""

import sys
import time
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import spearmanr

from benchmarks.markdown import markdown_table
from benchmarks.site_tables import TABLE_FILES, SiteTable, load_table, parse_arguments
from ordmetric_core import rank_sites, ranking_evidence
from ordmetric_core.ranking.marks import marks_from_extremes
from ordmetric_core.ranking.ranking import Ranker
from ordmetric_core.sites.columns import Column, Role
from ordmetric_core.sites.table import Sites

KNOWN, MARKS_AN_END = 35, 4
_COLUMN = "known result"
_TOLERANCE = 0.05


def measure(table: SiteTable, draw: int, is_shuffled: bool) -> Iterator[dict[str, Any]]:
    # Tables of one size would otherwise share their shuffles.
    random = np.random.default_rng([draw, list(TABLE_FILES).index(table.name)])
    known, others = np.split(random.permutation(len(table.outcome)), [KNOWN])
    outcome = random.permutation(table.outcome) if is_shuffled else table.outcome
    shown = np.full(len(outcome), np.nan)
    shown[known] = outcome[known]
    frame = table.sites.frame.assign(**{_COLUMN: shown})
    sites = Sites(frame, (*table.sites.columns, Column(_COLUMN, Role.OUTCOME)))
    from_results = rank_sites(sites, options={"learn_from": _COLUMN})
    ends = marks_from_extremes(sites, _COLUMN, MARKS_AN_END)
    from_ends = Ranker(from_results.prepared, from_results.method).rank(ends)
    for source, ranking in (("Results", from_results), ("Marks at their ends", from_ends)):
        start = time.perf_counter()
        measures = ranking_evidence(ranking, {}).measures
        assert measures.spearman
        true = spearmanr(ranking.values[others], outcome[others]).statistic
        yield {
            "case": f"{source}, shuffled" if is_shuffled else source,
            "is_shuffled": is_shuffled,
            "table": table.name,
            "Estimate": measures.spearman.value,
            "True": true,
            "Interval holds it": float(measures.spearman.low <= true <= measures.spearman.high),
            "Estimated AUROC": measures.auroc.value,
            "Seconds": time.perf_counter() - start,
        }


def main() -> int:
    data, draws = parse_arguments(__doc__, draws=3)
    results = pd.DataFrame(
        row
        for table in (load_table(data, name) for name in TABLE_FILES)
        for is_shuffled in (False, True)
        for draw in range(draws)
        for row in measure(table, draw, is_shuffled)
    )
    results["Gap"] = results["Estimate"] - results["True"].mask(results["is_shuffled"], 0)
    cases = results.groupby("case", sort=False)
    means = cases.mean(numeric_only=True).assign(**{"Its standard error": cases["Gap"].sem()})
    allowed = np.maximum(3 * means["Its standard error"] * means.pop("is_shuffled"), _TOLERANCE)
    real = results[~results["is_shuffled"]]
    by_table = pd.DataFrame(
        {
            f"{case}: {figure.lower()}": rows.groupby("table", sort=False)[figure].mean()
            for case, rows in real.groupby("case", sort=False)
            for figure in ("Estimate", "True")
        }
    )
    print(markdown_table(means, "Learned from"), markdown_table(by_table, "Table", 2), sep="\n\n")
    missed = means.index[means["Gap"].abs() > allowed]
    for case in missed:
        print(f"Missed: {case}.")
    return int(len(missed) > 0)


if __name__ == "__main__":
    sys.exit(main())
