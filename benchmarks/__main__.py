"""Measure the named sections, or all, and rewrite their places in docs/benchmarks.md."""

import re
import sys
from pathlib import Path

from benchmarks import censuses, dimensions, games, graphs, hunts, sections, structured, wide
from benchmarks.timing import Unavailable

PAGE = Path(__file__).parent.parent / "docs" / "benchmarks.md"
MODULES = (censuses, dimensions, games, graphs, hunts, sections, structured, wide)
SECTIONS = {
    name: section
    for module in MODULES
    for name, section in vars(module).items()
    if getattr(section, "__module__", None) == module.__name__
}

sections.prepare()
for name in sys.argv[1:] or re.findall(r"<!-- (?!end)(\w+) -->", PAGE.read_text()):
    lines = []
    try:
        for line in SECTIONS[name]():
            print(line, flush=True)
            lines.append(f"{line}\n")
    except Unavailable as reason:
        print(f"{name} is not measured: {reason}", file=sys.stderr)
        continue
    before, start, rest = PAGE.read_text().partition(f"<!-- {name} -->\n")
    PAGE.write_text(before + start + "".join(lines) + rest[rest.index("<!-- end -->") :])
