"""Layers as they really come give the totals of a clean one, or say why they cannot."""

import numpy as np
import pandas as pd
import pyproj
import pytest
import shapely
from numpy.testing import assert_allclose

from ordmetric_core import Recipe, Study
from ordmetric_core.cli import main
from ordmetric_core.features.layer_reading import read_layer
from ordmetric_core.features.layer_use import Layer
from ordmetric_core.features.surroundings import Surroundings
from tests.codes import codes, refused
from tests.features.test_areas import blocks, geojson
from tests.towns import at, write_town

SITES = pd.DataFrame([at(3, 3), at(5, 6), at(7.5, 4)], columns=["lat", "lon"]).assign(id=[*"ABC"])
PEOPLE = np.random.default_rng(0).integers(1000, 9000, 25).tolist()
TRACTS = [
    (blocks(north, east, north + 2, east + 2), {"GEOID": f"0600{n:03}", "population": PEOPLE[n]})
    for n, (north, east) in enumerate(2 * np.mgrid[:5, :5].reshape(2, -1).T)
]
OUTLINES = geojson([(shape, {"GEOID": own["GEOID"]}) for shape, own in TRACTS])


def study_with(*sources, column="population"):
    study = Study(SITES).with_settings(recipe=Recipe((300,), False))
    for source in sources[:-1]:
        study = study.with_layer(source)
    return study.with_layer(sources[-1], sum=[column])


def people(*sources, column="population"):
    return study_with(*sources, column=column).sites.values(f"{column} within 300 m")


@pytest.fixture(scope="module")
def clean():
    return people(geojson(TRACTS))


def halves(shape):
    west, south, east, north = shape.bounds
    middle = (west + east) / 2
    return shapely.box(west, south, middle, north), shapely.box(middle, south, east, north)


def csv(**columns):
    return pd.DataFrame(columns).to_csv(index=False).encode()


@pytest.mark.parametrize(
    ("code", "rows"),
    [
        ("areas_repeated", [*TRACTS, TRACTS[6], TRACTS[12]]),
        (
            "areas_nested",
            [(blocks(0, 0, 10, 10), {"GEOID": "06", "population": sum(PEOPLE)}), *TRACTS],
        ),
        (
            "areas_in_pieces",
            [*TRACTS[:6], *((it, TRACTS[6][1]) for it in halves(TRACTS[6][0])), *TRACTS[7:]],
        ),
    ],
)
def test_everybody_counts_once(clean, code, rows):
    study = study_with(geojson(rows))
    assert_allclose(study.sites.values("population within 300 m"), clean, rtol=0.002)
    assert code in codes(study.messages)


def test_areas_that_overlap_in_no_known_way_are_refused():
    with refused("areas_overlap"):
        people(geojson([*TRACTS, (blocks(3, 3, 6, 6), {"GEOID": "x", "population": 777})]))


def test_long_form_gets_a_column_for_each_year(clean):
    rows = [
        (shape, own | {"year": year, "population": own["population"] * times})
        for year, times in ((2010, 3), (2020, 1))
        for shape, own in TRACTS
    ]
    assert_allclose(people(geojson(rows), column="population 2020"), clean)
    with pytest.raises(ValueError, match="population 2020"):
        people(geojson(rows))


@pytest.mark.parametrize("code", [-1, -666666666, None, "X"])
def test_a_code_is_not_added_up_and_a_gap_is_no_silent_zero(code):
    def with_cell(cell):
        return geojson(
            [*TRACTS[:6], (TRACTS[6][0], TRACTS[6][1] | {"population": cell}), *TRACTS[7:]]
        )

    study, without = study_with(with_cell(code)), people(with_cell(0))
    found = study.sites.values("population within 300 m")
    assert not (found < without - 1).any() and not (found > without + 9000).any()
    assert any("population" in it for it in study.notices)


@pytest.mark.parametrize(
    "spelt",
    [str, int, "1400000US{}".format],
    ids=["same", "lost zeros", "prefix"],
)
def test_figures_join_their_outlines(clean, spelt):
    ids = [spelt(own["GEOID"]) for _, own in TRACTS]
    figures = csv(code=ids[::-1], population=[f"{it:,}" for it in PEOPLE[::-1]])
    assert_allclose(people(OUTLINES, figures), clean)


def test_what_does_not_match_is_listed_and_the_command_gives_the_same(clean, tmp_path, capsys):
    ids = [own["GEOID"] for _, own in TRACTS]
    figures = csv(GEOID=[*ids[:-1], "0699999"], population=PEOPLE)
    notices = " ".join(study_with(OUTLINES, figures).notices)
    assert ids[-1] in notices and "699999" in notices
    with refused("no_common_code"):
        people(OUTLINES, csv(GEOID=["a", "b", "c"], population=[1, 2, 3]))

    (tmp_path / "t.geojson").write_bytes(OUTLINES)
    SITES.to_csv(tmp_path / "s.csv", index=False)
    with pd.ExcelWriter(tmp_path / "f.xlsx") as book:
        for sheet, times in (("2010", 2), ("2020", 1)):
            table = pd.DataFrame({"GEOID": ids, "population": np.array(PEOPLE) * times})
            table.to_excel(book, sheet_name=sheet, index=False)
    words = "enrich {0}/s.csv --areas {0}/t.geojson --areas {0}/f.xlsx --sum population"
    words += " --radius 300 --out {0}/o.csv"
    assert main(words.format(tmp_path).split()) == 2
    assert "--areas-sheet" in capsys.readouterr().err
    assert main([*words.format(tmp_path).split(), "--areas-sheet", "2020"]) == 0
    assert_allclose(pd.read_csv(tmp_path / "o.csv")["population within 300 m"], clean, rtol=1e-3)


def test_a_grid_counts_as_cells_by_its_codes_or_its_centres():
    east, north = np.mgrid[4_321_000:4_330_000:1000, 3_210_000:3_219_000:1000].reshape(2, -1)
    site = [pyproj.Transformer.from_crs(3035, 4326).transform(3_214_050, 4_325_020)]
    ids = [f"CRS3035RES1000mN{y}E{x}" for x, y in zip(east, north, strict=True)]
    for data, choices in (
        (csv(GRD_ID=ids, population=1000), {}),
        (csv(GRD_ID=[f"1kmN{it[-15:-11]}E{it[-7:-3]}" for it in ids], population=1000), {}),
        (csv(x=east + 500, y=north + 500, population=1000), {"crs": "EPSG:3035"}),
    ):
        layers = [
            (Layer("grid", sums=("population",), counts=False), read_layer(data, "g.csv", choices))
        ]
        found = Surroundings(layers, Recipe((400,), False)).features(site)
        assert_allclose(found["population within 400 m"], 160 * np.pi, rtol=0.005)


def test_a_site_takes_its_areas_category_and_so_do_new_ones():
    zones = geojson(
        [(blocks(0, 0, 4, 10), {"zone": "old town"}), (blocks(4, 0, 10, 10), {"zone": "port"})]
    )
    study = Study(SITES).with_layer(zones, value=["zone"])
    assert study.sites.frame["zone of its area"].tolist() == ["old town", "port", "port"]
    new = pd.DataFrame([at(1, 1)], columns=["lat", "lon"])
    scored = study.with_marks(good=["A"], bad=["B"]).score(new)
    assert scored["zone of its area"].tolist() == ["old town"]


@pytest.mark.parametrize("named", [True, False])
def test_isochrones_in_bands_are_joined(named):
    inner, outer = blocks(2, 2, 4, 4), blocks(0, 0, 6, 6)
    bands = [(inner, {"minutes": 5}), (outer - inner, {"minutes": 10})]
    bands = [
        (shape, own | ({"Name": f"A : 0 - {own['minutes']}"} if named else {}))
        for shape, own in bands
    ]
    layers = [
        (Layer("census", sums=("population",)), read_layer(geojson(TRACTS), "c")),
        (Layer("zones", is_catchments=True), read_layer(geojson(bands), "i")),
    ]
    sites = Study(SITES[:1]).sites
    found = Surroundings(layers, Recipe(square_km=False), sites).enrich(sites)
    assert_allclose(
        found.values("population in zones"), np.reshape(PEOPLE, (5, 5))[:3, :3].sum(), rtol=1e-3
    )


@pytest.mark.parametrize("seed", range(4))
def test_far_areas_a_split_and_the_order_of_rows_change_no_catchment(seed, tmp_path):
    random = np.random.default_rng(seed)
    streets = (
        Layer("streets", counts=False),
        read_layer(write_town(tmp_path / "t.osm.pbf").read_bytes(), "t"),
    )
    sites = [at(*it) for it in random.uniform(1, 9, (12, 2))]
    recipe = Recipe((random.integers(100, 500).item(),), walks=(random.integers(3, 8).item(),))

    def catchments(rows):
        census = Layer("census", sums=("population",)), read_layer(geojson(rows), "c")
        return Surroundings([census, streets], recipe).features(sites).to_numpy()

    whole = [(shape, {"population": own["population"]}) for shape, own in TRACTS]
    far = [
        (
            blocks(900 + 9 * (n // 50), 9 * (n % 50), 909 + 9 * (n // 50), 9 + 9 * (n % 50)),
            {"population": n},
        )
        for n in range(2500)
    ]
    shape, own = whole[cut := random.integers(25)]
    split = [
        *whole[:cut],
        *whole[cut + 1 :],
        *((it, {"population": own["population"] / 2}) for it in halves(shape)),
    ]
    usual = catchments(whole)
    assert usual.shape == (12, 3) and (usual > 0).all()
    for rows in ([*far, *whole], split, [whole[row] for row in random.permutation(25)]):
        assert_allclose(catchments(rows), usual, rtol=0.01)
