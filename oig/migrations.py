"""Checkpoints of earlier format versions, brought up to the present one."""

import re
from collections.abc import Callable
from typing import Any

Document = dict[str, Any]

# Version 1 took `and` and `or` for truth values even inside arithmetic, and got some powers wrong.
_MISREAD = re.compile(r"\^|\*\*|\(.*\b(and|or)\b", re.DOTALL)
_MISREAD_AS_A_VALUE = re.compile(r"\b(and|or)\b")


def _checkpoint_from_1(document: Document) -> None:
    """Version 2 tells a sample from a proof, and keeps no result of a misread expression."""
    job = document["job"]
    if job[0] == "verify":
        for shard in document["shards"].values():
            for part in shard["found"].values():
                _mark_samples(part)
    elif job[0] == "search":
        where, claim, maximize = (question or "" for question in job[1])
        is_misread = any(_MISREAD.search(text) for text in (where, claim, maximize))
        if is_misread or _MISREAD_AS_A_VALUE.search(maximize):
            document["shards"] = {}


def _mark_samples(part: Document) -> None:
    is_simulated = any("simulated" in method for method in part["methods"])
    part["sampled"] = is_simulated or any("sampled" in method for method in part["methods"])
    for _, check in part["checks"].values():
        check["fails"] = not check["holds"]
        check["holds"] = check["holds"] and not is_simulated


CHECKPOINT_STEPS: dict[int, Callable[[Document], None]] = {1: _checkpoint_from_1}
"""For each old version, what changes a checkpoint into one of the next."""
