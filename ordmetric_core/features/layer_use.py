"""What a project makes of a layer. Reading this needs no heavy library."""

from collections.abc import Iterable
from typing import Self

from ordmetric_core.reading.words import english_words
from ordmetric_core.spec_part import SpecPart

_SUMMED = {"population", "pop", "people", "residents", "jobs", "households", "employees", "workers"}
_AVERAGED = {"income", "inc", "median", "mean", "average", "avg", "density", "rate", "share", "per"}


class Layer(SpecPart):
    """
    Attributes
    ----------
    source, attachment : str
        The name of its file, and the key under which a project keeps its data.
    counts : bool
        Whether its points are counted by category.
    sums, means, values : tuple of str
        The columns that are added up in each catchment, averaged there, or read where a site lies.
        The first of `sums` weights the means.
    is_catchments : bool
        Whether its areas are the sites' own catchments.
    """

    name: str
    source: str = ""
    attachment: str = ""
    counts: bool = True
    sums: tuple[str, ...] = ()
    means: tuple[str, ...] = ()
    values: tuple[str, ...] = ()
    is_catchments: bool = False
    is_shown: bool = True

    @classmethod
    def guessed(cls, name: str, source: str, amounts: Iterable[str]) -> Self:
        words = {column: set(english_words(column)) for column in amounts}
        means = tuple(column for column in words if words[column] & _AVERAGED)
        sums = tuple(column for column in words if words[column] & _SUMMED and column not in means)
        return cls(name, source, counts=not sums, sums=sums[:3], means=means[:3])
