"""What the shortlist's search gains on greedy picking, and its time against one plain programme.

The table is King County, and the larger ones are copies of its sites with noise. The plain
programme has a row for each pair of sites that are too near, so it gets a sample of 1,500 sites:
the whole county would give millions of rows.
"""

import time
from collections.abc import Callable
from functools import partial
from typing import TypeVar

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.spatial import KDTree

from benchmarks.markdown import markdown_table
from ordmetric_core.cli.muting import muted_stdout
from ordmetric_core.demos import DEMOS
from ordmetric_core.planning.picking import choose_shortlist
from ordmetric_core.planning.rules import Budget, Quota, Rules
from ordmetric_core.planning.screening import Screening
from ordmetric_core.planning.solver.greedy import fill
from ordmetric_core.planning.solver.problem import LinearProgram, Problem
from ordmetric_core.ranking.api import rank_sites
from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.study.demos import demo_study

T = TypeVar("T")
SECONDS = 60
# All pairs of the whole county would be millions of rows.
SAMPLE = 1500
MANY_SITES = (200_000, 1_000_000)
MOST_RATIO = 0.5
USUAL = "8, 2 km apart"
_rules = partial(Rules, seconds=SECONDS)
CASES = {
    USUAL: _rules(8, apart=2000),
    "8, 20 km apart": _rules(8, apart=20_000),
    "50, 3 km apart": _rules(50, apart=3000),
    "8, budget 3 million": _rules(8, budget=Budget("price", 3e6)),
    "8, 2 km apart, budget 2 million": _rules(8, apart=2000, budget=Budget("price", 2e6)),
    "70, 2 km apart, one a zip code": _rules(70, apart=2000, quotas=(Quota("zipcode", most=1),)),
}


def timed(work: Callable[[], T]) -> tuple[T, float]:
    start = time.process_time()
    return work(), time.process_time() - start


def county(size: int | None = None) -> Ranking:
    """King County, a sample of it, or with more sites, copies of its own moved and altered."""
    demo, random = DEMOS["king_county"], np.random.default_rng(0)
    ranking = rank_sites(demo_study(demo).sites, good=demo.good, bad=demo.bad)
    if size is None:
        return ranking
    frame = ranking.sites.frame[["lat", "lon", "price", "zipcode"]].assign(merit=ranking.values)
    frame = frame.sample(size, replace=size > len(frame), random_state=0, ignore_index=True)
    if size > len(ranking.sites):
        frame[["lat", "lon", "merit"]] += random.normal(0, (0.005, 0.005, 0.05), (size, 3))
        frame["price"] = (frame["price"] * random.lognormal(0, 0.05, size)).round()
    good, bad = ([int(row) + 1] for row in (frame["merit"].argmax(), frame["merit"].argmin()))
    return rank_sites(frame, good=good, bad=bad, features=["merit"], method="weighted_sum")


def problem_of(ranking: Ranking, rules: Rules) -> Problem:
    screening = Screening(ranking, rules)
    problem = screening.problem(screening.all_rules)
    assert problem is not None
    return problem


def plain_total(ranking: Ranking, rules: Rules) -> float:
    """One variable a site and one row a pair that is too near. NaN if time runs out."""
    problem = problem_of(ranking, rules)
    model = LinearProgram(problem)
    rows = [LinearConstraint(model.matrix, model.lower, model.upper)]
    if spacing := problem.spacing:
        pairs = KDTree(spacing.points).query_pairs(spacing.reach, output_type="ndarray")
        cells = np.ones(pairs.size), (np.arange(pairs.size) // 2, pairs.ravel())
        rows.append(LinearConstraint(sparse.csr_array(cells, (len(pairs), len(problem))), ub=1))
    result = milp(
        -model.gains,
        integrality=np.ones(len(problem), dtype=int),
        bounds=Bounds(0, 1),
        constraints=rows,
        options={"mip_rel_gap": 0, "time_limit": SECONDS},
    )
    return float(problem.scores[result.x > 0.5].sum()) if result.success else np.nan


def measure(ranking: Ranking, rules: Rules, rival: str) -> dict[str, object]:
    shortlist, seconds = timed(lambda: choose_shortlist(ranking, rules))
    total = ranking.values[shortlist.rows].sum()
    row = {"CPU seconds": seconds, "Proven": "yes" if shortlist.proven else "no", "Total": total}
    if rival == "plain":
        plain, plain_seconds = timed(lambda: plain_total(ranking, rules))
        return row | {"Plain total": plain, "Time ratio": seconds / plain_seconds}
    problem = problem_of(ranking, rules)
    greedy = fill(problem, np.arange(len(problem)))
    return row | {"Greedy total": "no list" if greedy is None else problem.scores[greedy].sum()}


def compare(ranking: Ranking, rival: str) -> pd.DataFrame:
    choose_shortlist(ranking, Rules(1))  # what the table caches is not the search's work
    with muted_stdout():
        rows = {name: measure(ranking, rules, rival) for name, rules in CASES.items()}
    table = pd.DataFrame.from_dict(rows, orient="index")
    print(markdown_table(table, f"Picks from {len(ranking.sites):,} sites"), end="\n\n", flush=True)
    return table


def main() -> None:
    for size in (None, *MANY_SITES):
        compare(county(size), "greedy")
    table = compare(county(SAMPLE), "plain")
    ratio = table["Time ratio"][USUAL]
    print(f"The usual case takes {ratio:.3f} of the plain time; the limit is {MOST_RATIO}.")
    if ratio > MOST_RATIO or (table["Plain total"] > table["Total"] + 1e-6).any():
        raise SystemExit(1)


if __name__ == "__main__":
    main()
