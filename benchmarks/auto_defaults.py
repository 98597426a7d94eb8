"""Choose the defaults of ``auto`` on eleven tables, and judge them on the twelfth, in turn.

It uses other rows and other draws than the click benchmark reports on.
"""

from dataclasses import astuple
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.click_peers import LOGISTIC, peer_scorers
from benchmarks.click_protocol import first_marks, judge
from benchmarks.markdown import markdown_table
from benchmarks.site_tables import TABLE_FILES, load_table, parse_arguments
from ordmetric_core.ranking.methods.auto.method import Auto
from ordmetric_core.ranking.methods.auto.prior import Defaults
from ordmetric_core.ranking.methods.base import Examples
from ordmetric_core.ranking.prepared import PreparedSites

_GRID = [
    Defaults(*values)
    for values in product(((0.15,), (0.03, 0.1, 0.3)), (1.0, 2.0), (1.5, 2.5), (0.0, 3.0))
]
_PEER = f"{LOGISTIC}, with coordinates"


def measure(data: Path, name: str, draws: int) -> dict[object, float]:
    """Mean AUROC with 8 marks, for each candidate and for the peer."""
    table = load_table(data, name, seed=7)
    drawn = [first_marks(table.outcome, np.random.default_rng(5000 + n)) for n in range(draws)]
    auto, peer = Auto(PreparedSites(table.sites).features, {}), peer_scorers(table.sites)[_PEER]
    results: dict[object, list[float]] = {}
    for candidate, marks in product([_PEER, *_GRID], drawn):
        if isinstance(candidate, Defaults):
            auto.from_marks.use_defaults(candidate)
            examples = Examples(np.array(list(marks)), np.array(list(marks.values()), dtype=float))
            scores = auto.fit(examples).score_known(auto.features)
        else:
            scores = peer(marks)
        results.setdefault(candidate, []).append(judge(scores, table.outcome, marks)["AUROC"])
    return {candidate: float(np.mean(values)) for candidate, values in results.items()}


def main() -> None:
    data, draws = parse_arguments(__doc__)
    results = {name: measure(data, name, draws) for name in TABLE_FILES}
    rows = {}
    for name, own in results.items():
        others = [result for other, result in results.items() if other != name]
        totals = [sum(result[candidate] for result in others) for candidate in _GRID]
        best = _GRID[int(np.argmax(totals))]
        rows[name] = [str(astuple(best)), own[best], own[Defaults()], own[_PEER]]
    columns = ["Chosen without it", "AUROC of those", "Of the defaults", _PEER]
    table = pd.DataFrame.from_dict(rows, orient="index", columns=columns)
    table.loc["Mean"] = ["", *table[columns[1:]].mean()]
    print(markdown_table(table, "Table left out"))


if __name__ == "__main__":
    main()
