"""What each level of each feature is worth, learned from a ranking's own examples."""

from ordmetric_core.ranking.steps.learning import ONE_SIDED, example_count, learn_steps
from ordmetric_core.ranking.steps.table import steps_table
from ordmetric_core.ranking.steps.worth import SURE, Steps

__all__ = ["ONE_SIDED", "SURE", "Steps", "example_count", "learn_steps", "steps_table"]
