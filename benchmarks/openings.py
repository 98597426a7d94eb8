"""Forecasts of real openings, from what was known the year before. Exits with status 1 on a miss.

Each panel is cut off after each of two or three years. The history of 170 settled and 30 young
stores is given, and also that of 40 and 10. The truth is the first full year of the outlets that
opened next, without the market's trend. The peers learn from the same stores, with "is new".
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.ensemble import ExtraTreesRegressor

from benchmarks.click_peers import peer_matrices
from benchmarks.markdown import markdown_table
from benchmarks.panels import CUTS, Case, Panel
from ordmetric_core import Study

MANY, FEW = (170, 30), (40, 10)
_RATIO, _HELD, _HELD_OF_FEW, _LEAD = (0.75, 1.33), (0.74, 0.86), 0.72, 0.03


def judged(case: Case, result: str, roles: dict[str, Any]) -> pd.DataFrame:
    """For each opening, the logarithm of each forecast over the truth."""
    study = Study(case.sites, id="id", lat="lat", lon="lon", **roles)
    months = "months" if "months" in case.history else None
    found = study.with_history(case.history, "id", "period", result, months).forecast(year=1)
    found, truth = found.loc[case.truth.index], case.truth
    logs = {"Ordmetric": np.log(found["forecast"])}
    logs["The median of earlier openings"] = np.log(case.known[case.is_young].median())
    known, asked = study.sites.rows(case.known.index), study.sites.rows(truth.index)
    for ending, matrix in peer_matrices(study.sites).items():
        for leaf in (1, 3):
            trees = ExtraTreesRegressor(min_samples_leaf=leaf, random_state=0)
            trees.fit(np.c_[matrix[known], case.is_young], np.log(case.known))
            guesses = trees.predict(np.c_[matrix[asked], np.ones(len(asked))])
            logs[f"Extra trees, leaves of {leaf}{ending}"] = guesses
    table = pd.DataFrame(logs).sub(np.log(truth), axis=0)
    return table.assign(held=truth.between(found["low"], found["high"]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--draws", type=int, default=5)
    parser.add_argument("--first-draw", type=int, default=0)
    given = parser.parse_args()
    jobs = {}
    for name, cuts in CUTS.items():
        panel = Panel(given.data, name)
        roles = {"features": panel.features, "ordinal": panel.ordinal}
        for size, cut, draw in np.ndindex(2, len(cuts), given.draws):
            case = panel.case(cuts[cut], *(MANY, FEW)[size], given.first_draw + draw)
            jobs[size, name, cut, draw] = delayed(judged)(case, panel.result, roles)
    rows = pd.concat(Parallel(-1)(jobs.values()), keys=list(jobs), names=["size", "panel", 2, 3])
    checks = {}
    for size, own in rows.groupby("size"):
        by_panel = own.groupby("panel")
        errors = own.drop(columns="held").abs().groupby("panel").mean()
        ratios, held = np.exp(by_panel["Ordmetric"].median()), by_panel["held"].mean()
        table = pd.concat(
            [ratios.rename("Forecast over truth"), held.rename("Held"), errors], axis=1
        )
        table.loc["Mean"] = table.mean()
        print(markdown_table(table.T, "{} settled, {} young".format(*(MANY, FEW)[size])), "\n")
        lead = errors.mean().iloc[1:].min() - errors["Ordmetric"].mean()
        if size:
            checks[f"From few, the ranges hold {held.mean():.1%}"] = held.mean() >= _HELD_OF_FEW
            continue
        checks["Forecast over truth, on each panel"] = ratios.between(*_RATIO).all()
        checks[f"The ranges hold {held.mean():.1%}"] = _HELD[0] <= held.mean() <= _HELD[1]
        checks[f"The error is {lead:.3f} below the best peer's"] = lead >= _LEAD
    for check, is_met in checks.items():
        print(f"- {check}: {'met' if is_met else 'MISSED'}")
    raise SystemExit(not all(checks.values()))


if __name__ == "__main__":
    main()
