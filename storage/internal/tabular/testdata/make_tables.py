"""Writes tables.zip: one table in several formats, as pyarrow and DuckDB write them."""

import datetime as dt
import io
import tempfile
import zipfile
from collections.abc import Callable
from decimal import Decimal
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

NOON = dt.datetime(1969, 12, 31, 12, 0, 0, 250000)
COLUMNS = {
    "flag": pa.array([True, None, False]),
    "i8": pa.array([-128, None, 127], pa.int8()),
    "u32": pa.array([0, None, 2**32 - 1], pa.uint32()),
    "u64": pa.array([0, None, 2**64 - 1], pa.uint64()),
    "half": pa.array(np.array([1.5, 0, 2**-24], np.float16), mask=np.array([False, True, False])),
    "depth": pa.array([0.1, None, -2.5]),
    "price": pa.array([Decimal("-12.34"), None, Decimal("12345678901234567890.10")], pa.decimal128(30, 2)),
    "tags": pa.array([[1], None, []]),
    "point": pa.array([{"x": 1, "y": 2}, None, None]),
    "name": pa.array(["Zürich", None, ""], pa.large_string()),
    "kind": pa.array(["a", None, "b"]).dictionary_encode(),
    "day": pa.array([dt.date(1969, 12, 31), None, dt.date(2020, 2, 29)]),
    "at": pa.array([NOON, None, NOON], pa.timestamp("ns", "UTC")).cast(pa.timestamp("ns", "Asia/Tokyo")),
    "step": pa.array([3600, None, -60], pa.duration("s")),
    "clock": pa.array([dt.time(1, 2, 3), None, dt.time(0)], pa.time32("ms")),
    "model": pa.array([59 * 86400 * 10**6, None, 0]),
    "nothing": pa.nulls(3),
}
METADATA = {
    "depth": {"units": "m"},
    "model": {"ARROW:extension:name": "ravel.cftime", "ARROW:extension:metadata": "360_day"},
}
SCHEMA = pa.schema([pa.field(name, values.type, metadata=METADATA.get(name)) for name, values in COLUMNS.items()])
TABLE = pa.table(list(COLUMNS.values()), schema=SCHEMA)


def parquet(table: pa.Table, **options: object) -> bytes:
    out = io.BytesIO()
    pq.write_table(table, out, **options)
    return out.getvalue()


def arrow(batches: list[pa.RecordBatch], stream: bool, compression: str | None = None) -> bytes:
    out = io.BytesIO()
    new = pa.ipc.new_stream if stream else pa.ipc.new_file
    with new(out, batches[0].schema, options=pa.ipc.IpcWriteOptions(compression=compression)) as writer:
        for batch in batches:
            writer.write_batch(batch)
    return out.getvalue()


def long_table(start: int, stop: int) -> pa.Table:
    """Row i has n = i // 1000, and a word that is NULL in every seventh row."""
    rows = range(start, stop)
    words = pa.array([None if i % 7 == 0 else f"w{i // 50000}" for i in rows]).dictionary_encode()
    return pa.table({"n": [i // 1000 for i in rows], "word": words})


def from_duckdb() -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        duckdb.sql(
            "SELECT -1.25::DECIMAL(4, 2) AS small, 1.25::DECIMAL(18, 2) AS large,"
            " '00112233-4455-6677-8899-aabbccddeeff'::UUID AS id"
        ).write_parquet(f"{folder}/t")
        return Path(folder, "t").read_bytes()


def encodings_table() -> pa.Table:
    """Row i holds (i * 7919) % 1009 - 500 in several types, and is NULL if i % 11 is 3."""
    numbers = [None if i % 11 == 3 else (i * 7919) % 1009 - 500 for i in range(600)]

    def each(make: Callable[[int], object], kind: pa.DataType) -> pa.Array:
        return pa.array([None if n is None else make(n) for n in numbers], kind)

    return pa.table(
        {
            "i32": each(int, pa.int32()),
            "i64": each(lambda n: n << 54, pa.int64()),
            "f64": each(float, pa.float64()),
            "fixed": each(lambda n: Decimal(n) / 4, pa.decimal128(20, 2)),
            "text": each(lambda n: f"n{n}", pa.string()),
            "flag": each(lambda n: n > 0, pa.bool_()),
        }
    )


def encoded(compression: str, version: str, encodings: dict[str, str] | None) -> bytes:
    return parquet(
        encodings_table(),
        compression=compression,
        data_page_version=version,
        use_dictionary=encodings is None,
        column_encoding=encodings,
        dictionary_pagesize_limit=1500,
        data_page_size=1000,
        write_batch_size=150,
        write_page_checksum=True,
    )


def wholes(*numbers: int, digits: int = 38) -> pa.Table:
    return pa.table({"id": pa.array([*map(Decimal, numbers), None], pa.decimal128(digits, 0))})


def summary(listed: bool) -> bytes:
    """The _metadata or the _common_metadata of whole.parquet."""
    footer, out = pq.read_metadata(io.BytesIO(parquet(WHOLE))), io.BytesIO()
    footer.set_file_path("part.0.parquet")
    if listed:
        footer.write_metadata_file(out)
    else:
        pq.write_metadata(WHOLE.schema.append(pa.field("year", pa.int32())), out)
    return out.getvalue()


WHOLE = pa.table({"x": [1, None], "y": ["a", "b"]})
DELTAS = dict.fromkeys(["i32", "i64"], "DELTA_BINARY_PACKED") | dict.fromkeys(["fixed", "text"], "DELTA_BYTE_ARRAY") | {"flag": "RLE"}
STREAMS = dict.fromkeys(["i32", "i64", "f64", "fixed"], "BYTE_STREAM_SPLIT") | {"text": "DELTA_LENGTH_BYTE_ARRAY"}
FILES = {
    "plain.parquet": encoded("none", "1.0", {}),
    "dictionary.parquet": encoded("gzip", "1.0", None),
    "deltas.parquet": encoded("brotli", "2.0", DELTAS),
    "streams.parquet": encoded("lz4", "2.0", STREAMS),
    "short-ids.parquet": parquet(wholes(7, digits=15)),
    "ids.parquet": parquet(wholes(2**53 + 1, -(2**63))),
    "unsigned-ids.parquet": parquet(wholes(2**64 - 1), write_statistics=False),
    "long-ids.parquet": parquet(wholes(10**30 + 1)),
    "ids.arrow": arrow(wholes(2**53 + 1, 2**64 - 1).to_batches(), False),
    "_metadata": summary(True),
    "_common_metadata": summary(False),
    "types.parquet": parquet(TABLE),
    "types-v2.parquet": parquet(TABLE, data_page_version="2.0", compression="zstd", row_group_size=2, use_dictionary=False),
    "types.arrow": arrow(TABLE.to_batches(2), False, "lz4"),
    "types.arrows": arrow(TABLE.to_batches(1), True),
    "int96.parquet": parquet(TABLE.select(["at"]), use_deprecated_int96_timestamps=True),
    "duckdb.parquet": from_duckdb(),
    "empty.parquet": parquet(TABLE.slice(0, 0)),
    "whole.parquet": parquet(WHOLE),
    "fraction.parquet": parquet(pa.table({"y": pa.nulls(1), "x": [2.5]})),
    "long.parquet": parquet(long_table(0, 300000), compression="zstd"),
    "long.arrow": arrow(long_table(0, 300000).to_batches(), False, "zstd"),
    # Each batch replaces the dictionary.
    "long.arrows": arrow([long_table(i, i + 30000).to_batches()[0] for i in range(0, 300000, 30000)], True, "zstd"),
}

with zipfile.ZipFile(Path(__file__).with_name("tables.zip"), "w") as archive:
    for name, content in FILES.items():
        archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
