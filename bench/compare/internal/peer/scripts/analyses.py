"""The analyses as a practised xarray user would write them. Each is named as its scenario is."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import xarray as xr

MAP = ["lat", "lon"]


def held(values: xr.DataArray) -> xr.DataArray:
    """Decodes values once for a query that goes over them twice."""
    return values.persist() if values.chunks else values.load()


def quantile_along(values: xr.DataArray, dim: str, fraction: float) -> xr.DataArray:
    if values.chunks:  # Dask needs the whole dimension in one chunk.
        values = values.chunk({dim: -1})
    return values.quantile(fraction, dim).reset_coords(drop=True)


def monthly_means(daily: xr.Dataset) -> xr.Dataset:
    return daily[["tas"]].resample(time="MS").mean()


def seasonal_spread(daily: xr.Dataset) -> xr.Dataset:
    return daily.tas.groupby("time.season").std(ddof=1).to_dataset(name="sd")


def daily_anomaly(daily: xr.Dataset) -> xr.Dataset:
    same_day = daily.tas.groupby("time.dayofyear")
    departures = same_day - same_day.mean()
    return xr.Dataset({"sd": departures.std("time", ddof=1)})


def percentile(daily: xr.Dataset) -> xr.Dataset:
    return quantile_along(daily.tas, "time", 0.9).to_dataset(name="p90")


def warm_days(daily: xr.Dataset) -> xr.Dataset:
    tas = held(daily.tas)
    warm = tas > quantile_along(tas, "time", 0.9)
    return warm.sum("lon").groupby("time.year").sum().to_dataset(name="n")


def rolling_sum(daily: xr.Dataset) -> xr.Dataset:
    totals = daily.pr.rolling(time=5, min_periods=1).sum()
    return xr.Dataset({"wettest": totals.max("time")})


def rolling_centred(daily: xr.Dataset) -> xr.Dataset:
    means = daily.tas.rolling(time=31, min_periods=1, center=True).mean()
    return xr.Dataset({"coldest": means.min("time")})


def dry_spell(daily: xr.Dataset) -> xr.Dataset:
    """xarray has no run lengths, so NumPy steps through the days."""
    dry = (daily.pr < 1).values
    spell, longest = np.zeros((2, *dry.shape[1:]), "i4")
    for today in dry:
        spell = (spell + 1) * today
        np.maximum(longest, spell, out=longest)
    return xr.Dataset({"n": (MAP, longest)}, daily[MAP].coords)


def trend(daily: xr.Dataset) -> xr.Dataset:
    """Least squares as one product, which is far faster than polyfit."""
    offsets = ((daily.time - daily.time.mean()) / np.timedelta64(1, "D")).astype(daily.tas.dtype)
    return xr.Dataset({"slope": daily.tas.dot(offsets) / offsets.dot(offsets)})


def teleconnection(daily: xr.Dataset, enso: pd.DataFrame) -> xr.Dataset:
    nino = enso.set_index(pd.to_datetime(enso.time)).nino.to_xarray()
    return xr.Dataset({"r": xr.corr(daily.tas, nino, dim="time")})


def stations(daily: xr.Dataset, sites: pd.DataFrame) -> xr.Dataset:
    at = sites.set_index("id").to_xarray()
    series = daily.tas.load().sel(lat=at.lat, lon=at.lon, method="nearest")  # Picking points from the store is slower.
    return xr.Dataset({"mean": series.reset_coords(drop=True).mean("time")})


def coarsen(daily: xr.Dataset) -> xr.Dataset:
    hottest = daily.tas.coarsen(lat=4, lon=4).mean().max("time")
    return xr.Dataset({"hottest": (["j", "i"], hottest.data)}, {"j": hottest.lat.values // 5, "i": hottest.lon.values // 7.5})


def wettest_days(daily: xr.Dataset) -> pa.Table:
    """Any hundred values bound the hundred largest from below, which spares partitioning them all."""
    pr = daily.pr.values.ravel()
    candidates = pr[pr >= np.sort(pr[:: max(1, pr.size // 100_000)])[-100]]
    return pa.table({"pr": np.sort(candidates)[-100:]})


def ensemble_median(ensemble: xr.Dataset) -> xr.Dataset:
    t2m = held(ensemble.t2m)
    return xr.Dataset({"median": quantile_along(t2m, "member", 0.5).mean(MAP), "spread": t2m.std("member", ddof=1).mean(MAP)})


def deaccumulate(ensemble: xr.Dataset) -> xr.Dataset:
    rain = ensemble.tp.diff("step")
    return xr.Dataset({"heaviest": rain.max(["member", "step"])})


def vorticity(levels: xr.Dataset) -> xr.Dataset:
    """Slices leave out the edges, where the SQL has NULL. Latitudes run southwards."""
    u, v = held(levels.u).variable, held(levels.v).variable
    curl = (v[..., 1:-1, 2:] - v[..., 1:-1, :-2]) - (u[..., :-2, 1:-1] - u[..., 2:, 1:-1])
    return xr.Dataset({"enstrophy": (curl * curl).mean(MAP)}, levels[["time", "level"]].coords)


def moisture_flux(levels: xr.Dataset) -> xr.Dataset:
    q = levels.q if levels.chunks else levels.q.load()
    eastward, northward = (q.dot(wind, dim="level") for wind in (levels.u, levels.v))
    return xr.Dataset({"transport": xr.ufuncs.hypot(eastward, northward).mean("time")})


def curvilinear_box(ocean: xr.Dataset) -> xr.Dataset:
    """Only the rows and columns that touch the box are read."""
    lat, lon = ocean.nav_lat.values, ocean.nav_lon.values
    inside = (lat >= -5) & (lat <= 5) & (lon >= -170) & (lon <= -120)
    y, x = (slice(found.min(), found.max() + 1) for found in inside.nonzero())
    tos = ocean.tos.reset_coords(drop=True)[:, y, x]
    return xr.Dataset({"sst": tos.where(xr.Variable(["y", "x"], inside[y, x])).mean(["y", "x"])})


QUERIES: list[Callable[..., Any]] = [
    monthly_means,
    seasonal_spread,
    daily_anomaly,
    percentile,
    warm_days,
    rolling_sum,
    rolling_centred,
    dry_spell,
    trend,
    teleconnection,
    stations,
    coarsen,
    wettest_days,
    ensemble_median,
    deaccumulate,
    vorticity,
    moisture_flux,
    curvilinear_box,
]
