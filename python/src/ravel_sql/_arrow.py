"""Python values to Arrow streams."""

from collections.abc import Mapping, Sequence
from typing import Any

import pyarrow as pa

from ._errors import QueryError

Params = Sequence[Any] | Mapping[str, Any]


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
