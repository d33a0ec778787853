"""Places a result's rows on the grid that the engine has outlined."""

import base64
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import xarray as xr

from ._calendars import calendar_in, needs_cftime, to_cftime
from ._errors import QueryError


def to_dataset(table: pa.Table, grid: dict[str, Any] | None, dims: Sequence[str] | None, companions: bytes) -> xr.Dataset:
    """Return the rows as a Dataset, with the cells of the grid's companions. Columns are referred to by their indexes."""
    grid = grid or {"columns": [{}] * table.num_columns}
    names, outlines = table.column_names, grid["columns"]
    axes = _dimensions(names, grid, dims)
    coordinates = {i: _coordinate(table.column(i), outlines[i]) for i in axes}
    positions = {i: pc.index_in(table.column(i), coordinates[i]).to_numpy() for i in axes}

    def rows_on(over: list[int]) -> Any:
        """Return for each cell of some dimensions a row that is in it, or -1."""
        shape = [len(coordinates[i]) for i in over]
        cells = np.ravel_multi_index([positions[i] for i in over], shape) if over and len(table) else np.zeros(len(table), int)
        rows = np.full(math.prod(shape), -1)
        rows[cells] = np.arange(len(table))
        return rows.reshape(shape)

    def variable(i: int, over: list[int], values: pa.ChunkedArray, shape: tuple[int, ...]) -> xr.Variable:
        return _variable([names[d] for d in over], table.field(i), values, shape, outlines[i])

    rows = rows_on(axes)
    if np.count_nonzero(rows >= 0) < len(table):
        along = ", ".join(names[i] for i in axes) or "no dimensions"
        raise QueryError(f"several rows fall in one cell of a grid of {along}; name columns that tell them apart, with dims=[…]")
    coords: dict[str, xr.Variable] = {}
    data: dict[str, xr.Variable] = {}
    for i, outline in enumerate(outlines):
        if i in axes:
            axis = variable(i, [i], pa.chunked_array([coordinates[i]]), (len(coordinates[i]),))
            if not (outline.get("counts") and np.array_equal(axis.values, np.arange(axis.size))):
                coords[names[i]] = axis
            continue
        over, own_rows = axes, rows
        if outline.get("auxiliary") and set(outline.get("over", [])) < set(axes):
            over = [d for d in axes if d in outline.get("over", [])]
            own_rows = rows_on(over)
        values = table.column(i).take(pa.array(own_rows.ravel(), mask=own_rows.ravel() < 0))
        (coords if outline.get("auxiliary") else data)[names[i]] = variable(i, over, values, own_rows.shape)
    # A companion has cells for all that its dimensions could hold, of which the rows may have only some.
    taken = {names[i]: pc.index_in(coordinates[i], _values(outlines[i]["keys"])).to_numpy() for i in axes if "keys" in outlines[i]}
    stream = pa.BufferReader(companions)
    for outline in grid.get("companions", []):
        cells = pa.ipc.open_stream(stream.read_buffer(outline["bytes"])).read_all()
        whole = _variable(outline.get("dims", []), cells.field(0), cells.column(0), tuple(outline.get("shape", [])), outline)
        (coords if outline.get("auxiliary") else data)[outline["name"]] = whole.isel(taken, missing_dims="ignore")
    return xr.Dataset(data, coords, grid.get("attrs"))


def set_attrs(dataset: xr.Dataset, attrs: Mapping[str, Any]) -> xr.Dataset:
    """Set or remove attributes, by "variable.name" or, for the whole, by "name" or ".name"."""
    for key, value in attrs.items():
        owner = max((name for name in map(str, dataset.variables) if key.startswith(name + ".")), key=len, default="")
        if not owner and "." in key and not key.startswith("."):
            raise QueryError(f"the attribute {key} is for {key.partition('.')[0]}, which is not a variable of the result")
        own, name = dataset.variables[owner].attrs if owner else dataset.attrs, key.removeprefix(owner + ".")
        if value is None or (isinstance(value, str) and not value):
            own.pop(name, None)
        else:
            own[name] = value
    return dataset


def _variable(dims: list[str], field: pa.Field, values: pa.ChunkedArray, shape: tuple[int, ...], outline: dict[str, Any]) -> xr.Variable:
    cells = to_cftime(field, values) if needs_cftime(field, values) else _to_numpy(values)
    attrs, calendar = dict(outline.get("attrs", {})), calendar_in(field)
    encoding = {}
    if calendar and cells.dtype.kind in "MO":  # where xarray keeps it for decoded times
        encoding["calendar"] = attrs.pop("calendar", calendar)
    return xr.Variable(dims, cells.reshape(shape), attrs, encoding)


def _values(stream: str) -> pa.Array:
    return pa.ipc.open_stream(base64.b64decode(stream)).read_all().column(0).combine_chunks()


def _dimensions(names: list[str], grid: dict[str, Any], dims: Sequence[str] | None) -> list[int]:
    if repeated := [name for name in names if names.count(name) > 1]:
        raise QueryError(f"the result has several columns named {repeated[0]}; rename them with AS")
    if dims is None:
        if unnamed := grid.get("unnamed"):
            raise QueryError(f"the rows do not say where they are along {', '.join(unnamed)}; select that too, or pass dims=[…]")
        return list(grid.get("dims", []))
    if len(set(dims) & set(names)) < len(dims):
        raise QueryError(f"dims must be different columns of the result, which has {', '.join(names)}; got {', '.join(dims)}")
    return [names.index(name) for name in dims]


def _coordinate(column: pa.ChunkedArray, outline: dict[str, Any]) -> pa.Array:
    """Return a column's distinct values in the order of the source's axis, and any others after them."""
    values = column.unique().sort("descending" if outline.get("falls") else "ascending")
    if "order" in outline:
        values = values.take(pc.sort_indices(pc.index_in(values, _values(outline["order"]))))
    return values


def _to_numpy(values: pa.ChunkedArray) -> Any:
    if pa.types.is_date(values.type):
        values = values.cast(pa.timestamp("us"))
    return np.require(values.to_numpy(), requirements="W")
