import base64

import numpy as np
import pandas as pd

from ordmetric_core.reporting.figures.map_layer import site_arrays
from ordmetric_core.reporting.figures.palette import colour_by_rank
from ordmetric_core.sites.describing import describe_sites


def test_a_table_across_the_date_line_is_drawn_in_one_piece():
    table = pd.DataFrame({"lat": [-16.5, -16.9, None], "lon": [179.5, -179.75, 179.0]})
    arrays = site_arrays(describe_sites(table))
    offsets = np.frombuffer(base64.b64decode(arrays["offsets"]), "<f4").reshape(-1, 2)
    expected = [[-16.5, 179.5], [-16.9, 180.25], [np.nan, np.nan]]
    np.testing.assert_allclose(offsets + arrays["origin"], expected, atol=1e-6)


def test_bands_hold_the_shares_that_the_legend_states():
    colouring = colour_by_rank(np.arange(1, 101))
    stated = [int(label.split()[1].rstrip("%")) for label in colouring.labels]
    assert np.bincount(colouring.bands).tolist() == stated
