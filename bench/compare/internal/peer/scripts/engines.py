"""The peers. Making one does its imports; `run` opens the sources and starts the query."""

import importlib
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, Protocol

import pyarrow as pa
import xarray as xr
from queries import QUERIES
from tables import open_table, parquet_copy

# xarray-sql converts a partition at a time, and is slow if they are tiny.
SMALL_CHUNK, PARTITION_CELLS = 1 << 15, 1 << 18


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
    compiles = True

    def __init__(self) -> None:
        for accelerator in ("flox.xarray", "numbagg", "bottleneck", "dask.array"):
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
    """Follows the stored chunks. Where they are tiny or there are none, it takes slabs of the leading dimension."""
    cells = next(iter(ds.data_vars.values()))
    stored = dict(cells.encoding.get("preferred_chunks", {}))
    if stored and cells.isel({dim: slice(n) for dim, n in stored.items()}).size >= SMALL_CHUNK:
        return stored
    return {cells.dims[0]: max(1, PARTITION_CELLS * len(cells) // cells.size)}


class DuckDB:
    compiles = False

    def __init__(self) -> None:
        importlib.import_module("duckdb")

    def run(self, job: Job) -> Iterable[Any]:
        import duckdb

        connection = duckdb.connect(config={"threads": job.threads, "autoinstall_known_extensions": False})
        connection.execute("SET enable_progress_bar = false; SET parquet_metadata_cache = true")
        if job.s3:
            connection.register_filesystem(s3_client(job.s3))
        # As common table expressions, the files are bound once; a view would bind them twice.
        files = {name: source if source.endswith(".csv") else parquet_copy(source) for name, source in job.tables.items()}
        tables = ", ".join(f"{name} AS NOT MATERIALIZED (FROM {literal(file)})" for name, file in files.items())
        reader: pa.RecordBatchReader = connection.sql(f"WITH {tables} FROM ({job.sql})").to_arrow_reader(1 << 17)
        yield from reader


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def s3_client(options: dict[str, Any]) -> Any:
    import s3fs

    return s3fs.S3FileSystem(**options)


ENGINES: dict[str, Callable[[], Engine]] = {"xarray": Xarray, "xarray-sql": XarraySQL, "duckdb": DuckDB}
