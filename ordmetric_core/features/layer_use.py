"""What a project makes of a layer. Reading this needs no heavy library."""

from collections.abc import Iterable
from typing import Self

from ordmetric_core.reading.words import english_words, mentions
from ordmetric_core.spec_part import SpecPart

_SUMMED = {"population", "pop", "people", "residents", "jobs", "households", "employees", "workers"}
_AVERAGED = {"income", "inc", "median", "mean", "average", "avg", "density", "rate", "share", "per"}


def is_balance(heading: str) -> bool:
    return mentions(heading, "hints", "balance")


def counts_people(heading: str) -> bool:
    words = set(english_words(heading))
    return bool(words & _SUMMED) and not words & _AVERAGED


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
    is_register : bool
        Whether it is a table of postcodes or places, by which sites are placed.
    """

    name: str
    source: str = ""
    attachment: str = ""
    counts: bool = True
    sums: tuple[str, ...] = ()
    means: tuple[str, ...] = ()
    values: tuple[str, ...] = ()
    is_catchments: bool = False
    is_register: bool = False
    is_shown: bool = True

    @property
    def columns(self) -> tuple[str, ...]:
        return (*self.sums, *self.means, *self.values)

    def after(self, outlines: "Layer") -> "Layer":
        """The layer of outlines that this one's figures have joined, with the uses of both."""
        uses = {
            use: tuple(dict.fromkeys((*getattr(outlines, use), *getattr(self, use))))
            for use in ("sums", "means", "values")
        }
        return outlines.changed(source=f"{outlines.source} and {self.source}", **uses)

    @classmethod
    def register(cls, source: str) -> Self:
        return cls("Postcodes and places", source, counts=False, is_register=True, is_shown=False)

    @classmethod
    def guessed(cls, name: str, source: str, amounts: Iterable[str]) -> Self:
        names = list(amounts)
        means = tuple(column for column in names if _AVERAGED.intersection(english_words(column)))
        sums = tuple(filter(counts_people, names))
        return cls(name, source, counts=not sums, sums=sums[:3], means=means[:3])
