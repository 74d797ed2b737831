"""The file that holds a long run's finished shards, and the lock that keeps other runs off it."""

import json
import os
import time
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from oig.io.output import hidden_beside, real_path, require_writable, write_json
from oig.io.text import Source, parse_json, read_text, require_format
from oig.migrations import CHECKPOINT_STEPS
from oig.signals import unwinding_on_signals
from oig_solvers.support.errors import InputError

FORMAT = "oig-checkpoint"
VERSION = 3
SAVE_EVERY = 1.0  # seconds


class Checkpoint:
    """The results of one job's shards, by their numbers as text. Without a path it saves none."""

    def __init__(self, path: Source | None, job: object) -> None:
        self._path = path
        self._job = json.loads(json.dumps(job, default=str))  # as it will be read back
        self.shards = {} if path is None else _stored_shards(path, self._job)
        self._saved_count = len(self.shards)
        self._saved_at = time.monotonic()

    def add(self, number: int, result: object) -> None:
        self.shards[str(number)] = result
        if time.monotonic() - self._saved_at >= SAVE_EVERY:
            self.save()

    def save(self) -> None:
        if self._path is None or len(self.shards) == self._saved_count:
            return
        document = {"format": FORMAT, "version": VERSION, "job": self._job, "shards": self.shards}
        write_json(self._path, document)
        self._saved_count = len(self.shards)
        self._saved_at = time.monotonic()


@contextmanager
def open_checkpoint(path: Source | None, job: object) -> Iterator[Checkpoint]:
    """Resume `job` from `path`, keep other runs off it, and save it however the block ends."""
    if path is None:
        yield Checkpoint(None, job)
        return
    require_writable(path)
    with unwinding_on_signals(), _locked(path):
        checkpoint = Checkpoint(path, job)
        try:
            yield checkpoint
        finally:
            checkpoint.save()


def _stored_shards(path: Source, job: object) -> dict[str, object]:
    if not Path(path).exists():
        return {}
    if not Path(path).is_file():
        raise InputError(f"a checkpoint has to be an ordinary file, and {path} is not")
    document = parse_json(read_text(path), str(path))
    require_format(document, FORMAT, VERSION, str(path))
    try:
        for version in range(document["version"], VERSION):
            CHECKPOINT_STEPS[version](document)
    except AttributeError, LookupError, TypeError, ValueError:
        raise InputError(f"the checkpoint {path} is damaged; name a new file") from None
    if document.get("job") != job or not isinstance(document.get("shards"), dict):
        raise InputError(f"{path} is the checkpoint of another run; name a new file")
    return dict(document["shards"])


@contextmanager
def _locked(path: Source) -> Iterator[None]:
    """The system drops the lock when its process dies, so a killed run blocks nothing.

    The lock is on a file of its own, since each save replaces the checkpoint.
    """
    target = real_path(path)
    digest = zlib.crc32(os.fsencode(target.name))  # tells apart long names that start alike
    lock = hidden_beside(target, f"{digest:08x}.lock")
    with ExitStack() as held:
        try:
            _acquire(lock, held)
        except BlockingIOError:
            raise InputError(
                f"{path} is the checkpoint of another run, which is still going; name a new file"
            ) from None
        except ImportError, OSError:
            pass  # a system or a disk without locks, or a folder that is only read from
        yield


def _acquire(lock: Path, held: ExitStack) -> None:
    """Lock this file until `held` closes, which deletes it."""
    import fcntl

    while True:
        file = held.enter_context(lock.open("ab"))
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        # The last holder may have deleted the file between our opening and our locking it.
        with suppress(FileNotFoundError):
            if os.path.samestat(os.fstat(file.fileno()), lock.stat()):
                held.callback(lock.unlink, missing_ok=True)
                return
