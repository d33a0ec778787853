"""Checks that what Ravel writes reads back in xarray, pandas and pyarrow as what it read.

Usage: python .ci/roundtrip.py BINARY
"""

import subprocess
import sys
import tempfile
import warnings
from pathlib import Path
from typing import Any

import netCDF4
import numcodecs
import numpy as np
import pandas as pd
import pyarrow.feather
import pyarrow.parquet
import xarray as xr
import zarr

GRIDS = {
    "v3.zarr": [],
    "v2.zarr": ["--zarr-version", "2"],
    "blosc3.zarr": ["--codec", "blosc", "--chunks", "lat=3"],
    "blosc2.zarr": ["--codec", "blosc", "--zarr-version", "2"],
    "raw.zarr": ["--codec", "none"],
    "classic.nc": [],
    "deflated.nc4": ["--chunks", "lat=1"],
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

    def whole(self, name: str, **options: Any) -> None:
        got = self.grid(name, "SELECT * FROM d", **options)
        assert got.attrs.pop("Conventions").startswith("CF-") and got.attrs.pop("history").endswith("SELECT * FROM d")
        xr.testing.assert_identical(got, self.source)
        for variable in set(got.variables) - {"name"}:
            assert got[variable].dtype == self.source[variable].dtype, (name, variable, got[variable].dtype)

    def derived(self, name: str) -> None:
        # SciPy reads CDF-2 only, which a count must not put out of reach.
        sql = "SELECT month(time) AS month, lat, AVG(air) AS air, COUNT(air) AS n FROM d GROUP BY ALL"
        got = self.grid(name, sql, engine="h5netcdf" if name.endswith(".nc4") else "scipy").reset_coords(drop=True)
        air = self.source.air.reset_coords(drop=True).astype("f8").groupby("time.month")
        xr.testing.assert_allclose(got.air, air.mean(["time", "lon"]))
        xr.testing.assert_equal(got.n, air.count(["time", "lon"]))

        got = self.grid(name, "SELECT time, lat, lon, name, wet, u1, wait FROM d WHERE air > 275").reset_coords(drop=True)
        for variable in got.data_vars:
            expected = self.source[variable].astype(object if variable == "name" else self.source[variable].dtype)
            xr.testing.assert_equal(got[variable], expected.where(self.source.air > 275).reset_coords(drop=True))

    def modified(self, name: str) -> None:
        """Has netCDF-C add records, a variable and attributes to a file, and change a cell."""
        path, old, new = self.write(name, "SELECT time, lat, lon, air, i2, name FROM d"), self.source.sizes["time"], 40
        with netCDF4.Dataset(path, "a") as file:
            file["time"][old:new] = file["time"][old - 1] + np.arange(1, new - old + 1)
            file["air"][old + 1 : new], file["air"][0, 0, 0], file["name"][1, 1, 1] = 7, 5, "x"
            if name.endswith(".nc4"):  # h5netcdf cannot read texts that are shorter than their dimension
                file["name"][old:new] = np.full((new - old, *file["name"].shape[1:]), "new", object)
            file.createVariable("more", "f4", DIMS)[:] = 3
            file["air"].setncatts({f"note{i}": "a" * 300 for i in range(12)})
            file.title = "changed"
        for engine in ("netcdf4", "h5netcdf") if name.endswith(".nc4") else ("netcdf4",):
            got = xr.load_dataset(path, engine=engine)
            xr.testing.assert_equal(got.air[1:old], self.source.air[1:])
            assert got.air[0, 0, 0] == 5 and got.air[old].isnull().all() and (got.air[old + 1 :] == 7).all() and (got.more == 3).all()
            assert got.title == "changed" and got.air.note11 and got.sizes["time"] == new and got["name"][1, 1, 1].item().startswith("x")

    def appended(self, name: str, version: int, air: dict[str, Any], consolidated: bool) -> None:
        """Appends twice to what xarray began, and compares with what xarray writes in one go."""
        path, whole = self.folder / f"{name}.zarr", self.folder / f"{name}-whole.zarr"
        encoding = {"air": {"chunks": (4, 3, 9)} | air, "time": {"units": "days since 1999-01-01", "dtype": "f8", "chunks": (2,)}}
        source = self.source.drop_encoding()
        source["name"], source["seen"].encoding = source["name"].astype(object), {"units": "milliseconds since 2020-01-01", "dtype": "i8"}
        source["wait"].encoding = {"units": "minutes", "dtype": "i8"}
        source.to_zarr(whole, zarr_format=version, encoding=encoding)
        source.isel(time=slice(5)).to_zarr(path, zarr_format=version, encoding=encoding, consolidated=consolidated)
        for rows in ("LIMIT 1 OFFSET 5", "OFFSET 6"):
            sql = f"SELECT lon, lat, * EXCLUDE (lon, lat) FROM d WHERE time IN (SELECT DISTINCT time FROM d ORDER BY time {rows})"
            subprocess.run([self.binary, "-t", f"d={self.folder / 'source.nc'}", "-o", path, "--append", "time", sql], check=True)
        for view in {consolidated, False}:
            xr.testing.assert_identical(xr.open_zarr(path, consolidated=view).load(), xr.open_zarr(whole).load())

    def tables(self) -> None:
        columns = [*DIMS, "air", "wet", "i4"]
        expected = self.source.to_dataframe(DIMS).reset_index()[columns]
        readers: dict[str, Any] = {
            "t.csv": lambda path: pd.read_csv(path, parse_dates=["time"]),
            "t.tsv.gz": lambda path: pd.read_csv(path, sep="\t", parse_dates=["time"]),
            "t.json": lambda path: pd.read_json(path, convert_dates=["time"]),
            "t.jsonl": lambda path: pd.read_json(path, lines=True, convert_dates=["time"]),
            "t.parquet": lambda path: pyarrow.parquet.read_table(path).to_pandas(),
            "t.arrow": lambda path: pyarrow.feather.read_table(path).to_pandas(),
        }
        for name, read in readers.items():
            got = read(self.write(name, f"SELECT {', '.join(columns)} FROM d"))
            pd.testing.assert_frame_equal(got.astype(expected.dtypes), expected, check_exact=True)


def stores() -> dict[str, tuple[int, dict[str, Any], bool]]:
    """Returns layouts to append to: a version, the encoding of air, and whether the metadata is consolidated."""
    codecs, packed = zarr.codecs, {"dtype": "i2", "scale_factor": 0.01, "add_offset": 280.0, "_FillValue": -9999}
    checked = [numcodecs.Shuffle(4), numcodecs.Fletcher32()]
    return {
        "blosc2": (2, {}, True),
        "delta2": (2, packed | {"filters": [numcodecs.Delta("<i2")], "compressors": [numcodecs.Zlib(3)]}, False),
        "bits2": (2, {"compressors": [numcodecs.Blosc("zstd", shuffle=numcodecs.Blosc.BITSHUFFLE)]}, True),
        "checked2": (2, {"filters": checked, "compressors": [numcodecs.LZ4()], "_FillValue": -1.0}, True),
        "zstd3": (3, {}, False),
        "sharded3": (3, packed | {"shards": (8, 6, 9), "compressors": [codecs.BloscCodec(cname="zlib")]}, True),
        "transposed3": (
            3,
            {
                "filters": [codecs.TransposeCodec(order=(1, 2, 0))],
                "serializer": codecs.BytesCodec(endian="big"),
                "compressors": [codecs.GzipCodec(), codecs.Crc32cCodec()],
            },
            True,
        ),
    }


def main(binary: str) -> None:
    warnings.simplefilter("ignore")
    for calendar in ("standard", "360_day", "noleap", "all_leap", "julian"):
        with tempfile.TemporaryDirectory() as folder:
            # The large one has several Blosc blocks in a chunk.
            check = Check(binary, Path(folder), dataset(calendar, (12, 70, 90) if calendar == "standard" else (12, 7, 9)))
            for name in GRIDS if calendar in ("standard", "360_day") else ("v3.zarr", "classic.nc", "deflated.nc4"):
                check.whole(name)
            if calendar == "standard":
                check.tables()
                check.whole("deflated.nc4", engine="h5netcdf")
            elif calendar == "360_day":
                for name in GRIDS:
                    check.derived(name)
            elif calendar == "noleap":
                check.modified("deflated.nc4")
                check.modified("classic.nc")
                for name, layout in stores().items():
                    check.appended(name, *layout)
        print(f"{calendar}: ok")


if __name__ == "__main__":
    main(sys.argv[1])
