"""The options that name a distribution over a class's examples."""

import click

from oig.classes.task import Task
from oig.cli.common import together
from oig.cli.options import refuse
from oig.pac.distributions import Distribution
from oig.pac.experiment import default_noise

DISTRIBUTION = together(
    click.option("--data", metavar="FILE", help="The distribution: rows of point,label[,weight]."),
    click.option(
        "--target", help="Without --data: a hypothesis's labels, first, middle or last (middle)."
    ),
    click.option("--noise", metavar="P", help="Without --data: label noise (0.1 if agnostic)."),
)


def read_distribution(
    task: Task, data: str | None, target: str | None, noise: str | None
) -> tuple[Distribution, str]:
    """What `DISTRIBUTION` names, and words that echo it."""
    if data:
        refuse("--data gives the whole distribution", "target", "noise")
        distribution = Distribution.read(task.hypotheses, data)
        return distribution, "; ".join([data, *distribution.notes])
    target = target or "middle"
    noise = noise or str(default_noise(task.agnostic))
    distribution = Distribution.uniform(task.hypotheses, target, noise)
    return distribution, f"uniform points, the {target} hypothesis, noise {noise}"
