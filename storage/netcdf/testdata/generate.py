"""Writes fixtures.zip: small files, most beside a NAME.txt that says what netCDF4 and h5py read in them."""

import ctypes
import struct
import tempfile
import zipfile
import zlib
from pathlib import Path
from typing import Any

import h5py
import netCDF4
import numcodecs
import numpy as np
from describe import describe

NUMBERS = ("i1", "i2", "i4", "f4", "f8", "u1", "u2", "u4", "i8", "u8")
rng = np.random.default_rng(1)


def ramp(dtype: str, *shape: int) -> Any:
    return (np.arange(np.prod(shape, dtype=int)) * 7 % 101).astype(dtype).reshape(shape)


def call_hdf5(function: str, properties: Any, *numbers: int) -> None:
    """Sets a property that h5py does not wrap."""
    library = ctypes.CDLL(h5py.h5p.__file__)
    assert getattr(library, function)(ctypes.c_int64(properties.id), *numbers) >= 0


def create(path: Path, creation: Any, latest: bool = False) -> Any:
    access = h5py.h5p.create(h5py.h5p.FILE_ACCESS)
    access.set_libver_bounds(h5py.h5f.LIBVER_LATEST if latest else h5py.h5f.LIBVER_EARLIEST, h5py.h5f.LIBVER_LATEST)
    return h5py.File(h5py.h5f.create(bytes(path), fcpl=creation, fapl=access))


def dataset_properties() -> Any:
    return h5py.h5p.create(h5py.h5p.DATASET_CREATE)


def classic(path: Path, flavour: Any, types: tuple[str, ...]) -> None:
    with netCDF4.Dataset(path, "w", format=flavour) as f:
        f.setncatts({"title": "café", "empty": ""})
        for name, size in (("t", None), ("x", 3), ("chars", 5)):
            f.createDimension(name, size)
        for dtype in types:
            f.createVariable(f"fixed_{dtype}", dtype, ("x",))[:] = ramp(dtype, 3)
            record = f.createVariable(f"record_{dtype}", dtype, ("t", "x"))
            record[:] = ramp(dtype, 5, 3)
            record.limits = ramp(dtype, 3)
        f.createVariable("scalar", "f8")[...] = 2.5
        f.createVariable("label", "S1", ("x", "chars"))[:] = np.frombuffer(b"one\0\0two  three", "S1").reshape(3, 5)


def netcdf4(path: Path) -> None:
    with netCDF4.Dataset(path, "w") as f:
        f.setncatts({"title": "café", "empty": "", "names": ["b", "a"], "none": np.array([], "i4")})
        for name, size in (("t", None), ("y", 4), ("x", 5), ("chars", 2), ("never", None)):
            f.createDimension(name, size)
        f.createVariable("x", ">f8", ("x",), endian="big")[:] = ramp("f8", 5)
        f.createVariable("y", "S1", ("y", "chars"))[:] = np.frombuffer(b"a\0bbccdd", "S1").reshape(4, 2)
        f.createVariable("chars", "i2", ("x",))[:] = ramp("i2", 5)  # not the coordinate of its namesake
        f.createVariable("unwritten", "f4", ("y", "x"))
        f.createVariable("empty", "f4", ("never", "x"))
        f.createVariable("scalar", "u8")[...] = 2**63
        f.createVariable("short", "f4", ("t", "x"), chunksizes=(2, 3), fill_value=-9)[:3] = ramp("f4", 3, 5)
        f.createVariable("words", str, ("t",), chunksizes=(2,), fill_value="?")[:3] = np.array(["één", "", "3"], "O")
        sky = f.createEnumType("u1", "sky", {"clear": 0, "cloudy": 7, "unknown": 255})
        f.createVariable("clouds", sky, ("y",))[:] = np.array([0, 7, 7, 0], "u1")
        inner = f.createGroup("outer").createGroup("inner")
        inner.createDimension("z", 2)
        inner.createVariable("longest", "i4", ("t", "z", "x"), chunksizes=(4, 1, 5))[:7] = ramp("i4", 7, 2, 5)


def unfilled(path: Path) -> None:
    """Short variables whose chunks hold zeros, and not their fill, past the end."""
    with netCDF4.Dataset(path, "w") as f:
        f.createDimension("t", None)
        f.createVariable("t", "i4", ("t",), chunksizes=(4,))[:9] = np.arange(9)
        for dtype in NUMBERS:
            f.createVariable(dtype, dtype, ("t",), chunksizes=(4,), fill_value=False)[:2] = [1, 2]


def compressed(path: Path) -> None:
    with netCDF4.Dataset(path, "w") as f:
        f.createDimension("y", 40)
        f.createDimension("x", 50)
        names: tuple[Any, ...] = ("zlib", "zstd", "bzip2", "blosc_lz4", "blosc_zstd", "szip")
        for name in names:
            v = f.createVariable(name, "i4", ("y", "x"), compression=name, fletcher32=name == "zlib", chunksizes=(32, 32))
            v[:] = ramp("i4", 40, 50)


def plain(f: Any) -> None:
    """HDF5 without dimension scales."""
    with f:
        for dtype in ("i1", ">i2", "<u4", ">u8", ">f4", "<f8", "S4"):
            f[f"type_{np.dtype(dtype).name}"] = ramp(dtype, 3, 3)
        f["flags"] = np.array([True, False, True])
        f.create_dataset("words", data=["a", "", "naïve"], dtype=h5py.string_dtype(), chunks=(2,), compression="gzip")
        f.create_dataset("sparse", (5, 6), ">i4", chunks=(2, 4), fillvalue=-3, shuffle=True)[2:4, 4:] = 8
        compact = dataset_properties()
        compact.set_layout(h5py.h5d.COMPACT)
        f.create_dataset("a/b/compact", data=ramp(">i2", 2, 3), dcpl=compact)
        f["a/absolute"], f["a/relative"] = h5py.SoftLink("/flags"), h5py.SoftLink("./b/compact")
        f["a"].attrs.update({"big": ramp(">f8", 2), "fixed": np.array([b"x", b"yz"]), "text": "words"})


def indexes(f: Any) -> None:
    """In the latest format, every chunk index: filtered and not, full and sparse."""
    shapes = {"fixed": (9, 14), "wider": (20, 30), "rows": (None, 14), "columns": (11, None), "both": (None, None)}
    with f:
        for suffix, options in {"": {}, "_shuffled": {"shuffle": True}}.items():
            f.create_dataset("single" + suffix, data=ramp("i2", 9, 14), chunks=(9, 14), **options)
            for name, most in shapes.items():
                v = f.create_dataset(name + suffix, (9, 14), "i2", chunks=(2, 3), maxshape=most, fillvalue=-1, **options)
                v[2:] = ramp("i2", 7, 14)
        early = dataset_properties()
        early.set_alloc_time(h5py.h5d.ALLOC_TIME_EARLY)
        f.create_dataset("implicit", data=ramp("i2", 9, 14), chunks=(2, 3), maxshape=(9, 20), dcpl=early)
        f.create_dataset("unwritten", (9, 14), "i2", chunks=(2, 3), fillvalue=4)


def deep(path: Path, latest: bool) -> None:
    """Indexes with several levels, or with pages of which some were never written."""
    creation = h5py.h5p.create(h5py.h5p.FILE_CREATE)
    call_hdf5("H5Pset_istore_k", creation, 4)
    with create(path, creation, latest) as f:
        f.create_dataset("tree", data=ramp("u1", 80, 80) if latest else ramp("u1", 40, 40), chunks=(1, 1), maxshape=(None, None))
        if latest:
            for name, length, most in (("fixed", 4100, 4100), ("growing", 140_000, None)):
                v = f.create_dataset(name, (length,), "u1", chunks=(1,), maxshape=(most,), fillvalue=9)
                for i in (0, 3, 4, 19, 20, 243, 244, 1023, 3072, 4099, 131_059, 132_100, 135_200, 139_999):
                    if i < length:
                        v[i] = i % 7


def crowded(f: Any) -> None:
    """Dense links and attributes: indirect heap blocks, a huge object, and B-trees of two levels."""
    with f:
        f["v"] = ramp("i2", 2)
        for i in range(70):
            f[f"link{i * 37 % 70}"] = f["v"]
            f.attrs[f"note{i * 37 % 70:02}"] = np.bytes_("x" * (30 + i))
        if f.libver[0] != "earliest":
            f.attrs["long"] = np.bytes_("long " * 20_000)


def shared(path: Path) -> None:
    """Messages in the file's shared heap, with addresses and lengths of 4 bytes."""
    creation = h5py.h5p.create(h5py.h5p.FILE_CREATE)
    creation.set_sizes(4, 4)
    call_hdf5("H5Pset_shared_mesg_nindexes", creation, 1)
    call_hdf5("H5Pset_shared_mesg_index", creation, 0, 0x182A, 1)
    with create(path, creation) as f:
        for name in "abc":
            f.create_dataset(name, data=ramp("f4", 6), chunks=(4,), compression="gzip", fillvalue=1).attrs["units"] = np.bytes_("K")


def filters(path: Path) -> None:
    noise = rng.integers(0, 2 ** (np.arange(700) // 40), 700)
    mixed = np.concatenate([np.zeros(2500), rng.random(400) < 0.2, noise, np.full(100, 127)]).reshape(4, 925)
    with h5py.File(path, "w", libver="latest") as f:
        codings = (("u1", "ec", 8), ("i1", "nn", 32), (">u2", "nn", 10), ("<i2", "ec", 16), ("f4", "nn", 8), (">f8", "nn", 16))
        for dtype, coding, block in codings:
            data = mixed.astype("i8").astype(dtype)
            f.create_dataset(f"szip_{data.dtype.name}", data=data, chunks=(3, 925), compression="szip", compression_opts=(coding, block))
        f.create_dataset("lzf", data=mixed.astype("i4"), compression="lzf")
        for dtype, setting in (("i1", 0), (">i2", 0), ("u8", 0), ("i4", 32), ("f4", 2), (">f8", 1)):
            data = (ramp("f8", 50) / 0.91 - 60 * (dtype != "u8")).astype(dtype)
            f.create_dataset(f"offset_{data.dtype.name}", data=data, chunks=(16,), scaleoffset=setting, fillvalue=data[3])
        masked = f.create_dataset("masked", (12,), "i4", chunks=(4,), shuffle=True, compression="gzip")
        masked[:4] = 5
        masked.id.write_direct_chunk((4,), zlib.compress(ramp("i4", 4).tobytes()), filter_mask=1)
        masked.id.write_direct_chunk((8,), ramp("i4", 4).tobytes(), filter_mask=3)
        reordered = dataset_properties()
        reordered.set_chunk((4,))
        reordered.set_fletcher32()
        reordered.set_deflate(1)
        reordered.set_shuffle()
        call_hdf5("H5Pset_chunk_opts", reordered, 2)  # the chunk at the edge skips them
        f.create_dataset("reordered", data=ramp("f8", 10), dcpl=reordered)


def odd(path: Path) -> None:
    """What netCDF4 cannot describe. The tests say what they expect."""
    with h5py.File(path, "w") as f:
        f["good"] = np.arange(3, dtype="u1")
        f["good"].attrs.update({"half": np.array([1.5, -2, 2**-24], "f2"), "pair": np.zeros(1, "i4,f4"), "units": "m"})
        f["kind"] = np.dtype(">i2")
        f.create_dataset("committed", data=[0x6162], dtype=f["kind"]).attrs.create("step", [5], dtype=f["kind"])
        f.create_dataset("wide", data=np.array([-32767, 32767], "i2"), scaleoffset=0)  # HDF5 1.14 cannot read it back
        f["compound"], f["null"] = np.zeros(3, "i4,f4"), h5py.Empty("f4")
        f.create_dataset("ragged", (3,), h5py.vlen_dtype("i4"))
        f.create_dataset("zfp", (3,), "f4", compression=32013, allow_unknown_filter=True)
        f.create_dataset("outside", (3,), "u1", external=[("other.bin", 0, 3)])
        layout = h5py.VirtualLayout((3,), "u1")
        layout[:] = h5py.VirtualSource("other.h5", "v", (3,))
        f.create_virtual_dataset("virtual", layout)
        f["external"], f["dangling"], f["loop"] = h5py.ExternalLink("other.h5", "/"), h5py.SoftLink("/no"), h5py.SoftLink("/loop")
        f["child/back"] = f["/"]
        text = h5py.h5t.C_S1.copy()
        text.set_size(4)
        terminated = h5py.h5d.create(f.id, b"terminated", text, h5py.h5s.create_simple((2,)))
        terminated.write(h5py.h5s.ALL, h5py.h5s.ALL, np.array([b"a\0zz", b"full"]), text)
        lz4 = f.create_dataset("lz4", (40,), "u1", chunks=(40,), compression=32004, allow_unknown_filter=True)
        block = numcodecs.LZ4().encode(b"a" * 36)[4:]
        lz4.id.write_direct_chunk((0,), struct.pack(">QII", 40, 36, len(block)) + block + struct.pack(">I", 4) + b"tail")
        for name, length in (("x", 2), ("child/x", 3)):
            f.create_dataset(name, data=np.arange(length)).make_scale()
        f.create_dataset("child/shadowed", (2,), "u1").dims[0].attach_scale(f["x"])
        letters = np.frombuffer(b"abcdefghi", "u1").reshape(3, 3)
        corner = f.create_dataset("corner", data=letters, chunks=(2, 2), maxshape=(None, None), fill_time="never", fillvalue=ord("."))
        for axis, name, length in ((0, "rows", 4), (1, "columns", 5)):
            f.create_dataset(name, (length,), "u1", maxshape=(None,)).make_scale()
            corner.dims[axis].attach_scale(f[name])


def write_all(folder: Path) -> None:
    classic(folder / "cdf1.nc", "NETCDF3_CLASSIC", NUMBERS[:5])
    classic(folder / "cdf2_one_record.nc", "NETCDF3_64BIT_OFFSET", ("i2",))
    classic(folder / "cdf5.nc", "NETCDF3_64BIT_DATA", NUMBERS)
    netcdf4(folder / "netcdf4.nc")
    unfilled(folder / "unfilled.nc")
    compressed(folder / "compressed.nc")
    for version in ("earliest", "latest"):
        plain(h5py.File(folder / f"plain_{version}.h5", "w", libver=version, userblock_size=1024))
        indexes(h5py.File(folder / f"indexes_{version}.h5", "w", libver=version))
        crowded(h5py.File(folder / f"crowded_{version}.h5", "w", libver=version, track_order=version == "latest"))
        deep(folder / f"deep_{version}.h5", version == "latest")
    shared(folder / "shared.h5")
    filters(folder / "filters.h5")
    for path in list(folder.iterdir()):
        path.with_suffix(".txt").write_text(describe(path), encoding="utf-8")
    odd(folder / "odd.h5")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(Path(__file__).with_name("fixtures.zip"), "w") as archive:
        write_all(Path(folder))
        for path in sorted(Path(folder).iterdir()):
            archive.writestr(zipfile.ZipInfo(path.name), path.read_bytes(), zipfile.ZIP_DEFLATED, 9)


if __name__ == "__main__":
    main()
