"""Arm Compute Library 19.08: `NEAsymm.h` and the multiplier helpers.

Here a positive shift goes **right**, and `offset` is the zero point: real = scale * (q - offset).
"""

from requant.acl.fixed_point import (
    finalize_quantization,
    finalize_quantization_scalar,
    rounding_divide_by_pow2,
    rounding_divide_by_pow2_scalar,
)
from requant.acl.floating import UniformQuantizationInfo, vdequantize, vmlaq_qasymm8, vquantize
from requant.acl.multipliers import (
    calculate_quantized_multiplier,
    calculate_quantized_multiplier_greater_than_one,
    calculate_quantized_multiplier_less_than_one,
)

__all__ = [
    "UniformQuantizationInfo",
    "calculate_quantized_multiplier",
    "calculate_quantized_multiplier_greater_than_one",
    "calculate_quantized_multiplier_less_than_one",
    "finalize_quantization",
    "finalize_quantization_scalar",
    "rounding_divide_by_pow2",
    "rounding_divide_by_pow2_scalar",
    "vdequantize",
    "vmlaq_qasymm8",
    "vquantize",
]
