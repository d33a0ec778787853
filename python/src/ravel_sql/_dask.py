"""Runs the engine's tasks as a Dask graph. Dask places them, moves their results and retries them."""

import contextlib
import functools
import json
import operator
import shutil
import tempfile
import time
import uuid
import weakref
import zlib
from collections.abc import Generator, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from distributed import Client, Reschedule, as_completed, get_worker

from ._errors import UnsupportedError
from ._process import Process
from ._progress import Bar
from ._result import Profile, Result

# Enough for the threads to finish together, and few enough that starting them costs little.
_TASKS_PER_THREAD = 4
_SUMMED = ("chunks_read", "chunks_absent", "bytes_read", "bytes_decoded", "bytes_used", "requests", "retries")


class _Outcome(NamedTuple):
    result: bytes
    # The profiles of the task and of some that it read. There can be a million partitions, so they stay compressed.
    reports: list[bytes]


def run_on_cluster(
    client: Client,
    process: Process,
    sql: str,
    params: bytes,
    tasks: int | None,
    tables: dict[str, bytes],
    temp_dir: str | None,
    result_fields: dict[str, Any],
) -> Result:
    """Run all of a query's tasks but the last on the cluster, and merge their results here."""
    began = time.perf_counter_ns()
    if tasks is None:
        tasks = _TASKS_PER_THREAD * max(1, sum(client.nthreads().values()))
    cut = process.start("split", params, sql=sql, tasks=operator.index(tasks)).reply()
    *pieces, merge = cut["tasks"]
    if local := [name for name in cut.get("in_memory", []) if name not in tables]:
        raise UnsupportedError(
            f"the query cannot be split into tasks: {local[0]} is an xarray object, which only this process holds. "
            "Register the path that it came from, or run the query without client=; Dask still computes a Dataset's own chunks"
        )
    graph, keys = _graph(pieces, {name: tables[name] for name in cut.get("in_memory", [])}, merge["inputs"])

    reports: list[bytes] = []
    folder = tempfile.mkdtemp(prefix="ravel-", dir=temp_dir)
    remove = functools.partial(shutil.rmtree, folder, ignore_errors=True)
    try:
        with contextlib.closing(_gather(client, graph, keys, reports, result_fields["progress"])) as results:
            inputs = _spool(folder, results)
        waited = time.perf_counter_ns() - began
        call = process.start("merge", spec=merge["spec"], **result_fields, **inputs)
    except BaseException:
        remove()
        raise
    weakref.finalize(call, remove)
    place = {"task": len(pieces), "stage": merge["stage"], "worker": None}
    return Result(call, lambda profile: _whole_profile(reports, profile | place, waited))


def _graph(tasks: list[dict[str, Any]], tables: dict[str, bytes], wanted: list[int]) -> tuple[dict[Any, Any], list[Any]]:
    token = uuid.uuid4().hex
    keys = [(f"ravel-stage{task['stage']}-{token}", number) for number, task in enumerate(tasks)]
    tables_key = f"ravel-tables-{token}"
    graph: dict[Any, Any] = {tables_key: (functools.partial(dict, tables),)}
    reported = set(wanted)  # a result that several tasks read passes its reports to just one
    for number, task in enumerate(tasks):
        inputs = task.get("inputs", [])
        run = functools.partial(_run_task, task["spec"], {"task": number, "stage": task["stage"]}, [i not in reported for i in inputs])
        reported.update(inputs)
        graph[keys[number]] = (run, tables_key if tables else None, *(keys[i] for i in inputs))
    return graph, [keys[number] for number in wanted]


def _gather(client: Client, graph: dict[Any, Any], keys: list[Any], reports: list[bytes], progress: bool) -> Generator[bytes, None, None]:
    """Yield results as they come. Closing it cancels the tasks that are left."""
    futures = client.get(graph, keys, sync=False)
    try:
        with Bar() as bar:
            for done, future in enumerate(as_completed(futures, loop=client.loop), 1):
                outcome = future.result()
                future.release()
                reports += outcome.reports
                if progress:
                    bar.update(done, len(futures), "results")
                yield outcome.result
    finally:
        for future in futures:
            future.release()


def _spool(folder: str, results: Iterable[bytes]) -> dict[str, Any]:
    """Write results to one file, and return the fields of a request that reads them."""
    path = Path(folder, "inputs")
    with path.open("wb") as file:
        return {"inputs": str(path), "input_sizes": [file.write(result) for result in results]}


def _run_task(spec: str, place: dict[str, int], inherits: list[bool], tables: dict[str, bytes] | None, *inputs: _Outcome) -> _Outcome:
    worker = get_worker()
    state = worker.state.tasks[worker.get_current_task()]

    def stop_if_unwanted() -> None:
        # Dask cannot interrupt a thread. Unlike an error, this is harmless if the task comes to be wanted again.
        if state.state == "cancelled":
            raise Reschedule

    # Dask gives each task one thread, and does not count the memory of the engine's process.
    memory = (worker.memory_manager.memory_limit or 0) // worker.state.nthreads // 2
    with tempfile.TemporaryDirectory(prefix="ravel-", dir=worker.local_directory) as folder:
        process, output = Process(threads=1, memory_limit=str(memory) if memory else None, temp_dir=folder), Path(folder, "output")
        try:
            for name, stream in (tables or {}).items():
                process.start("register", stream, name=name).reply()
            spooled = _spool(folder, (outcome.result for outcome in inputs))
            reply = process.start("run", spec=spec, output=str(output), **spooled).reply(stop_if_unwanted)
        finally:
            process.close()
        reports = [report for outcome, inherit in zip(inputs, inherits, strict=True) if inherit for report in outcome.reports]
        own = json.dumps(reply["profile"] | place | {"worker": worker.address})
        return _Outcome(output.read_bytes(), [*reports, zlib.compress(own.encode(), 1)])


def _whole_profile(reports: list[bytes], merge: Profile, waited_ns: int) -> Profile:
    tasks = sorted([*(json.loads(zlib.decompress(report)) for report in reports), merge], key=lambda task: task["task"])
    chunks: dict[int, int] = {}  # each task of a stage counts all of its scans' chunks
    for task in tasks:
        chunks[task["stage"]] = max(chunks.get(task["stage"], 0), task["chunks_total"])
    return {
        "version": merge["version"],
        "sql": merge["sql"],
        "wall_ns": waited_ns + merge["wall_ns"],
        "chunks_total": sum(chunks.values()),
        **{name: sum(task[name] for task in tasks) for name in _SUMMED},
        "operators": merge["operators"],
        "partitions": [part | {"task": task["task"], "worker": task["worker"]} for task in tasks for part in task["partitions"] or []],
        "tasks": tasks,
    }
