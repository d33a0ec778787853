"""Writes fixtures.zip: small files that bend the CF conventions, and how each should read.

usage: generate.py   (needs xarray, zarr, netCDF4, cftime, h5py and hdf5plugin)

Expected values come from xarray and cftime. They are written out by hand only
where docs/formats.md says that Ravel differs from xarray.
"""

import json
import tempfile
import warnings
import zipfile
from pathlib import Path
from typing import Any

import cftime
import h5py
import hdf5plugin
import netCDF4
import numpy as np
import xarray as xr
import zarr

Column = dict[str, Any]
Columns = dict[str, Column]

SQL_TYPES = {"f4": "FLOAT", "f8": "DOUBLE", "i1": "TINYINT", "i2": "SMALLINT", "i4": "INTEGER", "i8": "BIGINT", "b1": "BOOLEAN"}
HOUR = 3_600_000_000
cases: list[dict[str, Any]] = []


def case(name: str, source: str, columns: Columns | None = None, **more: Any) -> None:
    """Records a case. `more` may hold options, tables, a warning or an error."""
    cases.append({"name": name, "source": source, "columns": columns or {}, **more})


def column(sql_type: str, *values: Any) -> Column:
    return {"type": sql_type, "values": list(values)}


def from_xarray(variable: xr.DataArray) -> Column:
    values = variable.values.ravel()
    if values.dtype.kind in "OUT":
        return column("VARCHAR", *values.tolist())
    sql_type = SQL_TYPES[f"{values.dtype.kind}{values.dtype.itemsize}"]
    return column(sql_type, *(None if np.isnan(v) else v.item() for v in values))


def labels(values: Any, units: str, calendar: str) -> Column:
    dates = cftime.num2date(np.asarray(values), units, calendar)
    name = dates[0].calendar
    texts = [str(d).rstrip("0") if d.microsecond else str(d) for d in dates]
    return column("TIMESTAMP" if name in ("standard", "proleptic_gregorian") else f"TIMESTAMP({name})", *texts)


def netcdf(path: Path, file_format: str = "NETCDF3_64BIT_DATA", **variables: tuple[Any, ...]) -> str:
    """Writes variables, given as (dimensions, array, attributes), exactly as they are."""
    path.parent.mkdir(exist_ok=True)
    with netCDF4.Dataset(path, "w", format=file_format) as f:
        for name, (dims, values, *rest) in variables.items():
            attrs, values = dict(*rest), np.asarray(values)
            for dim, size in zip(dims.split(), values.shape, strict=False):
                if dim not in f.dimensions:
                    f.createDimension(dim, size)
            layout = {key: attrs.pop(key) for key in ("chunksizes", "compression") if key in attrs}
            v = f.createVariable(name, values.dtype, dims.split(), fill_value=attrs.pop("_FillValue", None), **layout)
            v.set_auto_maskandscale(False)
            v.set_auto_chartostring(False)
            v[...] = values
            v.setncatts(attrs)
    return path.name


def masks_and_packing(root: Path) -> None:
    f4, i2 = np.float32, np.int16
    counts = np.array([-32767, -5, 0, 7, 11, 300, 1234, 20000, 32767], "i2")
    source = netcdf(
        root / "packed.nc",
        double=("x", counts, {"_FillValue": i2(-32767), "scale_factor": 0.01, "add_offset": 273.15}),
        single=("x", counts, {"_FillValue": i2(-32767), "scale_factor": f4(0.01), "add_offset": f4(273.15)}),
        scale_only=("x", counts, {"scale_factor": f4(0.1)}),
        offset_only=("x", counts, {"add_offset": f4(0.1)}),
        wide=("x", counts.astype("i4") * 60001, {"scale_factor": f4(0.1), "add_offset": f4(1)}),
        unsigned=("x", counts.astype("i1"), {"_Unsigned": "true", "_FillValue": np.int8(-1), "scale_factor": f4(0.5)}),
        signed=("x", counts.astype("u1"), {"_Unsigned": "false", "add_offset": 0.5}),
        listed=("x", counts.astype("f4"), {"_FillValue": f4(7), "missing_value": f4([-5, 300])}),
    )
    with xr.open_dataset(root / source) as ds:
        case("packing and masks", source, {str(name): from_xarray(v) for name, v in ds.items()})
    case("scaling off", source, {"double": column("SMALLINT", None, *counts[1:].tolist())}, options={"scale": "false"})
    case("masking off", source, {"listed": column("FLOAT", *counts.tolist())}, options={"mask": "false"})

    small = np.array([1, 2, 9], "i2")
    source = netcdf(
        root / "lenient.nc",
        integer=("x", small, {"_FillValue": i2(2)}),
        impossible=("x", small, {"missing_value": [1.5, 65538]}),
        rounded=("x", f4([1, 1e20, 3]), {"missing_value": 1e20}),
        text_scale=("x", small, {"scale_factor": "0.5"}),
        bad_scale=("x", small, {"scale_factor": "half"}),
        ranged=("x", small, {"valid_range": i2([2, 8]), "scale_factor": 10.0}),
        floor=("x", f4([0.1, 0.05, 1]), {"valid_min": 0.1}),
        unwritten=("x", f4([1, 9.969209968386869e36, 3])),
        unwritten_integer=("x", i2([1, -32767, 3])),
    )
    case("an integer stays one", source, {"integer": column("SMALLINT", 1, None, 9), "impossible": column("SMALLINT", 1, 2, 9)})
    case("a missing value of another type", source, {"rounded": column("FLOAT", 1, None, 3)})
    case("a scale as text", source, {"text_scale": column("DOUBLE", 0.5, 1, 4.5)})
    case("a scale that is no number", source, {"bad_scale": column("SMALLINT", 1, 2, 9)}, warning="left packed")
    case("a valid range is ignored", source, {"ranged": column("DOUBLE", 10, 20, 90)})
    valid = {"ranged": column("DOUBLE", None, 20, None), "floor": column("FLOAT", float(f4(0.1)), None, 1)}
    case("a valid range on request", source, valid, options={"valid_range": "true"})
    case("default fills", source, {"unwritten": column("FLOAT", 1, None, 3), "unwritten_integer": column("SMALLINT", 1, -32767, 3)})


def zarr_stores(root: Path) -> None:
    def add(group: Any, name: str, values: Any, dims: list[str] | None, attrs: Any = None, **options: Any) -> None:
        values, attrs = np.asarray(values), dict(attrs or {})
        if group.metadata.zarr_format == 3:
            options["dimension_names"] = dims
        elif dims:
            attrs["_ARRAY_DIMENSIONS"] = dims
        dtype = options.pop("dtype", values.dtype)
        group.create_array(name, shape=values.shape, dtype=dtype, attributes=attrs, compressors=None, **options)[...] = values

    v2 = zarr.open_group(root / "v2.zarr", mode="w", zarr_format=2)
    add(v2, "zeros", np.int32([0, 0, 5]), ["x"], fill_value=0, chunks=(2,))
    add(v2, "no_fill", np.int32([0, 0, 5]), ["x"], fill_value=None, chunks=(2,))
    add(v2, "half", np.float16([0.1, -9, 6e-8]), ["x"], fill_value=-9)
    add(v2, "months", np.array(["1969-12", "NaT", "2001-03"], "M8[M]"), ["x"], fill_value=None)
    add(v2, "spans", np.array([1, "NaT", -2], "m8[h]"), ["x"], fill_value=None)
    add(v2, "utf32", np.array(["東京", "", "a b "]), ["x"], fill_value=None)
    add(v2, "unnamed", np.int32([0, 1, 2]), None, fill_value=0)
    add(v2, "longer", np.int32([1, 2, 3, 4]), ["x"], fill_value=None)
    add(v2, "x", np.int32([7, 8, 9]), ["x"], fill_value=None)
    case("a v2 fill masks", "v2.zarr", {"zeros": column("INTEGER", None, None, 5)}, warning="fill_value of 0")
    case("a v2 fill with masking off", "v2.zarr", {"zeros": column("INTEGER", 0, 0, 5)}, options={"mask": "false"})
    case("an absent chunk with no fill", "v2.zarr", {"no_fill": column("INTEGER", 0, 0, 5)})
    case("half floats", "v2.zarr", {"half": column("FLOAT", float(np.float16(0.1)), None, float(np.float16(6e-8)))})
    case("NumPy times", "v2.zarr", {
        "months": column("TIMESTAMP", "1969-12-01 00:00:00", None, "2001-03-01 00:00:00"),
        "spans": column("INTERVAL", HOUR, None, -2 * HOUR),
    })
    case("UTF-32", "v2.zarr", {"utf32": column("VARCHAR", "東京", "", "a b ")})
    case("a bare array", "v2.zarr#unnamed", {"value": column("INTEGER", 0, 1, 2)}, tables={"dim_0": "dim_0 value"})
    case("arrays of their own", "v2.zarr", tables={
        "x": "x half months no_fill spans utf32 zeros", "longer": "x longer", "unnamed": "dim_0 unnamed",
    })

    v3 = zarr.open_group(root / "v3.zarr", mode="w", zarr_format=3)
    values = np.float32([-9, -9, 5])
    add(v3, "filled", values, ["x"], fill_value=-9, chunks=(2,))
    add(v3, "empty", values[[0, 0, 0]], ["x"], fill_value=-9, chunks=(2,))
    spellings = {"plain": -9, "base64": "AAAAAAAAIsA=", "hex": "0xc1100000"}
    for name, fill in spellings.items():
        add(v3, name, values, ["x"], {"_FillValue": fill})
    add(v3, "listed", np.int16([1, 2, 3]), ["x"], {"scale_factor": [0.5], "_FillValue": "NaN"})
    add(v3, "names", np.array(["Zürich", "", "?"], object), ["x"], {"missing_value": "?"}, dtype=str, chunks=(1,))
    case("a v3 fill is no mask", "v3.zarr", {"filled": column("FLOAT", -9, -9, 5)})
    case("no chunk at all", "v3.zarr", {"empty": column("FLOAT", -9, -9, -9)}, warning="key separator")
    case("spellings of _FillValue", "v3.zarr", {name: column("FLOAT", None, None, 5) for name in spellings})
    case("a scale in a list", "v3.zarr", {"listed": column("DOUBLE", 0.5, 1, 1.5)})
    case("text of any length", "v3.zarr", {"names": column("VARCHAR", "Zürich", "", None)})


def times(root: Path) -> None:
    decodable = {
        "single": (np.float32([0.1, 36500.7]), "days since 1900-01-01", "standard"),
        "near_seconds": ([1 / 3, 20000 + 1 / 24], "days since 1900-01-01", "standard"),
        "julian_origin": ([725738.0, 725738.25], "days since 1-1-1 00:00:0.0", "standard"),
        "reform": ([3, 4], "days since 1582-10-01", "Gregorian"),
        "year_zero": ([0.5, 59.5], "days since 0000-01-01", "365_day"),
        "far": ([-400000, 400000], "days since 2000-01-01", "proleptic_gregorian"),
        "all_leap": ([58, 59], "DAYS SINCE 2001-01-01", "366_day"),
        "months": ([0.5, 25.5], "months since 1960-01-01", "360"),
        "exact": ([2**53 + 1, -1], "microseconds since 1970-01-01", "proleptic_gregorian"),
    }
    variables: dict[str, Any] = {name: ("x", v, {"units": u, "calendar": c}) for name, (v, u, c) in decodable.items()}
    zones = {"Z": 12, " UTC": 12, " +01": 11, "+0100": 11, " -06:00": 18, " 0:00": 12}
    for i, zone in enumerate(zones):
        variables[f"zone{i}"] = ("x", [0, 1], {"units": f"hours since 2000-01-01 12:00:00{zone}"})
    nanoseconds = {"units": "nanoseconds since 1970-01-01"}
    source = netcdf(
        root / "times.nc",
        **variables,
        nat=("x", [np.iinfo("i8").min, 2000], nanoseconds),
        fine=("x", [-1, 1999], nanoseconds),
        huge=("x", [1e30, 1], {"units": "days since 2000-01-01"}),
        packed=("x", np.int16([-1, 3]), {"units": "days since 2000-01-01", "scale_factor": np.float32(0.5), "_FillValue": np.int16(-1)}),
        real_months=("x", [0, 1], {"units": "months since 2000-01-01"}),
        nonsense=("x", [0, 1], {"units": "days since the flood"}),
        time=("time", [15.5], {"units": "days since 2100-02-01", "calendar": "noleap", "bounds": "time_bnds"}),
        time_bnds=("time nv", [[0.0, 28]]),
        step=("step", [6], {"units": "hours"}),
        wet=("step", [6], {"units": "days"}),
        lag=("step", [6], {"units": "hours", "dtype": "timedelta64[ns]"}),
    )
    for name, (values, units, calendar) in decodable.items():
        wide = np.asarray(values).astype("f8") if name == "single" else values
        case(f"time: {name}", source, {name: labels(wide, units.lower(), {"360": "360_day"}.get(calendar, calendar.lower()))})
    case("time zones", source, {
        f"zone{i}": column("TIMESTAMP", f"2000-01-01 {hour}:00:00", f"2000-01-01 {hour + 1}:00:00") for i, hour in enumerate(zones.values())
    })
    case("NaT", source, {"nat": column("TIMESTAMP", None, "1970-01-01 00:00:00.000002")})
    dropped = column("TIMESTAMP", "1969-12-31 23:59:59.999999", "1970-01-01 00:00:00.000001")
    case("nanoseconds", source, {"fine": dropped}, warning="below a microsecond")
    case("a time out of range", source, {"huge": column("TIMESTAMP", None, "2000-01-02 00:00:00")}, warning="out of range")
    case("a packed time", source, {"packed": column("TIMESTAMP", None, "2000-01-02 12:00:00")})
    case("months of a real calendar", source, {"real_months": column("BIGINT", 0, 1)}, warning="no fixed length")
    case("units that cannot be decoded", source, {"nonsense": column("BIGINT", 0, 1)}, warning="stays a number")
    case("bounds inherit units", source, {"time_bnds": labels([0, 28], "days since 2100-02-01", "noleap")})
    case("durations", source, {"step": column("INTERVAL", 6 * HOUR), "lag": column("INTERVAL", 6 * HOUR), "wet": column("BIGINT", 6)})
    case("time decoding off", source, {"time": column("DOUBLE", 15.5), "step": column("BIGINT", 6)}, options={"decode_times": "false"})
    case("no duration without a time", netcdf(root / "steps.nc", step=("step", [6], {"units": "hours"})), {"step": column("BIGINT", 6)})


def characters(*texts: bytes) -> Any:
    return np.array(texts, "S6").view("S1").reshape(len(texts), 6)


def structure(root: Path) -> None:
    source = netcdf(
        root / "text.nc",
        "NETCDF4",
        site=("site n", characters(b"one", b"two   ")),
        mixed=("site n", characters("Zür".encode(), "Zür".encode("latin-1")), {"chunksizes": (2, 4)}),
        declared=("site n", characters(b"\x80", b""), {"_Encoding": "cp1252"}),
        flag=("level", np.array([b"a", b"b"])),
        depth=("level", [1, 2]),
        ok=("site", np.int8([1, 0]), {"dtype": "bool"}),
    )
    case("character arrays", source, {
        "site": column("VARCHAR", "one", "two"), "mixed": column("VARCHAR", "Zür", "Zür"), "declared": column("VARCHAR", "€", ""),
        "flag": column("VARCHAR", "a", "b"), "ok": column("BOOLEAN", True, False),
    }, tables={"site": "site mixed declared ok", "level": "level flag depth"})

    cells = np.arange(6.0).reshape(2, 3)
    source = netcdf(
        root / "wrf.nc",
        Times=("Time n", characters(b"noon")),
        T=("Time y x", cells[None], {"coordinates": "XLAT height gone"}),
        XLAT=("Time y x", cells[None]),
        flipped=("x y", cells.T),
        height=("", 2.0),
        crs=("", 4326),
        x=("x", [5, np.nan, 5]),
        level=("level", [3, 1]),
    )
    case("auxiliary coordinates", source, {"x": column("DOUBLE", 5, None, 5), "Times": column("VARCHAR", "noon")}, tables={
        "Time": "Time height Times", "Time_y_x": "Time y x XLAT height T", "x_y": "x y height flipped",
        "scalar": "height crs", "level": "level height",
    })
    source = netcdf(
        root / "odd.nc",
        x=("x", [10, 20]), matrix=("x x", [[1, 2], [3, 4]]), time=("x time", cells), obs=("x time", cells),
        p=("a b", [[1]]), q=("a_b", [1]),
    )
    case("odd dimensions", source, {"x_2": column("BIGINT", 10, 20), "matrix": column("BIGINT", 1, 2, 3, 4)}, tables={
        "x_x_2": "x x_2 matrix", "x_time_index": "x time_index time obs", "a_b": "a b p", "a_b_2": "a_b q",
    })
    case("only coordinates", netcdf(root / "axes.nc", y=("y", [1, 2]), x=("x", [3])), tables={"y_x": "y x"})

    tree = xr.DataTree.from_dict({"a": xr.Dataset(coords={"x": [4.0, 5.0]}), "a/b": xr.Dataset({"v": ("x", [1.0, 2.0])})})
    tree.to_netcdf(root / "tree.nc")
    tree.to_zarr(root / "tree.zarr", consolidated=False)
    for source in ("tree.nc", "tree.zarr"):
        case(f"inherited coordinates in {source}", source + "#a/b", {"x": column("DOUBLE", 4, 5)}, tables={"x": "x v"})
        case(f"the root of {source}", source, groups=["a"])
        case(f"no such group in {source}", source + "#a/c", error="a/c")


def clocks(root: Path) -> None:
    def times_of(name: str, units: str, calendar: str, values: Any, *texts: str | None, **more: Any) -> None:
        source = netcdf(root / f"clocks/{name}.nc", t=("n", values, {"units": units, "calendar": calendar}))
        sql_type = "TIMESTAMP(360_day)" if calendar == "360_day" else "TIMESTAMP"
        case(f"{units} in {calendar}", f"clocks/{source}", {"t": column(sql_type, *texts)}, **more)

    times_of("cdo", "day as %Y%m%d.%f", "360_day", [19710230.75, 20001201 + 1 / 24, 19711301],
             "1971-02-30 18:00:00", "2000-12-01 01:00:00", None, warning="out of range")
    times_of("zone", "hours since 2000-01-01 12:00 -330", "standard", [0], "2000-01-01 15:30:00")
    times_of("tai", "seconds since 2016-12-31 23:59:58", "tai", [2], "2017-01-01 00:00:00")
    # The example of the CF conventions' section on leap seconds, and the 27 of them since 1972.
    times_of("utc", "seconds since 2016-12-31 23:59:58", "utc", [1, 2, 3, 86401],
             "2016-12-31 23:59:59", "2016-12-31 23:59:59.999999", "2017-01-01 00:00:00", "2017-01-01 23:59:58")
    times_of("utc_back", "seconds since 2017-01-01", "utc", [0, -2, -16437 * 86400 - 27],
             "2017-01-01 00:00:00", "2016-12-31 23:59:59", "1972-01-01 00:00:00")


def hdf5_conventions(root: Path) -> None:
    ramp = np.arange(301, dtype="i4") ** 2
    with h5py.File(root / "named.h5", "w") as f:
        for name, dims, values in (("v", "nscan,nray", np.ones((2, 2))), ("angle", "nray", [5.0, 6.0])):
            f[name] = values
            f[name].attrs["DimensionNames"] = np.bytes_(dims)
        f["when"] = [7.0, 8.0]
        f["when"].dims[0].label = "nscan"
    case("DimensionNames", "named.h5", tables={"nray": "nray angle", "nscan_nray": "nscan nray v", "nscan": "nscan when"})
    with h5py.File(root / "blanks.h5", "w") as f:
        padded = h5py.h5t.FORTRAN_S1.copy()
        padded.set_size(6)
        names = h5py.h5d.create(f.id, b"name", padded, h5py.h5s.create_simple((2,)))
        names.write(h5py.h5s.ALL, h5py.h5s.ALL, np.array([b"Lima  ", b" a b  "]), padded)
    case("text padded with blanks", "blanks.h5", {"name": column("VARCHAR", "Lima", " a b")})
    with h5py.File(root / "bitshuffle.h5", "w") as f:
        for name in ("none", "lz4", "zstd"):
            f.create_dataset(name, data=ramp, chunks=(203,), **hdf5plugin.Bitshuffle(cname=name))
            f.create_dataset(name + "_blocks", data=ramp, chunks=(203,), **hdf5plugin.Bitshuffle(nelems=64, cname=name))
        case("bitshuffle", "bitshuffle.h5", {name: column("INTEGER", *ramp.tolist()) for name in f})
    with netCDF4.Dataset(root / "paths.nc", "w") as f:
        f.createDimension("x", 2)
        for number, path in enumerate(("nav/lat", "nav/lon", "nav/v", "geo/v")):
            f.createVariable(path, "i4", ["x"])[:] = [number, 9]
        f["geo/v"].coordinates = "/nav/lat ../nav/lon /nav/v /nav/gone"
    case("coordinates by path", "paths.nc#geo", {"lon": column("INTEGER", 1, 9), "nav_v": column("INTEGER", 2, 9)},
         tables={"x": "x lon lat nav_v v"})


def zarr_extensions(root: Path) -> None:
    def array(name: str, values: Any, **options: Any) -> Column:
        zarr.create_array(root / "extended.zarr", name=name, data=values, compressors=None, **options)
        return from_xarray(xr.DataArray(zarr.open_array(root / "extended.zarr" / name)[...]))

    cells = np.arange(42, dtype="i4").reshape(6, 7)
    narrow = {"name": "numcodecs.astype", "configuration": {"encode_dtype": ">i2", "decode_dtype": "<i4"}}
    with zarr.config.set({"array.rectilinear_chunks": True}):
        columns = {
            "uneven": array("uneven", cells, chunks=[[1, 1, 4], [5, 2]]),
            "turned": array("turned", cells, chunks=[[2, 4], [3, 3, 1]], filters=[zarr.codecs.TransposeCodec(order=(1, 0))]),
            "shards": array("shards", cells[:, :6], chunks=(2, 2), shards=[[2, 4], [4, 2]]),
            "scaled": array("scaled", cells / np.float32(3), filters=[zarr.codecs.ScaleOffset(scale=10, offset=0.1)]),
            "stepped": array("stepped", cells, filters=[zarr.codecs.ScaleOffset(scale=-3, offset=5)]),
            "swapped": array("swapped", cells, filters=[narrow]),
        }
        zarr.open_array(root / "extended.zarr/turned").resize((5, 5))  # so that chunks reach past the end
        columns["turned"] = from_xarray(xr.DataArray(cells[:5, :5]))
    array("gdal", np.array([1, -9], "i2"), fill_value=-9, dimension_names=["X"], attributes={"_CRS": {"url": "EPSG"}})
    case("extensions of Zarr v3", "extended.zarr", {**columns, "gdal": column("SMALLINT", 1, None)}, starts={"uneven": [0, 1, 2]})

    for version in (2, 3):
        image = zarr.open_group(root / f"ome{version}.zarr", mode="w", zarr_format=version)
        image.create_array("0", data=np.array([[0, 1]], "i2"))
        scales = {"multiscales": [{"axes": [{"name": "c"}, {"name": "x"}], "datasets": [{"path": "0"}]}]}
        image.attrs.update(scales if version == 2 else {"ome": scales})
        case(f"OME's axes in v{version}", f"ome{version}.zarr#0", {"value": column("SMALLINT", 0, 1)}, tables={"c_x": "c x value"})
    (root / "strict.zarr").mkdir()
    (root / "strict.zarr/zarr.json").write_text(json.dumps({"zarr_format": 3, "node_type": "group", "spin": {"must_understand": True}}))
    case("a group that must be understood", "strict.zarr", error='extension "spin"')


def file_sets(root: Path) -> None:
    def part(path: str, days: Any, year: int = 2000, lat: Any = (1.1, 2.2), name: str = "v", dtype: str = "i2", **attrs: Any) -> None:
        values = (np.add.outer(days, [0, 100]) + year - 2000).astype(dtype)
        netcdf(
            root / path, "NETCDF4" if "chunksizes" in attrs else "NETCDF3_64BIT_DATA",
            time=("time", days, {"units": f"days since {year}-01-01"}), lat=("lat", lat), mask=("lat", [year, 0]),
            **{name: ("time lat", values, attrs)},
        )

    part("years/a.nc", [0, 1, 2], 2003, scale_factor=0.5, chunksizes=(2, 1), compression="zlib")
    part("years/b.nc", [0], 2001, dtype="f4", lat=np.float32([1.1, 2.2]))
    part("years/c.nc", [0, 1], 2002, _FillValue=np.int16(2))
    ordered = xr.concat([xr.load_dataset(root / f"years/{n}.nc").drop_vars(["lat", "mask"]) for n in "bca"], "time", data_vars=["v"])
    case("a set in the order of its times", "years/*.nc", {
        "v": from_xarray(ordered.v),
        "time": column("TIMESTAMP", *ordered.time.dt.strftime("%Y-%m-%d %H:%M:%S").values.tolist()),
    }, tables={"time_lat": "time lat v", "lat": "lat mask"}, starts={"v": [0, 1, 3, 5]})
    case("the name of one file", "years/b.nc", {"filename": column("VARCHAR", "years/b.nc")})

    part("overlap/a.nc", [1, 2])
    part("overlap/b.nc", [0, 1])
    case("overlaps", "overlap/*.nc", {"v": column("SMALLINT", 0, 100, 1, 101, 1, 101, 2, 102)}, warning="overlap in time")
    part("grids/a.nc", [0])
    part("grids/b.nc", [1], lat=[1.1, 2.3])
    case("different grids", "grids/*.nc", tables={"time_lat": "time lat v", "lat": "lat mask"})
    for name in "uv":
        for day in (0, 1):
            part(f"fields/{name}{day}.nc", [day], name=name)
    part("fields/v2.nc", [2], name="v")
    case("a file for each field and day", "fields/*.nc", {
        "u": column("SMALLINT", 0, 100, 1, 101, None, None), "v": column("SMALLINT", 0, 100, 1, 101, 2, 102),
    }, warning="u is not in 1 of the files")
    case("a file for each field", "fields/?0.nc", tables={"time_lat": "time lat u v", "lat": "lat mask"})

    for name, hour in (("a", 2), ("b", 1)):
        time = ("", hour, {"units": "hours since 2000-01-01"})
        netcdf(root / f"scenes/{name}.nc", t=time, band=("", 7), v=("x", [hour, 9], {"coordinates": "t band"}), x=("x", [3, 4]))
        netcdf(root / f"members/{name}.nc", v=("x", [hour, 9]))
        netcdf(root / f"wrf/{name}.nc", Times=("Time n", characters(name.encode())), v=("x Time", [[hour], [9]]))
        netcdf(root / f"tiles/{name}.nc", lat=("lat", [-2.0 * hour, -2.0 * hour - 1]), run=("", hour),
               v=("lat", [hour, 9], {"coordinates": "run"}))
        netcdf(root / f"calendars/{name}.nc",
               time=("time", [hour], {"units": "days since 2000-01-01", "calendar": ("noleap", "360_day")[hour - 1]}))
        xr.Dataset({"v": ("x", [hour * 1.0])}, {"x": [hour]}).to_zarr(root / f"stores/{name}.zarr", consolidated=False)
    case("stacking on a scalar time", "scenes/*.nc", {
        "t": column("TIMESTAMP", "2000-01-01 01:00:00", "2000-01-01 02:00:00"),
        "v": column("BIGINT", 1, 9, 2, 9), "band": column("BIGINT", 7),
    }, tables={"t_x": "t x band v"})
    case("nothing to join along", "members/*.nc", {"v": column("BIGINT", 2, 9, 1, 9)}, tables={"x": "x v"})
    case("a new dimension", "members/*.nc", {"v": column("BIGINT", 2, 9, 1, 9)}, options={"concat_dim": "m"}, tables={"m_x": "m x v"})
    case("a named dimension", "members/*.nc", {"v": column("BIGINT", 2, 9, 1, 9)}, options={"concat_dim": "x"}, tables={"x": "x v"})
    case("records without a coordinate", "wrf/*.nc", {"Times": column("VARCHAR", "a", "b"), "v": column("BIGINT", 2, 1, 9, 9)})
    case("tiles of a descending axis", "tiles/*.nc", {"lat": column("DOUBLE", -2, -3, -4, -5), "run": column("BIGINT", 1, 1, 2, 2)})
    case(
        "different calendars",
        "calendars/*.nc",
        {"time": column("TIMESTAMP(mixed_calendars)", "2000-01-02 00:00:00", "2000-01-03 00:00:00")},
    )
    case("a set of stores", "stores/*.zarr", {"v": column("DOUBLE", 1, 2)})


def main() -> None:
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        for write in (masks_and_packing, zarr_stores, times, clocks, structure, hdf5_conventions, zarr_extensions, file_sets):
            write(root)
        (root / "cases.json").write_text(json.dumps(cases, ensure_ascii=False), encoding="utf-8")
        with zipfile.ZipFile(Path(__file__).with_name("fixtures.zip"), "w") as archive:
            for path in sorted(p for p in root.rglob("*") if p.is_file()):
                archive.writestr(zipfile.ZipInfo(path.relative_to(root).as_posix()), path.read_bytes(), zipfile.ZIP_DEFLATED)


if __name__ == "__main__":
    main()
