"""`make bench`: each function and command beside its best alternative. Name parts to run fewer."""

import importlib
import sys

from timing import compare, show

PARTS = ("model", "library", "commands", "sim", "replay")

for part in sys.argv[1:] or PARTS:
    module = importlib.import_module(f"bench_{part}")
    if part == "library":
        show("The library, 10,000,000 elements", (compare(*row) for row in module.rows()))
    else:
        module.main()
