"""The model on bit-vectors, and as SystemVerilog, against the model on Python ints."""

import itertools
import subprocess
from dataclasses import replace

import numpy as np
import pytest
import z3
from click.testing import CliRunner

from requant import DTYPES, ROUNDINGS, schemes
from requant.engine.term import Term
from requant_tb import build, tools
from requant_tb.batch import OPERANDS, Batch
from requant_tb.commands import requant
from requant_tb.formal.specification import Specification, pieces
from requant_tb.formal.symbolic import bitvectors, resize
from requant_tb.stimulus import RUNTIME, Space, constructed, corners

EVERYTHING = Space(ROUNDINGS, DTYPES)
NARROW = replace(
    EVERYTHING, acc=(0, 70000), bias=(-3, -3), multiplier=(-9, 1 << 30), shift=(-9, -2)
)


def on_ints(case):
    """No graph is recorded, so nothing is simplified."""
    return schemes.steps(schemes.SCHEMES[case.rounding], case.dtype, *case[:-2])


def evaluated(formula, spec, case):
    terms = {name: term for name, term in spec.inputs.items() if isinstance(term, Term)}
    pairs = zip(terms, bitvectors([*terms.values()]), strict=True)
    values = [(x, z3.BitVecVal(getattr(case, name), x.size())) for name, x in pairs]
    return z3.simplify(z3.substitute(formula, *values))


@pytest.mark.parametrize("space", [EVERYTHING, NARROW], ids=["everything", "narrow"])
def test_every_step_on_bit_vectors_equals_that_on_ints(space):
    for piece in pieces(space):
        spec, edges = Specification(piece), corners(piece)
        steps = z3.Concat([resize(each, 64) for each in bitvectors(spec.steps)])
        for case in Batch.join([constructed(piece, 48), edges[:: len(edges) // 24 + 1]]):
            got = evaluated(steps, spec, case).as_long().to_bytes(steps.size() // 8, "big")
            assert np.frombuffer(got, ">i8").tolist() == list(on_ints(case)), case


def test_the_assumptions_are_the_space_that_simulation_uses():
    space = replace(RUNTIME, roundings=("single",), shift=(-8, 30), relu=True)
    cases = constructed(Space(("single",)), 150)
    cases = Batch.join([cases, cases.replace(min=-128), cases.replace(multiplier=0, shift=0)])
    cases = Batch.join([cases, constructed(space, 100), cases.replace(min=cases.zero_point)[:99]])
    allowed = np.zeros(len(cases), bool)
    for piece in pieces(space):
        spec = Specification(piece)
        formula = z3.And(spec.allowed())
        for n, case in enumerate(cases):
            ranges = (getattr(piece, name) for name in OPERANDS)
            if all(low <= x <= high for x, (low, high) in zip(case, ranges, strict=False)):
                allowed[n] |= z3.is_true(evaluated(formula, spec, case))
    assert allowed.tolist() == space.contains(cases).tolist()
    assert 100 < allowed.sum() < len(cases) - 100


def run_package(folder, statements):
    package, bench = folder / "requant_pkg.sv", folder / "bench.sv"
    assert CliRunner().invoke(requant, ["package", str(package)]).exit_code == 0
    bench.write_text(f"module bench; import requant_pkg::*; {statements} endmodule\n")
    build.icarus("bench", [package, bench], [], folder)
    return subprocess.run(["vvp", "sim.vvp"], cwd=folder, capture_output=True, text=True)


def test_the_package_gives_the_models_results_and_flags(tmp_path):
    edges = corners(EVERYTHING)
    cases = Batch.join([constructed(EVERYTHING, 6000), edges[:: len(edges) // 6000 | 1]])
    np.savetxt(tmp_path / "cases.txt", cases.columns.T, "%d")
    calls = "".join(
        f'{n}: $display("%0d %0d", requantize_{r}_{t}(a,b,m,s,z,l,h), '
        f"saturates_{r}_{t}(a,b,m,s,z,l,h));\n"
        for n, (r, t) in enumerate(itertools.product(ROUNDINGS, DTYPES))
    )
    done = run_package(
        tmp_path,
        f"""int a, b, m, s, z, l, h, r, t, file;
        initial begin
          file = $fopen("cases.txt", "r");
          while ($fscanf(file, "{"%d" * 9}", a, b, m, s, z, l, h, r, t) == 9)
            case ({len(DTYPES)} * r + t) {calls} endcase
        end""",
    )
    wanted = [f"{steps.out} {steps.saturated}" for steps in map(on_ints, cases)]
    assert done.stdout.splitlines() == wanted
    lint = ["--lint-only", "--top-module", "requant_pkg", tmp_path / "requant_pkg.sv"]
    build.run([tools.require("verilator")], lint)


def test_the_package_refuses_a_shift_outside_the_contract(tmp_path):
    done = run_package(tmp_path, "initial $display(requantize_double_int8(1, 0, 1, 31, 0, 0, 9));")
    assert done.returncode and "shift > 30" in done.stdout
