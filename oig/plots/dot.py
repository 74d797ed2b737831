"""A scene in Graphviz's DOT, with every node pinned to its place."""

from collections.abc import Iterator

from oig.plots.canvas import BLUE, CREAM, GREY, RED
from oig.plots.scene import Link, Node, Scene

_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;", "\n": " ", "\r": " "})
_DENSE_BOX = f'fillcolor="{CREAM}", color="{RED}", penwidth=1.5'
_PLAIN_BOX = f'fillcolor=white, color="{GREY}"'


def dot_lines(scene: Scene) -> Iterator[str]:
    """The lines of the file."""
    caption = _quoted(*scene.caption)
    yield "digraph {"
    yield f"  graph [layout=neato, label={caption}, fontname=Helvetica, fontsize=9]"
    yield '  node [shape=box, style="rounded,filled", margin=0.04, width=0, height=0]'
    yield "  node [fontname=Courier, fontsize=9]"
    yield f'  edge [color="{BLUE}", fontcolor="{BLUE}", arrowsize=0.7]'
    yield "  edge [fontname=Helvetica, fontsize=8]"
    for number, node in enumerate(scene.nodes):
        yield f"  {number} [{_node_attributes(node)}]"
    for link in scene.links:
        yield f"  {link.tail} -> {link.head} [{_link_attributes(link)}]"
    yield "}"


def _node_attributes(node: Node) -> str:
    x, y = node.at
    place = f'pos="{x:.3f},{y:.3f}!"'
    if node.is_hub:
        return f"{place}, shape=point, width=0.08, xlabel={_quoted(node.note)}"
    look = _DENSE_BOX if node.dense else _PLAIN_BOX
    return f"{place}, label={_quoted(node.name, node.note)}, {look}"


def _link_attributes(link: Link) -> str:
    label = f"label={_quoted(link.text)}"
    return label if link.arrow else f'{label}, dir=none, color="{GREY}"'


def _quoted(*lines: str) -> str:
    """Lines of text as one string, in which nothing is markup."""
    escaped = "\\n".join(line.translate(_ESCAPES) for line in lines)
    return f'"{escaped}"'
