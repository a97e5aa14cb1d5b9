"""`requant.neon` against the real instruction encodings, run in an AArch64 emulator."""

import os

import numpy as np
import pytest
from unicorn import UC_ARCH_ARM64, UC_MODE_ARM, Uc, arm64_const

from requant import neon

SEED = int(os.environ.get("REQUANT_SEED", "0"))
COUNT = 20_000

# Each with Vd = v0, Vn = v1, Vm = v2, and its size or shift field clear.
THREE_REGISTERS = {
    "sqadd": 0x4E220C20,
    "sqdmulh": 0x4E22B420,
    "sqrdmulh": 0x6E22B420,
    "sqrdmlah": 0x6E028420,
    "sshl": 0x4E224420,
    "srshl": 0x4E225420,
    "sqshl": 0x4E224C20,
    "sqrshl": 0x4E225C20,
}
NARROWS = {"sqxtn": 0x0E214820, "sqxtun": 0x2E212820}
SHIFTED_NARROWS = {"sqrshrn": 0x0F009C20, "sqrshrun": 0x2F008C20}
CONVERSIONS = {"fcvtns": 0x4E21A820, "fcvtzs": 0x4EA1B820, "fcvtas": 0x4E21C820}

CODE, DATA = 0x10000, 0x100000


def emulate(instruction, dtype, v1, v2=0, v0=0):
    """The result and QC for each case. A case is alone in lane 0, so QC is its own."""
    loop = [
        0xBD400000,  # ldr s0, [x0]
        0xBD400401,  # ldr s1, [x0, #4]
        0xBD400802,  # ldr s2, [x0, #8]
        0xD51B443F,  # msr fpsr, xzr
        instruction,
        0xD53B4422,  # mrs x2, fpsr
        0xBD000000,  # str s0, [x0]
        0xB9000C02,  # str w2, [x0, #12]
        0x91004000,  # add x0, x0, #16
        0xF1000421,  # subs x1, x1, #1
        0x54FFFEC1,  # b.ne to the top
    ]
    records = np.zeros((len(v1), 4), "<u4")
    for column, lane in enumerate([v0, v1, v2]):
        records[:, column] = lane if np.isscalar(lane) else lane.view(f"u{lane.itemsize}")
    cpu = Uc(UC_ARCH_ARM64, UC_MODE_ARM)
    cpu.ctl_set_cpu_model(arm64_const.UC_CPU_ARM64_MAX)  # SQRDMLAH needs Armv8.1
    cpu.reg_write(arm64_const.UC_ARM64_REG_CPACR_EL1, 3 << 20)  # turn NEON on
    cpu.mem_map(CODE, 0x1000)
    cpu.mem_map(DATA, 1 << 21)
    cpu.mem_write(CODE, np.array(loop, "<u4").tobytes())
    cpu.mem_write(DATA, records.tobytes())
    cpu.reg_write(arm64_const.UC_ARM64_REG_X0, DATA)
    cpu.reg_write(arm64_const.UC_ARM64_REG_X1, len(records))
    cpu.emu_start(CODE, CODE + 4 * len(loop))
    records = np.frombuffer(cpu.mem_read(DATA, records.nbytes), "<u4").reshape(-1, 4)
    return records[:, 0].astype(dtype), (records[:, 3] >> 27 & 1).astype(np.uint8)


def lanes(rng, bits):
    """Every magnitude, few-bit values that make ties, and the neighbours of both extremes."""
    values = rng.integers(-(1 << bits - 1), 1 << bits - 1, COUNT) >> rng.integers(0, bits, COUNT)
    sparse = (rng.integers(-3, 4, COUNT) << rng.integers(0, bits, COUNT)) + rng.integers(
        -1, 2, COUNT
    )
    extreme = (1 << bits - 1) + rng.integers(-1, 2, COUNT)
    return np.choose(rng.choice(3, COUNT, p=[0.5, 0.4, 0.1]), [values, sparse, extreme]).astype(
        f"int{bits}"
    )


def one_operand(bits):
    if bits == 16:
        return np.arange(-32768, 32768, dtype=np.int16)
    return lanes(np.random.default_rng(SEED), bits)


def narrowed(mnemonic, bits):
    return f"{'u' * mnemonic.endswith('un')}int{bits // 2}"


def assert_same(ours, real):
    for mine, theirs in zip(ours, real, strict=True):
        np.testing.assert_array_equal(mine, theirs, strict=True)


@pytest.mark.parametrize("bits", [16, 32])
@pytest.mark.parametrize("mnemonic", THREE_REGISTERS)
def test_three_registers(mnemonic, bits):
    rng = np.random.default_rng(SEED)
    a, b, c = lanes(rng, bits), lanes(rng, bits), lanes(rng, bits)
    if mnemonic.endswith("shl"):  # useful counts, under junk that must be ignored
        b[::2] = b[::2] & ~0xFF | rng.integers(-bits - 2, bits + 3, COUNT // 2) & 0xFF
    real = emulate(THREE_REGISTERS[mnemonic] | bits // 16 << 22, a.dtype, a, b, c)
    operands = (c, a, b) if mnemonic == "sqrdmlah" else (a, b)
    assert_same(getattr(neon, mnemonic)(*operands, qc=True), real)
    assert real[1].any() == mnemonic.startswith("sq")


@pytest.mark.parametrize("bits", [16, 32])
@pytest.mark.parametrize("mnemonic", NARROWS)
def test_narrowing(mnemonic, bits):
    a = one_operand(bits)
    real = emulate(NARROWS[mnemonic] | bits // 32 << 22, narrowed(mnemonic, bits), a)
    assert_same(getattr(neon, mnemonic)(a, qc=True), real)


@pytest.mark.parametrize("bits", [16, 32])
@pytest.mark.parametrize("mnemonic", SHIFTED_NARROWS)
def test_shifted_narrowing(mnemonic, bits):
    a = one_operand(bits)
    for n in range(1, bits // 2 + 1):
        real = emulate(SHIFTED_NARROWS[mnemonic] | bits - n << 16, narrowed(mnemonic, bits), a)
        assert_same(getattr(neon, mnemonic)(a, n, qc=True), real)


@pytest.mark.parametrize("mnemonic", CONVERSIONS)
def test_conversion(mnemonic):
    rng = np.random.default_rng(SEED)
    halves = (lanes(rng, 32) / 2).astype(np.float32).view(np.int32)
    patterns = [rng.integers(0, 1 << 32, COUNT), halves - 1, halves, halves + 1]
    patterns += [np.arange(512) << 23, (np.arange(512) << 23) + 1]  # each exponent, NaN included
    a = np.concatenate(patterns).astype(np.uint32).view(np.float32)
    assert_same(getattr(neon, mnemonic)(a, qc=True), emulate(CONVERSIONS[mnemonic], np.int32, a))


def test_the_comparison_tells_neighbouring_instructions_apart():
    a = one_operand(16)
    with pytest.raises(AssertionError):
        real = emulate(THREE_REGISTERS["sqdmulh"] | 1 << 22, np.int16, a, a)
        assert_same(neon.sqrdmulh(a, a, qc=True), real)
