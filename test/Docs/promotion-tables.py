"""The tables of docs/promotion.md say what the rules say."""

# RUN: %preload %python %s %S/../../docs/promotion.md

import pathlib
import re
import sys

import rules

text = pathlib.Path(sys.argv[1]).read_text().partition("## Tables")[2]
text = text.replace("e4m3", "f8E4M3FN").replace("e5m2", "f8E5M2")
checked = 0
for section in text.split("### ")[1:]:
    name = section.split()[0]
    targets, *rows = (re.findall(r"[\w-]+", row) for row in re.findall(r"^\| .*", section, re.M))
    for source, *cells in rows:
        for target, cell in zip(targets, cells, strict=True):
            marks = "S" * rules.is_safe(source, target) + "L" * rules.is_lossless(source, target)
            expected = (marks or "-") if name == "casts" else rules.join(name, source, target)
            assert cell == expected, (name, source, target)
            checked += 1
assert checked == 6 * 15 * 15
