"""From a user's options to the census that answers them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from oig.census.grown import Ample, FewRows, Grown, Multiclass, VcOne
from oig.census.sources import Census, Labelled, Orbits, Samples
from oig.labels import Label, declared
from oig_solvers.support.errors import InputError, LimitError, inapplicable, option
from oig_solvers.support.limits import require

MAX_ORBIT_POINTS = 5
MAX_LABELLED_POINTS = 4
MAX_FAMILY_POINTS = 6
MAX_FAMILY_ROWS = 8
MAX_CENSUS_ROWS = 4096  # that a sampled class chooses from
MAX_SAMPLED_CLASSES = 10_000_000
DEFAULT_SAMPLES = 200
_ALL_LABELLED_ROWS = 9  # up to which every class over more than two labels is visited
# Up to these, one class of each orbit is visited.
_GROWN_ROWS = 27
_GROWN_LABELS = 5
_HUGE_POINTS = 64  # are past the limit already, so a larger power is not computed

_SIZED = re.compile(r"size:([1-9][0-9]{0,17})")
_STORED_FIELDS = ("points", "labels", "up_to_symmetry", "samples", "seed")
_TELLS_APART = (
    "it visits one class of each orbit, which a question, a loss or a learner may tell apart"
)
_DECLARE_INVARIANT = (
    "if your function, measure or statement respects the symmetries, declare invariant=True"
)


@dataclass(frozen=True)
class Request:
    """The options, with their defaults filled in."""

    points: int
    labels: tuple[Label, ...]
    up_to_symmetry: bool  # whether every question is invariant
    samples: int
    seed: int
    within: str | None = None
    wants_samples: bool = False  # whether their number was given

    @staticmethod
    def of(
        points: int,
        labels: Iterable[object] | None,
        up_to_symmetry: bool,
        samples: int | None,
        seed: int | None,
        within: str | None = None,
    ) -> Request:
        """From a user's options, where None is the default."""
        request = Request(
            points,
            (0, 1) if labels is None else declared(labels),
            up_to_symmetry,
            DEFAULT_SAMPLES if samples is None else samples,
            seed or 0,
            within,
            wants_samples=samples is not None,
        )
        if samples is not None and request.census().is_exhaustive:
            raise inapplicable("samples", "every class is visited")
        return request

    @property
    def has_census(self) -> bool:
        """Whether some census visits every class that is asked for. No limit is raised."""
        try:
            return self.census().is_exhaustive
        except LimitError:
            return False

    def job(self) -> dict[str, object]:
        """What a checkpoint stores, so that it resumes no other census."""
        job = {name: getattr(self, name) for name in _STORED_FIELDS}
        census = self.census()
        if isinstance(census, Grown):
            job["within"] = census.family
        return job

    def census(self) -> Census:
        """The cheapest source that misses no class, or else a sample."""
        if self.points < 1 or len(self.labels) < 2 or self.samples < 1:
            raise InputError("a census needs a point, two labels and a sample, at least")
        require(self.samples, MAX_SAMPLED_CLASSES, "sampled classes")
        if self.within is not None:
            return self._family(self.within)
        return self._binary() if len(self.labels) == 2 else self._multiclass()

    def _family(self, within: str) -> Census:
        census = self._named(within)
        if len(self.labels) != 2:
            raise inapplicable("within", "its families have two labels")
        if not self.up_to_symmetry:
            raise inapplicable("within", f"{_TELLS_APART}; {_DECLARE_INVARIANT}")
        require(self.points, MAX_FAMILY_POINTS, "points in a census of one family")
        return census

    def _named(self, within: str) -> Census:
        if within == "ample":
            return Ample(self.points, self.labels)
        if within == "vc1":
            return VcOne(self.points, self.labels)
        sized = _SIZED.fullmatch(within)
        if sized is None:
            raise InputError(
                f"{option('within')} is ample, vc1, or size:S with S from 1 to {MAX_FAMILY_ROWS}, "
                f"not {within!r}"
            )
        most_rows = int(sized[1])
        require(most_rows, MAX_FAMILY_ROWS, "rows in a census by size")
        return FewRows(self.points, self.labels, most_rows=most_rows)

    def _binary(self) -> Census:
        if self.up_to_symmetry:
            cure = f"{option('within')} visits one family on up to {MAX_FAMILY_POINTS}"
            require(self.points, MAX_ORBIT_POINTS, "points in a census", cure)
            return Orbits(self.points, self.labels)
        what = "points in a census of labelled classes"
        require(self.points, MAX_LABELLED_POINTS, what, _DECLARE_INVARIANT)
        return Labelled(self.points, self.labels)

    def _multiclass(self) -> Census:
        rows = len(self.labels) ** min(self.points, _HUGE_POINTS)
        require(rows, MAX_CENSUS_ROWS, "possible rows in a census")
        is_tiny = rows <= _ALL_LABELLED_ROWS
        can_grow = self.up_to_symmetry and rows <= _GROWN_ROWS and len(self.labels) <= _GROWN_LABELS
        if can_grow and (is_tiny or not self.wants_samples):
            return Multiclass(self.points, self.labels)
        if is_tiny:
            return Labelled(self.points, self.labels)
        return Samples(self.points, self.labels, count=self.samples, seed=self.seed)
