"""A table with the client's labels and units on its columns."""

from dataclasses import replace

from ordmetric_core.sites.columns import Column
from ordmetric_core.sites.table import Sites
from ordmetric_core.spec import Spec


def words_version(spec: Spec) -> object:
    delivery = spec.delivery
    return delivery.labels, delivery.units, sorted(_in_currency(spec)), delivery.currency


def with_words(sites: Sites, spec: Spec) -> Sites:
    delivery = spec.delivery
    units = dict.fromkeys(_in_currency(spec), delivery.currency) | delivery.units

    def worded(column: Column) -> Column:
        name = source = column.name
        if column.origin:  # A layer's feature has a heading that starts with its column's.
            starts = [
                it
                for it in (*delivery.labels, *units)
                if f"{name} ".startswith((f"{it} ", f"{it},"))
            ]
            source = max(starts, key=len, default=name)
        label = delivery.labels.get(source)
        return replace(
            column,
            label=label + name.removeprefix(source) if label else "",
            unit=units.get(source, ""),
        )

    columns = tuple(map(worded, sites.columns))
    is_plain = not any(it.label or it.unit for it in (*columns, *sites.columns))
    return sites if is_plain else replace(sites, columns=columns)


def _in_currency(spec: Spec) -> set[str]:
    if not spec.delivery.currency:
        return set()
    costs = (spec.costs.yearly, spec.costs.investment, spec.costs.closing) if spec.costs else ()
    return {it for it in (spec.target and spec.target.column, *costs) if isinstance(it, str)}
