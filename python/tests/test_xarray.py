from pathlib import Path

import numpy as np
import pytest
import xarray as xr

import ravel_sql
from ravel_sql import Connection


def fixture(testdata: Path, name: str) -> xr.Dataset:
    return xr.load_dataset(testdata / f"fixtures/classic/{name}.nc")


@pytest.mark.parametrize("name", ["day360", "noleap"])
def test_calendars(con: Connection, testdata: Path, name: str) -> None:
    result, want = con.sql(f"SELECT * FROM {name} ORDER BY random()"), fixture(testdata, name)
    got = result.to_xarray()
    xr.testing.assert_allclose(got, want)
    assert got.time.dt.calendar == got.time.encoding["calendar"] == want.time.dt.calendar
    assert sorted({str(time) for time in result.to_pandas().time}) == [str(time) for time in want.time.values]


def test_a_grid_comes_back_as_it_was(con: Connection, tmp_path: Path) -> None:
    want = xr.Dataset(
        {"v": (("level", "lat", "x"), np.arange(24.0).reshape(4, 3, 2), {"units": "1", "weight": 2.5})},
        {"level": [500, 1000, 250, 850], "lat": ("lat", [60.0, 30.0, 0.0], {"units": "degrees_north"}), "name": ("level", list("abcd"))},
        {"title": "shuffled"},
    )
    want.to_zarr(tmp_path / "s.zarr", zarr_format=2)
    con.register("s", tmp_path / "s.zarr")
    got = con.sql("SELECT * FROM s ORDER BY random()").to_xarray()
    assert got.attrs.pop("Conventions").startswith("CF-") and got.attrs.pop("history").endswith("ORDER BY random()")
    xr.testing.assert_identical(got, want)
    means = con.sql("SELECT lat, level, avg(v) AS v FROM s WHERE level < 900 GROUP BY ALL ORDER BY level").to_xarray()
    xr.testing.assert_equal(means.v, want.v.sel(level=[500, 250, 850]).mean("x").T)
    assert means.lat.units == "degrees_north"


def test_cells_with_no_row_are_missing(con: Connection, testdata: Path) -> None:
    air = fixture(testdata, "air").air
    got = con.sql("SELECT time, lat, lon, air FROM air WHERE air > 280").to_xarray()
    xr.testing.assert_allclose(got.air, air.where(air > 280, drop=True))
    assert got.air.units == air.units


def test_no_dimensions_and_no_rows(con: Connection) -> None:
    assert con.sql("SELECT 3 AS x").to_xarray().x.item() == 3
    assert con.sql("SELECT time, lat, lon, air FROM air WHERE air < 0").to_xarray().air.shape == (0, 0, 0)


def test_dims(con: Connection) -> None:
    result = con.sql("SELECT * FROM (VALUES ('b', 1, 10), ('a', 2, 20), ('b', 2, 30)) AS t(k, i, v)")
    want = xr.DataArray([[np.nan, 10], [20, 30]], {"i": [1, 2], "k": ["a", "b"]})
    xr.testing.assert_equal(result.to_xarray(["i", "k"]).v, want)
    for dims, why in (("k", "several rows"), (None, "several rows"), ("z", "columns of the result")):
        with pytest.raises(ravel_sql.QueryError, match=why):
            result.to_xarray(dims)
    with pytest.raises(ravel_sql.QueryError, match="time, lat, lon"):
        con.sql("SELECT air FROM air").to_xarray()


@pytest.fixture
def projected(con: Connection, tmp_path: Path) -> xr.Dataset:
    source = xr.Dataset(
        {
            "v": (("time", "y", "x"), np.arange(18.0).reshape(3, 2, 3), {"units": "K", "grid_mapping": "crs"}),
            "crs": ((), 0, {"grid_mapping_name": "mercator"}),
            "x_bnds": (("x", "nv"), [[0, 2], [2, 4], [4, 6]]),
        },
        {"time": xr.date_range("2000-01-31", periods=3), "y": [9, 8], "x": ("x", [1, 3, 5], {"bounds": "x_bnds"})},
    ).assign_coords(lat=(("y", "x"), np.eye(2, 3)))
    source.to_zarr(tmp_path / "p.zarr", zarr_format=2)
    con.register("p", tmp_path / "p.zarr")
    return source


def test_a_dataset_has_what_a_file_has(con: Connection, projected: xr.Dataset, tmp_path: Path) -> None:
    sql = "SELECT date_trunc('month', time) AS time, y, x, max(v) AS v FROM p WHERE x > 1 GROUP BY ALL"
    attrs = {"v.long_name": "Warmest", "v.units": None, "weight": 2.0, "history": None}
    got = con.sql(sql).to_xarray(attrs=attrs)
    assert con.export(tmp_path / "o.zarr", sql, attrs=attrs, zarr_version=2, chunks={"x": 1}) == 8
    xr.testing.assert_identical(got, xr.open_zarr(tmp_path / "o.zarr").load())
    assert got.v.attrs == {"cell_methods": "time: maximum", "grid_mapping": "crs", "long_name": "Warmest"}
    assert got.time_bnds[0, 1] == got.time[1]


def test_companions_follow_the_rows_while_the_connection_is_open(con: Connection, projected: xr.Dataset) -> None:
    result = con.sql("SELECT time, y, x, v FROM p WHERE v % 3 = 1")
    xr.testing.assert_equal(result.to_xarray(), projected.isel(x=[1]))
    con.close()
    assert result.to_xarray().v.attrs == {"units": "K"}


def test_append(con: Connection, projected: xr.Dataset, tmp_path: Path) -> None:
    projected.isel(time=[0]).to_zarr(tmp_path / "a.zarr", zarr_format=2)
    assert con.export(tmp_path / "a.zarr", "SELECT * FROM p WHERE month(time) = $1", [2], append="time") == 12
    xr.testing.assert_identical(xr.open_zarr(tmp_path / "a.zarr").load(), projected)
