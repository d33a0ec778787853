"""Uses a server with the golden suite's tables as a Python program would, and fails if anything is amiss."""

import sys
import threading
from datetime import datetime

from adbc_driver_flightsql import dbapi


def check_parameters(cursor: dbapi.Cursor) -> None:
    cursor.execute("SELECT ? + 1, upper(?), ? + INTERVAL 1 DAY, ?", (1.5, "kōbe", datetime(2020, 2, 28, 6), None))
    assert cursor.fetchall() == [(2.5, "KŌBE", datetime(2020, 2, 29, 6), None)]


def check_changes(cursor: dbapi.Cursor) -> None:
    cursor.execute("CREATE TABLE kept (n INT, word VARCHAR)")
    cursor.executemany("INSERT INTO kept VALUES (?, ?)", [(1, "one"), (2, "two")])
    assert cursor.rowcount == 2
    cursor.executemany("INSERT INTO kept VALUES (?, ?)", [])
    cursor.execute("INSERT INTO kept VALUES (3, NULL)")
    cursor.execute("FROM kept")
    assert cursor.fetchall() == [(1, "one"), (2, "two"), (3, None)]


def check_catalog(connection: dbapi.Connection) -> None:
    assert connection.adbc_get_info()["vendor_name"] == "Ravel"
    assert connection.adbc_get_table_types() == ["TABLE", "VIEW"]
    assert connection.adbc_get_table_schema("air").field("air").metadata[b"units"] == b"K"
    (catalog,) = connection.adbc_get_objects(table_name_filter="kept").read_all().to_pylist()
    (table,) = [table for schema in catalog["catalog_db_schemas"] for table in schema["db_schema_tables"]]
    assert [column["column_name"] for column in table["table_columns"]] == ["n", "word"]


def check_cancelling(cursor: dbapi.Cursor) -> None:
    cursor.execute("SELECT sum(sin(a.range + b.range)) FROM range(1000000000) a, range(1000) b")
    threading.Timer(0.1, cursor.adbc_cancel).start()
    try:
        cursor.fetchall()
    except (dbapi.Error, OSError) as error:
        assert "cancel" in str(error).lower(), error
    else:
        raise AssertionError("the query was not cancelled")


def main(address: str, token: str) -> None:
    options = {"username": "anyone", "password": token}
    with dbapi.connect(f"grpc://{address}", db_kwargs=options, autocommit=True) as connection, connection.cursor() as cursor:
        check_parameters(cursor)
        check_changes(cursor)
        check_catalog(connection)
        check_cancelling(cursor)


if __name__ == "__main__":
    main(*sys.argv[1:])
