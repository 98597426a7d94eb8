"""What only the user can tell about a table: whether levels have an order, and what is a leak."""

from ordmetric_core.messages import Message
from ordmetric_core.reading import headings
from ordmetric_core.sites.columns import Role
from ordmetric_core.sites.levels import off_scale
from ordmetric_core.sites.table import Sites

_SCALE_LENGTHS = range(3, 11)


def unordered_columns(sites: Sites) -> list[str]:
    """The columns with a few levels that may be a scale, but whose order is not known."""
    return [
        column.name
        for column in sites.feature_columns
        if column.role is Role.NOMINAL
        and len(column.levels) in _SCALE_LENGTHS
        and (off_scale(column.levels) or not headings.names_a_kind(column.name))
    ]


def outcome_copies(sites: Sites) -> list[Message]:
    """A warning for each feature whose values, whatever its name, give the outcome away."""
    return [message for message in sites.messages if message.code == "outcome_copy"]
