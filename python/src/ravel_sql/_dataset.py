"""Describes xarray's objects to the engine, as a file would hold them. The engine applies CF's conventions."""

import base64
import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import xarray as xr

from ._calendars import EPOCH, calendar_of, counts_of
from ._supply import Lazy

_NO_TIME = np.iinfo(np.int64).min  # as NaT is
_NO_TEXT = "\uffffNULL"  # it starts with what Unicode keeps out of texts
_TICKS = {"s": "seconds", "ms": "milliseconds", "us": "microseconds", "ns": "nanoseconds"}
# decode_coords="all" moves these to the encoding, and makes coordinates of the variables that they name.
_LINKS = ("bounds", "climatology", "grid_mapping", "cell_measures", "formula_terms")
# A file's chunks are gathered up to this, since each read through xarray has a cost of its own.
_LEAST_CELLS = 1 << 16


class _Form(NamedTuple):
    """How a variable's values travel."""

    cell_type: str
    convert: Callable[[Any], Any]
    attrs: Mapping[str, Any] = {}


def datasets_of(name: str, source: Any) -> dict[str, xr.Dataset]:
    """Return what a Dataset, a DataArray or a DataTree is registered as, by name."""
    if isinstance(source, xr.Dataset):
        return {name: source}
    if isinstance(source, xr.DataArray):
        if source.name in source.coords:
            return {name: source.coords.to_dataset()}
        return {name: source.to_dataset(name="value" if source.name is None else source.name)}
    groups = {name if node is source else f"{name}/{node.relative_to(source)}": node for node in source.subtree}
    return {path: node.to_dataset() for path, node in groups.items() if node.data_vars or node.is_leaf}


def describe(dataset: xr.Dataset) -> tuple[dict[str, Any], dict[str, Lazy]]:
    """Return the protocol's description of a dataset, which holds its axes, and the variables that are left to be asked for."""
    entries, lazy = [], {}
    stacked = {dim for dim in dataset.dims if isinstance(dataset.indexes.get(dim), pd.MultiIndex)}  # their levels are coordinates too
    for key, variable in dataset.variables.items():
        if key in stacked:
            continue
        name, form = str(key), _form(variable, is_axis=variable.dims == (key,))
        links = {link: variable.encoding[link] for link in _LINKS if link in variable.encoding}
        attrs = {**links, **variable.attrs, **(form.attrs if form else {})}
        entry: dict[str, Any] = {"name": name, "dims": list(map(str, variable.dims)), "shape": variable.shape, "attrs": _attrs(attrs)}
        if form is None:
            entry["unsupported"] = f"its values are of the type {variable.dtype}, and not numbers, times or texts"
        elif variable.dims == (key,) or variable.size == 0:
            entry |= _values(form.convert(variable.values), form.cell_type)
        else:
            entry |= {"type": form.cell_type, "lazy": True, "chunks": _chunks(variable), "quick": variable._in_memory}
            lazy[name] = _lazy(variable, form)
        entries.append(entry)
    return {"variables": entries, "attrs": _attrs({**dataset.attrs, "coordinates": _auxiliary(dataset)})}, lazy


def _lazy(variable: xr.Variable, form: _Form) -> Lazy:
    base = variable.to_base_variable()
    return Lazy(lambda box: form.convert(base[box].values), form.cell_type)


def _auxiliary(dataset: xr.Dataset) -> str:
    linked = {v.encoding.get(link) for v in dataset.variables.values() for link in ("bounds", "climatology", "grid_mapping")}
    return " ".join(str(name) for name in dataset.coords if name not in dataset.dims and name not in linked)


def _chunks(variable: xr.Variable) -> list[list[int]] | None:
    """Return the chunks that are cheapest to read, or None if any will do."""
    if variable.chunks is not None:
        return [[length for length in along if length] for along in variable.chunks]
    stored = variable.encoding.get("preferred_chunks")
    if not stored or variable._in_memory:
        return None
    lengths = [min(size, int(np.max(stored.get(dim, size)))) for dim, size in variable.sizes.items()]
    for d in reversed(range(variable.ndim)):
        lengths[d] = min(variable.shape[d], lengths[d] * max(1, _LEAST_CELLS // math.prod(lengths)))
    return [[length] for length in lengths]


def _form(variable: xr.Variable, *, is_axis: bool) -> _Form | None:
    """Return None for values that the engine has no type for."""
    dtype = variable.dtype if isinstance(variable.dtype, np.dtype) else variable.values.dtype  # one of pandas's own
    if dtype.kind in "biuf":
        return _Form(_number_type(dtype), lambda cells: np.asarray(cells, dtype))
    if dtype.kind in "mM":
        return _time_form(dtype)
    sample = _sample(variable) if dtype.kind == "O" else None
    if calendar := calendar_of([sample]):
        attrs = {"units": EPOCH, "calendar": calendar, "_FillValue": _NO_TIME}
        return _Form("int64", lambda dates: counts_of(dates, calendar).filled(_NO_TIME), attrs)
    if dtype.kind in "SUT" or (dtype.kind == "O" and (sample is None or isinstance(sample, str | bytes))) or is_axis:
        missing = variable.attrs.get("_FillValue", _NO_TEXT)
        return _Form("text", lambda cells: _texts(cells, missing), {"_FillValue": missing, "_Encoding": None})
    return None


def _time_form(dtype: np.dtype[Any]) -> _Form:
    unit = np.datetime_data(dtype)[0]
    attrs: dict[str, Any] = {"units": _TICKS[unit], "dtype": f"timedelta64[{unit}]", "_FillValue": _NO_TIME}
    if dtype.kind == "M":
        attrs |= {"units": f"{_TICKS[unit]} since 1970-01-01", "calendar": "proleptic_gregorian", "dtype": None}
    return _Form("int64", lambda times: np.asarray(times, f"{dtype.kind}8[{unit}]").view(np.int64), attrs)


def _sample(variable: xr.Variable) -> Any:
    """Return an object like those that a variable holds. It reads a cell only if the encoding does not tell."""
    if variable._in_memory:
        return next((value for value in variable.values.flat if pd.isna(value) is not True), None)
    if " since " in str(variable.encoding.get("units")):
        import cftime

        return cftime.datetime(1970, 1, 1, calendar=variable.encoding.get("calendar", "standard"))
    if variable.size == 0 or np.dtype(variable.encoding.get("dtype", float)).kind in "OSUT":
        return None
    return _sample(variable[(slice(0, 1),) * variable.ndim].compute())


def _texts(cells: Any, missing: str | bytes) -> Any:
    objects = np.asarray(cells).astype(object)
    texts = [_text(value) for value in np.where(pd.isna(objects), np.array(missing, object), objects).flat]
    return np.array(texts, object).reshape(objects.shape)


def _text(value: object) -> str:
    if not isinstance(value, bytes):
        return str(value)
    try:
        return value.decode()
    except UnicodeDecodeError:
        return value.decode("latin-1")


def _attrs(attrs: Mapping[Any, Any]) -> dict[str, Any]:
    return {str(name): _attr(value) for name, value in attrs.items() if value is not None}


def _attr(value: Any) -> dict[str, Any]:
    """Return numbers with their type, and anything that a file could not hold as its text."""
    items = list(value) if isinstance(value, list | tuple) else [value]
    if isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "biufSU":
        cells = np.ravel(value)
    elif items and all(isinstance(item, int | float | np.number | np.bool_) for item in items):
        cells = np.array(items)
    else:
        return {"type": "text", "texts": [_text(item) for item in items]}
    if cells.dtype.kind in "biuf":
        return _values(cells, _number_type(cells.dtype))
    return {"type": "text", "texts": [_text(item) for item in cells.tolist()]}


def _number_type(dtype: np.dtype[Any]) -> str:
    if dtype.kind == "f":
        return "float32" if dtype.itemsize <= 4 else "float64"
    return dtype.name


def _values(cells: Any, cell_type: str) -> dict[str, Any]:
    if cell_type == "text":
        return {"type": cell_type, "texts": cells.ravel().tolist()}
    return {"type": cell_type, "data": base64.b64encode(cells.astype(cell_type, copy=False).tobytes()).decode()}
