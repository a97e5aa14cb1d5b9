"""`make bench`: each function and command beside its best alternative. `PART=model` runs one."""

import importlib
import subprocess
import sys

from timing import compare, show

PARTS = ("model", "library", "commands", "sim", "replay")

if __name__ == "__main__":
    match sys.argv[1:]:
        case []:  # a process each, so that one part's memory does not count against the next
            for part in PARTS:
                subprocess.run([sys.executable, __file__, part], check=True)
        case ["library"]:
            rows = importlib.import_module("bench_library").rows()
            show("The library, 10,000,000 elements", (compare(*row) for row in rows))
        case [part] if part in PARTS:
            importlib.import_module(f"bench_{part}").main()
        case other:
            sys.exit(f"{' '.join(other)} is no part; choose one of {', '.join(PARTS)}")
