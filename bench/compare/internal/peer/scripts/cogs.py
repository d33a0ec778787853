"""The scenario on Cloud-Optimized GeoTIFF: its data, and its query as a user of rioxarray would write it."""

from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr
from sizes import Size


def write_bands(path: Path, size: Size, rng: Any) -> None:
    """Two bands as Sentinel-2's COGs have them: 10,980 pixels square, in deflated tiles of 1,024 with a predictor, and a no-data corner."""
    import rasterio

    path.mkdir()
    y, x = np.arange(size.length(size.side(10_980))), np.arange(size.side(10_980))
    texture = np.sin(y / 90, dtype="f4")[:, None] * np.cos(x / 70, dtype="f4")
    place = {"crs": "EPSG:32633", "transform": rasterio.Affine(10, 0, 300_000, 0, -10, 5_000_040), "height": len(y), "width": len(x)}
    layout = {"driver": "COG", "count": 1, "dtype": "uint16", "nodata": 0, "compress": "deflate", "predictor": 2, "blocksize": 1024}
    for name, level, swing in (("red", 900, -400), ("nir", 3000, 1200)):
        counts = (level + swing * texture + rng.integers(0, 64, texture.shape, dtype="u2")).astype("u2")
        for row in range(min(len(y), size.side(2500))):
            counts[row, : size.side(2500) - row] = 0
        with rasterio.open(path / f"{name}.tif", "w", overview_resampling="nearest", **place, **layout) as image:
            image.write(counts, 1)


def open_band(source: str, dask: bool) -> xr.Dataset:
    import rioxarray

    band: Any = rioxarray.open_rasterio(source, masked=True, chunks=True if dask else None, lock=False)
    return xr.Dataset({"band_1": band.squeeze("band", drop=True).drop_vars("spatial_ref")})


def ndvi(red: xr.Dataset, nir: xr.Dataset) -> xr.Dataset:
    low, high = red.band_1, nir.band_1
    return xr.Dataset({"ndvi": ((high - low) / (high + low)).mean("x")})
