"""Answers the engine's asks for the cells of variables that Python holds."""

import collections
import contextlib
import itertools
import json
import math
import mmap
import os
import queue
import tempfile
import threading
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

# The engine's own chunks fill one slot, and its first window of read-ahead takes eight.
_SLOTS, _SLOT_BYTES = 12, 4 << 20
# Reads often wait for a disk or a server, so there are more readers than cores.
_READERS = min(32, 6 + (os.cpu_count() or 1))
_KEPT_FAILURES = 64  # as many as a statement has asks in flight


class Lazy(NamedTuple):
    """A variable whose cells are read when they are asked for."""

    read: Callable[[tuple[slice, ...]], Any]
    """Returns a box as a NumPy array."""
    cell_type: str
    """The protocol's name for what the cells are sent as."""


class Supplier:
    """Holds datasets until the engine releases them, and reads their boxes on threads of its own."""

    def __init__(self, send: Callable[[dict[str, Any], bytes], None]) -> None:
        self._send = send
        self._datasets: dict[int, Mapping[str, Lazy]] = {}
        self._numbers = itertools.count(1)
        self._asks: queue.SimpleQueue[dict[str, Any] | None] = queue.SimpleQueue()
        self._wanted: set[int] = set()
        self._failures: collections.deque[tuple[int, BaseException]] = collections.deque(maxlen=_KEPT_FAILURES)
        self._memory: mmap.mmap | None = None
        self._free_slots: queue.LifoQueue[int | None] = queue.LifoQueue()  # the last to be freed is the likeliest to be in cache
        self._starting, self._started = threading.Lock(), False

    def hold(self, variables: Mapping[str, Lazy], share: Callable[[str, int], object]) -> int:
        """Return the number by which the engine will ask for some variables. share has it map a file in slots of a size."""
        with self._starting:
            if not self._started:
                self._start(share)
        number = next(self._numbers)
        self._datasets[number] = variables
        return number

    def release(self, number: int) -> None:
        """Let go of a dataset, and of the tracebacks that may refer to it."""
        self._datasets.pop(number, None)
        self._failures.clear()

    def receive(self, message: dict[str, Any]) -> bool:
        """Take a message from the engine, and say whether it was for the supplier. It never waits."""
        if "ask" in message:
            self._wanted.add(message["ask"]["number"])
            self._asks.put(message["ask"])
        elif "free" in message:
            self._free_slots.put(message["free"])
        elif "withdrawn" in message:
            self._wanted.discard(message["withdrawn"])
        elif "released" in message:
            self.release(message["released"])
        else:
            return False
        return True

    def cause(self, ask: int | None) -> BaseException | None:
        """Return the exception that failed an ask."""
        return next((error for number, error in self._failures.copy() if number == ask), None)

    def close(self) -> None:
        """Have the readers end, without waiting for any that is in a read."""
        self._wanted.clear()
        self._datasets.clear()
        self._failures.clear()
        self._memory = None
        for _ in range(_READERS):
            self._asks.put(None)
            self._free_slots.put(None)

    def _start(self, share: Callable[[str, int], object]) -> None:
        for folder in ("/dev/shm", None) if os.name == "posix" else ():
            with contextlib.suppress(OSError):  # without shared memory, cells go through the pipe
                self._memory = self._memory or _shared_memory(folder, share)
        self._started = True
        for slot in range(_SLOTS):
            self._free_slots.put(slot)
        for _ in range(_READERS):  # unlike an executor's threads, these let the interpreter exit during a read that hangs
            threading.Thread(target=self._answer_asks, name="ravel cells", daemon=True).start()

    def _answer_asks(self) -> None:
        while ask := self._asks.get():
            number = ask["number"]
            try:
                if number in self._wanted:
                    self._answer(ask)
            except BaseException as error:  # whatever it is, the engine must not be left waiting
                self._failures.append((number, error))
                self._send({"op": "cells", "ask": number, "failure": f"{type(error).__name__}: {error}"}, b"")
            self._wanted.discard(number)

    def _answer(self, ask: dict[str, Any]) -> None:
        variable, shape = self._datasets[ask["dataset"]][ask["variable"]], tuple(ask["shape"])
        cells = variable.read(tuple(slice(start, start + length) for start, length in zip(ask["start"], shape, strict=True)))
        if cells.shape != shape:
            raise ValueError(f"cells of the shape {cells.shape} came for a box of {shape}")
        answer = {"op": "cells", "ask": ask["number"]}
        if variable.cell_type == "text":
            self._send(answer, json.dumps(cells.ravel().tolist()).encode())
        else:
            self._send_numbers(answer, cells, variable.cell_type)

    def _send_numbers(self, answer: dict[str, Any], cells: Any, cell_type: str) -> None:
        import numpy as np

        memory, size = self._memory, cells.size * np.dtype(cell_type).itemsize
        if size > _SLOT_BYTES:
            count = min(len(cells), math.ceil(size / _SLOT_BYTES))
            for part in np.array_split(cells, count) if count > 1 else [cells[0]]:
                self._send_numbers(answer, part, cell_type)
        elif answer["ask"] not in self._wanted:
            return
        elif memory is None:
            self._send(answer, cells.astype(cell_type, copy=False).tobytes())
        elif (slot := self._free_slots.get()) is not None:
            try:
                np.copyto(np.ndarray(cells.shape, cell_type, memory, slot * _SLOT_BYTES), cells)
            except BaseException:
                self._free_slots.put(slot)
                raise
            self._send(answer | {"slot": slot, "length": size}, b"")


def _shared_memory(folder: str | None, share: Callable[[str, int], object]) -> mmap.mmap:
    with tempfile.NamedTemporaryFile(prefix="ravel-", dir=folder) as file:
        file.truncate(_SLOTS * _SLOT_BYTES)
        if hasattr(os, "posix_fallocate"):  # or a full disk would be a SIGBUS later
            os.posix_fallocate(file.fileno(), 0, _SLOTS * _SLOT_BYTES)
        memory = mmap.mmap(file.fileno(), 0)
        share(file.name, _SLOT_BYTES)
    return memory
