"""Opens an Icechunk repository of virtual chunks in split manifests and sums one tile, with Ravel and with xarray.

    python bench/icechunk_tile.py bin/ravel FOLDER [--steps 2000]

A step has 2,500 chunks. The repository is written once, and kept in the folder. xarray is timed from opening to the
result, in a warm process. Ravel is timed so too, but in a new one each time, and also as a whole process. Peak memory needs GNU time.
"""

import argparse
import json
import subprocess
import time
from pathlib import Path
from typing import NamedTuple

import icechunk as ic
import numpy as np
import xarray as xr
import zarr

TILES, SIDE, STEPS_IN_MANIFEST = 50, 16, 40
TILE_BYTES = 4 * SIDE * SIDE


def write(path: Path, files: Path, steps: int) -> None:
    """Each step refers to a file of its own. Only the one that is read is written."""
    sizes = {ic.ManifestSplitDimCondition.Axis(0): STEPS_IN_MANIFEST}
    splitting = ic.ManifestSplittingConfig.from_dict({ic.ManifestSplitCondition.AnyArray(): sizes})
    config = ic.RepositoryConfig(manifest=ic.ManifestConfig(splitting=splitting))
    config.set_virtual_chunk_container(ic.VirtualChunkContainer(files.as_uri() + "/", ic.local_filesystem_store(str(files))))
    repo = ic.Repository.create(ic.local_filesystem_storage(str(path)), config)
    session = repo.writable_session("main")
    shape, chunks = (steps, TILES * SIDE, TILES * SIDE), (1, SIDE, SIDE)
    zarr.group(session.store).create_array("v", shape=shape, chunks=chunks, dtype="i4", compressors=None, dimension_names=["t", "y", "x"])
    for step in range(steps):
        url = (files / f"{step}.bin").as_uri()
        refs = [ic.VirtualChunkSpec([step, *divmod(i, TILES)], url, i * TILE_BYTES, TILE_BYTES) for i in range(TILES * TILES)]
        session.store.set_virtual_refs("v", refs)
        if (step + 1) % STEPS_IN_MANIFEST == 0 or step + 1 == steps:
            session.commit(f"Up to step {step}")
            session = repo.writable_session("main")
    np.arange((TILES * SIDE) ** 2, dtype="<i4").tofile(files / f"{steps // 2}.bin")


class Run(NamedTuple):
    process: float
    query: float
    total: int
    megabytes: float


def with_ravel(ravel: str, path: Path, step: int) -> Run:
    sql = f"SELECT sum(v) FROM '{path}' WHERE t = {step} AND y < {SIDE} AND x < {SIDE}"
    command = ["/usr/bin/time", "-f", "%M"] if Path("/usr/bin/time").exists() else []
    flags = ["--format", "csv", "--profile-json", "/dev/stdout"]
    began = time.perf_counter()
    done = subprocess.run([*command, ravel, *flags, sql], check=True, capture_output=True, text=True)
    seconds = time.perf_counter() - began
    _, total, profile = done.stdout.splitlines()
    return Run(seconds, json.loads(profile)["wall_ns"] / 1e9, int(total), int(done.stderr.split()[-1]) / 1000 if command else float("nan"))


def with_xarray(path: Path, files: Path, step: int) -> tuple[float, int]:
    began = time.perf_counter()
    repo = ic.Repository.open(ic.local_filesystem_storage(str(path)), authorize_virtual_chunk_access={files.as_uri() + "/": None})
    dataset = xr.open_zarr(repo.readonly_session("main").store, consolidated=False, chunks=None)
    total = int(dataset.v[step, :SIDE, :SIDE].sum())
    return time.perf_counter() - began, total


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ravel")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--steps", type=int, default=2000)
    args = parser.parse_args()
    ic.set_logs_filter("error")
    path, files = args.folder.resolve() / f"{args.steps}.icechunk", args.folder.resolve() / "files"
    files.mkdir(parents=True, exist_ok=True)
    if not path.exists():
        write(path, files, args.steps)
    ours = min(with_ravel(args.ravel, path, args.steps // 2) for _ in range(5))
    theirs, expected = min(with_xarray(path, files, args.steps // 2) for _ in range(5))
    if not ours.total == expected == sum(range(SIDE * SIDE)):
        raise SystemExit(f"Ravel gives {ours.total}, and xarray {expected}")
    print(f"{args.steps * TILES * TILES:,} chunks. xarray opens and reads in {1e3 * theirs:.1f} ms.")
    print(f"Ravel opens and reads in {1e3 * ours.query:.1f} ms, {theirs / ours.query:.1f} times as fast.")
    print(f"Its whole process takes {1e3 * ours.process:.1f} ms, {theirs / ours.process:.1f} times as fast, and {ours.megabytes:.0f} MB.")


if __name__ == "__main__":
    main()
