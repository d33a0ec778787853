"""Connections: an engine, and the names that are registered with it."""

import os
import sys
import weakref
from collections.abc import Container, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ._arrow import Params, params_stream, stream_of
from ._display import SHOWN_ROWS, is_interactive
from ._frames import table_of
from ._process import Process
from ._progress import has_audience
from ._result import Result
from ._writing import Option, export, export_fields, rows_written

if TYPE_CHECKING:
    from distributed import Client


def connect(
    *,
    threads: int | None = None,
    memory_limit: int | str | None = None,
    temp_dir: str | os.PathLike[str] | None = None,
    progress: bool | None = None,
) -> "Connection":
    """Start an engine with no sources.

    By default it has a thread for each core and half of the memory. memory_limit is
    in bytes, or a size such as "2GB". What does not fit is spilled to temp_dir.
    Long queries show a bar in a terminal or a notebook, unless progress says otherwise.
    """
    limit = None if memory_limit is None else str(memory_limit)
    return Connection(threads, limit, None if temp_dir is None else os.path.abspath(temp_dir), progress)


class Connection:
    """An engine in a process of its own, made by connect. Several threads may use it at once."""

    def __init__(self, threads: int | None, memory_limit: str | None, temp_dir: str | None, progress: bool | None = None) -> None:
        self._process = Process(threads=threads, memory_limit=memory_limit, temp_dir=temp_dir)
        self._temp_dir = temp_dir
        self._tables: dict[str, bytes] = {}  # those in memory, which Dask's workers need too
        self._groups: dict[str, list[str]] = {}  # the other names that each DataTree has taken
        self._progress = has_audience() if progress is None else progress
        self._results: weakref.WeakSet[Result] = weakref.WeakSet()  # those that may have come early

    def register(
        self, name: str, source: Any, *, table_names: Mapping[str, str] | None = None, **options: str | bool | int | Sequence[str]
    ) -> None:
        """Give a name to a path, a glob or a URL, to an xarray object, or to a copy of a pandas, Polars or Arrow table.

        A Dataset, a DataArray or a DataTree is not copied: each query reads the chunks that it needs. A tree's groups are "name/path".
        The options are those of a source, such as decode_times=False or anonymous=True.
        table_names renames a dataset's tables, as in {"time_lat_lon": "surface"}.
        """
        if isinstance(source, str | os.PathLike):
            settings = {key: ",".join(value) if isinstance(value, list | tuple) else str(value) for key, value in options.items()}
            location, renames = os.fsdecode(source), dict(table_names or {})
            self._process.start("register", name=name, source=location, settings=settings, table_names=renames).reply()
            self._replaced(name)
            return
        if _is_xarray(source):
            if options:
                raise TypeError(f"an xarray object takes only table_names; give {', '.join(options)} to xarray as it opens the data")
            self._register_xarray(name, source, dict(table_names or {}))
            return
        if options or table_names:
            raise TypeError("a table in memory takes no options")
        try:
            stream = stream_of(table_of(source))
        except (TypeError, ValueError) as error:
            raise TypeError(f"cannot register this {type(source).__name__} as a table: {error}") from error
        self._process.start("register", stream, name=name).reply()
        self._replaced(name)
        self._tables[name] = stream

    def _register_xarray(self, name: str, source: Any, table_names: dict[str, str]) -> None:
        from ._dataset import datasets_of, describe

        described = {path: describe(dataset) for path, dataset in datasets_of(name, source).items()}
        if table_names and len(described) > 1:
            raise TypeError("table_names is for one Dataset; register the group by itself")
        for path, (description, variables) in described.items():
            self._process.register_dataset(path, description, variables, table_names)
            self._replaced(path, keep=described)
        if name not in described:
            self._process.start("unregister", name=name).reply()
            self._replaced(name, keep=described)
        self._groups[name] = [path for path in described if path != name]

    def _replaced(self, name: str, keep: Container[str] = ()) -> None:
        """Drop what went with a name."""
        self._tables.pop(name, None)
        for group in self._groups.pop(name, []):
            if group not in keep:
                self.unregister(group)

    def unregister(self, name: str) -> None:
        """Forget a source or a view, if there is one of that name."""
        self._process.start("unregister", name=name).reply()
        self._replaced(name)

    def sql(self, query: str, params: Params | None = None, *, client: "Client | None" = None, tasks: int | None = None) -> Result:
        """Run statements, and return the result of the last.

        params is a list for $1, $2, … or ?, or a dict for $name. With a Dask client, the
        query runs on its cluster, with each scan in at most so many tasks.
        """
        values = params_stream(params)
        shown = {"keep": True, "head": SHOWN_ROWS + 1, "progress": self._progress}
        if client is None:
            if tasks is not None:
                raise TypeError("tasks needs a Dask client")
            result = Result(self._process.start("query", values, sql=query, early=is_interactive(), **shown), params=values)
            self._results.add(result)
            return result
        from ._dask import run_on_cluster

        return run_on_cluster(client, self._process, query, values, tasks, dict(self._tables), self._temp_dir, shown)

    def export(
        self,
        path: str | os.PathLike[str],
        query: str,
        params: Params | None = None,
        *,
        attrs: Mapping[str, Any] | None = None,
        **options: Option,
    ) -> int:
        """Write the result of a query to a path, and return its number of rows.

        The options are those of COPY, such as format="netcdf4", append="time", chunks={"time": 24} or partition_by=["year"].
        attrs sets attributes, as in {"tas.units": "degC", "title": "Heat"}, and None removes one.
        """
        fields = export_fields(path, attrs, options) | {"sql": query, "progress": self._progress}
        return rows_written(export(self._process, params_stream(params), fields))

    def close(self) -> None:
        """End the engine's process, and with it any results that are still being read."""
        try:
            for result in list(self._results):
                result._settle_unless_shown()
        finally:
            self._process.close()

    def __enter__(self) -> "Connection":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _is_xarray(source: object) -> bool:
    xarray = sys.modules.get("xarray")
    return isinstance(source, tuple(getattr(xarray, kind) for kind in ("Dataset", "DataArray", "DataTree") if hasattr(xarray, kind)))
