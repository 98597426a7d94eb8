"""Names for the kinds of array that the whole package passes around."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
# Row numbers of a table, from 0.
Rows = NDArray[np.intp]
Mask = NDArray[np.bool_]
