"""The counted work of a search, which ends at a limit or at the job's deadline."""

from collections.abc import Iterator
from contextlib import contextmanager

from oig_solvers.support import deadline
from oig_solvers.support.errors import LimitError
from oig_solvers.support.jit import kernel

_TRIAL_STEPS = 200_000  # past which a kernel repays compiling
# Each slice takes about a hundredth of a second.
_INTERPRETED_SLICE = 10_000
_COMPILED_SLICE = 4_000_000


@contextmanager
def known_to_lie_in(least: int, most: int) -> Iterator[None]:
    """Let a limit's message say what is proved without the search."""
    try:
        yield
    except LimitError as error:
        raise LimitError(f"{error}; the value lies in [{least}, {most}]") from None


class Effort:
    """The steps of one measure on one batch, whose classes may take `limit` each on average."""

    def __init__(self, what: str, limit: int, classes: int = 1) -> None:
        self._what = what
        self._limit = limit
        self._allowed = limit * classes
        self._spent = 0
        self._deadline = deadline.current()

    def spend(self, steps: int) -> None:
        self._spent += steps
        self._deadline.check()
        if self._spent > self._allowed:
            raise LimitError(
                f"the search for {self._what} is past its limit of {self._limit:,} steps"
            )

    def finish(self, search: kernel[..., int], *job: object) -> None:
        """Run `search(*job, steps)` in slices. It resumes, and returns 0 steps once it is done."""
        for _ in self.slices(search, *job):
            pass

    def slices(self, search: kernel[..., int], *job: object) -> Iterator[int]:
        """The same, with a pause after each slice, which gives the steps so far."""
        while True:
            if self._spent < _TRIAL_STEPS:
                steps = search(*job, _INTERPRETED_SLICE)
            else:
                steps = search.compiled(*job, _COMPILED_SLICE)
            if steps == 0:
                return
            self.spend(int(steps))
            yield self._spent
