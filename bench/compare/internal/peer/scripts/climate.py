"""Writes the analyses' datasets: a decade of a model's days, an ensemble forecast, and winds on pressure levels."""

from functools import cache
from pathlib import Path
from typing import Any

import numcodecs
import numpy as np
import pandas as pd
import xarray as xr
from sizes import Size

EARTH_RADIUS = 6_371_000.0
LAT_STEP, LON_STEP = 1.25, 1.875
PRESSURES = [1000.0, 925, 850, 700, 600, 500, 400, 300, 250, 200, 150, 100, 50]


def quantised(values: Any, steps_per_unit: int) -> Any:
    return np.rint(values * steps_per_unit) / steps_per_unit


def red_noise(rng: Any, *shape: int) -> Any:
    """Noise of unit variance that lingers along the first dimension, so that there are spells."""
    memory, series = 0.8, rng.standard_normal(shape, dtype="f4")
    series[1:] *= (1 - memory**2) ** 0.5
    for step in range(len(series) - 1):
        series[step + 1] += memory * series[step]
    return series


def days(size: Size) -> pd.DatetimeIndex:
    return pd.date_range("2001-01-01", periods=size.length(3652), freq="D")


def model_grid(size: Size) -> tuple[Any, Any]:
    """144 x 192 cells. A smaller grid is a patch on the equator with cells of the same size, in whole blocks of 4 x 4."""
    rows, columns = 8 * max(1, 18 // size.stride), 4 * size.side(48)
    return (np.arange(rows) + 0.5 - rows / 2) * LAT_STEP, (np.arange(columns) + 0.5) * LON_STEP


@cache
def model_run(size: Size) -> xr.Dataset:
    """Temperature and rain, which several datasets store in their own ways."""
    rng, time, (lat, lon) = np.random.default_rng(0), days(size), model_grid(size)
    phi = np.deg2rad(lat, dtype="f4")[None, :, None]
    summer = np.sin((time.dayofyear.to_numpy("f4") - 109) * (2 * np.pi / 365.25))[:, None, None]
    shape = len(time), len(lat), len(lon)
    tas = quantised(3 * red_noise(rng, *shape) + (250 + 50 * np.cos(phi) + 12 * summer * np.sin(phi)), 512)
    pr = quantised(np.square(3 * red_noise(rng, *shape).clip(min=0)), 64)
    axes = {"time": time, "lat": ("lat", lat, {"units": "degrees_north"}), "lon": ("lon", lon, {"units": "degrees_east"})}
    return xr.Dataset({"tas": (list(axes), tas, {"units": "K"}), "pr": (list(axes), pr, {"units": "mm/day"})}, axes)


def write_zarr(ds: xr.Dataset, path: Path, **chunks: int) -> None:
    """Blosc-LZ4, with the dimensions that are not named whole."""
    lz4 = numcodecs.Blosc("lz4", 5, numcodecs.Blosc.SHUFFLE)
    encoding = {name: {"chunks": [chunks.get(str(dim), n) for dim, n in v.sizes.items()], "compressors": [lz4]} for name, v in ds.items()}
    ds.to_zarr(path, zarr_format=2, encoding=encoding)


def write_maps(path: Path, size: Size, rng: Any) -> None:
    """30 days to a chunk, and more on a small grid, where Dask would spend its time on the graph."""
    write_zarr(model_run(size), path, time=30 * size.stride)


def write_series(path: Path, size: Size, rng: Any) -> None:
    write_zarr(model_run(size)[["tas"]], path, lat=size.side(16), lon=size.side(16))


def write_netcdf(ds: xr.Dataset, path: Path, **layout: Any) -> None:
    """NetCDF-4 with a chunk for each day, which is the record that CDO reads at a time."""
    encoding = {name: {"chunksizes": (1, *v.shape[1:]), **layout} for name, v in ds.items() if "time" in v.dims}
    encoding["time"] = {"units": "days since 2001-01-01", "dtype": "f8"}
    ds.to_netcdf(path, encoding=encoding, unlimited_dims=["time"])


def write_years(path: Path, size: Size, rng: Any) -> None:
    """A deflated file for each year, as CMIP publishes them."""
    path.mkdir()
    for year, ds in model_run(size)[["tas"]].groupby("time.year"):
        write_netcdf(ds, path / f"{year}.nc", zlib=True, complevel=1, shuffle=True)


def write_uncompressed(path: Path, size: Size, rng: Any, *, variable: str) -> None:
    """One variable as CDO reads it fastest, so that its operators are measured rather than zlib.

    Without the cells' areas CDO would join their corners by great circles, which moves a global mean by 3 parts in a million.
    """
    ds = model_run(size)[[variable]]
    ds[variable] = ds[variable].assign_attrs(cell_measures="area: areacella")
    band = np.sin(np.deg2rad(ds.lat + LAT_STEP / 2)) - np.sin(np.deg2rad(ds.lat - LAT_STEP / 2))
    ds["areacella"] = (band * xr.full_like(ds.lon, np.deg2rad(LON_STEP) * EARTH_RADIUS**2)).variable
    ds.areacella.attrs["units"] = "m2"
    write_netcdf(ds, path)


def one_degree(size: Size) -> dict[str, Any]:
    return {"lat": np.linspace(90, -90, size.side(181)), "lon": np.linspace(0, 360, size.side(360), endpoint=False)}


def write_ensemble(path: Path, size: Size, rng: Any) -> None:
    """31 members of 40 steps, with rain that accumulates from the start."""
    axes = {"member": np.arange(size.length(31)), "step": pd.timedelta_range(0, periods=40, freq="6h"), **one_degree(size)}
    shape = [len(axis) for axis in axes.values()]
    t2m = quantised(280 + 4 * rng.standard_normal(shape, dtype="f4"), 128)
    tp = quantised(rng.standard_normal(shape, dtype="f4").clip(min=0), 64).cumsum(axis=1)
    write_zarr(xr.Dataset({"t2m": (list(axes), t2m), "tp": (list(axes), tp)}, axes), path, member=1, step=8)


def write_levels(path: Path, size: Size, rng: Any) -> None:
    axes = {"time": pd.date_range("2020-01-01", periods=size.length(48), freq="6h"), "level": PRESSURES, **one_degree(size)}
    ds = xr.Dataset(coords=axes)
    for name, (mean, deviation) in {"u": (8, 9), "v": (0, 7), "q": (5, 1)}.items():
        noise = rng.standard_normal([len(axis) for axis in axes.values()], dtype="f4")
        ds[name] = list(axes), quantised(mean + deviation * noise, 256)
    write_zarr(ds, path, time=1)


def write_sites(path: Path, size: Size, rng: Any) -> None:
    """2,000 places within the model's grid."""
    lat, lon = (rng.uniform(axis[0], axis[-1], 2000).round(6) for axis in model_grid(size))
    pd.DataFrame({"lat": lat, "lon": lon}).to_csv(path, index_label="id")


def write_index(path: Path, size: Size, rng: Any) -> None:
    time = days(size)
    pd.Series(red_noise(rng, len(time)), time, "f8", "nino").round(3).to_csv(path, index_label="time")
