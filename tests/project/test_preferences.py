from concurrent.futures import ThreadPoolExecutor

from ordmetric_core.storage.preferences import Preferences
from tests.codes import refused


def test_a_bad_tile_address_is_refused_and_the_old_one_kept(tmp_path):
    mine = Preferences(tile_address="http://127.0.0.1/{z}/{x}/{y}.png")
    mine.save(tmp_path)
    with refused("bad_tile_address"):
        Preferences(tile_address="http://127.0.0.1/tiles").save(tmp_path)
    assert Preferences.load(tmp_path) == mine


def test_changes_at_the_same_moment_are_both_kept(tmp_path):
    def change(field, value):
        Preferences.change(tmp_path, **{field: value})

    with ThreadPoolExecutor(2) as tabs:
        for turn in range(20):
            wanted = {"show_tiles": turn % 2 == 1, "tile_credit": str(turn)}
            list(tabs.map(change, wanted, wanted.values()))
            assert Preferences.load(tmp_path) == Preferences(**wanted)


def test_a_damaged_file_turns_tiles_off(tmp_path):
    assert Preferences.load(tmp_path).show_tiles
    (tmp_path / "preferences.json").write_text("{")
    assert not Preferences.load(tmp_path).show_tiles
