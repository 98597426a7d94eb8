"""Plans against simulated truths, and a large plan against its bound and greedy picking.

python -m benchmarks.plans simulated
python -m benchmarks.plans large
"""

import argparse
import resource
import time
from dataclasses import replace

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from benchmarks.simulated_markets import SimulatedMarket
from ordmetric_core.planning.aims import JointAim
from ordmetric_core.planning.changes import NO_CHANGES
from ordmetric_core.planning.closures import closing_problem
from ordmetric_core.planning.screening import Screening
from ordmetric_core.planning.shortlist import Shortlist
from ordmetric_core.planning.solver.actions import completed

_CLOSURES = 5


def true_value(truth: SimulatedMarket, plan: Shortlist) -> float:
    """The present value of openings, which all have one margin, horizon and rate."""
    assert plan.priced
    terms = plan.priced.terms
    return float(terms.rates[:1].sum() * truth.net(plan.rows) - terms.burdens.sum())


def one_market(seed: int) -> dict[str, float]:
    truth = SimulatedMarket.drawn(seed)
    study, none = truth.study().with_settings(rules={"seconds": 1}), np.arange(0)
    net, profit, top = (study.shortlist(8, aim=it) for it in ("net-sales", "profit", "forecast"))
    closing, mixed = (study.shortlist(it, aim="net-sales", close=_CLOSURES) for it in (0, 8))
    smallest = np.argsort(study.sites.values("revenue"))[:_CLOSURES]
    found = {"net": truth.net(net.rows), "top": truth.net(top.rows)}
    found |= {"profit": true_value(truth, profit), "profit of net": true_value(truth, net)}
    found |= {"closing": truth.net(none, closing.closures), "smallest": truth.net(none, smallest)}
    for name, plan in (("openings", net), ("closures", closing), ("both", mixed)):
        (expected, low, high), real = plan.total(), truth.net(plan.rows, plan.closures)
        found |= {f"holds {name}": low <= real <= high, f"ratio {name}": expected / real}
    merged = truth.merged()
    after = merged.study().with_settings(rules={"seconds": 1})
    chosen = after.shortlist(0, aim="net-sales", close=3 * _CLOSURES).closures
    smallest = np.argsort(after.sites.values("revenue"))[: 3 * _CLOSURES]
    found |= {"merger": merged.net(none, chosen), "its smallest": merged.net(none, smallest)}
    # A plan whose rent leaves it no sure thing.
    costs = study.with_costs(0.25, yearly=0.25 * 0.85 * net.total()["expected"] / 8).costs
    tight = replace(net, costs=costs)
    return found | {
        "chance": tight.money["chance_of_loss"].iloc[-1],
        "loss": true_value(truth, tight) < 0,
    }


def simulated(seeds: range) -> bool:
    table = pd.DataFrame(Parallel(-1)(map(delayed(one_market), seeds)))
    pairs = {
        "Net sales, against the top forecasts": ("net", "top"),
        "Profit, against the plan for net sales": ("profit", "profit of net"),
        "Closures, against closing the smallest": ("closing", "smallest"),
        "The same, of 15 in 80 after a merger": ("merger", "its smallest"),
    }
    leads = []
    for name, (own, other) in pairs.items():
        leads.append(lead := (table[own] - table[other]) / abs(table[other].mean()))
        print(
            f"{name}: {lead.mean():+.1%} ± {lead.sem():.1%}, ahead in {(lead > 0).sum()} of "
            f"{len(lead)}"
        )
    for name in ("openings", "closures", "both"):
        ratios = table[f"ratio {name}"].quantile([0.1, 0.5, 0.9]).round(2).tolist()
        print(
            f"{name}: the 80% range holds {table[f'holds {name}'].mean():.0%}. Stated over true: "
            f"{ratios}"
        )
    print(
        f"Stated chance of a loss: {table['chance'].mean():.0%}. Losses: {table['loss'].mean():.0%}"
    )
    holds = float(table.filter(like="holds").to_numpy(float).mean())
    print(f"All ranges hold {holds:.0%}")
    return all(lead.mean() > 0 for lead in leads) and 0.72 <= holds <= 0.88


def large(seed: int) -> bool:
    study = (
        SimulatedMarket.drawn(seed, 500, 5000, 20_000)
        .study()
        .with_shortlist(8, aim="net-sales", close=15)
    )
    ranking, start = study.ranking, time.perf_counter()
    found, market = study.shortlist(), study.market
    seconds, screening = (
        time.perf_counter() - start,
        Screening(ranking, study.spec.rules, study.stores),
    )
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    opening, start = screening.problem(screening.all_rules), time.perf_counter()
    assert market and opening and found.outcome
    aim = JointAim(screening, opening, closing_problem(screening, market)[0], NO_CHANGES, market)
    picks, total = completed(aim.actions, aim.gains, np.arange(0)), found.outcome.total
    assert picks is not None
    print(
        f"Within {found.outcome.gap / total:.2%} of the bound in {seconds:.1f} s and {peak:.2f} GB."
    )
    print(
        f"Greedy: {aim.gains.total(picks) / total:.2%} of that in "
        f"{time.perf_counter() - start:.1f} s."
    )
    return found.outcome.gap <= 0.02 * total and peak < 1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["simulated", "large"])
    parser.add_argument("--seed", type=int, default=100, help="seeds below 100 are for development")
    parser.add_argument("--markets", type=int, default=50)
    options = parser.parse_args()
    seeds = range(options.seed, options.seed + options.markets)
    return int(not (simulated(seeds) if options.part == "simulated" else large(options.seed)))


if __name__ == "__main__":
    raise SystemExit(main())
