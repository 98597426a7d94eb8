import numpy as np
import pandas as pd
import pytest

from ordmetric_core import rank_sites
from ordmetric_core.ranking.methods import METHODS
from ordmetric_core.ranking.methods.ordinal.model import OrdinalModel
from tests.codes import refused

CENTRES = {"mall": (3, 0), "street": (0, 3), "between": (1.5, 1.5), "poor": (-1, -1)}
KINDS = {name: [f"{name} {number}" for number in range(4)] for name in ("mall", "street")}
BAD = [f"poor {number}" for number in range(4)]


@pytest.fixture(scope="module")
def table():
    points = np.repeat(list(CENTRES.values()), 40, axis=0)
    points = points + np.random.default_rng(0).normal(scale=0.4, size=points.shape)
    ids = [f"{name} {number}" for name in CENTRES for number in range(40)]
    return pd.DataFrame({"id": ids, "parking": points[:, 0], "footfall": points[:, 1]})


def wins(ranking, kind, rival):
    """How often an unmarked site of this kind beats one of the rival group."""
    ours, theirs = (ranking.scores.filter(like=name).to_numpy()[4:] for name in (kind, rival))
    return (ours[:, None] > theirs).mean()


@pytest.mark.parametrize("method", ["auto", "sskdml", "ordinal_lmnn"])
def test_two_kinds_both_beat_their_midpoint(table, method):
    ranking = rank_sites(table, good=KINDS, bad=BAD, method=method)
    for kind in KINDS:
        assert wins(ranking, kind, "between") > 0.95
        assert wins(ranking, kind, "poor") > 0.95
    rows = ranking.sites.rows(["street 20", "mall 20"]).tolist()
    assert ranking.nearest_kinds(rows) == ["street", "mall"]
    assert isinstance(ranking.model, OrdinalModel) == (method == "ordinal_lmnn")

    pooled = ranking.with_marks(good=KINDS["mall"] + KINDS["street"], bad=BAD)
    assert min(wins(pooled, kind, "between") for kind in KINDS) < 0.9


def test_kinds_need_no_bad_marks(table):
    ranking = rank_sites(table, good=KINDS, method="ssdml")
    assert min(wins(ranking, kind, rival) for kind in KINDS for rival in ("between", "poor")) > 0.95
    assert len(ranking.model.notices) == 1


@pytest.mark.parametrize("method", METHODS)
def test_any_method_takes_kinds_and_unnamed_marks_are_one_more(table, method):
    ranking = rank_sites(table, good=KINDS, bad=BAD, method=method)
    unnamed = ranking.with_marks(good={"street": KINDS["street"], "": KINDS["mall"]}, bad=BAD)
    np.testing.assert_allclose(unnamed.values, ranking.values, atol=1e-6)
    rescored = ranking.model.score(ranking.prepared.features)
    np.testing.assert_allclose(rescored, ranking.values, atol=1e-5)


def test_one_kind_changes_nothing(table):
    plain = rank_sites(table, good=KINDS["mall"], bad=BAD, method="ssdml")
    assert plain.with_marks(good={"mall": KINDS["mall"]}, bad=BAD).scores.equals(plain.scores)


def test_a_site_has_one_kind(table):
    with refused("marked_twice", r'both good \("a"\) and good \("b"\)'):
        rank_sites(table, good={"a": ["mall 0"], "b": ["mall 0"]})
