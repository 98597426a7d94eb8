"""Testing a ranking that belongs to no study."""

from collections.abc import Mapping
from typing import Any

from ordmetric_core.evaluation.evidence import Evidence, find_evidence, truth_for
from ordmetric_core.progress import Progress, no_progress
from ordmetric_core.ranking.marks import Mark
from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.spec import Spec
from ordmetric_core.storage import format_1


def ranking_evidence(
    ranking: Ranking,
    settings: Mapping[str, Any] = {},
    marks: Mapping[str, Mark] | None = None,
    progress: Progress = no_progress,
) -> Evidence:
    """Judge a ranking by a project's settings, of which "truth" and "evidence_top" count.

    The sites of ``marks`` that the ranking did not learn from are left out of the test.
    """
    given = {name: it for name, it in settings.items() if name not in format_1.SETTINGS}
    if truth := given.pop("truth", None):
        # Without a column, the direction and the cut are those of the usual one.
        usual = truth_for(ranking, None, None, {}) if "column" not in truth else None
        given["truth"] = {"column": usual.column if usual else None, **truth}
    spec = Spec(**given)
    truth = truth_for(ranking, spec.truth, spec.target, {})
    left_out = ranking.sites.rows([key for key in marks or {} if key not in ranking.marks])
    return find_evidence(ranking, truth, spec.evidence_top, {}, progress, left_out)
