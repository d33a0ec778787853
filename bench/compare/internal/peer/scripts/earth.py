"""The scenarios about the Earth: their data, and their queries as the field's own tools do them."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import xarray as xr
from sizes import Size
from tables import rows

ONE_DEGREE = "gridtype=lonlat\nxsize=360\nysize=180\nxname=longitude\nyname=latitude\nxfirst=0.5\nxinc=1\nyfirst=-89.5\nyinc=1\n"


def write_countries(path: Path, size: Size, rng: Any) -> None:
    """177 ragged outlines of 60 corners that do not overlap, over a third of the map. Natural Earth's 110m file can be put in its place."""
    features, angles = [], np.linspace(0, 2 * np.pi, 60, endpoint=False)
    for number, slot in enumerate(rng.choice(20 * 10, 177, replace=False)):
        reach = rng.uniform(0.55, 1) * rng.uniform(0.75, 1, len(angles))
        ring = np.column_stack(
            [-171 + 18 * (slot % 20) + 9 * reach * np.cos(angles), -76.5 + 17 * (slot // 20) + 8.5 * reach * np.sin(angles)]
        )
        geometry = {"type": "Polygon", "coordinates": [[*ring.tolist(), ring[0].tolist()]]}
        features.append({"type": "Feature", "properties": {"ADMIN": f"country {number}"}, "geometry": geometry})
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))


def write_stations(path: Path, size: Size, rng: Any, *, count: int) -> None:
    places = {"lat": rng.uniform(-70, 80, count).round(4), "lon": rng.uniform(10, 350, count).round(4)}
    pd.DataFrame({"id": np.arange(count), **places}).to_csv(path, index=False)


def write_one_degree(path: Path, size: Size, rng: Any) -> None:
    """The target of regridding, as CDO is told of it."""
    path.write_text(ONE_DEGREE)


def write_ocean(path: Path, size: Size, rng: Any, *, months: int, land: bool) -> None:
    """Months on a quarter-degree curvilinear grid."""
    j, i = np.meshgrid(np.linspace(0, 1, size.side(1021)), np.linspace(0, 1, size.side(1442), endpoint=False), indexing="ij")
    lat, lon = -78 + 165 * j + 3 * j**4 * np.sin(4 * np.pi * i), (253 + 360 * i + 25 * j**3 * np.sin(2 * np.pi * i)) % 360 - 180
    times = pd.date_range("2001-01-01", periods=size.length(months), freq="MS")
    tos = 28 * np.cos(np.deg2rad(lat)).astype("f4") + np.round(rng.standard_normal((len(times), *lat.shape), dtype="f4") * 128) / 256
    if land:
        tos[:, np.cos(np.deg2rad(3 * lat)) * np.cos(np.deg2rad(2 * lon + 140)) > 0.6] = np.nan
    coords = {"time": times, "nav_lat": (("y", "x"), lat.astype("f4")), "nav_lon": (("y", "x"), lon.astype("f4"))}
    xr.Dataset({"tos": (("time", "y", "x"), tos)}, coords).to_zarr(path, zarr_format=2, encoding={"tos": {"chunks": (12, 256, 256)}})


def country_means(era5: xr.Dataset, countries: dict[str, Any]) -> pa.Table:
    import flox.xarray
    import regionmask
    import shapely

    names = np.array([feature["properties"]["ADMIN"] for feature in countries["features"]])
    regions = regionmask.Regions([shapely.geometry.shape(feature["geometry"]) for feature in countries["features"]], overlap=False)
    mask = regions.mask(era5.longitude.astype("f8"), era5.latitude.astype("f8"))
    found = np.unique(mask.values[mask.notnull().values])
    means = flox.xarray.xarray_reduce(
        era5.t2m, mask.assign_coords(era5[["latitude", "longitude"]].coords), func="mean", expected_groups=found
    )
    return rows(xr.Dataset({"mean": means.rename(mask="name").assign_coords(name=names[found.astype(int)]).transpose("name", "time")}))


def stations_bilinear(era5: xr.Dataset, stations: pd.DataFrame) -> xr.Dataset:
    at = stations.set_index("id").to_xarray()
    return era5[["t2m"]].interp(latitude=at.lat, longitude=at.lon).transpose("id", "time")


def nearest_curvilinear(ocean: xr.Dataset, stations: pd.DataFrame) -> xr.Dataset:
    from scipy.spatial import cKDTree

    def in_space(lat: Any, lon: Any) -> Any:
        lat, lon = np.deg2rad(np.ravel(lat).astype("f8")), np.deg2rad(np.ravel(lon).astype("f8"))
        return np.column_stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])

    tree = cKDTree(in_space(ocean.nav_lat, ocean.nav_lon), balanced_tree=False, compact_nodes=False)  # These build fastest.
    y, x = np.unravel_index(tree.query(in_space(stations.lat, stations.lon))[1], ocean.nav_lat.shape)
    tos = ocean.tos.reset_coords(drop=True).load()
    return xr.Dataset(
        {"tos": tos.isel(y=xr.DataArray(y, {"id": stations.id}), x=xr.DataArray(x, {"id": stations.id})).transpose("id", "time")}
    )
