"""SQL for Zarr, NetCDF, GRIB and GeoTIFF, on one machine or on a Dask cluster.

import ravel_sql

con = ravel_sql.connect()
con.register("air", "air.zarr")
con.sql("SELECT lat, AVG(air) AS air FROM air GROUP BY lat").to_xarray()
"""

from ._connection import Connection, connect
from ._display import Picture
from ._display import ipython as _ipython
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
from ._magic import load_ipython_extension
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
    "Picture",
    "QueryError",
    "Result",
    "SQLSyntaxError",
    "StorageError",
    "UnsupportedError",
    "connect",
    "load_ipython_extension",
]

if _shell := _ipython():
    load_ipython_extension(_shell)
