"""An exception for each kind of error that the engine reports."""

import re
from typing import Any


class Error(Exception):
    """Any failure in Ravel. The attributes say where it was, and are None if they do not apply."""

    line: int | None = None
    column: int | None = None
    source: str | None = None
    variable: str | None = None
    chunk: str | None = None


class SQLSyntaxError(Error):
    """SQL that does not parse."""


class QueryError(Error):
    """A wrong name, type, parameter or option."""


class InvalidValueError(Error, ValueError):
    """A value that an operation cannot take, as in an overflow or a failed cast."""


class UnsupportedError(Error, NotImplementedError):
    """Valid SQL or data that Ravel does not implement, or a query that cannot be split into tasks."""


class NotFoundError(Error, FileNotFoundError):
    """A source that does not exist."""


class NotPermittedError(Error, PermissionError):
    """A refusal by the system or by a server."""


class CorruptDataError(Error):
    """A file that breaks its format."""


class StorageError(Error, OSError):
    """A read or a write that failed, or data that changed during the query."""


class LimitError(Error):
    """Input past one of the documented limits."""


class MemoryLimitError(Error):
    """A query that does not fit in the connection's memory_limit."""


class InternalError(Error):
    """A bug in Ravel, or the unexpected end of its process."""


class DataWarning(UserWarning):
    """Something to know about the data, such as a fill value that hides real zeros."""


_KINDS: dict[str, type[Error]] = {
    "syntax": SQLSyntaxError,
    "query": QueryError,
    "value": InvalidValueError,
    "unsupported": UnsupportedError,
    "not_found": NotFoundError,
    "permission": NotPermittedError,
    "corrupt": CorruptDataError,
    "io": StorageError,
    "limit": LimitError,
    "memory": MemoryLimitError,
    "internal": InternalError,
}

# The engine's advice names the command's flags.
_KEYWORDS = {
    r"--attr '(.+?)=(.*)'$": r"attrs={'\1': '\2'}",
    r"--attr$": "attrs={name: None}",
    r"--dims": "dims=[...]",
    r"--log-y": "log_y=True",
    r"--memory-limit or Options\.MemoryLimit": "connect(memory_limit=...)",
    r"--(overwrite|verbatim)": r"\1=True",
    r"--(range|series)": r"\1",
}


def in_python_terms(message: str) -> str:
    """Return a message with keywords in place of flags. The lines after its first quote the SQL, and stay as they are."""
    advice, *quoted = message.split("\n")
    for flag, keyword in _KEYWORDS.items():
        advice = re.sub(rf"(?<!\S){flag}(?![^\s,])", keyword, advice)
    return "\n".join([advice, *quoted])


def error_from(failure: dict[str, Any]) -> Error:
    """Return the exception for the error in a reply."""
    error = _KINDS.get(failure["kind"], Error)(in_python_terms(failure["message"]))
    for name in ("line", "column", "source", "variable", "chunk"):
        setattr(error, name, failure.get(name))
    return error
