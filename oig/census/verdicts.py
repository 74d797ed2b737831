"""What a visit to classes can say of a claim."""

from typing import Literal

Verdict = Literal["holds", "fails", "unrefuted"]


def verdict_of(failures: int, exhaustive: bool) -> Verdict:
    """Only a proof holds. A sample or a simulation that finds nothing leaves a claim unrefuted."""
    if failures:
        return "fails"
    return "holds" if exhaustive else "unrefuted"
