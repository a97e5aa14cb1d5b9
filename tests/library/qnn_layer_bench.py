"""A cocotb test: a per-channel QNN layer, through the bridge and the registers into the AXI top."""

import numpy as np

from requant import ROUNDINGS, bridge, qnn, requantize
from requant_tb import registers
from requant_tb.batch import Batch
from requant_tb.regression import plan
from requant_tb.regression.axis_bench import Top
from requant_tb.regression.harness import test

U8, S8 = qnn.DataType.UFIXED_POINT_8, qnn.DataType.SFIXED_POINT_8
SCALES = [0.0054, 0.0051, 0.0062, 0.0077, 0.0031]


class Job(plan.Job):
    modules = (__name__,)


@test(Top)
async def qnn_layer(top):
    source = qnn.Tensor(U8, qnn.ScaleOffset(0.0086, -102))
    weight = qnn.Tensor(S8, qnn.AxisScaleOffset(1, SCALES))
    output = qnn.Tensor(U8, qnn.ScaleOffset(0.021, -117))
    x, w = top.rng.integers(0, 256, (60, 16)), top.rng.integers(-127, 128, (16, len(SCALES)))
    acc = (x - bridge.describe(source).zero_point) @ w
    bias = top.rng.integers(-5000, 5000, len(SCALES))
    # The layer in real numbers, which owes nothing to the bridge.
    real = source.dequantize(x) @ weight.dequantize(w) + bias * 0.0086 * np.array(SCALES)
    nearest = output.quantize(real, ties="even")

    for rounding in ROUNDINGS:
        layer = bridge.requantize_arguments(source, weight, output, rounding=rounding)
        await top.bus.write(registers.writes(**layer, bias=bias))
        (frame,) = await top.stream([Batch.of(acc, **layer, bias=bias)])
        codes = np.frombuffer(bytes(frame.tdata), "<i2").reshape(acc.shape)
        assert np.array_equal(codes, requantize(acc, **layer, bias=bias))
        assert np.abs(codes - nearest).max() <= 1
        assert np.mean(codes == nearest) > 0.97
