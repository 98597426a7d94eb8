"""The list that stands in for the map when a table has no coordinates."""

import numpy as np

from pages.components.runtime.workspace import Workspace
from pages.components.widgets.messages import note
from pages.components.widgets.site_list import site_list


def all_sites_list(workspace: Workspace) -> None:
    """Marks never change its order, so that it does not move under the pointer."""
    ranking, study = workspace.ranking, workspace.study
    if not (ranking and ranking.learned_from):
        advice = (
            "mark its sites in this list" if workspace.study.marks_count else "its sites are listed"
        )
        note(f"This table has no coordinates, so {advice}.")
        site_list(workspace, range(len(workspace.sites)), "all_sites")
        return
    rows, how = ranking.order, "best first"
    if ranking.marks:
        ranker, version = ranking.ranker, study.ranker_version()
        rows = study.cached("order by results", version, lambda: ranker.rank({}).order)
        how = "best first by the results alone"
    if workspace.study.has_candidates:
        rows = rows[np.argsort(workspace.study.is_store[rows], kind="stable")]
        how += ", with the existing stores last"
    note(f"This table has no coordinates, so its sites are listed here, {how}.")
    site_list(workspace, rows, "all_sites")
