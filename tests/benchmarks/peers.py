"""Other ways to compute `double` rounding to int8, each behind a thin wrapper."""

import ctypes
import subprocess
import sys
from pathlib import Path

import numpy as np

from requant_tb import paths

# tosa-tools asks for an older numpy than it needs, so the peers go in a folder of their own.
PACKAGES = ["tosa-tools==2026.11.0", "ethos-u-vela==5.2.0", "apytypes==0.5.1"]
FOLDER = paths.cache("peers")
sys.path.append(str(FOLDER))
if not (FOLDER / ".complete").exists():
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--upgrade", "--no-deps", "--target"]
    subprocess.run([*pip, FOLDER, *PACKAGES], check=True)
    (FOLDER / ".complete").touch()


def gemmlowp(*flags):
    library = FOLDER / f"gemmlowp{''.join(flags)}.so"
    source = Path(__file__).with_name("gemmlowp_avx2.cpp")
    command = ["c++", "-O3", "-DNDEBUG", *flags, "-shared", "-fPIC", source, "-o", library]
    if subprocess.run(command).returncode:
        sys.exit("The benchmark needs an x86 processor with AVX2, and Debian's libgemmlowp-dev.")
    loop = ctypes.CDLL(library).requantize
    loop.argtypes = [ctypes.c_void_p] * 2 + [ctypes.c_long] + [ctypes.c_int] * 3

    def run(acc, multiplier, shift, zero_point):
        out = np.empty(acc.shape, np.int8)
        loop(acc.ctypes.data, out.ctypes.data, acc.size, multiplier, -shift, zero_point)
        return out

    return run


def plain_python(acc, multiplier, shift, zero_point):
    left, right = (shift, 0) if shift > 0 else (0, -shift)
    high = ((acc << left) * multiplier + (1 << 30)) >> 31
    scaled = (high + (1 << right >> 1) - (high < 0 and right > 0)) >> right
    return max(-128, min(127, scaled + zero_point))


def plain_numpy(acc, multiplier, shift, zero_point):
    left, right = shift * (shift > 0), -shift * (shift < 0)
    high = ((acc.astype(np.int64) << left) * multiplier + (1 << 30)) >> 31
    mask = (1 << right) - 1
    scaled = (high >> right) + ((high & mask) > (mask >> 1) + (high < 0))
    return np.minimum(np.maximum(scaled + zero_point, -128), 127).astype(np.int8)


def vela():
    from ethosu.vela.fp_math import multiply_by_quantized_multiplier as scale

    return lambda acc, m, shift, z: max(-128, min(127, int(scale(acc, m, 31 - shift)) + z))


def apytypes(acc, multiplier, shift, zero_point):
    from apytypes import APyFixed, APyFixedArray, OverflowMode, QuantizationMode

    x = APyFixedArray.from_array(acc, int_bits=32, frac_bits=0)
    high = (x * APyFixed(multiplier, int_bits=1, frac_bits=31)).cast(32, 0, QuantizationMode.RND)
    scaled = (high >> -shift).cast(32, 0, QuantizationMode.RND_INF)
    offset = scaled + APyFixed.from_float(zero_point, int_bits=8, frac_bits=0)
    return offset.cast(8, 0, overflow=OverflowMode.SAT).to_numpy().astype(np.int8)


def tosa(count, multiplier, shift, zero_point):
    """The graph is built here, outside the timed call."""
    from tosa_tools import tosa_reference_model as model
    from tosa_tools import tosa_serializer as ts

    graph, kind = ts.TosaSerializer(), ts.DType
    graph.addInputTensor(ts.TosaSerializerTensor("acc", [count], kind.INT32))
    constants = {
        "multiplier": (kind.INT32, multiplier),
        "shift": (kind.INT8, 31 - shift),
        "in_zero": (kind.INT32, 0),
        "out_zero": (kind.INT8, zero_point),
    }
    for name, (dtype, value) in constants.items():
        graph.addConst([1], dtype, [value], name=name)
    out = graph.addOutput([count], kind.INT8, "out")
    attribute = ts.TosaSerializerAttribute()
    attribute.RescaleAttribute(True, ts.RoundingMode.DOUBLE_ROUND, False, False, False)
    graph.addOperator(ts.Op.RESCALE, ["acc", *constants], [out.name], attribute)
    binary = graph.serialize()
    return lambda acc, *_: model.run(binary, [acc])[0][0].view(np.int8)
