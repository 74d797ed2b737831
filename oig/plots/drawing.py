"""`draw`: a graph's picture as an image, as Graphviz DOT or as TikZ."""

from oig.arguments import door
from oig.graphs.oneinclusion import OneInclusionGraph
from oig.graphs.orient import Graph, as_graph, orient
from oig.io.output import suffix_of, writing
from oig.io.text import Source
from oig.plots.canvas import IMAGES, Picture
from oig.plots.dot import dot_lines
from oig.plots.image import image
from oig.plots.scene import Scene, compose
from oig.plots.tikz import tikz_lines
from oig_solvers.support.deadline import Deadline
from oig_solvers.support.errors import InputError
from oig_solvers.support.limits import require

MAX_DRAWN_VERTICES = 256
MAX_DRAWN_EDGES = 1024
MAX_DRAWN_SLOTS = 64

_TEXT_FORMATS = {".dot": dot_lines, ".tex": tikz_lines, ".tikz": tikz_lines}


@door
def draw(
    graph: object, path: Source | None = None, *, fractional: bool = False, time_limit: float = 10
) -> Picture | None:
    """Draw a graph, with an optimal orientation and a densest subset.

    Arrows point at the heads, and under each vertex stands what it pays. A hyperedge is a dot that
    is joined to its members. The densest subset, which proves the value, is shaded.

    Parameters
    ----------
    graph : OneInclusionGraph, or any other graph that `orient` takes
        Of at most 256 vertices, 1,024 edges and 64 slots.
    path : str or path, optional
        Its extension picks the format: .svg, .png or .pdf for an image, .dot for Graphviz, and
        .tex or .tikz for TikZ.
    fractional : bool, default False
        Whether to show the fractional orientation, with each head's probability.
    time_limit : float, default 10
        Seconds for solving. The caption says if the value is then only a bound.

    Returns
    -------
    Picture or None
        A picture, which shows in a notebook, for an image or for no path at all.

    Raises
    ------
    InputError
        If the extension is unknown, or an image is wanted and matplotlib is not installed.
    LimitError
        If the graph is too large to draw.

    Examples
    --------
    >>> import oig
    >>> from pathlib import Path
    >>> oig.draw(oig.realizable_graph(oig.load("thresholds:3")), "path.dot")
    >>> "a densest subset, of density 3/4" in Path("path.dot").read_text()
    True
    """
    suffix = None if path is None else suffix_of(path, [*IMAGES, *_TEXT_FORMATS])
    scene = _solved_scene(as_graph(graph), fractional, time_limit)
    if path is None or suffix not in _TEXT_FORMATS:
        return image(scene, path)
    with writing(path) as file:
        file.writelines(f"{line}\n" for line in _TEXT_FORMATS[suffix](scene))
    return None


def _solved_scene(graph: Graph, fractional: bool, time_limit: float) -> Scene:
    if isinstance(graph, OneInclusionGraph):
        require(graph.n, MAX_DRAWN_SLOTS, "slots in a picture")
    elif graph.uses_weights:
        raise InputError("a picture does not show weights; read the graph without them")
    require(graph.vertices, MAX_DRAWN_VERTICES, "vertices in a picture", "draw a smaller sample")
    require(graph.edges, MAX_DRAWN_EDGES, "edges in a picture")
    deadline = Deadline.after(time_limit)
    densest = orient(graph, fractional=True, time_limit=deadline.left)
    solution = densest if fractional else orient(graph, time_limit=deadline.left)
    return compose(graph, solution, densest)
