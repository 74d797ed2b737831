"""`run:PROGRAM {graph} {answer}`: a program as an engine, and the graph file that it is given."""

import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from oig.bench.processes import how_it_ended
from oig.io.output import write_runs, writing
from oig.io.registry import write_graph_file
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.support.errors import InputError, unknown

_PREFIX = r"(?:(?P<label>[^=,:]+)=)?run:"
_PLACEHOLDER = re.compile(r"\{(?:graph(?:\.(?P<layout>[^{}]*))?|(?P<answer>answer))\}")
_SHELL_OPERATOR = re.compile(r"\|\|?|&&?|;|[<>]\{.*|[12&]?>>?(&[12])?|<")
_DEFAULT_LAYOUT = "pairs0"


class Layout(NamedTuple):
    """A way to write a graph for a program."""

    suffix: str
    first: int  # the number of the first vertex
    write: Callable[[Hypergraph, Path], None] = write_graph_file


def _pairs(first: int, is_sized: bool, graph: Hypergraph, path: Path) -> None:
    ends = graph.members + np.uint32(first)
    if is_sized:
        write_runs(path, f"{graph.vertices} {graph.edges}", ends, graph.option_starts)
        return
    columns = ends.reshape(-1, 2).T.tolist()
    with writing(path) as file:
        file.writelines(map("{} {}\n".format, *columns, strict=True))


LAYOUTS = {
    "pairs0": Layout(".txt", 0, partial(_pairs, 0, False)),
    "pairs1": Layout(".txt", 1, partial(_pairs, 1, False)),
    "sized0": Layout(".txt", 0, partial(_pairs, 0, True)),
    "sized1": Layout(".txt", 1, partial(_pairs, 1, True)),
    "edges": Layout(".edges", 1),
    "metis": Layout(".graph", 1),
    "graph": Layout(".graph", 1),
    "mtx": Layout(".mtx", 1),
    "dimacs": Layout(".dimacs", 1),
    "hgr": Layout(".hgr", 1),
    "npy": Layout(".npy", 0),
}


class Crashed(Exception):
    """A program could not be started, or ended with a failure. The message has its last words."""


def is_program(engine: str) -> bool:
    return re.match(_PREFIX, engine) is not None


def split_engines(text: str) -> list[str]:
    """The engines between commas. A program takes all the rest, commas included."""
    text = text.strip()
    first, comma, rest = text.partition(",")
    if is_program(text) or not comma:
        return [text]
    return [first.strip(), *split_engines(rest)]


@dataclass(frozen=True)
class Program:
    """A command, with placeholders for its files."""

    label: str
    words: list[str]
    layout: Layout
    reads_input: bool  # whether the graph goes to its standard input
    prints_answer: bool  # whether its standard output is the answer

    @staticmethod
    def of(engine: str) -> Program:
        """The program in `[LABEL=]run:COMMAND`. Raises `InputError` if it could not be run."""
        prefix = re.match(_PREFIX, engine)
        assert prefix is not None
        command = engine[prefix.end() :]
        words = _words(command)
        holders = [holder for word in words for holder in _PLACEHOLDER.finditer(word)]
        layouts = {
            holder["layout"] or _DEFAULT_LAYOUT for holder in holders if not holder["answer"]
        }
        is_redirected = "<" in words[1:-1]
        if is_redirected:
            words = _less_redirection(words)
        _require_runnable(words)
        return Program(
            label=(prefix["label"] or Path(words[0]).name).strip(),
            words=words,
            layout=_only_layout(layouts or {_DEFAULT_LAYOUT}),
            reads_input=is_redirected or not layouts,
            prints_answer=not any(holder["answer"] for holder in holders),
        )

    def write_graph(self, graph: Hypergraph, folder: Path) -> None:
        if graph.starts is not None and self.layout is not LAYOUTS["hgr"]:
            raise InputError("it has edges with more than two members, which need {graph.hgr}")
        self.layout.write(graph, self._graph(folder))

    def answer(self, folder: Path) -> Path:
        """The file that holds the answer of a run."""
        return folder / ("output" if self.prints_answer else "answer")

    def run(self, folder: Path) -> None:
        """Run it once, on the graph that was written into the folder."""

        def path_for(holder: re.Match[str]) -> str:
            return str(self.answer(folder) if holder["answer"] else self._graph(folder))

        command = [_PLACEHOLDER.sub(path_for, word) for word in self.words]
        source = self._graph(folder) if self.reads_input else Path(os.devnull)
        output, errors = folder / "output", folder / "errors"
        with source.open("rb") as stdin, output.open("wb") as stdout, errors.open("wb") as stderr:
            try:
                status = subprocess.call(command, stdin=stdin, stdout=stdout, stderr=stderr)
            except OSError as error:
                raise Crashed(f"cannot start {command[0]}: {error.strerror}") from None
        if status != 0:
            raise Crashed(how_it_ended(status, errors, output))

    def _graph(self, folder: Path) -> Path:
        return folder / f"graph{self.layout.suffix}"


def _words(command: str) -> list[str]:
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise InputError(f"cannot read the command {command!r}: {str(error).lower()}") from None
    if not words:
        raise InputError("run: needs a program, as in 'run:./solver {graph} {answer}'")
    return [os.path.expanduser(words[0]), *words[1:]]  # noqa: PTH111 (Path would drop a ./)


def _less_redirection(words: list[str]) -> list[str]:
    """The command without its `< {graph}`."""
    place = words.index("<")
    holder = _PLACEHOLDER.fullmatch(words[place + 1])
    if holder is None or holder["answer"]:
        raise InputError("only the graph can be a program's standard input, as in < {graph.metis}")
    return words[:place] + words[place + 2 :]


def _require_runnable(words: list[str]) -> None:
    for word in words:
        if _SHELL_OPERATOR.fullmatch(word):
            cure = 'put the command in a script, or in sh -c "…"'
            raise InputError(f"a program is run with no shell, so {word!r} means nothing; {cure}")
    name = words[0]
    if shutil.which(name) is not None:
        return
    if not Path(name).is_file():
        raise InputError(f"there is no program {name}")
    if os.access(name, os.X_OK):
        raise InputError(f"{name} is not on the PATH; for the one in this folder, give ./{name}")
    raise InputError(f"{name} is not executable")


def _only_layout(names: set[str]) -> Layout:
    if len(names) > 1:
        raise InputError(f"a program gets one graph file, not {' and '.join(sorted(names))}")
    (name,) = names
    if name not in LAYOUTS:
        raise unknown("format for {graph}", name, LAYOUTS)
    return LAYOUTS[name]
