"""Tables of other libraries as Arrow's, which has no type for cftime's dates."""

import sys
from typing import Any

import pyarrow as pa

from ._calendars import as_cftime, calendar_of, counts_of


def table_of(source: Any) -> pa.Table:
    """Return a pandas, Polars or Arrow table as the engine takes it."""
    pd = sys.modules.get("pandas")
    if pd is None or not isinstance(source, pd.DataFrame):
        return pa.table(source)
    # In the order of Arrow's columns.
    arrays = [source.iloc[:, i] for i in range(source.shape[1])] + [source.index.get_level_values(i) for i in range(source.index.nlevels)]
    calendars = {i: calendar for i, array in enumerate(arrays) if array.dtype == object and (calendar := calendar_of(array.dropna()))}
    if not calendars:
        return pa.table(source)
    frame, width = source.copy(deep=False), source.shape[1]
    for i, calendar in calendars.items():
        counts = counts_of(arrays[i], calendar)
        arrays[i] = pd.arrays.IntegerArray(counts.data, counts.mask)
        if i < width:
            frame.isetitem(i, arrays[i])
    if max(calendars) >= width:
        frame.index = pd.MultiIndex.from_arrays(arrays[width:], names=source.index.names)
    table = pa.table(frame)
    fields = [as_cftime(field, calendars[i]) if i in calendars else field for i, field in enumerate(table.schema)]
    return pa.Table.from_arrays(table.columns, schema=pa.schema(fields))
