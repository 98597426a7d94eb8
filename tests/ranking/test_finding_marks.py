import pandas as pd
import pytest

from ordmetric_core.ranking.marks import Mark, Verdict, marks_from_extremes, marks_from_words
from ordmetric_core.sites.browsing import find_sites
from ordmetric_core.sites.describing import describe_sites
from tests.codes import refused


@pytest.fixture
def sites():
    table = {
        "id": ["a1", "a", "b", "c"],
        "name": ["Mill (old)", "Dock", "MILL", "Park"],
        "verdict": [" Good", None, "BAD", "unsure"],
        "revenue": [5.0, None, 1.0, 9.0],
    }
    return describe_sites(pd.DataFrame(table))


def taken(column, good, bad):
    return {good: Mark(Verdict.GOOD, source=column), bad: Mark(Verdict.BAD, source=column)}


def test_words_match_whatever_their_case(sites):
    verdicts = {"good": Verdict.GOOD, "bad": Verdict.BAD}
    assert marks_from_words(sites, "verdict", verdicts) == taken("verdict", "a1", "b")


def test_extremes_skip_gaps_and_follow_the_direction(sites):
    assert marks_from_extremes(sites, "revenue", 1) == taken("revenue", "c", "b")
    assert marks_from_extremes(sites, "revenue", 1, False) == taken("revenue", "b", "c")
    with refused("too_few_values"):
        marks_from_extremes(sites, "revenue", 2)


def test_search_puts_whole_matches_first_and_takes_text_literally(sites):
    assert find_sites(sites, " mill ").tolist() == [2, 0]
    assert find_sites(sites, "a").tolist() == [1, 0, 3]
    assert find_sites(sites, "(").tolist() == [0]
