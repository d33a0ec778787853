"""Times the copying of a 500 MB grid to Zarr, by Ravel and by xarray with the same codec.

Usage: python bench/write_zarr.py BINARY [RUNS]

Each run is a new process, and its peak memory is the system's figure. xarray's times leave out its imports.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MAKE = """
import sys, numpy as np, xarray as xr, zarr
steps = int(sys.argv[2])
lat, lon = np.linspace(90, -90, 721, dtype="f4"), np.arange(1440, dtype="f4") / 4
field = 250 + 50 * np.cos(np.radians(lat))[:, None] + 5 * np.sin(np.radians(3 * lon))
t2m = field + np.random.default_rng(0).standard_normal((steps, 721, 1440), dtype="f4")
ds = xr.Dataset({"t2m": (("time", "lat", "lon"), t2m)}, {"time": xr.date_range("2020", periods=steps, freq="h"), "lat": lat, "lon": lon})
ds.to_zarr(sys.argv[1], encoding={"t2m": {"chunks": (1, 721, 1440), "compressors": zarr.codecs.BloscCodec(cname="lz4", shuffle="shuffle")}})
"""
XARRAY = """
import sys, time, dask.array, xarray as xr, zarr
codec = {"zstd": zarr.codecs.ZstdCodec(level=1), "blosc": zarr.codecs.BloscCodec(cname="lz4", shuffle="shuffle")}[sys.argv[3]]
wall, cpu = time.perf_counter(), time.process_time()
xr.open_zarr(sys.argv[1]).to_zarr(sys.argv[2], encoding={"t2m": {"chunks": (1, 721, 1440), "compressors": codec}})
print(time.perf_counter() - wall, time.process_time() - cpu)
"""


def measure(command: list[str], output: Path) -> tuple[float, float, float, float]:
    """Returns the seconds of wall and CPU time, and the megabytes of peak memory and of output."""
    began = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        _, status, usage = os.wait4(process.pid, 0)
        own = process.communicate()[0].split()
    if status:
        sys.exit(f"{command[0]} failed")
    wall, cpu = map(float, own) if own else (time.perf_counter() - began, usage.ru_utime + usage.ru_stime)
    if output.is_dir():
        size = sum(file.stat().st_size for file in output.rglob("*"))
        shutil.rmtree(output)
    else:
        size = output.stat().st_size
        output.unlink()
    return wall, cpu, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6, size / 1e6


def main(binary: str, runs: str = "3") -> None:
    python = [sys.executable, "-W", "ignore", "-c"]
    with tempfile.TemporaryDirectory() as folder:
        source, output = f"{folder}/source.zarr", Path(folder, "output.zarr")
        subprocess.run([*python, MAKE, source, "120"], check=True)
        print("| Codec | Writer | Wall | CPU | Peak memory | Output |\n|---|---|--:|--:|--:|--:|")
        for codec in ("zstd", "blosc"):
            for name, command in {
                "Ravel": [binary, "-t", f"g={source}", "-o", str(output), "--codec", codec, "SELECT * FROM g"],
                "xarray": [*python, XARRAY, source, str(output), codec],
            }.items():
                wall, cpu, memory, size = min(measure(command, output) for _ in range(int(runs)))
                print(f"| {codec} | {name} | {wall:.2f} s | {cpu:.2f} s | {memory:.0f} MB | {size:.0f} MB |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
