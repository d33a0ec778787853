"""Compares Ravel's CPU time with DuckDB's on the queries of TPC-H, after checking that they agree.

It needs the packages duckdb and tpchgen-cli. Both engines read the same Parquet files. Ravel's time is that of
a whole process; DuckDB's is that of the query on a new connection, in a process that has already imported it.
"""

import argparse
import csv
import io
import math
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import duckdb

Rows = list[list[str]]


def run_ravel(binary: str, tables: list[Path], sql: str) -> tuple[float, Rows]:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    text = subprocess.check_output([binary, "--format", "csv", "--verbatim", *map(str, tables), sql], text=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, list(csv.reader(io.StringIO(text)))[1:]


def run_duckdb(tables: list[Path], sql: str) -> tuple[float, Rows]:
    with duckdb.connect(config={"autoinstall_known_extensions": False, "autoload_known_extensions": False}) as connection:
        for table in tables:
            connection.read_parquet(str(table)).create_view(table.stem)
        start = time.process_time()
        rows = connection.execute(sql).fetchall()
        return time.process_time() - start, [["" if value is None else str(value) for value in row] for row in rows]


def alike(got: str, want: str) -> bool:
    try:
        return math.isclose(float(got), float(want), rel_tol=1e-9)
    except ValueError:
        return got == want


def agree(got: Rows, want: Rows) -> bool:
    return list(map(len, got)) == list(map(len, want)) and all(all(map(alike, a, b)) for a, b in zip(got, want, strict=True))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("--scale", default="0.1")
    parser.add_argument("--runs", type=int, default=5, help="of which the least time counts")
    parser.add_argument("--most", type=float, default=5, help="the multiple of DuckDB's time that no query may pass")
    parser.add_argument("--only", type=int, nargs="+", metavar="N", help="the queries to run")
    args = parser.parse_args()
    queries = Path(__file__).with_name("queries.sql").read_text().split("\n\n")[1:]
    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["tpchgen-cli", "parquet", "--scale-factor", args.scale, "--output-dir", folder], check=True)
        print("query  Ravel ms  DuckDB ms  ratio")
        for number in args.only or range(1, len(queries) + 1):
            sql, tables = queries[number - 1], sorted(Path(folder).iterdir())
            ours, got = min(run_ravel(args.binary, tables, sql) for _ in range(args.runs))
            theirs, want = min(run_duckdb(tables, sql) for _ in range(args.runs))
            verdict = "the rows differ" if not agree(got, want) else "too slow" if ours > args.most * theirs else ""
            failures += verdict != ""
            print(f"{number:5} {1e3 * ours:9.0f} {1e3 * theirs:10.0f} {ours / theirs:6.1f}  {verdict}".rstrip(), flush=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
