"""Measure the named sections, or all, and rewrite their places in docs/benchmarks.md."""

import re
import sys
from pathlib import Path

from benchmarks import sections
from benchmarks.wide import wide

PAGE = Path(__file__).parent.parent / "docs" / "benchmarks.md"
PLACE = r"(<!-- {0} -->\n).*?(<!-- end -->)"

names = sys.argv[1:] or re.findall(r"<!-- (?!end)(\w+) -->", PAGE.read_text())
for name in names:
    if name not in ("wide", "startup"):
        sections.prepare()
    lines = []
    for line in wide() if name == "wide" else getattr(sections, name)():
        print(line, flush=True)
        lines.append(f"{line}\n")
    text = re.sub(
        PLACE.format(name),
        lambda m, new=lines: m[1] + "".join(new) + m[2],
        PAGE.read_text(),
        flags=re.S,
    )
    PAGE.write_text(text)
