"""How often sites are truly in the top fifth, against the chance that Ordmetric gives them.

Exits with status 1 if, in any fifth of the scale, the two are more than 0.1 apart.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.stats import rankdata

from benchmarks.click_protocol import FIRST_RUN, GOOD, drawn_marks, product_ranker
from benchmarks.markdown import markdown_table
from benchmarks.results import LEADS, known_rows, learn
from benchmarks.site_tables import TABLE_FILES, SiteTable, load_table, parse_arguments
from ordmetric_core import Ranking
from ordmetric_core.ranking.chances import USUAL_SHARE, tiers

_TOLERANCE = 0.1
# A fifth of the scale with fewer sites than this says too little to be judged.
_FEWEST_SITES = 200


def rankings(table: SiteTable, draws: int, seed: int = 0) -> Iterator[tuple[str, Ranking]]:
    auto, sskdml = product_ranker(table, "auto"), product_ranker(table, "sskdml")
    for draw, run, marks in drawn_marks(table.outcome, draws, seed):
        yield run, auto(marks)
        if run == FIRST_RUN:
            yield "4 good marks alone", auto({row: it for row, it in marks.items() if it == GOOD})
            yield "8 marks, sskdml", sskdml(marks)
            for count in LEADS:
                yield f"{count} results", learn(table, known_rows(table, count, seed + draw))


def measure(data: Path, name: str, draws: int) -> pd.DataFrame:
    table = load_table(data, name)
    is_top = rankdata(table.outcome) > (1 - USUAL_SHARE) * len(table.outcome)
    return pd.concat(
        pd.DataFrame({"case": case, "chance": ranking.chance_in_top().to_numpy(), "top": is_top})
        .drop(index=ranking.training_rows.tolist())
        # Each table counts the same, whatever its size.
        .assign(weight=1 / len(is_top))
        for case, ranking in rankings(table, draws)
    )


def summary(sites: pd.DataFrame, groups: list[str]) -> pd.DataFrame:
    weighted = sites.assign(
        chance=sites["chance"] * sites["weight"], top=sites["top"] * sites["weight"]
    )
    sums = weighted.groupby(groups, sort=False)[["chance", "top", "weight"]].sum()
    means = sums[["chance", "top"]].div(sums["weight"], axis=0)
    return means[weighted.groupby(groups, sort=False).size() >= _FEWEST_SITES]


def main() -> int:
    data, draws = parse_arguments(__doc__, draws=10)
    sites = pd.concat(Parallel(n_jobs=-1)(delayed(measure)(data, it, draws) for it in TABLE_FILES))
    sites["fifth"] = np.minimum(5 * sites["chance"], 4).astype(int)
    sites["tier"] = tiers(sites["chance"].to_numpy())
    by_fifth = summary(sites, ["case", "fifth"])
    for means in (by_fifth, summary(sites, ["case", "tier"])):
        cells = means["top"].map("{:.2f}".format) + means["chance"].map(" ({:.2f})".format)
        print(
            markdown_table(cells.unstack().sort_index(axis=1).fillna("–"), "Happened (stated)"),
            end="\n\n",
        )
    gap = (by_fifth["top"] - by_fifth["chance"]).abs().max()
    print(f"The largest gap in a fifth of the scale is {gap:.3f}; the limit is {_TOLERANCE}.")
    return int(gap > _TOLERANCE)


if __name__ == "__main__":
    raise SystemExit(main())
