"""A scene as an image, drawn by matplotlib."""

from typing import TYPE_CHECKING

import numpy as np

from oig.io.text import Source
from oig.plots.canvas import BLUE, CREAM, GREY, INK, RED, Picture, picture
from oig.plots.scene import LINE, Link, Node, Scene
from oig_solvers.support.arrays import Floats
from oig_solvers.support.errors import extra

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Inches.
_MARGIN = 0.15
_CORNER = 0.05  # the radius of a box's
_STANDOFF = 0.015  # of a link from a box
_LEAST_OFFSET = 1e-9  # in place of 0, as a divisor

# Lines of text from the centre of a node.
_NAME_ABOVE = 0.45
_NOTE_BELOW = 0.55
_HUB_NOTE_ABOVE = 0.8

# Points.
_ARROWHEAD = 11
_CHANCE_SIZE = 7
_NOTE_SIZE = 7.5
_CAPTION_SIZE = 8

# Links lie lowest.
_NODE_LAYER = 3
_TEXT_LAYER = 4

_DENSE_BOX = {"facecolor": CREAM, "edgecolor": RED, "linewidth": 1.4}
_PLAIN_BOX = {"facecolor": "white", "edgecolor": GREY, "linewidth": 0.8}
_BACKING = {"facecolor": "white", "edgecolor": "none", "pad": 0.8}


def image(scene: Scene, path: Source | None) -> Picture:
    """The scene at its true size, saved to `path` if there is one."""
    left, bottom = np.min([node.at - node.half for node in scene.nodes], axis=0) - _MARGIN
    right, top = np.max([node.at + node.half for node in scene.nodes], axis=0) + _MARGIN
    with picture(path, right - left, top - bottom) as drawn:
        axes = drawn.figure.add_axes((0, 0, 1, 1), xlim=(left, right), ylim=(bottom, top))
        axes.set_axis_off()
        for link in scene.links:
            _draw_link(axes, link, scene.nodes[link.tail], scene.nodes[link.head])
        for node in scene.nodes:
            if node.is_hub:
                _draw_hub(axes, node)
            else:
                _draw_vertex(axes, node)
        caption = "\n".join(scene.caption)
        middle = (left + right) / 2
        axes.text(middle, bottom, caption, ha="center", va="top", size=_CAPTION_SIZE, color=INK)
    return drawn


def _draw_link(axes: Axes, link: Link, tail: Node, head: Node) -> None:
    arrow = extra("matplotlib.patches", "plot").FancyArrowPatch(
        _border(tail, towards=head.at),
        _border(head, towards=tail.at),
        arrowstyle="-|>" if link.arrow else "-",
        color=BLUE if link.arrow else GREY,
        mutation_scale=_ARROWHEAD,
        shrinkA=0,
        shrinkB=0,
    )
    axes.add_patch(arrow)
    x, y = tail.at + link.along * (head.at - tail.at)
    _write_backed(axes, x, y, link.text)


def _border(node: Node, towards: Floats) -> Floats:
    """Where the line from a node's centre leaves its box."""
    way = towards - node.at
    reach = (node.half + _STANDOFF) / np.maximum(abs(way), _LEAST_OFFSET)
    return node.at + way * float(reach.min())


def _draw_hub(axes: Axes, hub: Node) -> None:
    patches = extra("matplotlib.patches", "plot")
    radius, _ = hub.half
    axes.add_patch(patches.Circle(hub.at, radius, color=INK, zorder=_NODE_LAYER))
    x, y = hub.at
    _write_backed(axes, x, y + LINE * _HUB_NOTE_ABOVE, hub.note)


def _draw_vertex(axes: Axes, vertex: Node) -> None:
    patches = extra("matplotlib.patches", "plot")
    # The rounding is added around the rectangle.
    corner = vertex.at - vertex.half + _CORNER
    width, height = 2 * vertex.half - 2 * _CORNER
    look = _DENSE_BOX if vertex.dense else _PLAIN_BOX
    shape = f"round,pad={_CORNER}"
    axes.add_patch(patches.FancyBboxPatch(corner, width, height, shape, zorder=_NODE_LAYER, **look))
    x, y = vertex.at
    _write(axes, x, y + LINE * _NAME_ABOVE, vertex.name, family="monospace", weight="bold")
    _write(axes, x, y - LINE * _NOTE_BELOW, vertex.note, size=_NOTE_SIZE)


def _write_backed(axes: Axes, x: float, y: float, text: str) -> None:
    """Text on white, to be read over a line."""
    _write(axes, x, y, text, size=_CHANCE_SIZE, color=BLUE, bbox=_BACKING)


def _write(axes: Axes, x: float, y: float, text: str, **style: object) -> None:
    written = axes.text(x, y, text, ha="center", va="center", color=INK, zorder=_TEXT_LAYER)
    written.update(style)
