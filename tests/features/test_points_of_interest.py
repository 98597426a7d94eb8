import numpy as np
import osmium
import pandas as pd
import pytest
import shapely
from osmium.osm.mutable import Node, Relation, Way

from ordmetric_core.errors import InputError, OpenQuestionError
from ordmetric_core.features.points_of_interest import PointsOfInterest, read_points
from ordmetric_core.geo.earth import box_around, outside


@pytest.fixture
def extract(tmp_path):
    path = tmp_path / "town.osm.pbf"
    tagged = {
        "Cafe": {"amenity": "cafe", "shop": "bakery"},
        "Empty": {"shop": "vacant"},
        "Not a shop": {"shop": "no"},
        "Bench": {"amenity": "bench"},
        "Pub": {"amenity": "stage; pub"},
    }
    with osmium.SimpleWriter(path) as file:
        for number, (name, tags) in enumerate(tagged.items(), 1):
            file.add_node(Node(id=number, location=(25, 60), tags=tags | {"name": name}))
        for first, size in ((10, 0.01), (20, 0.005)):
            for step, (x, y) in enumerate([(-1, -1), (1, -1), (1, 1), (-1, 1)]):
                file.add_node(Node(id=first + step, location=(25 + x * size, 60 + y * size)))
        file.add_way(Way(id=1, nodes=[10, 11, 12, 13, 10]))
        file.add_way(Way(id=2, nodes=[20, 21, 22, 23, 20], tags={"shop": "mall", "name": "Mall"}))
        file.add_way(Way(id=3, nodes=[10, 11, 99, 10], tags={"amenity": "school", "name": "Cut"}))
        file.add_way(Way(id=4, nodes=[10, 11], tags={"shop": "kiosk", "name": "Line"}))
        park = {"type": "multipolygon", "leisure": "park", "name": "Park"}
        file.add_relation(Relation(id=1, members=[("w", 1, "outer"), ("w", 2, "inner")], tags=park))
        file.add_relation(Relation(id=2, members=[("w", 98, "outer")], tags=park))
    return path


def test_each_object_of_an_extract_counts_once(extract):
    points = read_points(extract)
    assert sorted(zip(points.names, points.categories, strict=True)) == [
        ("Cafe", "food and drink"),
        ("Cut", "social services"),
        ("Mall", "commerce"),
        ("Park", "environment"),
        ("Pub", "food and drink"),
    ]
    assert set(points.names[~shapely.is_missing(points.outlines)]) == {"Mall", "Park"}
    park = list(points.names).index("Park")
    assert shapely.contains_xy(points.outlines[park], *points.positions[park, ::-1])
    assert not shapely.contains_xy(points.outlines[park], 25, 60)
    assert [m.code for m in points.messages] == ["broken_outlines", "objects_left_out"]
    assert "1 area" in points.notices[0]
    assert "1 object" in points.notices[1]


def test_points_survive_saving(extract):
    points = read_points(extract.read_bytes())
    saved = PointsOfInterest.from_bytes(points.to_bytes())
    for field in ("positions", "categories", "names", "outlines", "messages", "bounds"):
        np.testing.assert_array_equal(getattr(saved, field), getattr(points, field))
    with pytest.raises(InputError) as refusal:
        PointsOfInterest.from_bytes(points.to_bytes()[:-20])
    assert refusal.value.code == "damaged_points"


def test_the_first_matching_row_of_a_tag_table_wins(extract, tmp_path):
    table = tmp_path / "tags.csv"
    table.write_text("Key,Value,Group\nshop,mall,\nshop,*,Shops\namenity,cafe,Cafes\n")
    points = read_points(extract, groups=table)
    assert list(points.names) == ["Cafe", "Empty"]
    assert set(points.categories) == {"shops"}


@pytest.mark.parametrize(
    ("columns", "code"),
    [
        ({"key": ["shop"], "value": ["*"]}, "tag_columns_missing"),
        ({"key": ["shop"], "value": [None], "group": ["a"]}, "tag_row_incomplete"),
        ({"key": ["shop"], "value": ["*"], "group": [None]}, "bad_group_count"),
        ({"key": [], "value": [], "group": []}, "bad_group_count"),
        ({"key": ["craft"], "value": ["*"], "group": ["a"]}, "no_tagged_objects"),
    ],
)
def test_a_bad_tag_table_is_explained(extract, columns, code):
    with pytest.raises(InputError) as refusal:
        read_points(extract, groups=pd.DataFrame(columns))
    assert refusal.value.code == code


@pytest.mark.parametrize("kept", [5, 30, -10])
def test_a_cut_extract_is_refused(extract, kept):
    with pytest.raises(InputError) as refusal:
        read_points(extract.read_bytes()[:kept], "town.osm.pbf")
    assert refusal.value.code == "damaged_file"


def test_categories_ignore_case_and_spacing():
    rows = "60.1,25,Bus_Stop\n60.2,25, bus  stop\n60.3,25,\n,,Bank\n"
    points = read_points(f"lat,lon,POI type\n{rows}".encode())
    assert list(points.categories) == ["bus stop", "bus stop", "uncategorised"]
    assert "points_without_position" in [message.code for message in points.messages]


def test_an_unclear_category_column_is_asked_for():
    table = b"lat,lon,brand,town\n60.1,25,A,X\n60.2,25,B,X\n"
    with pytest.raises(OpenQuestionError) as question:
        read_points(table)
    assert question.value.argument == "category"
    answers = [read_points(table, category=c) for c in question.value.choices.values()]
    assert [set(points.categories) for points in answers] == [{"a", "b"}, {"x"}, {"points"}]
    assert set(read_points(b"lat,lon,size\n60.1,25,3\n60.2,25,4\n").categories) == {"points"}


def test_unusable_tables_are_explained(tmp_path):
    many = "lat,lon,category\n" + "".join(f"60.1,25.1,kind {n}\n" for n in range(51))
    with pytest.raises(InputError, match="51") as refusal:
        read_points(many.encode())
    assert refusal.value.code == "too_many_categories"
    with pytest.raises(InputError) as refusal:
        read_points(b"category,size\nbank,1\nbar,2\n")
    assert refusal.value.code == "no_positions"
    with pytest.raises(InputError) as refusal:
        read_points(tmp_path / "absent.osm.pbf")
    assert refusal.value.code == "no_such_file"


def test_bounds_cross_the_date_line_and_ignore_strays():
    box = box_around(np.array([(-17, 179.9), (-17.1, -179.9)] * 10 + [(48, 2)]))
    assert box == (-17.1, 179.9, -17, -179.9)
    sites = np.array([(-17.05, 180), (-17.05, -179.95), (-17.05, 179), (-18, 180), (np.nan, 0)])
    assert outside(sites, box).tolist() == [False, False, True, True, False]
