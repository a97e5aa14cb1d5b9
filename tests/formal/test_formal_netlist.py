"""Verilog into gates, and gates into the model checker."""

import itertools

import pytest

from requant_tb.formal.aig import FALSE, Aig, Register, constant, number
from requant_tb.formal.netlist import Netlist
from requant_tb.formal.outcome import Deadline, GaveUp
from requant_tb.formal.reach import reachable


def read(folder, body, flags=()):
    source = folder / 'a "$HOME" b.sv'
    ports = "input clk_i, input signed [3:0] a, b, output logic signed [7:0] y[8]"
    source.write_text(f"module m({ports});\n{body}\nendmodule\n")
    return Netlist("m", [source], flags)


def test_operators_with_rules_of_their_own_keep_verilogs_meaning(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my includes").mkdir()
    (tmp_path / "my includes" / "y.vh").write_text("assign y = '{`Y};")
    terms = (
        "a / b, a % b, a / 4, $unsigned(a) / 2, a / -8'sd128, a * b, a * 8'sd4, 8'(a[b[2:0]+:2])"
    )
    netlist = read(tmp_path, '`include "y.vh"', ["-Imy includes", f"-DY={terms}"])
    aig = Aig()
    ports = netlist.build(aig, {})
    for a, b in itertools.product(range(-8, 8), repeat=2):
        given = dict(zip(ports["a"] + ports["b"], constant(a, 4) + constant(b, 4), strict=True))
        bits = aig.replace(ports["y"], given)
        words = [bits[n : n + 8] for n in range(56, -8, -8)]
        got = [number(word) if max(word) <= 1 else None for word in words]
        wanted = [int(a / b), a - b * int(a / b)] if b else [None, None]
        wanted += [int(a / 4), a % 16 // 2, 0, a * b, a * 4, a >> b % 8 & 3 if b % 8 < 3 else None]
        assert got == [x and x % 256 for x in wanted], (a, b)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("wire [7:0] w = a + 1; assign w = b + 1; assign y[0] = w;", "more than one driver"),
        ("wire w = !(w & a[0]); assign y[0] = w;", "combinational loop"),
        ("always @(posedge a[0]) y[0] <= b;", "rising edge of one clock"),
        ("missing u(a);", "Yosys cannot read the design: .*missing"),
    ],
)
def test_what_gates_cannot_stand_for_is_refused(tmp_path, body, message):
    with pytest.raises(GaveUp, match=message):
        read(tmp_path, body).build(Aig(), {})


@pytest.mark.parametrize(
    ("initial", "step", "reached"), [(0, 1, True), (0, 2, False), (None, 2, True)]
)
def test_the_model_checker_has_no_depth_bound_and_no_favourite_start(initial, step, reached):
    aig = Aig()
    count, carry = aig.word(9), FALSE
    for bit, add in zip(count, constant(step, 9), strict=True):
        half = aig.differ(bit, add)
        aig.registers[bit] = Register(aig.differ(half, carry), initial)
        carry = aig.choose(half, carry, bit)
    assert reachable(aig, aig.every(count), Deadline(120)) == reached
