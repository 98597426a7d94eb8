import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import rankdata

from ordmetric_core.errors import InputError
from ordmetric_core.features.encoding import MOST_CATEGORIES, Encoder
from ordmetric_core.sites.columns import Column, Role

NAN = np.nan


def numeric(*names):
    return tuple(Column(name, Role.NUMERIC) for name in names)


def learn(columns, values):
    values = np.asarray(values, dtype=float).reshape(-1, len(columns))
    encoder = Encoder(columns, values)
    return encoder, encode(encoder, values)


def encode(encoder, values):
    return encoder.encode(values, np.arange(2.0 * len(values)).reshape(-1, 2))


def test_numbers_become_centred_mid_ranks():
    values = np.random.default_rng(0).integers(0, 30, size=(200, 2))
    _, features = learn(numeric("rent", "size"), values)
    expected = ((rankdata(values, axis=0) - 0.5) / 200 - 0.5) * np.sqrt(12)
    assert_allclose(features.matrix, expected[:, features.sources], atol=1e-12)


def test_units_outliers_and_row_order_change_no_bit():
    values = np.random.default_rng(1).normal(size=(100, 2))
    _, original = learn(numeric("rent", "size"), values)
    changed = values * [10.764, 1e-9] + [32, 0]
    changed[changed[:, 0].argmax(), 0] = 1e300
    _, features = learn(numeric("rent", "size"), changed[::-1])
    assert_array_equal(features.matrix[::-1], original.matrix)


def test_unseen_values_are_interpolated_and_known_ones_repeat_exactly():
    encoder, known = learn(numeric("rent"), [10, 20, 40])
    low, middle, high = known.matrix[:, 0]
    unseen = encode(encoder, [[40], [10], [-5], [1e9], [25]]).matrix[:, 0]
    assert_array_equal(unseen[:4], [high, low, low, high])
    assert unseen[4] == pytest.approx(0.75 * middle + 0.25 * high)


def test_missing_cells_sit_at_the_mean_and_leave_the_others_alone():
    columns = (*numeric("rent"), Column("zone", Role.NOMINAL, ("a", "b")))
    complete = [[1, 0], [2, 1], [7, 1]]
    _, features = learn(columns, [*complete, [NAN, NAN], [np.inf, NAN]])
    assert_array_equal(features.matrix[:3], learn(columns, complete)[1].matrix)
    assert_array_equal(features.matrix[3:], 0)


def test_categories_are_equally_far_apart_whatever_their_order():
    _, features = learn((Column("zone", Role.NOMINAL, ("a", "b", "c")),), [0, 1, 2])
    _, reordered = learn((Column("zone", Role.NOMINAL, ("c", "a", "b")),), [1, 2, 0])
    assert_allclose(features.matrix, np.eye(3) - 1 / 3)
    assert_array_equal(reordered.matrix, features.matrix)


def test_a_column_of_many_categories_does_not_outweigh_a_number():
    zone = Column("zone", Role.NOMINAL, tuple(f"zone {number}" for number in range(50)))
    rows = np.arange(500)
    encoder, features = learn((*numeric("rent"), zone), np.column_stack([rows, rows % 50]))
    assert sorted(features.sources) == [0] + [1] * MOST_CATEGORIES
    rent_variance, zone_variance = np.bincount(features.sources, features.matrix.var(axis=0))
    assert 0.5 < zone_variance < rent_variance
    assert [(m.code, m.column) for m in encoder.messages] == [("categories_merged", "zone")]


def test_constant_and_empty_columns_are_left_out_and_named():
    encoder, features = learn(numeric("flat", "blank", "rent"), [[5, NAN, 1], [5, NAN, 2]])
    assert features.sources.tolist() == [2]
    assert features.values.shape == (2, 3)
    assert [(m.code, m.column) for m in encoder.messages] == [
        ("constant_feature", "flat"),
        ("constant_feature", "blank"),
    ]


def test_a_table_in_which_nothing_varies_is_refused():
    with pytest.raises(InputError) as refusal:
        learn(numeric("flat"), [5, 5, NAN])
    assert refusal.value.code == "no_varying_features"


def test_take_keeps_rows_together():
    _, features = learn(numeric("rent"), [10, 20, 40])
    taken = features.take([2, 0])
    assert taken.values.tolist() == [[40], [10]]
    assert taken.positions.tolist() == [[4, 5], [0, 1]]
    assert_array_equal(taken.matrix, features.matrix[[2, 0]])
    assert len(features.take([])) == 0
