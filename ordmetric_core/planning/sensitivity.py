"""How the answer depends on the distance exponent, where the data leave that open."""

from dataclasses import dataclass, replace

import numpy as np

from ordmetric_core.planning.aims import Aim, JointAim
from ordmetric_core.planning.market.net_sales import NetSales
from ordmetric_core.planning.solver.search import Clock


@dataclass(frozen=True)
class DecayTrial:
    """The same picks under one exponent. If they were picked for net sales, ``kept`` of them
    outlast swaps under it, and those swaps add ``regret``."""

    decay: float
    taken: float
    net: float
    kept: int | None = None
    regret: float = 0.0


def decay_trials(sales: NetSales, aim: Aim, clock: Clock) -> tuple[DecayTrial, ...]:
    """At the exponent in use and at both ends of its range, unless the data settle it."""
    picks, rules, trials = sales.picks, aim.screening.rules, []
    if sales.market.calibration.is_settled:
        return ()
    for other in sales.trials:
        decay = other.market.calibration.decay
        trial = DecayTrial(decay, float(other.taken.sum()), float(other.net.sum()))
        if rules.aim == "net_sales" and other is sales:
            trial = replace(trial, kept=len(picks))
        elif rules.aim == "net_sales":
            again = JointAim(aim.screening, aim.problem, other.market)
            better = again.repicked(picks, Clock(rules.seconds, lambda _: clock.left()))
            regret = max(float(NetSales(other.market, better).net.sum()) - trial.net, 0.0)
            trial = replace(trial, kept=int(np.isin(picks, better).sum()), regret=regret)
        trials.append(trial)
    return tuple(trials)
