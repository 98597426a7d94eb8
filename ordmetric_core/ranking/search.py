"""Finding sites by id or name."""

import numpy as np

from ordmetric_core.ranking.methods.base import Rows
from ordmetric_core.sites.table import Sites


def find_sites(sites: Sites, text: str) -> Rows:
    """Rows whose id or name holds the text, whatever its case. Whole matches come first."""
    wanted = text.strip().lower()
    whole = np.zeros(len(sites), dtype=bool)
    part = np.zeros(len(sites), dtype=bool)
    for labels in (sites.keys.str.lower(), sites.names.str.lower()):
        whole |= labels == wanted
        part |= np.asarray(labels.str.contains(wanted, regex=False), dtype=bool)
    return np.concatenate([np.flatnonzero(whole), np.flatnonzero(part & ~whole)])
