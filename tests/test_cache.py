import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from ordmetric_core.cache import Cache


def test_a_cache_works_once_for_all_who_ask_and_keeps_the_latest():
    cache, made = Cache(), []

    def ask(version):
        def make():
            threading.Event().wait(0.02)
            made.append(version)
            return 1 / version

        return cache.get("halves", ("table", version), make)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(ask, [1] * 4)) == [1] * 4
    assert [ask(version) for version in (2, 1, 4, 1, 2)] == [0.5, 1, 0.25, 1, 0.5]
    assert made == [1, 2, 4, 2]
    for _ in range(2):
        with pytest.raises(ZeroDivisionError):
            ask(0)
    assert made[4:] == [0, 0]


def test_kinds_do_not_push_one_another_out_and_go_with_their_table():
    cache = Cache()
    for kind, table in (("a", "old"), ("b", "old"), ("c", "new"), ("d", None)):
        cache.get(kind, (table, 1), lambda: "first", most=1)
    assert cache.get("a", ("old", 1), lambda: "again") == "first"
    assert cache.keep_only(["new"]) == 2
    asked = (("a", "old"), ("c", "new"), ("d", None))
    found = [cache.get(kind, (table, 1), lambda: "again") for kind, table in asked]
    assert found == ["again", "first", "first"]
