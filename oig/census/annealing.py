"""A search by annealing: independent chains, as shards, and the best that they found."""

from collections.abc import Iterable
from functools import partial
from random import Random

from oig.census.chains import Chain, ChainPart
from oig.census.hunt import Find, Hunt, Run, rank
from oig.census.moves import Space
from oig.census.request import Request
from oig.census.results import Search
from oig.census.verdicts import verdict_of
from oig.census.visit import run_parts
from oig_solvers.support.deadline import NEVER, Deadline
from oig_solvers.support.errors import InputError, Unfinished
from oig_solvers.support.limits import require
from oig_solvers.support.text import counted

MAX_ANNEALED_POINTS = 12

# Checkpoints number the chains, so these are part of their format.
_CHAINS = 8  # without a time limit, and in the first round with one
_WORK = 800_000  # of each of those
_LONGEST = 16  # times as much, for later chains
_WIDEST_ROUND = 256  # chains


def by_annealing(hunt: Hunt, request: Request, run: Run) -> Search:
    """One round of chains, or with a time limit ever more and longer ones."""
    if request.points < 1 or len(request.labels) < 2:
        raise InputError("a search needs a point and two labels, at least")
    require(request.points, MAX_ANNEALED_POINTS, "points in annealing")
    is_timed = run.deadline != NEVER
    # A chain that was cut short suits only a timed run.
    job = run.job(["anneal", request.points, request.labels, request.seed, is_timed])
    chain = partial(_chain, hunt, request, run.deadline)
    parts: list[ChainPart] = []
    while not parts or (is_timed and run.deadline.left > 0):
        count = min(max(len(parts), _CHAINS), _WIDEST_ROUND)
        numbers = range(len(parts), len(parts) + count)
        parts += run_parts(chain, numbers, "chains", ChainPart, job, run.checkpoint, run.scheduler)
        _require_values(parts)
    return _outcome(hunt, request, parts)


def _chain(hunt: Hunt, request: Request, deadline: Deadline, number: int) -> ChainPart:
    space = Space(request.points, request.labels)
    random = Random(f"{request.seed} {number}")
    length = min(1 + number // _CHAINS, _LONGEST)
    return Chain(hunt, space, random, _WORK * length).run(deadline)


def _require_values(parts: list[ChainPart]) -> None:
    """A question that never has a value is a mistake, and not an unrefuted claim."""
    if not any(part.tried for part in parts):
        raise Unfinished("the time limit ran out before any class was tried")
    reasons = [part.reason for part in parts if part.reason is not None]
    if reasons and not any(part.passed for part in parts):
        raise InputError(f"no class that was tried has a value: {reasons[0]}")


def _outcome(hunt: Hunt, request: Request, parts: list[ChainPart]) -> Search:
    finds = _unlike((find for part in parts for find in part.finds), request.up_to_symmetry)
    failures = 0 if hunt.claim is None else len(finds)
    passed = sum(part.passed for part in parts)
    outcome = Search(
        classes=passed,
        labelled=passed,
        verdict=None if hunt.claim is None else verdict_of(failures, exhaustive=False),
        failures=failures,
        coverage=_coverage(request, parts),
        exhaustive=False,
        method="anneal",
    )
    return hunt.with_examples(outcome, finds)


def _unlike(finds: Iterable[Find], up_to_symmetry: bool) -> list[Find]:
    """Chains tend to find images of one class. Only the first of those that look alike is kept."""
    first: dict[object, Find] = {}
    for find in finds:
        rows = find.instance.rows
        look = _label_counts(rows) if up_to_symmetry else tuple(rows)
        first.setdefault((rank(find.value, find.size), look), find)
    return list(first.values())


def _label_counts(rows: list[str]) -> tuple[tuple[int, ...], ...]:
    """How often each point has each of its labels, in an order that symmetries keep."""
    columns = zip(*(row.split() if " " in row else row for row in rows), strict=False)
    counts = (sorted(column.count(label) for label in set(column)) for column in columns)
    return tuple(sorted(map(tuple, counts)))


def _coverage(request: Request, parts: list[ChainPart]) -> str:
    tried = sum(part.tried for part in parts)
    chains = sum(part.tried > 0 for part in parts)
    scope = f"on {counted(request.points, 'point')} with {len(request.labels)} labels"
    text = f"only annealed: {tried:,} tries {scope}, in {counted(chains, 'chain')}"
    text += f" (seed {request.seed})"
    skipped = sum(part.skipped for part in parts)
    if skipped:
        text += f"; {skipped:,} had no value, or were past a limit"
    return text
