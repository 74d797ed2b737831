"""Writing files whole or not at all."""

import csv
import json
import os
import re
import stat
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from itertools import pairwise
from pathlib import Path
from typing import IO, Any

from oig.io.text import Source
from oig.signals import unwinding_on_signals
from oig_solvers.support.arrays import Integers, Objects
from oig_solvers.support.errors import InputError

_PRINTED_TO = {1: "standard output", 2: "standard error"}
_DESCRIPTOR_FOLDERS = ("/dev/fd", "/proc/self/fd", "/proc/thread-self/fd")
_MAX_LINKS = 40  # as many as Linux follows
_NAME_KEPT = 50  # characters, so that a working file's name fits in 255 bytes
_FORMULA = re.compile(r"(?![-+]?[\d./]+$)\s*[-+=@]|[\t\r]")  # a signed number is not one
_to_json = json.JSONEncoder(ensure_ascii=False, default=str).encode


@contextmanager
def writing(path: Source, mode: str = "w") -> Iterator[IO[Any]]:
    """A file that takes the place of `path` only once it is complete.

    A device, a pipe or an open descriptor such as /dev/stdout is written to, and never replaced.
    """
    require_writable(path)
    try:
        with _destination(Path(path), mode) as file:
            yield file
    except BrokenPipeError:
        raise  # the reader has had enough, which is no fault of the input
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def require_writable(path: Source) -> None:
    """Refuse a path that has no folder, or whose replacement would lose what is printed."""
    if _descriptor(Path(path)) is not None:
        return
    target = real_path(path)
    if not os.path.isdir(target.parent):  # noqa: PTH112 (Path.is_dir can raise)
        raise InputError(f"cannot write {path}: there is no folder {target.parent}")
    for descriptor, stream in _PRINTED_TO.items():
        with suppress(OSError):  # a new file, or a closed stream
            if target.is_file() and os.path.samestat(os.fstat(descriptor), target.stat()):
                raise InputError(f"{path} is also {stream}; not overwriting it")


def real_path(path: Source) -> Path:
    """Where a path leads. A loop of links is left for whoever opens it to report."""
    return Path(os.path.realpath(path))


def hidden_beside(target: Path, ending: str) -> Path:
    """The name for a working file of `target`."""
    return target.with_name(f".{target.name[:_NAME_KEPT]}.{ending}")


def _destination(path: Path, mode: str) -> AbstractContextManager[IO[Any]]:
    """The open descriptor, the device or pipe itself, or else a replacement for the file."""
    descriptor = _descriptor(path)
    if descriptor is not None:
        # Opening the name again would empty the file behind it, or write at another position.
        print(end="", flush=True)  # what was printed before comes first
        return _open(os.dup(descriptor), mode)
    with suppress(FileNotFoundError):
        if not stat.S_ISREG(path.stat().st_mode):
            return _open(path, mode)
    return _replacing(real_path(path), mode)


def _descriptor(path: Path) -> int | None:
    """N, if the path leads to this process's /dev/fd/N, under any of its names."""
    own_folders = {real_path(folder) for folder in _DESCRIPTOR_FOLDERS}
    for _ in range(_MAX_LINKS):
        folder = real_path(path.parent)
        if folder in own_folders and re.fullmatch("[0-9]{1,9}", path.name):
            return int(path.name)
        try:
            path = folder / path.readlink()
        except OSError:  # not a link
            break
    return None


@contextmanager
def _replacing(target: Path, mode: str) -> Iterator[IO[Any]]:
    """A working file with the permissions of `target`, which it becomes if all goes well."""
    # The name is random because threads, and machines that share a disk, share process ids.
    partial = hidden_beside(target, f"{os.urandom(8).hex()}.partial")
    with unwinding_on_signals():
        try:
            with _open(partial, mode) as file:
                with suppress(FileNotFoundError):
                    partial.chmod(target.stat().st_mode)
                yield file
                file.flush()
                os.fsync(file.fileno())
            partial.replace(target)
        finally:
            with suppress(OSError):
                partial.unlink()


def _open(file: Path | int, mode: str) -> IO[Any]:
    if "b" in mode:
        return open(file, mode)  # noqa: PTH123 (or a descriptor)
    return open(file, mode, encoding="utf-8", newline="")  # noqa: PTH123


def write_json(path: Source, document: Mapping[str, object]) -> None:
    """Write JSON in which each iterator becomes a list with one item a line."""
    with writing(path) as file:
        file.writelines(_json_pieces(document))
        file.write("\n")


def _json_pieces(value: object) -> Iterator[str]:
    separator = "\n"
    if isinstance(value, dict) and value:
        yield "{"
        for key, item in value.items():
            yield f"{separator}{_to_json(key)}: "
            yield from _json_pieces(item)
            separator = ",\n"
        yield "\n}"
    elif isinstance(value, Iterator):
        yield "["
        for item in value:
            yield separator + _to_json(item)
            separator = ",\n"
        yield "\n]"
    else:
        yield _to_json(value)


def write_csv(path: Source, rows: Iterable[Iterable[object]]) -> None:
    """Write rows so that a spreadsheet runs none of their cells as a formula."""
    with writing(path) as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerows(map(defused, row) for row in rows)


def defused(cell: object) -> object:
    """The cell, behind an apostrophe if a spreadsheet would run it."""
    if isinstance(cell, str) and _FORMULA.match(cell):
        return f"'{cell}"
    return cell


def write_runs(path: Source, heading: str, numbers: Integers | Objects, starts: Integers) -> None:
    """Write a heading, and then a line for each run `numbers[starts[i] : starts[i + 1]]`."""
    cells = list(map(str, numbers.tolist()))
    with writing(path) as file:
        file.write(f"{heading}\n")
        file.writelines(" ".join(cells[a:b]) + "\n" for a, b in pairwise(starts.tolist()))


def write_triples(path: Source, heading: str, pairs: Integers, weights: Iterable[str]) -> None:
    """Write a heading, and then a line for each pair and its weight."""
    rows = zip(*pairs.T.tolist(), weights, strict=True)
    with writing(path) as file:
        file.write(f"{heading}\n")
        file.writelines(f"{u} {v} {weight}\n" for u, v, weight in rows)


def suffix_of(path: Source, known: Collection[str]) -> str:
    """The extension that picks an output format."""
    suffix = Path(path).suffix.lower()
    if suffix not in known:
        raise InputError(f"cannot tell the format of {path}; end it in {', '.join(known)}")
    return suffix
