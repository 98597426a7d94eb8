"""Coverage needs demand and stores, and no marks."""

from ordmetric_core import Study
from tests.documents import make, report_of, words
from tests.markets import city, metres


def test_the_headline_is_the_people_who_are_newly_covered():
    town = city()
    study = Study(town.sites.drop(columns="revenue"), id="id").with_stores(list(town.stores["id"]))
    study = study.with_layer(town.homes, sum=[], name="homes").with_market("people", cover=700)
    study = study.with_shortlist(2, aim="coverage")
    picks = town.sites[town.sites["id"].isin(study.shortlist().table.index)]
    before, new = ((metres(town.homes, it) <= 700).any(axis=1) for it in (town.stores, picks))
    gain = town.homes["people"][new & ~before].sum()
    assert study.shortlist().total().expected == gain > 0
    text = words(report_of(study))
    assert f"That brings {gain:,} more" in text and "The unserved after" in text
    assert make("pptx", study) and make("map.html", study)
