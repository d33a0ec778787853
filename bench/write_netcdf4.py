"""Times the writing of a 500 MB grid as NetCDF-4, by Ravel and by xarray at the same level of deflate.

Usage: python bench/write_netcdf4.py BINARY [RUNS [STEPS]]

The targets are twice xarray's speed, 1.1 times its size, and 200 MB. Fewer STEPS than 120 make a smaller grid.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from write_zarr import MAKE, measure

LEVEL = "4"
XARRAY = """
import sys, time, dask.array, netCDF4, xarray as xr
encoding = {"t2m": {"zlib": True, "shuffle": True, "complevel": int(sys.argv[3]), "chunksizes": (1, 721, 1440)}}
wall, cpu = time.perf_counter(), time.process_time()
xr.open_zarr(sys.argv[1]).to_netcdf(sys.argv[2], engine="netcdf4", encoding=encoding)
print(time.perf_counter() - wall, time.process_time() - cpu)
"""


def main(binary: str, runs: str = "3", steps: str = "120") -> None:
    python, figures = [sys.executable, "-W", "ignore", "-c"], []
    with tempfile.TemporaryDirectory() as folder:
        source, output = f"{folder}/source.zarr", Path(folder, "output.nc4")
        subprocess.run([*python, MAKE, source, steps], check=True)
        print("| Writer | Wall | CPU | Peak memory | Output |\n|---|--:|--:|--:|--:|")
        for name, command in {
            "Ravel": [binary, "-t", f"g={source}", "-o", str(output), "--compression-level", LEVEL, "SELECT * FROM g"],
            "xarray": [*python, XARRAY, source, str(output), LEVEL],
        }.items():
            wall, cpu, memory, size = min(measure(command, output) for _ in range(int(runs)))
            print(f"| {name} | {wall:.2f} s | {cpu:.2f} s | {memory:.0f} MB | {size:.1f} MB |", flush=True)
            figures.append((wall, memory, size))
    (wall, memory, size), (peer_wall, _, peer_size) = figures
    print(f"{peer_wall / wall:.1f} times the speed, at {size / peer_size:.2f} times the size")
    if peer_wall < 2 * wall or size > 1.1 * peer_size or memory > 200:
        sys.exit("a target is missed")


if __name__ == "__main__":
    main(*sys.argv[1:])
