"""What features from surroundings add to a ranking, and how their cost grows with the sites."""

import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import shapely

from benchmarks.click_protocol import first_marks, judge, product_scorer
from benchmarks.markdown import markdown_table
from benchmarks.site_tables import load_table, parse_arguments
from ordmetric_core.features.points_of_interest import PointsOfInterest, read_points
from ordmetric_core.features.recipe import Recipe
from ordmetric_core.features.surroundings import around_points, enrich_sites

METHODS = ("auto", "sskdml")
POINTS, AREAS = 100_000, 5_000
FEW_SITES, MANY_SITES = 10_000, 100_000
MOST_GROWTH = 12
REPEATS = 3


def gains(data: Path, draws: int) -> pd.DataFrame:
    """Mean AUROC from eight marks, with the same marks for each set of features."""
    table = load_table(data, "Singapore", most_rows=2000)
    enriched = enrich_sites(table.sites, read_points(data / "poi/singapore_pois.csv"), Recipe())
    marks = [first_marks(table.outcome, np.random.default_rng(draw)) for draw in range(draws)]
    rows = {}
    for method in METHODS:
        scorers = (product_scorer(t, method) for t in (table, replace(table, sites=enriched)))
        before, after = (
            pd.Series([judge(scorer(marked), table.outcome, marked)["AUROC"] for marked in marks])
            for scorer in scorers
        )
        rows[method] = {
            "Own features": before.mean(),
            "With surroundings": after.mean(),
            "Gain": (after - before).mean(),
            "Standard error of the gain": (after - before).sem(),
        }
    return pd.DataFrame(rows).T


def costs() -> pd.Series:
    """The least CPU seconds for few and for many sites, in a made-up city 55 km across."""
    random = np.random.default_rng(0)
    positions, sites = random.uniform((1, 103), (1.5, 103.5), (2, max(POINTS, MANY_SITES), 2))
    outlines = np.full(POINTS, None)
    degrees = random.lognormal(np.log(3e-4), 0.7, AREAS)
    outlines[:AREAS] = shapely.buffer(shapely.points(positions[:AREAS, ::-1]), degrees, quad_segs=4)
    categories = random.choice(list("abcde"), POINTS).astype(object)
    points = PointsOfInterest(
        positions[:POINTS], categories, np.full(POINTS, "", dtype=object), outlines
    )

    def seconds(count: int) -> float:
        start = time.process_time()
        around_points(points, Recipe()).features(sites[:count])
        return time.process_time() - start

    runs = [{count: seconds(count) for count in (FEW_SITES, MANY_SITES)} for _ in range(REPEATS)]
    return pd.DataFrame(runs).min()


def main() -> None:
    print(markdown_table(gains(*parse_arguments(__doc__)), "Method"), end="\n\n", flush=True)
    seconds = costs()
    growth = seconds[MANY_SITES] / seconds[FEW_SITES]
    print(markdown_table(seconds.rename("{:,}".format).to_frame("CPU seconds"), "Sites", 2))
    print(f"\nTen times the sites take {growth:.1f} times as long; the limit is {MOST_GROWTH}.")
    if growth > MOST_GROWTH:
        raise SystemExit(1)


if __name__ == "__main__":
    main()
