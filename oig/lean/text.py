"""The text of a Lean proof: definitions, the problem, soundness, the certificate, the theorem."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from importlib.resources import files

import numpy as np

from oig.classes.task import Task
from oig.lean.table import Table, Word

_NODES_PER_DEFINITION = 63  # Lean is slow to elaborate one large term
_SURROGATES = range(0xD800, 0xE000)
_LAST_ESCAPABLE = 0xFFFF

_PROBLEM = """\
/-! ## 2. The class, the sample and the value -/

set_option maxRecDepth 100000
set_option maxHeartbeats 0

def problem : Problem where
  points := {points}
  labels := {labels}
  hypotheses := [
    {hypotheses}]
  sample := {sample}
  agnostic := {agnostic}

def value : Rat := {value.numerator} / {value.denominator}
"""

_CERTIFICATE = """\
/-! ## 4. The certificate -/

noncomputable section

{trees}
def certificate : Certificate where
  salt := {table.salt}
  denominator := {table.denominator}
  table := table
  witness := witness

end

/-! ## 5. The theorem -/

theorem optimal_error : problem.HasOptimalError value :=
  certificate.sound
    (positive := by decide +kernel)
    (tableAttains := by decide +kernel)
    (witnessNonempty := by decide +kernel)
    (witnessSorted := by decide +kernel)
    (witnessAllowed := by decide +kernel)
    (witnessDense := by decide +kernel)

#print axioms optimal_error
"""


def proof_text(
    task: Task, sample: Sequence[int], error: Fraction, table: Table, witness: Iterable[Word]
) -> str:
    """A whole file, whose theorem is that `error` is optimal on the columns `sample`."""
    hard = {_numeral(task.k, labelling): labelling for labelling in witness}
    trees = [*_tree("table", table.shares), *_tree("witness", hard)]
    parts = [
        _shipped("Definitions.lean"),
        _problem(task, sample, error),
        _shipped("Soundness.lean"),
        _CERTIFICATE.format(trees="\n".join(trees), table=table),
    ]
    return "\n".join(parts)


def _shipped(name: str) -> str:
    return files("oig.lean").joinpath(name).read_text(encoding="utf-8")


def _problem(task: Task, sample: Sequence[int], error: Fraction) -> str:
    hypotheses = task.hypotheses
    codes = hypotheses.table.astype(np.int64)
    rows = np.where(codes < 0, task.k, codes).tolist()
    return _PROBLEM.format(
        points=_list(map(string_literal, hypotheses.points)),
        labels=_list(map(string_literal, hypotheses.labels)),
        hypotheses=",\n    ".join(map(_list, rows)),
        sample=_list(sample),
        agnostic="true" if task.agnostic else "false",
        value=error,
    )


def _list(items: Iterable[object]) -> str:
    return f"[{', '.join(map(str, items))}]"


def string_literal(name: object) -> str:
    """A name as a string on one line, with nothing invisible. Names go nowhere else in a file."""
    return '"' + "".join(map(_escaped, str(name))) + '"'


def _escaped(character: str) -> str:
    code = ord(character)
    if character in '"\\':
        return f"\\{character}"
    if character.isprintable():
        return character
    if code in _SURROGATES or code > _LAST_ESCAPABLE:  # Lean has no escape for these
        return f"[U+{code:04X}]"
    return f"\\u{code:04x}"


def _numeral(k: int, labelling: Word) -> int:
    """As `numeral` of Soundness.lean."""
    return sum(label * k**place for place, label in enumerate(labelling))


def _tree(name: str, entries: Mapping[int, Word]) -> Iterator[str]:
    """The definitions of a balanced search tree."""
    return _definitions(name, sorted(entries.items()))


def _definitions(name: str, nodes: Sequence[tuple[int, Word]]) -> Iterator[str]:
    if len(nodes) <= _NODES_PER_DEFINITION:
        yield f"def {name} : SearchTree :={_term(nodes)}\n"
        return
    middle = len(nodes) // 2
    yield from _definitions(f"{name}L", nodes[:middle])
    yield from _definitions(f"{name}R", nodes[middle + 1 :])
    yield f"def {name} : SearchTree := {_node(*nodes[middle])} {name}L {name}R\n"


def _term(nodes: Sequence[tuple[int, Word]]) -> str:
    if not nodes:
        return " .nil"
    middle = len(nodes) // 2
    return f"\n  ({_node(*nodes[middle])}{_term(nodes[:middle])}{_term(nodes[middle + 1 :])})"


def _node(key: int, entry: Word) -> str:
    return f".node {key} {_list(entry)}"
