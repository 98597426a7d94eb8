"""A table of figures joins its outlines on the areas' codes."""

from collections.abc import Iterator
from itertools import product

import pandas as pd

from ordmetric_core.errors import InputError
from ordmetric_core.features.figures import names_a_code, widened
from ordmetric_core.messages import Message
from ordmetric_core.reading.cells import texts_of
from ordmetric_core.reading.frames import unique_headings
from ordmetric_core.wording import counted, listed, quoted

# A column's heading, its cells, and the keys that are compared.
Key = tuple[str, pd.Index, pd.Index]
_MOST_KEYS = 30


def joined(outlines: pd.DataFrame, figures: pd.DataFrame) -> tuple[pd.DataFrame, list[Message]]:
    """The outlines' table with the figures' columns. A column that both have is the figures'."""
    ours = list(_keys(outlines))
    found = _best(ours, list(_keys(figures))) or _best(ours, list(_composed(figures)))
    if not found:
        raise InputError(
            "It has no positions, and none of its columns holds the codes of the outlines "
            "before it.",
            'Give both files the areas\' code, or give it columns named "lat" and "lon".',
            code="no_common_code",
        )
    (own, codes, keys), (their, their_codes, their_keys) = found
    is_once = ~figures.duplicated().to_numpy() & (their_keys != "")
    figures, rows, notices = widened(
        figures[is_once].reset_index(drop=True), pd.factorize(their_keys[is_once])[0]
    )
    their_codes, their_keys = their_codes[is_once][rows], their_keys[is_once][rows]
    is_used = their_keys.isin(keys)
    if (is_repeated := their_keys.duplicated() & is_used).any():
        fact = (
            f"{listed(map(quoted, their_codes[is_repeated].unique()))} come more than once in "
            f"{quoted(their)}, with other figures."
        )
        raise InputError(fact, "Keep one row for each area.", code="areas_repeated")
    places = their_keys[is_used].get_indexer(keys)
    added = figures[is_used].reset_index(drop=True).reindex(places).reset_index(drop=True)
    added = added.drop(columns=own, errors="ignore")
    table = pd.concat([outlines.drop(columns=added.columns, errors="ignore"), added], axis=1)
    table.columns = pd.Index(unique_headings(table.columns))
    fact = (
        f"Figures were joined to {counted((places >= 0).sum(), 'area')}, by {quoted(their)} and "
        f"{quoted(own)}."
    )
    notices.append(Message(fact, code="figures_joined", value=own))
    for lacking, noun, words in (
        (codes[places < 0], "area", "No figures were found for"),
        (their_codes[~is_used], "row", "No outline was found for"),
    ):
        if len(lacking):
            fact = (
                f"{words} {counted(len(lacking), noun)}: "
                f"{listed(map(quoted, lacking[:20]), len(lacking))}."
            )
            notices.append(Message(fact, code="figures_unmatched"))
    return table, notices


def _best(ours: list[Key], theirs: list[Key]) -> tuple[Key, Key] | None:
    """The pair with most areas in common.

    Rows' numbers agree in any two files, so they come last.
    """
    scored = []
    distinct = [[keys[keys != ""].unique() for _, _, keys in side] for side in (ours, theirs)]
    for (own, these), (their, those) in product(*map(zip, (ours, theirs), distinct)):
        common = int(these.isin(those).sum())
        if common >= max(min(len(these), len(those)) / 2, min(2, len(own[2]))):
            are_counters = _counts_rows(own[2]) and _counts_rows(their[2])
            if (
                not are_counters
                or own[0].lower() == their[0].lower()
                or _names_areas(own[0], their[0])
            ):
                scored.append(((common > 2 and not are_counters, common), (own, their)))
    return max(scored, key=lambda it: it[0])[1] if scored else None


def _names_areas(*names: str) -> bool:
    return not any(
        name.lower() in ("fid", "objectid", "feature_id", "oid") or name.startswith("Unnamed")
        for name in names
    )


def _counts_rows(keys: pd.Index) -> bool:
    numbers = pd.to_numeric(keys.to_series(), errors="coerce")
    return bool((numbers.diff().iloc[1:] == 1).all() and numbers.iloc[0] <= 1)


def _candidates(table: pd.DataFrame) -> list[str]:
    def may_be_code(name: str) -> bool:
        cells = table[name]
        return cells.dtype.kind != "f" or bool((cells.dropna() % 1 == 0).all())

    names = list(filter(may_be_code, table.columns))
    likely = sorted(
        names, key=lambda name: table[name].dtype.kind == "f" and not names_a_code(name)
    )
    return [name for name in names if name in likely[:_MOST_KEYS]]


def _keys(table: pd.DataFrame) -> Iterator[Key]:
    """Each column as it stands, and without a prefix such as 1400000US or DE. Zeros get lost."""
    for name in _candidates(table):
        texts = texts_of(table[name])
        plain = texts.str.casefold().str.replace(r"[\s.,_/'-]", "", regex=True)
        yield name, texts, _unpadded(plain)
        if plain.str.fullmatch(r".*[a-z][0-9]{3,}").mean() > 0.5:
            yield name, texts, _unpadded(plain.str.replace(r"^.*[^0-9]", "", regex=True))


def _unpadded(keys: pd.Index) -> pd.Index:
    return keys.str.replace(r"^0+(.)", r"\1", regex=True)


def _composed(table: pd.DataFrame) -> Iterator[Key]:
    """Codes that come in neighbouring columns, such as state, county and tract."""
    texts = {name: texts_of(table[name]) for name in _candidates(table)}
    names = [name for name, own in texts.items() if own.str.fullmatch("[0-9]{1,7}").all()]
    names = sorted(
        names, key=lambda name: not names_a_code(name) and texts[name].nunique() > len(table) / 2
    )[:6]
    names.sort(key=list(table.columns).index)
    for size, start in product((2, 3, 4), range(len(names))):
        if len(run := names[start : start + size]) < size:
            continue
        for extra in product(range(3), repeat=size - 1):
            codes = texts[run[0]]
            for name, more in zip(run[1:], extra, strict=True):
                codes = codes + texts[name].str.zfill(int(texts[name].str.len().max()) + more)
            yield " + ".join(run), codes, _unpadded(codes)
