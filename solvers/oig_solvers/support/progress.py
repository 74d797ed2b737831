"""What the library is busy with. It only keeps the record; a display may poll it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from oig_solvers.support import deadline


@dataclass(eq=False)
class Stage:
    what: str
    total: int | None = None
    done: int = 0


stages: list[Stage] = []  # the outermost first


@contextmanager
def stage(what: str, total: int | None = None) -> Iterator[Stage]:
    """Record a piece of work while it lasts."""
    current = Stage(what, total)
    stages.append(current)
    try:
        yield current
    finally:
        stages.remove(current)


def track[T](items: Iterable[T], what: str, total: int | None) -> Iterator[T]:
    """Yield `items`, counting them as they are used, until the job's deadline."""
    limit = deadline.current()
    with stage(what, total) as current:
        for item in items:
            limit.check()
            yield item
            current.done += 1
