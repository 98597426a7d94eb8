"""The ranking while all examples are good, or all bad, and there is nothing to tell apart."""

import numpy as np
from sklearn.metrics import pairwise_distances_chunked

from ordmetric_core.arrays import Floats
from ordmetric_core.features.encoding import Features
from ordmetric_core.messages import Message
from ordmetric_core.ranking.methods.base import Examples, Model


class Similarity(Model):
    """Likeness to the examples, from 0 to 1, negated if they are bad.

    It is the mean of two Gaussian similarities: to the nearest example, and to all of them.
    """

    def __init__(self, features: Features, examples: Examples) -> None:
        liked = len(examples.good) > 0
        self._sign = 1.0 if liked else -1.0
        self._examples = features.matrix[examples.good if liked else examples.bad]
        self._spread = 2 * float(features.matrix.var(axis=0).sum())
        lacking, how = "bad", "similarity to the good ones"
        if not liked:
            lacking, how = "good", "how unlike the bad ones they are"
        fact = f"There are no {lacking} marks, so sites are ranked by {how}."
        hint = f"Mark some {lacking} sites to learn which features matter."
        self.notices = (Message(fact, hint, code=f"no_{lacking}_marks"),)

    def score(self, features: Features) -> Floats:
        def likeness(distances: Floats, _start: int) -> Floats:
            near = np.exp(-(distances**2) / self._spread)
            return np.asarray(near.max(axis=1) + near.mean(axis=1)) / 2

        chunks = pairwise_distances_chunked(
            features.matrix, self._examples, reduce_func=likeness, working_memory=64
        )
        return self._sign * np.concatenate(list(chunks))
