"""What the rule on the stores' experience leaves out, with 35 random stores."""

import numpy as np
import pandas as pd

from benchmarks.results import FEW, known_rows, learn
from benchmarks.site_tables import TABLE_FILES, SiteTable, load_table, parse_arguments

PICKS = 6


def trial(table: SiteTable, seed: int) -> dict[str, float]:
    ranking = learn(table, known_rows(table, FEW, seed))
    assert ranking.forecasts
    found, rows = ranking.forecast(), ranking.order[~np.isin(ranking.order, ranking.training_rows)]
    is_out = ranking.forecasts.experience.is_outside(ranking.prepared.features)
    is_held = ((found["low"] <= table.results) & (table.results <= found["high"])).to_numpy()
    merit = pd.Series(table.outcome).rank(pct=True).to_numpy()
    outside, inside = rows[is_out[rows]], rows[~is_out[rows]]
    return {
        "candidates left out": is_out[rows].mean(),
        "true best left out": is_out[rows[np.argsort(-merit[rows])[:PICKS]]].mean(),
        "top picks left out": is_out[rows[:PICKS]].mean(),
        "picks' true percentile, with the rule": merit[inside[:PICKS]].mean(),
        "picks' true percentile, without": merit[rows[:PICKS]].mean(),
        "ranges that hold, inside": is_held[inside].mean(),
        "outside": len(outside),
        "held": is_held[outside].sum(),
    }


def main() -> None:
    data, draws = parse_arguments(__doc__, draws=5)
    tables = [load_table(data, name) for name in TABLE_FILES]
    found = pd.DataFrame(
        [trial(table, seed) for table in tables for seed in range(draws)],
        index=[table.name for table in tables for _ in range(draws)],
    )
    print(found.drop(columns=["outside", "held"]).mean().round(3).to_string())
    print(f"ranges that hold, outside: {found['held'].sum() / found['outside'].sum():.3f}")
    shares = found["candidates left out"].groupby(level=0).mean()
    print(f"most left out: {shares.max():.3f}, of {shares.idxmax()}")


if __name__ == "__main__":
    main()
