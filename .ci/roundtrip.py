"""Checks that what Ravel writes reads back in xarray, pandas and pyarrow as what it read.

Usage: python .ci/roundtrip.py BINARY
"""

import subprocess
import sys
import tempfile
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.feather
import pyarrow.parquet
import xarray as xr

GRIDS = {
    "v3.zarr": [],
    "v2.zarr": ["--zarr-version", "2"],
    "blosc3.zarr": ["--codec", "blosc", "--chunks", "lat=3"],
    "blosc2.zarr": ["--codec", "blosc", "--zarr-version", "2"],
    "raw.zarr": ["--codec", "none"],
    "classic.nc": [],
}
DIMS = ("time", "lat", "lon")


def dataset(calendar: str, shape: tuple[int, int, int]) -> Any:
    """Returns a variable of every type, with missing cells, a descending axis and auxiliary coordinates."""
    rng = np.random.default_rng(1)
    air = rng.normal(280, 10, shape).astype("f4")
    air[rng.random(shape) < 0.2] = np.nan
    time = xr.date_range("2000-02-25", periods=shape[0], freq="12h", calendar=calendar, use_cftime=calendar != "standard")
    variables: dict[str, Any] = {
        "air": (DIMS, air, {"units": "K", "long_name": "air at 2 m, °", "weights": [0.5, 2.0]}),
        "wet": (DIMS, air > 280),
        "name": (DIMS, rng.choice(["", "a", "Zürich", "two words"], shape).astype(object)),
        "wait": (DIMS, rng.integers(0, 99, shape).astype("m8[m]").astype("m8[ns]")),
        "seen": (DIMS, np.where(air > 280, np.datetime64("2020-01-01T00:00:00.25", "ns"), np.datetime64("NaT", "ns"))),
        "gaps": (DIMS, np.round(air), {}, {"dtype": "i2", "_FillValue": -1}),
    }
    for dtype in ("i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"):
        variables[dtype] = (DIMS, rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True))
    coords = {
        "time": time,
        "lat": ("lat", np.linspace(60, -30, shape[1], dtype="f4"), {"units": "degrees_north"}),
        "area": (DIMS[1:], rng.random(shape[1:])),
        "height": 2.0,
    }
    return xr.Dataset(variables, coords, {"title": "every type"})


class Check:
    """Runs Ravel on one dataset, which is the table d."""

    def __init__(self, binary: str, folder: Path, source: Any) -> None:
        self.binary, self.folder = binary, folder
        source.to_netcdf(folder / "source.nc")
        self.source = xr.load_dataset(folder / "source.nc")

    def write(self, name: str, sql: str) -> Path:
        path = self.folder / name
        table = f"d={self.folder / 'source.nc'}"
        subprocess.run([self.binary, "-t", table, "-o", path, "--overwrite", *GRIDS.get(name, []), sql], check=True)
        return path

    def grid(self, name: str, sql: str, **options: Any) -> Any:
        return xr.load_dataset(self.write(name, sql), **({"engine": "zarr", "consolidated": True} if name.endswith(".zarr") else options))

    def whole(self, name: str) -> None:
        got = self.grid(name, "SELECT * FROM d")
        xr.testing.assert_identical(got, self.source)
        for variable in set(got.variables) - {"name"}:
            assert got[variable].dtype == self.source[variable].dtype, (name, variable, got[variable].dtype)

    def derived(self, name: str) -> None:
        # SciPy reads CDF-2 only, which a count must not put out of reach.
        got = self.grid(name, "SELECT month(time) AS month, lat, AVG(air) AS air, COUNT(air) AS n FROM d GROUP BY ALL", engine="scipy")
        air = self.source.air.reset_coords(drop=True).astype("f8").groupby("time.month")
        xr.testing.assert_allclose(got.air, air.mean(["time", "lon"]))
        xr.testing.assert_equal(got.n, air.count(["time", "lon"]))

        got = self.grid(name, "SELECT time, lat, lon, name, wet, u1, wait FROM d WHERE air > 275")
        for variable in got.data_vars:
            expected = self.source[variable].astype(object if variable == "name" else self.source[variable].dtype)
            xr.testing.assert_equal(got[variable], expected.where(self.source.air > 275).reset_coords(drop=True))

    def tables(self) -> None:
        columns = [*DIMS, "air", "wet", "i4"]
        expected = self.source.to_dataframe(DIMS).reset_index()[columns]
        readers: dict[str, Any] = {
            "t.csv": lambda path: pd.read_csv(path, parse_dates=["time"]),
            "t.json": lambda path: pd.read_json(path, convert_dates=["time"]),
            "t.jsonl": lambda path: pd.read_json(path, lines=True, convert_dates=["time"]),
            "t.parquet": lambda path: pyarrow.parquet.read_table(path).to_pandas(),
            "t.arrow": lambda path: pyarrow.feather.read_table(path).to_pandas(),
        }
        for name, read in readers.items():
            got = read(self.write(name, f"SELECT {', '.join(columns)} FROM d"))
            pd.testing.assert_frame_equal(got.astype(expected.dtypes), expected, check_exact=True)


def main(binary: str) -> None:
    warnings.simplefilter("ignore")
    for calendar in ("standard", "360_day", "noleap", "all_leap", "julian"):
        with tempfile.TemporaryDirectory() as folder:
            # The large one has several Blosc blocks in a chunk.
            check = Check(binary, Path(folder), dataset(calendar, (12, 70, 90) if calendar == "standard" else (12, 7, 9)))
            for name in GRIDS if calendar in ("standard", "360_day") else ("v3.zarr", "classic.nc"):
                check.whole(name)
            if calendar == "standard":
                check.tables()
            elif calendar == "360_day":
                for name in GRIDS:
                    check.derived(name)
        print(f"{calendar}: ok")


if __name__ == "__main__":
    main(sys.argv[1])
