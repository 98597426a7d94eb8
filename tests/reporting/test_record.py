"""The record of what made a ranking, and the same in words."""

from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest

from ordmetric_core import Study
from ordmetric_core.demos import DEMOS
from ordmetric_core.planning.rules import Rules
from ordmetric_core.ranking.marks import Mark, Verdict, marks_from_extremes
from ordmetric_core.ranking.methods import METHODS
from ordmetric_core.reporting.prose.method import method_in_words, rules_in_words, settings_in_words
from ordmetric_core.study.demos import demo_study


def studied(table, marks, method="weighted_sum", options=None, **roles):
    return (
        Study(table, name="Shops", **roles).with_marks(**marks).with_method(method, **options or {})
    )


def fingerprint(table, marks, settings=None, **choices):
    return studied(table, marks, **choices).with_settings(**settings or {}).record["fingerprint"]


def test_a_saved_table_of_any_types_keeps_its_fingerprint(shops, clicks, tmp_path):
    gaps = [None, *range(59)]
    table = shops.assign(
        floor=pd.Categorical(gaps),
        brand=pd.Categorical([None, *["信義"] * 59]),
        parcel=pd.array([2**60, *gaps[:-1]], dtype="Int64"),
        opened=pd.to_datetime(gaps, unit="D").as_unit("s"),
        seen=pd.to_datetime(gaps, unit="h", utc=True).tz_convert("Asia/Taipei"),
        wait=pd.to_timedelta(gaps, unit="s"),
        lit=pd.array([None, *[True] * 59], dtype="boolean"),
        mixed=[12, "on request"] * 30,
        empty=None,
        day=pd.array([date(2024, 3, 31)] * 60, dtype="date32[pyarrow]"),
    )
    study = studied(table, clicks, "lda", features=["footfall"])
    study = study.with_shortlist(3, apart=500, pin=["S04"])
    study.save(path := tmp_path / "p.ordmetric")
    assert Study.open(path).record["fingerprint"] == study.record["fingerprint"]


def test_the_fingerprint_follows_all_that_shapes_the_result(shops, clicks):
    shops["parcel"] = 2**60
    usual = fingerprint(shops, clicks)
    assert usual == fingerprint(
        shops, clicks | {"good": clicks["good"][::-1]}, {"notes": {"S01": "x"}}
    )
    changed = [
        fingerprint(shops.assign(vacancy=shops["vacancy"] + 1e-9), clicks),
        fingerprint(shops.assign(parcel=2**60 + 1), clicks),
        fingerprint(shops.replace({"Shop 1": "Shop 1S", "Shop 2": "hop 2"}), clicks),
        fingerprint(shops.rename(columns={"revenue": "sales"}), clicks),
        fingerprint(shops, clicks | {"neutral": ["S30"]}),
        fingerprint(shops, clicks, features=["footfall"]),
        fingerprint(shops, clicks, ordinal={"view": ["good", "fair", "poor"]}),
        fingerprint(shops, clicks, method="lda"),
        fingerprint(shops, clicks, options={"weights": {"footfall": np.int64(2)}}),
        fingerprint(shops, clicks, {"rules": Rules(3)}),
    ]
    assert len({usual, *changed}) == 1 + len(changed)


def test_the_fingerprint_follows_a_methods_revision(shops, clicks, monkeypatch):
    first = fingerprint(shops, clicks)
    monkeypatch.setattr(METHODS["weighted_sum"], "revision", 2)
    assert fingerprint(shops, clicks) != first


def test_the_words_say_where_the_marks_came_from(shops, clicks):
    def source(marks):
        return method_in_words(study._with_marks(marks))[0]

    study = studied(shops, clicks)
    taken = marks_from_extremes(study.sites, "revenue", 3)
    assert 'examples taken from the column "revenue": 3 good and 3 bad sites.' in source(taken)
    mixed = source(taken | {"S30": Mark(Verdict.BAD)})
    assert '1 marked by judgement and 6 taken from the column "revenue"' in mixed

    text = method_in_words(demo_study(DEMOS["athens"]).with_method("weighted_sum"))[0]
    assert "supplied with the demonstration table" in text and "judgement" not in text


def test_every_method_has_its_words():
    assert all(method.description for method in METHODS.values())


@pytest.mark.parametrize(
    ("choices", "said", "unsaid"),
    [
        ({}, ["4 good and 4 bad sites", "Position on the map counts"], "no part"),
        ({"options": {"position": False}}, ["plays no part"], "counts too"),
        ({"bad": [], "method": "lda"}, ["no bad ones", "The more a site resembles"], "LDA"),
        ({"good": []}, ["no good ones", "The less a site resembles"], "Automatic"),
        ({"good": {"mall": ["S00"], "": ["S01"]}}, ['2 kinds, "mall" and one with'], "no bad"),
        ({"method": "weighted_sum"}, ["weigh the same"], "beforehand"),
        ({"method": "lda", "neutral": ["S30"]}, ["middling marks were not used"], "curved"),
        (
            {"good": [], "bad": [], "target": "revenue"},
            ['"revenue" at 60 sites. Higher is better.', "Automatic", "8 times in 10"],
            "mark",
        ),
        ({"bad": [], "options": {"directions": {"vacancy": -1}}}, ["set beforehand"], "Automatic"),
    ],
)
def test_the_words_say_what_was_done(shops, clicks, choices, said, unsaid):
    marks = clicks | {name: choices[name] for name in ("good", "bad", "neutral") if name in choices}
    study = studied(shops, marks, choices.get("method", "auto"), choices.get("options"))
    if "target" in choices:
        study = study.learn_from(choices["target"])
    text = " ".join(method_in_words(study))
    assert [phrase for phrase in said if phrase not in text] == [] and unsaid not in text


def test_settings_and_rules_in_words(shops, clicks):
    study = studied(shops, clicks, "auto", {"directions": {"vacancy": -1}}).with_stores(["S00"])
    study = study.with_shortlist(3, apart=2000, pin=["S20"])
    assert {
        ("Method", "Automatic (auto)"),
        ("Directions set beforehand", "less vacancy is better"),
        ("Rule", "picks at least 2 km apart"),
        ("Existing stores", "1 site set apart"),
        ("Included by choice", "Shop 20"),
    } <= {*settings_in_words(study), *rules_in_words(study.picks)}
    for proven in (True, False):
        last = method_in_words(study.holding_picks(replace(study.picks, proven=proven)))[-1]
        assert ("within the time limit" in last) != proven
