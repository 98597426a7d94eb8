"""Sites far outside the stores' experience: the flag, and the shortlist's rule."""

import numpy as np
import pandas as pd
import pytest

from ordmetric_core import Study, rank_sites
from ordmetric_core.cli import main
from ordmetric_core.features.encoding import Features
from ordmetric_core.planning.picking import choose_shortlist
from ordmetric_core.planning.rules import Quota, Rules, Stores
from ordmetric_core.ranking.experience import Experience
from ordmetric_core.sites.columns import Column, Role
from tests.codes import codes, refused

STORES, GIANT = 30, 49
RULES, OPEN = Rules(3), Stores(tuple(f"S{row}" for row in range(STORES)))


def chain(far_north=0):
    random = np.random.default_rng(0)
    table = pd.DataFrame({"id": [f"S{row}" for row in range(50)]})
    table[["lat", "lon"]] = random.uniform([52, 4], [52.1, 4.1], (50, 2))
    table["footfall"] = [*random.uniform(1000, 5000, GIANT).round(), 20_000]
    table["revenue"] = (100 * table["footfall"] + random.normal(0, 9000, 50))[:STORES]
    table.loc[50 - far_north :, "lat"] += 3
    return table


def learn(table):
    return rank_sites(table, options={"learn_from": "revenue"})


def test_the_leeway_shrinks_with_relevance_and_only_settled_categories_count():
    roles = [Role.NUMERIC, Role.NUMERIC, Role.NOMINAL, Role.NOMINAL]
    columns = tuple(map(Column, ["main", "minor", "format", "street"], roles))

    def features(*rows):
        values = np.array(rows, dtype=float)
        return Features(columns, values, values, np.arange(4), np.full((len(rows), 2), np.nan))

    stores = features([0, 0, 0, 0], [10, 10, 0, 0], [5, 5, 1, 0], [5, 5, 1, 1])
    experience = Experience(stores, np.array([1.5, 0.5, 1, 1]) / 4, np.empty((0, 3)))
    inside = features([19, 39, 1, 7], [-9, -29, np.nan, np.nan])
    outside = features([21, 5, 0, 0], [5, -31, 0, 0], [5, 5, 2, 0], [5, *[np.nan] * 3])
    assert not experience.is_outside(inside).any() and experience.is_outside(outside).all()
    assert [text.partition(": ")[2] for text in experience.warnings(outside)] == [
        "main is far above theirs",
        "minor is far below theirs",
        "no store has its format",
        "most of its features are missing",
    ]


def test_a_giant_is_left_out_until_it_is_pinned_or_allowed():
    ranking = learn(chain())
    found = choose_shortlist(ranking, RULES, OPEN)
    assert GIANT not in found.rows and "footfall is far above" in dict(found.left_out)[GIANT]
    (notice,) = found.messages
    assert notice.code == "outside_experience" and "1 of the 20 candidates" in notice.fact
    for rules in (RULES.changed(pins=("S49",)), RULES.changed(allow_outside=True)):
        found = choose_shortlist(ranking, rules, OPEN)
        assert GIANT in found.rows and not found.messages


def test_the_best_candidates_follow_the_rule_unless_none_would_be_left():
    def best(ranking, **rules):
        return Study(ranking.sites).learn_from("revenue").with_settings(rules=rules).presented

    found = best(ranking := learn(chain()))
    assert GIANT not in found.rows and len(found.rows) == 10
    assert codes(found.messages) == ["outside_experience"] and list(dict(found.left_out)) == [GIANT]
    assert GIANT in best(ranking, allow_outside=True).rows
    assert GIANT in best(ranking, pins=("S49",)).rows
    assert len(best(learn(chain(far_north=20))).rows) == 10


@pytest.mark.parametrize("far_north", [18, 20])
def test_candidates_in_another_city_get_the_cause_and_a_way_on(far_north):
    ranking = learn(chain(far_north))
    with refused("too_many_outside", f"{far_north} of the 20 .* far from all .* --allow-outside"):
        choose_shortlist(ranking, RULES, OPEN)
    assert len(choose_shortlist(ranking, RULES.changed(allow_outside=True), OPEN).rows) == 3


def test_a_conflict_with_another_rule_names_both():
    table = chain().assign(region=np.where(np.arange(50) == GIANT, "North", "South"))
    with refused(
        "rules_conflict", "experience are not picked; at least 1 where .* --allow-outside"
    ):
        choose_shortlist(learn(table), RULES.changed(quotas=(Quota("region", "North", 1),)), OPEN)


def test_both_commands_take_the_flag(tmp_path, capsys):
    table, project = str(tmp_path / "chain.csv"), str(tmp_path / "chain.ordmetric")
    chain().to_csv(table, index=False)
    rank = ["rank", table, "--learn-from", "revenue", "--shortlist", "3"]
    rank += ["--stores-where", "revenue>0"]
    for words in ([*rank, "--save", project], ["export", project]):
        assert main(words) == 0
        printed = capsys.readouterr()
        assert "S49" not in printed.out and "--allow-outside" in printed.err
    for words in (rank, ["export", project]):
        assert main([*words, "--allow-outside"]) == 0
        assert "S49" in capsys.readouterr().out


def test_the_setting_counts_in_a_fingerprint():
    ranking = learn(chain())
    off, on = (
        Study(ranking.sites).learn_from("revenue").with_shortlist(0, allow_outside=it).record
        for it in (False, True)
    )
    assert on["fingerprint"] != off["fingerprint"]
