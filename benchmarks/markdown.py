"""Results as Markdown, ready for docs/benchmarks.md."""

import pandas as pd


def markdown_table(table: pd.DataFrame, corner: str, decimals: int = 3) -> str:
    def text(cell: object) -> str:
        return f"{cell:.{decimals}f}" if isinstance(cell, float) else str(cell).replace("*", r"\*")

    rows = [[corner, *table.columns], ["---"] * (1 + table.shape[1]), *table.itertuples()]
    return "\n".join(f"| {' | '.join(map(text, row))} |" for row in rows)
