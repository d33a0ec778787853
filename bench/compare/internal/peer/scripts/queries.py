"""Each scenario's query as a practised xarray user would write it.

A query takes the opened tables by name. It returns the columns of the SQL: as a
dataset, or as an Arrow table where the scenario is about producing rows.
"""

from collections.abc import Callable
from typing import Any

import analyses
import cogs
import earth
import grib
import numpy as np
import pandas as pd
import pyarrow as pa
import xarray as xr
from tables import rows

BOX = {"latitude": slice(50, 25), "longitude": slice(235, 290)}


def named(**arrays: Any) -> xr.Dataset:
    return xr.Dataset(arrays)


def anomaly(era5: xr.Dataset) -> xr.Dataset:
    by_hour = era5.t2m.sel(BOX).groupby("time.hour")
    return named(mean=abs(by_hour - by_hour.mean()).mean(["latitude", "longitude"]))


def forecast_skill(forecast: xr.Dataset, truth: xr.Dataset) -> xr.Dataset:
    observed = truth.t2m.load().sel(time=forecast.time + forecast.prediction_timedelta)
    error = forecast.t2m - observed.assign_coords(time=forecast.time)
    rmse = np.sqrt((error**2).mean(["time", "latitude", "longitude"]))
    return named(rmse=rmse.rename(prediction_timedelta="lead"))


def region_means(era5: xr.Dataset, regions: pd.DataFrame) -> xr.Dataset:
    window = era5.t2m.sel(latitude=slice(regions.lat_max.max(), regions.lat_min.min()))
    means = [window.sel(latitude=slice(r.lat_max, r.lat_min), longitude=slice(r.lon_min, r.lon_max)).mean() for r in regions.itertuples()]
    return named(mean=xr.concat(means, pd.Index(list(regions.region), name="region")))


def histogram(era5: xr.Dataset) -> pa.Table:
    counts = np.asarray(np.bincount(np.floor(era5.t2m.data).astype("i4").ravel(), minlength=400))
    (bins,) = counts.nonzero()
    return pa.table({"bin": bins, "n": counts[bins]})


def weighted_mean(era5: xr.Dataset) -> xr.Dataset:
    weights = np.cos(np.deg2rad(era5.latitude))
    return named(mean=era5.sst.weighted(weights).mean(["latitude", "longitude"]))


def goes_tile(goes: xr.Dataset) -> xr.Dataset:
    return named(mean=goes.CMI_C13.sel(t="2024-03-31 05:20:00", y=slice(3163, 2938), x=slice(2260, 2485)).mean())


def sparse_scan(sparse: xr.Dataset) -> xr.Dataset:
    t2m = sparse.t2m if sparse.chunks else sparse.t2m.load()
    return named(n=t2m.count(["latitude", "longitude"]), mean=t2m.mean(["latitude", "longitude"]))


def filtered(parts: xr.Dataset) -> pa.Table:
    parts = parts.compute()
    return rows(parts, parts.a.values > 0.875)


QUERIES: dict[str, Callable[..., Any]] = {
    "full_scan": lambda synth: named(mean=synth.v.mean()),
    "pruned_scan": lambda synth: named(mean=synth.v.sel(time=slice(None, "2020-02-09")).mean()),
    "group_by_cell": lambda synth: named(mean=synth.v.mean("time")),
    "zonal_mean": lambda era5: named(mean=era5.t2m.mean(["time", "longitude"])),
    "climatology": lambda era5: named(mean=era5.t2m.sel(BOX).groupby("time.hour").mean()),
    "weighted_mean": weighted_mean,
    "value_filter": lambda era5: named(n=(era5.t2m > 300).sum()),
    "histogram": histogram,
    "point_series": lambda era5: named(t2m=era5.t2m.sel(latitude=40.75, longitude=286, drop=True)),
    "ndvi": lambda scene: named(ndvi=((scene.nir - scene.red) / (scene.nir + scene.red)).mean("x")),
    "ndvi_cog": cogs.ndvi,
    "anomaly": anomaly,
    "forecast_skill": forecast_skill,
    "region_means": region_means,
    "goes_tile": goes_tile,
    "country_means": earth.country_means,
    "stations_bilinear": earth.stations_bilinear,
    "nearest_curvilinear": earth.nearest_curvilinear,
    "grib_mean": grib.mean,
    "whole": lambda parts: rows(parts),
    "projected": lambda parts: pa.table({"a": parts.a.values.ravel()}),
    "filtered": filtered,
    "pruned": lambda parts: rows(parts.sel(time=["2020-01-01 05:00:00"])),
    "limit": lambda parts: rows(parts.isel(time=[0])).slice(0, 1000),
    "sparse_scan": sparse_scan,
    "stream_rows": lambda truth: rows(truth),
    **{query.__name__: query for query in analyses.QUERIES},
}
