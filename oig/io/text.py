"""Reading a file's bytes, text or JSON."""

import json
import os
import sys
from pathlib import Path
from typing import Any

from oig_solvers.support.errors import InputError, LimitError
from oig_solvers.support.limits import require_memory

Source = str | os.PathLike[str]
"""A path, or `-` for standard input."""

TEXT_GROWTH = 16  # bytes of memory for a byte of text, once it is split into cells


def name_of(source: Source) -> str:
    return "standard input" if source == "-" else str(source)


def read_bytes(source: Source, growth: int = 1) -> bytes:
    """A file, or standard input for `-`. Once parsed, it takes `growth` times its size."""
    if source == "-":
        return sys.stdin.buffer.read()
    try:
        require_memory(growth * Path(source).stat().st_size, f"reading {source}")
        return Path(source).read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {source}: {error.strerror}") from None


def read_text(source: Source) -> str:
    return decode(read_bytes(source, TEXT_GROWTH), name_of(source))


def decode(content: bytes, name: str) -> str:
    """UTF-8, less a byte order mark."""
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{name} is not UTF-8 text; save it as UTF-8") from None


def parse_json(text: str, name: str) -> Any:
    """Decimals stay strings, so that they stay exact."""
    try:
        return json.loads(text, parse_float=str)
    except RecursionError:
        raise LimitError(f"{name} is nested too deeply") from None
    except ValueError as error:
        raise InputError(f"{name} is not valid JSON: {error}") from None


def require_format(document: object, form: str, version: int, name: str) -> None:
    """Refuse stored data of another kind, or from a later release."""
    if not isinstance(document, dict) or document.get("format") != form:
        raise InputError(f"{name} is not an {form} file")
    stored = document.get("version")
    if type(stored) is not int or not 1 <= stored <= version:
        raise InputError(f"{name} has format version {stored!r}; upgrade oig")
