"""The engine's process, and the protocol in docs/pipe.md.

Threads do all the reading and writing. The caller only waits on a queue, so
Ctrl-C can interrupt it at any moment without leaving half a message in a pipe.
"""

import contextlib
import itertools
import json
import os
import queue
import subprocess
import threading
import weakref
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import IO, Any

from ._errors import Error, QueryError, error_from
from ._progress import Bar
from ._supply import Lazy, Supplier

BINARY = Path(__file__).parent / "bin" / ("ravel.exe" if os.name == "nt" else "ravel")

_PROTOCOL = 1
_POLL_SECONDS = 0.2  # Windows delivers Ctrl-C only between waits
_EXIT_SECONDS = 5

Reply = dict[str, Any]
"""A reply's fields, with its bytes under "payload"."""


class _Channel:
    """The pipes. It holds no reference to its Process, so that dropping one ends the engine."""

    def __init__(self) -> None:
        # In a session of its own, the engine is spared the terminal's Ctrl-C, and keeps what was registered.
        self.child = subprocess.Popen(
            [BINARY, "pipe"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self.owner = os.getpid()
        self.outbox: queue.SimpleQueue[tuple[bytes, bytes] | None] = queue.SimpleQueue()
        self.inboxes: dict[int, queue.SimpleQueue[Reply]] = {}
        self.failure: Reply | None = None
        self.progress: dict[int, dict[str, int]] = {}  # the latest of each request
        self.supplier = Supplier(self.send)
        threading.Thread(target=self._write, args=(self.child.stdin,), name="ravel requests", daemon=True).start()
        threading.Thread(target=self._read, args=(self.child.stdout,), name="ravel replies", daemon=True).start()

    def send(self, request: dict[str, Any], payload: bytes = b"") -> None:
        self.outbox.put((json.dumps(request | {"bytes": len(payload)}).encode() + b"\n", payload))

    def _write(self, pipe: IO[bytes]) -> None:
        with contextlib.suppress(OSError), pipe:  # the reader reports that the engine has gone
            while message := self.outbox.get():
                pipe.writelines(message)
                pipe.flush()

    def _read(self, pipe: IO[bytes]) -> None:
        with pipe:
            while (line := pipe.readline()).endswith(b"\n"):
                reply = json.loads(line)
                reply["payload"] = pipe.read(reply.get("bytes", 0))
                if len(reply["payload"]) < reply.get("bytes", 0):
                    break
                self._deliver(reply)
        self.supplier.close()
        status = self.child.wait()
        self.failure = self.failure or {"kind": "internal", "message": f"the ravel process ended unexpectedly, with status {status}"}

    def _deliver(self, message: Reply) -> None:
        number = message["id"]
        if self.supplier.receive(message):
            return
        if "progress" in message:
            self.progress[number] = message["progress"]
        elif message.get("done"):
            self.progress.pop(number, None)
            self.inboxes.pop(number).put(message)
        else:
            self.inboxes[number].put(message)

    def close(self) -> None:
        if os.getpid() != self.owner:
            return
        self.failure = {"kind": "query", "message": "the connection is closed"}
        self.outbox.put(None)
        try:
            self.child.wait(_EXIT_SECONDS)
        except subprocess.TimeoutExpired:
            self.child.kill()
            self.child.wait()


class Process:
    """One engine, in a process that ends when this object or the interpreter does."""

    def __init__(self, **options: Any) -> None:
        self._channel, self._ids = _Channel(), itertools.count(1)
        self.close: Callable[[], object] = weakref.finalize(self, self._channel.close)
        self.start("hello", protocol=_PROTOCOL, **options).reply()

    def start(self, op: str, payload: bytes = b"", **fields: Any) -> "Call":
        """Send a request."""
        if os.getpid() != self._channel.owner:
            raise QueryError("a connection cannot be used after a fork; make one in each process")
        with contextlib.suppress(FileNotFoundError):  # full paths still work
            fields["dir"] = os.getcwd()
        call = Call(self, self._channel, next(self._ids), bool(fields.get("progress")))
        if fields.get("keep"):
            weakref.finalize(call, self._channel.send, {"id": call.id, "op": "forget"})
        self._channel.send({"id": call.id, "op": op, **fields}, payload)
        return call

    def register_dataset(self, name: str, description: dict[str, Any], variables: Mapping[str, Lazy], table_names: dict[str, str]) -> None:
        """Register variables, which are held until the engine has no more use for them."""
        supplier = self._channel.supplier
        number = supplier.hold(variables, lambda path, size: self.start("share", path=path, slot_bytes=size).reply())
        try:
            self.start("register", name=name, dataset=description | {"number": number}, table_names=table_names).reply()
        except Error:
            supplier.release(number)
            raise


class Call:
    """A request and its replies. Dropping it cancels the request."""

    def __init__(self, process: Process, channel: _Channel, number: int, reports_progress: bool) -> None:
        self.id, self.process, self._channel = number, process, channel
        self.reports_progress = reports_progress
        self._inbox = channel.inboxes[number] = queue.SimpleQueue()
        self._cancel = weakref.finalize(self, channel.send, {"id": number, "op": "cancel"})

    def follow_up(self, op: str, **fields: Any) -> Reply | None:
        """Ask about what the engine has kept of this request. There is no answer once it has ended."""
        if self._channel.failure or os.getpid() != self._channel.owner:
            return None
        return self.process.start(op, of=self.id, **fields).reply()

    def reply(self, check: Callable[[], None] | None = None) -> Reply:
        """Wait for the next reply. If check raises, or Ctrl-C does, the request is stopped first."""
        try:
            reply = self._next(check)
        except BaseException:
            self.cancel()
            raise
        if "error" in reply:
            raise error_from(self._channel.failure or reply["error"]) from self._channel.supplier.cause(reply["error"].get("ask"))
        if not reply.get("done"):  # the engine prepares the next while the caller uses this one
            self._channel.send({"id": self.id, "op": "more"})
        return reply

    @contextlib.contextmanager
    def showing_progress(self) -> Iterator[Callable[[], None] | None]:
        """Give a check for reply that draws a bar, which lasts as long as the block."""

        def draw() -> None:
            progress = self._channel.progress.get(self.id, {})
            bar.update(progress.get("chunks_done", 0), progress.get("chunks_expected", 0), "chunks")

        with Bar() as bar:
            yield draw if self.reports_progress else None

    def cancel(self) -> None:
        """Stop the request, and wait until it has stopped."""
        if self._cancel.alive:
            self._cancel()
            # Ctrl-C may have lost a reply on its way out of the queue, so ask whether the last has come.
            while self.id in self._channel.inboxes and not self._channel.failure:
                with contextlib.suppress(queue.Empty):
                    self._inbox.get(timeout=_POLL_SECONDS)

    def _next(self, check: Callable[[], None] | None) -> Reply:
        while True:
            failure = self._channel.failure
            try:
                reply = self._inbox.get(timeout=0 if failure else _POLL_SECONDS)
            except queue.Empty:
                if failure:
                    return {"done": True, "error": failure}
                if check:
                    check()
                continue
            if reply.get("done"):
                self._cancel.detach()
            return reply
