"""Runs a JSON list of queries through ADBC, and prints each one's rows as an Arrow stream, or its error."""

import base64
import json
import sys

import pyarrow as pa
from adbc_driver_flightsql import DatabaseOptions, dbapi


def answer(cursor: dbapi.Cursor, sql: str) -> dict[str, str]:
    try:
        cursor.execute(sql)
        table = cursor.fetch_arrow_table()
    except (dbapi.Error, pa.ArrowException) as error:
        return {"error": str(error)}
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return {"arrow": base64.b64encode(sink.getvalue()).decode()}


def main(address: str, token: str) -> None:
    options = {DatabaseOptions.AUTHORIZATION_HEADER.value: f"Bearer {token}"}
    with dbapi.connect(f"grpc://{address}", db_kwargs=options, autocommit=True) as connection, connection.cursor() as cursor:
        json.dump([answer(cursor, sql) for sql in json.load(sys.stdin)], sys.stdout)


if __name__ == "__main__":
    main(*sys.argv[1:])
