"""A class's dimensions with their witnesses, and a few other facts about it."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any

from oig.arguments import door
from oig.classes.hypotheses import HypothesisClass
from oig.classes.task import SampleLike, read_sample
from oig.labels import word
from oig.markup import Tabular
from oig.measures.batch import Batch, Inapplicable
from oig.measures.dimensions import Split, Splits, pseudo_cube
from oig.measures.quantities import integers
from oig_solvers.support.errors import LimitError


@dataclass(frozen=True, repr=False)
class Info(Tabular):
    """What is None has its reason in `missing`."""

    dimensions: dict[str, int | None]
    witnesses: dict[str, Any]
    rademacher: Fraction | None
    maximum: bool | None
    ample: bool | None
    missing: dict[str, str]

    def records(self) -> list[dict[str, object]]:
        return [
            {"dimension": name, "value": value, "witness": self.witnesses[name]}
            for name, value in self.dimensions.items()
        ]

    def __repr__(self) -> str:
        return f"<Info: {', '.join(f'{name} {value}' for name, value in self.dimensions.items())}>"


@door
def info(hypotheses: HypothesisClass, sample: SampleLike = None) -> Info:
    """The VC, Natarajan, DS, graph and Littlestone dimensions of a class on a sample, and more.

    >>> import oig
    >>> oig.info(oig.load("hexagon"))
    <Info: vc None, natarajan 1, ds 2, graph 2, littlestone 2>
    """
    batch = Batch.of(hypotheses, read_sample(hypotheses, sample))
    shown, splits, missing = batch.universe.hypotheses, batch.universe.splits, dict[str, str]()
    labels = [str(label) for label in shown.labels]

    def attempt(name: str, compute: Callable[[], Any]) -> Any:
        try:
            return None if name in missing else compute()
        except (Inapplicable, LimitError) as error:
            missing[name] = str(error)
            return None

    def shattered(among: Splits, sides: int) -> tuple[int, Any]:
        (size,), (chosen,) = among.largest(batch.member)
        found = [among.splits[s] for s in chosen[:size]]
        return int(size), {
            "points": [shown.points[split.point] for split in found],
            "labels": [
                [labels[y] for y in (split.left, split.right)[:sides] if y is not None]
                for split in found
            ],
        }

    def peeled() -> tuple[int, Any]:
        points, rows = pseudo_cube(shown.table)
        return len(points), {
            "points": [shown.points[x] for x in points],
            "rows": [*map(word, shown.named(rows).tolist())],
        }

    def tree(node: tuple[Split, Any, Any] | None) -> Any:
        if node is None:
            return None
        (x, a, b), left, right = node
        return {
            "point": shown.points[x],
            "then": {labels[a]: tree(left), labels[b or 0]: tree(right)},
        }

    def deepest() -> tuple[int, Any]:
        (depth,) = splits.littlestone(batch.member)
        return depth, tree(splits.tree((1 << len(shown)) - 1, depth))

    found = {"vc": None, "natarajan": attempt("natarajan", lambda: shattered(splits, 2))}
    if len(labels) == 2:  # all four are then the same
        found = dict.fromkeys(("vc", "natarajan", "ds", "graph"), found["natarajan"])
        missing |= dict.fromkeys(found, missing["natarajan"]) if missing else {}
    else:
        missing["vc"] = "it needs two labels"
        found["ds"] = attempt("ds", peeled)
        found["graph"] = attempt(
            "graph", lambda: shattered(Splits(shown.table, against_rest=True), 1)
        )
    found["littlestone"] = attempt("littlestone", deepest)
    if known := found["vc"]:
        batch.once("vc", lambda _: integers([known[0]]))
    elif len(labels) == 2:  # the same search would stop again
        missing["maximum"] = "it needs the VC dimension"
    columns = (
        attempt(name, partial(batch.__getitem__, name))
        for name in ("rademacher", "maximum", "ample")
    )
    rademacher, maximum, ample = (column and column.values[0] for column in columns)
    dimensions = {name: pair and pair[0] for name, pair in found.items()}
    witnesses = {name: pair and pair[1] for name, pair in found.items()}
    return Info(dimensions, witnesses, rademacher, maximum, ample, missing)
