"""The peers. Making one does its imports; `run` opens the sources and starts the query."""

import importlib
import math
import sys
import tempfile
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Protocol

import pyarrow as pa
import xarray as xr
from queries import QUERIES
from tables import open_table, parquet_copy


@dataclass(frozen=True)
class Job:
    """One run of one query. The fields are those of peer.Job in Go."""

    query: str
    sql: str
    tables: dict[str, str]
    rehearsal: dict[str, str]
    s3: dict[str, Any] | None
    threads: int
    dask: bool
    widen: bool
    timeout_ns: int
    answer: str


class Engine(Protocol):
    compiles: bool

    def run(self, job: Job) -> Iterable[Any]:
        """Returns the result in pieces: Arrow batches or tables, or a computed dataset."""


class Xarray:
    def __init__(self, compiles: bool = True) -> None:
        self.compiles = compiles
        if compiles:
            importlib.import_module("numbagg")
        else:
            sys.modules["numbagg"] = None  # type: ignore[assignment]  # Python's way to hide a package.
        for accelerator in ("flox.xarray", "bottleneck", "dask.array"):
            importlib.import_module(accelerator)

    def run(self, job: Job) -> Iterable[Any]:
        import dask

        # The pool ends with the run, since a fork would inherit it without its threads.
        with ThreadPoolExecutor(job.threads) as pool, dask.config.set(pool=pool):
            tables = {name: open_table(source, job.dask, job.s3) for name, source in job.tables.items()}
            if job.widen:
                tables = {name: table.astype("f8") if isinstance(table, xr.Dataset) else table for name, table in tables.items()}
            result = QUERIES[job.query](**tables)
            return [result.compute() if isinstance(result, xr.Dataset) else result]


class XarraySQL:
    compiles = False

    def __init__(self) -> None:
        importlib.import_module("xarray_sql")

    def run(self, job: Job) -> Iterable[Any]:
        import datafusion
        import xarray_sql

        context = xarray_sql.Context(datafusion.SessionConfig().with_target_partitions(job.threads))
        for name, source in job.tables.items():
            if source.endswith(".csv"):
                context.register_csv(name, source)
                continue
            ds = open_table(source, storage=job.s3)
            if used := [variable for variable in ds.data_vars if f'"{variable}"' in job.sql]:
                ds = ds[used]  # Of an archive of many variables, a user registers those that are wanted.
            context.from_dataset(name, ds, chunks=partitioning(ds))
        for batch in context.sql(job.sql).execute_stream():
            yield batch.to_pyarrow()


def partitioning(ds: xr.Dataset) -> dict[Any, int]:
    """Follows the stored chunks, or steps of the leading dimension, and merges them while there are too many.

    xarray-sql pays for each partition as it registers, and for each cell of the partitions that
    it reads. For a query of one partition, the limit is about where those two costs are equal.
    """
    cells = next(iter(ds.data_vars.values()))
    chunks = dict(cells.sizes) | (cells.encoding.get("preferred_chunks") or {cells.dims[0]: 1})
    limit = math.sqrt(cells.size) / 16
    for dim in reversed(cells.dims):
        while chunks[dim] < cells.sizes[dim] and math.prod(math.ceil(n / chunks[d]) for d, n in cells.sizes.items()) > limit:
            chunks[dim] = min(2 * chunks[dim], cells.sizes[dim])
    return chunks


class DuckDB:
    compiles = False

    def __init__(self) -> None:
        importlib.import_module("duckdb")

    def run(self, job: Job) -> Iterable[Any]:
        import duckdb

        spill = str(Path(tempfile.gettempdir(), "duckdb"))  # By default it spills into the working folder.
        connection = duckdb.connect(config={"threads": job.threads, "autoinstall_known_extensions": False, "temp_directory": spill})
        connection.execute("SET enable_progress_bar = false; SET parquet_metadata_cache = true")
        if job.s3:
            connection.register_filesystem(s3_client(job.s3))
        # As common table expressions, the files are bound once; a view would bind them twice.
        files = {name: source if source.endswith(".csv") else parquet_copy(source) for name, source in job.tables.items()}
        tables = ", ".join(f"{name} AS NOT MATERIALIZED (FROM {literal(file)})" for name, file in files.items())
        reader: pa.RecordBatchReader = connection.sql(f"WITH {tables} FROM ({job.sql})").to_arrow_reader(1 << 17)
        yield from reader


class Native:
    compiles = False

    def __init__(self) -> None:
        importlib.import_module("native")

    def run(self, job: Job) -> Iterable[Any]:
        import native

        native.decode_array(Path(job.tables["era5"], "t2m"))
        return []


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def s3_client(options: dict[str, Any]) -> Any:
    import s3fs

    return s3fs.S3FileSystem(**options)


def prepare_for_s3(options: dict[str, Any]) -> None:
    """Lets zarr use all of the connections, and adds a session that has loaded its service descriptions, which is a kind of import."""
    import zarr
    from aiobotocore.session import AioSession

    zarr.config.set({"async.concurrency": options["config_kwargs"]["max_pool_connections"]})
    options["session"] = AioSession()
    s3_client(options).connect()


ENGINES: dict[str, Callable[[], Engine]] = {
    "xarray": Xarray,
    "xarray-without-jit": partial(Xarray, compiles=False),
    "xarray-sql": XarraySQL,
    "duckdb": DuckDB,
    "native": Native,
}
