"""cftime's dates to and from the engine's times, which count microseconds since 1970 in a CF calendar."""

import datetime
from collections.abc import Iterable
from typing import Any

import pyarrow as pa

EPOCH = "microseconds since 1970-01-01"

_EXTENSION = b"ravel.cftime"
_GREGORIAN_REFORM = "1582-10-15"
# Labels from several calendars, counted as if each month had 31 days. In cftime they are dates with no calendar.
_MIXED = "mixed_calendars"
_DAY, _MICROSECOND = 86_400_000_000, datetime.timedelta(microseconds=1)


def calendar_in(field: pa.Field) -> str | None:
    """Return the calendar that travels with a column."""
    return (field.metadata or {}).get(b"calendar", b"").decode() or None


def is_cftime(field: pa.Field) -> bool:
    """Say whether a column counts microseconds in a calendar that has days which Arrow's lacks."""
    return bool((field.metadata or {}).get(b"ARROW:extension:name") == _EXTENSION)


def as_cftime(field: pa.Field, calendar: str) -> pa.Field:
    """Return a column of counts as one of times."""
    return field.with_metadata({"ARROW:extension:name": _EXTENSION, "ARROW:extension:metadata": calendar})


def needs_cftime(field: pa.Field, column: pa.ChunkedArray) -> bool:
    """Say whether xarray would hold a column's times as cftime dates."""
    import numpy as np

    if is_cftime(field):
        return True
    calendar = calendar_in(field)
    if calendar is None or not (pa.types.is_timestamp(field.type) or pa.types.is_date(field.type)):
        return False
    return calendar != "standard" or bool((column.to_numpy() < np.datetime64(_GREGORIAN_REFORM)).any())


def to_cftime(field: pa.Field, column: pa.ChunkedArray) -> Any:
    """Return a column of times as a NumPy array of cftime dates, with None for NULL."""
    import cftime
    import numpy as np

    calendar = calendar_in(field) or "proleptic_gregorian"
    counts = column if is_cftime(field) else column.cast(pa.timestamp("us")).cast(pa.int64())
    encoded = counts.combine_chunks().dictionary_encode()  # a time is repeated for each cell of its grid
    distinct = np.asarray(encoded.dictionary, np.int64)
    if calendar == _MIXED:
        dates = [_mixed_date(count) for count in distinct.tolist()]
    elif is_cftime(field):
        dates = list(cftime.num2date(distinct, EPOCH, calendar))
    else:  # Arrow has kept each date's label, in its own calendar
        kind = type(cftime.num2date(0, EPOCH, calendar))
        labels = cftime.num2date(distinct, EPOCH, "proleptic_gregorian")
        dates = [kind(t.year, t.month, t.day, t.hour, t.minute, t.second, t.microsecond) for t in labels]
    return np.array([*dates, None], dtype=object)[encoded.indices.fill_null(len(dates)).to_numpy()]


def calendar_of(values: Iterable[Any]) -> str | None:
    """Return the calendar of some cftime dates, or None if there are none or there is anything else."""
    calendars = set()
    for value in values:
        if not type(value).__module__.startswith("cftime"):
            return None
        calendars.add(value.calendar or _MIXED)
    return _MIXED if len(calendars) > 1 else next(iter(calendars), None)


def counts_of(dates: Any, calendar: str) -> Any:
    """Return an array of cftime dates as a masked array of counts."""
    import cftime
    import numpy as np
    import pandas as pd

    dates = np.asarray(dates, object)
    counts, missing = np.zeros(dates.shape, np.int64), np.asarray(pd.isna(dates))
    present = dates[~missing]
    # A date is repeated for each cell of its grid. Dates of different calendars cannot be compared, so they go by identity.
    _, firsts, places = np.unique(np.fromiter(map(id, present), np.uintp, len(present)), return_index=True, return_inverse=True)
    if calendar == _MIXED:
        counts[~missing] = np.array([_mixed_count(date) for date in present[firsts]], np.int64)[places]
    else:
        origin = cftime.datetime(1970, 1, 1, calendar=calendar, has_year_zero=present[0].has_year_zero if len(present) else None)
        counts[~missing] = np.array([(date - origin) // _MICROSECOND for date in present[firsts]], np.int64)[places]
    return np.ma.masked_array(counts, missing)


def _mixed_count(date: Any) -> int:
    days = ((date.year - 1970) * 12 + date.month - 1) * 31 + date.day - 1
    return int(days * _DAY + ((date.hour * 60 + date.minute) * 60 + date.second) * 1_000_000 + date.microsecond)


def _mixed_date(count: int) -> Any:
    import cftime

    months, rest = divmod(count, 31 * _DAY)
    t = datetime.datetime(2000, 1, 1) + rest * _MICROSECOND  # any month of 31 days
    return cftime.datetime(1970 + months // 12, months % 12 + 1, t.day, t.hour, t.minute, t.second, t.microsecond, calendar="")
