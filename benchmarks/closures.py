"""The transfer rule on real closures: fitted to the earlier ones, and judged on the later.

python -m benchmarks.closures --data FOLDER
"""

import argparse
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from ordmetric_core import Study
from ordmetric_core.history.transfers import BANDS, CLOSURE, pooled
from ordmetric_core.planning.market.calibration import USUAL_HALF_WAY
from ordmetric_core.planning.market.transfer_rule import USUAL_SHARE, TransferRule
from ordmetric_core.planning.market.trip_costs import usual_reach

_FIRST_LATER, _FEWEST_EVENTS = "2018-Q2", 15


def pharmacies(folder: Path) -> tuple[pd.DataFrame, pd.DataFrame, TransferRule]:
    """The neighbours of earlier and of later closures, and the rule before any fit."""
    outlets = pd.read_csv(folder / "england_pharmacies_north.csv").drop_duplicates("id")
    quarters = pd.read_csv(folder / "england_pharmacies_by_quarter.csv")
    quarters = quarters[quarters["id"].isin(outlets["id"])]
    study = Study(outlets[["id", "lat", "lon", "postcodes_2km"]]).with_history(quarters)
    assert study.history and study.measured_transfers
    chains = outlets["chain"].to_numpy()[study.history.trading.site_rows(study.sites)]
    pairs = study.measured_transfers.neighbours
    pairs = pairs[pairs["kind"] == CLOSURE]
    own, theirs = chains[pairs["event"]], chains[pairs["store"]]
    pairs = pairs.assign(is_own=(own == theirs) & (own != "Other"))
    is_later = study.history.last[pairs["event"]] >= list(quarters.columns[1:]).index(_FIRST_LATER)
    usual = TransferRule(USUAL_SHARE, USUAL_HALF_WAY * usual_reach(study.sites.positions))
    return pairs[~is_later], pairs[is_later], usual


def judge(rule: TransferRule, pairs: pd.DataFrame) -> bool:
    nearest = pairs.assign(predicted=rule.shares(pairs)).query("is_nearest").dropna()
    events = nearest.groupby("event")[["metres", "moved", "predicted"]].mean()
    is_met = True
    for near, far in pairwise(BANDS):
        if len(band := events[events["metres"].between(near, far, "left")]) >= _FEWEST_EVENTS:
            measured, low, high = pooled(band["moved"].to_numpy())
            predicted = pooled(band["predicted"].to_numpy())[0]
            is_met &= bool(low <= predicted <= high)
            print(
                f"{near} to {far} m, {len(band)} closures: predicted {predicted:.3f}, "
                f"measured {measured:.3f} ({low:.3f} to {high:.3f})"
            )
    error, plain = (np.abs(events["moved"] - it).mean() for it in (events["predicted"], 0))
    print(f"Mean absolute error on {len(events)}: {error:.3f}. Of no change: {plain:.3f}")
    return is_met and error < plain


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds panels/")
    earlier, later, usual = pharmacies(parser.parse_args().data / "panels")
    print(rule := usual.fitted(earlier))
    return int(not judge(rule, later))


if __name__ == "__main__":
    raise SystemExit(main())
