"""An order of a table's columns in which like ones are neighbours, so that its diagram is narrow.

Two columns are as far apart as there are pairs of rows that one separates and the other does not.
That distance is blind to the names of the labels, so a column and its complement are at 0.
"""

import math

import numpy as np

from oig_solvers.support.arrays import INT64, Integers, Words
from oig_solvers.support.progress import track
from oig_solvers.support.rows import flag_words

_MOST_WORK = 1 << 35  # pairs of words compared, which takes about half a minute
_MOST_CELLS = 1 << 33  # of the table, times its labels
_PAIR_WORK = 32  # what two columns cost besides their words


def tree_order(table: Integers) -> list[int]:
    """The columns along a minimum spanning tree, from a far end. The rows should be distinct.

    Equal columns stay together. Constant ones come first: being close to both ends of a chain, they
    would close it into a ring. A table too large to compare its columns keeps its own order.
    """
    rows, width = table.shape
    labels = range(int(table.min()), int(table.max()) + 1)
    if width * len(labels) * rows > _MOST_CELLS:
        return list(range(width))
    columns = np.ascontiguousarray(table.T)
    planes = np.stack([flag_words(columns == label) for label in labels], axis=1)
    is_constant = (columns == columns[:, :1]).all(axis=1)

    by_partition: dict[bytes, list[int]] = {}
    for j in np.flatnonzero(~is_constant).tolist():
        partition = b"".join(sorted(plane.tobytes() for plane in planes[j]))
        by_partition.setdefault(partition, []).append(j)
    groups = list(by_partition.values())
    distinct = planes[[group[0] for group in groups]]
    work_a_pair = (len(labels) - 1) ** 2 * distinct.shape[2] + _PAIR_WORK
    if len(groups) > 2 and math.comb(len(groups), 2) * work_a_pair <= _MOST_WORK:
        groups = [groups[g] for g in _walk(_spanning_tree(distinct))]
    constant: list[int] = np.flatnonzero(is_constant).tolist()
    return constant + [j for group in groups for j in group]


def _spanning_tree(planes: Words) -> list[list[int]]:
    """Each column's neighbours in a minimum spanning tree, by Prim's algorithm.

    planes : (columns, labels, words), the rows that have each label
    """
    count = len(planes)
    # From here on the columns are the last axis, along which sums and minima are quick.
    sizes = np.bitwise_count(planes).sum(axis=2, dtype=np.int64).T.copy()
    planes = planes[:, :-1].transpose(1, 2, 0).copy()  # the last label's rows follow from the rest
    column = np.arange(count)
    distance = np.full(count, INT64)  # from the tree so far
    nearest = np.zeros(count, np.int64)  # in it

    # The columns outside the tree are kept in front, and the newest inside it just behind them.
    neighbours: list[list[int]] = [[] for _ in range(count)]
    for outside in track(range(count - 1, 0, -1), "ordering the points", count - 1):
        from_newest = _from_the_last(planes[..., : outside + 1], sizes[..., : outside + 1])[:-1]
        is_closer = from_newest < distance[:outside]
        distance[:outside][is_closer] = from_newest[is_closer]
        nearest[:outside][is_closer] = column[outside]
        closest = int(distance[:outside].argmin())
        neighbours[column[closest]].append(int(nearest[closest]))
        neighbours[nearest[closest]].append(int(column[closest]))
        if closest != outside - 1:
            for array in (planes, sizes, column, distance, nearest):
                array[..., [closest, outside - 1]] = array[..., [outside - 1, closest]]
    return neighbours


def _from_the_last(planes: Words, sizes: Integers) -> Integers:
    """Each column's distance from the last, by how many rows have each pair of their labels.

    planes : (labels - 1, words, columns)
    sizes : (labels, columns)
    """
    labels, columns = sizes.shape
    both = np.empty((labels, labels, columns), np.int64)  # [the last's label, the other's, column]
    for label, plane in enumerate(planes[..., -1:]):
        both[label, :-1] = np.bitwise_count(planes & plane).sum(axis=1, dtype=np.uint32)
        both[label, -1] = sizes[label, -1] - both[label, :-1].sum(axis=0)
    both[-1] = sizes - both[:-1].sum(axis=0)
    together_in_both = np.square(both).sum(axis=(0, 1))
    together_in_one = np.square(sizes).sum(axis=0)
    return np.asarray(together_in_one + together_in_one[-1] - 2 * together_in_both)


def _walk(neighbours: list[list[int]]) -> list[int]:
    """Depth first from a far end, with the smaller branches first, so that few are left open."""
    far_end = _breadth_first(neighbours, 0)[0][-1]
    outwards, children = _breadth_first(neighbours, far_end)
    size = [1] * len(neighbours)
    for node in reversed(outwards):
        size[node] += sum(size[child] for child in children[node])

    order = []
    todo = [far_end]
    while todo:
        node = todo.pop()
        order.append(node)
        todo += sorted(children[node], key=size.__getitem__, reverse=True)
    return order


def _breadth_first(neighbours: list[list[int]], root: int) -> tuple[list[int], list[list[int]]]:
    """A tree's nodes by their depth under this root, and the children of each."""
    outwards = [root]
    children = [list(each) for each in neighbours]
    for node in outwards:
        for child in children[node]:
            children[child].remove(node)
            outwards.append(child)
    return outwards, children
