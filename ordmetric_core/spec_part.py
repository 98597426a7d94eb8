"""The base of the spec and of its parts: frozen, checked, and stored as JSON."""

from collections.abc import Collection, Iterable, Mapping
from contextvars import ContextVar
from difflib import get_close_matches
from typing import Annotated, Any, Self, TypeVar, dataclass_transform

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from ordmetric_core.errors import InputError
from ordmetric_core.wording import quoted

T = TypeVar("T")
# Each item once, in the order given.
Distinct = Annotated[tuple[T, ...], AfterValidator(lambda items: tuple(dict.fromkeys(items)))]

_IS_STORED = ContextVar("is stored", default=False)


@dataclass_transform(field_specifiers=(Field,))
class SpecPart(BaseModel):
    """An unknown key is a misspelling where a user gives it.

    In a stored part it comes from a later release, and is kept through every change.
    """

    model_config = ConfigDict(frozen=True, extra="allow", defer_build=True)

    def __init__(self, /, *values: Any, **named: Any) -> None:
        fields = type(self).model_fields
        if not _IS_STORED.get():
            check_names(named, fields)
        try:
            super().__init__(**dict(zip(list(fields)[: len(values)], values, strict=True)), **named)
        except ValidationError as error:
            raise _explained(error) from None

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> Self:
        token = _IS_STORED.set(True)
        try:
            return cls(**stored)
        finally:
            _IS_STORED.reset(token)

    def to_stored(self) -> dict[str, Any]:
        return self.model_dump(mode="json")

    def changed(self, **changes: Any) -> Self:
        """A checked copy. A dict that is given for a part changes only the fields that it names."""
        values = {name: getattr(self, name) for name in type(self).model_fields}
        for name, change in changes.items():
            is_partial = isinstance(values.get(name), SpecPart) and isinstance(change, Mapping)
            values[name] = values[name].changed(**change) if is_partial else change
        return type(self)(**values).model_copy(update=self.model_extra)


def check_names(given: Iterable[str], known: Collection[str]) -> None:
    for name in given:
        if name not in known:
            near = get_close_matches(str(name), known, n=1)
            hint = f"Did you mean {quoted(near[0])}?" if near else f"Use {', '.join(known)}."
            raise InputError(f"There is no setting {quoted(name)}.", hint, code="unknown_setting")


def _explained(error: ValidationError) -> InputError:
    first = error.errors()[0]
    if isinstance(cause := first.get("ctx", {}).get("error"), InputError):
        return cause
    name = quoted(first["loc"][0])
    if first["type"] == "missing":
        return InputError(f"The setting {name} is missing.", "Give it.", code="bad_setting")
    fact = f"The setting {name} cannot be {quoted(first['input'])}."
    return InputError(fact, f"{first['msg']}.", code="bad_setting")
