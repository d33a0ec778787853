"""Opens a source with xarray, and turns a grid into Arrow rows."""

import glob
import json
from pathlib import Path
from typing import Any

import cogs
import numpy as np
import pandas as pd
import pyarrow as pa
import xarray as xr


def open_table(source: str, dask: bool = False, storage: dict[str, Any] | None = None) -> Any:
    """Returns a data frame for a CSV file, JSON for GeoJSON, and otherwise a dataset, which is lazy where xarray allows it."""
    if source.endswith(".csv"):
        return pd.read_csv(source)
    if source.endswith(".geojson"):
        return json.loads(Path(source).read_text())
    if source.endswith(".tif"):
        return cogs.open_band(source, dask)
    chunks: dict[str, int] | None = {} if dask else None
    if source.endswith(".zarr"):
        return xr.open_dataset(source, engine="zarr", chunks=chunks, decode_timedelta=True, storage_options=storage)
    if source.endswith(".grib2"):
        return xr.open_dataset(source, engine="cfgrib", chunks=chunks, indexpath="", decode_timedelta=True)
    if "*" not in source:
        return xr.open_dataset(source, engine="netcdf4", chunks=chunks)
    # These options spare xarray from comparing the files' coordinates.
    trusting: dict[str, Any] = {"data_vars": "minimal", "coords": "minimal", "compat": "override", "join": "override"}
    paths = sorted(glob.glob(source))
    if dask:  # A task for each file is faster than one for each stored chunk.
        return xr.open_mfdataset(paths, engine="netcdf4", chunks={"time": -1}, combine="nested", concat_dim="time", **trusting)
    return xr.concat([xr.load_dataset(path, engine="netcdf4") for path in paths], "time", **trusting)


def rows(ds: xr.Dataset, keep: Any = None) -> pa.Table:
    """Returns a row for each cell, or for each that a boolean array keeps. NaN becomes NULL."""
    sizes = next(iter(ds.data_vars.values())).sizes
    ds = ds.compute()
    columns = {}
    for name in [*(dim for dim in sizes if dim in ds.coords), *ds.data_vars]:
        values = ds.variables[name].set_dims(sizes).values
        columns[name] = pa.array(np.ravel(values) if keep is None else values[keep], from_pandas=True)
    return pa.table(columns)


def parquet_copy(source: str) -> str:
    """Returns where a source's rows are in Parquet. A set of files has a set of copies."""
    return source.replace("/*.nc", ".parquet/*") + ".parquet"
