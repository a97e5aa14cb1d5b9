"""Logic as an and-inverter graph, in which a multiplier stays one piece.

A literal is twice a node's number, plus one if it is inverted. Equal logic gets the same literal.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import reduce
from typing import Generic, NamedTuple, TypeVar

FALSE, TRUE = 0, 1
Word = tuple[int, ...]  # literals, lowest bit first
T = TypeVar("T")


class Product(NamedTuple):
    """a * b, wrapped to the width that both have."""

    a: Word
    b: Word


class Register(NamedTuple):
    next: int
    initial: int | None = None  # a constant or an input; None is any value


class Logic(Generic[T]):
    """A meaning for gates: other gates, simulated values, or a solver's terms."""

    false: T

    def leaf(self, literal: int) -> T:
        raise NotImplementedError

    def invert(self, a: T) -> T:
        raise NotImplementedError

    def both(self, a: T, b: T) -> T:
        raise NotImplementedError

    def either(self, a: T, b: T) -> T:
        return self.invert(self.both(self.invert(a), self.invert(b)))

    def differ(self, a: T, b: T) -> T:
        return self.both(self.either(a, b), self.invert(self.both(a, b)))

    def choose(self, select: T, a: T, b: T) -> T:
        return self.either(self.both(select, a), self.both(self.invert(select), b))

    def every(self, values: Iterable[T]) -> T:
        return reduce(self.both, values, self.invert(self.false))

    def some(self, values: Iterable[T]) -> T:
        return reduce(self.either, values, self.false)

    def multiply(self, a: Sequence[T], b: Sequence[T]) -> Sequence[T]:
        """Long multiplication."""
        total = [self.false] * len(a)
        for row, digit in enumerate(b):
            carry = self.false
            for n in range(row, len(a)):
                term = self.both(digit, a[n - row])
                half = self.differ(total[n], term)
                total[n], carry = self.differ(half, carry), self.choose(half, carry, term)
        return total


class Patterns(Logic[int]):
    """Many simulations at once, one in each bit of an int. A leaf that is not given is 0."""

    false = 0

    def leaf(self, literal: int) -> int:
        return 0

    def invert(self, a: int) -> int:
        return ~a

    def both(self, a: int, b: int) -> int:
        return a & b


class Aig(Logic[int]):
    """A node is a leaf (an input or a register), a gate, or one bit of a product."""

    false = FALSE

    def __init__(self) -> None:
        self.operands: list[Word] = [()]  # by node
        self.registers: dict[int, Register] = {}  # these three by literal
        self.product_bits: dict[int, Product] = {}
        self.undefined: set[int] = set()  # inputs that stand for X
        self.products: dict[Product, Word] = {}
        self._gates: dict[Word, int] = {}

    def new(self, operands: Word = ()) -> int:
        self.operands.append(operands)
        return 2 * len(self.operands) - 2

    def word(self, width: int) -> Word:
        return tuple(self.new() for _ in range(width))

    def register(self, next: int, initial: int | None = None) -> int:
        self.registers[literal := self.new()] = Register(next, initial)
        return literal

    def leaf(self, literal: int) -> int:
        return literal

    def invert(self, a: int) -> int:
        return a ^ 1

    def both(self, a: int, b: int) -> int:
        a, b = pair = (a, b) if a < b else (b, a)
        if a in (FALSE, b ^ 1):
            return FALSE
        if a in (TRUE, b):
            return b
        if pair not in self._gates:
            self._gates[pair] = self.new(pair)
        return self._gates[pair]

    def multiply(self, a: Sequence[int], b: Sequence[int]) -> Word:
        if max(*a, *b) <= TRUE:
            return constant(number(a) * number(b), len(a))
        for factor, other in (a, b), (b, a):
            if max(factor) <= TRUE and sum(factor) <= 1:  # 0, or a power of two
                return (*constant(0, [*factor, TRUE].index(TRUE)), *other)[: len(a)]
        product = Product(tuple(a), tuple(b))
        if product not in self.products:
            self.products[product] = tuple(self.new(product.a + product.b) for _ in a)
            self.product_bits |= dict.fromkeys(self.products[product], product)
        return self.products[product]

    def cone(self, roots: Iterable[int], stop: Iterable[int] = (), clocks: bool = False) -> Word:
        """What the roots depend on, operands first. With `clocks`, on earlier clocks too."""
        stop = {FALSE, *stop}
        found, waiting = set(stop), list(roots)
        while waiting:
            if (literal := waiting.pop() & ~1) not in found:
                found.add(literal)
                waiting += self.operands[literal >> 1]
                if clocks and literal in self.registers:
                    waiting.append(self.registers[literal].next)
        return tuple(sorted(found - stop))

    def evaluate(self, logic: Logic[T], roots: Sequence[int], given: Mapping[int, T]) -> list[T]:
        """The roots' values, with `given` in place of some nodes."""
        return self._fill(logic, roots, {FALSE: logic.false, **given}, self.cone(roots, given))

    def _fill(
        self, logic: Logic[T], roots: Sequence[int], values: dict[int, T], missing: Iterable[int]
    ) -> list[T]:
        def value(literal: int) -> T:
            if literal not in values:
                values[literal] = logic.invert(values[literal ^ 1])
            return values[literal]

        for literal in missing:
            if literal in values:
                continue
            if product := self.product_bits.get(literal):
                bits = logic.multiply(*([*map(value, word)] for word in product))
                for each, bit in zip(self.products[product], bits, strict=True):
                    values.setdefault(each, bit)
            elif operands := self.operands[literal >> 1]:
                values[literal] = logic.both(value(operands[0]), value(operands[1]))
            else:
                values[literal] = logic.leaf(literal)
        return [*map(value, roots)]

    def replace(self, roots: Sequence[int], given: Mapping[int, int]) -> Word:
        return tuple(self.evaluate(self, roots, given))

    def simulator(
        self, logic: Logic[T], roots: Sequence[int], sources: Sequence[int]
    ) -> Callable[[Sequence[T]], list[T]]:
        """`evaluate` for one set of values after another. It redoes only what changed."""
        cone, values = self.cone(roots, sources), {FALSE: logic.false}
        readers = defaultdict(list)
        for node in cone:
            for operand in self.operands[node >> 1]:
                readers[operand & ~1].append(node)

        def step(given: Sequence[T]) -> list[T]:
            pairs = zip(sources, given, strict=True)
            changed = {x: value for x, value in pairs if x not in values or values[x] != value}
            stale = closure(changed, readers) if len(values) > 1 else {*cone}
            for node in stale:
                values.pop(node, None)
                values.pop(node ^ 1, None)
            values.update(changed)
            return self._fill(logic, roots, values, sorted(stale))

        return step


def closure(start: Iterable[int], edges: Mapping[int, Sequence[int]]) -> set[int]:
    found, waiting = set(), [*start]
    while waiting:
        if (node := waiting.pop()) not in found:
            found.add(node)
            waiting += edges.get(node, ())
    return found


def constant(value: int, width: int) -> Word:
    return tuple(value >> n & 1 for n in range(width))


def number(bits: Iterable[int]) -> int:
    return sum((bit & 1) << n for n, bit in enumerate(bits))


def extend(word: Sequence[int], width: int, signed: bool = True) -> Word:
    return (*word, *[word[-1] if signed else FALSE] * width)[:width]


def transpose(values: Sequence[int], width: int) -> list[int]:
    """From one number for each simulation to one `Patterns` value for each bit, or back."""
    return [number(value >> n for value in values) for n in range(width)]
