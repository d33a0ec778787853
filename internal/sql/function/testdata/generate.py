"""Writes duckdb.tsv: the type and the values that DuckDB gives each line of expressions.sql.

Each line is a name or an expression, a type, and a value for each row. The columns come first.
"""

import re
from pathlib import Path

import duckdb

COLUMNS = {
    "f": ("FLOAT", "40.1|-2.5|0|2.5|3|NULL|inf|0.001"),
    "g": ("FLOAT", "40.1|2|0|NULL|-3|NULL|1|7"),
    "d": ("DOUBLE", "40.1|-2.5|0|3.5|3|NULL|1e300|-0.25"),
    "e": ("DOUBLE", "0.5|1|0|2|NULL|-1|10|0.125"),
    "i": ("BIGINT", "3|-7|0|25|NULL|-15|1|100"),
    "j": ("BIGINT", "3|2|0|-2|1|NULL|-1|5"),
    "s": ("SMALLINT", "3|-7|0|100|5|NULL|1|2"),
    "u": ("UBIGINT", "3|1|0|25|NULL|8|1|100"),
    "big": ("UBIGINT", "3|9223372036854775808|0|18446744073709551614|1|NULL|18446744073709551615|5"),
    "wide": ("BIGINT", "9223372036854775807|4611686018427387904|3037000500|-3037000499|NULL|127|-9223372036854775808|-129"),
    "b": ("BOOLEAN", "true|false|NULL|true|false|true|NULL|false"),
    "t": ("VARCHAR", "abc|| a,b,,c |héllo é|NULL|a_c|100%|ABCabc"),
    "p": ("VARCHAR", "abc|a|,|é|x|NULL||%c"),
    "num": ("VARCHAR", "1| -2.5 |1e2|x|NULL|300|0x10|9007199254740993.5"),
    "label": ("VARCHAR", "2020-02-29|2021-02-29|2020-01-02 03:04:05.25|x|NULL|2020-01-02T03:04:05Z|1999-1-2|"),
    "ts": (
        "TIMESTAMP",
        "2020-02-29|2021-01-03 23:59:59.5|1969-12-31 23:30:00.000001|2000-01-31 12:00:00|"
        "NULL|1900-03-01 00:01:00|2024-12-30 06:07:08|1582-10-10",
    ),
    "ts2": ("TIMESTAMP", "2021-02-28|2021-01-04|1970-01-01 00:10:00|2000-02-29 11:00:00|2020-01-01|NULL|1999-12-31|1582-10-10"),
    "dt": ("DATE", "2020-02-29|2021-01-03|1969-12-31|2000-01-31|2019-03-31|NULL|2024-12-30|2020-03-01"),
    "iv": ("INTERVAL", "2 days|06:00:00|3 days 04:05:06.5|-1 day -01:00:00|00:00:00|30 days|NULL|-00:00:01"),
}
ROWS = 8


def expand(line: str) -> list[str]:
    choice = re.search(r"\{([^{}]*)\}", line)
    if not choice:
        return [line.replace(r"\(", "{").replace(r"\)", "}")]
    return [text for option in choice[1].split(";") for text in expand(line[: choice.start()] + option + line[choice.end() :])]


def value(db: duckdb.DuckDBPyConnection, expression: str, row: int) -> str:
    try:
        [(text,)] = db.execute(f"SELECT ({expression})::VARCHAR FROM row{row}").fetchall()
    except duckdb.Error:
        return "ERROR"
    return "NULL" if text in (None, "nan", "-nan") else str(text)


def main() -> None:
    db = duckdb.connect()
    for row in range(ROWS):
        cells = [f"nullif('{values.split('|')[row]}', 'NULL')::{kind} AS {name}" for name, (kind, values) in COLUMNS.items()]
        db.execute(f"CREATE TABLE row{row} AS SELECT {', '.join(cells)}")
    folder = Path(__file__).parent
    lines = [line for line in (folder / "expressions.sql").read_text().splitlines() if not line.startswith("--")]
    with (folder / "duckdb.tsv").open("w") as out:
        for expression in [*COLUMNS, *(text for line in lines for text in expand(line))]:
            kind = db.execute(f"DESCRIBE SELECT {expression} FROM row0").fetchall()[0][1]
            print(expression, kind, *(value(db, expression, row) for row in range(ROWS)), sep="\t", file=out)


if __name__ == "__main__":
    main()
