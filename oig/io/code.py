"""A function from a user's Python file, which is the only input that is ever run."""

import sys
from pathlib import Path
from typing import Any

from oig_solvers.support.errors import InputError


def load_function(reference: str) -> Any:
    """Run a user's `file.py`, as Python would, and take the `name` after the colon."""
    import runpy

    path, _, name = reference.rpartition(":")
    folder = str(Path(path).resolve().parent)
    if folder not in sys.path:
        sys.path.append(folder)  # for the modules beside it
    try:
        names = runpy.run_path(path)
    except Exception as error:
        raise InputError(f"cannot run {path}: {type(error).__name__}: {error}") from error
    if name not in names:
        raise InputError(f"{path} does not define {name!r}")
    return names[name]
