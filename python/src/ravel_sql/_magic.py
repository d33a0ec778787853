"""The cell magic %%ravel."""

import argparse
import re
from typing import Any

from ._connection import Connection, connect
from ._display import Picture
from ._errors import Error, QueryError
from ._result import Result

# A $name, or what may hold one that is not a parameter: a text, a quoted name or a comment.
_PARAMETER = re.compile(r"""'[^']*'|"[^"]*"|--[^\n]*|/\*.*?\*/|\$([^\W\d]\w*)""", re.DOTALL)


def load_ipython_extension(shell: Any) -> None:
    """Define %%ravel. Importing the package in IPython does so, as does %load_ext ravel_sql."""
    spare: list[Connection] = []  # made if the user has none

    def ravel(line: str, cell: str) -> Result | Picture | None:
        """Run the cell as SQL, in which $name is the Python variable of that name.

        %%ravel [CONNECTION] [-o VARIABLE] [--plot]

        CONNECTION is needed only if several variables hold one. -o keeps the result in a variable, and --plot draws it.
        """
        args = _arguments(line)
        connection = _connection(shell.user_ns, args.connection)
        if connection is None:
            spare[:] = spare or [connect()]
            connection = spare[0]
        params = {name: shell.user_ns[name] for name in _PARAMETER.findall(cell) if name in shell.user_ns}
        try:
            result = connection.sql(cell, params)
        except Error as error:  # its message points into the cell, and the package's frames would only bury that
            raise error.with_traceback(None) from error.__cause__
        if args.output:
            shell.user_ns[args.output] = result
        if args.plot:
            return result.plot()
        return result if result.schema.names else None

    shell.register_magic_function(ravel, "cell")


def _arguments(line: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(add_help=False, exit_on_error=False)
    parser.add_argument("connection", nargs="?")
    parser.add_argument("-o", "--output")
    parser.add_argument("--plot", action="store_true")
    try:
        args, unknown = parser.parse_known_args(line.split())
    except argparse.ArgumentError as error:
        unknown = [str(error)]
    if unknown:
        raise QueryError(f"the first line is %%ravel [CONNECTION] [-o VARIABLE] [--plot], and the SQL goes below it: {' '.join(unknown)}")
    return args


def _connection(variables: dict[str, Any], name: str | None) -> Connection | None:
    # IPython keeps earlier outputs under names such as _3.
    found = {key: value for key, value in variables.items() if isinstance(value, Connection) and (key == name or key[:1] != "_")}
    if name is not None:
        if name not in found:
            raise QueryError(f"no variable named {name} holds a connection")
        return found[name]
    if len(set(found.values())) > 1:
        raise QueryError(f"say which connection, as in %%ravel {next(iter(found))}; there are {', '.join(found)}")
    return next(iter(found.values()), None)
