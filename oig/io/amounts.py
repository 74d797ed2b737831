"""Weights in bulk: each is the number that `exact` reads, and all become multiples of one unit.

Plain decimals and floats are converted together. Any other is left to `exact`, once for each value.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oig.exact import as_number
from oig.io.records import Amounts
from oig_solvers.support.arrays import Flags, Floats, Integers, magnitude, offsets, widen
from oig_solvers.support.errors import InputError
from oig_solvers.support.jit import inline, kernel
from oig_solvers.support.limits import require_memory

Blame = Callable[[int, str], InputError]
"""From a weight's place and a cause to the error, which says where that weight stands."""

Bytes = NDArray[np.uint8]

_OTHER, _DECIMAL, _FLOAT_IN_FULL = range(3)  # how a word is spelt
_FULL_PLACES = 16  # after the point, from which on `exact` takes 1.0…e+00 for a float
_FULL_MANTISSA = 10**17  # from here on, one more digit may not fit in 64 bits
_LONGEST_WORD = 64  # characters that the kernel looks at
_EXPONENT_DIGITS = 3
_ZERO, _POINT, _PLUS, _MINUS = b"0.+-"
_EXPONENT_MARKS = tuple(b"eEdD")  # Fortran has the d
_SHORT_DECIMALS = 10**6  # a short ratio whose denominator divides this is a float's own decimal
_COPIES = 16  # of each weight that solving takes
_SHOWN = 30  # characters of a bad weight


class _Decimals(NamedTuple):
    """Each word of the kind `_DECIMAL` is its mantissa times ten to its exponent."""

    kinds: Integers
    mantissas: Integers
    exponents: Integers


def of_values(values: Sequence[object] | NDArray[np.generic], blame: Blame) -> Amounts:
    """From Python's or numpy's numbers, or from text."""
    if not isinstance(values, np.ndarray) or values.dtype.kind not in "biuf":
        listed = values.tolist() if isinstance(values, np.ndarray) else values
        return _of_objects(listed, blame)
    is_good = np.isfinite(values) & np.greater_equal(values, 0)
    if not is_good.all():
        place = int(is_good.argmin())
        raise blame(place, _not_a_weight(values[place]))
    if values.dtype.kind == "f":
        return _of_floats(np.asarray(values), blame)
    wholes: Integers = np.asarray(values)
    return Amounts(widen(wholes, magnitude(wholes)))


def of_words(content: bytes, starts: Integers, stops: Integers, blame: Blame) -> Amounts:
    """From the words `content[starts[i] : stops[i]]`."""
    found = _scanned(content, starts, stops)
    others, decimals, floats = (
        np.flatnonzero(found.kinds == kind) for kind in (_OTHER, _DECIMAL, _FLOAT_IN_FULL)
    )

    def words(places: Integers) -> list[bytes]:
        spans = zip(starts[places].tolist(), stops[places].tolist(), strict=True)
        return [content[start:stop] for start, stop in spans]

    texts = [word.decode(errors="replace") for word in words(others)]
    rounded = np.array(list(map(float, words(floats))))
    return joined(
        [
            _one_by_one(texts, _among(others, blame)),
            _of_decimals(found.mantissas[decimals], found.exponents[decimals]),
            _of_floats(rounded, _among(floats, blame)),
        ],
        [others, decimals, floats],
    )


def of_padded(words: NDArray[np.bytes_], blame: Blame) -> Amounts:
    """From an array of words."""
    return of_words(*_laid_out(words), blame)


def ones(count: int) -> Amounts:
    return Amounts(np.ones(count, np.int64))


def joined(parts: Sequence[Amounts], places: Sequence[Integers] | None = None) -> Amounts:
    """The parts over one unit: one after another, or each at its `places`."""
    unit = _common_unit({part.unit for part in parts if len(part.values)}, 1)
    count = sum(len(part.values) for part in parts)
    scaled: list[Integers] = [np.zeros(0, np.int64)]
    for values, own_unit in parts:
        factor = int(own_unit / unit)
        if len(values):
            _require_room(count, factor)
            scaled.append(values if factor == 1 else _times(values, factor))
    values = np.concatenate(scaled)
    if places is not None:
        values[np.concatenate(places)] = values.copy()
    return Amounts(values, unit)


def _times(values: Integers, factor: int) -> Integers:
    return widen(values, max(magnitude(values), 1) * factor) * factor


def _among(places: Integers, blame: Blame) -> Blame:
    return lambda place, cause: blame(int(places[place]), cause)


def _not_a_weight(value: object) -> str:
    if isinstance(value, str) and not value.strip():
        return "the weight is missing"
    return f"a weight is a finite number from 0, not {str(value)[:_SHOWN]!r}"


def _require_room(count: int, largest: int) -> None:
    size = _COPIES * count * largest.bit_length() // 8
    require_memory(size, "writing these weights over one denominator")


def _common_unit(numbers: Iterable[Fraction], count: int) -> Fraction:
    """One over the least common denominator, if `count` weights fit in memory with it."""
    common = 1
    checked_bits = 64
    for denominator in {number.denominator for number in numbers}:
        common = math.lcm(common, denominator)
        if common.bit_length() > checked_bits:
            _require_room(count, common)
            checked_bits *= 2
    return Fraction(1, common)


def _of_objects(values: Sequence[object], blame: Blame) -> Amounts:
    """Each type apart, since numpy would round a large integer that stands among floats."""
    kinds = list(map(type, values))
    parts = []
    places = []
    for kind in dict.fromkeys(kinds):
        chosen = [place for place, other in enumerate(kinds) if other is kind]
        places.append(np.array(chosen))
        alike = [values[place] for place in chosen]
        parts.append(_of_one_type(alike, _among(places[-1], blame)))
    return joined(parts, places or None)


def _of_one_type(values: Sequence[object], blame: Blame) -> Amounts:
    first = values[0]
    if isinstance(first, str):
        words = [str(value).encode(errors="replace") for value in values]
        borders = offsets(np.array(list(map(len, words))))
        return of_words(b"".join(words), borders[:-1], borders[1:], blame)
    if type(first) in (int, float) or isinstance(first, np.integer | np.floating):
        with suppress(OverflowError):  # an integer past 64 bits
            return of_values(np.array(values, type(first)), blame)
    return _one_by_one(values, blame)


def _one_by_one(values: Sequence[object], blame: Blame) -> Amounts:
    numbers = []
    for place, value in enumerate(values):
        number = as_number(value)
        if number is None or number < 0 or (isinstance(value, str) and value == "+"):
            raise blame(place, _not_a_weight(value))
        numbers.append(number)
    unit = _common_unit(numbers, len(numbers))
    wholes = [number.numerator * (unit.denominator // number.denominator) for number in numbers]
    return Amounts(widen(np.array(wholes, object), max(wholes, default=0)), unit)


def _of_decimals(mantissas: Integers, exponents: Integers) -> Amounts:
    lowest = int(exponents.min(initial=0))
    powers = [10**shift for shift in range(int(exponents.max(initial=0)) - lowest + 1)]
    _require_room(len(mantissas), powers[-1])
    shifts = exponents - lowest
    largest = np.zeros(len(powers), np.int64)  # mantissa, for each shift
    np.maximum.at(largest, shifts, mantissas)
    most = max(max(int(top), 1) * power for top, power in zip(largest, powers, strict=True))
    factors = widen(np.array(powers, object), most)[shifts]
    return Amounts(widen(mantissas, most) * factors, Fraction(10) ** lowest)


def _of_floats(values: Floats, blame: Blame) -> Amounts:
    """They are finite, and not negative."""
    if not len(values):
        return ones(0)
    distinct, firsts, inverse = np.unique(values, return_index=True, return_inverse=True)
    is_doubtful = _may_be_ratios(distinct)
    doubtful = np.flatnonzero(is_doubtful)
    plain = np.flatnonzero(~is_doubtful)
    # Python writes the shortest decimal sooner than numpy does, but only for its own floats.
    numbers = distinct[plain].tolist() if values.dtype == float else distinct[plain]
    found = _scanned(*_laid_out(np.array(list(map(str, numbers)), np.bytes_)))
    parts = [
        _one_by_one(list(distinct[doubtful]), _among(firsts[doubtful], blame)),
        _of_decimals(found.mantissas, found.exponents),
    ]
    return joined(parts, [doubtful, plain]).at(inverse)


def _may_be_ratios(values: Floats) -> Flags:
    """False where `exact.meant_by` is sure to give the shortest decimal.

    Any other number that it gives is a short ratio that rounds to the float, and is therefore a
    convergent p/q of the float's continued fraction.
    """
    if values.itemsize > np.dtype(float).itemsize:  # too many digits for the kernel
        return np.ones(len(values), bool)
    limit = 10.0 ** (np.finfo(values.dtype).precision // 2 + 2)  # on pq, for a short ratio
    may_be: Flags = values == 0  # which may have a minus sign
    places = np.flatnonzero((values > 1 / np.float64(limit)) & (values < np.float64(limit)))
    rest = values[places].astype(float)
    p, old_q = np.ones((2, len(places)))
    q, old_p = np.zeros((2, len(places)))
    while len(places):
        term = np.floor(rest)
        p, old_p = term * p + old_p, p
        q, old_q = term * q + old_q, q
        is_short = p * q < limit
        is_met = is_short & ((p / q).astype(values.dtype) == values[places])
        met = places[is_met]
        may_be[met] = (_SHORT_DECIMALS % q[is_met] > 0) | (values.dtype != float)
        goes_on = is_short & ~is_met & (rest > term)
        rest = 1 / (rest - term)[goes_on]
        places, p, q, old_p, old_q = (each[goes_on] for each in (places, p, q, old_p, old_q))
    return may_be


def _laid_out(words: NDArray[np.bytes_]) -> tuple[bytes, Integers, Integers]:
    """Their bytes, and where each starts and stops in them."""
    starts = np.arange(len(words)) * words.itemsize
    return words.tobytes(), starts, starts + np.strings.str_len(words)


def _scanned(content: bytes, starts: Integers, stops: Integers) -> _Decimals:
    count = len(starts)
    found = _Decimals(
        np.zeros(count, np.int8), np.zeros(count, np.int64), np.zeros(count, np.int16)
    )
    _scan(np.frombuffer(content, np.uint8), starts, stops, found)
    return found


@kernel
def _scan(text: Bytes, starts: Integers, stops: Integers, found: _Decimals) -> None:
    """Fill `found`, which comes as zeros. A float in full also gets its digits, if they fit."""
    for word in range(len(starts)):
        start = int(starts[word])
        stop = int(stops[word])
        if stop - start > _LONGEST_WORD:
            continue
        point, mantissa = _digits(text, start, stop, 0)
        end = point
        if point < stop and text[point] == _POINT:
            end, mantissa = _digits(text, point + 1, stop, mantissa)
        places = max(end - point - 1, 0)
        is_valid, exponent = _exponent(text, end, stop)
        if not is_valid or (point == start and places == 0):
            continue
        found.mantissas[word] = mantissa
        found.exponents[word] = exponent - places
        if places >= _FULL_PLACES and _ends_as_savetxt(text, end, stop):
            found.kinds[word] = _FLOAT_IN_FULL
        elif mantissa >= 0:
            found.kinds[word] = _DECIMAL


@inline
def _digits(text: Bytes, at: int, stop: int, number: int) -> tuple[int, int]:
    """Where the digits from `at` end, and `number` with them appended; -1 if that is too long."""
    while at < stop and _ZERO <= text[at] <= _ZERO + 9:
        fits = 0 <= number < _FULL_MANTISSA
        number = 10 * number + int(text[at]) - _ZERO if fits else -1
        at += 1
    return at, number


@inline
def _exponent(text: Bytes, at: int, stop: int) -> tuple[bool, int]:
    """Whether the rest of a word is an exponent or nothing, and its value."""
    if at == stop:
        return True, 0
    if at + 1 == stop or text[at] not in _EXPONENT_MARKS:
        return False, 0
    is_negative = text[at + 1] == _MINUS
    first = at + 2 if is_negative or text[at + 1] == _PLUS else at + 1
    end, size = _digits(text, first, stop, 0)
    return end == stop and 0 < end - first <= _EXPONENT_DIGITS, -size if is_negative else size


@inline
def _ends_as_savetxt(text: Bytes, at: int, stop: int) -> bool:
    """Whether the valid exponent from `at` is an e, a sign and two digits."""
    if stop - at != len("e+00"):
        return False
    return text[at] in _EXPONENT_MARKS[:2] and text[at + 1] in (_PLUS, _MINUS)
