"""Figure 2 of Song et al. (2007), on digit retrieval: ``python -m benchmarks.usps --data FOLDER``.

Exits with status 1 unless SSKDML, with its defaults and ten labels a class, reaches 89% in the
top 20 and is ahead of kernel PCA and kernel LDA.

Each trial draws 3,000 seen and 3,000 unseen digits, and labels a few seen ones of each class. SSDML
and SSKDML have their defaults. Each baseline has the best of a small grid of settings, at ten
labels and the top 20, on one further draw. LDA and SSDML take the pixels with a ridge, where the
paper first applies PCA.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.line_chart import line_charts
from benchmarks.markdown import markdown_table
from benchmarks.usps_methods import (
    BASELINES,
    KERNEL,
    LINEAR,
    USUAL_LABELS,
    Draw,
    accuracies,
    draw_digits,
    semi_supervised,
    tune,
)
from ordmetric_core.arrays import Floats
from ordmetric_core.learners.ssdml import SSDML
from ordmetric_core.learners.sskdml import SSKDML

LABEL_COUNTS, TOPS = (2, 5, 10, 20, 50), (5, 20, 50, 100)
USUAL_TOP, TARGET = 20, 89.0
TUNING_SEED = 1000


def embeddings(
    draw: Draw, settings: dict[str, dict[str, float]]
) -> Iterator[tuple[str, tuple[int, ...], Floats]]:
    """Each method's name, the label counts that a result holds for, and all digits' places."""
    yield "Plain distance", LABEL_COUNTS, draw.digits
    for name, baseline in BASELINES.items():
        if baseline.uses_labels:
            for count in LABEL_COUNTS:
                yield name, (count,), baseline.embed(draw, count, **settings[name])
        else:
            yield name, LABEL_COUNTS, baseline.embed(draw, 0, **settings[name])
    for estimator in (SSDML(), SSKDML()):
        for count, places in semi_supervised(estimator, draw, LABEL_COUNTS):
            yield type(estimator).__name__, (count,), places


def measure(draw: Draw, settings: dict[str, dict[str, float]]) -> pd.DataFrame:
    return pd.DataFrame(
        {"method": name, "labels": count, "top": top, "accuracy": accuracy}
        for name, counts, places in embeddings(draw, settings)
        for top, accuracy in zip(TOPS, accuracies(draw, places, TOPS), strict=True)
        for count in counts
    )


def summary(results: pd.DataFrame, across: str) -> pd.DataFrame:
    table = results.pivot_table(values="accuracy", index="method", columns=across)
    return table.loc[list(dict.fromkeys(LINEAR + KERNEL))]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds usps/usps.npz")
    parser.add_argument("--trials", type=int, default=4, help="seeded draws; the paper has 50")
    parser.add_argument("--figure", type=Path, help="an SVG file to draw the figure in")
    arguments = parser.parse_args()
    if not (path := arguments.data / "usps" / "usps.npz").is_file():
        parser.error(f"{arguments.data} lacks usps/usps.npz")
    if not 2 <= arguments.trials <= TUNING_SEED:
        parser.error(f"--trials must be from 2 to {TUNING_SEED}")

    with np.load(path) as file:
        X, y = file["x"].astype(np.float64), file["y"].astype(np.intp)
    settings = tune(draw_digits(X, y, TUNING_SEED), USUAL_TOP)
    print(f"Baseline settings: {settings}\n", flush=True)
    results = pd.concat(
        measure(draw_digits(X, y, trial), settings).assign(trial=trial)
        for trial in range(arguments.trials)
    )
    at_top = results[results["top"] == USUAL_TOP]
    tables = {
        f"Labels a class, top {USUAL_TOP}": summary(at_top, "labels"),
        f"Top N, {USUAL_LABELS} labels a class": summary(
            results[results["labels"] == USUAL_LABELS], "top"
        ),
    }
    for title, table in tables.items():
        print(f"{markdown_table(table, title, decimals=1)}\n")
    if arguments.figure:
        panels = {
            f"{kind}. {title}": table.loc[list(methods)]
            for title, table in tables.items()
            for kind, methods in (("Linear", LINEAR), ("Kernel", KERNEL))
        }
        arguments.figure.write_text(line_charts(panels, "%"), encoding="utf-8")

    usual = at_top[at_top["labels"] == USUAL_LABELS]
    by_trial = usual.pivot_table(values="accuracy", index="trial", columns="method")
    means, errors = by_trial.mean(), by_trial.sem()
    met = means["SSKDML"] >= TARGET and means["SSKDML"] > means[["KPCA", "KLDA"]].max()
    print(
        f"SSKDML reaches {means['SSKDML']:.1f}% (standard error {errors['SSKDML']:.1f}, "
        f"{arguments.trials} trials), against {means['KPCA']:.1f}% for KPCA and "
        f"{means['KLDA']:.1f}% for KLDA: target {'met' if met else 'missed'}."
    )
    return int(not met)


if __name__ == "__main__":
    raise SystemExit(main())
