"""Measures one peer: reads jobs as lines of JSON, and runs each in a process of its own.

That process is forked from this one, which has done the imports and the JIT compilation but has
read only tiny data. For each job the replies are {"pid"} as the clock starts, then {"sample"} or
{"error"}, and last {"ended"}.
"""

import contextlib
import dataclasses
import importlib
import json
import os
import signal
import sys
import time
import warnings
from pathlib import Path
from typing import Any, TextIO

import pyarrow as pa
import xarray as xr
from engines import ENGINES, Engine, Job, prepare_for_s3
from tables import rows

REHEARSAL_SECONDS = 120


def memory(field: str) -> int:
    """Returns a size from /proc. Unlike getrusage, it owes nothing to the parent's peak."""
    with contextlib.suppress(OSError):
        for line in Path("/proc/self/status").read_text().splitlines():
            if line.startswith(field + ":"):
                return int(line.split()[1]) * 1024
    return 0


def rehearse(engine: Engine, job: Job) -> None:
    """Runs the query on tiny data, for the sake of lazy imports, JIT compilation and thread pools."""
    for _ in engine.run(dataclasses.replace(job, tables=job.rehearsal, s3=None)):
        pass


def write_answer(path: str, pieces: list[Any]) -> None:
    pieces = [rows(piece) if isinstance(piece, xr.Dataset) else piece for piece in pieces]
    with pa.ipc.new_stream(path, pieces[0].schema if pieces else pa.schema([])) as writer:
        for piece in pieces:
            writer.write(piece)


def measure(engine: Engine, job: Job, replies: TextIO) -> None:
    signal.alarm(REHEARSAL_SECONDS)
    if job.rehearsal != job.tables:
        rehearse(engine, job)
    if job.s3:
        prepare_for_s3(job.s3)
    compiling: list[float] = []
    with contextlib.ExitStack() as stack:
        if engine.compiles:
            stack.enter_context(importlib.import_module("numba.core.event").install_timer("numba:compiler_lock", compiling.append))
        kept, batches, before = [], 0, memory("VmRSS")
        reply(replies, {"pid": os.getpid()})
        signal.setitimer(signal.ITIMER_REAL, job.timeout_ns / 1e9)  # Its default action ends the process, even in native code.
        start = time.perf_counter()
        for piece in engine.run(job):
            batches += 1
            if job.answer:
                kept.append(piece)
        seconds = time.perf_counter() - start
        signal.alarm(0)
    figures = {"latency_ns": round((seconds - sum(compiling)) * 1e9), "batches": batches, "rss_before": before, "max_rss": memory("VmHWM")}
    reply(replies, {"sample": figures})
    if job.answer:
        write_answer(job.answer, kept)


def reply(replies: TextIO, message: dict[str, Any]) -> None:
    print(json.dumps(message), file=replies, flush=True)


def run_in_child(engine: Engine, job: Job, replies: TextIO) -> None:
    if (pid := os.fork()) == 0:
        try:
            measure(engine, job, replies)
        except BaseException as error:  # A panic in Rust is not an Exception.
            reply(replies, {"error": f"{type(error).__name__}: {error}"})
        finally:
            os._exit(0)
    status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    reply(replies, {"ended": True, "status": status, "alarm": status == -signal.SIGALRM})


def main() -> None:
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # Whatever a library prints stays out of the replies.
    warnings.simplefilter("ignore")
    engine = ENGINES[sys.argv[1]]()
    for module in ("zarr", "netCDF4", "s3fs"):
        with contextlib.suppress(ImportError):  # A job that needs it will say so.
            importlib.import_module(module)
    xr.backends.list_engines()
    compiled = set()
    for line in sys.stdin:
        job = Job(**json.loads(line))
        if engine.compiles and (key := (job.query, job.dask, job.widen, *job.rehearsal.values())) not in compiled:
            compiled.add(key)
            with contextlib.suppress(Exception):  # The child meets the same error, and reports it.
                rehearse(engine, job)
        run_in_child(engine, job, replies)


if __name__ == "__main__":
    main()
