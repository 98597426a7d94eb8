import pytest

from ordmetric_core.errors import InputError
from ordmetric_core.sites.columns import Role
from ordmetric_core.sites.describing import describe_sites
from ordmetric_core.sites.revision import carry_over, changes_between


def revise(old, table):
    new = carry_over(old, describe_sites(table, id=False))
    return new, changes_between(old, new)


def test_roles_and_orders_carry_over_a_shuffle_and_respelt_headings(shops):
    old = describe_sites(shops).with_role("frontage", Role.IGNORED)
    old = old.with_levels("view", ["fair", "poor", "good"])
    new, changes = revise(old, shops[::-1].rename(columns=str.upper))
    assert new.columns == old.columns
    assert not any(vars(changes).values())


def test_every_kind_of_change_is_listed(shops):
    table = shops.drop(index=[3, 4], columns="frontage").assign(rent=shops.vacancy * 7.5)
    table.loc[[7, 8], "footfall"] = [1, float("nan")]
    table.loc[9, ["view", "parking"]] = ["excellent", "valet"]
    table.loc[59, "id"] = "new"
    new, changes = revise(describe_sites(shops), table)
    assert (changes.added, changes.removed) == (["new"], ["S03", "S04", "S59"])
    assert changes.changed_cells == {"footfall": 2, "view": 1, "parking": 1}
    assert [c.name for c in changes.added_columns + changes.dropped_columns] == ["rent", "frontage"]
    assert [(c.name, c.role) for c in changes.changed_roles] == [("parking", Role.NOMINAL)]
    assert changes.new_levels == {"view": ["excellent"], "parking": ["valet"]}
    assert new.column("view").levels == ("poor", "fair", "good", "excellent")
    assert not changes.unplaced


def test_a_new_level_of_unknown_rank_is_reported(shops):
    old = describe_sites(shops)
    changes = revise(old, shops.assign(view=["sea", *shops.view[1:]]))[1]
    assert changes.unplaced == {"view": ["sea"]}


def test_exchanged_coordinates_leave_the_sites_in_place(shops):
    old = describe_sites(shops)
    new = revise(old, shops.assign(lat=shops.lon, lon=shops.lat))[0]
    assert (new.positions == old.positions).all()


def test_tables_that_cannot_be_matched_are_refused(shops):
    old = describe_sites(shops)
    with pytest.raises(InputError) as refusal:
        revise(old, shops.drop(columns="id"))
    assert (refusal.value.code, refusal.value.message.column) == ("id_column_missing", "id")
    with pytest.raises(InputError) as refusal:
        revise(old, shops.assign(id=shops.id + "x"))
    assert refusal.value.code == "no_shared_ids"
    with pytest.raises(InputError) as refusal:
        revise(describe_sites(shops, id=False), shops)
    assert refusal.value.code == "no_id_column"


@pytest.mark.parametrize(
    ("known", "fresh", "role", "value"),
    [
        ([1, 2, 3, 4, 5], 6, Role.ORDINAL, 5),
        ([1, 2, 3, 4, 5], 8, Role.ORDINAL, 7),
        ([1, 2, 3, 4, 5], 0, Role.ORDINAL, 0),
        ([1, 2, 3, 4, 5], 12, Role.NUMERIC, 12),
        ([1, 2, 3, 4, 5], 2.5, Role.NUMERIC, 2.5),
        ([0, 1], 3, Role.ORDINAL, 3),
    ],
)
def test_a_new_number_keeps_its_distance_from_the_levels(shops, known, fresh, role, value):
    grade = known * (60 // len(known))
    table = shops.assign(grade=[fresh, *grade[1:]])
    new, changes = revise(describe_sites(shops.assign(grade=grade)), table)
    assert (new.column("grade").role, new.values("grade")[0]) == (role, value)
    assert new.column("grade") == describe_sites(table).column("grade") and not changes.unplaced
