"""Seeded trials of a reduction, beside the lone learner and ERM on the same draws."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from oig.classes.task import Task
from oig.io.text import Source
from oig.learners.base import Learner, Predictor
from oig.learners.baselines import ERM
from oig.pac.distributions import Distribution
from oig.pac.plans import Plan
from oig.pac.reductions import reduce, tally
from oig.runner import run_shards
from oig_solvers.support.arrays import Integers
from oig_solvers.support.deadline import Deadline, within
from oig_solvers.support.errors import InputError
from oig_solvers.support.limits import require, require_memory

MAX_TRIALS = 1_000_000
METHODS = ("reduction", "prefix", "lone", "erm")
_TRIALS_A_SHARD = 5  # checkpoints number the shards, so this is part of their format
_BYTES_AN_EXAMPLE = 64


@dataclass(frozen=True)
class Trials:
    """All that decides the trials. Each has a generator of its own, so any machine can run it."""

    task: Task
    learner: Learner
    distribution: Distribution
    plan: Plan
    count: int
    seed: int
    deadline: Deadline

    def run(self, checkpoint: Source | None, scheduler: str | None) -> dict[str, list[Fraction]]:
        """The exact excess risk of each of `METHODS`, in each trial."""
        if self.count < 1:
            raise InputError("there must be at least one trial")
        require(self.count, MAX_TRIALS, "trials")
        examples = self.plan.examples
        require_memory(_BYTES_AN_EXAMPLE * examples, f"drawing {examples:,} examples")
        job = None if checkpoint is None else self._description()
        shards = -(-self.count // _TRIALS_A_SHARD)
        done = run_shards(self._shard, shards, "batches of trials", job, checkpoint, scheduler)
        trials = [trial for shard in done for trial in shard]
        return {
            method: [Fraction(trial[i]) for trial in trials] for i, method in enumerate(METHODS)
        }

    def _description(self) -> list[object]:
        """What tells this run's checkpoint from another's."""
        task = self.task.to_json()
        task["hypotheses"] = list(task["hypotheses"])
        weights = self.distribution.weights.tolist()
        return [task, self.learner.name, weights, vars(self.plan), self.count, self.seed]

    def _shard(self, number: int) -> list[list[str]]:
        data = self.distribution
        best = data.best_risk(self.task.loss or "zero-one")
        erm = ERM(self.task)
        first = number * _TRIALS_A_SHARD
        results = []
        with within(self.deadline):  # this may be another thread or machine
            for trial in range(first, min(first + _TRIALS_A_SHARD, self.count)):
                rng = np.random.default_rng([self.seed, trial])
                cells = data.cells(self.plan.examples, rng)
                reduced = reduce(self.task, self.learner, cells, self.plan, rng)
                counts = tally(self.task, cells)
                alone = [self._fitted(learner, counts, rng) for learner in (self.learner, erm)]
                results.append([str(data.risk(each) - best) for each in (*reduced, *alone)])
        return results

    def _fitted(self, learner: Learner, counts: Integers, rng: np.random.Generator) -> Predictor:
        (picks,) = learner.fit(counts[None], rng, range(len(counts)))
        return Predictor(self.task, picks.astype(np.int64))
