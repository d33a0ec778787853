"""xarray's objects as sources. The expected values are xarray's own, or the golden suite's."""

import datetime as dt
import gc
import signal
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor

import cftime
import dask.array as da
import golden
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from xarray.core import indexing

import ravel_sql
from ravel_sql import _supply

DIMS = ("time", "lat", "lon")


def rows(con, sql):
    return [tuple(row.values()) for row in con.sql(sql).to_arrow().to_pylist()]


def grid(cells):
    times = pd.date_range("2000-01-01", periods=cells.shape[0])
    return xr.Dataset({"v": (DIMS, cells, {"units": "K"})}, {"time": times, "lat": np.linspace(60, -60, cells.shape[1])})


class Stored(xr.backends.BackendArray):
    """A variable of one of xarray's engines, which calls a function before each read."""

    def __init__(self, cells, before):
        self.cells, self.before, self.shape, self.dtype = cells, before, cells.shape, cells.dtype

    def __getitem__(self, key):
        self.before(key.tuple)
        return self.cells[key.tuple]


def stored(before, shape=(8, 256, 256)):
    """Return a lazy Dataset with a chunk for each day, whose cells are the day's number."""
    cells = np.broadcast_to(np.arange(shape[0], dtype="f4")[:, None, None], shape)
    dataset = grid(indexing.LazilyIndexedArray(Stored(cells, before)))
    dataset.v.encoding["preferred_chunks"] = {"time": 1}
    return dataset


# xarray would make floats of these integers to mask them, and some queries take their bits.
KEEP_INTEGERS = {"mask_and_scale": {"flag": False}}
OPENERS = {
    "in memory": lambda path: xr.load_dataset(path, **KEEP_INTEGERS),
    "lazy": lambda path: xr.open_dataset(path, decode_coords="all", **KEEP_INTEGERS),
    "dask": lambda path: (ds := xr.open_dataset(path, **KEEP_INTEGERS)).chunk({dim: n // 2 + 1 for dim, n in ds.sizes.items()}),
    "undecoded": lambda path: xr.open_dataset(path, decode_cf=False),
}


@pytest.mark.filterwarnings("ignore::ravel_sql.DataWarning")
@pytest.mark.parametrize("way", OPENERS)
def test_golden_queries(con, testdata, way):
    for path in testdata.glob("fixtures/netcdf4/*"):
        con.register(path.stem, OPENERS[way](path))
    cases = golden.cases(testdata)
    for case in cases:
        golden.check(case, con.sql(case.sql))
    assert len(cases) > 200


def test_a_dataset_comes_back_as_it_was(con):
    want = xr.Dataset(
        {"v": (("time", "y", "x"), np.arange(12, dtype="f4").reshape(2, 3, 2), {"units": "K", "weight": 2.5, "flags": [1, 2]})},
        {"time": xr.date_range("2000-02-29", periods=2, calendar="360_day"), "y": [9, 7, 8], "lat": (("y", "x"), np.eye(3, 2))},
        {"title": "Héat"},
    )
    con.register("d", want)
    got = con.sql("SELECT * FROM d").to_xarray()
    del got.attrs["Conventions"], got.attrs["history"]
    xr.testing.assert_identical(got, want)
    con.register("d", want.v)
    xr.testing.assert_identical(con.sql("SELECT * FROM d").to_xarray().v, want.v)


@pytest.mark.parametrize("chunked", [False, True])
@pytest.mark.parametrize(
    ("cells", "want"),
    [
        (np.array([True, False]), [True, False]),
        (np.array([-3, 4], ">i2"), [-3, 4]),
        (np.array([2**64 - 1, 0], "u8"), [2**64 - 1, 0]),
        (np.array([0.5, np.nan], "f2"), [0.5, None]),
        (np.array(["1500-03-01T01:02:03", "NaT"], "M8[s]"), [dt.datetime(1500, 3, 1, 1, 2, 3), None]),
        (np.array([1500, "NaT"], "m8[ms]"), [dt.timedelta(seconds=1.5), None]),
        (np.array(["é", ""]), ["é", ""]),
        (np.array([b"caf\xe9", "é".encode()]), ["café", "é"]),
        (np.array([None, "NULL"], object), [None, "NULL"]),
        (np.array([cftime.DatetimeNoLeap(2001, 3, 1), None]), [dt.datetime(2001, 3, 1), None]),
    ],
)
def test_types(con, cells, want, chunked):
    array = xr.DataArray(cells, dims="x")
    con.register("d", array.copy(data=da.from_array(array.values, 1)) if chunked else array)
    assert rows(con, "SELECT value FROM d ORDER BY x") == [(value,) for value in want]


def test_odd_variables(con):
    variables = {"z": ("x", [1j, 2j]), 7: ("x", pd.Categorical(["b", None])), "none": ("e", np.zeros(0)), "one": 4}
    con.register("d", xr.Dataset(variables, {"x": pd.interval_range(0, 2)}, {"nested": {"a": None}, "empty": [], "flag": True}))
    assert rows(con, 'SELECT x, "7" FROM d') == [("(0, 1]", "b"), ("(1, 2]", None)]
    assert rows(con, "SELECT (SELECT one FROM d), (SELECT count(none) FROM d)") == [(4, 0)]
    with pytest.raises(ravel_sql.UnsupportedError, match="z .*complex128"):
        con.sql("SELECT z FROM d")
    con.register("d", pd.DataFrame({"n": pd.array([1, None]), "s": pd.array([None, "b"])}).to_xarray())
    assert rows(con, "SELECT n, s FROM d") == [(1, None), (None, "b")]
    con.register("d", xr.DataArray([[1, 2], [3, 4]], {"a": ["p", "q"], "b": [10, 20]}, name="v").stack(cell=("a", "b")))
    assert rows(con, "SELECT cell, a, b, v FROM d WHERE v > 2") == [(2, "q", 10, 3), (3, "q", 20, 4)]


def test_options(con):
    con.register("d", grid(np.ones((1, 2, 3))), table_names={"time_lat_lon": "surface"})
    assert rows(con, "SELECT sum(v) FROM d.surface") == [(6,)]
    with pytest.raises(TypeError, match="decode_times"):
        con.register("d", xr.Dataset(), decode_times=False)


def test_a_tree_has_a_name_for_each_group(con):
    groups = {"/": xr.Dataset(coords={"x": [5, 6]}), "sea": xr.Dataset({"v": ("x", [1, 2])}), "sea/ice": xr.Dataset({"v": ("x", [3, 4])})}
    tree = xr.DataTree.from_dict(groups)
    con.register("d", tree)
    assert rows(con, 'SELECT x, a.v * b.v FROM "d/sea" a JOIN "d/sea/ice" b USING (x) ORDER BY x') == [(5, 3), (6, 8)]
    con.register("d", tree["sea"])
    assert rows(con, 'SELECT (SELECT sum(v * x) FROM d), (SELECT sum(v) FROM "d/ice")') == [(17, 7)]
    con.unregister("d")
    assert not [row for row in rows(con, "SHOW TABLES") if row[0] == "d" or row[0].startswith(("d.", "d/"))]


@pytest.mark.parametrize("chunks", [None, {"time": 1}])
def test_only_the_chunks_that_survive_pruning_are_read(con, chunks):
    days = []
    dataset = stored(lambda box: days.append((box[0].start, box[0].stop)))
    dataset = dataset if chunks is None else dataset.chunk(chunks)
    days.clear()  # Dask looks at no cells, to learn their type
    con.register("d", dataset)
    assert rows(con, "SELECT count(*) FROM d") == [(dataset.v.size,)]
    assert days == []
    result = con.sql("SELECT avg(v) AS v FROM d WHERE day(time) IN (2, 7)")
    assert result.to_pandas().v[0] == 3.5
    assert sorted(days) == [(1, 2), (6, 7)]
    assert result.profile["chunks_pruned"] == 6


def test_chunks_are_read_side_by_side_and_the_profile_has_the_wait():
    together = threading.Barrier(4, timeout=60)
    with ravel_sql.connect(threads=1) as con:
        con.register("d", stored(lambda _: together.wait()))
        result = con.sql("SELECT avg(v) AS v FROM d")
        assert result.to_pandas().v[0] == 3.5
        assert result.profile["phases"]["wait_read_ns"] > 0


@pytest.mark.parametrize("shared", [True, False])
@pytest.mark.parametrize("chunks", [None, {"time": 1}, {"time": -1, "lon": 700}])
def test_large_chunks_in_any_layout(con, monkeypatch, shared, chunks):
    def refuse(*_):
        raise OSError("no space left")

    if not shared:
        monkeypatch.setattr(_supply, "_shared_memory", refuse)
    dataset = grid(np.random.default_rng(0).integers(0, 100, (1000, 600, 3)).T)
    con.register("d", dataset if chunks is None else dataset.chunk(chunks))
    got = con.sql("SELECT time, lat, sum(v * lon) AS v FROM d GROUP BY ALL").to_xarray().v
    np.testing.assert_array_equal(got, (dataset.v * dataset.lon).sum("lon"))


def test_queries_side_by_side_and_beside_one_that_nobody_reads(con):
    con.register("d", stored(lambda _: None, (40, 512, 512)))
    with con.sql("SELECT v FROM d"), ThreadPoolExecutor(4) as pool:
        means = pool.map(lambda n: rows(con, f"SELECT avg(v) FROM d WHERE time < DATE '2000-01-01' + {n}"), range(33, 41))
        assert list(means) == [[((n - 1) / 2,)] for n in range(33, 41)]


def test_an_exception_in_a_read_is_that_querys_error(con):
    def fail_on_the_fourth(box):
        if box[0].start == 3:
            raise KeyError("the tape is missing")

    con.register("d", stored(fail_on_the_fourth))
    with pytest.raises(ravel_sql.StorageError, match="KeyError: 'the tape is missing'") as caught:
        con.sql("SELECT sum(v) FROM d")
    assert isinstance(caught.value.__cause__, KeyError)
    assert (caught.value.source, caught.value.variable) == ("d", "v")
    assert rows(con, "SELECT max(v) FROM d WHERE day(time) < 4") == [(2,)]


def test_ctrl_c_does_not_wait_for_a_read(con):
    once, resume = threading.Lock(), threading.Event()

    def hang(_):
        if once.acquire(blocking=False):
            signal.raise_signal(signal.SIGINT)
        resume.wait()

    con.register("d", stored(hang))
    with pytest.raises(KeyboardInterrupt):
        con.sql("SELECT sum(v) FROM d")
    resume.set()
    assert rows(con, "SELECT avg(v) FROM d") == [(3.5,)]


def test_cells_are_not_copied_and_are_held_only_while_needed(con):
    cells = np.ones((2, 1000, 1000))
    con.register("d", grid(cells))
    cells[1] = 3
    result, held = con.sql("SELECT v FROM d"), weakref.ref(cells)
    del cells
    con.unregister("d")
    assert result.to_pandas().v.mean() == 2
    del result
    deadline = time.monotonic() + 60
    while held() is not None:
        assert time.monotonic() < deadline
        gc.collect()
        time.sleep(0.05)


@pytest.mark.parametrize("calendar", ["standard", "proleptic_gregorian", "julian", "noleap", "all_leap", "360_day"])
def test_dataframes_with_cftime_dates(con, calendar):
    times = xr.date_range("1401-02-27T06", periods=4, calendar=calendar, use_cftime=True)
    source = xr.Dataset({"v": (("time", "x"), np.arange(8.0).reshape(4, 2))}, {"time": times})
    con.register("grid", source)
    want = [(t.strftime("%Y-%m-%d %H:%M:%S"), 2 * i + 1) for i, t in enumerate(times)]
    for frame in (source.to_dataframe(), source.to_dataframe().reset_index(), source.isel(x=1).to_dataframe()):
        con.register("t", frame)
        assert rows(con, "SELECT time::VARCHAR, max(t.v) FROM t JOIN grid USING (time) GROUP BY time ORDER BY time") == want
    con.register("t", pd.DataFrame({"t": [None, times[0]]}))
    assert rows(con, "SELECT t::VARCHAR FROM t") == [(None,), (want[0][0],)]


@pytest.mark.filterwarnings("ignore:.*overlap in time")
def test_mixed_calendars_are_dates_without_a_calendar(con, tmp_path):
    for calendar in ("360_day", "noleap"):
        times = xr.date_range("1961-02-28T12:30", periods=3, calendar=calendar)
        xr.Dataset({"v": ("time", [1, 2, 3])}, {"time": times}).to_netcdf(tmp_path / f"{calendar}.nc")
    con.register("set", tmp_path / "*.nc")
    result = con.sql("SELECT time, sum(v) AS v FROM set GROUP BY time ORDER BY time")
    want = [cftime.datetime(1961, month, day, 12, 30, calendar="") for month, day in [(2, 28), (2, 29), (2, 30), (3, 1), (3, 2)]]
    assert result.to_pandas().time.tolist() == want == result.to_xarray().time.values.tolist()
    con.register("t", result.to_pandas())
    assert rows(con, "SELECT time::VARCHAR, v FROM t WHERE day(time) = 30") == [("1961-02-30 12:30:00", 3)]
    con.register("t", pd.DataFrame({"time": [cftime.Datetime360Day(2000, 2, 30), cftime.DatetimeNoLeap(2000, 1, 31)]}))
    assert rows(con, "SELECT time::VARCHAR FROM t ORDER BY time") == [("2000-01-31 00:00:00",), ("2000-02-30 00:00:00",)]
