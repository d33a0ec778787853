"""Writes air.zarr, the README's sample: a year of made-up monthly air temperatures on a 5-degree grid."""

from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

time = pd.date_range("2020-01-01", periods=12, freq="MS")
lat, lon = np.arange(87.5, -90, -5, dtype="f4"), np.arange(-177.5, 180, 5, dtype="f4")
month, y, x = np.meshgrid(np.arange(12), np.deg2rad(lat), np.deg2rad(lon), indexing="ij")

inland = 0.6 + 0.4 * np.sin(2 * x + 1) * np.cos(3 * y)
seasons = -22 * inland * np.sin(y) * np.cos(month * np.pi / 6)
air = 250 + 50 * np.cos(y) + seasons + 3 * np.sin(3 * x) * np.sin(4 * y)

ds = xr.Dataset(
    {"air": (("time", "lat", "lon"), air, {"units": "K", "long_name": "Air temperature"})},
    {"time": time, "lat": ("lat", lat, {"units": "degrees_north"}), "lon": ("lon", lon, {"units": "degrees_east"})},
    {"title": "Synthetic monthly air temperature"},
)
packing = {"dtype": "i2", "scale_factor": 0.01, "add_offset": 273.15, "_FillValue": -32768, "chunks": (3, 18, 72)}
ds.to_zarr(Path(__file__).with_name("air.zarr"), mode="w", zarr_format=2, encoding={"air": packing})
