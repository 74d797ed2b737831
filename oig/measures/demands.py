"""An exhaustive search for values of variables that meet some demands. So "none" is a proof.

A set of values is a bitset. Each variable has a *domain*, the set of values still open to it.
"""

from collections.abc import Sequence
from typing import NamedTuple

from oig.measures.effort import Effort

_STEPS_A_DEMAND = 8  # what looking at one costs besides comparing its sets
_FIRST_PATIENCE = 30  # dead ends before the first fresh start


class Demand(NamedTuple):
    """Each of the `targets`, which are disjoint, must hold the value of one of the variables."""

    variables: Sequence[int]
    targets: Sequence[int]
    is_counted: bool = False  # whether it is among those of which one value meets only a few


class _Need(NamedTuple):
    """A target that is not met yet, and the variables that could still meet it."""

    target: int
    variables: list[int]


class _State(NamedTuple):
    domains: list[int]
    needs: dict[int, _Need]  # for each demand that is not met, the one with the fewest variables

    def narrowed(self, variable: int, values: int) -> _State:
        domains = self.domains.copy()
        domains[variable] &= values
        return _State(domains, self.needs.copy())


def satisfy(variables: int, values: int, demands: list[Demand], effort: Effort) -> list[int] | None:
    """For each variable a value in `range(values)`, or None if no choice meets the demands."""
    domains = _Search(variables, demands, effort).run([(1 << values) - 1] * variables)
    if domains is None:
        return None
    return [(domain & -domain).bit_length() - 1 for domain in domains]


class _Search:
    """Branches first on the demands that have most often led to dead ends.

    To profit from that it starts afresh, each time with twice the patience.
    """

    def __init__(self, variables: int, demands: list[Demand], effort: Effort) -> None:
        self._demands = demands
        self._effort = effort
        self._blame = [1] * len(demands)
        self._counted = [number for number, demand in enumerate(demands) if demand.is_counted]
        self._demands_on: list[list[int]] = [[] for _ in range(variables)]
        for number, demand in enumerate(demands):
            effort.spend(len(demand.variables))
            for variable in demand.variables:
                self._demands_on[variable].append(number)

    def run(self, domains: list[int]) -> list[int] | None:
        """Domains from which any values will do, or None."""
        root = _State(domains, dict.fromkeys(range(len(self._demands)), _Need(0, [])))
        if not self._settle(root, list(root.needs)):
            return None
        patience = _FIRST_PATIENCE
        dead_ends = 0
        state = root
        untried: list[tuple[_State, int, int]] = []
        while state.needs:
            self._effort.spend(len(state.needs) + len(domains))
            need = self._most_urgent(state)
            variable = need.variables[0]
            untried += [(state, variable, ~need.target), (state, variable, need.target)]
            while (child := self._child(*untried.pop())) is None:
                dead_ends += 1
                if not untried:
                    return None
            state = child
            if dead_ends > patience:
                patience *= 2
                dead_ends = 0
                state = root
                untried = []
        return state.domains

    def _most_urgent(self, state: _State) -> _Need:
        needs = state.needs
        return needs[min(needs, key=lambda i: len(needs[i].variables) / self._blame[i])]

    def _child(self, parent: _State, variable: int, values: int) -> _State | None:
        state = parent.narrowed(variable, values)
        is_alive = self._settle(state, self._demands_on[variable]) and self._adds_up(state)
        return state if is_alive else None

    def _adds_up(self, state: _State) -> bool:
        """Whether the counted needs are no more than all variables could meet, each at its best."""
        needs = [state.needs[number] for number in self._counted if number in state.needs]
        self._effort.spend(_STEPS_A_DEMAND * len(needs))
        meeting: dict[int, list[int]] = {}  # [variable][i]: its values that meet i needs or more
        for target, variables in needs:
            for variable in variables:
                levels = meeting.setdefault(variable, [state.domains[variable]])
                levels.append(0)
                for i in reversed(range(1, len(levels))):
                    levels[i] |= levels[i - 1] & target
                if not levels[-1]:
                    levels.pop()
        return len(needs) <= sum(len(levels) - 1 for levels in meeting.values())

    def _settle(self, state: _State, changed: list[int]) -> bool:
        """Draw the consequences of these demands, and say whether all may still be met."""
        queue = dict.fromkeys(reversed(changed))
        while queue:
            number, _ = queue.popitem()
            if number not in state.needs:
                continue
            forced = self._consequences(state, number)
            if forced is None:
                self._blame[number] += 1
                return False
            for variable, values in forced:
                if not state.domains[variable] & values:
                    self._blame[number] += 1
                    return False
                if state.domains[variable] & ~values:
                    state.domains[variable] &= values
                    queue.update(dict.fromkeys(reversed(self._demands_on[variable])))
        return True

    def _consequences(self, state: _State, number: int) -> list[tuple[int, int]] | None:
        """The values that one demand confines some variables to, or None if it cannot be met."""
        variables, targets, _ = self._demands[number]
        self._effort.spend(_STEPS_A_DEMAND + len(variables) * len(targets))
        domains = state.domains
        needs = []
        for target in targets:
            able = [each for each in variables if domains[each] & target]
            if all(domains[each] & target != domains[each] for each in able):
                needs.append(_Need(target, able))
        if not needs:
            del state.needs[number]
            return []
        scarcest = min(needs, key=lambda need: len(need.variables))
        state.needs[number] = scarcest
        # A variable meets one target at most. If there is none to spare, each must meet one.
        useful = {each for need in needs for each in need.variables}
        if len(useful) < len(needs) or not scarcest.variables:
            return None
        forced = [(need.variables[0], need.target) for need in needs if len(need.variables) == 1]
        if len(useful) == len(needs):
            wanted = sum(need.target for need in needs)
            forced += [(each, wanted) for each in sorted(useful)]
        return forced
