import pandas as pd
import pytest

from ordmetric_core.history.layout import find_layout
from ordmetric_core.history.periods import read_periods
from ordmetric_core.history.reading import read_trading
from ordmetric_core.study.histories import history_layout, read_history
from tests.codes import codes, refused

MONTHS = pd.date_range("2022-04-01", periods=26, freq="MS")
WEEKS = pd.date_range("2020-11-02", periods=70, freq="7D")
QUARTERS = pd.period_range("2021Q3", periods=9, freq="Q")
FISCAL = pd.period_range("2022-04", periods=26, freq="M")
GERMAN = ["Jan", "Feb", "Mär", "Apr", "Mai", "Jun", "Jul", "Aug", "Sep", "Okt", "Nov", "Dez"]


def spelt(days, *forms):
    return [days.strftime(form).tolist() for form in forms]


SPELLINGS = {
    12: [
        *spelt(MONTHS, "%Y-%m", "%Y/%m", "%m/%Y", "%Y%m", "%YM%m", "%b %Y", "%b-%y", "%B %Y"),
        *spelt(MONTHS, "%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%Y-%m-%d 00:00:00"),
        *spelt(MONTHS, "%Y%m%d", "%b %d, %Y", "Sales %b%y", "%Y年%m月", "%Y-%m-%dT00:00:00"),
        *spelt(MONTHS + pd.offsets.MonthEnd(), "%d/%m/%Y", "%m/%d/%Y", "%d %b %Y"),
        [f"{GERMAN[day.month - 1]} {day.year}" for day in MONTHS],
        [str((day - pd.Timestamp("1899-12-30")).days) for day in MONTHS],
        [f"FY{23 + n // 12} P{n % 12 + 1:02}" for n in range(26)],
        [f"FY{23 + n // 12} {month.strftime('%b')}" for n, month in enumerate(FISCAL)],
    ],
    52: spelt(WEEKS, "%G-W%V", "%GW%V", "KW %V/%G", "Wk %V %G", "%G%V", "%G-%V", "w/e %d/%m/%Y"),
    4: [
        *spelt(QUARTERS, "%Y-Q%q", "%YQ%q", "Q%q %Y", "Q%q-%y", "%qQ%y", "FY%y Q%q", "Q%q FY%y"),
        *spelt(QUARTERS.end_time, "%Y-%m-%d"),
        [f"{it.year}/{it.year - 1999} Q{it.quarter}" for it in QUARTERS],
    ],
    13: [[f"{2022 + n // 13} P{n % 13 + 1}" for n in range(30)]],
    1: [
        [form.format(year, year % 100, year % 100 + 1, year + 1) for year in range(2009, 2015)]
        for form in (
            "{0}",
            "FY{1:02}",
            "FY {0}",
            "{0}/{2:02}",
            "{0}-{2:02}",
            "{0}/{3}",
            "{0}-03-31",
        )
    ],
}


@pytest.mark.parametrize(
    ("per_year", "labels"),
    [pytest.param(key, it, id=it[0]) for key, lists in SPELLINGS.items() for it in lists],
)
def test_each_spelling_gives_an_unbroken_run(per_year, labels):
    periods, places = read_periods(labels)
    assert (periods.per_year, places.tolist()) == (per_year, list(range(len(labels))))


def test_the_order_of_the_rows_does_not_matter_and_missing_periods_keep_their_place():
    periods, places = read_periods(["2024-03", "2023-11", "2024-01"])
    assert places.tolist() == [4, 0, 2] and periods.start == pytest.approx(2023 + 10 / 12)


@pytest.mark.parametrize("odd", ["soon", "2023-14", "2023-Q1", "2083-01", ""])
def test_a_bad_period_is_named(odd):
    with refused("bad_periods") as error:
        read_periods([*MONTHS.strftime("%Y-%m"), odd])
    assert (odd or "empty") in str(error.value)


def test_days_are_refused():
    with refused("daily_history"):
        read_periods(pd.date_range("2024-01-01", periods=40).strftime("%Y-%m-%d").tolist())


LONG = pd.DataFrame(
    [
        (f"S{store}", day, 1000 * store + 7 * n + 1001)
        for store in range(4)
        for n, day in enumerate(MONTHS)
    ],
    columns=["Store No", "Month", "Net sales"],
)
TEXT = LONG.assign(Month=LONG["Month"].dt.strftime("%Y-%m"))
WIDE = LONG.pivot(index="Store No", columns="Month", values="Net sales")
SAVINGS = {
    "dates.xlsx": lambda path: LONG.to_excel(path, index=False),
    "wide.xlsx": lambda path: WIDE.assign(Total=WIDE.sum(axis=1)).to_excel(path),
    "wide_with_years.csv": lambda path: (
        WIDE.rename(columns=lambda day: f"{day:%b-%y}")
        .assign(**{"2022": 1, "2023": 2})
        .to_csv(path)
    ),
    "wide_numbers.csv": lambda path: WIDE.rename(columns=lambda day: f"{day:%m.%Y}").to_csv(path),
    "german.csv": lambda path: (
        TEXT.assign(
            **{"Net sales": [f"{it:,}".replace(",", ".") + ",00 €" for it in LONG["Net sales"]]}
        )
        .set_axis(["Filiale", "Monat", "Umsatz"], axis=1)
        .to_csv(path, sep=";", index=False, encoding="cp1252")
    ),
    "two_columns.csv": lambda path: LONG.assign(
        Year=LONG["Month"].dt.year, Month=LONG["Month"].dt.month
    ).to_csv(path, index=False),
    "month_names.csv": lambda path: LONG.assign(
        Year=LONG["Month"].dt.year, Month=LONG["Month"].dt.month_name()
    ).to_csv(path, index=False),
    "points.csv": lambda path: LONG.assign(Month=LONG["Month"].dt.strftime("%Y.%m")).to_csv(path),
    "subtotals.csv": lambda path: (
        pd.concat(
            [
                TEXT,
                TEXT.groupby("Store No", as_index=False)["Net sales"].sum().assign(Month="Total"),
            ]
        )
        .sort_values("Store No", kind="stable")
        .to_csv(path, index=False)
    ),
    "shuffled.parquet": lambda path: LONG.sample(frac=1, random_state=0).to_parquet(path),
}


@pytest.mark.parametrize("name", SAVINGS)
def test_files_as_finance_sends_them_hold_the_same(name, tmp_path):
    SAVINGS[name](tmp_path / name)
    trading = read_history(tmp_path / name, {})[2]
    found = pd.DataFrame(trading.grid("result"), trading.ids).sort_index()
    assert found.to_numpy().tolist() == WIDE.to_numpy().tolist()
    assert trading.periods.start == pytest.approx(2022.25)


def read(table, **named):
    return read_trading(table, find_layout(table, **named))


def test_repeated_rows_count_once_or_are_refused_by_name():
    twice = pd.concat([TEXT, TEXT.iloc[[30]]], ignore_index=True)
    assert codes(read(twice).messages) == ["history_rows_repeated"] and len(read(twice).rows) == 104
    twice.iloc[-1, 2] += 1
    with refused("repeated_periods") as error:
        read(twice)
    assert '"S1" in 2022-08' in str(error.value)


def test_what_cannot_be_a_history_is_refused():
    for code, table, named in [
        ("no_periods", TEXT.drop(columns="Month"), {}),
        ("unknown_column", TEXT, {"period": "Week"}),
        ("which_result", TEXT.assign(Revenue=1), {}),
        ("negative_history", TEXT.assign(**{"Net sales": TEXT["Net sales"] - 2000}), {}),
        ("bad_months", TEXT.assign(age=30), {"months": "age"}),
    ]:
        with refused(code):
            read(table, **named)


def test_a_history_is_told_from_a_list_of_sites(shops):
    assert history_layout(TEXT).period == ("Month",)
    assert history_layout(WIDE.rename(columns=str).reset_index()).wide
    assert history_layout(shops) is None
    assert history_layout(shops.assign(opened="2019-04", sales_2023=1, sales_2024=2)) is None
    census = {f"population {year}": 1 for year in (2019, 2020, 2021)}
    assert history_layout(shops.assign(**census)) is None
