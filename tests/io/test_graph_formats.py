"""Graph files, written by networkx, SciPy or the writers here, and read back by oig."""

import bz2
import gzip
import io
import itertools
import lzma
import random
import re
from collections import Counter
from fractions import Fraction
from xml.sax.saxutils import quoteattr

import networkx as nx
import numpy as np
import pytest
import scipy.io

import oig
from oig.graphs.plain import PlainGraph

AWKWARD = ["007", "7", "7.0", "0e12", "-1", "c", "p", "e", "NA", "%x", "*Edges", "é", "É", "名前"]
WITH_MARKS = ["#ai", "C#", "a b", " a", "a,", "[x]", "a&amp;b", "<b>", "it's", "a\\", "{}"]
PACKERS = {"": bytes, ".gz": gzip.compress, ".bz2": bz2.compress, ".xz": lzma.compress}
MARKET = "%%MatrixMarket matrix"


def shape(graph):
    """The names of a graph's vertices and of its edges' members, in no order."""
    if isinstance(graph, nx.Graph):
        names = list(graph)
        edges = graph.edges()
    else:
        problem = graph.hypergraph
        names = problem.names or range(problem.vertices)
        runs = itertools.pairwise(problem.option_starts)
        edges = [[names[v] for v in problem.members[a:b]] for a, b in runs]
    return Counter(map(str, names)), Counter(frozenset(map(str, edge)) for edge in edges)


def random_graph(rng, names):
    """On the first few of `names`, with its edges in any order and direction."""
    names = names[: rng.randint(1, 12)]
    chance = rng.choice([0, 0.2, 0.5, 1])
    pairs = [rng.sample(pair, 2) for pair in itertools.combinations(names, 2)]
    rng.shuffle(pairs)
    graph = nx.empty_graph(names, nx.DiGraph)
    graph.add_edges_from(pair for pair in pairs if rng.random() < chance)
    return graph


def spaced(rng, rows, comment):
    """Rows with any white space and line ends, and with comments after the first."""
    lines = []
    for row in rows:
        gaps = rng.choices([" ", "\t", "   "], k=len(row))
        lines.append("".join(f"{word}{gap}" for word, gap in zip(row, gaps, strict=True)).encode())
        if rng.random() < 0.1:
            lines.append(comment + b" caf\xe9 1 2")
    end = rng.choice([b"\n", b"\r\n", b"\r"])
    return end.join(lines) + end


def saved(write, *arguments, **options):
    """The bytes that a library's writer gives. It takes the file where None stands."""
    file = io.BytesIO()
    write(*(file if argument is None else argument for argument in arguments), **options)
    return file.getvalue()


def dimacs(graph, rng):
    weights = [("n", v, 5) for v in graph if rng.random() < 0.3]
    heading = ("p", rng.choice(["edge", "col"]), len(graph), graph.size())
    return b"c\n" + spaced(rng, [heading, *weights, *(("e", *e) for e in graph.edges)], b"c")


def dimacs_arcs(graph, rng):
    arcs = [("a", u, v, 9) for u, v in [*graph.edges, *graph.reverse().edges]]
    return spaced(rng, [("p sp", len(graph), len(arcs)), *arcs], b"c")


def pace(graph, rng):
    heading = ("p", rng.choice(["tw", "td", "ds"]), len(graph), graph.size())
    return spaced(rng, [heading, *graph.edges], b"c")


def konect(graph, rng):
    kind = rng.choice(["sym unweighted", "asym positive"])
    more = rng.choice([(), (0.5,), (1, 1700000000)])
    heading = f"% {kind}\n% {graph.size()} {len(graph)} {len(graph)}\n"
    return heading.encode() + spaced(rng, [(*edge, *more) for edge in graph.edges], b"%")


def metis(graph, rng):
    sizes, weights, edge_weights = rng.choices([0, 1], k=3)
    count = rng.randrange(3)
    rows = [(len(graph), graph.size(), f"{sizes}{weights}{edge_weights}", count)]
    for v in graph:
        row = [3] * (sizes + weights * max(count, 1))
        for u in nx.all_neighbors(graph, v):
            row += [u, 0.5] if edge_weights else [u]
        rows.append(row)
    return spaced(rng, rows, b"%")


def hmetis(graph, rng):
    form = rng.choice([0, 1, 10, 11])
    edges = [(2, *edge) if form % 10 else edge for edge in graph.edges]
    weights = [(1,)] * len(graph) if form >= 10 else []
    return spaced(rng, [(graph.size(), len(graph), form), *edges, *weights], b"%")


def market_by_scipy(graph, rng):
    matrix = nx.to_scipy_sparse_array(graph, dtype=float) * rng.choice([1, -0.25, 2j])
    symmetry = rng.choice(["general", "symmetric", "skew-symmetric"])
    if symmetry != "general":
        matrix = matrix + matrix.T if symmetry == "symmetric" else matrix - matrix.T
    matrix = rng.choice([matrix, matrix.toarray()])
    return saved(scipy.io.mmwrite, None, matrix, symmetry=symmetry)


def market_with_zeros(graph, rng):
    entries = [(*edge, rng.choice(["0", "1", "-.5E3", "1.0D+00"])) for edge in graph.edges]
    rows = [(MARKET, "coordinate real general"), (len(graph), len(graph), graph.size()), *entries]
    return spaced(rng, rows, b"%")


def pajek(graph, rng):
    number = {name: v for v, name in enumerate(graph, 1)}
    rows = [("*Vertices", len(graph)), *((v, f'"{name}"', 0.5) for name, v in number.items())]
    section = rng.choice(["*Edges", "*arcs", "*Edgeslist", "*Matrix"])
    rows.append([section])
    if section == "*Matrix":
        rows += nx.to_numpy_array(graph).tolist()
    elif section == "*Edgeslist":
        rows += [[number[v] for v in (u, *graph[u])] for u in graph]
    else:
        rows += [(number[u], number[v]) for u, v in graph.edges]
    rows += rng.choice([[], [("*Partition x",), ("*Vertices", len(graph)), *[(1,)] * len(graph)]])
    return spaced(rng, rows, b"%")


def nested_graphml(graph, rng):
    """Each node may hold all those after it."""
    text = ""
    depth = 0
    for name in graph:
        is_group = rng.random() < 0.4
        text += f"<node id={quoteattr(name)}" + ("><graph>" if is_group else "/>")
        depth += is_group
    for u, v in graph.edges:
        text += f"<edge source={quoteattr(u)} target={quoteattr(v)}/>"
        if depth:
            text += "</graph></node>"
            depth -= 1
    return f"<graphml><graph>{text}{'</graph></node>' * depth}</graph></graphml>".encode()


def by_networkx(write):
    return lambda graph, rng: saved(write, graph.to_undirected(), None)


FROM_ONE = "from one"
FROM_ZERO = "from zero"
STYLES = {  # extension, names, writer, and whether it has a banner
    "dimacs": (".col", FROM_ONE, dimacs, True),
    "dimacs arcs": (".gr", FROM_ONE, dimacs_arcs, True),
    "pace": (".gr", FROM_ONE, pace, True),
    "konect": (".konect", FROM_ONE, konect, True),
    "metis": (".graph", FROM_ONE, metis, False),
    "hmetis": (".hgr", FROM_ONE, hmetis, False),
    "market by scipy": (".mtx", FROM_ONE, market_by_scipy, True),
    "market with zeros": (".mtx", FROM_ONE, market_with_zeros, True),
    "graph6": (".g6", FROM_ZERO, by_networkx(nx.write_graph6), True),
    "sparse6": (".s6", FROM_ZERO, by_networkx(nx.write_sparse6), True),
    "pajek": (".paj", AWKWARD + WITH_MARKS, pajek, True),
    "pajek by networkx": (".net", [*AWKWARD, "a b", "#ai"], by_networkx(nx.write_pajek), True),
    "gml": (".gml", [*AWKWARD, *WITH_MARKS, '"', "a\nb"], by_networkx(nx.write_gml), True),
    "graphml": (".graphml", [*AWKWARD, *WITH_MARKS, "a\nb"], by_networkx(nx.write_graphml), True),
    "nested graphml": (".graphml", [*AWKWARD, *WITH_MARKS, '"'], nested_graphml, True),
    "adjacency list": (".adjlist", AWKWARD, by_networkx(nx.write_adjlist), False),
}


def example(style, rng):
    """A graph, and its file in that style."""
    _, names, write, _ = STYLES[style]
    if names in (FROM_ONE, FROM_ZERO):
        first = 1 if names == FROM_ONE else 0
        graph = random_graph(rng, range(first, 20))
    else:
        graph = random_graph(rng, rng.sample(names, len(names)))
    return graph, write(graph, rng)


def read(folder, name, content, **options):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return oig.read_graph(path, **options)


@pytest.mark.parametrize("style", STYLES)
def test_a_random_graph_reads_back(tmp_path, style):
    rng = random.Random(style)
    suffix, _, _, has_banner = STYLES[style]
    for _ in range(30):
        graph, content = example(style, rng)
        packer = rng.choice(list(PACKERS))
        name = "g" + (rng.choice([suffix, ".txt", ""]) if has_banner else suffix) + packer
        assert shape(read(tmp_path, name, PACKERS[packer](content))) == shape(graph), content


def test_names_that_an_adjacency_list_cannot_tell_from_its_syntax_are_refused(tmp_path):
    rng = random.Random(0)
    names = [*AWKWARD, "#ai", "C#", "a,", (0, 1), "{}"]
    refused = 0
    for _ in range(60):
        graph = random_graph(rng, rng.sample(names, len(names)))
        try:
            found = read(tmp_path, "g.adjlist", saved(nx.write_adjlist, graph, None))
        except oig.InputError:
            refused += 1
        else:
            assert shape(found) == shape(graph)
    assert 0 < refused < 60


@pytest.mark.parametrize(
    "style", [s for s in STYLES if not re.match("pajek|adjacency|sparse6|graph6", s)]
)
def test_a_file_that_lost_its_last_lines_is_refused(tmp_path, style):
    rng = random.Random(style)
    graph, content = example(style, rng)
    while graph.size() < 5 or min(degree for _, degree in graph.degree) == 0:
        graph, content = example(style, rng)
    lines = content.replace(b"><", b">\n<").splitlines(keepends=True)
    last = max(at for at, line in enumerate(lines) if line.strip() and b"caf" not in line)
    for kept in range(max(last - 4, 2), last + 1):
        with pytest.raises(oig.InputError):
            read(tmp_path, "g" + STYLES[style][0], b"".join(lines[:kept]))


@pytest.mark.parametrize("style", ["konect", "konect with no counts", "sparse", "dense"])
def test_the_sides_of_a_bipartite_file_stay_apart(tmp_path, style):
    rng = np.random.default_rng(0)
    for rows, columns in [(1, 2), (5, 3), (4, 11)]:
        matrix = rng.integers(2, size=(rows, columns))
        matrix[0] = 1
        matrix[:, 0] = 1
        pairs = np.argwhere(matrix) + 1
        if style.startswith("konect"):
            counts = f"% {len(pairs)} {rows} {columns}\n" if style == "konect" else ""
            content = f"% bip unweighted\n{counts}" + "".join(f"{u} {v}\n" for u, v in pairs)
            expected = nx.Graph((f"left{u}", f"right{v}") for u, v in pairs)
        else:
            stored = matrix if style == "dense" else scipy.sparse.coo_array(matrix)
            content = saved(scipy.io.mmwrite, None, stored)
            expected = nx.Graph((f"row{u}", f"column{v}") for u, v in pairs)
        assert shape(read(tmp_path, "out.sides", content)) == shape(expected)


TWO_NODES = '<node id="a"/><node id="b"/>'


def graphml(inside):
    return f"<graphml><graph>{inside}</graph></graphml>"


READ = {  # the content, the edges, and a note
    "one_sign.mtx": (f"{MARKET[1:]} coordinate pattern symmetric\n2 2 1\n2 1", "1-2", "Matrix"),
    "zero.mtx": (f"{MARKET} coordinate real general\n2 2 1\n2 1 0\n", "1-2", "1 stored zero"),
    "commas.edges": ("% bip unweighted\n1,1\n", "left1-right1", "KONECT"),
    "out.titled": ("% bip unweighted (who met whom)\n1 1\n", "left1-right1", "bipartite"),
    "out.gaps": ("% asym positive\n5 70 1 99\n", "5-70", "times ignored"),
    "road.gr": ("p sp 2 1\na 1 2 7\n", "1-2", "directions ignored"),
    "marked.clq": ("\ufeffp edge 2 1\nn 1 5\ne 1 2\n", "1-2", "weights ignored"),
    "twice.hgr": ("4 4\n1 2 3\n3 2 1\n4\n3 4\n", "1-2-3 3-4", "1 repeated edge merged"),
    "member.hgr": ("1 3\n1 2 2 3\n", "1-2-3", "1 repeated member merged"),
    "modes.net": ("*Vertices 3 1\n*Matrix\n0 2\n", "1-3", "weights ignored"),
    "equal.net": ('*Vertices 2\n1 "a"\n2 "a"\n*Edges\n1 2\n', "1-2", "labels ignored"),
    "layers.net": ("*Vertices 3\n*Edges :1\n1 2\n*Arcs :2\n2 3\n", "1-2 2-3", "2 relations"),
    "ids.gml": (
        b"# caf\xe9\ngraph [ directed 1 edge [ source 07 target 8 ] node [ id 7 ] node [ id 8 ] ]",
        "7-8",
        "directions ignored",
    ),
    "notes.adjlist": ("# note\na b c # more\nb a\n", "a-b a-c", "1 repeated edge"),
    "hyper.graphml": (
        graphml(
            f'{TWO_NODES}<hyperedge><endpoint node="a"/><endpoint node="b"/>'
            '<endpoint node="c"/></hyperedge>'
        ),
        "a-b-c",
        "1 undeclared node",
    ),
    "mixed.graphml": (
        '<graphml><key id="k" attr.type="int"/><graph edgedefault="undirected">'
        '<edge source="a" target="b" directed="true"><data key="k">x<edge/></data></edge>'
        f"{TWO_NODES}</graph></graphml>",
        "a-b",
        "directions ignored",
    ),
}


@pytest.mark.parametrize("name", READ)
def test_what_was_ignored_or_merged_is_said(tmp_path, name):
    content, edges, note = READ[name]
    graph = read(tmp_path, name, content)
    assert shape(graph)[1] == Counter(frozenset(edge.split("-")) for edge in edges.split())
    assert note in "; ".join(graph.notes)


REFUSED = {
    "headless.col": ("1 2\n2 3\n", 'format="edges"'),
    "formula.dimacs": ("p cnf 2 1\n1 2 0\n", "lacks the header"),
    "long.col": ("p edge 3 1\ne 1 2\ne 2 3\n", "promises 1 line of edges, and has 2"),
    "zero.col": ("c\np edge 3 1\n\ne 0 2\n", "line 4: expected a vertex from 1 to 3, not '0'"),
    "letter.col": ("p edge 3 1\nq 1 2\n", "line 2"),
    "half.gr": ("p tw 3 1\n1 2.5\n", "line 2: expected a whole number"),
    "wrapped.gr": (f"p tw 3 1\n1 {2**64 + 2}\n", "line 2: expected a whole number"),
    "huge.gr": (f"p tw {10**12} 0\n", "vertices"),
    "none.gr": ("p tw 0 0\n", "no vertices"),
    "headless.konect": ("1 2\n", "% sym"),
    "out.side": ("% bip unweighted\n% 1 2 1\n1 2\n", "line 3"),
    "weight.graph": ("2 1 1\n2 5\n1\n", "line 3"),
    "form.graph": ("2 1 2\n2\n1\n", "line 1"),
    "weight.hgr": ("1 2 1\n5\n", "no members"),
    "sizeless.mtx": (f"{MARKET} coordinate pattern general\n2 1\n", "line of sizes"),
    "oblong.mtx": (f"{MARKET} coordinate pattern symmetric\n2 3 0\n", "2 by 3"),
    "short.mtx": (f"{MARKET} array real symmetric\n2 2\n1\n2\n", "promises 3"),
    "word.mtx": (f"{MARKET} array real general\n1 2\n1\nx\n", "line 4: expected a number"),
    "two.g6": ("A_\nA_\n", "2 graphs"),
    "low.g6": ("A!\n", "not graph6"),
    "huge.s6": (":~~~~~~~~\n", "vertices"),
    "two.graphml": ("<graphml><graph/><graph/></graphml>", "2 graphs"),
    "twins.graphml": (graphml(TWO_NODES * 2), "two nodes"),
    "elsewhere.graphml": (graphml(f"{TWO_NODES}<locator/>"), "another file"),
    "two.gml": ("graph [ node [ id 1 ] ] " * 2, "2 graphs"),
    "stranger.gml": ("graph [ node [ id 1 ]\nedge [ source 1 target 2 ] ]", "line 2: no node"),
    "twins.gml": ("graph [ node [ id 1 ] node [ id 1 ] ]", "earlier node"),
    "two.paj": ("*Network a\n*Vertices 2\n*Network b\n*Vertices 2\n", "2 graphs"),
    "cut.net": ('*Vertices 3\n1 "a"\n', "promises 3"),
    "counted.net": ("*Vertices 3\n*Edges 2\n1 2\n", "promises 2"),
    "events.net": ("*Vertices 3\n*Events\nAE 1 2\n", "events"),
    "colons.adjlist": ("1: 2 3\n2: 3\n", "not one name"),
    "commas.adjlist": ("1,2,3\n2,3\n", "not one name"),
    "tag.adjlist": ("a b\n#ai b\n", "line 2"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, name):
    content, cause = REFUSED[name]
    with pytest.raises(oig.InputError, match=re.escape(cause)):
        read(tmp_path, name, content)


@pytest.mark.parametrize(
    "content",
    [
        f"{MARKET} coordinate pattern symmetric\n%3 3 2\n2 1\n3 2\n",
        "% symmetric relations\n1 2\n2 3\n",
        "c d\np edge\n",
        "graph node\nnode edge\n",
    ],
)
def test_no_banner_claims_an_edge_list(tmp_path, content):
    graph = read(tmp_path, "g.edgelist", content, header=False)
    assert (graph.notes[0], graph.edges) == ("format edge list", 2)


def test_a_banner_serves_on_standard_input(run):
    assert run("orient - --json", stdin="c\np tw 5 1\n1 2\n")["vertices"] == 5


@pytest.mark.parametrize(
    "suffix", [".edges", ".graph", ".mtx", ".hgr", ".g6", ".graphml", ".dimacs"]
)
def test_a_written_graph_reads_back(tmp_path, suffix):
    rng = random.Random(suffix)
    names = [*AWKWARD, *WITH_MARKS, '"', "a\r\n\tb", ""]
    for _ in range(20):
        graph = random_graph(rng, rng.sample(names, len(names)))
        oig.write_graph(graph, tmp_path / f"g{suffix}")
        if suffix != ".graphml":
            graph = nx.convert_node_labels_to_integers(graph, 0 if suffix == ".g6" else 1)
        assert shape(oig.read_graph(tmp_path / f"g{suffix}")) == shape(graph)


def test_written_hyperedges_read_back(run):
    run("graph rows:00,01,02,10,11,12 -o g.hgr")
    _, edges = shape(oig.read_graph("g.hgr"))
    assert edges == Counter(map(frozenset, ["123", "456", "14", "25", "36"]))
    assert run("orient g.hgr --json")["fractional"]["value"] == "7/6"


def test_a_symmetric_matrix_is_written_as_its_lower_triangle(tmp_path):
    oig.write_graph([[0, 1], [2, 1]], tmp_path / "g.mtx")
    assert (tmp_path / "g.mtx").read_text().splitlines()[2:] == ["2 1", "3 2"]


@pytest.mark.parametrize("suffix", [".edges", ".graph", ".mtx", ".hgr", ".g6", ".graphml"])
def test_a_multigraph_is_not_written(tmp_path, suffix):
    with pytest.raises(oig.InputError, match="1 parallel edge"):
        oig.write_graph([[0, 1], [1, 2], [1, 0]], tmp_path / f"g{suffix}")
    assert not list(tmp_path.iterdir())


def test_a_name_that_xml_cannot_hold_is_not_written(tmp_path):
    with pytest.raises(oig.InputError, match="cannot hold"):
        oig.write_graph(nx.Graph([("a\0", "b")]), tmp_path / "g.graphml")


@pytest.mark.parametrize("dtype", ["i1", ">i4", "u8"])
@pytest.mark.parametrize("order", "CF")
def test_an_array_and_its_file_are_one_graph(tmp_path, dtype, order):
    edges = np.array([[1, 5], [5, 1], [1, 5], [1, 5], [2, 2], [5, 7]], dtype, order=order)
    for packer, pack in PACKERS.items():
        graph = read(tmp_path, f"g.npy{packer}", pack(saved(np.save, None, edges)))
        assert shape(graph) == shape(PlainGraph.of(edges))
        assert "3 parallel edges kept, as in an array" in graph.notes
    assert oig.orient(graph, True).value == Fraction(2)


def test_a_compressed_array_holds_a_class(tmp_path):
    path = tmp_path / "t.npy.gz"
    path.write_bytes(gzip.compress(saved(np.save, None, oig.load("thresholds:3").table)))
    assert oig.load(path) == oig.load("thresholds:3")


def test_an_array_that_is_not_whole_is_refused(tmp_path):
    content = saved(np.save, None, np.ones((4, 2), np.int64))
    for bad in (content[:-16], content * 2, content.replace(b"(4, 2), }   ", b"(4000, 2), }")):
        with pytest.raises(oig.InputError, match="one whole table"):
            read(tmp_path, "g.npy", bad)
