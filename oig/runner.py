"""Long runs: pure shards on every core or on a Dask cluster, with a checkpoint."""

import json
import os
import time
from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from oig.files import Source, parse_json, read_text, require_format, write_json
from oig_solvers.limits import InputError, extra
from oig_solvers.progress import stage

FORMAT, VERSION = "oig-checkpoint", 1
_SAVE_EVERY = 1.0  # seconds

Finished = Generator[tuple[int, Any], None, None]


def run_shards(
    shard: Callable[[int], Any],
    count: int,
    what: str,
    job: object = None,
    checkpoint: Source | None = None,
    scheduler: str | None = None,
) -> list[Any]:
    """`shard(0)`, `shard(1)`, … in order. A shard may run twice, and must return plain JSON data.

    `job` describes the run, so that its checkpoint resumes no other.
    """
    done = _resume(checkpoint, job := json.loads(json.dumps(job, default=str)))
    todo, saved = [i for i in range(count) if str(i) not in done], time.monotonic()

    def save() -> None:
        if checkpoint is not None:
            write_json(
                checkpoint, {"format": FORMAT, "version": VERSION, "job": job, "shards": done}
            )

    finished = _on_cores(shard, todo) if scheduler is None else _on_dask(shard, todo, scheduler)
    try:
        with stage(what, count) as progress, closing(finished):
            for i, result in finished:
                done[str(i)] = result
                progress.done = len(done)
                if time.monotonic() - saved > _SAVE_EVERY:
                    save()
                    saved = time.monotonic()
    finally:
        if todo and done:
            save()
    return [done[str(i)] for i in range(count)]


def _resume(checkpoint: Source | None, job: object) -> dict[str, Any]:
    if checkpoint is None or not Path(checkpoint).exists():
        return {}
    document = parse_json(read_text(checkpoint), str(checkpoint))
    require_format(document, FORMAT, VERSION, str(checkpoint))
    if document.get("job") != job or not isinstance(document.get("shards"), dict):
        raise InputError(f"{checkpoint} is the checkpoint of another run; name a new file")
    return dict(document["shards"])


def _on_cores(shard: Callable[[int], Any], todo: list[int]) -> Finished:
    """Threads suffice, since numpy and the kernels release the GIL."""
    if len(todo) == 1:
        yield todo[0], shard(todo[0])
        return
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    pool = ThreadPoolExecutor(cores)
    try:
        with threadpool_limits(1):  # BLAS's own threads would only get in the way
            futures = {pool.submit(shard, i): i for i in todo}
            for future in as_completed(futures):
                yield futures[future], future.result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _on_dask(shard: Callable[[int], Any], todo: list[int], address: str) -> Finished:
    distributed = extra("distributed", "cluster")
    try:
        client = distributed.Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        futures = dict(zip(client.map(shard, todo, pure=False), todo, strict=True))
        for future in distributed.as_completed(futures, loop=client.loop):
            yield futures[future], future.result()
