"""Making a document from an engagement that a test has put together."""

from ordmetric_core.project.analysis import Analysis
from ordmetric_core.reporting.documents import DOCUMENTS


def make(ending, engagement):
    sites = engagement.ranking.sites
    analysis = Analysis(engagement.name, lambda: sites, engagement.marks, engagement.settings)
    return DOCUMENTS[ending].make(analysis, engagement)
