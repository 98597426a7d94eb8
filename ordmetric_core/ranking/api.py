"""The way in for programs."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from ordmetric_core.geo.systems import NO_MAP
from ordmetric_core.ranking import DEFAULT_METHOD
from ordmetric_core.ranking.marks import GoodIds, SiteIds, collect_marks
from ordmetric_core.ranking.prepared import PreparedSites
from ordmetric_core.ranking.ranking import Ranker, Ranking
from ordmetric_core.sites.describing import describe_sites
from ordmetric_core.sites.table import Sites


def rank_sites(
    table: pd.DataFrame | Sites,
    good: GoodIds = (),
    bad: SiteIds = (),
    neutral: SiteIds = (),
    *,
    id: str | None = None,
    lat: str | None = None,
    lon: str | None = None,
    crs: str | None = None,
    features: Sequence[str] | None = None,
    ordinal: Mapping[str, Sequence[Any]] | None = None,
    outcome: str | None = None,
    method: str = DEFAULT_METHOD,
    options: Mapping[str, Any] | None = None,
) -> Ranking:
    """Rank every site from a few that are certainly good and bad, from known results, or both.

    Parameters
    ----------
    table : DataFrame, or what :func:`read_sites` returns
    good, bad, neutral : lists of site ids
        With only good sites, the ranking is by similarity to them. ``good`` may also be a dict
        from each kind of good site to its ids: a site like any one kind then ranks high.
    id, lat, lon, outcome : column names, guessed where left out
        These columns are never features.
    crs : str
        The system of projected coordinates, such as ``"EPSG:3826"``. Without it they are left
        unused, with a notice.
    features : list of column names, guessed where left out
    ordinal : dict
        Each ordinal column's levels, lowest first.
    method : str
        A name from the registry of methods.
    options : dict
        The method's settings, such as ``{"kernel": "polynomial"}``. With
        ``{"learn_from": column}``, it learns from that column, and any marks count too; add
        ``"classes"``, worst first, or ``"higher_is_better": False`` where needed.

    Raises
    ------
    InputError
        For an unknown id, a site marked in two ways, or a table with no usable feature.

    Examples
    --------
    >>> import pandas as pd
    >>> shops = pd.DataFrame({"id": list("abcde"), "footfall": [90, 10, 70, 30, 50]})
    >>> rank_sites(shops, good=["a"], bad=["b"], method="ssdml").table["id"].tolist()
    ['a', 'c', 'e', 'd', 'b']
    """
    if crs is None and not isinstance(table, Sites):
        crs = NO_MAP
    sites = describe_sites(
        table, id=id, lat=lat, lon=lon, features=features, ordinal=ordinal, outcome=outcome, crs=crs
    )
    marks = collect_marks(sites, good, bad, neutral)
    ranker = Ranker(PreparedSites(sites), method, options)
    ranker.check_takes(marks)
    return ranker.rank(marks)
