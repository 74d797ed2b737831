"""Teaching dimensions. Some points *teach* a row if no other row agrees with it on all of them."""

from typing import NamedTuple

import numpy as np

from oig.measures.batch import Batch
from oig.measures.columns import Column, integers
from oig.measures.declaration import TOTAL, Role, Witness, built_in
from oig.measures.naming import point_names, row_names
from oig.measures.teaching_search import Lessons, Teacher
from oig_solvers.support.arrays import Integers


class Course(NamedTuple):
    """The lessons that settled a measure, in the order of their finding."""

    sizes: Integers  # (classes,): the size of each one's last lesson
    rounds: list[Lessons]

    @staticmethod
    def of(batch: Batch, rounds: list[Lessons]) -> Course:
        sizes = np.zeros(len(batch), np.int64)
        for lessons in rounds:
            sizes[lessons.classes] = lessons.size
        return Course(sizes, rounds)

    def sets(self) -> dict[int, list[int]]:
        """For a batch of one: each row that was taught, in order, with its points."""
        return {
            row: points
            for lessons in self.rounds
            for row, points in zip(lessons.rows.tolist(), lessons.points.tolist(), strict=True)
        }


def _by_rising_size(batch: Batch, one_is_enough: bool) -> Course:
    """Teach each row by the fewest points; or each class's easiest rows only."""
    teacher = Teacher(batch)
    wanted = batch.member.copy()
    rounds: list[Lessons] = []
    while wanted.any():
        lessons = teacher.teach(batch.member, wanted, size=len(rounds))
        rounds.append(lessons)
        wanted[lessons.rows, lessons.classes] = False
        if one_is_enough:
            wanted[:, np.unique(lessons.classes)] = False
    return Course.of(batch, rounds)


def _all_rows(batch: Batch) -> Course:
    return _by_rising_size(batch, one_is_enough=False)


def _easiest_rows(batch: Batch) -> Course:
    return _by_rising_size(batch, one_is_enough=True)


def teaching_plan(batch: Batch) -> Course:
    """Remove all rows that some number of points teach, and raise it only when there are none.

    Removing rows makes no other harder to teach, so this meets the same largest number as
    removing only the easiest does.
    """
    teacher = Teacher(batch)
    left = batch.member.copy()
    rounds: list[Lessons] = []
    size = 0
    wanted = left
    while left.any():
        lessons = teacher.teach(left, wanted, size)
        rounds.append(lessons)
        left[lessons.rows, lessons.classes] = False
        has_shrunk = np.zeros(len(batch), bool)
        has_shrunk[lessons.classes] = True
        wanted = left & has_shrunk
        if not wanted.any():
            size += 1
            wanted = left
    return Course.of(batch, rounds)


def _last_lesson(batch: Batch, course: Course) -> Witness:
    lessons = course.rounds[-1]
    row = row_names(batch)[lessons.rows[0]]
    points = point_names(batch, lessons.points[0])
    return Witness({"row": row, "points": points}, f"{row} by {', '.join(points)}")


def _teaching_witness(batch: Batch) -> Witness:
    return _last_lesson(batch, batch.once(_all_rows))


def _least_teaching_witness(batch: Batch) -> Witness:
    return _last_lesson(batch, batch.once(_easiest_rows))


def _rtd_witness(batch: Batch) -> Witness:
    """The order of removal, and the rows that were left when the most points were first needed."""
    course = batch.once(teaching_plan)
    names = row_names(batch)
    plan = [
        {"row": names[row], "points": point_names(batch, points)}
        for row, points in course.sets().items()
    ]
    late = [lessons.rows for lessons in course.rounds if lessons.size == course.sizes[0]]
    hardest = [names[row] for row in np.sort(np.concatenate(late))]
    summary = "an order of teaching, and a subclass with no easier row"
    return Witness({"plan": plan, "rows": hardest}, summary, is_abridged=True)


@built_in(Role.DIMENSION, invariant=True, applies_to=TOTAL, witness=_teaching_witness, place=20)
def teaching(batch: Batch) -> Column[int]:
    """The fewest points that teach the hardest row."""
    return integers(batch.once(_all_rows).sizes)


@built_in(
    Role.DIMENSION,
    invariant=True,
    title="least teaching",
    applies_to=TOTAL,
    witness=_least_teaching_witness,
    place=21,
)
def least_teaching(batch: Batch) -> Column[int]:
    """The fewest points that teach the easiest row."""
    return integers(batch.once(_easiest_rows).sizes)


@built_in(
    Role.DIMENSION,
    invariant=True,
    title="recursive teaching",
    applies_to=TOTAL,
    witness=_rtd_witness,
    place=22,
)
def rtd(batch: Batch) -> Column[int]:
    """The most points needed while the rows that are easiest to teach are removed in turn."""
    return integers(batch.once(teaching_plan).sizes)
