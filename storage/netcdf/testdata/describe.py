"""Describes a file as netCDF4 and h5py read it, in the lines that describe_test.go also writes."""

import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import h5py
import netCDF4
import numpy as np


def digest(values: Any) -> str:
    """The type of some values, and a checksum of their little-endian bytes."""
    array = np.asarray(values)
    if array.dtype.kind in "OU" or array.dtype.kind == "S" and array.dtype.itemsize > 1:
        texts = [v if isinstance(v, bytes) else v.encode() for v in array.ravel().tolist()]
        kind, data = "text", b"".join(text + b"\0" for text in texts)
    else:
        array = array.astype("i1" if array.dtype.kind == "b" else array.dtype.newbyteorder("<"))
        kind, data = f"{array.dtype.kind}{array.dtype.itemsize}", array.tobytes()
    return f"{kind} {zlib.crc32(data):08x}"


def attributes(owner: Any) -> Iterator[str]:
    for name in owner.ncattrs():
        value = owner.getncattr(name)
        if isinstance(value, bytes):
            value = value.replace(b"\0", b"").decode("latin-1")
        yield f"  @{name} {digest(value)}"


def cells(path: Path, variable: Any) -> Any:
    """h5py has more filters, but only netCDF4 knows about variables that are short or renamed."""
    if h5py.is_hdf5(path):
        with h5py.File(path) as file:
            group = file[variable.group().path]
            stored = group.get("_nc4_non_coord_" + variable.name, group.get(variable.name))
            if stored.shape == variable.shape and stored.compression in ("lzf", "szip", "gzip", None):
                try:
                    return np.asarray(stored[()], stored.dtype)
                except OSError:
                    pass
    variable.set_auto_maskandscale(False)
    variable.set_auto_chartostring(False)
    return variable[...]


def group_lines(path: Path, group: Any) -> Iterator[str]:
    yield f"group {group.path}"
    yield from attributes(group)
    for name, variable in group.variables.items():
        dimensions = ", ".join(f"{d}={n}" for d, n in zip(variable.dimensions, variable.shape, strict=True))
        yield f"{name}({dimensions}) {digest(cells(path, variable))}"
        yield from attributes(variable)
    for child in group.groups.values():
        yield from group_lines(path, child)


def describe(path: Path) -> str:
    with netCDF4.Dataset(path) as root:
        return "".join(line + "\n" for line in group_lines(path, root))
