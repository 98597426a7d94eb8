"""Whole towns are held out, to see whether a ranking travels."""

import numpy as np
import pandas as pd
import pytest

from ordmetric_core import Study


def town(number, slope, count=25):
    random = np.random.default_rng(number)
    footfall = random.normal(0, 1, count)
    return pd.DataFrame(
        {
            "id": [f"T{number}-{it}" for it in range(count)],
            "lat": random.normal(50 + number, 0.02, count).round(5),
            "lon": random.normal(8, 0.02, count).round(5),
            "footfall": (5000 + 1000 * footfall).round(),
            "frontage": random.uniform(4, 20, count).round(1),
            "revenue": (1e5 * np.exp(slope * footfall + random.normal(0, 0.15, count))).round(),
        }
    )


@pytest.mark.parametrize(
    ("slopes", "travels"), [((0.4, 0.4, 0.4, 0.4), True), ((0.4, -0.4, 0.4, -0.4), False)]
)
def test_the_verdict_says_whether_it_travels(slopes, travels):
    stores = pd.concat([town(*pair) for pair in enumerate(slopes)], ignore_index=True)
    offers = town(6, 0.4).drop(columns="revenue")
    study = Study(stores).learn_from("revenue").with_city(offers)
    assert len(study.sites) == 125
    assert any("does not travel" in notice for notice in study.notices) is not travels
    assert "4 towns" in study.towns()[1].fact
    if travels:
        best = study.shortlist(1).table.index[0]
        assert offers.set_index("id")["footfall"].rank(ascending=False)[best] <= 3


def test_the_new_citys_layer_extends_the_old_one():
    def homes(sites):
        return sites[["lat", "lon"]].assign(people=100)

    stores = pd.concat([town(0, 0.4), town(1, 0.4)], ignore_index=True)
    offers = town(6, 0.4).drop(columns="revenue")
    before = Study(stores).learn_from("revenue").with_layer(homes(stores), sum=["people"])
    after = before.with_city(offers, [homes(offers[:10]), homes(offers[10:])])
    (feature,) = after.sites.derived
    people = after.sites.values(feature)
    assert len(after.spec.layers) == 1 and (people[50:] >= 100).all()
    assert people[:50].tolist() == before.sites.values(feature).tolist()
