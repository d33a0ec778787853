"""SQL for Zarr and NetCDF, on one machine or on a Dask cluster.

import ravel_sql

con = ravel_sql.connect()
con.register("air", "air.zarr")
con.sql("SELECT lat, AVG(air) AS air FROM air GROUP BY lat").to_xarray()
"""

from ._connection import Connection, connect
from ._errors import (
    CorruptDataError,
    DataWarning,
    Error,
    InternalError,
    InvalidValueError,
    LimitError,
    MemoryLimitError,
    NotFoundError,
    NotPermittedError,
    QueryError,
    SQLSyntaxError,
    StorageError,
    UnsupportedError,
)
from ._result import Result

__all__ = [
    "Connection",
    "CorruptDataError",
    "DataWarning",
    "Error",
    "InternalError",
    "InvalidValueError",
    "LimitError",
    "MemoryLimitError",
    "NotFoundError",
    "NotPermittedError",
    "QueryError",
    "Result",
    "SQLSyntaxError",
    "StorageError",
    "UnsupportedError",
    "connect",
]
