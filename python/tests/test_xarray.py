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
    xr.testing.assert_identical(con.sql("SELECT * FROM s ORDER BY random()").to_xarray(), want)
    means = con.sql("SELECT lat, level, avg(v) AS v FROM s WHERE level < 900 GROUP BY ALL ORDER BY level").to_xarray()
    xr.testing.assert_equal(means.v, want.v.sel(level=[500, 250, 850]).mean("x").T.drop_vars("name"))
    assert means.lat.units == "degrees_north"


def test_cells_with_no_row_are_missing(con: Connection, testdata: Path) -> None:
    air = fixture(testdata, "air").air
    got = con.sql("SELECT time, lat, lon, air FROM air WHERE air > 280").to_xarray()
    xr.testing.assert_allclose(got.air, air.where(air > 280, drop=True).reset_coords(drop=True))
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
