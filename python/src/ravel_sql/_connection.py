"""Connections: an engine, and the names that are registered with it."""

import json
import os
import warnings
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from ._arrow import Params, params_stream, stream_of
from ._errors import DataWarning
from ._process import Process
from ._result import Result

if TYPE_CHECKING:
    from distributed import Client


def connect(
    *, threads: int | None = None, memory_limit: int | str | None = None, temp_dir: str | os.PathLike[str] | None = None
) -> "Connection":
    """Start an engine with no sources.

    By default it has a thread for each core and half of the memory. memory_limit is
    in bytes, or a size such as "2GB". What does not fit is spilled to temp_dir.
    """
    limit = None if memory_limit is None else str(memory_limit)
    return Connection(threads, limit, None if temp_dir is None else os.path.abspath(temp_dir))


class Connection:
    """An engine in a process of its own, made by connect. Several threads may use it at once."""

    def __init__(self, threads: int | None, memory_limit: str | None, temp_dir: str | None) -> None:
        self._process = Process(threads=threads, memory_limit=memory_limit, temp_dir=temp_dir)
        self._temp_dir = temp_dir
        self._tables: dict[str, bytes] = {}  # those in memory, which Dask's workers need too

    def register(
        self, name: str, source: Any, *, table_names: Mapping[str, str] | None = None, **options: str | bool | int | Sequence[str]
    ) -> None:
        """Give a name to a path, a glob or a URL, or to a copy of a pandas, Polars or Arrow table.

        The options are those of a source, such as decode_times=False or anonymous=True.
        table_names renames a dataset's tables, as in {"time_lat_lon": "surface"}.
        """
        if isinstance(source, str | os.PathLike):
            settings = {key: ",".join(value) if isinstance(value, list | tuple) else str(value) for key, value in options.items()}
            location, renames = os.fsdecode(source), dict(table_names or {})
            self._process.start("register", name=name, source=location, settings=settings, table_names=renames).reply()
            self._tables.pop(name, None)
            return
        if options or table_names:
            raise TypeError("a table in memory takes no options")
        try:
            stream = stream_of(pa.table(source))
        except (TypeError, ValueError) as error:
            raise TypeError(f"cannot register this {type(source).__name__} as a table: {error}") from error
        self._process.start("register", stream, name=name).reply()
        self._tables[name] = stream

    def unregister(self, name: str) -> None:
        """Forget a source or a view, if there is one of that name."""
        self._process.start("unregister", name=name).reply()
        self._tables.pop(name, None)

    def sql(self, query: str, params: Params | None = None, *, client: "Client | None" = None, tasks: int | None = None) -> Result:
        """Run statements, and return the result of the last.

        params is a list for $1, $2, … or ?, or a dict for $name. With a Dask client, the
        query runs on its cluster, with each scan in at most so many tasks.
        """
        if client is None:
            if tasks is not None:
                raise TypeError("tasks needs a Dask client")
            return Result(self._process.start("query", params_stream(params), sql=query, keep=True))
        from ._dask import run_on_cluster

        return run_on_cluster(client, self._process, query, params_stream(params), tasks, dict(self._tables), self._temp_dir)

    def export(
        self,
        path: str | os.PathLike[str],
        query: str,
        params: Params | None = None,
        *,
        attrs: Mapping[str, Any] | None = None,
        **options: str | bool | int | Sequence[str] | Mapping[str, int],
    ) -> int:
        """Write the result of a query to a path, and return its number of rows.

        The options are those of COPY, such as format="netcdf4", append="time", chunks={"time": 24} or partition_by=["year"].
        attrs sets attributes, as in {"tas.units": "degC", "title": "Heat"}, and None removes one.
        """
        values = {name: _option(value) for name, value in options.items()}
        plain = {name: value.tolist() if hasattr(value, "tolist") else value for name, value in (attrs or {}).items()}
        json.dumps(plain, allow_nan=False)  # the engine could not read the request
        call = self._process.start("export", params_stream(params), sql=query, output=os.fsdecode(path), options=values, attrs=plain)
        reply = call.reply()
        for message in reply.get("warnings", []):
            warnings.warn(message, DataWarning, stacklevel=2)
        return int(reply.get("rows", 0))

    def close(self) -> None:
        """End the engine's process, and with it any results that are still being read."""
        self._process.close()

    def __enter__(self) -> "Connection":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _option(value: object) -> list[str]:
    if isinstance(value, Mapping):
        return [f"{name}={item}" for name, item in value.items()]
    return [str(item) for item in value] if isinstance(value, list | tuple) else [str(value)]
