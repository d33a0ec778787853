"""Results, which arrive in pieces."""

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from ._arrow import is_cftime, to_cftime
from ._errors import DataWarning, Error, QueryError
from ._process import Call, Reply

if TYPE_CHECKING:
    import pandas as pd
    import xarray as xr

Profile = dict[str, Any]


class Result:
    """The rows of a statement.

    to_arrow, to_pandas and to_xarray keep the rows, and can be called again. A stream
    does not keep them, so a result of more than a few megabytes can be streamed only once.
    """

    def __init__(self, call: Call, complete_profile: Callable[[Profile], Profile] = lambda profile: profile) -> None:
        self._call, self._complete_profile = call, complete_profile
        self._last: Reply | None = None
        self._profile: Profile | None = None
        self._failure: Exception | None = None
        self._first: pa.Table | None = self._fetch()  # None once a reader has it
        self._schema: pa.Schema = self._first.schema
        self._whole: pa.Table | None = self._first if self._last else None

    @property
    def schema(self) -> pa.Schema:
        """The columns. Units and other attributes are in the fields' metadata."""
        return self._schema

    @property
    def profile(self) -> Profile:
        """Where the time went, as docs/profiling.md describes. It reads the rows, if nothing has yet."""
        if self._profile is None:
            self._profile = self._complete_profile(self._ending()["profile"])
        return self._profile

    def to_arrow(self) -> pa.Table:
        """Return all the rows."""
        if self._whole is None:
            self._whole = pa.Table.from_batches(list(self._batches()), self._schema)
        return self._whole

    def to_reader(self) -> pa.RecordBatchReader:
        """Return the rows as they are computed, which takes little memory however many there are."""
        return pa.RecordBatchReader.from_batches(self._schema, self._batches())

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """Let Polars, DuckDB and other libraries stream the rows."""
        return self.to_reader().__arrow_c_stream__(requested_schema)

    def to_pandas(self) -> "pd.DataFrame":
        """Return a DataFrame. Times in a calendar with days that NumPy lacks, such as 360_day, are cftime dates."""
        table = self.to_arrow()
        frame: pd.DataFrame = table.to_pandas(date_as_object=False)
        for i, field in enumerate(table.schema):
            if is_cftime(field):
                frame.isetitem(i, to_cftime(field, table.column(i)))
        return frame

    def to_xarray(self, dims: str | Sequence[str] | None = None, *, attrs: Mapping[str, Any] | None = None) -> "xr.Dataset":
        """Return a Dataset, whose dimensions are the columns that come from axes unless dims names others.

        Coordinates keep the source's order, and cells that have no row are missing. While the connection is
        open, the source's other coordinates, their bounds and its projection are read too.
        attrs sets attributes, as in {"tas.units": "degC", "title": "Heat"}, and None removes one.
        """
        from ._xarray import set_attrs, to_dataset

        table, grid, cells = self.to_arrow(), self._ending().get("grid"), b""
        dims = [dims] if isinstance(dims, str) else dims
        if grid and grid.get("kept") and set(dims or []) <= set(table.column_names):
            try:
                if reply := self._call.follow_up("grid", dims=list(dims or [])):
                    grid, cells = reply["grid"], reply["payload"]
            except Error as error:  # the rows are here, and still good
                warnings.warn(f"the source's other coordinates are left out: {error}", DataWarning, stacklevel=2)
        return set_attrs(to_dataset(table, grid, dims, cells), attrs or {})

    def close(self) -> None:
        """Stop the query, if it is still running. Dropping the result does the same."""
        if self._last is None:
            self._failure = self._failure or QueryError("the result is closed")
            self._call.cancel()

    def __enter__(self) -> "Result":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        rows = "" if self._whole is None else f"{self._whole.num_rows} rows of "
        return f"<ravel_sql.Result: {rows}{', '.join(self._schema.names) or 'no columns'}>"

    def _ending(self) -> Reply:
        if self._last is None:
            self.to_arrow()
        assert self._last is not None
        return self._last

    def _batches(self) -> Iterator[pa.RecordBatch]:
        # Nothing is taken until the first batch is, since DuckDB opens a stream just to see its schema.
        if self._whole is not None:
            yield from self._whole.to_batches()
            return
        piece, self._first = self._first, None
        if piece is None:
            raise self._failure or QueryError("the rows have gone to an earlier reader; to keep them, call to_arrow first")
        try:
            yield from piece.to_batches()
            while self._last is None:
                yield from self._fetch().to_batches()
        finally:
            self._call.cancel()

    def _fetch(self) -> pa.Table:
        if self._failure:
            raise self._failure
        try:
            reply = self._call.reply()
        except Exception as error:
            self._failure = error
            raise
        piece = pa.ipc.open_stream(reply.pop("payload")).read_all()
        if reply.get("done"):
            self._last = reply
            for message in reply.get("warnings", []):
                warnings.warn(message, DataWarning, stacklevel=4)
        return piece
