"""One piece of work on every batch of a census."""

from collections.abc import Callable
from functools import partial

from oig.census.sources import Census
from oig.census.stored import from_stored, to_stored
from oig.io.text import Source
from oig.measures.batch import Batch
from oig.runner import run_shards
from oig_solvers.support.errors import InputError


def visit[Part](
    census: Census,
    examine: Callable[[Batch], Part],
    kind: type[Part],
    job: object,
    checkpoint: Source | None,
    scheduler: str | None,
) -> list[Part]:
    """What `examine` returns for each shard, in order: a record of this `kind`.

    `job` describes the run, so that its checkpoint resumes no other.
    """
    shard = partial(_examine_shard, census, examine)
    return run_parts(shard, range(census.shards), "census", kind, job, checkpoint, scheduler)


def run_parts[Part](
    shard: Callable[[int], Part],
    numbers: range,
    what: str,
    kind: type[Part],
    job: object,
    checkpoint: Source | None,
    scheduler: str | None,
) -> list[Part]:
    """As `run_shards`, for shards that return records of this `kind`."""
    if checkpoint is None:
        return run_shards(shard, len(numbers), what, scheduler=scheduler, first=numbers.start)
    as_json = partial(_stored_shard, shard)
    stored = run_shards(as_json, len(numbers), what, job, checkpoint, scheduler, numbers.start)
    try:
        return [from_stored(kind, data) for data in stored]
    except ValueError:
        raise InputError(f"the checkpoint {checkpoint} is damaged; name a new file") from None


def _examine_shard[Part](census: Census, examine: Callable[[Batch], Part], number: int) -> Part:
    return examine(census.batch(number))


def _stored_shard(shard: Callable[[int], object], number: int) -> object:
    return to_stored(shard(number))
