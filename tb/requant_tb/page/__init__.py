"""One self-contained HTML page, verdict first. Whatever is put on it stays text."""

from requant_tb.page.blocks import (
    Block,
    HeatMap,
    Link,
    Mark,
    Picture,
    Preformatted,
    Section,
    Table,
    failure,
)
from requant_tb.page.render import write

__all__ = [
    "Block",
    "HeatMap",
    "Link",
    "Mark",
    "Picture",
    "Preformatted",
    "Section",
    "Table",
    "failure",
    "write",
]
