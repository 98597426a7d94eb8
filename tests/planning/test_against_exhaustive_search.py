import itertools
import re
from collections import Counter

import numpy as np
import pytest
from scipy.optimize import LinearConstraint, milp

from ordmetric_core.errors import InputError
from ordmetric_core.planning import picking as choice
from ordmetric_core.planning.conflict import conflicting_rules
from ordmetric_core.planning.picking import choose_shortlist
from ordmetric_core.planning.rules import Budget, Quota, Rules
from ordmetric_core.planning.screening import Screening, SingleRule
from ordmetric_core.planning.solver import relaxation, search
from ordmetric_core.planning.solver.search import Clock
from tests.planning.cases import EARTH, Exhaustive, case, ranked, rescored, table


@pytest.fixture(params=["usual", "tiny pools", "one round of prices"])
def effort(request, monkeypatch):
    """Small tables fit the usual pools whole, and their prices alone settle most cases."""
    if request.param != "usual":
        monkeypatch.setattr(relaxation, "_pool_growth", lambda count: 1)
        monkeypatch.setattr(search, "_first_core_size", lambda count: 1)
        monkeypatch.setattr(relaxation, "_PRICED_AT_ONCE", 5)
    if request.param == "one round of prices":
        step = relaxation.Relaxation.step

        def once(self, seconds):
            step(self, seconds)
            self.settled = True

        monkeypatch.setattr(relaxation.Relaxation, "step", once)
    return request.param


def check_case(ranking, rules, stores):
    everything = Exhaustive(ranking, rules, stores)
    if not everything.valid:
        with pytest.raises(InputError) as refusal:
            choose_shortlist(ranking, rules, stores)
        codes = ("rules_conflict", "too_many_pins", "pin_excluded", "pins_too_near")
        assert refusal.value.code in codes
        named, needed = conflicting_rules(
            Screening(ranking, rules, stores), Clock(600, lambda share: None)
        )
        assert needed and not everything.can_keep(named)
        assert all(everything.can_keep(set(named) - {rule}) for rule in named)
        return "impossible"
    shortlist = choose_shortlist(ranking, rules, stores)
    picks = frozenset(shortlist.rows.tolist())
    assert shortlist.proven and picks in everything.valid
    assert everything.total(picks) == max(map(everything.total, everything.valid))
    assert list(ranking.ranks[shortlist.rows]) == sorted(ranking.ranks[list(picks)])
    scores = sorted(ranking.values[shortlist.rows])
    tied = [list(rows) for rows in everything.valid if sorted(ranking.values[list(rows)]) == scores]
    assert ranking.ranks[shortlist.rows].sum() == min(ranking.ranks[rows].sum() for rows in tied)
    check_sentences(everything, shortlist)
    return "tied" if len(tied) > 1 else "solved"


def check_sentences(everything, shortlist):
    ranking, rules, picks = everything.ranking, everything.rules, set(shortlist.rows.tolist())
    above = ranking.order[: ranking.ranks[shortlist.rows[-1]]]
    assert [row for row, _ in shortlist.left_out] == [row for row in above if row not in picks]
    named = {f'"{rule}"': rule for rule in (*rules.quotas, rules.budget)}
    for row, sentence in shortlist.left_out:
        site, alone = everything.sites[row], everything.alone[row]
        swaps = {
            pick: everything.broken[frozenset(picks - {pick} | {row})]
            for pick in picks
            if ranking.ranks[pick] > ranking.ranks[row]
            and everything.sites[pick]["id"] not in rules.pins
        }
        quoted = {rule for text, rule in named.items() if text in sentence}
        plain = {
            "Existing store.": SingleRule.STORES,
            "Vetoed.": SingleRule.VETOES,
            "Marked bad.": SingleRule.BAD_MARKS,
            "rent has no number; the budget needs one.": rules.budget,
        }
        if sentence in plain:
            assert plain[sentence] in alone
        elif sentence.startswith("No position"):
            assert np.isnan(site["lat"])
        elif sentence.startswith("area"):
            assert sentence == f"area is {site['area']}; the rule is at least 30."
            assert site["area"] < 30
        elif sentence.startswith("region"):
            assert sentence == f"region is {site['region']}; the rule is anything but west."
        elif found := re.findall(r"([\d.]+) (k?)m from (the existing store )?S(\d+)", sentence):
            for figure, kilo, store, other in found:
                metres = everything.metres[row][int(other)]
                assert round(float(figure) * (1000 if kilo else 1)) == int(metres)
                assert metres < (rules.from_stores if store else rules.apart)
                assert f"S{other}" in everything.stores if store else int(other) in picks
            if "swapping" in sentence:
                assert quoted and quoted == swaps[int(other)]
        elif "taken by pins" in sentence:
            assert not swaps
        elif "no list with it has a higher total" in sentence:
            assert all(swaps.values()) and quoted == set().union(*swaps.values())
            assert not set.intersection(*swaps.values())
        else:
            (rule,) = {rules.budget} if "over the budget" in sentence else quoted
            assert swaps and all(rule in broken for broken in swaps.values())
            if "is full" in sentence:
                alike = [p for p in picks if everything.sites[p][rule.column] == site[rule.column]]
                assert len(alike) == rule.most


def test_lists_conflicts_and_sentences_agree_with_exhaustive_search(effort):
    start = 100 * len(effort)
    kinds = Counter(check_case(*case(seed)) for seed in range(start, start + 36))
    assert min(kinds[kind] for kind in ("solved", "tied", "impossible")) >= 2


@pytest.mark.parametrize("seed", range(2))
def test_a_larger_table_agrees_with_one_programme_over_all_pairs(effort, seed):
    frame = table(4, 50).sites.frame.dropna(subset=["lat", "rent"])
    noise = np.random.default_rng(seed).normal(size=len(frame))
    ranking = ranked(frame, (frame["rent"] / 2000 + noise).round(9))
    rules = Rules(6, apart=1600, quotas=[Quota("format", "mall", most=2)], seconds=600)
    places, sites = frame[["lon", "lat"]].to_numpy(), np.eye(len(frame))
    pairs = [
        sites[a] + sites[b]
        for a, b in itertools.combinations(range(len(frame)), 2)
        if EARTH.inv(*places[a], *places[b])[2] < 1600
    ]
    rows = [
        LinearConstraint(np.array(pairs), ub=1),
        LinearConstraint(np.ones(len(frame)), 6, 6),
        LinearConstraint(frame["rent"].to_numpy(), ub=27_000),
        LinearConstraint((frame["format"] == "mall").to_numpy(float), ub=2),
    ]
    options = {"mip_rel_gap": 0}
    plain = milp(-ranking.values, integrality=1, bounds=(0, 1), constraints=rows, options=options)
    shortlist = choose_shortlist(ranking, rules.changed(budget=Budget("rent", 27_000)))
    assert ranking.values[shortlist.rows].sum() == pytest.approx(-plain.fun, abs=1e-6)


def test_shuffling_the_rows_changes_nothing():
    def answer(ranking, rules, stores):
        try:
            shortlist = choose_shortlist(ranking, rules, stores)
        except InputError as error:
            return str(error)
        keys = ranking.sites.keys
        return list(keys[shortlist.rows]), [(keys[row], why) for row, why in shortlist.left_out]

    order = np.random.default_rng(0).permutation(len(table(0).sites))
    shuffled = ranked(table(0).sites.frame.iloc[order].reset_index(drop=True))
    for seed in range(0, 36, 3):
        ranking, rules, stores = case(seed, tables=1)
        other = rescored(shuffled, ranking.values[order], ranking.marks)
        assert answer(other, rules, stores) == answer(ranking, rules, stores)


@pytest.mark.parametrize("looks", [0, 3])
def test_a_search_cut_short_tells_the_truth(monkeypatch, looks):
    class CountingClock(Clock):
        def left(self):
            self.looks = getattr(self, "looks", 0) + 1
            return 600.0 if self.looks <= looks else 0.0

    monkeypatch.setattr(choice, "Clock", CountingClock)
    unproven = 0
    for seed in range(20):
        ranking, rules, stores = case(seed)
        everything = Exhaustive(ranking, rules, stores)
        try:
            shortlist = choose_shortlist(ranking, rules, stores)
        except InputError as error:
            assert error.code == "shortlist_timed_out" or not everything.valid
            continue
        assert frozenset(shortlist.rows.tolist()) in everything.valid
        missed = max(map(everything.total, everything.valid)) - everything.total(shortlist.rows)
        if shortlist.proven:
            assert missed == 0
            continue
        unproven += 1
        most = re.search(r"by more than ([\d.]+)\.$", shortlist.messages[-1].fact)
        assert missed <= float(most[1]) + 1e-9
        assert not any("has a higher total" in why for _, why in shortlist.left_out)
    assert unproven >= 2
