"""The client's words, and what the deliverables show. Reading this needs no heavy library."""

from collections.abc import Collection

from pydantic import Field

from ordmetric_core.errors import InputError
from ordmetric_core.spec_part import Distinct, SpecPart
from ordmetric_core.wording import listed, quoted

SECTIONS = {
    "map": "The map",
    "money": "The sales and the money",
    "profiles": "A profile for each action",
    "why": "What matters",
    "sure": "How sure",
    "appendix": "The appendix",
}
PRIVATE = {
    "notes": "My notes",
    "results": "Other stores' results",
    "tiles": "The tile address, with any key in it",
}
STORE_SIZES = {"": "Alike", "result": "By result", "gap": "By the gap to their place"}


class Delivery(SpecPart):
    """
    Attributes
    ----------
    labels, units : dict
        By column. Those of a layer's column also hold for the features that are made from it.
    logo, template : str
        The names of attachments.
    include : tuple of str
        What is private, and goes to the client all the same.
    shade : str
        The layer's column that shades the maps' areas.
    """

    labels: dict[str, str] = Field(default_factory=dict)
    units: dict[str, str] = Field(default_factory=dict)
    currency: str = ""
    recommendation: str = ""
    logo: str = ""
    template: str = ""
    sections: Distinct[str] = tuple(SECTIONS)
    include: Distinct[str] = ()
    shade: str = ""
    size_stores: str = ""

    def model_post_init(self, _context: object) -> None:
        _check(self.sections, SECTIONS)
        _check(self.include, PRIVATE)
        _check([self.size_stores], STORE_SIZES)

    def includes(self, what: str) -> bool:
        return what in self.include

    def relabelled(self, text: str) -> str:
        """With labels in place of the headings that stand in quotes."""
        for name, label in self.labels.items():
            text = text.replace(quoted(name), quoted(label))
        return text


def _check(given: Collection[str], known: Collection[str]) -> None:
    for name in set(given) - set(known):
        hint = f"Choose among {listed(list(filter(None, known)))}."
        raise InputError(f"The deliverables have no {quoted(name)}.", hint, code="bad_setting")
