"""What `oig verify` and `oig search` share."""

from collections.abc import Iterable
from contextlib import AbstractContextManager

import click

from oig.cli.common import tidily, together
from oig.cli.options import LONG_RUN, SEED

CENSUS = together(
    click.option(
        "--within",
        metavar="FAMILY",
        help="Only ample, vc1 or size:S (at most S rows), on up to 6 binary points.",
    ),
    click.option(
        "--samples",
        type=click.IntRange(1),
        help="Random classes, where three or more labels give too many (200).",
    ),
    SEED,
    LONG_RUN,
)


def attributes(result: object, keys: Iterable[str]) -> dict[str, object]:
    return {key: getattr(result, key) for key in keys}


def resumable(checkpoint: str | None) -> AbstractContextManager[None]:
    if checkpoint:
        return tidily("; the same command resumes")
    return tidily("; --checkpoint FILE would let it resume")
