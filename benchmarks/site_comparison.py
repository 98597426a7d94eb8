"""Table 1 of Song et al. (2007), on five real tables.

Run it as ``python -m benchmarks.site_comparison --data FOLDER``.
"""

from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.click_protocol import first_marks, product_scorer
from benchmarks.markdown import markdown_table
from benchmarks.site_tables import HOUSE_FILES, load_table, parse_arguments
from ordmetric_core.evaluation.roc import roc_curve
from ordmetric_core.ranking.methods import METHODS
from ordmetric_core.ranking.methods.semi_supervised import KernelMetric


def measure(data: Path, draws: int) -> pd.DataFrame:
    """Both areas on the unmarked sites, for each table, method and draw of 4 + 4 marks."""
    results = []
    for name in HOUSE_FILES:
        table = load_table(data, name, most_rows=2000)
        truth = table.outcome > np.median(table.outcome)
        for key, method in METHODS.items():
            scorer = product_scorer(table, key)
            for draw in range(draws):
                marks = first_marks(table.outcome, np.random.default_rng(draw))
                marked = list(marks)
                roc = roc_curve(np.delete(truth, marked), np.delete(scorer(marks), marked))
                results.append((name, method.label, draw, roc.auroc, roc.hull_area))
    return pd.DataFrame(results, columns=["table", "method", "draw", "AUROC", "AUROCCH"])


def summary_table(results: pd.DataFrame) -> str:
    """Each cell is AUROC / AUROCCH. The last column is the paired gap in mean AUROC."""
    both = pd.concat([results, results.assign(table="Mean")])
    areas = [
        both.pivot_table(values=area, index="method", columns="table", sort=False).map(
            "{:.3f}".format
        )
        for area in ("AUROC", "AUROCCH")
    ]
    summary = areas[0] + " / " + areas[1]
    by_draw = results.pivot_table(values="AUROC", index="draw", columns="method")
    gaps = by_draw.sub(by_draw[KernelMetric.label], axis=0).drop(columns=KernelMetric.label)
    texts = gaps.mean().map("{:+.3f}".format) + gaps.sem().map("±{:.3f}".format)
    summary[f"Against {KernelMetric.label}"] = texts
    return markdown_table(summary.fillna(""), "Method")


def main() -> None:
    data, draws = parse_arguments(__doc__)
    print(f"AUROC / AUROCCH, 4 + 4 marks ({draws} draws)\n\n{summary_table(measure(data, draws))}")


if __name__ == "__main__":
    main()
