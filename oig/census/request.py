"""From a user's options to the census that answers them."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass

from oig.census.sources import Census, Labelled, Orbits, Samples
from oig.labels import Label, declared
from oig_solvers.support.errors import InputError, LimitError, inapplicable
from oig_solvers.support.limits import require

MAX_ORBIT_POINTS = 5
MAX_LABELLED_POINTS = 4
MAX_CENSUS_ROWS = 4096  # that a sampled class chooses from
MAX_SAMPLED_CLASSES = 10_000_000
DEFAULT_SAMPLES = 200
_ALL_LABELLED_ROWS = 9  # up to which every class over more than two labels is visited
_HUGE_POINTS = 64  # are past the limit already, so a larger power is not computed


@dataclass(frozen=True)
class Request:
    """The options, with their defaults filled in."""

    points: int
    labels: tuple[Label, ...]
    up_to_symmetry: bool  # whether every question is invariant
    samples: int
    seed: int
    within: str | None = None

    @staticmethod
    def of(
        points: int,
        labels: Iterable[object] | None,
        up_to_symmetry: bool,
        samples: int | None,
        seed: int | None,
        within: str | None = None,
    ) -> "Request":
        """From a user's options, where None is the default."""
        request = Request(
            points,
            (0, 1) if labels is None else declared(labels),
            up_to_symmetry,
            DEFAULT_SAMPLES if samples is None else samples,
            seed or 0,
            within,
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
        return {name: value for name, value in asdict(self).items() if value is not None}

    def census(self) -> Census:
        """The cheapest source that misses no class, or else a sample."""
        if self.points < 1 or len(self.labels) < 2 or self.samples < 1:
            raise InputError("a census needs a point, two labels and a sample, at least")
        require(self.samples, MAX_SAMPLED_CLASSES, "sampled classes")
        return self._binary() if len(self.labels) == 2 else self._multiclass()

    def _binary(self) -> Census:
        if self.up_to_symmetry:
            require(self.points, MAX_ORBIT_POINTS, "points in a census")
            return Orbits(self.points, self.labels)
        cure = (
            "if your function, measure or statement respects the symmetries, declare invariant=True"
        )
        require(self.points, MAX_LABELLED_POINTS, "points in a census of labelled classes", cure)
        return Labelled(self.points, self.labels)

    def _multiclass(self) -> Census:
        rows = len(self.labels) ** min(self.points, _HUGE_POINTS)
        require(rows, MAX_CENSUS_ROWS, "possible rows in a census")
        if rows <= _ALL_LABELLED_ROWS:
            return Labelled(self.points, self.labels)
        return Samples(self.points, self.labels, count=self.samples, seed=self.seed)
