"""The names of vertices, made on demand, so that there may be more than could be listed."""

import math
from abc import abstractmethod
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, overload

from oig_solvers.support.errors import InputError

Names = Sequence[Hashable]
Word = tuple[Any, ...]
"""A label in each slot."""


VERTICES = ("vertex", "vertices")


def nouns_for(names: Names | None) -> tuple[str, str]:
    """What to call one of these vertices, and several."""
    return names.nouns if isinstance(names, Words) else VERTICES


def number_of(names: Names, name: object) -> int:
    """The vertex of that name."""
    try:
        return names.index(name)
    except InputError:
        raise
    except ValueError:
        raise InputError(f"{name!r} is no vertex") from None


def read_word(word: object, labels: Names, slots: int) -> list[int]:
    """Each label's index. A label may come as its text, so "011" is (0, 1, 1)."""
    given = list(word) if isinstance(word, Iterable) else []
    if len(given) != slots:
        raise InputError(f"a labelling has one label for each of the {slots:,} slots")
    codes: dict[object, int] = {str(label): code for code, label in enumerate(labels)}
    codes |= {label: code for code, label in enumerate(labels)}
    for label in given:
        if not isinstance(label, Hashable) or label not in codes:
            raise InputError(f"{label!r} is no label")
    return [codes[label] for label in given]


class Words(Sequence[Word]):
    """Numbered words. Python's `len` stops at 2^63, and `size` does not."""

    nouns = VERTICES  # for one of them, and for several

    @property
    @abstractmethod
    def size(self) -> int: ...

    @abstractmethod
    def word(self, number: int) -> Word: ...

    @abstractmethod
    def number(self, word: object) -> int:
        """Raises `InputError` if the word is none of these."""

    def __len__(self) -> int:
        return self.size

    def __bool__(self) -> bool:
        return True

    def __iter__(self) -> Iterator[Word]:
        return map(self.word, range(self.size))

    def __contains__(self, word: object) -> bool:
        try:
            self.number(word)
        except InputError:
            return False
        return True

    def index(self, value: object, start: int = 0, stop: int | None = None) -> int:
        return self.number(value)

    @overload
    def __getitem__(self, index: int) -> Word: ...
    @overload
    def __getitem__(self, index: slice) -> list[Word]: ...
    def __getitem__(self, index: int | slice) -> Word | list[Word]:
        chosen = range(self.size)[index]
        if isinstance(chosen, range):
            return [self.word(number) for number in chosen]
        return self.word(chosen)


class Product(Words):
    """All words with one of its own labels in each slot, in lexicographic order."""

    def __init__(self, labels: Names, factors: Sequence[Sequence[int]]) -> None:
        self.labels = labels
        self.factors = factors  # for each slot, the indices of its labels

    @cached_property
    def size(self) -> int:
        return math.prod(map(len, self.factors))

    def word(self, number: int) -> Word:
        backwards = []
        for factor in reversed(self.factors):
            number, digit = divmod(number, len(factor))
            backwards.append(self.labels[factor[digit]])
        return tuple(reversed(backwards))

    def number(self, word: object) -> int:
        number = 0
        codes = read_word(word, self.labels, len(self.factors))
        for code, factor in zip(codes, self.factors, strict=True):
            if code not in factor:
                raise InputError("the labelling is outside the product")
            number = number * len(factor) + factor.index(code)
        return number
