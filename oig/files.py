"""Reading text, JSON and tables as people save them, and writing files whole or not at all."""

import csv
import io
import json
import os
import re
import stat
import sys
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO, Any, TypeVar

import numpy as np

from oig.exact import Float, as_number
from oig.signals import unwinding_on_signals
from oig_solvers.arrays import Array
from oig_solvers.limits import InputError, LimitError, require_memory

T = TypeVar("T")
Source = str | os.PathLike[str]

_SEPARATORS = "\t;|,"  # the comma is last because it may be a decimal one
_COMMENT = re.compile(r"""^"?(#(?![A-Z/0]+[!?]?\b|[,;\t])|%|//|```).*|\s+(#|%|//)(\s[^"]*)?$""")
_QUOTED = re.compile(r'"[^"]*"')

_PRINTED_TO = {1: "standard output", 2: "standard error"}
_DESCRIPTOR_FOLDERS = ("/dev/fd", "/proc/self/fd", "/proc/thread-self/fd")
_MAX_LINKS = 40  # as many as Linux follows
_NAME_KEPT = 50  # characters, so that a working file's name fits in 255 bytes
_FORMULA = re.compile(r"(?![-+]?[\d./]+$)\s*[-+=@]|[\t\r]")  # a signed number is not one
_to_json = json.JSONEncoder(ensure_ascii=False, default=str).encode


def name_of(source: Source) -> str:
    return "standard input" if source == "-" else str(source)


def read_bytes(source: Source, growth: int = 1) -> bytes:
    """A file, or standard input for `-`. Once parsed, it takes `growth` times its size."""
    if source == "-":
        return sys.stdin.buffer.read()
    try:
        require_memory(growth * Path(source).stat().st_size, f"reading {source}")
        return Path(source).read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {source}: {error.strerror}") from None


def read_text(source: Source) -> str:
    try:
        return read_bytes(source, growth=16).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{name_of(source)} is not UTF-8 text; save it as UTF-8") from None


def parse_json(text: str, name: str) -> Any:
    """Decimals stay strings, so that they stay exact."""
    try:
        return json.loads(text, parse_float=str)
    except RecursionError:
        raise LimitError(f"{name} is nested too deeply") from None
    except ValueError as error:
        raise InputError(f"{name} is not valid JSON: {error}") from None


def require_format(document: Any, form: str, version: int, name: str) -> None:
    """Refuse stored data of another kind, or from a later release."""
    if not isinstance(document, dict) or document.get("format") != form:
        raise InputError(f"{name} is not an {form} file")
    if type(document.get("version")) is not int or not 1 <= document["version"] <= version:
        raise InputError(f"{name} has format version {document.get('version')!r}; upgrade oig")


@dataclass
class Table:
    """The non-empty rows of a text table, with their line numbers."""

    name: str
    rows: list[list[str]]
    lines: Sequence[int]
    separator: str | None = None  # None for white space
    unit: str = "line"  # what `lines` counts
    titles: int = 0  # lines of prose that were skipped

    @staticmethod
    def of(name: str, rows: Iterable[Iterable[object]]) -> "Table":
        """From rows that are not text, such as JSON's or a DataFrame's."""
        cells = [[_spelt(cell) for cell in row] for row in rows]
        return Table(name, cells, range(1, len(cells) + 1), unit="row")

    def error(self, row: int, cause: str) -> InputError:
        return InputError(f"{self.name}, {self.unit} {self.lines[row]}: {cause}")

    def drop(self, count: int) -> None:
        self.rows, self.lines = self.rows[count:], self.lines[count:]

    def parse(self, read: Callable[[list[str]], T]) -> list[T]:
        """Read every row, and put the line into the message of any that is bad."""
        results = []
        for r, row in enumerate(self.rows):
            try:
                results.append(read(row))
            except InputError as error:
                raise self.error(r, str(error)) from None
        return results

    def require_rectangle(self, hint: str = "") -> None:
        width = Counter(map(len, self.rows)).most_common(1)[0][0]
        for r, row in enumerate(self.rows):
            if len(row) != width:
                raise self.error(r, f"this row has {len(row)} entries, others have {width}{hint}")


def _spelt(cell: object) -> str:
    """A cell as text. A float's own digits would turn 1/3 into 0.3333333333333333."""
    exact = as_number(cell) if isinstance(cell, Float) else None
    if exact is not None and exact != as_number(str(cell)):
        return str(exact)
    return str(cell).strip()


def parse_table(text: str, name: str) -> Table:
    """Split text into cells, less comments, empty rows and columns, and titles."""
    text = unicodedata.normalize("NFC", text)
    if re.match(r"\s*(\w+\()?\[\s*\[", text):  # nested lists, on one line or on many
        text = re.sub(r"\] *, *\[", "]\n[", text[text.index("[") :])
    lines = [line.strip(" \r\n\xa0\x1a\ufeff") for line in io.StringIO(text, newline=None)]
    if any(mark in text for mark in ("#", "%", "//", "```")):
        lines = [_COMMENT.sub("", line) for line in lines]
    if "[" in text or "(" in text:  # rows printed as lists or tuples
        lines = [line.strip("[](), ") if line.startswith(("[", "(")) else line for line in lines]
    separator = _separator(lines)
    if separator != ";" and ";" in text:  # as MATLAB ends its rows
        lines = [line.removesuffix(";") for line in lines]
    rows, numbers, above = [], [], list[str]()
    for number, cells in _split(lines, separator, name):
        if any(cells) and not (separator == "|" and _is_rule(cells, above)):
            rows.append(cells)
            numbers.append(number)
        above = cells
    if not rows:
        raise InputError(f"{name} has no rows")
    table = Table(name, rows, numbers, separator, titles=_titles(rows))
    table.drop(table.titles)
    if separator is not None:
        _drop_empty_margins(table.rows)
    return table


def read_table(source: Source) -> Table:
    return parse_table(read_text(source), name_of(source))


def _separator(lines: list[str]) -> str | None:
    """The separator that most of the last lines hold, if half of them do."""
    last = [_QUOTED.sub("x", line).strip() for line in islice(filter(None, lines[::-1]), 200)]
    last = [line.removesuffix(";") for line in last]
    counts = {mark: sum(mark in line for line in last) for mark in _SEPARATORS}
    best = max(counts, key=counts.__getitem__)
    mixed = best == "\t" and any("\t" not in line and " " in line for line in last[: counts[best]])
    return best if 2 * counts[best] >= len(last) > 0 and not mixed else None


def _split(lines: list[str], separator: str | None, name: str) -> Iterator[tuple[int, list[str]]]:
    if separator is None and not any('"' in line for line in lines):
        yield from enumerate((line.split() for line in lines), 1)
        return
    spaced = lines if separator else (line.replace("\t", " ") for line in lines)
    reader = csv.reader(
        (line + "\n" for line in spaced), delimiter=separator or " ", skipinitialspace=True
    )
    try:
        for cells in reader:
            yield reader.line_num, [cell.strip() for cell in cells]
    except csv.Error as error:
        raise InputError(f"{name}, line {reader.line_num}: {error}") from None


def _is_rule(cells: list[str], above: list[str]) -> bool:
    """Whether this is the line under a Markdown header, and not a row of minus signs."""
    text, headed = "|".join(cells), any(c[:1].isalnum() for c in above)
    return bool(re.fullmatch("[-:|]+", text)) and (headed or "--" in text)


def _titles(rows: list[list[str]]) -> int:
    """How many leading rows are prose: of another width than the body, and unlike any of it."""
    width = sum(map(bool, rows[-1]))
    for r, row in enumerate(rows[:-1]):
        filled = [cell for cell in row if cell]
        body = rows[max(r + 1, len(rows) - 1000) :]
        cells = {cell for below in body for cell in below if sum(map(bool, below)) == width}
        letters = set(filter(str.isalpha, "".join(filled)))
        if width == 1:  # words, so compare characters
            foreign = letters - set("".join(cells))
            misfit = len(max(rows[-1])) not in (len("".join(row)), len(row[0]))
            phrase = len(row) > 1 and not foreign.isdisjoint(row[0])
            prose = len(foreign) > 1 and (misfit or phrase)
        else:
            # One cell short may be a header over a name column, unless a header follows it.
            last = len(filled) == width - 1 and not any(map(str.isalpha, "".join(rows[r + 1][1:])))
            names = len({below[0] for below in body}) == len(body) or not row[0]
            header = len(filled) in (width, len(rows[-1])) or (
                last and names and (width > 2 or not row[0])
            )
            wordy = any(
                len(cell) > 1 and cell[0].isalpha() and cell not in cells for cell in filled
            )
            familiar = row[0] in cells - {""} or any(c.isalpha() and c in cells for c in row[:2])
            prose = wordy and not (header or familiar or (not row[0] and len(filled) > 1))
        if not prose:
            return r
    return len(rows) - 1


def _drop_empty_margins(rows: list[list[str]]) -> None:
    width = max(map(len, rows))
    while not any(len(row) >= width and row[width - 1] for row in rows):
        width -= 1
    margin = 0
    while not any(row[margin] for row in rows):
        margin += 1
    if margin or any(len(row) > width for row in rows):
        rows[:] = [row[margin:width] for row in rows]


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
    encoding, newline = (None, None) if "b" in mode else ("utf-8", "")
    return open(file, mode, encoding=encoding, newline=newline)  # noqa: PTH123 (or a descriptor)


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


def write_csv(path: Source, rows: Iterable[Iterable[object]], separator: str = ",") -> None:
    """Write rows so that a spreadsheet runs none of their cells as a formula."""
    with writing(path) as file:
        writer = csv.writer(file, delimiter=separator, lineterminator="\n")
        writer.writerows(map(_defused, row) for row in rows)


def _defused(cell: object) -> object:
    if isinstance(cell, str) and _FORMULA.match(cell):
        return f"'{cell}"
    return cell


def suffix_of(path: Source, known: Collection[str]) -> str:
    """The extension that picks an output format."""
    suffix = Path(path).suffix.lower()
    if suffix not in known:
        raise InputError(f"cannot tell the format of {path}; end it in {', '.join(known)}")
    return suffix


def load_function(reference: str) -> Any:
    """Run a user's `file.py`, as Python would, and take the `name` after the colon."""
    import runpy

    path, _, name = reference.rpartition(":")
    folder = str(Path(path).resolve().parent)
    if folder not in sys.path:
        sys.path.append(folder)  # for the modules beside it
    try:
        names = runpy.run_path(path)
    except Exception as error:
        raise InputError(f"cannot run {path}: {type(error).__name__}: {error}") from error
    if name not in names:
        raise InputError(f"{path} does not define {name!r}")
    return names[name]


def read_array(source: Source) -> Array:
    try:
        array = np.load(source, mmap_mode="r", allow_pickle=False)
    except (OSError, ValueError, EOFError) as error:
        raise InputError(f"cannot read {source} as a plain numpy array: {error}") from None
    if not isinstance(array, np.ndarray) or not array.ndim:
        raise InputError(f"{source} does not hold one table")
    require_memory(24 * array.size, f"reading {source}")
    return array
