"""Results, which arrive in pieces."""

import contextlib
import os
import tempfile
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from ._arrow import stream_of
from ._calendars import is_cftime, to_cftime
from ._display import Head, Picture
from ._errors import DataWarning, Error, QueryError, UnsupportedError
from ._process import Call, Reply
from ._writing import Option, export, export_fields, format_of, rows_written

if TYPE_CHECKING:
    import pandas as pd
    import xarray as xr

Profile = dict[str, Any]

_GRID_FORMATS = ("zarr", "nc", "nc4", "netcdf", "netcdf4")
_PICTURE_FORMATS = ("png", "svg")


class Result:
    """The rows of a statement.

    to_arrow, to_pandas and to_xarray keep the rows, and can be called again. A stream
    does not keep them, so a result of more than a few megabytes can be streamed only once.
    """

    def __init__(self, call: Call, complete_profile: Callable[[Profile], Profile] = lambda profile: profile, params: bytes = b"") -> None:
        self._call, self._complete_profile, self._params = call, complete_profile, params
        self._opening: Reply = {}  # the first reply
        self._early = False  # the first piece was cut short, so that its rows could be shown
        self._shown = False
        self._last: Reply | None = None
        self._profile: Profile | None = None
        self._failure: Exception | None = None
        with call.showing_progress() as draw:
            self._first: pa.Table | None = self._fetch(draw)  # None once a reader has it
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
            with self._call.showing_progress() as draw:
                self._whole = pa.Table.from_batches(list(self._batches(draw)), self._schema)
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

    def write(self, path: str | os.PathLike[str], *, attrs: Mapping[str, Any] | None = None, **options: Option) -> int:
        """Write the result in any format, with the options of Connection.export, and return its number of rows.

        A grid's metadata comes from the query, which is run again for it. So it is for rows that have not all arrived.
        """
        return rows_written(self._export(export_fields(path, attrs, options)))

    def plot(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        title: str = "",
        cmap: str = "",
        range: tuple[float, float] | None = None,
        series: str = "",
        log_y: bool = False,
        **options: Option,
    ) -> Picture:
        """Draw lines, a field or a map, as the columns suggest. With a path, also write the picture there.

        The options are those of write, such as dims=["lat"] or overwrite=True.
        """
        style = {"title": title, "cmap": cmap, "range": ",".join(map(str, range or ())), "series": series, "log_y": log_y}
        if path is not None:
            fields = export_fields(path, None, options)
            rows_written(self._export(fields | {"style": style}))
            if format_of(fields) == "png":
                return Picture(Path(path).read_bytes())
        with tempfile.TemporaryDirectory(prefix="ravel-") as folder:
            file = Path(folder, "picture.png")
            rows_written(self._export(export_fields(file, None, options | {"format": "png"}) | {"style": style}))
            return Picture(file.read_bytes())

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
        return self._head().text()

    def _repr_html_(self) -> str:
        return self._head().html()

    def _head(self) -> Head:
        self._shown = True
        return Head(self._schema, self._opening.get("head", []), None if self._whole is None else self._whole.num_rows)

    def _export(self, fields: dict[str, Any]) -> Reply:
        fields = fields | {"progress": self._call.reports_progress}
        again = self._opening.get("again")
        if again and self._rows_suffice(format_of(fields)):
            with contextlib.suppress(QueryError, UnsupportedError):  # not every result can be a table, as with two columns of one name
                return self._export_rows(fields)
        if again:
            reply = export(self._call.process, self._params, fields | again)
            if not reply.get("stale"):
                return reply
        return self._export_rows(fields)

    def _rows_suffice(self, file_format: str) -> bool:
        """Say whether the rows are here, and make the same file as the query would."""
        if self._whole is None or file_format in _GRID_FORMATS:
            return False
        if file_format not in _PICTURE_FORMATS:
            return True
        grid = self._ending().get("grid", {})
        placed_by_source = any(c.get("auxiliary") or "order" in c or "grid_mapping" in c.get("attrs", {}) for c in grid.get("columns", []))
        return bool(grid.get("dims")) and not grid.get("unnamed") and not placed_by_source

    def _export_rows(self, fields: dict[str, Any]) -> Reply:
        table, options = self.to_arrow(), fields["options"]
        dims = [table.column_names[i] for i in self._ending().get("grid", {}).get("dims", [])]
        if dims and format_of(fields) in _GRID_FORMATS + _PICTURE_FORMATS:
            options = {"dims": dims} | options
        return export(self._call.process, stream_of(table), fields | {"options": options, "of_payload": True})

    def _settle(self, draw: Callable[[], None] | None) -> None:
        """Complete a first piece that came early, so that a small result is whole."""
        if self._early and self._first is not None:
            self._early, first, self._first = False, self._first, None
            self._first = pa.concat_tables([first, self._fetch(draw)])
            self._whole = self._first if self._last else None

    def _settle_unless_shown(self) -> None:
        """Let a small result outlive its connection. Nobody waits for the rest of one that was only looked at."""
        if not self._shown:
            with contextlib.suppress(Error), self._call.showing_progress() as draw:  # reading the rows raises it
                self._settle(draw)

    def _ending(self) -> Reply:
        if self._last is None:
            self.to_arrow()
        assert self._last is not None
        return self._last

    def _batches(self, draw: Callable[[], None] | None = None) -> Iterator[pa.RecordBatch]:
        # Nothing is taken until the first batch is, since DuckDB opens a stream just to see its schema.
        self._settle(draw)
        if self._whole is not None:
            yield from self._whole.to_batches()
            return
        piece, self._first = self._first, None
        if piece is None:
            raise self._failure or QueryError("the rows have gone to an earlier reader; to keep them, call to_arrow first")
        try:
            yield from piece.to_batches()
            while self._last is None:
                yield from self._fetch(draw).to_batches()
        finally:
            self._call.cancel()

    def _fetch(self, draw: Callable[[], None] | None) -> pa.Table:
        if self._failure:
            raise self._failure
        try:
            reply = self._call.reply(draw)
        except Exception as error:
            self._failure = error
            raise
        piece = pa.ipc.open_stream(reply.pop("payload")).read_all()
        if not self._opening:
            self._opening, self._early = reply, bool(reply.get("early"))
        elif draw:  # pieces may come too fast for the wait to draw
            draw()
        if reply.get("done"):
            self._last = reply
            for message in reply.get("warnings", []):
                warnings.warn(message, DataWarning, stacklevel=4)
        return piece
