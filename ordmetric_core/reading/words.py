"""The words of other languages, from ``assets/words.toml``."""

import re
import tomllib
import unicodedata
from functools import cache, lru_cache

from ordmetric_core.resources import ASSETS

_FILE = tomllib.loads((ASSETS / "words.toml").read_text(encoding="utf-8"))
# Thai and the scripts of East Asia, which come after it, put no space between words.
_FIRST_UNSPACED = "\u0e00"


def spellings(section: str, key: str) -> list[str]:
    return [word.replace("_", " ") for word in _FILE[section][key].split()]


def by_key(section: str) -> dict[str, str]:
    return {word: key for key in _FILE[section] for word in spellings(section, key)}


def by_worth(section: str) -> dict[str, float]:
    return {word: float(key) for word, key in by_key(section).items()}


def words_of(heading: str) -> list[str]:
    """The heading's words in lower case, with no accents: "SalePrice (€)" gives sale, price."""
    text = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", _unaccented(heading).replace("#", " number "))
    return re.findall(r"[^\W_]+", text.lower())


@lru_cache(maxsize=2**14)
def english_words(heading: str) -> tuple[str, ...]:
    """The heading's words, with those that the file knows put into English.

    >>> english_words("Código Postal"), english_words("Jahresumsatz 2024")
    (('postcode',), ('sales', '2024'))
    """
    pattern, meanings = _dictionary()
    text = " ".join(words_of(heading))
    return tuple(pattern.sub(lambda found: f" {meanings[found.lastindex or 0]} ", text).split())


def mentions(text: str, section: str, key: str) -> bool:
    return bool(_pattern(section, key).search(" ".join(words_of(text))))


def starts_with(text: str, section: str, key: str) -> bool:
    return bool(_pattern(section, key).match(" ".join(words_of(text))))


def _unaccented(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))


def _expression(word: str) -> str:
    plain = _unaccented(word).lower().replace("*", r"[^\W\d]*")
    return plain if max(plain) >= _FIRST_UNSPACED else rf"\b{plain}(?![^\W\d])"


@cache
def _pattern(section: str, key: str) -> re.Pattern[str]:
    return re.compile("|".join(map(_expression, spellings(section, key))))


@cache
def _dictionary() -> tuple[re.Pattern[str], list[str]]:
    """A group for each word, the longest first, and each group's meaning."""
    pairs = [(word, key) for key in _FILE["headings"] for word in spellings("headings", key)]
    pairs.sort(key=lambda pair: -len(pair[0]))
    pattern = "|".join(f"({_expression(word)})" for word, _ in pairs)
    return re.compile(pattern), ["", *(key for _, key in pairs)]
