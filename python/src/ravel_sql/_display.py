"""What a person sees of a result: its first rows, or its picture."""

import html
import sys
import tempfile
import unicodedata
import webbrowser
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from ._calendars import is_cftime

SHOWN_ROWS = 10
_LONGEST_CELL = 120


def ipython() -> Any:
    """Return the IPython shell that is running, or None."""
    module = sys.modules.get("IPython")
    return module and module.get_ipython()


def in_notebook() -> bool:
    """Say whether output goes to a Jupyter front end."""
    return hasattr(ipython(), "kernel")


def is_interactive() -> bool:
    """Say whether a person is typing the statements."""
    return ipython() is not None or hasattr(sys, "ps1")


class Head(NamedTuple):
    """A result's first rows, as the engine has written their cells. total is None until it is known."""

    schema: pa.Schema
    rows: list[list[str]]
    total: int | None

    def text(self) -> str:
        """Return a table for a terminal."""
        if self._is_plan():
            return "\n".join(_printable(line) for (line,) in self.rows)
        header, rows, right = self._header(), self._rows(), self._right_aligned()
        widths = [max(_width(line[i]) for line in header + rows) for i in range(len(right))]
        lines = [*header, ["─" * width for width in widths], *rows]
        table = ["  ".join(_padded(*cell) for cell in zip(line, widths, right, strict=True)).rstrip() for line in lines]
        return "\n".join([*table, self._footer()]) if right else "Done"

    def html(self) -> str:
        """Return a table for a notebook."""
        if self._is_plan():
            return f"<pre>{html.escape(self.text())}</pre>"
        sides = ["right" if right else "left" for right in self._right_aligned()]

        def row(tag: str, cells: list[str], style: str = "") -> str:
            pairs = zip(cells, sides, strict=True)
            return "<tr>" + "".join(f'<{tag} style="text-align:{side}{style}">{html.escape(c)}</{tag}>' for c, side in pairs) + "</tr>"

        names, *units = self._header()
        header = row("th", names) + "".join(row("th", line, ";font-weight:normal") for line in units)
        body = "".join(row("td", line) for line in self._rows())
        table = f"<table><thead>{header}</thead><tbody>{body}</tbody></table><p>{self._footer()}</p>" if sides else "<p>Done</p>"
        return f'<div class="tex2jax_ignore mathjax_ignore">{table}</div>'  # or what lies between two $ would be typeset

    def _is_plan(self) -> bool:
        return self.schema.names == ["plan"] and self.schema.types == [pa.string()] and self.total == len(self.rows) > 0

    def _count(self) -> int:
        return len(self.rows) if self.total == len(self.rows) else min(len(self.rows), SHOWN_ROWS)

    def _header(self) -> list[list[str]]:
        units = [_visible((field.metadata or {}).get(b"units", b"").decode(errors="replace")) for field in self.schema]
        names = [_visible(name) for name in self.schema.names]
        return [names, units] if any(units) else [names]

    def _rows(self) -> list[list[str]]:
        return [[_visible(cell) for cell in row] for row in self.rows[: self._count()]]

    def _right_aligned(self) -> list[bool]:
        return [(pa.types.is_integer(f.type) or pa.types.is_floating(f.type)) and not is_cftime(f) for f in self.schema]

    def _footer(self) -> str:
        if self.total is None:
            return f"The first {self._count()} rows"
        if self.total > self._count():
            return f"The first {self._count()} of {self.total:,} rows"
        return "1 row" if self.total == 1 else f"{self.total} rows"


def _visible(text: str) -> str:
    return _printable(text if len(text) <= _LONGEST_CELL else text[: _LONGEST_CELL - 1] + "…")


def _printable(text: str) -> str:
    """Return a text that cannot move a terminal's cursor."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text if not unicodedata.combining(c))


def _padded(text: str, width: int, right: bool) -> str:
    padding = " " * (width - _width(text))
    return padding + text if right else text + padding


class Picture:
    """A PNG image, which a notebook shows. Its bytes are in png."""

    def __init__(self, png: bytes) -> None:
        self.png = png

    def show(self) -> None:
        """Show it below the cell in a notebook, and elsewhere open a temporary file of it in the browser."""
        if in_notebook():
            sys.modules["IPython"].display.display(self)
            return
        with tempfile.NamedTemporaryFile(prefix="ravel-", suffix=".png", delete=False) as file:
            file.write(self.png)
        if not webbrowser.open(Path(file.name).as_uri()):
            print(f"There is no browser to show the picture in. It is in {file.name}", file=sys.stderr)

    def _repr_png_(self) -> bytes:
        return self.png

    def __repr__(self) -> str:
        return "<ravel_sql.Picture: show() opens it>"
