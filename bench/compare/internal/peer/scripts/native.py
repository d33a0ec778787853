"""The second floor: the best native library reads and decodes every chunk of a Zarr array, on one thread."""

import json
import math
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import blosc
import deflate
import numcodecs.lz4
import numpy as np
import zstandard

Decoder = Callable[[memoryview, Any], int]


def by_libzstd() -> Decoder:
    context = zstandard.ZstdDecompressor()
    return lambda frame, cells: int(context.stream_reader(frame).readinto(cells))


def by_libdeflate() -> Decoder:
    return lambda frame, cells: len(deflate.zlib_decompress(frame, len(cells)))


def by_c_blosc() -> Decoder:
    blosc.set_nthreads(1)
    return lambda frame, cells: int(blosc.decompress_ptr(frame, cells.ctypes.data))


def by_liblz4() -> Decoder:
    """The binding of numcodecs decodes in place. The lz4 package copies what it has decoded, and takes half as long again."""
    return lambda frame, cells: len(numcodecs.lz4.decompress(frame, cells))


DECODERS = {"zstd": by_libzstd, "zlib": by_libdeflate, "blosc": by_c_blosc, "lz4": by_liblz4}


def frames(array: Path) -> Iterator[memoryview]:
    """Reads each chunk of a Zarr v2 array into one buffer, which spares the faults of fresh memory."""
    files = sorted(array.glob("[0-9]*"))
    buffer = memoryview(np.empty(max(path.stat().st_size for path in files), "u1").data)
    for path in files:
        with path.open("rb", buffering=0) as file:
            yield buffer[: file.readinto(buffer)]


def decode_array(array: Path) -> None:
    metadata = json.loads((array / ".zarray").read_text())
    decode = DECODERS[metadata["compressor"]["id"]]()
    cells = np.empty(math.prod(metadata["chunks"]) * np.dtype(metadata["dtype"]).itemsize, "u1")
    for frame in frames(array):
        decoded = decode(frame, cells)
        if decoded != len(cells):
            raise ValueError(f"a chunk of {array} has {decoded} bytes, not {len(cells)}")
