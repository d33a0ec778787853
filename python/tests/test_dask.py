import itertools
import os
import shutil
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pandas as pd
import psutil
import pytest
import xarray as xr
from distributed import Client, LocalCluster
from golden import cases

import ravel_sql
from ravel_sql import Connection

pytestmark = pytest.mark.filterwarnings("ignore::ravel_sql.DataWarning")


@pytest.fixture(scope="module")
def client() -> Iterator[Client]:
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, processes=True, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster, set_as_default=False) as connected,
    ):
        yield connected


@pytest.fixture(scope="module")
def golden(testdata: Path) -> list[str]:
    return [case.sql for case in cases(testdata)]


def agrees_with_local(con: Connection, client: Client, sql: str) -> bool:
    """Return False for a query that cannot be split."""
    try:
        there = con.sql(sql, client=client, tasks=3)
    except ravel_sql.UnsupportedError as error:
        assert "split into tasks" in str(error)
        return False
    here = con.sql(sql)
    assert there.schema.equals(here.schema, check_metadata=True), sql
    frames = [result.to_pandas().set_axis(range(len(here.schema)), axis=1) for result in (there, here)]
    if "-- ordered" not in sql:
        frames = [frame.sort_values(list(frame), key=rounded, ignore_index=True) for frame in frames]
    pd.testing.assert_frame_equal(*frames, rtol=1e-7, atol=1e-9, obj=sql)
    return True


def rounded(column: pd.Series) -> pd.Series:
    return column.round(6) if column.dtype.kind == "f" else column


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_golden_queries(con: Connection, client: Client, golden: list[str]) -> None:
    with ThreadPoolExecutor(4) as pool:
        split = list(pool.map(lambda sql: agrees_with_local(con, client, sql), golden))
    assert sum(split) > 0.8 * len(golden) > 50


def test_golden_queries_while_workers_are_killed(con: Connection, client: Client, golden: list[str]) -> None:
    def die_in_task(number: int, dask_worker: Any) -> None:
        started = itertools.count(1)

        class Saboteur:
            def transition(self, key: object, start: str, finish: str, **_: object) -> None:
                if finish == "executing" and next(started) == number:
                    os.kill(os.getpid(), signal.SIGKILL)

        dask_worker.plugins["saboteur"] = Saboteur()

    victims = client.run(os.getpid)
    for address, number in zip(victims, (10, 40), strict=True):
        client.run(die_in_task, number, workers=[address])
    test_golden_queries(con, client, golden[::3])
    client.wait_for_workers(2)
    assert set(client.run(os.getpid).values()).isdisjoint(victims.values())


def test_the_profile_has_each_task_once(con: Connection, client: Client) -> None:
    sql = "SELECT count(*) FROM air WHERE air > (SELECT avg(air) FROM air)"
    there, here = con.sql(sql, client=client, tasks=10).profile, con.sql(sql).profile
    *tasks, merge = there["tasks"]
    assert [task["task"] for task in there["tasks"]] == list(range(len(tasks) + 1))
    assert {task["worker"] for task in tasks} <= set(client.nthreads()) and merge["worker"] is None
    assert there["chunks_total"] == here["chunks_total"]
    assert there["chunks_read"] == sum(partition["chunks_read"] for partition in there["partitions"]) >= here["chunks_read"]


def test_tables_views_and_parameters_reach_the_workers(con: Connection, client: Client, testdata: Path) -> None:
    air = xr.open_dataset(testdata / "fixtures/classic/air.nc").air
    con.register("weights", pd.DataFrame({"lat": air.lat.values[:2], "weight": [2.0, 3.0]}))
    con.sql("CREATE VIEW weighted AS SELECT time, air * weight AS v FROM air JOIN weights USING (lat)")
    result = con.sql("SELECT sum(v) AS v FROM weighted WHERE time > $1", [air.time[3]], client=client)
    assert result.to_pandas().v[0] == pytest.approx(2 * air[4:, 0].sum().item() + 3 * air[4:, 1].sum().item())


def test_errors_come_back_from_the_workers(
    con: Connection, client: Client, testdata: Path, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    with pytest.raises(ravel_sql.InvalidValueError):
        con.sql("SELECT max(('x' || air)::INT) FROM air", client=client)
    con.register("moving", shutil.copy(testdata / "fixtures/set/air_a.nc", tmp_path / "a.nc"))
    submit = client.get

    def replace_then_submit(*args: Any, **options: Any) -> Any:
        shutil.copy(testdata / "fixtures/set/air_b.nc", tmp_path / "a.nc")
        return submit(*args, **options)

    monkeypatch.setattr(client, "get", replace_then_submit)
    with pytest.raises(ravel_sql.StorageError, match="other metadata"):
        con.sql("SELECT time, max(air) FROM moving GROUP BY time", client=client)


def test_a_dataset_is_refused_only_by_queries_that_read_it(con: Connection, client: Client) -> None:
    con.register("d", pd.DataFrame({"v": [0]}))
    con.register("d", xr.Dataset({"v": ("x", [1, 2, 3])}))
    with pytest.raises(ravel_sql.UnsupportedError, match="d is an xarray object"):
        con.sql("SELECT sum(v) FROM d", client=client)
    assert repr(con.sql("SELECT sum(range) AS n FROM range(101)", client=client)).split() == ["n", "────", "5050", "1", "row"]


def test_a_result_of_the_cluster_is_written_from_its_rows(con: Connection, client: Client, testdata: Path, tmp_path: Path) -> None:
    con.sql("SELECT lat, lon, max(air) AS air FROM air GROUP BY ALL", client=client).write(tmp_path / "a.nc")
    got, air = xr.load_dataset(tmp_path / "a.nc").air, xr.load_dataset(testdata / "fixtures/classic/air.nc").air
    xr.testing.assert_allclose(got, air.max("time").sortby("lat"))
    assert got.units == air.units


def test_ctrl_c_stops_the_tasks(con: Connection, client: Client) -> None:
    workers = [psutil.Process(pid) for pid in client.run(os.getpid).values()]

    def interrupt() -> None:
        try:
            wait_until(lambda: all(worker.children() for worker in workers))
        finally:
            signal.raise_signal(signal.SIGINT)

    threading.Thread(target=interrupt).start()
    with pytest.raises(KeyboardInterrupt):
        con.sql("SELECT sum(sin(range)) FROM range(1000000000000000)", client=client)
    wait_until(lambda: not any(worker.children() for worker in workers))
    assert con.sql("SELECT sum(range) FROM range(101)", client=client).to_arrow()[0][0].as_py() == 5050


@pytest.mark.parametrize("sql", ["SELECT lon, lat, max(air) AS air FROM air GROUP BY ALL", "SELECT * FROM day360", "SELECT * FROM noleap"])
def test_grids_come_back_from_the_cluster(con: Connection, client: Client, sql: str) -> None:
    got, want = con.sql(sql, client=client).to_xarray(), con.sql(sql).to_xarray()
    del got.attrs["history"], want.attrs["history"]  # which has the time
    xr.testing.assert_identical(got, want)


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT lat, lon, quantile_cont(air, 0.9) FROM air GROUP BY lat, lon",
        """SELECT lat, lon, MAX(total) FROM (
        SELECT lat, lon, SUM(air) OVER (PARTITION BY lat, lon ORDER BY time ROWS 4 PRECEDING) AS total FROM air) GROUP BY lat, lon""",
    ],
)
def test_work_along_an_axis_stays_in_the_tasks(client: Client, testdata: Path, sql: str) -> None:
    with ravel_sql.connect() as con:
        con.register("air", testdata.parent / "examples" / "air.zarr")
        assert agrees_with_local(con, client, sql)
        result = con.sql(sql, client=client, tasks=4)
        cells = len(result.to_pandas())
        sent = [task["operators"][0]["rows_out"] for task in result.profile["tasks"][:-1]]
    assert len(sent) > 1
    assert sum(sent) == cells
