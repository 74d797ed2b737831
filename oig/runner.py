"""Long runs: pure shards on every core or on a Dask cluster, with a checkpoint."""

import logging
import os
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from contextlib import closing, contextmanager
from contextvars import copy_context
from itertools import chain, islice
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, cast

from threadpoolctl import threadpool_limits

from oig.checkpoints import open_checkpoint
from oig.io.text import Source
from oig_solvers.support.errors import InputError, Unfinished, extra
from oig_solvers.support.progress import stage

if TYPE_CHECKING:
    from distributed import Client, Future

type Finished[T] = Generator[tuple[int, T]]  # shards' numbers and results, in any order

_AHEAD = 4  # jobs for each core that are handed out early, so that a slow one holds up no other
_CONNECT_WITHIN = 10  # seconds
_ASK_EVERY = 0.5  # seconds without a result, after which the scheduler is asked for its workers

_log = logging.getLogger(__name__)


def run_shards[T](
    shard: Callable[[int], T],
    count: int,
    what: str,
    job: object = None,
    checkpoint: Source | None = None,
    scheduler: str | None = None,
    first: int = 0,
) -> list[T]:
    """`count` shards from `first`, in order. A shard may run twice. A checkpoint needs plain JSON.

    `job` describes the run, so that its checkpoint resumes no other. `what` names the shards in
    the progress. Raises `Unfinished` if the cluster at `scheduler` fails on the way.
    """
    numbers = range(first, first + count)
    with open_checkpoint(checkpoint, job) as done, stage(what, count) as progress:
        todo = [number for number in numbers if str(number) not in done.shards]
        progress.done = count - len(todo)
        finished = _on_cores(shard, todo) if scheduler is None else _on_dask(shard, todo, scheduler)
        with closing(finished):
            for number, result in finished:
                done.add(number, result)
                progress.done += 1
    return [cast(T, done.shards[str(number)]) for number in numbers]


def _on_cores[T](shard: Callable[[int], T], todo: list[int]) -> Finished[T]:
    """Threads suffice, since numpy and the kernels release the GIL."""
    if len(todo) == 1:
        yield todo[0], shard(todo[0])
        return
    with _threads() as pool:
        numbers = {pool.submit(shard, number): number for number in todo}
        for future in as_completed(numbers):
            yield numbers[future], future.result()


def in_parallel[T](jobs: Iterable[Callable[[], T]]) -> Iterator[T]:
    """Each job's result, in order. Jobs are drawn as they are needed, and keep to the deadline.

    Only the main thread spreads them over the cores. Any other is taken for one of many workers.
    """
    waiting = iter(jobs)
    first = list(islice(waiting, 2))
    is_main = threading.current_thread() is threading.main_thread()
    if len(first) < 2 or _cores() == 1 or not is_main:
        yield from (job() for job in chain(first, waiting))
        return
    with _threads() as pool:
        futures = (pool.submit(copy_context().run, job) for job in chain(first, waiting))
        running = deque(islice(futures, _AHEAD * _cores()))
        while running:
            yield running.popleft().result()
            running.extend(islice(futures, 1))


@contextmanager
def _threads() -> Iterator[ThreadPoolExecutor]:
    """One for each core. Leaving drops the work that has not begun, and waits for none."""
    pool = ThreadPoolExecutor(_cores())
    try:
        with threadpool_limits(1):  # BLAS's own threads would only get in the way
            yield pool
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _on_dask[T](shard: Callable[[int], T], todo: list[int], address: str) -> Finished[T]:
    distributed = extra("distributed", "cluster")
    try:
        client = distributed.Client(address, timeout=_CONNECT_WITHIN, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        numbers = dict(zip(client.map(shard, todo, pure=False), todo, strict=True))
        ready: SimpleQueue[Future] = SimpleQueue()
        for future in numbers:
            future.add_done_callback(ready.put)
        try:
            for _ in todo:
                future = _next_ready(ready, client, address)
                yield numbers[future], future.result()
        except distributed.KilledWorker as error:
            raise Unfinished(
                f"the Dask workers at {address} keep dying on the same work; they may lack memory"
            ) from error
        except (CancelledError, OSError) as error:
            if future.status == "error":
                raise  # the shard's own
            raise Unfinished(f"lost the Dask scheduler at {address} before the end") from error


def _next_ready(ready: SimpleQueue[Future], client: Client, address: str) -> Future:
    """The next future to end. Dask would wait for workers in silence, and for ever."""

    def lacks_workers() -> bool:
        return ready.empty() and not client.nthreads()

    while True:
        try:
            return ready.get(timeout=_ASK_EVERY)
        except Empty:
            pass
        if lacks_workers():
            waiting = f"waiting for Dask workers: the cluster at {address} has none"
            _log.warning(waiting)
            with stage(waiting):
                while lacks_workers():
                    time.sleep(_ASK_EVERY)
