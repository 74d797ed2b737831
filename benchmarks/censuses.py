"""The censuses over three labels and of ample classes, against one min cut a class."""

import time

import numpy as np
from ortools.graph.python.max_flow import SimpleMaxFlow

import oig
from benchmarks.timing import duration, heading, row, times
from oig.census import grown, recounts
from oig.measures.densities import density

_PEER_CLASSES = 4000
_SOURCE = 0
_SINK = 1
_CASES = [
    ("3 labels on 3 points", grown.Multiclass(3, (0, 1, 2)), {"labels": (0, 1, 2)}),
    ("ample, on 6 points", grown.Ample(6), {"within": "ample"}),
]
_COUNTS = [(111_617, 2**27 - 1), (2_934_672, 130_364_654_565)]


def wider():
    yield "`search` with `--maximize density`, in processor time over all cores, once the kernels"
    yield "are loaded. That includes the enumeration and the second count. The peer is handed each"
    yield "class's density, and only calls one OR-Tools min cut a class, for about"
    yield f"{_PEER_CLASSES:,} of them. Its network has all possible rows, as for five points."
    yield "A stronger peer is also handed the class's own network and a greedy start.\n"
    yield heading("census", "classes", "time", "a class", "peer", "ratio", "stronger", "ratio")
    for (name, census, options), counts in zip(_CASES, _COUNTS, strict=True):
        problems = list(_problems(census, counts[0] // _PEER_CLASSES))
        oig.search(5, within="ample")  # loads the second count's kernel
        for remembered in (grown._trunk, grown._recount, recounts.listed, recounts.burnside):
            remembered.cache_clear()
        start = time.process_time()
        found = oig.search(census.points, maximize="density", **options)
        seconds = time.process_time() - start
        assert (found.classes, found.labelled) == counts
        each = seconds / found.classes
        cells = [name, f"{found.classes:,}", duration(seconds), f"{each * 1e6:.1f} µs"]
        for build in (_network_of_all_rows, _own_network):
            peer = _min_cut_seconds([build(*problem) for problem in problems])
            cells += [f"{peer * 1e6:.1f} µs", times(peer / each)]
        yield row(*cells)


def _problems(census, step):
    """For every `step`th class: all possible edges, which rows it has, and its density."""
    for shard in range(census.shards):
        batch = census.batch(shard)
        batch = batch.select(np.arange(0, len(batch), step))
        graph = batch.universe.graph
        edges = [graph.members_of(e) for e in range(graph.edges)]
        densities = density(batch)
        for i, member in enumerate(batch.member.T.tolist()):
            yield edges, member, densities.at(i)


def _min_cut_seconds(networks):
    """The mean. Each cut also confirms that no subset is denser."""
    flows = []
    start = time.process_time()
    for tails, heads, capacities, _ in networks:
        solver = SimpleMaxFlow()
        solver.add_arcs_with_capacity(tails, heads, capacities)
        solver.solve(_SOURCE, _SINK)
        flows.append(solver.optimal_flow())
    seconds = time.process_time() - start
    assert flows == [excess for *_, excess in networks]
    return seconds / len(networks)


def _network_of_all_rows(edges, member, value):
    """Goldberg's, with a hub for each hyperedge. An arc of a missing row has no capacity."""
    nodes = range(_SINK + 1, _SINK + 1 + len(member))
    excess = {node: -2 * value.numerator if member[v] else 0 for v, node in enumerate(nodes)}
    arcs = []
    for hub, edge in enumerate(edges, nodes.stop):
        unit = value.denominator if sum(member[v] for v in edge) > 1 else 0
        if len(edge) == 2:
            first, second = (nodes[v] for v in edge)
            outgoing = [(first, second, unit), (second, first, unit)]
        else:
            outgoing = [(nodes[v], hub, 2 * unit if member[v] else 0) for v in edge]
            arcs.append((hub, _SINK, 2 * unit))
        for tail, _, capacity in outgoing:
            excess[tail] += capacity
        arcs += outgoing
    return _with_terminals(arcs, excess)


def _own_network(edges, member, value):
    """Each edge starts with one member as its head. The flow moves load to those below `value`."""
    node = {v: number for number, v in enumerate(np.flatnonzero(member).tolist(), _SINK + 1)}
    excess = dict.fromkeys(node.values(), -value.numerator)
    unit = value.denominator
    arcs = []
    hub = max(node.values())
    for edge in edges:
        ends = [node[v] for v in edge if v in node]
        if len(ends) < 2:
            continue
        head, *payers = sorted(ends, key=excess.get, reverse=True)
        if len(payers) > 1:
            hub += 1
            arcs.append((hub, head, unit))
            head = hub
        for payer in payers:
            excess[payer] += unit
            arcs.append((payer, head, unit))
    return _with_terminals(arcs, excess)


def _with_terminals(arcs, excess):
    """Tails, heads, capacities, and the flow that removes all excess."""
    arcs = [(_SOURCE, _SINK, 0), *arcs]
    arcs += [(_SOURCE, v, over) for v, over in excess.items() if over > 0]
    arcs += [(v, _SINK, -over) for v, over in excess.items() if over < 0]
    tails, heads, capacities = np.array(arcs).T.copy()
    total = sum(over for over in excess.values() if over > 0)
    return tails.astype(np.int32), heads.astype(np.int32), capacities, total
