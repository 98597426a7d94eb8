"""An invented survey of five-point scales, whose weights and steps are known."""

import numpy as np
import pandas as pd

from ordmetric_core import rank_sites
from ordmetric_core.sites.describing import describe_sites

LEVELS = list("abcde")
WEIGHTS = {"view": 40, "access": 30, "signage": 20, "lighting": 10, "colour": 0}
STEPS = dict.fromkeys(WEIGHTS, (0.25,) * 4) | {
    "view": (0.05, 0.05, 0.8, 0.1),
    "access": (0.7, 0.1, 0.1, 0.1),
}


def survey(count=300, seed=0, noise=6, **steps):
    random = np.random.default_rng(seed)
    table, result = pd.DataFrame({"id": range(count)}), random.normal(200, noise, count)
    for name, planted in (STEPS | steps).items():
        levels = random.integers(5, size=count)
        table[name] = np.array(LEVELS)[levels]
        result += WEIGHTS[name] * np.cumsum([0, *planted])[levels]
    return table.assign(result=result)


def surveyed(table):
    scales = {name: LEVELS for name in table if name in WEIGHTS}
    features = [name for name in table if name not in ("id", "result")]
    return describe_sites(table, id="id", outcome="result", features=features, ordinal=scales)


def ranked(table, learn_from="result", **options):
    return rank_sites(surveyed(table), options={"learn_from": learn_from, **options})
