"""Measure the named sections, or all, and rewrite their places in docs/benchmarks.md."""

import re
import sys
from pathlib import Path

from benchmarks import games, sections, structured, wide

PAGE = Path(__file__).parent.parent / "docs" / "benchmarks.md"

sections.prepare()
for name in sys.argv[1:] or re.findall(r"<!-- (?!end)(\w+) -->", PAGE.read_text()):
    lines = []
    for line in (vars(games) | vars(sections) | vars(structured) | vars(wide))[name]():
        print(line, flush=True)
        lines.append(f"{line}\n")
    before, start, rest = PAGE.read_text().partition(f"<!-- {name} -->\n")
    PAGE.write_text(before + start + "".join(lines) + rest[rest.index("<!-- end -->") :])
