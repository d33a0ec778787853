"""Writes the datasets, with the libraries that users' own files come from.

The values are synthetic. Shapes, chunking, packing and codecs follow public archives.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import climate
import cogs
import earth
import grib
import numcodecs
import numpy as np
import pandas as pd
import xarray as xr
import zarr
from sizes import Size

LZ4 = numcodecs.Blosc("lz4", 5, numcodecs.Blosc.SHUFFLE)
PACKED = {"dtype": "i2", "scale_factor": 0.002, "add_offset": 270.0, "_FillValue": -32767}


def weather(rng: Any, times: Any, lat: Any, lon: Any) -> xr.Dataset:
    """A temperature-like field: smooth, a little noisy, and quantised as GRIB leaves it."""
    y, x = np.deg2rad(lat)[:, None], np.deg2rad(lon)[None, :]
    base = 245 + 55 * np.cos(y) + 4 * np.sin(7 * x) * np.cos(5 * y)
    values = np.empty((len(times), len(lat), len(lon)), "f4")
    for i, t in enumerate(times):
        field = base + 5 * np.cos(y) * np.sin(x + t.hour * np.pi / 12) + np.sin(3 * x + i / 9)
        field += 0.05 * rng.standard_normal(base.shape, dtype="f4")
        values[i] = np.round(field * 512) / 512
    coords = {"time": times, "latitude": lat, "longitude": lon}
    return xr.Dataset({"t2m": (list(coords), values, {"units": "K"})}, coords)


def globe(nlat: int, nlon: int) -> tuple[Any, Any]:
    return np.linspace(90, -90, nlat, dtype="f4"), np.linspace(0, 360, nlon, endpoint=False, dtype="f4")


def era5(size: Size, rng: Any) -> xr.Dataset:
    lat, lon = globe(721, 1440)
    step = size.stride  # A coarser grid keeps 40.75 N, 286 E, which a query names.
    times = pd.date_range("2020-06-01", periods=size.length(120), freq="h")
    return weather(rng, times, lat[197 % step :: step], lon[1144 % step :: step])


def write_synth(path: Path, size: Size, rng: Any) -> None:
    """320 MB of float32 in 8 uncompressed chunks."""
    days, side = size.length(320), size.side(500)
    coords = {
        "time": pd.date_range("2020-01-01", periods=days, freq="D"),
        "lat": np.linspace(-90, 90, side),
        "lon": np.linspace(-180, 180, side),
    }
    ds = xr.Dataset({"v": (list(coords), rng.random((days, side, side), dtype="f4"))}, coords)
    ds.to_zarr(path, zarr_format=3, encoding={"v": {"chunks": (40, side, side), "compressors": None}})


def write_era5(path: Path, size: Size, rng: Any) -> None:
    """Zarr v2, Blosc-LZ4, one hour per chunk; sst is missing over land."""
    ds = era5(size, rng)
    land = np.sin(np.deg2rad(ds.longitude) * 3) * np.cos(np.deg2rad(ds.latitude) * 2) > 0.3
    ds["sst"] = (ds.t2m - 1).where(~land)
    one_hour = {"chunks": (1, *ds.t2m.shape[1:]), "compressors": [LZ4]}
    ds.to_zarr(path, zarr_format=2, encoding={"t2m": one_hour, "sst": one_hour})


def write_sharded(path: Path, size: Size, rng: Any) -> None:
    """Zarr v3, Zstandard, one day per shard."""
    inner = (24, 103, 120) if size.stride == 1 else (24, size.side(721), size.side(480))
    shards = (24, 721, 1440) if size.stride == 1 else (24, inner[1], 3 * inner[2])
    era5(size, rng).to_zarr(path, zarr_format=3, encoding={"t2m": {"chunks": inner, "shards": shards}})


def write_encoded(path: Path, size: Size, rng: Any, *, codec: Any) -> None:
    """Two days of era5's field, an hour to a chunk, under one codec."""
    ds = weather(rng, pd.date_range("2020-06-01", periods=size.length(48), freq="h"), *globe(size.side(721), size.side(1440)))
    ds.to_zarr(path, zarr_format=2, encoding={"t2m": {"chunks": (1, *ds.t2m.shape[1:]), "compressors": [codec]}})


def write_netcdf4(path: Path, size: Size, rng: Any) -> None:
    ds = era5(size, rng)
    deflated = {"zlib": True, "complevel": 1, "shuffle": True, "chunksizes": (1, *ds.t2m.shape[1:])}
    ds.to_netcdf(path, encoding={"t2m": PACKED | deflated})


def write_classic(path: Path, size: Size, rng: Any) -> None:
    era5(size, rng).to_netcdf(path, format="NETCDF3_64BIT", encoding={"t2m": PACKED})


def write_global(path: Path, size: Size, rng: Any) -> None:
    """era5's field from pole to pole at any scale, in a file that CDO reads."""
    ds = weather(rng, pd.date_range("2020-06-01", periods=size.length(120), freq="h"), *globe(size.side(721), size.side(1440)))
    ds.latitude.attrs["units"], ds.longitude.attrs["units"] = "degrees_north", "degrees_east"
    ds.to_netcdf(path, format="NETCDF3_64BIT", encoding={"t2m": PACKED, "time": {"dtype": "f8"}})


def write_grib(path: Path, size: Size, rng: Any, **keys: Any) -> None:
    hours = pd.date_range("2020-06-01", periods=size.length(200), freq="h")
    lat, lon = globe(size.side(720) + 1, size.side(1440))
    grib.write(path, (weather(rng, [hour], lat, lon).t2m.values[0] for hour in hours), {"bitsPerValue": 16, **keys})


def analysis(size: Size, rng: Any) -> xr.Dataset:
    steps = max(size.length(240), 2 * size.length(40) + 20)  # Every forecast has its truth.
    return weather(rng, pd.date_range("2020-01-01", periods=steps, freq="6h"), *globe(size.side(121), size.side(240)))


def write_truth(path: Path, size: Size, rng: Any) -> None:
    ds = analysis(size, rng)
    ds.to_zarr(path, zarr_format=2, encoding={"t2m": {"chunks": (8, *ds.t2m.shape[1:]), "compressors": [LZ4]}})


def write_forecast(path: Path, size: Size, rng: Any) -> None:
    """Two models' forecasts of truth.zarr, whose error grows with the lead."""
    truth = analysis(size, generator()).t2m
    inits, steps = 2 * np.arange(size.length(40)), np.arange(1, 21)
    values = truth.values[inits[:, None] + steps][None].repeat(2, axis=0)
    growth = (np.array([0.11, 0.13])[:, None] * steps).astype("f4")
    values += growth[:, None, :, None, None] * rng.standard_normal(values.shape, dtype="f4")
    coords = {
        "model": ["a", "b"],
        "time": truth.time.values[inits],
        "prediction_timedelta": steps * np.timedelta64(6, "h"),
        "latitude": truth.latitude.values,
        "longitude": truth.longitude.values,
    }
    layout = {"chunks": (1, 1, *values.shape[2:]), "compressors": [LZ4]}
    xr.Dataset({"t2m": (list(coords), values)}, coords).to_zarr(path, zarr_format=2, encoding={"t2m": layout})


def write_scene(path: Path, size: Size, rng: Any) -> None:
    """Two packed reflectance bands of a satellite scene, with a no-data corner."""
    y, x = np.arange(size.length(size.side(6144))), np.arange(size.side(6144))
    texture = np.sin(y / 90, dtype="f4")[:, None] * np.cos(x / 70, dtype="f4")
    ds = xr.Dataset(coords={"y": 5e6 - 10.0 * y, "x": 3e5 + 10.0 * x})
    for name, level, swing in (("red", 900, -400), ("nir", 3000, 1200)):
        counts = (level + swing * texture + rng.integers(0, 64, texture.shape, dtype="u2")).astype("u2")
        counts[y[:, None] + x < size.side(1500)] = 0
        ds[name] = (("y", "x"), counts, {"scale_factor": 1e-4})
    layout = {"chunks": (size.side(1024),) * 2, "compressors": [LZ4], "_FillValue": 0}
    ds.to_zarr(path, zarr_format=2, encoding={"red": layout, "nir": layout})


def write_imagery(path: Path, size: Size, rng: Any, *, images: int, bands: range) -> None:
    """Images of 24 x 24 chunks in each band. Only eight chunks of CMI_C13 are stored, from image 50,000 on."""
    pixels, first_pixel, images = 5424, 0, size.length(images)
    if size.stride > 1:
        pixels, first_pixel, images, bands = 452, 2260, min(images, 8), range(13, 14)
    first_image = max(0, 50_000 - images // 2)
    x = np.arange(first_pixel, first_pixel + pixels, dtype="f8")
    axes = {"t": (first_image + np.arange(images)) * 600, "y": 5423 - x, "x": x}
    root = zarr.open_group(path, mode="w", zarr_format=3)
    for name, values in axes.items():
        root.create_array(name, data=values, chunks=values.shape, dimension_names=[name])
    root["t"].attrs.update(units="seconds since 2023-04-19", calendar="proleptic_gregorian")
    for band in bands:
        shape = (images, pixels, pixels)
        root.create_array(f"CMI_C{band:02}", shape=shape, chunks=(1, 226, 226), dtype="f4", fill_value=np.nan, dimension_names=list(axes))
    t, corner = 50_000 - first_image, 2260 - first_pixel
    stored = min(2, images - t)
    root["CMI_C13"][t : t + stored, corner : corner + 452, corner : corner + 452] = rng.random((stored, 452, 452), dtype="f4")
    zarr.consolidate_metadata(path)


def write_regions(path: Path, size: Size, rng: Any) -> None:
    boxes = [
        ("sahara", 18, 30, 0, 30),
        ("amazon", -10, 5, 290, 310),
        ("outback", -30, -20, 125, 140),
        ("greenland", 65, 80, 300, 340),
        ("asia", 5, 55, 70, 140),
    ]
    pd.DataFrame(boxes, columns=["region", "lat_min", "lat_max", "lon_min", "lon_max"]).to_csv(path, index=False)


def parts(size: Size, rng: Any) -> xr.Dataset:
    """5 million rows of three variables, in 2,000 hours of 50 x 50 cells."""
    hours = max(8, round(2000 * size.scale))
    coords = {"time": pd.date_range("2020-01-01", periods=hours, freq="h"), "y": np.arange(50.0), "x": np.arange(50.0)}
    return xr.Dataset({name: (list(coords), rng.random((hours, 50, 50), dtype="f4")) for name in "abc"}, coords)


def write_files(path: Path, size: Size, rng: Any) -> None:
    ds = parts(size, rng)
    path.mkdir()
    for hour in range(ds.sizes["time"]):
        ds.isel(time=[hour]).to_netcdf(path / f"{hour:06}.nc", encoding={"time": {"units": "hours since 2020-01-01"}})


def write_chunks(path: Path, size: Size, rng: Any) -> None:
    parts(size, rng).to_zarr(path, zarr_format=3, encoding={name: {"chunks": (1, 50, 50)} for name in "abc"})


def write_sparse(path: Path, size: Size, rng: Any) -> None:
    """A packed field in which half of the chunks are absent, and clouds mask more than half of the other cells."""
    rows, columns = size.side(180), size.side(360)
    ds = weather(rng, pd.date_range("2020-06-01", periods=size.length(48), freq="D"), *globe(4 * rows, 4 * columns))
    day, y, x = np.ogrid[tuple(slice(n) for n in ds.t2m.shape)]
    outside_swath = (day + y // rows + x // columns) % 2 == 1
    ds.t2m.values[outside_swath | (np.sin(x / 5 + day) * np.cos(y / 7) > -0.1)] = np.nan
    layout = {"chunks": (1, rows, columns), "compressors": [LZ4]}
    ds.to_zarr(path, zarr_format=2, write_empty_chunks=False, encoding={"t2m": PACKED | layout})


def generator() -> Any:
    return np.random.default_rng(0)


ONE_BAND = range(13, 14)
WRITERS: dict[str, Callable[[Path, Size, Any], None]] = {
    "synth.zarr": write_synth,
    "era5.zarr": write_era5,
    "sharded.zarr": write_sharded,
    "era5_deflate.nc": write_netcdf4,
    "era5_classic.nc": write_classic,
    "truth.zarr": write_truth,
    "forecast.zarr": write_forecast,
    "cogs": cogs.write_bands,
    "scene.zarr": write_scene,
    "goes.zarr": partial(write_imagery, images=102_988, bands=range(1, 189)),
    "regions.csv": write_regions,
    "countries.geojson": earth.write_countries,
    "stations_10k.csv": partial(earth.write_stations, count=10_000),
    "stations_2k.csv": partial(earth.write_stations, count=2_000),
    "global.nc": write_global,
    "one_degree.txt": earth.write_one_degree,
    "ocean.zarr": partial(earth.write_ocean, months=12, land=False),
    "seas.zarr": partial(earth.write_ocean, months=60, land=True),
    "daily.zarr": climate.write_maps,
    "series.zarr": climate.write_series,
    "years": climate.write_years,
    "tas.nc": partial(climate.write_uncompressed, variable="tas"),
    "pr.nc": partial(climate.write_uncompressed, variable="pr"),
    "ensemble.zarr": climate.write_ensemble,
    "levels.zarr": climate.write_levels,
    "sites.csv": climate.write_sites,
    "enso.csv": climate.write_index,
    "zstd.zarr": partial(write_encoded, codec=numcodecs.Zstd()),
    "zlib.zarr": partial(write_encoded, codec=numcodecs.Zlib()),
    "blosc.zarr": partial(write_encoded, codec=LZ4),
    "lz4.zarr": partial(write_encoded, codec=numcodecs.LZ4()),
    "complex.grib2": partial(write_grib, packingType="grid_complex_spatial_differencing", orderOfSpatialDifferencing=2),
    "ccsds.grib2": partial(write_grib, packingType="grid_ccsds"),
    "open_1k.zarr": partial(write_imagery, images=2, bands=ONE_BAND),
    "open_100k.zarr": partial(write_imagery, images=174, bands=ONE_BAND),
    "open_59m.zarr": partial(write_imagery, images=102_988, bands=ONE_BAND),
    "files": write_files,
    "chunks.zarr": write_chunks,
    "sparse.zarr": write_sparse,
}
