"""Making a document from an engagement that a test has put together."""

from ordmetric_core.reporting.documents import DOCUMENTS
from ordmetric_core.study.study import Analysis


def make(ending, engagement):
    sites = engagement.ranking.sites
    analysis = Analysis(engagement.name, lambda: sites, engagement.marks, engagement.settings)
    return DOCUMENTS[ending].make(analysis, engagement)
