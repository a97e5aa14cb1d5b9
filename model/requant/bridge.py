"""From a layer's quantization parameters, in any convention, to the arguments of `requantize`."""

import math
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from requant import acl, qnn
from requant.arguments import choice, integer, limits
from requant.core import DTYPES, Bounds, from_scale, requantize
from requant.elementwise import FLOAT32_MAX, f32, on_floats, real, require_within
from requant.megdnn.dtypes import Quantized
from requant.schemes import SCHEMES

__all__ = ["Quantization", "describe", "real_scale", "requantize_arguments"]


class Quantization(NamedTuple):
    """TFLite's and ONNX's convention: real = scale * (q - zero_point).

    `bounds` are the lowest and highest code, where the codes do not fill `dtype`.
    """

    scale: Any
    zero_point: Any = 0
    dtype: DTypeLike = np.int8
    bounds: tuple[int, int] | None = None


Parameters = Quantization | acl.UniformQuantizationInfo | Quantized | qnn.Tensor

# The types in which the product and the quotient are taken.
_FORMS = {"D": ("f8", "f8"), "P": ("f4", "f8"), "F": ("f4", "f4")}


def describe(parameters: Parameters) -> Quantization:
    """The same parameters in TFLite's convention. Compute Library's are for QASYMM8, or uint8."""
    match parameters:
        case Quantization():
            return parameters
        case acl.UniformQuantizationInfo(scale, offset):
            return Quantization(scale, offset, np.uint8)
        case Quantized(scale, zero_point):
            bounds = parameters.low, parameters.high
            return Quantization(scale, zero_point, parameters.storage, bounds)
        case qnn.Tensor(data_type, encoding):
            grid = encoding.grid(data_type)
            return Quantization(grid.scale, -grid.offset, grid.container, grid.limits)
    raise TypeError(
        f"cannot tell the convention of {parameters!r:.80}; give a bridge.Quantization, an "
        "acl.UniformQuantizationInfo, a quantized megdnn type or a qnn.Tensor"
    )


def real_scale(input: ArrayLike, weight: ArrayLike, output: ArrayLike, form: str = "D") -> Any:
    """input * weight / output as a runtime forms it, from float32 scales. The result is float64.

    "D" works in float64. "P" takes the product in float32, as older LiteRT and tflite-micro do for
    some operators. "F" works in float32, as XNNPACK and ONNX Runtime do.
    """
    product, quotient = choice("form", form, _FORMS)
    given = {"input scale": input, "weight scale": weight, "output scale": output}

    def formula(*parts: Any) -> Any:
        si, sw, so = scales = [f32(each) for each in parts]
        for name, scale in zip(given, scales, strict=True):
            least = 0 if name == "weight scale" else math.ulp(0)  # 0 is a dead channel
            require_within(name, scale, least, FLOAT32_MAX, "above 0 and finite in float32")
        return partial(np.divide, np.multiply(si, sw, dtype=product), so, dtype=quotient)

    return on_floats(formula, np.float64, **{name: real(name, x) for name, x in given.items()})


def requantize_arguments(
    input: Parameters,
    weight: Parameters,
    output: Parameters,
    *,
    rounding: str = "double",
    form: str | None = None,
    clamp: Bounds | None = None,
) -> dict[str, Any]:
    """multiplier, shift, rounding, zero_point, dtype and clamp, for `requantize` or for the unit.

    The real scale is formed as "F" for the float32 rounding and as "D" otherwise, unless `form`
    says which. `clamp` is an activation's bounds, in output codes. Per-channel weights give one
    multiplier and shift for each channel, which run along the accumulators' last axis.

    The accumulators must be sums of (input - zero point) * (weight - zero point).
    """
    choice("rounding", rounding, SCHEMES)
    source, weights, result = map(describe, (input, weight, output))
    for name, each in ("input", source), ("output", result):
        if np.size(each.scale) != 1 or np.size(each.zero_point) != 1:
            raise ValueError(f"the {name} is quantized per channel; only the weight may be")
    dtype = np.dtype(result.dtype).name
    if dtype not in DTYPES:
        hint = "; as_signed() turns a QNN uint16 tensor into int16" * isinstance(output, qnn.Tensor)
        raise ValueError(f"the output is {dtype}; it must be one of {', '.join(DTYPES)}{hint}")

    if form is None:
        form = "F" if rounding == "float32" else "D"
    scale = np.squeeze(real_scale(source.scale, weights.scale, result.scale, form))
    if scale.ndim > 1:
        raise ValueError(f"the weight's scales have shape {scale.shape}; give one for each channel")
    multiplier, shift = from_scale(scale if scale.ndim else float(scale), rounding)

    low, high = result.bounds or limits(dtype)
    zero_point = integer("the output's zero point", result.zero_point, *limits(dtype)).value
    arguments = {
        "multiplier": multiplier,
        "shift": shift,
        "rounding": rounding,
        "zero_point": np.asarray(zero_point).item(),
        "dtype": dtype,
        "clamp": (low, high) if clamp is None else clamp,
    }
    requantize(0, **arguments)  # refuses a bad clamp now, with the usual message
    for bound in arguments["clamp"]:
        integer("clamp", bound, low, high, ", the output's range of codes")
    return arguments
