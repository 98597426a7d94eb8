import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from ordmetric_core.cli import muting
from ordmetric_core.errors import InputError
from ordmetric_core.planning import picking as choice
from ordmetric_core.planning.picking import choose_shortlist
from ordmetric_core.planning.rules import Budget, Quota, Rules, Stores
from ordmetric_core.planning.solver import relaxation, search
from ordmetric_core.planning.solver.search import Clock
from ordmetric_core.sites.conditions import Condition
from tests.planning.cases import along_a_road, ranked


@pytest.fixture(scope="module")
def road():
    """Picking the best site, S00, would rule out the two next best."""
    table = along_a_road(1500, 0, 3000, 1840.5, 9000, 20_000) | {
        "rent": [4361.88, 3000, 4000.001, 2000, np.nan, 1000],
        "region": ["north", "north", "south", "south", "west", None],
    }
    return ranked(table, [10, 9, 8, 3, 2, 1])


def picks(ranking, *rules):
    return choose_shortlist(ranking, *rules).rows.tolist()


def refusal(ranking, *rules):
    with pytest.raises(InputError) as caught:
        choose_shortlist(ranking, *rules)
    return caught.value.message


def test_the_best_total_need_not_include_the_best_site(road):
    shortlist = choose_shortlist(road, Rules(2, apart=2000))
    assert shortlist.rows.tolist() == [1, 2] and shortlist.proven and not shortlist.messages
    ((row, why),) = shortlist.left_out
    assert row == 0 and why.count("1.5 km from S0") == 2 and why.endswith("must be 2 km apart.")


@pytest.mark.parametrize("start", [(52, 5), (0.5, 179.999), (89.999, 0), (-89.999, 30)])
@pytest.mark.parametrize(("metres", "bearing"), [(2000, 0), (2000, 90), (3_000_000, 10)])
def test_exactly_the_limit_apart_is_allowed(start, metres, bearing):
    away = along_a_road(0, metres - 0.001, metres, start=start, bearing=bearing)
    ranking = ranked(away, [5, 2, 1])
    assert picks(ranking, Rules(2, apart=metres)) == [0, 2]
    assert picks(ranking, Rules(1, from_stores=metres), Stores(["S00"])) == [2]


@pytest.mark.parametrize(
    ("rents", "limit", "expected"),
    [
        ([0.1, 0.2, 0.0], 0.3, [0, 1]),
        ([0.5, 0.5 + 1e-12, 0.1, 0.9], 1, [0, 2]),
        ([1e300, 7, 6, 5, 4], 10, [2, 4]),
        ([1e18, 1, -1e18, 2], 0, [0, 2]),
        ([1e308, 1e308, -1e308, 3], 1, [0, 2]),
    ],
)
def test_a_budget_is_kept_to_the_last_digit(rents, limit, expected):
    assert picks(ranked({"rent": rents}), Rules(2, budget=Budget("rent", limit))) == expected


def test_a_pin_overrides_a_bad_mark():
    ranking = ranked({"rent": [1, 2, 3, 4]}, bad=["S00", "S03"])
    shortlist = choose_shortlist(ranking, Rules(2, pins=["S03"]))
    assert shortlist.rows.tolist() == [1, 3]
    assert shortlist.left_out == ((0, "Marked bad."), (2, "The places below it are taken by pins."))


def test_a_sentence_shows_the_digits_that_break_the_condition(road):
    rules = Rules(3, conditions=[Condition("rent", "<=", ("4000",))])
    assert dict(choose_shortlist(road, rules).left_out) == {
        0: "rent is 4,361.88; the rule is at most 4000.",
        2: "rent is 4,000.001; the rule is at most 4000.",
        4: "rent is empty; the rule is at most 4000.",
    }


def test_stores_do_not_crowd_out_the_other_sentences():
    ranking = ranked({"id": range(600), "kind": ["store"] * 300 + ["shut"] * 290 + ["free"] * 10})
    rules = Rules(1, [Condition("kind", "!=", ("shut",))])
    stores = Stores(condition=Condition("kind", "=", ("store",)))
    rows = [row for row, _ in choose_shortlist(ranking, rules, stores).left_out]
    assert rows == [*range(20), *range(300, 480)]
    assert len(choose_shortlist(ranking, Rules(1), stores).left_out) == 200


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        (
            Rules(3, [Condition("rent", "<", ("2500",))], apart=10, vetoes=["S00"]),
            "this rule: rent is below 2500. Only 2 sites can be picked.",
        ),
        (Rules(2, budget=Budget("rent", 2999)), "The cheapest list of 2 costs 3,000."),
        (Rules(2, quotas=[Quota("region", least=1)]), 'The quota on "region" needs 3 picks.'),
        (Rules(5, quotas=[Quota("region", most=1)]), "allows only 4 picks."),
        (Rules(2, quotas=[Quota("region", "east", 1)]), "No site where region is east can be"),
        (
            Rules(3, apart=3500, budget=Budget("rent", 1e6), vetoes=["S01"]),
            "together: picks at least 3.5 km apart; total rent at most 1,000,000.",
        ),
    ],
)
def test_a_conflict_names_its_rules_and_figures(road, rules, words):
    message = refusal(road, rules)
    assert message.code == "rules_conflict" and words in message.fact


@pytest.mark.parametrize(
    ("rules", "code", "words"),
    [
        (Rules(0), "bad_shortlist_count", ""),
        (Rules(7), "shortlist_too_long", "7 sites, but the table has only 6"),
        (Rules(1, pins=["S00", "S01"]), "too_many_pins", "2 sites are pinned"),
        (Rules(2, pins=["S00"], vetoes=["S00"]), "pin_excluded", "cannot be picked: Vetoed"),
        (Rules(2, apart=500, pins=["S03", "S00"]), "pins_too_near", '"S00" and "S03" are 340 m'),
    ],
)
def test_a_conflict_that_needs_no_search(road, rules, code, words):
    message = refusal(road, rules)
    assert message.code == code and words in message.fact and message.hint


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        (Rules(2, pins=["S99"]), 'the pins. No site has the id "S99"'),
        (Rules(2, vetoes=["S99"]), 'the vetoes. No site has the id "S99"'),
        (Rules(2, [Condition("rnt", "<", ("1",))]), '"rnt is below 1". The table has no column'),
        (Rules(2, quotas=[Quota("zip", most=1)]), 'each zip". The table has no column "zip"'),
        (Rules(2, budget=Budget("region", 5)), 'at most 5". "region" holds no numbers'),
    ],
)
def test_a_rule_that_cannot_be_read_is_named_before_the_cause(road, rules, words):
    assert words in refusal(road, rules).fact


def test_an_unknown_store_is_named(road):
    assert (
        'existing stores. No site has the id "S99"' in refusal(road, Rules(2), Stores(["S99"])).fact
    )


def test_a_distance_needs_positions():
    ranking = ranked({"rent": [1, 2, 3]})
    assert refusal(ranking, Rules(2, apart=5)).code == "distance_without_positions"


def test_notices_say_where_a_rule_does_more_or_less_than_it_seems():
    table = along_a_road(0, 1000, 2000, 3000, 4000) | {"rent": [1, 2, 3, np.nan, 5]}
    table["lat"][:2] = np.nan, np.nan
    ranking = ranked(table)
    rules = Rules(1, [Condition("rent", "!=", ("77",))], from_stores=5, budget=Budget("rent", 9))
    messages = choose_shortlist(ranking, rules, Stores(["S00"])).messages
    assert [(message.code, message.column) for message in messages] == [
        ("candidates_without_position", None),
        ("candidates_without_cost", "rent"),
        ("stores_without_position", None),
        ("unknown_rule_value", "rent"),
    ]
    assert all(" 1 " in message.fact for message in messages[:3]) and '"77"' in messages[3].fact
    assert choose_shortlist(ranking, rules).messages[1].code == "no_existing_stores"


def test_a_conflict_mentions_only_the_gaps_that_bear_on_it():
    table = along_a_road(0, 1000, 2000, 3000) | {"rent": [1, 2, 3, np.nan]}
    table["lat"][0] = np.nan
    fact = refusal(ranked(table), Rules(2, apart=5, budget=Budget("rent", 2))).fact
    assert "The budget leaves out 1 site" in fact and "distance" not in fact


def test_running_out_of_time_is_never_called_impossible(road, monkeypatch):
    monkeypatch.setattr(choice, "Clock", lambda seconds, progress: Clock(0, progress))
    shortlist = choose_shortlist(road, Rules(2, apart=2000))
    assert shortlist.rows.tolist() == [0, 4] and not shortlist.proven
    (message,) = shortlist.messages
    assert message.code == "shortlist_unproven"
    assert "is 12.000, and no list can beat that by more than 7.00" in message.fact
    assert refusal(road, Rules(4, apart=2000)).code == "shortlist_timed_out"
    conflict = refusal(road, Rules(6, apart=2000, vetoes=["S00"]))
    assert conflict.code == "rules_conflict" and "could be narrowed down" in conflict.fact


def test_a_list_from_a_solve_that_timed_out_is_kept_but_not_proven(road, monkeypatch):
    solve = search.milp

    def timed_out(*arguments, **options):
        result = solve(*arguments, **options)
        if result.x[0] < 0.5:
            result.update(status=1, mip_dual_bound=result.fun * 1.01)
        return result

    monkeypatch.setattr(search, "milp", timed_out)
    monkeypatch.setattr(relaxation.Relaxation, "_solve", lambda *arguments: None)
    shortlist = choose_shortlist(road, Rules(2, apart=2000))
    assert shortlist.rows.tolist() == [1, 2] and not shortlist.proven


def test_the_progress_callback_can_cancel(road):
    def cancel(share):
        assert 0 <= share <= 1
        raise KeyError

    with pytest.raises(KeyError):
        choose_shortlist(road, Rules(2, apart=2000), progress=cancel)


def test_another_threads_output_survives_a_search(road, monkeypatch, capfd):
    def beside_a_writer(solve, line):
        def solve_later(*arguments, **options):
            with ThreadPoolExecutor() as pool:
                pool.submit(os.write, 1, line).result()
            return solve(*arguments, **options)

        return solve_later

    monkeypatch.setattr(relaxation, "linprog", beside_a_writer(relaxation.linprog, b"linprog\n"))
    monkeypatch.setattr(search, "milp", beside_a_writer(search.milp, b"milp\n"))
    choose_shortlist(road, Rules(2, apart=2000, budget=Budget("rent", 7000)))
    assert set(capfd.readouterr().out.split()) == {"linprog", "milp"}


@pytest.mark.skipif(os.name != "posix", reason="finds printf in the running program")
def test_a_command_can_mute_what_c_prints_and_an_error_ends_the_muting():
    script = (
        "import contextlib, ctypes, runpy, sys\n"
        "muted, printf = runpy.run_path(sys.argv[1])['muted_stdout'], ctypes.CDLL(None).printf\n"
        "printf(b'before ')\n"
        "with contextlib.suppress(KeyError), muted():\n"
        "    printf(b'stray ')\n"
        "    raise KeyError\n"
        "printf(b'after')\n"
    )
    command = [sys.executable, "-c", script, muting.__file__]
    assert subprocess.run(command, capture_output=True, check=True).stdout == b"before after"
