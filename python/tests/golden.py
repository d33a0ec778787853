"""Reads the golden suite, whose rows DuckDB wrote. internal/testing/golden describes the format."""

import datetime as dt
import math
from pathlib import Path
from typing import Any, NamedTuple


class Case(NamedTuple):
    sql: str
    rows: list[list[str]]


def cases(testdata: Path) -> list[Case]:
    """Return those that have an answer, and not an error."""
    texts = [case for path in sorted(testdata.glob("golden/*.sql")) for case in path.read_text().strip().split("\n\n")]
    parts = [text.partition("\n----") for text in texts if "-- error:" not in text]
    return [Case(sql, [row.split(" | ") for row in rows.split("\n")[1:]]) for sql, _, rows in parts]


def check(case: Case, result: Any) -> None:
    table, frame = result.to_arrow(), result.to_pandas()
    is_cftime = [b"ravel.cftime" in (field.metadata or {}).values() for field in table.schema]
    columns = [frame.iloc[:, i].tolist() if is_cftime[i] else column.to_pylist() for i, column in enumerate(table.columns)]
    left = list(zip(*columns, strict=True))
    assert len(left) == len(case.rows), case.sql
    for want in case.rows:
        candidates = left[:1] if "-- ordered" in case.sql else left
        found = next((i for i, row in enumerate(candidates) if len(row) == len(want) and all(map(_is, row, want))), None)
        assert found is not None, f"{case.sql}\nlacks {want}, and has {left[:5]}"
        del left[found]


def _is(value: Any, text: str) -> bool:
    if value is None or text == "NULL":
        return text == ("NULL" if value is None else value)
    if isinstance(value, bool):
        return text == str(value).lower()
    if isinstance(value, dt.timedelta):
        return text == f"{value.total_seconds():.6g}s"
    if isinstance(value, int | float):
        return text == str(value) or (text not in ("true", "false") and math.isclose(value, float(text), rel_tol=1e-6, abs_tol=1e-9))
    return text == (str(value).rstrip("0") if getattr(value, "microsecond", 0) else str(value))
