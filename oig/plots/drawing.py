"""A graph's picture as an image, as Graphviz DOT or as TikZ."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from oig.arguments import door
from oig.graphs.oneinclusion import OneInclusionGraph
from oig.graphs.orient import as_graph, orient
from oig.io.output import suffix_of, writing
from oig.io.text import Source
from oig.markup import latex
from oig.plots.canvas import BLUE, CREAM, GREY, IMAGES, INK, RED, Picture, picture
from oig.plots.scene import LINE, Node, Scene, compose
from oig_solvers.support.arrays import Array
from oig_solvers.support.deadline import Deadline
from oig_solvers.support.errors import extra
from oig_solvers.support.limits import require

MAX_VERTICES, MAX_EDGES, MAX_SLOTS = 256, 1024, 64
_PAGE = np.array([4.6, 6.8])  # inches that a TikZ picture may fill
SUFFIXES = (*IMAGES, ".dot", ".tex", ".tikz")


@door
def draw(
    graph: Any, path: Source | None = None, *, fractional: bool = False, time_limit: float = 10
) -> Picture | None:
    """Draw any graph that `orient` takes, with an optimal orientation and a densest subset.

    The extension picks the format. Images, and no path at all, return a picture for notebooks.
    """
    suffix = ".svg" if path is None else suffix_of(path, SUFFIXES)
    if isinstance(graph := as_graph(graph), OneInclusionGraph):
        require(graph.n, MAX_SLOTS, "slots in a picture")
    require(graph.vertices, MAX_VERTICES, "vertices in a picture", "draw a smaller sample")
    require(graph.edges, MAX_EDGES, "edges in a picture")
    deadline = Deadline.after(time_limit)
    densest = orient(graph, True, time_limit=deadline.left)
    solution = densest if fractional else orient(graph, time_limit=deadline.left)
    scene = compose(graph, solution, densest)
    if path is None or suffix in IMAGES:
        return _image(scene, path)
    with writing(path) as file:
        file.writelines(f"{line}\n" for line in (_dot if suffix == ".dot" else _tikz)(scene))
    return None


def _border(node: Node, towards: Array) -> Array:
    way = towards - node.at
    return np.asarray(node.at + way * ((node.half + 0.015) / np.maximum(abs(way), 1e-9)).min())


def _image(scene: Scene, path: Source | None) -> Picture:
    patches = extra("matplotlib.patches", "plot")
    low = np.min([node.at - node.half for node in scene.nodes], axis=0) - 0.15
    high = np.max([node.at + node.half for node in scene.nodes], axis=0) + 0.15
    with picture(path, *(high - low)) as drawn:
        axes = drawn.figure.add_axes((0, 0, 1, 1), xlim=(low[0], high[0]), ylim=(low[1], high[1]))
        axes.set_axis_off()
        centred = {"ha": "center", "va": "center", "zorder": 4}
        backed = {"size": 7, "color": BLUE, "bbox": {"fc": "white", "ec": "none", "pad": 0.8}}
        for link in scene.links:
            a, b = scene.nodes[link.tail], scene.nodes[link.head]
            start, end = _border(a, b.at), _border(b, a.at)
            style = {
                "arrowstyle": "-|>" if link.arrow else "-",
                "color": BLUE if link.arrow else GREY,
            }
            axes.add_patch(
                patches.FancyArrowPatch(
                    start, end, mutation_scale=11, shrinkA=0, shrinkB=0, **style
                )
            )
            axes.text(*(a.at + link.along * (b.at - a.at)), link.text, **centred, **backed)
        for node in scene.nodes:
            x, y = node.at
            if not node.name:
                axes.add_patch(patches.Circle(node.at, node.half[0], color=INK, zorder=3))
                axes.text(x, y + LINE * 0.8, node.note, **centred, **backed)
                continue
            look = (
                {"fc": CREAM, "ec": RED, "lw": 1.4}
                if node.dense
                else {"fc": "white", "ec": GREY, "lw": 0.8}
            )
            box = (node.at - node.half + 0.05, *(2 * node.half - 0.1), "round,pad=0.05")
            axes.add_patch(patches.FancyBboxPatch(*box, zorder=3, **look))
            axes.text(
                x,
                y + LINE * 0.45,
                node.name,
                family="monospace",
                weight="bold",
                color=INK,
                **centred,
            )
            axes.text(x, y - LINE * 0.55, node.note, size=7.5, color=INK, **centred)
        axes.text(
            (low[0] + high[0]) / 2,
            low[1],
            "\n".join(scene.caption),
            ha="center",
            va="top",
            size=8,
            color=INK,
        )
    return drawn


def _dot(scene: Scene) -> Iterator[str]:
    def quoted(*lines: str) -> str:
        escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;", "\n": " ", "\r": " "})
        return '"' + "\\n".join(line.translate(escapes) for line in lines) + '"'

    yield "digraph {"
    yield f"  graph [layout=neato, label={quoted(*scene.caption)}, fontname=Helvetica, fontsize=9]"
    yield '  node [shape=box, style="rounded,filled", margin=0.04, width=0, height=0]'
    yield "  node [fontname=Courier, fontsize=9]"
    yield f'  edge [color="{BLUE}", fontcolor="{BLUE}", arrowsize=0.7]'
    yield "  edge [fontname=Helvetica, fontsize=8]"
    for i, node in enumerate(scene.nodes):
        look = (
            f'fillcolor="{CREAM}", color="{RED}", penwidth=1.5'
            if node.dense
            else f'fillcolor=white, color="{GREY}"'
        )
        text = (
            f"label={quoted(node.name, node.note)}, {look}"
            if node.name
            else f"shape=point, width=0.08, xlabel={quoted(node.note)}"
        )
        yield f'  {i} [pos="{node.at[0]:.3f},{node.at[1]:.3f}!", {text}]'
    for link in scene.links:
        plain = "" if link.arrow else f', dir=none, color="{GREY}"'
        yield f"  {link.tail} -> {link.head} [label={quoted(link.text)}{plain}]"
    yield "}"


def _tikz(scene: Scene) -> Iterator[str]:
    yield "% Needs \\usepackage{tikz}."
    yield "\\begin{tikzpicture}[x=1in, y=1in, >=stealth, font=\\scriptsize,"
    size = np.ptp([node.at for node in scene.nodes], axis=0) + 0.7
    yield f"  scale={min(1, *(_PAGE / size)):.3f}, transform shape,"
    yield "  vertex/.style={draw=gray, fill=white, rounded corners, align=center, inner sep=3pt},"
    yield "  dense/.style={vertex, draw=oigred, fill=oigcream, thick},"
    yield "  hub/.style={circle, fill, inner sep=1.8pt},"
    yield "  chance/.style={fill=white, inner sep=1pt}]"
    for name, colour in {"oigblue": BLUE, "oigred": RED, "oigcream": CREAM}.items():
        yield f"\\definecolor{{{name}}}{{HTML}}{{{colour[1:]}}}"
    for i, node in enumerate(scene.nodes):
        place = f"(n{i}) at ({node.at[0]:.3f}, {node.at[1]:.3f})"
        if node.name:
            text = f"{{\\small\\ttfamily {latex(node.name)}}}\\\\{{}}{latex(node.note)}"
            yield f"\\node[{'dense' if node.dense else 'vertex'}] {place} {{{text}}};"
        else:
            yield f"\\node[hub, label={{[oigblue]above:{{{latex(node.note)}}}}}] {place} {{}};"
    for link in scene.links:
        text = f" node[chance, pos={link.along}] {{{latex(link.text)}}}" * bool(link.text)
        style = "->, thick, oigblue" if link.arrow else "gray"
        yield f"\\draw[{style}] (n{link.tail}) --{text} (n{link.head});"
    caption = "\\\\".join(map(latex, scene.caption))
    yield f"\\node[below=6pt, align=center] at (current bounding box.south) {{{caption}}};"
    yield "\\end{tikzpicture}"
