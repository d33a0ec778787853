"""The scenarios about GRIB: their data, and their query with cfgrib."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import xarray as xr


def write(path: Path, hours: Iterable[Any], keys: dict[str, Any]) -> None:
    """Writes global fields of 2 m temperature as the steps of one forecast."""
    import eccodes

    with path.open("wb") as file:
        for step, field in enumerate(hours):
            rows, columns = field.shape
            steps = {"iDirectionIncrementInDegrees": 360 / columns, "jDirectionIncrementInDegrees": 180 / (rows - 1)}
            grid = {"Ni": columns, "Nj": rows, **steps}
            corners = {"latitudeOfFirst": 90, "longitudeOfFirst": 0, "latitudeOfLast": -90, "longitudeOfLast": 360 - 360 / columns}
            grid |= {f"{key}GridPointInDegrees": value for key, value in corners.items()}
            handle = eccodes.codes_grib_new_from_samples("regular_ll_sfc_grib2")
            for key, value in {**grid, "paramId": 167, "step": step, **keys}.items():
                eccodes.codes_set(handle, key, value)
            eccodes.codes_set_values(handle, field.ravel().astype("f8"))
            eccodes.codes_write(handle, file)
            eccodes.codes_release(handle)


def mean(forecast: xr.Dataset) -> xr.Dataset:
    return xr.Dataset({"mean": forecast.t2m.mean("step").reset_coords(drop=True)})
