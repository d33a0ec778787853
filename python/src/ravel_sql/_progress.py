"""The bar of a long query, in a terminal or a notebook."""

import sys
import time
from typing import Any

from ._display import in_notebook

_DELAY_SECONDS = 0.5
_CELLS = 20


def has_audience() -> bool:
    """Say whether anybody would see a bar."""
    return in_notebook() or (sys.stderr is not None and sys.stderr.isatty())


class Bar:
    """Appears once a wait has lasted, and is erased when the wait ends."""

    def __init__(self) -> None:
        self._began = time.monotonic()
        self._drawn = ""
        self._output: Any = None  # in a notebook

    def update(self, done: int, expected: int, things: str) -> None:
        """Say how many of some things are done."""
        seconds = time.monotonic() - self._began
        if seconds < _DELAY_SECONDS:
            return
        if not expected:
            self._draw(f"Running for {seconds:.0f} s")
            return
        filled = _CELLS * done // expected
        bar = "█" * filled + "░" * (_CELLS - filled)
        self._draw(f"{bar} {100 * done // expected:3}%  {done:,} of {expected:,} {things}, {seconds:.0f} s")

    def __enter__(self) -> "Bar":
        return self

    def __exit__(self, *_: object) -> None:
        self._draw("")

    def _draw(self, line: str) -> None:
        if line == self._drawn:
            return
        if not in_notebook():
            print("\r" + line.ljust(len(self._drawn)), end="" if line else "\r", file=sys.stderr, flush=True)
        elif self._output is None:
            self._output = sys.modules["IPython"].display.display({"text/plain": line}, raw=True, display_id=True)
        else:
            self._output.update({"text/plain": line}, raw=True)
        self._drawn = line
