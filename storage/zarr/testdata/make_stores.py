"""Writes stores.zip: small Zarr stores, and a digest of each array as zarr-python reads it.

Run it in this folder, with zarr, numcodecs and xarray installed.
"""

import hashlib
import json
import lzma
import tempfile
import warnings
import zipfile
from pathlib import Path
from typing import Any

import numcodecs
import numpy as np
import xarray as xr
import zarr
from zarr import codecs
from zarr.codecs import numcodecs as borrowed

SHAPE, CHUNKS = (5, 7), (4, 6)


def describe(array: Any) -> dict[str, Any]:
    """Digests the cells: little-endian in C order, or each text and a NUL."""
    values = np.asarray(array[...])
    if array.dtype.kind in "OT":
        data = b"".join((v if isinstance(v, bytes) else v.encode()) + b"\0" for v in values.ravel())
    else:
        data = values.astype(array.dtype.newbyteorder("<")).tobytes()
    return {"shape": array.shape, "sha256": hashlib.sha256(data).hexdigest()}


def add(group: Any, name: str, dtype: Any = "<i4", **options: Any) -> None:
    """Adds an array whose last row of chunks is absent."""
    options = {"chunks": CHUNKS, "compressors": None} | options
    array = group.create_array(name, shape=SHAPE, dtype=dtype, **options)
    values = np.arange(28).reshape(4, 7) ** 2 % 101
    if array.dtype.kind == "O":
        array[:4] = values.astype("S").astype(object)
    elif array.dtype.kind in "UT":
        array[:4] = np.char.add(values.astype("U"), "é")
    else:
        array[:4] = (values / 7 if array.dtype.kind == "f" else values).astype(array.dtype)


def add_types(group: Any) -> None:
    fills = {
        "b1": True, "i1": -3, "i2": -300, "i4": 7, "i8": -(2**62) - 1, "u1": 255, "u2": 9, "u4": 2**31, "u8": 2**64 - 1,
        "f2": 0.1, "f4": np.nan, "f8": -np.inf, "M8[10ms]": None, "m8[h]": 5, "S4": b"ab", "U4": "ñ",
    }  # fmt: skip
    for code, fill in fills.items():
        add(group, code[:2].replace("M", "time"), "<" + code, fill_value=fill)
    add(group, "text", str, fill_value="none")
    add(group, "binary", zarr.dtype.VariableLengthBytes(), fill_value=b"none")
    group.create_array("scalar", shape=(), dtype="f8", compressors=None)[...] = 2.5
    group.create_array("empty", shape=(0, 3), chunks=(1, 3), dtype="f8")


def write_v2(path: Path) -> None:
    group = zarr.open_group(path, zarr_format=2)
    add_types(group)
    for code in ["i2", "f8", "U4"]:
        add(group, f"big_fortran_{code}", ">" + code, order="F", fill_value="x" if code == "U4" else 3)
    add(group, "fortran_text", str, order="F", fill_value="")
    add(group, "no_fill", fill_value=None)
    add(group, "slashes", chunk_key_encoding={"name": "v2", "separator": "/"})
    raw: list[dict[str, int]] = [{"id": lzma.FILTER_DELTA, "dist": 4}, {"id": lzma.FILTER_LZMA2}]
    for compressor in ["blosc", "zstd", "zlib", "gzip", "lz4", "bz2", "lzma", "crc32", "crc32c", "adler32", "fletcher32"]:
        add(group, compressor, compressors=numcodecs.get_codec({"id": compressor}))
    add(group, "lzma_raw", compressors=numcodecs.LZMA(format=lzma.FORMAT_RAW, filters=raw))
    add(group, "delta", ">i4", filters=[numcodecs.Delta(">i4", "<i2"), numcodecs.Shuffle(2), numcodecs.Zlib()])
    add(group, "delta_float", "<f4", filters=[numcodecs.Delta("<f4")])
    add(group, "scaled", "<f4", filters=[numcodecs.FixedScaleOffset(0.3, 10, "<f4", ">i2")])
    add(group, "scaled_float", "<f4", filters=[numcodecs.FixedScaleOffset(0.3, 7.1, "<f4")])
    add(group, "quantized", "<f8", filters=[numcodecs.Quantize(2, "<f8", "<f2")])
    add(group, "rounded", "<f4", filters=[numcodecs.BitRound(4)])
    add(group, "cast", "<i8", filters=[numcodecs.AsType("u1", "<i8")])
    add(group, "packed", "b1", filters=[numcodecs.PackBits()])


def write_v3(path: Path) -> None:
    group = zarr.open_group(path, zarr_format=3)
    add_types(group)
    big, turned = codecs.BytesCodec(endian="big"), codecs.TransposeCodec(order=(1, 0))
    add(group, "big", serializer=big, filters=[turned], compressors=[codecs.BloscCodec(), codecs.Crc32cCodec()])
    add(group, "dots", chunk_key_encoding={"name": "default", "separator": "."}, compressors=[codecs.GzipCodec()])
    add(group, "old_keys", chunk_key_encoding={"name": "v2"}, compressors=[codecs.ZstdCodec(checksum=True)])
    add(group, "borrowed", filters=[borrowed.Delta(dtype="<i4")], serializer=big, compressors=[borrowed.Shuffle(), borrowed.LZ4()])

    def shard(shape: tuple[int, int], *inner: Any, **options: Any) -> Any:
        return codecs.ShardingCodec(chunk_shape=shape, codecs=inner, **options)

    plain = shard((2, 3), big)
    layouts: dict[str, dict[str, Any]] = {
        "shard": {"serializer": plain},
        "shard_index_first": {"serializer": shard((2, 3), big, codecs.ZstdCodec(), index_location="start", index_codecs=[big])},
        "shard_nested": {"serializer": shard((4, 3), shard((2, 1), big, index_location="start"))},
        "shard_compressed": {"serializer": plain, "compressors": [codecs.GzipCodec()]},
        "shard_transposed": {"serializer": shard((2, 2), big), "filters": [turned]},
        "shard_nested_checked": {"serializer": shard((4, 3), shard((2, 1), big), codecs.Crc32cCodec())},
    }
    for name, options in layouts.items():
        add(group, name, fill_value=-1, **options)
    text = shard((2, 3), codecs.VLenUTF8Codec())
    add(group, "shard_text", str, fill_value="none", serializer=text)
    add(group, "shard_text_compressed", str, fill_value="none", serializer=text, compressors=[codecs.GzipCodec()])


def write_dataset(path: Path, version: int) -> None:
    air = xr.DataArray(np.arange(6.0).reshape(2, 3), {"lat": [10, 20], "lon": [1, 2, 3]}, attrs={"units": "K"})
    air.encoding["_FillValue"] = -999.0
    tree = xr.DataTree.from_dict({"/": xr.Dataset({"air": air}, attrs={"title": "test"}), "/a/b": xr.Dataset({"n": 4})})
    tree.to_zarr(path, zarr_format=version, consolidated=True)


def main() -> None:
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        write_v2(root / "v2")
        write_v3(root / "v3")
        for version in (2, 3):
            write_dataset(root / f"xarray_v{version}", version)
        expected = {
            store.name: {name: describe(array) for name, array in sorted(zarr.open_group(store, mode="r").arrays())}
            for store in sorted(root.iterdir())
        }
        (root / "expected.json").write_text(json.dumps(expected))
        with zipfile.ZipFile("stores.zip", "w") as archive:
            for file in sorted(root.rglob("*")):
                if file.is_file() and file.read_bytes() != b"{}":
                    entry = zipfile.ZipInfo(file.relative_to(root).as_posix())
                    archive.writestr(entry, file.read_bytes(), zipfile.ZIP_DEFLATED)


if __name__ == "__main__":
    main()
