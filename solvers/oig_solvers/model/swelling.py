"""The work of building and solving on states, and the early refusal of states that swell.

Work is counted and not timed, so a grid is solved or refused alike on every machine. A unit
takes a few nanoseconds.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from oig_solvers.support.arrays import Floats
from oig_solvers.support.errors import LimitError
from oig_solvers.support.limits import require_memory
from oig_solvers.support.text import about

MAX_STATE_WORK = 30_000_000_000  # a minute or two
_FREE_WORK = 300_000_000  # done before any forecast is believed: about a second
_FREE_SHARE = 4  # and at most this fraction of a smaller allowance
_ARC = 2  # the work of following one arc from one state
_TRANSITION = 60  # the work of finding a state among the others, and of handling its value
_BYTES_A_TRANSITION = 6  # that are kept
_PASSING_BYTES = 64  # for each transition of the step at hand
_PASSING_BYTES_A_NODE = 6
_WORD = 64  # bits


class Shape(NamedTuple):
    """What is known of a step beforehand."""

    slots: int
    branches: int
    arcs: int
    nodes: int  # that it leads to


class Swelling:
    """Follows the number of states from step to step."""

    def __init__(self, shapes: Sequence[Shape], k: int, most_work: int | None) -> None:
        most_work = MAX_STATE_WORK if most_work is None else min(most_work, MAX_STATE_WORK)
        slots, branches, arcs, nodes = np.array(shapes, float).T
        later = slots.sum() - slots.cumsum()
        bits_a_slot = math.lcm(*range(1, k + 1)).bit_length() - 1
        # Values are long integers, and a step of many slots multiplies them by long weights.
        arithmetic = (1 + slots // _WORD) * (1 + later * bits_a_slot // _WORD)
        self._branches = branches
        self._nodes = nodes
        self._work_a_state = branches * (_ARC * arcs + _TRANSITION + arithmetic)
        # Some node's cost is 0, and the others are at most the slots to come.
        self._log_most_after = np.log(nodes) + (nodes - 1) * np.log1p(later)
        self._log_paths = np.log(branches).cumsum()
        self._most_work = most_work
        self._free_work = min(_FREE_WORK, most_work // _FREE_SHARE)
        self._seen: list[int] = []  # the states before each step so far
        self._work = 0.0

    def allow(self, states: int) -> None:
        """Refuse the next step, from this many states, if the rest looks past a limit."""
        step = len(self._seen)
        self._seen.append(states)
        self._work += states * self._work_a_state[step]
        if self._work <= self._free_work:
            return
        forecast = self._forecast()
        if self._work + forecast @ self._work_a_state[step + 1 :] > self._most_work:
            steps = len(self._branches)
            raise LimitError(
                f"the class's states swell to {about(states)} after {step:,} of {steps:,} steps"
            )
        transitions = states * self._branches[step]
        passing = transitions * (_PASSING_BYTES + _PASSING_BYTES_A_NODE * self._nodes[step])
        require_memory(int(passing + _BYTES_A_TRANSITION * transitions), "the states")

    def _forecast(self) -> Floats:
        """The states before each later step, if they go on growing by the same power."""
        step = len(self._seen) - 1
        earlier = step // 2
        power = math.inf
        if earlier > 0:
            power = max(0.0, math.log(self._seen[step] / self._seen[earlier], step / earlier))
        later_steps = np.arange(step + 1, len(self._branches))
        by_trend = power * np.log(later_steps / max(step, 1 / 2))
        by_branching = self._log_paths[step:-1] - (self._log_paths[step - 1] if step else 0)
        logs = math.log(self._seen[step]) + np.minimum(by_trend, by_branching)
        logs = np.minimum(logs, self._log_most_after[step:-1])
        return np.asarray(np.exp(np.minimum(logs, math.log(MAX_STATE_WORK))))
