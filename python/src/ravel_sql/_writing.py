"""Requests that write a result."""

import json
import os
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

from ._errors import DataWarning, in_python_terms
from ._process import Process, Reply

Option = str | bool | int | Sequence[str] | Mapping[str, int]
"""The value of one of COPY's options."""


def export_fields(path: str | os.PathLike[str], attrs: Mapping[str, Any] | None, options: Mapping[str, Option]) -> dict[str, Any]:
    """Return the fields of an export that say where and how to write."""
    plain = {name: value.tolist() if hasattr(value, "tolist") else value for name, value in (attrs or {}).items()}
    json.dumps(plain, allow_nan=False)  # the engine could not read the request
    return {"output": os.fsdecode(path), "options": {name: _texts(value) for name, value in options.items()}, "attrs": plain}


def export(process: Process, payload: bytes, fields: Mapping[str, Any]) -> Reply:
    """Run an export to its end."""
    call = process.start("export", payload, **fields)
    with call.showing_progress() as draw:
        return call.reply(draw)


def rows_written(reply: Reply) -> int:
    """Return an export's number of rows, and give its warnings to the caller's caller."""
    for message in reply.get("warnings", []):
        warnings.warn(in_python_terms(message), DataWarning, stacklevel=3)
    return int(reply.get("rows", 0))


def format_of(fields: Mapping[str, Any]) -> str:
    """Return the format that an export names, or else the extension of its path."""
    named = fields["options"].get("format") or [os.path.splitext(os.path.normpath(fields["output"]))[1]]
    return str(named[0]).lstrip(".").lower()


def _texts(value: object) -> list[str]:
    if isinstance(value, Mapping):
        return [f"{name}={item}" for name, item in value.items()]
    return [str(item) for item in value] if isinstance(value, list | tuple) else [str(value)]
