"""Everything that a deliverable is made from."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

import pandas as pd

from ordmetric_core import __version__
from ordmetric_core.errors import InputError
from ordmetric_core.evaluation.influence import top_size
from ordmetric_core.evaluation.stability import Stability, rank_stability
from ordmetric_core.project.shortlisting import stored_notes, stored_rules
from ordmetric_core.ranking.marks import Mark
from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.ranking.shortlist.choice import Shortlist
from ordmetric_core.ranking.shortlist.rules import Rules


@dataclass(eq=False)
class Engagement:
    """A ranking with its project's name, marks and settings, and the shortlist if there is one.

    Give ``known_stability`` where the rank ranges have been computed already.
    """

    ranking: Ranking
    name: str
    marks: Mapping[str, Mark]
    settings: Mapping[str, Any] = field(default_factory=dict)
    shortlist: Shortlist | None = None
    known_stability: Stability | None = None

    @property
    def title(self) -> str:
        return str(self.settings.get("report_title") or self.name)

    @property
    def client(self) -> str:
        return str(self.settings.get("report_client") or "")

    @cached_property
    def rules(self) -> Rules:
        return self.shortlist.rules if self.shortlist else stored_rules(self.settings)

    @cached_property
    def notes(self) -> dict[str, str]:
        return stored_notes(self.settings)

    @cached_property
    def stability(self) -> Stability | None:
        """None for a ranking that can be given no ranges."""
        try:
            return self.known_stability or rank_stability(self.ranking, top_size(self.ranking))
        except InputError:
            return None

    @cached_property
    def record(self) -> dict[str, Any]:
        """The version and the settings that made the ranking, as JSON values.

        Two exports with the same ``fingerprint`` come from the same table and settings.
        """
        sites, method = self.ranking.sites, self.ranking.method
        cells = pd.util.hash_pandas_object(sites.frame.astype("str"), index=False)
        inputs = {
            "table": {"sites": len(sites), "digest": _digest(cells.to_numpy("<u8").tobytes())},
            "method": method,
            "options": self.settings.get("options", {}).get(method, {}),
            "features": [
                {"name": column.name, "role": column.role, "levels": column.levels}
                for column in sites.feature_columns
            ],
            "marks": {key: vars(mark) for key, mark in sorted(self.ranking.marks.items())},
            "rules": self.rules.to_settings(),
        }
        text = json.dumps(inputs, sort_keys=True)
        return {
            "software": "Ordmetric",
            "version": __version__,
            "made": datetime.now(UTC).isoformat(timespec="seconds"),
            "project": self.name,
            "fingerprint": _digest(text.encode()),
            **json.loads(text),
        }


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:12]
