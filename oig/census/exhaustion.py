"""A search by census: every class, or a random sample where there are too many."""

from functools import partial

from oig.census.hunt import Hunt, Run, SearchPart
from oig.census.request import Request
from oig.census.results import Search
from oig.census.sources import Tally
from oig.census.verdicts import verdict_of
from oig.census.visit import visit
from oig.measures.batch import Batch
from oig_solvers.support.deadline import Deadline, within


def by_census(hunt: Hunt, request: Request, run: Run) -> Search:
    """Raises `Unfinished` at the deadline, since a part of a census proves nothing."""
    census = request.census()
    examine = partial(_examine, hunt, run.deadline)
    job = run.job(request.job())
    parts = visit(census, examine, SearchPart, job, run.checkpoint, run.scheduler)
    passed = Tally.total(part.passed for part in parts)
    failures = sum(part.failures for part in parts)
    outcome = Search(
        classes=passed.classes,
        labelled=passed.labelled,
        verdict=None if hunt.claim is None else verdict_of(failures, census.is_exhaustive),
        failures=failures,
        coverage=census.coverage(Tally.total(part.visited for part in parts)),
        exhaustive=census.is_exhaustive,
    )
    return hunt.with_examples(outcome, (find for part in parts for find in part.finds))


def _examine(hunt: Hunt, deadline: Deadline, batch: Batch) -> SearchPart:
    deadline.check()
    with within(deadline):
        return hunt.examine(batch)
