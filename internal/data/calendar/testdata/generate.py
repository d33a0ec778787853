"""Writes cftime.tsv: dates in every calendar, with what cftime says of them."""

import random
import warnings
from datetime import timedelta
from pathlib import Path

import cftime

CALENDARS = ["proleptic_gregorian", "standard", "julian", "noleap", "all_leap", "360_day"]
EDGES = [(1, 1, 1), (-4, 3, 1), (1500, 3, 1), (1582, 10, 15), (1583, 1, 1), (1900, 3, 1), (1970, 1, 1), (2000, 3, 1)]


def rows(calendar: str, rng: random.Random) -> list[str]:
    epoch = cftime.datetime(1970, 1, 1, calendar=calendar)
    dates = [cftime.datetime(*edge, calendar=calendar) - timedelta(days=back) for edge in EDGES for back in (0, 1)]
    dates += [epoch + timedelta(seconds=rng.randrange(-(10**11), 10**11)) for _ in range(40)]
    return [
        f"{calendar}\t{(date - epoch) // timedelta(microseconds=1)}\t{date}\t{date.dayofwk}\t{date.dayofyr}\t{date.daysinmonth}\n"
        for date in dates
    ]


def main() -> None:
    warnings.simplefilter("ignore", cftime.CFWarning)
    rng = random.Random(1)
    Path(__file__).with_name("cftime.tsv").write_text("".join(row for name in CALENDARS for row in rows(name, rng)))


if __name__ == "__main__":
    main()
