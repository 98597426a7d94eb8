"""What a GIS file holds, whatever its format."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ordmetric_core.messages import Message


@dataclass
class Layer:
    attributes: pd.DataFrame
    shapes: NDArray[np.object_]
    crs: str | None = None
    notices: list[Message] = field(default_factory=list)
