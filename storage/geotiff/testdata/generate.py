"""Writes fixtures.zip: small files that GDAL writes, and what GDAL and PROJ read from them. It needs rasterio and pyproj.

cases.json lists the files. NAME.rows has a case's rows, as columns of float64: y, x and each band, with NaN for NULL.
"""

import json
import struct
import tempfile
import warnings
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import pyproj
import rasterio
import rasterio.shutil
from rasterio.enums import ColorInterp, Resampling
from rasterio.transform import Affine

HEIGHT, WIDTH = 19, 35
UTM: dict[str, Any] = {"crs": "EPSG:32633", "transform": Affine(10, 0, 500_000, 0, -10, 5_000_000)}
TILES: dict[str, Any] = {"tiled": True, "blockxsize": 16, "blockysize": 16}
BIG_ENDIAN: dict[str, Any] = {"endianness": "big"}
MASK = np.indices((HEIGHT, WIDTH)).sum(0) % 7 != 0

scratch = tempfile.TemporaryDirectory()
folder = Path(scratch.name)
cases: list[dict[str, Any]] = []


def pixels(dtype: str, bands: int = 1, bits: int = 0, smooth: bool = False) -> Any:
    band, y, x = np.indices((bands, HEIGHT, WIDTH), "u8")
    if smooth:
        return (40 + 30 * band + 2 * x + (band + 1) * y).astype(dtype)
    if dtype[0] == "f":
        return ((x + 3 * y + 50 * band) * 0.37 - 9).astype(dtype)
    scattered = (x + 3 * y + 50 * band) * np.uint64(0x9E3779B97F4A7C15)
    return (scattered >> np.uint64(64 - (bits or min(52, 8 * np.dtype(dtype).itemsize)))).astype(dtype)


def write(name: str, data: Any, mask: Any = None, levels: Any = (), tags: Any = None, about: Any = None, **options: Any) -> Path:
    path = folder / f"{name}.tif"
    profile = {"driver": "GTiff", "count": len(data), "height": data.shape[1], "width": data.shape[2], "dtype": data.dtype} | UTM | options
    with rasterio.open(path, "w", **profile) as image:
        for attribute, value in (about or {}).items():
            setattr(image, attribute, value)
        image.write(data)
        image.update_tags(**(tags or {}))
        if mask is not None:
            image.write_mask(mask)
        if levels:
            image.build_overviews(levels, Resampling.nearest)
    return path


def expect(path: Path, overview: int = 0, group: int = 1, tolerance: float = 0) -> None:
    source = f"GTIFF_DIR:{group}:{path}" if group > 1 else path
    with rasterio.open(source) as full, rasterio.open(source, **({"overview_level": overview - 1} if overview else {})) as image:
        t, (y, x) = image.transform, np.indices(image.shape)
        columns = [y, x] if t.b or t.d or t.is_identity else [t.f + t.e * (y + 0.5), t.c + t.a * (x + 0.5)]
        for i in range(image.count):
            columns.append(image.read(i + 1, masked=True).astype("f8").filled(np.nan) * full.scales[i] + full.offsets[i])
    name = path.stem + (f"_{overview}_{group}" if overview or group > 1 else "")
    order = np.lexsort([columns[1].ravel(), columns[0].ravel()])
    (folder / f"{name}.rows").write_bytes(np.array([column.ravel()[order] for column in columns], "<f8").tobytes())
    place = path.name + (f"#image_{group}" if group > 1 else "")
    cases.append({"Name": name, "Source": place, "Overview": overview, "Bands": len(columns) - 2, "Tolerance": tolerance})


def case(name: str, data: Any, tolerance: float = 0, **options: Any) -> None:
    expect(write(name, data, **options), tolerance=tolerance)


def refused(path: Path, error: str) -> None:
    cases.append({"Name": path.stem, "Source": path.name, "Bands": 1, "Error": error})


def patch(path: Path, old: bytes, new: bytes) -> Path:
    """Changes the last occurrence, since GDAL may leave an earlier directory behind."""
    before, found, after = path.read_bytes().rpartition(old)
    assert found and len(old) == len(new)
    path.write_bytes(before + new + after)
    return path


def layouts() -> None:
    for dtype in ["uint8", "int8", "uint16", "int16", "uint32", "int32", "uint64", "int64", "float32", "float64"]:
        case(dtype, pixels(dtype), blockysize=4)
        case(f"{dtype}_predictor", pixels(dtype, 3), compress="deflate", predictor=2, **TILES, **BIG_ENDIAN)
    for dtype in ["float32", "float64"]:
        case(f"{dtype}_float_predictor", pixels(dtype, 2), compress="zstd", predictor=3, **TILES)
        case(f"{dtype}_float_predictor_big", pixels(dtype), compress="lzw", predictor=3, blockysize=8, **BIG_ENDIAN)
    for compress in ["none", "deflate", "lzw", "zstd", "packbits", "lzma"]:
        case(f"{compress}_strips", pixels("uint16", 2), compress=compress, blockysize=8)
        case(f"{compress}_planes", pixels("int16", 3), compress=compress, interleave="band", bigtiff="yes", **TILES, **BIG_ENDIAN)
    case("predictor_one_band", pixels("uint16"), compress="deflate", predictor=2)
    case("one_pixel", pixels("uint16", 3)[:, 1:2, 1:2], **BIG_ENDIAN)
    case("float16", pixels("float32"), nbits=16, nodata=-9, compress="deflate")
    for bits, dtype in [(1, "uint8"), (2, "uint8"), (5, "uint8"), (12, "uint16"), (17, "uint32"), (24, "uint32"), (31, "uint32")]:
        case(f"bits_{bits}", pixels(dtype, 1, bits), nbits=bits, blockysize=8)
        case(f"bits_{bits}_big", pixels(dtype, 3, bits), nbits=bits, compress="deflate", **TILES, **BIG_ENDIAN)
    for name, bands in [("grey", 1), ("rgb", 3), ("four", 4)]:
        case(f"jpeg_{name}", pixels("uint8", bands, smooth=True), 3, compress="jpeg", **TILES)
    case("jpeg_ycbcr", pixels("uint8", 3, smooth=True), 3, compress="jpeg", photometric="ycbcr", **TILES)
    case("jpeg_planes", pixels("uint8", 3, smooth=True), 3, compress="jpeg", interleave="band", **TILES)
    case("jpeg_strips", pixels("uint8", 3, smooth=True), 3, compress="jpeg", photometric="ycbcr", blockysize=16, jpegtablesmode=0)
    for name, nodata in [("sparse", None), ("sparse_nodata", -5)]:
        data = pixels("int16", 2)
        data[:, :16, 16:32] = nodata or 0
        case(name, data, nodata=nodata, sparse_ok=True, **TILES)
    write("pages", pixels("uint8"))
    pages = write("pages", pixels("int16", 2)[:, :5], append_subdataset="yes")
    expect(pages)
    expect(pages, group=2)
    refused(write("lerc", pixels("uint8"), compress="lerc"), "LERC")
    refused(write("webp", pixels("uint8", 3), compress="webp"), "WebP")
    refused(write("fax", pixels("uint8", 1, 1), compress="ccittfax4", nbits=1), "CCITT Group 4")
    refused(write("pairs", pixels("float32").astype("complex64")), "complex")
    refused(write("inks", pixels("uint8", 4), photometric="cmyk"), "CMYK")


def masks() -> None:
    def holed(dtype: str, *values: float) -> Any:
        data = pixels(dtype)
        data[0, 3, : len(values)] = values
        return data

    single, double = float(np.finfo("f4").min), float(np.finfo("f8").min)
    case("nodata_int", holed("int16", -9999), nodata=-9999)
    case("nodata_nan", holed("float32", np.nan), nodata=np.nan)
    case("nodata_rounded", holed("float32", single, -3.4e38), nodata=-3.4e38)
    case("nodata_largest", holed("float32", single, -3.402823e38), nodata=single)
    case("nodata_rounded_double", holed("float64", double), nodata=-1.79769e308)
    case("nodata_was_single", holed("float64", -9999.9, float(np.float32(-9999.9))), nodata=-9999.9)
    expect(patch(write("nodata_too_large", holed("uint8", 0, 255, 231), nodata=123), b"\0\x00123\0", b"\0\x00999\0"))
    case("mask", pixels("uint8", 3), mask=MASK, compress="deflate", **TILES)
    case("mask_floats", pixels("float32"), mask=MASK)
    case("mask_before_nodata", holed("int16", 7, 7, 7), mask=MASK, nodata=7)
    with rasterio.Env(GDAL_TIFF_INTERNAL_MASK=False):
        case("mask_beside", pixels("uint8"), mask=MASK)
    alphas: list[tuple[str, str, int, dict[str, Any]]] = [
        ("alpha", "uint8", 4, {}),
        ("alpha_planes", "uint16", 2, {"interleave": "band"}),
        ("alpha_after_nodata", "uint8", 2, {"nodata": 158}),
    ]
    for name, dtype, bands, options in alphas:
        data = pixels(dtype, bands)
        data[-1] *= MASK
        case(name, data, about={"colorinterp": [ColorInterp.gray] + [ColorInterp.undefined] * (bands - 2) + [ColorInterp.alpha]}, **options)
    about = {"scales": [0.01, 1], "offsets": [-3, 2], "units": ["K", "m"], "descriptions": ["red & <near>", "höhe"]}
    case("scaled", pixels("uint16", 2), nodata=0, about=about, tags={"scale_factor": "5", "platform": "a & b"})
    case("scaled_beside", pixels("uint16", 2), nodata=0, about=about, profile="baseline", crs=None)
    refused(write("nodata_values", pixels("uint8", 3), tags={"NODATA_VALUES": "0 0 0"}), "NODATA_VALUES")
    levels = write("levels", pixels("uint16", 2), mask=MASK, levels=[2, 4], about=about, compress="deflate", **TILES)
    for overview in range(3):
        expect(levels, overview)


def placements() -> None:
    case("points", pixels("uint8"), tags={"AREA_OR_POINT": "Point"})
    case("south_up", pixels("uint8"), crs="EPSG:4326", transform=Affine(0.5, 0, -20, 0, 0.25, 10))
    case("rotated", pixels("uint8"), transform=Affine(10, 2, 500_000, 3, -10, 5_000_000))
    case("unplaced", pixels("uint8"), crs=None, transform=None)
    world = write("world_file", pixels("uint8"), crs=None, profile="baseline", tfw="yes")
    world.with_suffix(".tif.aux.xml").unlink(missing_ok=True)
    expect(world)
    expect(patch(write("negative_height", pixels("uint8")), struct.pack("<3d", 10, 10, 0), struct.pack("<3d", 10, -10, 0)))


def systems() -> list[dict[str, Any]]:
    """Returns where PROJ puts a pixel in each system, by its code and by its parameters."""
    codes = [32633, 32756, 26913, 27700, 2193, 31467, 2263, 2154, 27572, 3035, 6931, 5070, 3577]
    codes += [3413, 3031, 5041, 32661, 3395, 3994, 6933, 3857, 2314]
    custom = [pyproj.CRS(code).to_proj4() for code in [27700, 2263, 3035, 3577, 3413, 3031, 5041, 3395, 3994, 6933, 3857]] + [
        "+proj=sinu +R=6371007.181",
        "+proj=lcc +lat_1=46.8 +lat_0=46.8 +lon_0=2 +k_0=0.9998 +x_0=600000 +y_0=200000 +ellps=intl +units=ft",
        "+proj=geos +lon_0=-75 +h=35786023 +ellps=GRS80 +sweep=x",
        "+proj=geos +lon_0=9.5 +h=35785831 +a=6378169 +b=6356583.8",
        "+proj=moll +datum=WGS84",
    ]
    errors = {"EPSG:2314": "cassini_soldner", custom[-1]: "mollweide"}
    found = []
    for number, text in enumerate([f"EPSG:{code}" for code in codes] + custom):
        crs = pyproj.CRS(text)
        area = crs.area_of_use
        x, y = 600_000.0, 700_000.0
        if area is not None:
            x, y = pyproj.Transformer.from_crs(4326, crs, always_xy=True).transform(area.west + 1, area.south + 1)
        path = write(f"system_{number}", pixels("uint8")[:, :1, :1], crs=text, transform=Affine(2, 0, x - 1, 0, -2, y + 1))
        lon, lat = pyproj.Proj(crs)(x, y, inverse=True)
        if crs.prime_meridian.longitude:  # PROJ's answer is then in the system's own angles.
            lon, lat = pyproj.Transformer.from_crs(crs, "+proj=longlat +ellps=clrk80ign", always_xy=True).transform(x, y)
        found.append({"Name": text, "Source": path.name, "Latitude": lat, "Longitude": lon, "Error": errors.get(text, "")})
    return found


def scenes() -> None:
    """A COG of 64 tiles of noise, which are alike so that the zip is small; a mosaic in two bands; and two zones."""
    y, x = np.indices((1024, 1024)) % 128
    noise = np.random.default_rng(1).integers(0, 256, (128, 128), "u1")[y, x]
    noise[700, 900] = 42
    plain = write("plain", noise[None])
    rasterio.shutil.copy(plain, folder / "cog.tif", driver="COG", blocksize=128, compress="deflate", overview_resampling="nearest")
    plain.unlink()
    for band, value in [("red", 1), ("nir", 3)]:
        for tile in range(2):
            place = UTM["transform"] * Affine.translation(5 * tile, 0)
            write(f"scene_{band}_{tile}", np.full((1, 4, 5), value + 10 * tile, "u2"), transform=place)
    write("zone_33", np.ones((1, 1, 1), "u1"))
    write("zone_34", np.ones((1, 1, 1), "u1"), crs="EPSG:32634")


def main() -> None:
    warnings.simplefilter("ignore")
    layouts()
    masks()
    placements()
    scenes()
    (folder / "cases.json").write_text(json.dumps({"Images": cases, "Systems": systems()}))
    with zipfile.ZipFile(Path(__file__).with_name("fixtures.zip"), "w") as archive:
        for path in sorted(folder.iterdir()):
            archive.writestr(zipfile.ZipInfo(path.name), path.read_bytes(), zipfile.ZIP_DEFLATED, 9)


if __name__ == "__main__":
    main()
