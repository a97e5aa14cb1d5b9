"""Make mutants of Verilog: every change that the rules below allow, one expression at a time."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pyslang import syntax

SWAPS = {
    **{"+": "-", "-": "+", "*": "+", "%": "/", "<<": ">>", ">>": "<<"},
    **{"&": "|", "|": "&", "^": "|", "&&": "||", "||": "&&"},
    **{"==": "!=", "!=": "==", "<": "<=", "<=": "<", ">": ">=", ">=": ">"},
}
# What elaboration needs as a constant cannot be switched while the simulator runs.
FIXED = (
    syntax.ElementSelectSyntax,
    syntax.ModuleHeaderSyntax,
    syntax.ParameterDeclarationSyntax,
    syntax.ParameterValueAssignmentSyntax,
    syntax.VariableDimensionSyntax,
)
BODIES = {
    syntax.ForLoopStatementSyntax: ("statement",),
    syntax.IfGenerateSyntax: ("block", "elseClause"),
    syntax.LoopGenerateSyntax: ("block",),
    syntax.MultipleConcatenationExpressionSyntax: ("concatenation",),
}
# Each simulation reads the number of its mutant from its own folder. 0 is the design itself.
SELECTOR = """package mutation;
  function automatic int read();
    int file = $fopen("mutant", "r");
    if ($fscanf(file, "%d", read) != 1) $fatal;
  endfunction
  int chosen = read();
endpackage
"""


class Mutant(NamedTuple):
    number: int
    source: Path
    line: int
    start: int
    before: str
    after: str
    rule: str

    @property
    def end(self) -> int:
        return self.start + len(self.before)

    def apply(self, text: str) -> str:
        return f"{text[: self.start]}({self.after}){text[self.end :]}"


def every(sources: Sequence[Path]) -> list[Mutant]:
    mutants: list[Mutant] = []
    for source in sources:
        text = read(source)
        tree = syntax.SyntaxTree.fromText(text)
        for node in _nodes(tree.root):
            for target, after, rule in _changes(node, text):
                start, before = target.sourceRange.start.offset, _text(target, text)
                line = text.count("\n", 0, start) + 1
                mutants.append(Mutant(len(mutants) + 1, source, line, start, before, after, rule))
    return mutants


def read(source: Path) -> str:
    """With one character for each byte, since the parser counts bytes."""
    return source.read_bytes().decode("ascii", "replace").replace("\ufffd", "?")


def _nodes(node: Any) -> Iterator[Any]:
    if isinstance(node, syntax.SyntaxNode) and not isinstance(node, FIXED):
        yield node
        parts = BODIES.get(type(node))
        for child in [getattr(node, part) for part in parts] if parts else node:
            yield from _nodes(child)


def _text(node: Any, text: str) -> str:
    return text[node.sourceRange.start.offset : node.sourceRange.end.offset]


def _changes(node: Any, text: str) -> Iterator[tuple[Any, str, str]]:
    """(expression, what replaces it, rule). None changes an expression's width or signedness."""
    if node.kind == syntax.SyntaxKind.NonblockingAssignmentExpression:
        yield node.right, _text(node.left, text), "assignment dropped"
    elif isinstance(node, syntax.BinaryExpressionSyntax):
        left, right = _text(node.left, text), _text(node.right, text)
        if (operator := node.operatorToken.rawText) in SWAPS:
            yield node, f"({left}) {SWAPS[operator]} ({right})", "operator swapped"
        if operator in ("&", "|", "&&", "||"):
            yield from ((node, kept, "operand dropped") for kept in (left, right))
    elif isinstance(node, syntax.PrefixUnaryExpressionSyntax):
        operator, operand = node.operatorToken.rawText, _text(node.operand, text)
        if operator in ("!", "~"):
            yield node, operand, "inversion dropped"
        elif operator in ("&", "|"):
            yield node, SWAPS[operator] + operand, "operator swapped"
    elif isinstance(node, syntax.ConditionalPredicateSyntax):
        yield from ((node, level, "condition stuck") for level in ("1'b0", "1'b1"))
    elif isinstance(node, syntax.IntegerVectorExpressionSyntax):
        literal = _text(node, text)
        if re.search("[0-9a-f]$", literal):
            yield node, f"{literal[:-1]}{int(literal[-1], 16) ^ 1:x}", "constant changed"


def switchable(source: Path, mutants: Sequence[Mutant]) -> str:
    """The file with all its mutants in it, each behind a test of `mutation::chosen`."""
    text = read(source)
    spans = defaultdict(list)
    for mutant in mutants:
        if mutant.source == source:
            spans[mutant.start, mutant.end].append(mutant)
    inserts: dict[int, str] = defaultdict(str)
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):  # outer ones first
        tests = (f"mutation::chosen == {m.number} ? ({m.after}) : " for m in spans[start, end])
        inserts[start] += f"({''.join(tests)}("
        inserts[end] += "))"
    return "".join(inserts[place] + character for place, character in enumerate(text))
