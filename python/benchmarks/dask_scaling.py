"""Times one scan on one and on two single-threaded Dask workers, in Ravel and in xarray.

It writes a Zarr store of hourly fields at 0.25° unless the folder has one, and checks that the answers agree.
"""

import argparse
import shutil
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import dask.array as da
import numpy as np
import xarray as xr
from distributed import Client, LocalCluster

import ravel_sql

LATS, LONS = 721, 1440
QUERY = "SELECT lat, AVG(t2m) AS t2m FROM era5 GROUP BY lat ORDER BY lat DESC"


def write_store(store: Path, hours: int) -> None:
    lat, lon = np.linspace(90, -90, LATS, dtype="f4"), np.arange(LONS, dtype="f4") / 4
    noise = da.random.default_rng(0).standard_normal((hours, LATS, LONS), dtype="f4", chunks=(4, -1, -1))
    t2m = da.round(noise + 250 + 50 * np.cos(np.radians(lat))[:, None], 2)
    times = np.datetime64("2020-01-01", "s") + np.arange(hours) * np.timedelta64(1, "h")
    xr.Dataset({"t2m": (("time", "lat", "lon"), t2m)}, {"time": times, "lat": lat, "lon": lon}).to_zarr(store, zarr_format=2)


def timed(run: Callable[[], Any], repeats: int) -> tuple[float, Any]:
    """Return the median seconds after a run that warms the caches, and the answer."""
    answer, seconds = run(), []
    for _ in range(repeats):
        began = time.perf_counter()
        run()
        seconds.append(time.perf_counter() - began)
    return statistics.median(seconds), answer


def measure(store: Path, workers: int, repeats: int) -> tuple[float, float]:
    """Return the seconds that Ravel and xarray take on one cluster."""
    with (
        LocalCluster(n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster) as client,
        ravel_sql.connect() as con,
    ):
        con.register("era5", store)
        dataset = xr.open_zarr(store)
        ours, got = timed(lambda: con.sql(QUERY, client=client).to_arrow()["t2m"].to_numpy(), repeats)
        theirs, want = timed(lambda: dataset.t2m.mean(("time", "lon"), dtype="f8").values, repeats)
    np.testing.assert_allclose(got, want, rtol=1e-9)
    return ours, theirs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the store is kept")
    parser.add_argument("--hours", type=int, default=2400, help="each is about a million cells (default: %(default)s)")
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()

    store = args.folder / f"hourly-{args.hours}.zarr"
    if not store.exists():
        partial = store.with_suffix(".partial")
        shutil.rmtree(partial, ignore_errors=True)
        write_store(partial, args.hours)
        partial.rename(store)
    print(f"{QUERY}, over {args.hours * LATS * LONS:,} cells\n\n| Workers | Ravel | xarray |\n|--:|--:|--:|")
    seconds = {}
    for workers in (1, 2):
        seconds[workers], theirs = measure(store, workers, args.repeats)
        print(f"| {workers} | {seconds[workers]:.2f} s | {theirs:.2f} s |", flush=True)
    print(f"\nTwo workers run Ravel at {seconds[1] / seconds[2]:.2f} times the speed of one.")


if __name__ == "__main__":
    main()
