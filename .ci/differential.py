"""Compares Ravel's answers to random queries with DuckDB's.

usage: differential.py [--queries N] [--seed S] [--cells C]

It needs Go, and a Python with duckdb and netCDF4. internal/testing/randomsql makes the grids and the
queries. Each 100 queries have a seed of their own, counting up from S, so
`--seed S --queries 100` repeats a difference that was reported with that seed.
"""

import argparse
import base64
import collections
import datetime
import decimal
import functools
import json
import math
import random
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import duckdb
import netCDF4

Value = None | bool | float | str
Row = list[Value]
MICROSECOND = datetime.timedelta(microseconds=1)
EPOCH = datetime.datetime(1970, 1, 1)
TOLERANCE = 1e-6
# The explained differences, which are both DuckDB's.
OPTIMIZER = "DuckDB agrees once its optimizer is off"
REFUSED = "DuckDB does not implement the query, or has an internal error"
REFUSALS = (
    "Unsupported join type for flattening correlated",
    "Cannot perform non-inner join on subquery",
    "Sampling in correlated subqueries is not",
    "Unimplemented type for mark join",
    "INTERNAL Error",
)


def to_netcdf4(classic: bytes) -> bytes:
    """Rewrites a file with the NetCDF library, in a layout that its bytes choose."""
    dice = random.Random(classic)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "grid.nc")
        with netCDF4.Dataset("classic", memory=classic) as source, netCDF4.Dataset(path, "w") as target:
            source.set_auto_maskandscale(False)
            for name, dim in source.dimensions.items():
                target.createDimension(name, None if name != "characters" and dice.random() < 0.25 else len(dim))
            for variable in source.variables.values():
                copy_variable(variable, target, dice)
        return path.read_bytes()


def copy_variable(variable: Any, target: Any, dice: random.Random) -> None:
    values, dims, dtype, attrs = variable[...], variable.dimensions, variable.dtype, dict(variable.__dict__)
    layout: dict[str, Any] = {"fill_value": attrs.pop("_FillValue", None)}
    if dtype == "S1" and dice.random() < 0.5:
        values, dims, dtype = netCDF4.chartostring(values).astype(object), dims[:-1], str
    elif dims and dice.random() < 0.85:
        layout["chunksizes"] = [dice.randint(1 + length // 6, length) for length in values.shape]
        layout |= {option: dice.random() < 0.6 for option in ("zlib", "shuffle", "fletcher32")}
    copy = target.createVariable(variable.name, dtype, dims, **layout)
    copy.set_auto_maskandscale(False)
    copy.setncatts(attrs)
    copy[tuple(slice(length) for length in values.shape) or ...] = values


def plain(value: Any) -> Value:
    """A value of DuckDB's, in the form that randomsql.Row describes."""
    if value is None or isinstance(value, bool | str):
        return value
    if isinstance(value, int | float | decimal.Decimal):
        return float(value)
    if isinstance(value, datetime.date):
        value -= EPOCH if isinstance(value, datetime.datetime) else EPOCH.date()
    return f"{value // MICROSECOND}us"


def compare(a: Row, b: Row) -> int:
    """Orders rows, taking numbers that differ only by rounding as equal."""
    for x, y in zip(a, b, strict=True):
        if isinstance(x, float) and isinstance(y, float):
            if not math.isclose(x, y, rel_tol=TOLERANCE, abs_tol=TOLERANCE):
                return -1 if x < y else 1
        elif x != y:
            return -1 if (type(x).__name__, x) < (type(y).__name__, y) else 1
    return 0


def difference(got: list[Row], want: list[Row], ordered: bool) -> str | None:
    if got == want or not ordered and collections.Counter(map(tuple, got)) == collections.Counter(map(tuple, want)):
        return None
    if not ordered:
        got, want = (sorted(rows, key=functools.cmp_to_key(compare)) for rows in (got, want))
    for ours, theirs in zip(got, want, strict=False):
        if compare(ours, theirs):
            return f"of {len(got)} and {len(want)} rows, Ravel has {ours} where DuckDB has {theirs}"
    return None if len(got) == len(want) else f"Ravel has {len(got)} rows, and DuckDB {len(want)}"


def check(db: duckdb.DuckDBPyConnection, case: dict[str, Any]) -> str | None:
    """Returns what is wrong with Ravel's answer, if anything is."""
    if "error" in case:
        return f"Ravel failed: {case['error']}"
    try:
        want = [[plain(value) for value in row] for row in db.execute(case["duckdb"]).fetchall()]
    except duckdb.Error as error:
        return f"DuckDB failed: {str(error).splitlines()[0]}"
    return difference(case["rows"], want, case["ordered"])


def is_refusal(problem: str) -> bool:
    return problem.startswith("DuckDB failed") and any(refusal in problem for refusal in REFUSALS)


def connect(world: list[str]) -> duckdb.DuckDBPyConnection:
    db = duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})
    db.execute("SET order_by_non_integer_literal = true")
    db.execute(";".join(world))
    return db


def explain(world: list[str], case: dict[str, Any], problem: str) -> str | None:
    if is_refusal(problem):
        return REFUSED
    db = connect(world)
    db.execute("PRAGMA disable_optimizer")
    remains = check(db, case)
    if not remains:
        return OPTIMIZER
    return REFUSED if problem.startswith("DuckDB failed") and is_refusal(remains) else None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--queries", type=int, default=300)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--cells", type=int, default=120, help="in a grid; thousands reach the vectorized loops")
    args = parser.parse_args()
    command = ["go", "run", "./internal/testing/randomsql/answers", *(f"-{name}={value}" for name, value in vars(args).items())]
    counts: collections.Counter[str] = collections.Counter()
    pipe = subprocess.PIPE
    with subprocess.Popen(command, cwd=Path(__file__).parent.parent, stdin=pipe, stdout=pipe) as ravel:
        assert ravel.stdin and ravel.stdout
        for line in ravel.stdout:
            case = json.loads(line, parse_int=float)
            if "world" in case:
                world = case["world"]
                db = connect(world)
                continue
            if "classic" in case:
                converted = to_netcdf4(base64.b64decode(case["classic"]))
                ravel.stdin.write(b'"%s"\n' % base64.b64encode(converted))
                ravel.stdin.flush()
                continue
            counts["queries"] += 1
            counts["with rows"] += bool(case["rows"])
            if problem := check(db, case):
                db = connect(world)  # an internal error leaves the last one unusable
                kind = explain(world, case, problem)
                counts[kind or "unexplained"] += 1
                if not kind:
                    print(f"seed {case['seed']:.0f}: {case['sql']}\n  {problem}\n", flush=True)
    for what in ("queries", "with rows", OPTIMIZER, REFUSED, "unexplained"):
        print(f"{counts[what]:7} {what}")
    return int(ravel.returncode != 0 or counts["unexplained"] > 0 or counts["queries"] != args.queries)


if __name__ == "__main__":
    sys.exit(main())
