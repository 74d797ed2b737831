"""A choice among the optimal integral orientations: towards the vertices of high degree.

A learner errs wherever an edge points away from the truth. A vertex of high degree can be asked
about many points, and a mistake that each sample allows it may then be made at all of them.
"""

from itertools import pairwise

import numpy as np

from oig_solvers.model.evidence import Listed, Orientation
from oig_solvers.model.hypergraph import Hypergraph


def centred(graph: Hypergraph, orientation: Orientation[Listed]) -> Orientation[Listed]:
    """Turn each edge to its members of highest degree, where that raises no load past the largest.

    Of equal degrees the earlier vertex wins. One pass over the edges does it, in their own order.
    """
    whole = orientation.denominator
    loads = (orientation.loads() // whole).tolist()
    largest = max(loads)
    is_head = (orientation.shares > 0).tolist()
    members = graph.members.tolist()
    # Each edge's places, the most wanted head first.
    ranked = np.lexsort((graph.members, -graph.degrees[graph.members], graph.edge_of)).tolist()

    for first, last in pairwise(graph.option_starts.tolist()):
        # A head that already has the largest load cannot pay for one more edge.
        free = [p for p in ranked[first:last] if not is_head[p] or loads[members[p]] < largest]
        heads = sum(is_head[place] for place in free)
        for rank, place in enumerate(free):
            becomes_head = rank < heads
            loads[members[place]] += is_head[place] - becomes_head
            is_head[place] = becomes_head
    return Orientation(graph, np.array(is_head, np.int64))
