"""Cases in files: logs and vectors in, vectors out."""

from requant_tb.casefile.reader import Log, load, read
from requant_tb.casefile.writer import write

__all__ = ["Log", "load", "read", "write"]
