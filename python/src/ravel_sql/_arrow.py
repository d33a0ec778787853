"""Python values to Arrow streams, and Arrow's times to those of a CF calendar."""

from collections.abc import Mapping, Sequence
from typing import Any

import pyarrow as pa

from ._errors import QueryError

Params = Sequence[Any] | Mapping[str, Any]

_CFTIME = b"ravel.cftime"
_GREGORIAN_REFORM = "1582-10-15"


def stream_of(table: pa.Table) -> bytes:
    """Return a table as an IPC stream."""
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table, max_chunksize=1 << 16)
    return bytes(sink.getvalue())


def params_stream(params: Params | None) -> bytes:
    """Return parameters as one row, in which the numbered ones have no names."""
    if isinstance(params, str | bytes):
        raise TypeError("params is a list or a dict of values; write params=[value]")
    if params is None or len(params) == 0:
        return b""
    items = list(params.items()) if isinstance(params, Mapping) else [("", value) for value in params]
    return stream_of(pa.Table.from_arrays([_param(value) for _, value in items], names=[name for name, _ in items]))


def _param(value: Any) -> pa.Array:
    if hasattr(value, "calendar"):  # a cftime date, whose text takes the calendar of what it meets
        value = value.isoformat(" ")
    elif getattr(value, "shape", None) == ():  # a NumPy scalar, or one cell of an xarray
        if value.dtype.kind in "mM":
            value = getattr(value, "values", value).astype(f"{value.dtype.kind}8[us]")[()]
        else:
            return _param(value.item())
    try:
        if isinstance(value, list | tuple | range) or len(getattr(value, "shape", ())) == 1:
            return pa.array([[_param(item)[0].as_py() for item in value]])
        return pa.array([value], pa.uint64() if isinstance(value, int) and value >= 1 << 63 else None, from_pandas=True)
    except (pa.ArrowException, OverflowError) as error:
        raise QueryError(f"{value!r} cannot be a parameter") from error


def attrs_of(field: pa.Field) -> dict[str, str]:
    """Return the attributes that travel with a column."""
    return {key.decode(): value.decode() for key, value in (field.metadata or {}).items() if not key.startswith(b"ARROW:")}


def is_cftime(field: pa.Field) -> bool:
    """Say whether a column counts microseconds in a calendar that has days which Arrow's lacks."""
    return bool((field.metadata or {}).get(b"ARROW:extension:name") == _CFTIME)


def needs_cftime(field: pa.Field, column: pa.ChunkedArray) -> bool:
    """Say whether xarray would hold a column's times as cftime dates."""
    import numpy as np

    if is_cftime(field):
        return True
    calendar = attrs_of(field).get("calendar")
    if calendar is None or not (pa.types.is_timestamp(field.type) or pa.types.is_date(field.type)):
        return False
    return calendar != "standard" or bool((column.to_numpy() < np.datetime64(_GREGORIAN_REFORM)).any())


def to_cftime(field: pa.Field, column: pa.ChunkedArray) -> Any:
    """Return a column of times as a NumPy array of cftime dates, with None for NULL."""
    import cftime
    import numpy as np

    calendar = attrs_of(field)["calendar"]
    counts = column if is_cftime(field) else column.cast(pa.timestamp("us")).cast(pa.int64())
    encoded = counts.combine_chunks().dictionary_encode()  # a time is repeated for each cell of its grid
    distinct, epoch = encoded.dictionary.to_numpy(), "microseconds since 1970-01-01"
    if is_cftime(field):
        dates = list(cftime.num2date(distinct, epoch, calendar))
    else:  # Arrow has kept each date's label, in its own calendar
        kind = type(cftime.num2date(0, epoch, calendar))
        labels = cftime.num2date(distinct, epoch, "proleptic_gregorian")
        dates = [kind(t.year, t.month, t.day, t.hour, t.minute, t.second, t.microsecond) for t in labels]
    return np.array([*dates, None], dtype=object)[encoded.indices.fill_null(len(dates)).to_numpy()]
