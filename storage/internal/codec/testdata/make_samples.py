"""Writes samples.zip: one chunk named "plain", and that chunk as each codec of numcodecs encodes it.

Run it in this folder, with numcodecs installed.
"""

import lzma
import zipfile
from typing import Any

import numcodecs
import numpy as np


def main() -> None:
    # Repeats both near and far, with one byte of noise in the first cells.
    cells = (np.arange(18501, dtype="<u4") // 7 % 300) << 8
    cells[:600] += np.random.default_rng(1).integers(0, 256, 600, dtype="<u4")
    cells[9000:9600] = cells[:600]
    delta: dict[str, int] = {"id": lzma.FILTER_DELTA, "dist": 4}
    codecs: dict[str, Any] = {
        name: numcodecs.get_codec({"id": name})
        for name in ["zstd", "zlib", "gzip", "lz4", "bz2", "lzma", "crc32", "crc32c", "adler32", "fletcher32", "shuffle"]
    }
    codecs["lzma-alone"] = numcodecs.LZMA(format=lzma.FORMAT_ALONE)
    codecs["lzma-delta"] = numcodecs.LZMA(check=lzma.CHECK_SHA256, filters=[delta, {"id": lzma.FILTER_LZMA2}])
    codecs["lzma-raw"] = numcodecs.LZMA(format=lzma.FORMAT_RAW, filters=[{"id": lzma.FILTER_LZMA1}])
    codecs["delta"] = numcodecs.Delta("<u4")
    codecs["astype"] = numcodecs.AsType(">f4", "<u4")
    codecs["fixedscaleoffset"] = numcodecs.FixedScaleOffset(-8.0, 2, "<u4", "<i4")
    for compressor in ["blosclz", "lz4", "lz4hc", "zlib", "zstd"]:
        for shuffle in range(3):
            codecs[f"blosc-{compressor}-{shuffle}"] = numcodecs.Blosc(compressor, 5, shuffle, blocksize=4096)
    codecs["blosc-raw"] = numcodecs.Blosc("lz4", 0)
    for typesize in [2, 3, 8, 24]:
        for shuffle in [1, 2]:
            codecs[f"blosc-size{typesize}-{shuffle}"] = numcodecs.Blosc("lz4", 5, shuffle, 4096, typesize)
    samples = {name: np.asarray(memoryview(codec.encode(cells))).tobytes() for name, codec in codecs.items()}
    samples["shuffle+zlib"] = codecs["zlib"].encode(samples["shuffle"])
    samples["blosc+crc32c"] = bytes(codecs["crc32c"].encode(samples["blosc-lz4-1"]))
    samples["fletcher32+shuffle+zstd"] = codecs["zstd"].encode(codecs["shuffle"].encode(samples["fletcher32"]))
    samples["big-endian"] = cells.astype(">u4").tobytes()
    samples["big-endian+blosc"] = codecs["blosc-lz4-1"].encode(cells.astype(">u4"))
    samples["transpose"] = cells.reshape(3, 7, 881).transpose(2, 0, 1).tobytes()
    samples["transpose-outer"] = cells.reshape(3, 7, 881).transpose(1, 0, 2).tobytes()
    samples["plain"] = cells.tobytes()
    with zipfile.ZipFile("samples.zip", "w") as archive:
        for name, data in samples.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, 9)


if __name__ == "__main__":
    main()
