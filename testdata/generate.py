"""Writes the golden suite's fixtures with xarray, and its expected rows with DuckDB.

usage: generate.py [--fixtures]

Without --fixtures, only the expected rows in golden/*.sql are rewritten.
The values are synthetic. internal/testing/golden describes the format of the cases.
"""

import datetime
import decimal
import math
import re
import shutil
import sys
import tempfile
import warnings
from pathlib import Path
from typing import Any

import duckdb
import earth
import numcodecs
import numpy as np
import pandas as pd
import xarray as xr

HERE = Path(__file__).parent
CHUNKS = {"time": 9, "lat": 3, "lon": 4}
FLAG_FILL = -99


def air(rng: np.random.Generator) -> xr.Dataset:
    """Descending float32 latitudes, ragged chunks, a leap day and missing cells."""
    coords: dict[str, Any] = {
        "time": pd.date_range("2019-11-02", periods=32, freq="204h"),
        "lat": np.array([40.1, 35.5, 30, 24.75, 19.1], "f4"),
        "lon": np.arange(6) * 2.5 + 200,
    }
    dims, shape = list(coords), (32, 5, 6)
    rh = np.where(rng.random(shape) < 0.2, np.nan, rng.random(shape)).astype("f4")
    rh[:, 1, 2] = np.nan
    flag = np.where(rng.random(shape) < 0.1, FLAG_FILL, rng.integers(-2, 4, shape)).astype("i2")
    variables = {
        "air": (dims, rng.normal(280, 12, shape), {"units": "K"}),
        "flag": (dims, flag, {"_FillValue": np.int16(FLAG_FILL)}),
        "rh": (dims, rh),
        "land": (("lat", "lon"), rng.random(shape[1:])),
    }
    return xr.Dataset(variables, coords)


def forecast(rng: np.random.Generator, truth: xr.Dataset) -> xr.Dataset:
    """On a part of air's grid, in another order, and running past its last time."""
    coords: dict[str, Any] = {
        "model": ["north", "south"],
        "time": truth.time.values[3::7],
        "step": np.array([0, 204, 408], "m8[h]").astype("m8[ns]"),
        "lat": truth.lat.values[::-2],
        "lon": truth.lon.values[1:],
    }
    return xr.Dataset({"air": (list(coords), rng.normal(280, 12, (2, 5, 3, 3, 5)))}, coords)


def odd(rng: np.random.Generator) -> xr.Dataset:
    """Unsorted, repeated and missing coordinates, and a variable stored the other way round."""
    variables = {"v": (("lon", "z"), rng.random((5, 4))), "w": (("z", "lon"), rng.random((4, 5)))}
    return xr.Dataset(variables, {"lon": [210.0, 200, 205, 205, 11], "z": [5, np.nan, 1, 3]})


def scene(rng: np.random.Generator) -> xr.Dataset:
    bands = {name: (("y", "x"), rng.uniform(low, 2 * low, (4, 5))) for name, low in (("nir", 0.3), ("red", 0.1))}
    return xr.Dataset(bands, {"y": [30.0, 20, 10, 0], "x": np.arange(5) * 10.0})


def model_run(rng: np.random.Generator, calendar: str) -> xr.Dataset:
    time = xr.date_range("2000-02-20", periods=45, freq="D", calendar=calendar, use_cftime=True)
    return xr.Dataset({"tas": (("time", "site"), rng.normal(280, 9, (45, 2)))}, {"time": time, "site": [1, 2]})


def tables(rng: np.random.Generator) -> dict[str, pd.DataFrame]:
    return {
        "regions": pd.DataFrame(
            [("west", 19, 31, 200, 206), ("east", 24, 45, 205, 240), ("nowhere", 80, 90, 0, 5)],
            columns=["region", "lat_min", "lat_max", "lon_min", "lon_max"],
        ),
        "stations": pd.DataFrame({
            "name": ["Añasco", "O'Hare, IL", "Kōbe", "twin", "off grid", "unknown"],
            "lat": [30, 35.5, 24.75, 30, 2, 35.5],
            "lon": [205, 210, 212.5, 205, 11, None],
            "height": pd.array([12, 204, None, 7, 3, 1], "Int64"),
        }),
        "weights": pd.DataFrame({
            "cell": rng.integers(0, 3, 12),
            "lat": rng.choice([35.5, 30, 24.75], 12),
            "lon": rng.choice([200, 202.5, 210], 12),
            "weight": rng.random(12).round(3),
        }),
    }


def write_zip(ds: xr.Dataset, path: Path, version: int) -> None:
    encoding: dict[Any, dict[str, Any]] = {}
    for name, variable in ds.data_vars.items():
        chunks = [CHUNKS.get(str(dim), 2) for dim in variable.dims]
        if version == 2:
            encoding[name] = {"chunks": chunks, "compressors": [numcodecs.Blosc("lz4")]}
        else:  # Sharded, and with one variable chunked unlike the others.
            chunks = [n + (name == "rh") for n in chunks]
            encoding[name] = {"chunks": chunks, "shards": [2 * n for n in chunks]}
    with tempfile.TemporaryDirectory() as folder:
        ds.to_zarr(folder, zarr_format=version, encoding=encoding)
        shutil.make_archive(str(path), "zip", folder)


def write_fixtures(grids: dict[str, xr.Dataset], frames: dict[str, pd.DataFrame]) -> None:
    root = HERE / "fixtures"
    shutil.rmtree(root, ignore_errors=True)
    for folder in ("zarr2", "zarr3", "classic", "netcdf4", "set", "tables"):
        (root / folder).mkdir(parents=True)
    for name, ds in grids.items():
        write_zip(ds, root / "zarr2" / name, 2)
        write_zip(ds, root / "zarr3" / name, 3)
        ds.to_netcdf(root / "classic" / f"{name}.nc", format="NETCDF3_64BIT")
        ds.to_netcdf(root / "netcdf4" / f"{name}.nc", encoding={v: {"zlib": True} for v in ds.data_vars})
    for letter, times in (("c", slice(0, 7)), ("a", slice(7, 20)), ("b", slice(20, None))):
        grids["air"].isel(time=times).to_netcdf(root / "set" / f"air_{letter}.nc", format="NETCDF3_64BIT")
    earth.write_shapes(root / "tables")
    for name, frame in frames.items():
        frame.to_csv(root / "tables" / f"{name}.csv", index=False)


def reference(grids: dict[str, xr.Dataset], frames: dict[str, pd.DataFrame]) -> duckdb.DuckDBPyConnection:
    """DuckDB, with each grid as the rows that xarray makes of it."""
    rows = dict(frames)
    for name, ds in grids.items():
        dims = list(next(iter(ds.data_vars.values())).dims)
        rows[name] = ds.to_dataframe(dims).reset_index()
    rows["air"]["flag"] = rows["air"]["flag"].astype("Int16").replace(FLAG_FILL, pd.NA)
    for name in ("day360", "noleap"):  # DuckDB lacks these calendars, so it gets cftime's fields.
        fields = [(str(t), t.month, t.day, t.dayofyr) for t in rows[name].pop("time")]
        rows[name] = rows[name].join(pd.DataFrame(fields, columns=["label", "m", "d", "doy"]))
    rows |= earth.answers(grids, frames["stations"])
    db = duckdb.connect()
    for name, frame in rows.items():
        db.register("frame", frame)
        db.execute(f"CREATE TABLE {name} AS FROM frame")
    return db


def text(value: object) -> str:
    if value is None or isinstance(value, float) and math.isnan(value):
        return "NULL"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float | decimal.Decimal):
        return f"{float(value):.9g}"
    if isinstance(value, datetime.timedelta):
        return f"{value.total_seconds():g}s"
    return str(value)


def answer(db: duckdb.DuckDBPyConnection, case: str) -> str:
    question = case.split("\n----")[0].strip("\n")
    if "-- error: " in question:
        return question
    instead = re.search(r"^-- as: (.*)$", question, re.M)
    lines = [" | ".join(map(text, row)) for row in db.execute(instead[1] if instead else question).fetchall()]
    return "\n".join([question, "----", *(lines if "-- ordered" in question else sorted(lines))])


def main() -> None:
    warnings.simplefilter("ignore")
    rng = np.random.default_rng(7)
    truth = air(rng)
    grids = {"air": truth, "forecast": forecast(rng, truth), "odd": odd(rng), "scene": scene(rng)}
    grids |= {"day360": model_run(rng, "360_day"), "noleap": model_run(rng, "noleap")} | earth.grids()
    frames = tables(rng)
    if "--fixtures" in sys.argv:
        write_fixtures(grids, frames)
    db = reference(grids, frames)
    for path in sorted(HERE.glob("golden/*.sql")):
        cases = path.read_text().strip().split("\n\n")
        path.write_text("\n\n".join(answer(db, case) for case in cases) + "\n")


if __name__ == "__main__":
    main()
