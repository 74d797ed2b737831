"""Writing the certificates of games between a learner and an adversary; see docs/formats.md."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from oig.checker import exact_and_quick
from oig.classes.task import Task
from oig.graphs.certificate import compact_task, stored_word
from oig.graphs.multisets import Examples
from oig.io.output import write_json
from oig.io.text import Source
from oig.lean.scope import refuse_lean
from oig.learners.mixtures import MixtureTable
from oig.learners.tables import LookupTable

FORMAT = "oig-game"
VERSION = 1

LEAVE_ONE_OUT = "leave-one-out"
RISK = "risk"
FAILURE = "failure"
GIVEN = "given"  # in place of `among`, where the question is about one learner

Tree = list[tuple[int, int] | None]
"""Halvings in preorder: the two corners whose edge is halved, or None for a leaf."""


class Question(NamedTuple):
    """What the bounds of one file are about."""

    task: Task
    objective: str
    among: str
    deterministic: bool = False
    epsilon: Fraction | None = None
    delta: Fraction | None = None


class Proof(NamedTuple):
    """Bounds at one number of training examples, and their evidence."""

    lower: Fraction
    upper: Fraction
    learner: LookupTable
    prior: Sequence[tuple[int, Examples]]  # weights on samples, or on distributions by their counts
    trees: Sequence[tuple[Sequence[int] | None, Tree]] | None = None  # each with its hypothesis
    claimed: Fraction | None = None  # a lower bound that rests on a solver's word


def write_proofs(path: Source, question: Question, proofs: Sequence[Proof]) -> None:
    """Write the file that `oig check` re-proves."""
    refuse_lean(path)
    with exact_and_quick():  # a bound may have more digits than Python writes by default
        document = {
            "format": FORMAT,
            "version": VERSION,
            **compact_task(question.task),
            "objective": question.objective,
            "among": question.among,
            "deterministic": question.deterministic,
            "epsilon": _text(question.epsilon),
            "delta": _text(question.delta),
            "results": (_result(question.task, proof) for proof in proofs),
        }
        write_json(path, document)


def _result(task: Task, proof: Proof) -> dict[str, object]:
    cells = None
    if proof.trees is not None:
        cells = [
            {"hypothesis": None if row is None else stored_word(task, np.array(row)), "tree": tree}
            for row, tree in proof.trees
        ]
    return {
        "examples": proof.learner.n - 1,
        "lower": str(proof.lower),
        "upper": str(proof.upper),
        "claimed": _text(proof.claimed),
        "learner": list(stored_entries(proof.learner)),
        "prior": [[weight, _counted(task, examples)] for weight, examples in proof.prior],
        "cells": cells,
    }


def stored_entries(table: LookupTable) -> Iterator[dict[str, object]]:
    """One for each training multiset: its mixture of functions, or else its law at each point."""
    task = table.task
    labels = [str(label) for label in task.hypotheses.labels]
    for train, laws in table.laws.items():
        entry: dict[str, object] = {"train": _counted(task, train)}
        if isinstance(table, MixtureTable):
            entry["functions"] = [
                [stored_word(task, np.array(function)), str(chance)]
                for function, chance in table.mixtures[train].items()
            ]
        else:
            entry["predict"] = [
                {label: str(chance) for label, chance in zip(labels, law, strict=True) if chance}
                for law in laws
            ]
        yield entry


def _counted(task: Task, examples: Examples) -> list[tuple[str, str, int]]:
    points = task.hypotheses.points
    labels = task.hypotheses.labels
    return [(points[x], str(labels[y]), copies) for x, y, copies in examples]


def _text(value: Fraction | None) -> str | None:
    return None if value is None else str(value)
