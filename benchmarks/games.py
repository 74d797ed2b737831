"""The table of docs/benchmarks.md on the PAC optimum."""

from fractions import Fraction

import numpy as np
from scipy import optimize, sparse

import oig
from benchmarks.timing import command, duration, heading, mean, row, timed, times
from oig.games import brackets
from oig.games.curves import TOLERANCES, ask, is_narrow
from oig.games.matrix import Play
from oig.games.rounds import Aim
from oig_solvers.support.deadline import NEVER, Deadline
from oig_solvers.support.text import outwards

PLAIN_SECONDS = 60
JOBS = [
    ("thresholds:2", False, 2, None),
    ("thresholds:3", False, 3, None),
    ("thresholds:3", False, 20, None),
    ("thresholds:4", False, 6, None),
    ("thresholds:4", False, 10, None),
    ("constants:1", True, 5, None),
    ("constants:1", True, 999, None),
    ("thresholds:2", True, 10, None),
    ("thresholds:2", True, 20, None),
    ("thresholds:2", False, 22, Fraction(1, 10)),
    ("thresholds:3", False, 12, Fraction(1, 5)),
    ("constants:1", True, 67, Fraction(1, 5)),
]


def afresh(game, gap, deadline):
    """The plain method's round. The variables are the options, and then the bound."""
    options, vertices = game.costs.shape
    starts = game.option_starts
    edges = len(starts) - 1
    result = optimize.linprog(
        np.arange(options + 1) == options,
        A_ub=sparse.csr_array(np.column_stack([game.costs.T, np.full(vertices, -1)])),
        b_ub=-game.base,
        A_eq=sparse.csr_array((np.ones(options), np.arange(options), starts), (edges, options + 1)),
        b_eq=np.ones(edges),
        bounds=[(0, None)] * options + [(None, None)],
    )
    weights = np.maximum(-result.ineqlin.marginals, 0)
    weights /= weights.sum()
    return Play(result.x[:options].clip(0), weights, game.bayes(weights))


def _job(name, agnostic, examples, epsilon):
    """Its row's cells, and the ratio if the plain method takes over a second."""
    question = ask(oig.Task(oig.load(name), agnostic), epsilon)
    tolerance = float(TOLERANCES[question.objective])
    ours, proof = timed(lambda: brackets.optimum(question, examples, Aim(tolerance, NEVER)), 3, 9)
    assert is_narrow(proof, tolerance)
    plain, other = timed(
        lambda: brackets.optimum(
            question, examples, Aim(tolerance, Deadline.after(PLAIN_SECONDS)), afresh
        ),
        3,
    )
    assert other.lower <= proof.upper and proof.lower <= other.upper
    stopped = "" if is_narrow(other, tolerance) else "> "

    words = [name, *["--agnostic"] * agnostic, "--examples", str(examples)]
    if epsilon:
        words += ["--epsilon", str(epsilon)]
    cells = [
        f"`{' '.join(words)}`",
        " to ".join(outwards(proof.lower, proof.upper, 5)),
        duration(ours),
        duration(command(["minimax", *words])[0]),
        stopped + duration(plain),
        stopped + times(plain / ours),
    ]
    return cells, [plain / ours] if plain > 1 else []


def minimax():
    yield heading("`oig minimax`", "bracket", "in Python", "the command", "plain", "ratio")
    ratios = []
    for job in JOBS:
        cells, ratio = _job(*job)
        ratios += ratio
        yield row(*cells)
    yield f"\nWhere the plain method takes over a second: {mean(ratios)}."
