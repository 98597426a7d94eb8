"""A model as it is sent to a cluster: without the table and the results that it came from."""

import io
import pickle
from dataclasses import dataclass
from functools import cached_property
from types import SimpleNamespace
from typing import Any

import numpy as np

from ordmetric_core.arrays import Floats
from ordmetric_core.features.encoding import Features
from ordmetric_core.learners.outcome_scale import ClassScale, NumberScale
from ordmetric_core.ranking.cohorts import Cohorts
from ordmetric_core.ranking.methods.auto.table_rows import TableRows
from ordmetric_core.ranking.methods.base import Model
from ordmetric_core.ranking.prepared import PreparedSites
from ordmetric_core.ranking.target import Target
from ordmetric_core.sites.table import Sites

_PRIVATE = (Sites, PreparedSites, Target, NumberScale, ClassScale, Cohorts)


@dataclass(frozen=True)
class SlimModel:
    """It scores encoded rows. A kernel's landmarks, and the encoder's scales, are part of it."""

    content: bytes

    @classmethod
    def of(cls, model: Model) -> "SlimModel":
        from cloudpickle import Pickler

        class Slimming(Pickler):
            def reducer_override(self, part: Any) -> Any:
                if isinstance(part, _PRIVATE):
                    return type(None), ()
                if isinstance(part, TableRows):
                    return SimpleNamespace, (), {"design": part.design}
                if isinstance(part, Features) and len(part):
                    return part.take(np.arange(0)).__reduce_ex__(pickle.HIGHEST_PROTOCOL)
                return super().reducer_override(part)

        Slimming(file := io.BytesIO()).dump(model)
        return cls(file.getvalue())

    @cached_property
    def _model(self) -> Any:
        return pickle.loads(self.content)

    def __call__(self, features: Features) -> Floats:
        return np.asarray(self._model.score(features))
