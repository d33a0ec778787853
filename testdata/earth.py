"""The fixtures about the Earth, and what shapely, PROJ and xarray make of them, as tables for DuckDB."""

import json
import shutil
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyproj
import shapely
import xarray as xr

RADIUS = 6_371_008.8
SHAPES = {  # West of Greenwich, where air's longitudes are past 180.
    "Holm": "POLYGON ((-161 18, -151 17, -149.2 37, -160 36.5, -161 18), (-156 28, -153.5 28, -154.5 32, -156 28))",
    "Eyjar Ø": "MULTIPOLYGON (((-155.5 29, -154.4 29, -154.8 31, -155.5 29)), ((-148 24, -140 24, -140 42, -151 41, -148 24)))",
    "Far": "POLYGON ((10 10, 20 10, 20 20, 10 10))",
}
SATELLITE = {
    "grid_mapping_name": "geostationary",
    "perspective_point_height": 35786023.0,
    "semi_major_axis": 6378137.0,
    "semi_minor_axis": 6356752.31414,
    "latitude_of_projection_origin": 0.0,
    "longitude_of_projection_origin": -137.0,
    "sweep_angle_axis": "x",
}


def grids() -> dict[str, xr.Dataset]:
    rng = np.random.default_rng(8)
    j, i = np.meshgrid(np.arange(6), np.arange(7), indexing="ij")
    places = {"nav_lat": (("y", "x"), 18.3 + 4.1 * j + 0.4 * i), "nav_lon": (("y", "x"), -163.2 + 2.9 * i - 0.3 * j)}
    scan = {"y": ("y", np.linspace(0.16, 0.02, 9), {"units": "rad"}), "x": ("x", np.linspace(-0.12, 0.02, 8), {"units": "rad"})}
    pressures = {"level": [1000.0, 850, 700, 500], "lat": [30.0, 20], "lon": [200.0, 210]}
    return {
        "observed": xr.Dataset(
            {"air": (("lat", "lon"), rng.normal(280, 5, (4, 3)))}, {"lat": [20.0, 27, 34, 41], "lon": [-161.0, -154, -147]}
        ),
        "ocean": xr.Dataset(
            {"tos": (("month", "y", "x"), rng.normal(20, 3, (2, 6, 7)))}, {"month": [1, 2], "y": j[:, 0], "x": i[0], **places}
        ),
        "goes": xr.Dataset(
            {"height": (("y", "x"), rng.uniform(0, 9e3, (9, 8)), {"grid_mapping": "view"})}, {**scan, "view": ((), 0, SATELLITE)}
        ),
        "levels": xr.Dataset({"t": (list(pressures), rng.normal(270, 9, (4, 2, 2)))}, pressures),
    }


def write_shapes(folder: Path) -> None:
    """The same shapes as GeoJSON and, written by GDAL, as a zipped shapefile and as GeoParquet."""
    import geopandas

    features = [
        {
            "type": "Feature",
            "properties": {"country": name, "people": len(name)},
            "geometry": shapely.geometry.mapping(shapely.from_wkt(text)),
        }
        for name, text in SHAPES.items()
    ]
    (folder / "countries.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": features}, ensure_ascii=False) + "\n")
    frame = geopandas.read_file(folder / "countries.geojson")
    frame.to_parquet(folder / "countries_parquet.parquet")
    with tempfile.TemporaryDirectory() as scratch:
        frame.to_file(Path(scratch, "countries.shp"), encoding="ISO-8859-1")
        shutil.make_archive(str(folder / "countries_shp"), "zip", scratch)


def edges(centres: Any) -> Any:
    return np.concatenate([[1.5 * centres[0] - centres[1] / 2], (centres[1:] + centres[:-1]) / 2, [1.5 * centres[-1] - centres[-2] / 2]])


def cells(air: xr.Dataset) -> pd.DataFrame:
    """Each cell of air, with its bounds and its area."""
    lat, lon = edges(air.lat.values.astype("f8")), edges(air.lon.values)
    rows = [(y, x, lat[j + 1], lat[j], lon[i], lon[i + 1]) for j, y in enumerate(air.lat.values) for i, x in enumerate(air.lon.values)]
    frame = pd.DataFrame(rows, columns=["lat", "lon", "south", "north", "west", "east"])
    return frame.assign(
        area=RADIUS**2 * np.deg2rad(frame.east - frame.west) * (np.sin(np.deg2rad(frame.north)) - np.sin(np.deg2rad(frame.south)))
    )


def answers(grids: dict[str, xr.Dataset], stations: pd.DataFrame) -> dict[str, pd.DataFrame]:
    air, goes, ocean, boxes = grids["air"], grids["goes"], grids["ocean"], cells(grids["air"])
    shapes = {name: shapely.from_wkt(text) for name, text in SHAPES.items()}
    crs, height = pyproj.CRS.from_cf(SATELLITE), SATELLITE["perspective_point_height"]
    seen = goes.height.to_dataframe().reset_index()
    lon, lat = pyproj.Transformer.from_crs(crs, crs.geodetic_crs, always_xy=True).transform(seen.x * height, seen.y * height)
    seen = seen.assign(latitude=lat, longitude=lon).replace(np.inf, np.nan)
    sea = ocean.tos.isel(month=0).to_dataframe().reset_index()
    outlines = shapely.box(boxes.west - 360, boxes.south, boxes.east - 360, boxes.north)
    at, wide = stations.set_index("name").to_xarray(), air.assign_coords(lat=air.lat.astype("f8"))
    observed = grids["observed"].assign_coords(lon=grids["observed"].lon + 360)

    def inside(frame: pd.DataFrame, x: Any, y: Any) -> pd.DataFrame:
        return pd.concat(frame[shapely.contains_xy(shape, x, y)].assign(country=name) for name, shape in shapes.items())

    return {
        "goes": seen,
        "cells": boxes,
        "air_in": inside(boxes, boxes.lon - 360, boxes.lat)[["lat", "lon", "country"]],
        "goes_in": inside(seen, seen.longitude, seen.latitude),
        "ocean_in": inside(sea, sea.nav_lon, sea.nav_lat)[["y", "x", "country"]],
        "shares": pd.concat(
            boxes.assign(country=n, share=shapely.area(shapely.intersection(outlines, s)) / shapely.area(outlines))
            for n, s in shapes.items()
        ),
        "air_at_stations": wide.air.interp(lat=at.lat, lon=at.lon).to_dataframe().reset_index(),
        "air_on_observed": wide.air.interp(lat=observed.lat, lon=observed.lon).to_dataframe().reset_index(),
        "air_on_ocean": wide.air.interp(lat=ocean.nav_lat, lon=ocean.nav_lon + 360).to_dataframe().reset_index(),
    }
