import pytest

from ordmetric_core.sites.guessing import added_by_export


@pytest.mark.parametrize(
    ("own", "added"),
    [
        ("rank score pick", ""),
        ("rank score mark note", ""),
        ("similar_sites", ""),
        ("made_with rank score", ""),
        ("note", "rank score main_reasons ordmetric_note pick"),
        ("similar_sites size", "rank score rank_from rank_to made_with"),
        ("rank score", "ordmetric_rank ordmetric_score main_reasons"),
        ("size", "rank_from rank_to"),
    ],
)
def test_a_clients_own_columns_are_not_taken_for_ours(own, added):
    assert added_by_export(["id", *own.split(), *added.split()]) == added.split()
