"""One chain of annealing: a seeded walk among classes, which then shrinks the best that it met.

Each step draws some changes of the class, and moves to one of them, or stays. It favours those
that pass the filter, and among them a large value or a claim with little slack. Floats only steer.
"""

import math
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import islice, permutations
from random import Random
from statistics import fmean
from typing import NamedTuple

from oig.census import work
from oig.census.hunt import Find, Hunt
from oig.census.moves import Neighbourhood, Rows, Space
from oig.census.questions import Answer, Question, is_no_value
from oig.census.slack import estimate
from oig.reals import enclose
from oig_solvers.support import deadline
from oig_solvers.support.deadline import Deadline, within
from oig_solvers.support.errors import Unfinished

_DRAWS = 48  # changes that a step offers to the filter
_MEASURED = 16  # of those that pass, since a filter tends to be the cheaper question
_FEWEST = 4  # of either, for a slow question
_STEP_WORK = 8000  # past which a step asks a question of fewer classes
_HOT = 0.5  # temperatures, as shares of the usual difference between neighbours
_COLD = 0.02
_MEMORY = 0.9  # how much of that usual difference carries over from step to step
_GROWTH = 4  # how much likelier a step is if it adds a row, and the power of its gain in size
_STRAY = 0.3  # the chance of leaving the filter, where no change passes it
_PATIENCE = 60  # classes without a value, after which a chain that met no other gives up
_GRACE = 1.0  # seconds past the time limit, for shrinking


class ChainPart(NamedTuple):
    """What one chain found. Checkpoints store it."""

    tried: int
    passed: int
    skipped: int  # for lack of a value
    reason: str | None  # why, if the chain met no class with a value
    finds: list[Find]


class Trial(NamedTuple):
    rows: Rows
    passes: bool  # the filter
    score: float  # to be raised, and comparable only where `passes` is the same
    value: Fraction | None  # by which it ranks as an example; None if it is none


class Judge:
    """Asks the questions of classes, and keeps count."""

    def __init__(self, hunt: Hunt, space: Space) -> None:
        self._hunt = hunt
        self._space = space
        self._to_pass = None if hunt.where is None else hunt.where.distance_to(True)
        self._to_fail = None if hunt.claim is None else hunt.claim.distance_to(False)
        self.draws = self._affordable(hunt.where, _DRAWS)
        self.measured = min(self.draws, self._affordable(hunt.maximize or hunt.claim, _MEASURED))
        self.work = 0
        self.tried = 0
        self.passed = 0
        self.skipped = 0
        self.reason: str | None = None

    def trials(self, classes: Sequence[Rows]) -> list[Trial]:
        """Of the first few classes that pass the filter, or else of all. Some may have no value."""
        self.tried += len(classes)
        where = self._hunt.where
        if where is not None and self._to_pass is not None:
            answers = self._answers(where, classes)
            classes = [rows for rows, answer in answers if answer.value != 0]
            if not classes:
                return [Trial(rows, False, -self._to_pass(each), None) for rows, each in answers]
        question = self._hunt.maximize or self._hunt.claim
        if question is None:
            trials = [Trial(rows, True, 0.0, Fraction(0)) for rows in classes]
        else:
            trials = [
                self._trial(*each) for each in self._answers(question, classes[: self.measured])
            ]
        self.passed += len(trials)
        return trials

    def _affordable(self, question: Question | None, most: int) -> int:
        if question is None:
            return most
        return min(most, max(_FEWEST, _STEP_WORK // self._cost(question)))

    def _cost(self, question: Question) -> int:
        return question.cost(self._space.points, self._space.k)

    def _trial(self, rows: Rows, answer: Answer) -> Trial:
        if self._to_fail is None:
            return Trial(rows, True, estimate(answer.value), enclose(answer.value).low)
        value = Fraction(0) if answer.value == 0 else None
        return Trial(rows, True, -self._to_fail(answer), value)

    def _answers(self, question: Question, classes: Sequence[Rows]) -> list[tuple[Rows, Answer]]:
        """For the classes that have one."""
        deadline.current().check()
        if not classes:
            return []
        self.work += work.A_BATCH + self._cost(question) * len(classes) + sum(map(len, classes))
        try:
            answer_of, answers = question.answers(self._space.batch(classes))
        except Exception as error:
            deadline.current().check()  # a user's measure may have wrapped that error
            if not is_no_value(error):
                raise
            if len(classes) > 1:
                return [each for rows in classes for each in self._answers(question, [rows])]
            self.skipped += 1
            self.reason = self.reason or str(error)
            return []
        return [(rows, answers[i]) for rows, i in zip(classes, answer_of.tolist(), strict=True)]


class Chain:
    def __init__(self, hunt: Hunt, space: Space, random: Random, budget: int) -> None:
        self._hunt = hunt
        self._space = space
        self._random = random
        self._budget = budget
        self._judge = Judge(hunt, space)
        self._usual_difference = {True: 0.0, False: 0.0}  # inside the filter, and outside
        self._best: dict[Fraction, Rows] = {}  # for the largest values, the fewest rows

    def run(self, limit: Deadline) -> ChainPart:
        with suppress(Unfinished), within(limit):
            self._walk()
        with suppress(Unfinished), within(Deadline(limit.moment + _GRACE)):
            for value in sorted(self._best, reverse=True):
                self._shrink(value)
        finds = []
        for rows in self._best.values():
            finds += self._hunt.examine(self._space.narrow_batch([rows])).finds
        judge = self._judge
        reason = None if judge.passed else judge.reason
        return ChainPart(judge.tried, judge.passed, judge.skipped, reason, finds)

    def _walk(self) -> None:
        judge = self._judge
        start = frozenset({0})
        here = Trial(start, False, -math.inf, None)
        here = next(iter(self._trials([start])), here)
        while judge.work < self._budget and not self._is_over():
            judge.work += work.A_BATCH  # even if the step finds nothing to ask
            changed = Neighbourhood(self._space, here.rows, self._random).sample(judge.draws)
            trials = self._trials(changed)
            if trials:
                here = self._step(here, trials)
            elif changed and here.score == -math.inf:
                here = here._replace(rows=max(changed, key=len))  # tiny classes often lack a value

    def _is_over(self) -> bool:
        if self._hunt.maximize is None and self._best:
            return True
        return self._judge.skipped >= _PATIENCE and not self._judge.passed

    def _trials(self, classes: Sequence[Rows]) -> list[Trial]:
        """Judge them, and remember the best."""
        trials = self._judge.trials(classes)
        for trial in trials:
            if trial.value is not None:
                known = self._best.get(trial.value, trial.rows)
                self._best[trial.value] = min(known, trial.rows, key=len)
        for value in sorted(self._best, reverse=True)[self._hunt.top :]:
            del self._best[value]
        return trials

    def _step(self, here: Trial, trials: list[Trial]) -> Trial:
        """Draw the next class by Boltzmann's weights, at a temperature that falls with the work."""
        passes = trials[0].passes
        if here.passes and not passes and self._random.random() > _STRAY:
            return here
        if here.passes == passes and here.score > -math.inf:
            trials = [*trials, here]
        best = max(trial.score for trial in trials)
        difference = fmean(best - trial.score for trial in trials)
        usual = _MEMORY * self._usual_difference[passes] + (1 - _MEMORY) * difference
        self._usual_difference[passes] = usual
        temperature = usual * _HOT * (_COLD / _HOT) ** min(1, self._judge.work / self._budget)
        temperature = max(temperature, sys.float_info.min)
        weights = [
            math.exp((trial.score - best) / temperature) * _growth(here.rows, trial.rows)
            for trial in trials
        ]
        return self._random.choices(trials, weights)[0]

    def _shrink(self, value: Fraction) -> None:
        """Take smaller classes that are as good, until there is none or the work is spent."""
        judge = self._judge
        enough = judge.work + self._budget
        smaller = self._smaller(self._best[value])
        while judge.work < enough and (classes := list(islice(smaller, judge.measured))):
            trials = judge.trials(classes)
            as_good = [t.rows for t in trials if t.value is not None and t.value >= value]
            if as_good:
                self._best[value] = min(as_good, key=len)
                smaller = self._smaller(self._best[value])

    def _smaller(self, rows: Rows) -> Iterator[Rows]:
        """Without one label at one point, then with it merged into another, then without a row."""
        space = self._space
        seen = {rows}
        for place in space.places:
            labels = sorted({space.label(row, place) for row in rows})
            for old, new in permutations(labels, 2):
                kept = frozenset(row for row in rows if space.label(row, place) != old)
                merged = kept | {space.relabelled(row, place, new) for row in rows - kept}
                for each in (kept, merged):
                    if len(each) < len(rows) and each not in seen:
                        seen.add(each)
                        yield each
        if len(rows) > 1:
            for row in self._random.sample(sorted(rows), len(rows)):
                yield rows - {row}


def _growth(before: Rows, after: Rows) -> float:
    """Most measures rise only once several rows are added, so a plateau is crossed upwards."""
    if len(after) <= len(before):
        return 1.0
    return _GROWTH * (len(after) / len(before)) ** _GROWTH
