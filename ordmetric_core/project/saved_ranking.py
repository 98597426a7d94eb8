"""The ranking that a project's table, marks and settings give."""

from ordmetric_core.project.file import Project
from ordmetric_core.ranking.prepared import PreparedSites
from ordmetric_core.ranking.ranking import Ranker, Ranking


def saved_ranking(project: Project) -> Ranking:
    """A project stores no model: fitting is repeatable, so its inputs are enough."""
    project.check()
    state = project.read()
    prepared = PreparedSites(project.load_sites())
    return Ranker(prepared, state.method, state.options_of(state.method)).rank(state.marks)
