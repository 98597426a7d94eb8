"""An invented client's folder: a workbook of three sheets, and census areas."""

import io
import json

import numpy as np
import pandas as pd
import shapely


def client_folder(n_candidates=400):
    """Sales follow the floor area and the people nearby."""
    random = np.random.default_rng(0)

    def people(lat, lon):
        return 500 + 4000 * np.exp(-((lat - 52.35) ** 2 + (lon - 4.9) ** 2 / 3) / 0.001)

    def sites(count):
        lat, lon = (
            random.uniform(52.31, 52.39, count).round(5),
            random.uniform(4.82, 4.98, count).round(5),
        )
        return pd.DataFrame(
            {"Latitude": lat, "Longitude": lon, "Floor area": random.integers(20, 99, count) * 10}
        )

    stores, candidates, rivals = sites(35), sites(n_candidates), sites(40)
    sales = stores["Floor area"] ** 0.5 * people(stores["Latitude"], stores["Longitude"]) * 40
    stores.insert(0, "Store No", [f"S{row:02}" for row in range(35)])
    stores["Revenue"] = (sales * random.lognormal(0, 0.1, 35)).round(-3)
    candidates.insert(0, "Site ID", [f"C{row:03}" for row in range(n_candidates)])
    with pd.ExcelWriter(workbook := io.BytesIO()) as writer:
        for name, table in (
            ("Stores", stores),
            ("Candidates", candidates),
            ("Competitors", rivals),
        ):
            table.to_excel(writer, sheet_name=name, index=False)
    features = [
        {
            "type": "Feature",
            "geometry": shapely.box(lon, lat, lon + 0.01, lat + 0.005).__geo_interface__,
            "properties": {
                "population": round(people(lat, lon)),
                "median_income": int(random.integers(20, 60)) * 1000,
            },
        }
        for lat in np.arange(52.3, 52.4, 0.005)
        for lon in np.arange(4.8, 5.0, 0.01)
    ]
    return workbook.getvalue(), json.dumps(
        {"type": "FeatureCollection", "features": features}
    ).encode()
