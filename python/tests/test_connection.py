import datetime as dt
import gc
import os
import pickle
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any

import cftime
import duckdb
import numpy as np
import pandas as pd
import polars as pl
import psutil
import pyarrow as pa
import pytest
import xarray as xr

import ravel_sql
from ravel_sql import Connection

ENDLESS = "SELECT sum(sin(range)) FROM range(1000000000000000)"


def row(con: Connection, sql: str, params: Any = None) -> list[Any]:
    return [column[0].as_py() for column in con.sql(sql, params).to_arrow().columns]


def engines() -> set[psutil.Process]:
    return {child for child in psutil.Process().children() if child.name().startswith("ravel")}


def test_views_and_sources_persist(con: Connection) -> None:
    con.sql("CREATE VIEW few AS SELECT * FROM range(4)")
    assert row(con, "CREATE VIEW fewer AS SELECT * FROM few WHERE range > 1; SELECT sum(range) FROM fewer") == [5]
    con.unregister("few")
    with pytest.raises(ravel_sql.QueryError, match="few"):
        con.sql("SELECT * FROM fewer")


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (None, None),
        (True, True),
        (2**64 - 1, 2**64 - 1),
        (float("inf"), float("inf")),
        ("'; $(ls) `x`\n", "'; $(ls) `x`\n"),
        (np.float32(0.5), 0.5),
        (dt.date(1500, 3, 1), dt.datetime(1500, 3, 1)),
        (dt.datetime(2020, 1, 1, tzinfo=dt.timezone(dt.timedelta(hours=1))), dt.datetime(2019, 12, 31, 23)),
        (np.datetime64("2020-02"), dt.datetime(2020, 2, 1)),
        (xr.DataArray(np.datetime64("2020-02-03T04", "ns")), dt.datetime(2020, 2, 3, 4)),
        (pd.Timedelta(hours=6), dt.timedelta(hours=6)),
        (np.timedelta64(2, "D"), dt.timedelta(days=2)),
        (pd.NaT, None),
    ],
)
def test_parameters(con: Connection, value: Any, expected: Any) -> None:
    assert row(con, "SELECT $2, $1", [1, value]) == [expected, 1]
    assert row(con, "SELECT $name", {"name": value}) == [expected]


def test_a_cftime_parameter(con: Connection, testdata: Path) -> None:
    day = cftime.Datetime360Day(2000, 2, 30)
    times = xr.open_dataset(testdata / "fixtures/classic/day360.nc").time.values
    assert row(con, "SELECT count(DISTINCT time) FROM day360 WHERE time <= $1", [day]) == [(times <= day).sum()]


def test_tables_in_memory(con: Connection) -> None:
    columns = {"k": ["a", None, "c"], "v": [1.5, 2.0, None]}
    for table in (pd.DataFrame(columns), pa.table(columns), pl.DataFrame(columns)):
        con.register("t", table)
        assert con.sql("SELECT * FROM t").to_arrow().to_pydict() == columns
    with pytest.raises(TypeError, match="int"):
        con.register("t", 3)


def test_options_and_paths(con: Connection, testdata: Path, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    shutil.copy(testdata / "fixtures/classic/air.nc", tmp_path / "a b;$x.nc")
    monkeypatch.chdir(tmp_path)
    con.register("raw", "a b;$x.nc", decode_times=False, table_names={"time_lat_lon": "surface"})
    stored = xr.open_dataset("a b;$x.nc", decode_times=False).time.values
    assert row(con, "SELECT count(DISTINCT time) FROM 'a b;$x.nc'") == [len(stored)]
    monkeypatch.chdir(testdata)
    assert row(con, "SELECT max(time) FROM raw.surface WHERE air > 0") == [stored.max()]


def test_errors_have_kinds_and_places(con: Connection) -> None:
    with pytest.raises(ravel_sql.QueryError, match='did you mean "?air') as caught:
        con.sql("SELECT\n  aier FROM air")
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.line, error.column, str(error)) == (2, 3, str(caught.value))
    with pytest.raises(ravel_sql.SQLSyntaxError):
        con.sql("SELECT FROM FROM")
    with pytest.raises(FileNotFoundError, match="absent.nc"):
        con.register("a", "absent.nc")
    with pytest.raises(ravel_sql.QueryError, match="parameter"):
        con.sql("SELECT $1", [{"a": 1}])
    with pytest.raises(ravel_sql.QueryError, match="memory_limit"):
        ravel_sql.connect(memory_limit="plenty")


def test_a_late_error_is_never_a_short_result(con: Connection) -> None:
    result = con.sql("SELECT range, CASE WHEN range > 5000000 THEN ('x' || range)::INT END FROM range(6000000)")
    for _ in range(2):
        with pytest.raises(ravel_sql.InvalidValueError):
            result.to_arrow()


def test_warnings(con: Connection, tmp_path: Path) -> None:
    xr.Dataset({"v": ("x", [0, 1])}).to_zarr(tmp_path / "s.zarr", zarr_format=2, encoding={"v": {"_FillValue": 0}})
    con.register("s", tmp_path / "s.zarr")
    with pytest.warns(ravel_sql.DataWarning, match="fill"):
        assert row(con, "SELECT count(v) FROM s") == [1]


def test_other_libraries_stream_results(con: Connection) -> None:
    n = 3_000_000
    left, right_side = (con.sql("SELECT range AS i FROM range($1)", [n]) for _ in range(2))
    assert pl.DataFrame(left)["i"].sum() == n * (n - 1) // 2
    assert duckdb.sql("SELECT count(i) FROM right_side").fetchall() == [(n,)]
    assert left.profile["wall_ns"] > 0
    with pytest.raises(ravel_sql.QueryError, match="earlier reader"):
        left.to_arrow()


def test_a_stream_need_not_end(con: Connection) -> None:
    with con.sql("SELECT * FROM range(1000000000000000)") as result:
        assert result.to_reader().read_next_batch()["range"][0].as_py() == 0


def test_the_profile(con: Connection) -> None:
    profile = con.sql("SELECT avg(air) FROM air").profile
    assert profile["chunks_read"] == profile["chunks_total"] > 0


def test_ctrl_c_stops_the_query_and_keeps_the_connection() -> None:
    others = engines()
    with ravel_sql.connect() as con:
        (engine,) = engines() - others
        con.sql("CREATE VIEW v AS SELECT 7")
        threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
        with pytest.raises(KeyboardInterrupt):
            con.sql(ENDLESS)
        assert engine.cpu_percent(0.3) < 10
        assert row(con, "SELECT * FROM v") == [7]


def test_the_engine_ends_with_its_connection() -> None:
    others = engines()
    closed, dropped = ravel_sql.connect(), ravel_sql.connect()
    result = closed.sql("SELECT * FROM range(1000000000000000)")
    closed.close()
    del dropped
    gc.collect()
    assert engines() <= others
    for use in (result.to_arrow, lambda: closed.sql("SELECT 1")):
        with pytest.raises(ravel_sql.QueryError, match="closed"):
            use()


def test_an_engine_that_dies_is_an_error() -> None:
    others = engines()
    con = ravel_sql.connect()
    (engine,) = engines() - others
    threading.Timer(0.1, engine.kill).start()
    with pytest.raises(ravel_sql.InternalError, match="ended unexpectedly"):
        con.sql(ENDLESS)


def test_the_command_comes_along() -> None:
    command = Path(sys.executable).with_name("ravel.exe" if os.name == "nt" else "ravel")
    assert subprocess.check_output([command, "-f", "csv", "SELECT 6 * 7 AS x"], text=True) == "x\n42\n"
