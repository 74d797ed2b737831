"""The Littlestone dimension."""

from oig.classes.hypotheses import HypothesisClass
from oig.measures.batch import Batch
from oig.measures.columns import Column, integers
from oig.measures.declaration import Role, Witness, built_in
from oig.measures.dimensions import Split

_Tree = tuple[Split, "_Tree", "_Tree"] | None


def _named(hypotheses: HypothesisClass, tree: _Tree) -> dict[str, object] | None:
    """A node is a point, and for each of two labels the tree that follows it."""
    if tree is None:
        return None
    split, left, right = tree
    assert split.right is not None  # these splits are between two labels
    then = {
        str(hypotheses.labels[split.left]): _named(hypotheses, left),
        str(hypotheses.labels[split.right]): _named(hypotheses, right),
    }
    return {"point": hypotheses.points[split.point], "then": then}


def _shattered_tree(batch: Batch) -> Witness:
    hypotheses = batch.universe.hypotheses
    every_row = (1 << len(hypotheses)) - 1
    depth = batch.once(littlestone).at(0)
    root = _named(hypotheses, batch.universe.splits.tree(every_row, depth))
    if root is None:
        return Witness(None, "by the empty tree")
    return Witness(root, f"by a tree from {root['point']}", is_abridged=True)


@built_in(
    Role.DIMENSION,
    invariant=True,
    title="Littlestone",
    witness=_shattered_tree,
    place=5,
    is_basic=True,
)
def littlestone(batch: Batch) -> Column[int]:
    """The depth of the deepest complete tree of points, each of whose paths some row follows."""
    return integers(batch.universe.splits.littlestone(batch.member))
