"""What a person sees: rows, pictures, files, progress and the magic."""

import io
import sys
import threading
import webbrowser
from pathlib import Path
from urllib.request import url2pathname

import nbclient
import nbformat
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from IPython.core.interactiveshell import InteractiveShell
from test_datasets import stored

import ravel_sql
from ravel_sql import _progress

PNG = b"\x89PNG\r\n\x1a\n"
EXAMPLES = Path(__file__).parents[2] / "examples"


def test_a_result_shows_its_rows_and_units(con):
    con.register("d", xr.Dataset({"v": ("x", [1.5, np.nan], {"units": "m s-1"})}, {"x": ["東京", "a\x1b[2J"]}))
    assert repr(con.sql("SELECT x, v FROM d")).splitlines() == [
        "x             v",
        "          m s-1",
        "────────  ─────",
        "東京        1.5",
        "a\\x1b[2J   NULL",
        "2 rows",
    ]
    assert repr(con.sql("SELECT * FROM range(1000)")).endswith("\n    9\nThe first 10 of 1,000 rows")
    assert "2000-02-30" in repr(con.sql("SELECT max(time) FROM day360 WHERE month(time) = 2"))


def test_a_plan_or_a_description_shows_whole(con):
    plan = con.sql("EXPLAIN ANALYZE SELECT avg(air) FROM air WHERE air < 300")
    lines = plan.to_pandas().plan.tolist()
    assert repr(plan).split("\n") == lines and len(lines) > 11
    assert plan._repr_html_().startswith("<pre>") and "air &lt; 300" in plan._repr_html_()
    con.register("d", xr.Dataset({f"v{i}": ("x", [i]) for i in range(30)}))
    assert all(f"v{i} " in repr(con.sql("DESCRIBE d")) for i in range(30))


def test_html_is_escaped(con):
    con.register("d", xr.Dataset({"<i>": ("x", ["<script>&"], {"units": '<b a="">'})}))
    page = con.sql('SELECT "<i>" FROM d')._repr_html_()
    assert all(text in page for text in ("&lt;i&gt;", "&lt;script&gt;&amp;", "&lt;b a=&quot;&quot;&gt;"))
    assert not any(tag in page for tag in ("<i>", "<script", "<b "))


def test_showing_neither_runs_the_whole_query_nor_takes_its_rows(con):
    with con.sql("SELECT * FROM range(1000000000000000)") as result:
        assert repr(result).endswith("9\nThe first 10 rows")
        assert result.to_reader().read_next_batch()["range"][0].as_py() == 0


def test_a_person_sees_the_first_rows_of_a_slow_small_result(con, monkeypatch):
    resume = threading.Event()
    monkeypatch.setattr(sys, "ps1", ">>> ", raising=False)
    con.register("d", stored(lambda box: box[0].start < 2 or resume.wait(), (3, 1024, 1024)))
    shown, unseen = (con.sql("SELECT v FROM d WHERE lon = 0") for _ in range(2))
    assert repr(shown).endswith("The first 10 rows")
    resume.set()
    for _ in range(2):
        assert shown.to_reader().read_all().num_rows == 3 * 1024
    con.close()
    assert unseen.to_pandas().v.sum() == 3 * 1024


def test_write(con, testdata, tmp_path):
    want = xr.load_dataset(testdata / "fixtures/classic/air.nc").air.max("time")
    result = con.sql("SELECT lat, lon, max(air) * $1 AS air FROM air GROUP BY ALL", [1])
    for name in ("a.nc", "a.nc4", "a.zarr"):
        assert result.write(tmp_path / name, attrs={"air.units": "K"}) == want.size
        with xr.open_dataset(tmp_path / name) as got:
            xr.testing.assert_allclose(got.air, want)
            assert got.air.units == "K" and "max(air)" in got.history
    result.write(tmp_path / "a.txt", format="csv", delimiter=";")
    result.write(tmp_path / "a.parquet")
    for frame in (pd.read_csv(tmp_path / "a.txt", sep=";"), pd.read_parquet(tmp_path / "a.parquet")):
        np.testing.assert_allclose(frame.sort_values(["lat", "lon"]).air, want.sortby(["lat", "lon"]).values.ravel())
    with pytest.raises(ravel_sql.Error, match="exists"):
        result.write(tmp_path / "a.parquet")


@pytest.mark.parametrize(
    "query", ["SELECT * FROM v", "FROM v", "WITH w AS (FROM v) FROM w", "(FROM v WHERE x = 0) UNION ALL (FROM v WHERE x > 0)"]
)
@pytest.mark.parametrize("redefined", [False, True])
def test_write_keeps_to_what_the_query_meant(con, tmp_path, query, redefined):
    con.register("d", xr.Dataset({"v": ("x", [1, 2, 3])}))
    result = con.sql(f"CREATE VIEW v AS SELECT x, v FROM d; {query}")
    if redefined:
        con.register("d", xr.Dataset({"v": ("x", [7, 8, 9])}))
    result.write(tmp_path / "a.nc", dims=["x"])
    assert xr.load_dataset(tmp_path / "a.nc").v.values.tolist() == [1, 2, 3]


def test_a_table_has_the_rows_that_were_shown(con, tmp_path):
    result = con.sql("SELECT random() AS r FROM range(3)")
    result.write(tmp_path / "a.parquet")
    assert pd.read_parquet(tmp_path / "a.parquet").equals(result.to_pandas())
    assert con.sql("SELECT * FROM range(1000000)").write(tmp_path / "b.parquet") == 1000000


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT lat, lon, avg(air) AS air FROM air GROUP BY ALL",
        "SELECT time, avg(air) FROM air GROUP BY ALL",
        "SELECT time, max(tas) FROM day360 GROUP BY ALL",
        "SELECT time, max(tas) FROM noleap GROUP BY ALL",
        "SELECT lat, lon, height FROM stations WHERE name < 'M'",
        "SELECT * FROM goes",
    ],
)
def test_a_plot_is_the_picture_that_the_query_writes(con, tmp_path, sql):
    con.export(tmp_path / "want.png", sql)
    assert con.sql(sql).plot()._repr_png_() == (tmp_path / "want.png").read_bytes()


def test_plot_options(con, tmp_path, monkeypatch):
    result = con.sql("SELECT lat, lon, avg(air) AS air FROM air GROUP BY ALL")
    picture = result.plot(tmp_path / "a.svg", title="Warm & cold", cmap="magma", range=(100, 500))
    assert all(text in (tmp_path / "a.svg").read_text() for text in ("Warm &amp; cold", ">500<"))
    assert picture.png.startswith(PNG)
    with pytest.raises(ravel_sql.QueryError, match="cmap"):
        result.plot(cmap="plaid")
    opened = []
    monkeypatch.setattr(webbrowser, "open", lambda url: opened.append(url) or True)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    picture.show()
    assert Path(url2pathname(opened[0].removeprefix("file://"))).read_bytes() == picture.png


def test_advice_names_keywords_and_not_flags(con, tmp_path):
    plain = con.sql("FROM (VALUES (1, 0.0), (2, 5.0)) t(x, y)")
    with pytest.raises(ravel_sql.QueryError, match=r"with dims=\[\.\.\.\]"):
        plain.plot()
    with pytest.raises(ravel_sql.QueryError, match=r"^with log_y=True, range must be above 0"):
        plain.plot(dims=["x"], log_y=True, range=(0, 1))
    with pytest.warns(ravel_sql.DataWarning, match=r"^log_y=True leaves out"):
        plain.plot(tmp_path / "a--dims.png", dims=["x"], log_y=True)
    with pytest.raises(ravel_sql.NotPermittedError, match=r"a--dims\.png already exists; to replace it, use overwrite=True,"):
        plain.plot(tmp_path / "a--dims.png", dims=["x"])
    with pytest.raises(ravel_sql.QueryError, match="SELECT nothing --dims"):
        con.sql("SELECT nothing --dims")


def test_a_long_query_shows_progress_and_erases_it(monkeypatch):
    counted = threading.Event()

    class Terminal(io.StringIO):
        def isatty(self):
            return True

        def flush(self):
            if " of 8 chunks" in self.getvalue():
                counted.set()

    monkeypatch.setattr(sys, "stderr", Terminal())
    monkeypatch.setattr(_progress, "_DELAY_SECONDS", 0)
    with ravel_sql.connect() as con:
        con.register("d", stored(lambda box: counted.wait(0.2 if box[0].start < 7 else 60), (8, 1024, 1024)))
        assert con.sql("SELECT avg(v) AS v FROM d").to_pandas().v[0] == 3.5
    assert counted.is_set()
    *_, last, blanks, end = sys.stderr.getvalue().split("\r")
    assert (blanks, end) == (" " * len(last.rstrip()), "")


def test_the_magic(con, tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # a shell puts its own there
    monkeypatch.setattr(sys, "ps1", "", raising=False)
    shell = InteractiveShell(user_ns={"n": 6, "unused": object()})
    shell.run_line_magic("load_ext", "ravel_sql")

    def run(line, cell):
        return shell.run_cell_magic("ravel", line, cell)

    assert run("", "CREATE VIEW v AS SELECT 7 AS x") is None
    run("-o answer", "SELECT x * $n AS x, '$unused' AS s FROM v -- $unused")
    assert shell.user_ns["answer"].to_arrow().to_pylist() == [{"x": 42, "s": "$unused"}]
    shell.user_ns["con"] = con
    assert run("--plot", "SELECT lat, avg(air) FROM air GROUP BY lat").png.startswith(PNG)
    with ravel_sql.connect() as shell.user_ns["other"]:
        assert run("con", "SELECT count(*) > 0 FROM air").to_arrow()[0][0].as_py()
        for line, why in (("", "con, other"), ("n", "no variable named n"), ("SELECT 1", "below it")):
            with pytest.raises(ravel_sql.QueryError, match=why):
                run(line, "SELECT 1")


def test_the_example_notebook(tmp_path):
    notebook = nbformat.read(EXAMPLES / "tour.ipynb", as_version=4)
    (tmp_path / "air.zarr").symlink_to(EXAMPLES / "air.zarr")
    nbclient.execute(notebook, cwd=tmp_path, timeout=300)
    shown = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum("image/png" in data for data in shown) == 2
    assert any("degrees_north" in data.get("text/html", "") and "The first 10" in data["text/html"] for data in shown)
    air = xr.load_dataset(EXAMPLES / "air.zarr").air
    xr.testing.assert_allclose(xr.load_dataset(tmp_path / "mean.nc").air, air.mean("time"))
