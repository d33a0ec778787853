"""Times a zonal mean of a Dataset in memory, in Ravel, xarray and xarray-sql, once their answers agree.

It needs: pip install xarray-sql bottleneck numbagg psutil
"""

import argparse
import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import psutil
import xarray as xr
import xarray_sql

import ravel_sql

LATS, LONS = 721, 1440
QUERY = "SELECT lat, AVG(t2m) AS t2m FROM era5 GROUP BY lat ORDER BY lat DESC"


def make_dataset(hours: int) -> xr.Dataset:
    lat, lon = np.linspace(90, -90, LATS, dtype="f4"), np.arange(LONS, dtype="f4") / 4
    t2m = np.random.default_rng(0).standard_normal((hours, LATS, LONS), dtype="f4")
    t2m += 250 + 50 * np.cos(np.radians(lat))[:, None]
    times = np.datetime64("2020-01-01", "ns") + np.arange(hours) * np.timedelta64(1, "h")
    return xr.Dataset({"t2m": (("time", "lat", "lon"), t2m)}, {"time": times, "lat": lat, "lon": lon})


def cpu_seconds() -> float:
    """Return the processor time of this process and of the engine's."""
    return time.process_time() + sum(float(sum(child.cpu_times()[:2])) for child in psutil.Process().children())


def timed(run: Callable[[], Any], want: Any, repeats: int) -> tuple[float, float]:
    """Return the median seconds and the mean processor seconds, after a run that is checked."""
    np.testing.assert_allclose(run(), want, rtol=1e-3)  # some add in float32
    seconds, cpu = [], cpu_seconds()
    for _ in range(repeats):
        began = time.perf_counter()
        run()
        seconds.append(time.perf_counter() - began)
    return statistics.median(seconds), (cpu_seconds() - cpu) / repeats


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hours", type=int, default=120, help="each is 4.15 MB (default: %(default)s)")
    parser.add_argument("--repeats", type=int, default=7)
    args = parser.parse_args()
    dataset, con = make_dataset(args.hours), ravel_sql.connect(progress=False)

    def with_ravel() -> Any:
        con.register("era5", dataset)
        return con.sql(QUERY).to_arrow()["t2m"].to_numpy()

    def with_xarray(**options: Any) -> Any:
        with xr.set_options(**options):  # type: ignore[no-untyped-call]
            return dataset.t2m.mean(("time", "lon")).values

    def with_xarray_sql(hours: int) -> Any:
        context = xarray_sql.Context()
        context.from_dataset("era5", dataset, chunks={"time": hours})
        return context.sql(QUERY).to_arrow_table()["t2m"].to_numpy()

    engines: dict[str, Callable[[], Any]] = {
        "Ravel": with_ravel,
        "xarray, with numbagg": lambda: with_xarray(use_numbagg=True),
        "xarray, with NumPy alone": lambda: with_xarray(use_numbagg=False, use_bottleneck=False),
        "xarray-sql, in chunks of 1 hour": lambda: with_xarray_sql(1),
        "xarray-sql, in chunks of 12 hours": lambda: with_xarray_sql(12),
    }
    want = dataset.t2m.values.mean((0, 2), dtype="f8")
    np.testing.assert_allclose(with_ravel(), want, rtol=1e-9)
    print(f"{QUERY}, over {dataset.nbytes / 1e6:.0f} MB\n\n| Engine | Time | Processor time | Time over Ravel's |\n|---|--:|--:|--:|")
    seconds = {}
    for name, run in engines.items():
        seconds[name], cpu = timed(run, want, args.repeats)
        print(f"| {name} | {1000 * seconds[name]:,.0f} ms | {1000 * cpu:,.0f} ms | {seconds[name] / seconds['Ravel']:.1f} |", flush=True)


if __name__ == "__main__":
    main()
