"""Writes stores.zip, with Icechunk and Kerchunk themselves. Run it in this folder.

Every array is called n, and holds 0, 1, 2... as int32, plus 100 on the branch fix.
References lead to raw.bin, which holds the same and which the tests write.
"""

import json
import shutil
import tempfile
from pathlib import Path

import fsspec
import icechunk as ic
import numpy as np
import pandas as pd
import zarr
from fsspec.implementations.reference import LazyReferenceMapper

CHUNKS = 2400


def native(path: Path, spec: int) -> None:
    """Shards in files of their own on main, after inline chunks at the tag v1."""
    repo = ic.Repository.create(ic.local_filesystem_storage(str(path)), spec_version=spec)
    session = repo.writable_session("main")
    zarr.group(session.store).create_array("n", data=np.arange(4, dtype="i4"), chunks=(2,), dimension_names=["x"])
    first = session.commit("Four")
    repo.create_tag("v1", first)
    repo.create_tag("gone", first)
    repo.delete_tag("gone")
    repo.create_branch("fix", first)
    session = repo.writable_session("fix")
    zarr.open_array(session.store, path="n")[:] = np.arange(100, 104)
    session.commit("Fixed")
    session = repo.writable_session("main")
    values = np.arange(400, dtype="i4")
    zarr.group(session.store).create_array(
        "n", data=values, chunks=(50,), shards=(200,), compressors=None, dimension_names=["x"], overwrite=True
    )
    session.commit("Many")


def virtual(path: Path) -> None:
    """Two manifests with compressed locations, at vcc://. The last chunks record an ETag and a date."""
    sizes = {ic.ManifestSplitDimCondition.Axis(0): CHUNKS // 2}
    splitting = ic.ManifestSplittingConfig.from_dict({ic.ManifestSplitCondition.AnyArray(): sizes})
    config = ic.RepositoryConfig(manifest=ic.ManifestConfig(splitting=splitting))
    config.set_virtual_chunk_container(ic.VirtualChunkContainer("s3://bucket/", ic.s3_store(), name="files"))
    session = ic.Repository.create(ic.local_filesystem_storage(str(path)), config, spec_version=2).writable_session("main")
    zarr.group(session.store).create_array("n", shape=(CHUNKS,), chunks=(1,), dtype="i4", compressors=None, dimension_names=["x"])
    url = "vcc://files/raw.bin"
    chunks = [ic.VirtualChunkSpec([i], url, 4 * i, 4) for i in range(CHUNKS - 2)]
    chunks.append(ic.VirtualChunkSpec([CHUNKS - 2], url, 4 * (CHUNKS - 2), 4, etag_checksum="first"))
    date = pd.Timestamp("2020-01-01", tz="UTC").to_pydatetime()
    chunks.append(ic.VirtualChunkSpec([CHUNKS - 1], url, 4 * (CHUNKS - 1), 4, last_updated_at_checksum=date))
    session.store.set_virtual_refs("n", chunks)
    session.commit("References")


def parquet(path: Path) -> None:
    """Three references to a part: the second chunk is inline, and the last part is padded."""
    refs = LazyReferenceMapper.create(str(path), fs=fsspec.filesystem("file"), record_size=3)
    array = {"zarr_format": 2, "shape": [2, 4], "chunks": [1, 2], "dtype": "<i4", "order": "C"}
    refs[".zgroup"] = b'{"zarr_format": 2}'
    refs["n/.zarray"] = json.dumps(array | dict.fromkeys(["fill_value", "compressor", "filters"])).encode()
    refs["n/.zattrs"] = b'{"_ARRAY_DIMENSIONS": ["y", "x"]}'
    for i in range(4):
        refs[f"n/{i // 2}.{i % 2}"] = np.array([2, 3], "<i4").tobytes() if i == 1 else ["raw.bin", 8 * i, 8]
    refs.flush()


def main() -> None:
    ic.set_logs_filter("error")
    with tempfile.TemporaryDirectory() as name, pd.option_context("future.infer_string", False):
        folder = Path(name)
        native(folder / "v1", 1)
        native(folder / "v2", 2)
        virtual(folder / "virtual")
        parquet(folder / "parquet")
        for unread in [*folder.glob("*/transactions"), *folder.glob("*/overwritten")]:
            shutil.rmtree(unread)
        shutil.make_archive("stores", "zip", folder)


if __name__ == "__main__":
    main()
