"""Every guess about what a table means.

A rule is a function that looks at cells, changes nothing and raises nothing. It answers `YES`,
`NO` or `AMBIGUOUS`, and its docstring states it. Where a wrong guess would change a result, the
answer is `AMBIGUOUS`, and the reader then refuses the file and names the option that settles it.
A rule whose name starts with `find_` answers *which* in place of *whether*, or gives None.

| module | its questions |
| --- | --- |
| `layout` | What is a comment, a separator, a title? |
| `names` | Are two spellings one name? |
| `headers` | Does a class's first row hold names? |
| `columns` | What is a column of a class for? |
| `labels` | Is a cell a label, a word or a slip? |
| `points` | Which columns are coordinates, labels or weights? |
| `edges` | Which columns are the ends of edges? |
| `frames` | What does a Series mean? |

`cells` holds the tests of a few cells that they share.
"""

from enum import Enum
from typing import Final, NoReturn


class Answer(Enum):
    YES = "yes"
    NO = "no"
    AMBIGUOUS = "ambiguous"

    def __bool__(self) -> NoReturn:
        raise TypeError("an answer has three values; compare it with YES, NO or AMBIGUOUS")


YES: Final = Answer.YES
NO: Final = Answer.NO
AMBIGUOUS: Final = Answer.AMBIGUOUS


def yes_if(condition: bool) -> Answer:
    return YES if condition else NO


def ambiguous_if(condition: bool) -> Answer:
    return AMBIGUOUS if condition else NO
