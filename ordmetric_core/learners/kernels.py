"""Kernels, and the feature maps whose inner products reproduce them."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import pdist

from ordmetric_core.arrays import Floats

KERNELS = ("rbf", "linear", "polynomial")

# Below this share of the largest eigenvalue, a direction of the kernel matrix is rounding noise.
_EIGENVALUE_FLOOR = 1e-10
DISTANCE_SAMPLE = 500


@dataclass(frozen=True, eq=False)
class Kernel:
    """A kernel against fixed landmarks, for points in units of the typical distance."""

    name: str
    landmarks: Floats
    width: float
    degree: int

    def __call__(self, points: Floats) -> Floats:
        """The kernel's values, (n_points, n_landmarks); for "linear", the points themselves."""
        if self.name == "linear":
            return points
        values = points @ self.landmarks.T
        if self.name == "polynomial":
            return (1 + values) ** self.degree
        values *= 2
        values -= np.square(points).sum(axis=1)[:, None]
        values -= np.square(self.landmarks).sum(axis=1)
        np.minimum(values, 0, out=values)
        values /= self.width**2
        return np.exp(values, out=values)

    def feature_map(self) -> Floats:
        """The matrix that turns this kernel's values into features (the Nyström map).

        Inner products of the features equal the kernel wherever one of the points is a landmark.
        """
        if self.name == "linear":
            return np.eye(self.landmarks.shape[1])
        gram = self(self.landmarks)
        # A unit diagonal keeps one far landmark from pushing all the others under the floor.
        lengths = np.sqrt(np.maximum(np.diag(gram), 1.0))
        eigenvalues, eigenvectors = np.linalg.eigh(gram / np.outer(lengths, lengths))
        kept = eigenvalues > _EIGENVALUE_FLOOR * eigenvalues[-1]
        return eigenvectors[:, kept] / np.sqrt(eigenvalues[kept]) / lengths[:, None]


def typical_distance(points: Floats) -> float:
    """The median distance among the first few hundred of some distinct points; 1 if none."""
    distances = pdist(points[:DISTANCE_SAMPLE])
    distances = distances[distances > 0]
    return float(np.median(distances)) if len(distances) else 1.0
