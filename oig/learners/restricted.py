"""The best proper learner and the best ERM: their optima, their certificates and themselves."""

from collections.abc import Iterable
from fractions import Fraction
from functools import cache, cached_property

import numpy as np

from oig.classes.task import Task
from oig.graphs.multisets import Examples
from oig.graphs.worstcase import optimum
from oig.io.text import Source
from oig.learners.base import examples_of, size_of
from oig.learners.choices import ALL, kind_of, require_among
from oig.learners.laws import UNREALIZABLE, Law
from oig.learners.leave_one_out import LeaveOneOut, leave_one_out_game, require_game
from oig.learners.mixtures import Mixing, Mixture, MixtureTable, marginal
from oig.learners.proofs import LEAVE_ONE_OUT, Proof, Question, write_proofs
from oig.learners.tables import LookupTable
from oig_solvers.model.evidence import ListedWitness, Orientation
from oig_solvers.model.solution import Solution, round_up
from oig_solvers.support import deadline
from oig_solvers.support.errors import InputError


class SolvedSize:
    """What is kept of one size's game, once it is solved.

    error : the optimum
    proved : the lower bound that the prior gives, which is less only if the optimum is claimed
    worst : a sample on which the learner has that error; of those, the prior's likeliest
    """

    def __init__(self, built: LeaveOneOut, solution: Solution) -> None:
        orientation = solution.orientation
        assert isinstance(orientation, Orientation)
        assert isinstance(solution.witness, ListedWitness)
        game = built.game
        weights = solution.witness.weights
        self.error = solution.value
        self.status = solution.status
        self.proved = game.lower_bound(weights)
        if not solution.fractional:
            self.proved = round_up(game, self.proved)

        loads = orientation.loads()
        hardest = np.flatnonzero(loads == loads.max())
        self.worst = examples_of(built.samples[hardest[weights[hardest].argmax()]])
        weighted = np.flatnonzero(weights)
        self._weights = weights[weighted] // np.gcd.reduce(weights[weighted])
        self._weighted = built.samples[weighted]

        used = np.flatnonzero(orientation.shares)
        self._trains = built.trains
        self._functions = built.functions
        self._edges = np.searchsorted(game.option_starts, used, side="right") - 1
        self._picked = built.function_of[used]
        self._shares = orientation.shares[used]
        self._denominator = orientation.denominator

    def prior(self) -> list[tuple[int, Examples]]:
        """Weights on labelled samples."""
        return list(zip(self._weights.tolist(), map(examples_of, self._weighted), strict=True))

    @cached_property
    def mixtures(self) -> dict[Examples, Mixture]:
        """A restricted learner, whose edges are the training multisets."""
        functions = [tuple(function) for function in self._functions.tolist()]
        found: dict[Examples, Mixture] = {train: {} for train in self._trains}
        for edge, function, chance in self._picks():
            found[self._trains[edge]][functions[function]] = chance
        return found

    def laws(self) -> dict[Examples, list[Law]]:
        """An unrestricted learner, which has an edge for each test point too."""
        labels, points = self._functions.shape
        chances = np.full((len(self._trains) * points, labels), Fraction())
        for edge, label, chance in self._picks():
            chances[edge, label] = chance
        by_train = zip(self._trains, chances.reshape(-1, points, labels), strict=True)
        return {train: list(map(tuple, laws)) for train, laws in by_train}

    def _picks(self) -> Iterable[tuple[int, int, Fraction]]:
        """An edge, a function that it may pick, and the chance that it does."""
        chances = (Fraction(share, self._denominator) for share in self._shares.tolist())
        return zip(self._edges.tolist(), self._picked.tolist(), chances, strict=True)


class Games:
    """The leave-one-out games of one task and kind of learner, each solved when first needed."""

    def __init__(self, task: Task, among: str, deterministic: bool) -> None:
        require_among(task, among)
        self.task = task
        self.among = among
        self.deterministic = deterministic
        self.kind = kind_of(among, deterministic)
        self.name = f"optimal {self.kind}"
        self.at = cache(self._solve)

    def require(self, n: int) -> None:
        """Refuse a size that is past a limit, without solving it."""
        deadline.current().check()
        require_game(self.task, n, self.among)

    def _solve(self, n: int) -> SolvedSize:
        built = leave_one_out_game(self.task, n, self.among)
        return SolvedSize(built, optimum(built.game, not self.deterministic, f"at n = {n:,}"))

    def certify(self, path: Source, sizes: Iterable[int]) -> None:
        """Write the certificate of the optima at these sizes."""
        self.certify_tables(path, [self._table(n) for n in sorted(set(sizes))])

    def certify_tables(self, path: Source, tables: Iterable[LookupTable]) -> None:
        """Write the certificate that these tables are optimal."""
        question = Question(self.task, LEAVE_ONE_OUT, self.among, self.deterministic)
        write_proofs(path, question, [self._proof(table) for table in tables])

    def _proof(self, table: LookupTable) -> Proof:
        solved = self.at(table.n)
        claimed = solved.error if solved.proved < solved.error else None
        return Proof(solved.proved, table.error, table, solved.prior(), claimed=claimed)

    def _table(self, n: int) -> LookupTable:
        solved = self.at(n)
        if self.among == ALL:
            return LookupTable(self.task, n, solved.laws(), self.name, solved.error)
        return MixtureTable(self.task, n, solved.mixtures, self.name, self.among, solved.error)


class Restricted(Mixing, built_in=True):
    """At each size, the optimal play in that size's game."""

    def __init__(self, games: Games) -> None:
        super().__init__(games.task)
        self.name = games.name
        self.among = games.among
        self._games = games

    def mixture(self, train: Examples) -> Mixture:
        solved = self._games.at(size_of(train) + 1)
        if solved.status == "claimed":
            self.is_claimed = True
        if train not in solved.mixtures:
            raise InputError(UNREALIZABLE)
        return solved.mixtures[train]

    def law(self, train: Examples, test: int) -> Law:
        return marginal(self.task, self.mixture(train), test)
