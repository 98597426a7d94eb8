import dataclasses

import geopandas
import numpy as np
import pandas as pd
import pytest

from ordmetric_core import Recipe, Study, rank_sites, rank_stability, ranking_evidence
from ordmetric_core.cli import main
from tests.codes import codes, refused
from tests.markets import city, metres

TOWN = city()


def planned(sites=TOWN.sites, homes=TOWN.homes, rivals=TOWN.rivals):
    study = Study(sites).learn_from("revenue").with_layer(homes, sum=["people"], name="homes")
    return study.with_market(demand="people", competitors=rivals)


def located(table, crs="EPSG:32632"):
    points = geopandas.points_from_xy(table["lon"], table["lat"], crs="EPSG:4326")
    return geopandas.GeoDataFrame(table.drop(columns=["lat", "lon"]), geometry=points).to_crs(crs)


@pytest.fixture(scope="module")
def study():
    return planned()


def test_a_study_never_changes(shops, clicks):
    first = Study(shops).with_marks(**clicks)
    scores = first.ranking.scores
    first.learn_from("revenue").with_method("ridge_regression").with_settings(title="Other")
    first.shortlist(3)
    shops["footfall"] = 0
    assert first.spec == Study(shops).spec and first.picks is None
    assert first.with_marks(**clicks).ranking.scores.equals(scores)
    with pytest.raises(dataclasses.FrozenInstanceError):
        first.name = "Other"
    with pytest.raises(TypeError):
        first.marks["S10"] = None
    with pytest.raises(ValueError, match="frozen"):
        first.spec.rules.count = 3


def test_it_ranks_and_forecasts_as_rank_sites_does(shops, clicks):
    assert (
        Study(shops).with_marks(**clicks).ranking.scores.equals(rank_sites(shops, **clicks).scores)
    )
    plain = rank_sites(TOWN.sites, ["C01"], options={"learn_from": "revenue"})
    for study in (
        Study(TOWN.sites).learn_from("revenue").with_marks(["C01"]),
        Study(TOWN.sites).with_marks(["C05"]).with_marks(["C01"]).learn_from("revenue"),
    ):
        assert study.forecast(level=0.9).equals(plain.forecast(level=0.9))


def test_new_marks_keep_the_results_that_a_ranking_learned_from():
    options = {"learn_from": "revenue"}
    marked = rank_sites(TOWN.sites, options=options).with_marks(["C01"], ["C02"])
    assert marked.forecast().equals(
        rank_sites(TOWN.sites, ["C01"], ["C02"], options=options).forecast()
    )
    with refused("marks_and_column"):
        rank_sites(TOWN.sites, method="ridge_regression", options=options).with_marks(["C01"])


def test_the_sites_with_a_result_are_the_stores_unless_others_are_named():
    study = Study(TOWN.sites.assign(visits=TOWN.sites["sqm"][:9] ** 0.5)).learn_from("revenue")
    assert set(study.shortlist(12, allow_outside=True).table.index.str[0]) == {"C"}
    assert study.learn_from("visits").is_store.sum() == 9
    assert study.learn_from("footfall").is_store.sum() == 0
    assert study.with_stores(["C00"]).is_store.sum() == 21
    named = study.with_stores(where="id~S0").with_shortlist(12)
    assert named.is_store.sum() == 10 and "picks_with_results" in codes(named.messages)


def test_the_target_is_no_feature_of_a_method_that_learns_from_marks(shops, clicks):
    study = Study(shops).learn_from("footfall").with_marks(**clicks).with_method("lda")
    assert study.ranking.learned_from is None
    assert "footfall" not in [column.name for column in study.ranking.sites.feature_columns]
    with refused("method_needs_marks"):
        study.learn_from("revenue")


def test_the_shortlist_is_by_id_and_its_total_is_the_networks_change(study):
    picks = study.shortlist(3, aim="net-sales", apart="1 mile")
    table, total = picks.table, picks.total()
    assert table["pick"].tolist() == [1, 2, 3] and table.index.name == "id"
    assert table[["forecast", "low", "high", "expected"]].equals(study.forecast().loc[table.index])
    assert np.sort(metres(table, table), axis=None)[3] > 1609
    assert (
        total["expected"] == pytest.approx(table["net"].sum())
        and (table["net"] < table["expected"]).all()
    )
    wide = picks.total(level=0.95)
    assert wide["low"] < total["low"] < total["expected"] < total["high"] < wide["high"]
    alone = Study(TOWN.sites).learn_from("revenue")
    assert alone.shortlist(3).total().equals(alone.ranking.total(alone.shortlist(3).table.index))


def test_closures_need_no_picks(study):
    closing = study.shortlist(0, close=["S03"])
    assert closing.table.empty and -TOWN.sites["revenue"][3] <= closing.total()["expected"] < 0
    with refused("not_a_store"):
        study.shortlist(1, close=["C03"])
    with refused("aim_needs_demand"):
        Study(TOWN.sites).learn_from("revenue").shortlist(1, close=["S03"])


def test_geodataframes_go_in_and_come_out(study):
    sites = located(TOWN.sites).set_index("id")
    other = planned(sites, located(TOWN.homes), located(TOWN.rivals, "EPSG:3857"))
    np.testing.assert_allclose(other.forecast(), study.forecast(), rtol=1e-3)
    picks = other.shortlist(3, aim="net_sales").table
    assert picks.index.equals(study.shortlist(3, aim="net_sales").table.index)
    assert picks.crs == sites.crs and picks.geometry.equals(sites.geometry[picks.index])
    ranking = rank_sites(sites, ["S01"], ["S02"])
    assert ranking.table.geometry[0] == sites.geometry[ranking.scores.idxmax()]
    np.testing.assert_allclose(ranking.score(sites.tail(3)), ranking.scores.tail(3), atol=1e-6)


def test_areas_come_as_a_geodataframe():
    areas = located(TOWN.homes)
    areas = areas.set_geometry(areas.buffer(5))
    sums = Study(TOWN.sites).with_layer(areas, sum="people").with_settings(recipe=Recipe([9e4]))
    np.testing.assert_allclose(
        sums.sites.values("people within 90000 m"), areas["people"].sum(), 1e-6
    )


def test_new_sites_get_the_layers_features(study):
    twins = study.score(TOWN.sites.tail(2).assign(id=["X", "Y"]))
    assert twins.index.tolist() == ["X", "Y"]
    assert twins["forecast"].tolist() == study.forecast()["forecast"].tail(2).tolist()


def test_a_saved_study_opens_as_it_was_and_outlives_its_file(study, tmp_path, capsys):
    chosen, path = (
        study.with_marks(["C01"]).with_shortlist(2, aim="net_sales"),
        tmp_path / "a.ordmetric",
    )
    chosen.save(path)
    with refused("project_exists"):
        study.save(path)
    assert main(["export", str(path), "--out", str(tmp_path / "command.csv")]) == 0
    assert all(notice in capsys.readouterr().err for notice in chosen.notices[:1])
    opened = Study.open(path)
    path.unlink()
    assert (opened.spec, opened.notices) == (chosen.spec, chosen.notices)
    pd.testing.assert_frame_equal(opened.shortlist().table, chosen.shortlist().table)
    chosen.export(tmp_path / "python.csv")
    assert (tmp_path / "python.csv").read_bytes() == (tmp_path / "command.csv").read_bytes()
    with refused("unknown_ending"):
        chosen.export(tmp_path / "python.doc")


@pytest.mark.parametrize(
    ("call", "meant"),
    [
        (lambda study: Study(TOWN.sites, feature=["sqm"]), "features"),
        (lambda study: study.with_method("auto", positon=False), "position"),
        (lambda study: study.with_layer(TOWN.homes, shet="A"), "sheet"),
        (lambda study: study.with_market("people", raech=5), "reach"),
        (lambda study: study.with_settings(recipe={"radi": [5]}), "radii"),
        (lambda study: study.with_settings(target={"colunm": "sqm"}), "column"),
        (lambda study: study.shortlist(3, appart=5), "apart"),
        (lambda study: Recipe(share=False), "shares"),
        (lambda study: ranking_evidence(study.ranking, {"evidence_tp": 5}), "evidence_top"),
        (lambda study: ranking_evidence(study.ranking, {"truth": {"cuts": 5}}), "cut"),
    ],
)
def test_a_misspelt_setting_is_an_error(study, call, meant):
    with refused("unknown_setting", f'Did you mean "{meant}"'):
        call(study)


@pytest.mark.parametrize(
    ("call", "code"),
    [
        (lambda study: study.learn_from("revnue"), "unknown_column"),
        (lambda study: study.with_layer(TOWN.homes, sum=["peple"]), "unknown_column"),
        (lambda study: study.with_market("peple"), "unknown_column"),
        (lambda study: study.with_marks(["X"]), "unknown_ids"),
        (lambda study: study.shortlist("many"), "bad_setting"),
        (lambda study: study.shortlist(3, apart="5 minutes"), "not_a_length"),
        (lambda study: study.shortlist(3, where="rent"), "unreadable_condition"),
        (lambda study: Study(TOWN.sites).ranking, "no_marks"),
        (lambda study: Study([1, 2]), "not_a_table"),
    ],
)
def test_a_wrong_value_is_named(study, call, code):
    with refused(code):
        call(study)


def test_results_show_themselves_with_the_users_text_escaped(shops, clicks):
    shops.loc[:3, "name"] = "<script>"
    blank = Study(shops, name="<b>")
    study = blank.with_marks(**clicks)
    for result in (blank, study, study.sites, study.ranking, study.shortlist(3)):
        view = result._repr_html_()
        assert "&lt;script&gt;" in view and "<script>" not in view and "<b><b>" not in view
    assert rank_stability(study.ranking).table.index.equals(study.sites.ids)
    assert "AUROC" in study.evidence()._repr_html_()
