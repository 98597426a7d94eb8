import numpy as np
import pandas as pd
import pytest


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test touches the user's own projects."""
    folder = tmp_path / "home"
    monkeypatch.setenv("ORDMETRIC_HOME", str(folder))
    return folder


@pytest.fixture
def shops():
    """Sixty invented shops. S00 is the best and S59 the worst; `revenue` is the outcome."""
    random = np.random.default_rng(0)
    quality = np.linspace(2, -2, 60)

    def noisy(scale):
        return quality + random.normal(0, scale, 60)

    return pd.DataFrame(
        {
            "id": [f"S{number:02}" for number in range(60)],
            "name": [f"Shop {number}" for number in range(60)],
            "lat": random.uniform(52.3, 52.4, 60).round(5),
            "lon": random.uniform(4.8, 5.0, 60).round(5),
            "footfall": (5000 + 1500 * noisy(0.3)).round(),
            "vacancy": (10 - 3 * noisy(0.4)).round(2),
            "frontage": random.uniform(4, 20, 60).round(1),
            "view": np.array(["poor", "fair", "good"])[np.digitize(noisy(0.4), [-0.7, 0.7])],
            "parking": np.where(noisy(1.5) > 0, "yes", "no"),
            "format": random.choice(["mall", "street", "station"], 60),
            "revenue": (900 + 200 * noisy(0.2)).round(),
        }
    )


@pytest.fixture
def clicks():
    """Four good and four bad marks for `shops`."""
    return {"good": ["S00", "S01", "S02", "S03"], "bad": ["S56", "S57", "S58", "S59"]}
