"""White space as a table."""

from collections.abc import Sequence

import pandas as pd

from ordmetric_core.evaluation.reasons import main_reasons
from ordmetric_core.planning.zones import Zone
from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.sites.table import display_names
from ordmetric_core.wording import counted


def zone_table(ranking: Ranking, zones: Sequence[Zone]) -> pd.DataFrame:
    best = [zone.best for zone in zones]
    sizes = [
        counted(len(zone.rows), "site")
        if zone.square_km is None
        else f"{counted(len(zone.rows), 'cell')}, {float(f'{zone.square_km:.2g}'):g} sq km"
        for zone in zones
    ]
    return pd.DataFrame(
        {
            "Zone": [zone.name for zone in zones],
            "Size": sizes,
            "Best site": list(display_names(ranking.sites, best)),
            "Rank": ranking.ranks[best],
            "Main reasons": main_reasons(ranking, best),
        }
    )
