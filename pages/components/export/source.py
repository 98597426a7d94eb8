"""What the Export page makes its files from."""

import json
from dataclasses import dataclass

from ordmetric_core.project.engagement import Engagement
from ordmetric_core.project.shortlisting import stored_rules
from ordmetric_core.ranking.ranking import Ranking
from pages.components.runtime.shortlist_job import current_shortlist
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.messages import plain_errors


@dataclass(frozen=True)
class Source:
    """``stale`` ends each label and file name. ``version`` changes whenever a file would."""

    workspace: Workspace
    engagement: Engagement
    stale: str
    version: str
    lacks_shortlist: bool

    def file_name(self, what: str, ending: str) -> str:
        return f"{self.engagement.name} {what}{self.stale}.{ending}"


def export_source(workspace: Workspace, ranking: Ranking) -> Source:
    """This also shows why a shortlist that was asked for is not there."""
    state, shortlist, is_asked_for = workspace.state, None, True
    with plain_errors():
        is_asked_for = stored_rules(state.settings).count > 0
        shortlist = current_shortlist(workspace)
    # A search that ran out of time may find other picks when it is run again.
    picks = shortlist.rows.tolist() if shortlist else None
    return Source(
        workspace,
        Engagement(ranking, state.name, state.marks, state.settings, shortlist),
        ", stale" if workspace.training and workspace.training.stale else "",
        json.dumps([workspace.ranking_version, state.name, state.settings, picks]),
        is_asked_for and shortlist is None,
    )
