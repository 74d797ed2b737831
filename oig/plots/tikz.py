"""A scene in TikZ, shrunk if it would not fit on a page."""

from collections.abc import Iterator

import numpy as np

from oig.markup import latex
from oig.plots.canvas import BLUE, CREAM, RED
from oig.plots.scene import Link, Node, Scene

_PAGE = np.array([4.6, 6.8])  # inches that the picture may fill
_OVERHANG = 0.7  # inches that boxes and the caption add to the nodes' centres
_COLOURS = {"oigblue": BLUE, "oigred": RED, "oigcream": CREAM}


def tikz_lines(scene: Scene) -> Iterator[str]:
    """The lines of the file."""
    size = np.ptp([node.at for node in scene.nodes], axis=0) + _OVERHANG
    scale = min(1, *(_PAGE / size))
    yield "% Needs \\usepackage{tikz}."
    yield "\\begin{tikzpicture}[x=1in, y=1in, >=stealth, font=\\scriptsize,"
    yield f"  scale={scale:.3f}, transform shape,"
    yield "  vertex/.style={draw=gray, fill=white, rounded corners, align=center, inner sep=3pt},"
    yield "  dense/.style={vertex, draw=oigred, fill=oigcream, thick},"
    yield "  hub/.style={circle, fill, inner sep=1.8pt},"
    yield "  chance/.style={fill=white, inner sep=1pt}]"
    for name, colour in _COLOURS.items():
        yield f"\\definecolor{{{name}}}{{HTML}}{{{colour.removeprefix('#')}}}"
    for number, node in enumerate(scene.nodes):
        yield _node(number, node)
    yield from map(_link, scene.links)
    caption = "\\\\".join(map(latex, scene.caption))
    yield f"\\node[below=6pt, align=center] at (current bounding box.south) {{{caption}}};"
    yield "\\end{tikzpicture}"


def _node(number: int, node: Node) -> str:
    x, y = node.at
    place = f"(n{number}) at ({x:.3f}, {y:.3f})"
    note = latex(node.note)
    if node.is_hub:
        return f"\\node[hub, label={{[oigblue]above:{{{note}}}}}] {place} {{}};"
    style = "dense" if node.dense else "vertex"
    name = f"{{\\small\\ttfamily {latex(node.name)}}}"
    return f"\\node[{style}] {place} {{{name}\\\\{{}}{note}}};"


def _link(link: Link) -> str:
    style = "->, thick, oigblue" if link.arrow else "gray"
    line = "--"
    if link.text:
        line += f" node[chance, pos={link.along}] {{{latex(link.text)}}}"
    return f"\\draw[{style}] (n{link.tail}) {line} (n{link.head});"
