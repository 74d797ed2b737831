"""PACE: DIMACS with no letter before an edge. DIMACS's road networks also end in `.gr`."""

from oig.io.format import Format
from oig.io.formats.dimacs import PACE_PROBLEMS, banner, read_graph

FORMAT = Format("PACE", (".gr",), banner(PACE_PROBLEMS), is_generic=True, read_graph=read_graph)
