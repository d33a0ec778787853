"""Writes the named datasets that a folder lacks. NAME.parquet is a copy of NAME's rows."""

import argparse
import fcntl
import itertools
import shutil
import sys
import warnings
from pathlib import Path

import pyarrow as pa
from datasets import WRITERS, generator
from sizes import Size
from tables import open_table, rows

SLAB_CELLS = 1 << 22


def write_parquet(source: Path, path: Path) -> None:
    """DuckDB writes the copy, so that it has the encodings and row groups that DuckDB likes."""
    import duckdb

    connection = duckdb.connect()
    connection.execute("SET enable_progress_bar = false")
    if not source.suffix:
        path.mkdir()
        for file in source.iterdir():
            connection.from_arrow(rows(open_table(str(file)))).write_parquet(str(path / f"{file.stem}.parquet"))
        return
    ds = open_table(str(source)).load()
    ds = ds.reset_coords()[[*ds.data_vars, *(name for name in ds.coords if name not in ds.dims)]]
    cells = next(iter(ds.data_vars.values()))
    step = max(1, SLAB_CELLS * len(cells) // cells.size)
    slabs = (rows(ds.isel({cells.dims[0]: slice(i, i + step)})) for i in range(0, len(cells), step))
    first = next(slabs)
    batches = (batch for slab in itertools.chain([first], slabs) for batch in slab.to_batches(1 << 20))
    connection.from_arrow(pa.RecordBatchReader.from_batches(first.schema, batches)).write_parquet(str(path))


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)


def provision(folder: Path, name: str, size: Size) -> None:
    print(f"writing {folder / name}", file=sys.stderr, flush=True)
    partial = folder / f"partial-{name}"
    remove(partial)
    if name.endswith(".parquet"):
        write_parquet(folder / name.removesuffix(".parquet"), partial)
    else:
        WRITERS[name](partial, size, generator())
    remove(folder / name)
    partial.rename(folder / name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--refresh", action="store_true", help="write them even if they exist")
    parser.add_argument("folder", type=Path)
    parser.add_argument("scale", type=float)
    parser.add_argument("names", nargs="+")
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    args.folder.mkdir(parents=True, exist_ok=True)
    with (args.folder / ".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        for name in args.names:
            if args.refresh or not (args.folder / name).exists():
                provision(args.folder, name, Size(args.scale))


if __name__ == "__main__":
    main()
