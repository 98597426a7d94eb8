"""Whose data and ideas a deliverable rests on."""

import re

from ordmetric_core.demos import DEMOS
from ordmetric_core.features.osm import default_groups
from ordmetric_core.features.recipe import NEAREST
from ordmetric_core.results.results import StudyResults
from ordmetric_core.wording import counted, listed

_OPENSTREETMAP = "© OpenStreetMap contributors"
_PAPERS = (
    "Yangqiu Song, Bin Zhang, Wenjun Yin, Changshui Zhang and Jin Dong (2007). Ranking with "
    "semi-supervised distance metric learning and its application to housing potential "
    "estimation. CIKM '07.",
    "Yuan Shi, Wenzhe Li and Fei Sha (2016). Metric learning for ordinal data. AAAI-16.",
)


def data_credits(study: StudyResults) -> list[tuple[str, str]]:
    """What was used, and its credit as plain text."""
    found = []
    if demo := DEMOS.get(study.spec.demo):
        # On paper, a link is of use only if its address is written out.
        credit = re.sub(r"\[(.+?)\]\((.+?)\)", r"\1 (\2)", demo.credit)
        found.append(("Sites", f"{demo.title}, a demonstration table. {credit}"))
        if any(key in study.marks for key in (*demo.good, *demo.bad)):
            found.append(("Examples", demo.marks_note))
    else:
        owner = f", prepared for {study.spec.client}" if study.spec.client else ""
        size = counted(len(study.sites), "site")
        found.append(("Sites", f"The project's own table of {size}{owner}."))
    if _uses_openstreetmap(study):
        licence = "under the Open Database Licence (https://www.openstreetmap.org/copyright)"
        found.append(("Surroundings", f"{_OPENSTREETMAP}, {licence}."))
    if others := [layer.source for layer in study.spec.layers if not _is_extract(layer.source)]:
        found.append(("Layers", f"From {listed(others)}."))
    if study.sites.has_positions:
        found.append(("Coasts and towns", "Natural Earth, in the public domain."))
    return found if study.is_unranked else [*found, ("Methods", "\n".join(_PAPERS))]


def credit_line(study: StudyResults) -> str:
    """The short form, for a slide or a map's corner."""
    record = study.record
    parts = [f"Ordmetric {record['version']}", record["made"][:10], record["fingerprint"]]
    return " · ".join([*parts, *([_OPENSTREETMAP] if _uses_openstreetmap(study) else [])])


def _is_extract(source: str) -> bool:
    return source.lower().endswith(".pbf")


def _uses_openstreetmap(study: StudyResults) -> bool:
    if layers := study.spec.layers:
        return any(_is_extract(layer.source) for layer in layers)
    # A table that `ordmetric enrich` wrote has only its headings to show where they came from.
    headings = study.sites.frame.columns
    groups = {name.removeprefix(NEAREST) for name in headings if name.startswith(NEAREST)}
    return len(groups) > 1 and groups <= set(default_groups()["group"])
