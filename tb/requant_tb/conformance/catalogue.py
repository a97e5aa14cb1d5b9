"""Every vector file: who recorded it, its arrays, and the library call that must reproduce it."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple

import requant
from requant import acl, bridge, neon, rules
from requant_tb.conformance import megdnn_files
from requant_tb.conformance.compare import Columns, Group


class Entry(NamedTuple):
    upstream: str
    groups: Callable[[Columns], Iterable[Group]]


CATALOGUE: dict[str, Entry] = {}


def _add(name: str, upstream: str, arrays: str, model: Callable[..., Any], **options: Any) -> None:
    inputs, outputs = map(str.split, arrays.split("->"))
    call = partial(model, **options)
    file = name if "." in name else f"{name}.npz"
    CATALOGUE[file] = Entry(upstream, lambda columns: [Group(columns, inputs, outputs, call)])


def _neon() -> None:
    def add(mnemonic: str, types: str, inputs: str, **options: int) -> None:
        name, arrays = f"neon_{mnemonic}_{types}", f"{inputs} -> out qc"
        _add(name, "AArch64 on QEMU 7.2", arrays, getattr(neon, mnemonic), qc=True, **options)

    for bits in 16, 32:
        for mnemonic in "sqadd", "sqdmulh", "sqrdmulh", "sshl", "srshl", "sqshl", "sqrshl":
            add(mnemonic, f"s{bits}", "a b", bits=bits)
        add("sqrdmlah", f"s{bits}", "c a b", bits=bits)
        add("sqxtn", f"s{bits}_s{bits // 2}", "a", bits=bits)
        add("sqxtun", f"s{bits}_u{bits // 2}", "a", bits=bits)
        add("sqrshrn", f"s{bits}_s{bits // 2}", "a n", bits=bits)
        add("sqrshrun", f"s{bits}_u{bits // 2}", "a n", bits=bits)
    for mnemonic in "fcvtns", "fcvtzs", "fcvtas":
        add(mnemonic, "f32_s32", "a")


def _acl() -> None:
    def add(name: str, inputs: str, model: Callable[..., Any], **options: str) -> None:
        _add(f"acl_{name}", "Compute Library 19.08", f"{inputs} -> out", model, **options)

    add("rounding_divide_by_pow2_vector", "x exponent", acl.rounding_divide_by_pow2)
    add("rounding_divide_by_pow2_vector_wide", "x exponent", acl.rounding_divide_by_pow2)
    add("rounding_divide_by_pow2_scalar", "x exponent", acl.rounding_divide_by_pow2_scalar)
    for relu, bounds in ("", ""), ("_relu", "min max"):
        inputs = f"acc multiplier shift offset {bounds}"
        add(f"finalize_quantization_vector{relu}", inputs, acl.finalize_quantization)
        add(f"finalize_quantization_scalar{relu}", inputs, acl.finalize_quantization_scalar)
    for arch in "aarch64_unfused", "aarch64_fused", "armv7":
        add(f"vquantize_{arch}", "x scale offset", acl.vquantize, arch=arch)
        add(f"vmlaq_qasymm8_{arch}", "vd vs vo", acl.vmlaq_qasymm8, arch=arch)
    for arch in "aarch64", "armv7":
        add(f"vdequantize_u8_{arch}", "q scale offset", acl.vdequantize, arch=arch)
        add(f"vdequantize_s8_{arch}", "q scale", acl.vdequantize, arch=arch)


TFLITE = "tflite-micro 90b983c2"


def _multipliers() -> None:
    def add(name: str, upstream: str, model: Callable[..., Any]) -> None:
        status = "ok" if name.startswith("acl") else ""
        _add(f"quantize_multiplier_{name}", upstream, f"scale -> multiplier shift {status}", model)

    add("tflite", TFLITE, requant.quantize_multiplier)
    add("tflite_single", TFLITE, rules.quantize_multiplier_single)
    add("acl_2023", "Compute Library 69766d60", acl.calculate_quantized_multiplier)
    for which in "less_than_one", "greater_than_one":
        model = getattr(acl, f"calculate_quantized_multiplier_{which}")
        add(f"acl_1908_{which}", "Compute Library 19.08", model)


def _requantize() -> None:
    def add(name: str, upstream: str, rounding: str) -> None:
        rescale = partial(requant.rescale, rounding=rounding)
        model = rules.single_lanes if rounding == "single_lanes" else rescale
        _add(f"requant_{name}", upstream, "acc multiplier shift -> out", model)

    def add_scaled(name: str, upstream: str, rounding: str) -> None:
        def model(acc: Any, scale: Any, zero_point: Any) -> Any:
            return requant.requantize(acc, scale=scale, zero_point=zero_point, rounding=rounding)

        _add(f"requant_{name}", upstream, "acc scale zero_point -> out", model)

    for rounding in "double", "single":
        add(f"tflite_{rounding}", TFLITE, rounding)
        add(f"cmsis_nn_{rounding}", "CMSIS-NN 99f736a6", rounding)
        add(f"tosa_{rounding}", "TOSA reference 1.1.0d", rounding)
    add("tflite_neon_double", TFLITE, "double_up")
    add("tflite_neon_single", TFLITE, "single_lanes")
    add("ruy_reference", "ruy 2af88863", "single")
    add("ruy_neon", "ruy 2af88863", "single_lanes")
    add_scaled("xnnpack_rndnu", "XNNPACK 75db3c09", "single")
    add_scaled("xnnpack_fp32", "XNNPACK 75db3c09", "float32")
    add_scaled("onnxruntime", "ONNX Runtime 1.32.0", "float32")


# Convolution and fully connected, in LiteRT's three kernel sets and in tflite-micro.
RUNTIME_RULES = {
    "conv_ref": "double",
    "conv_opt": "double_up",
    "conv_xnn": "float32",
    "conv_tflm": "double",
    "fc_ref": "float64",
    "fc_opt": "double_up",
    "fc_xnn": "float32",
    "fc_tflm": "double",
}


def _runtimes(input: Any, weight: Any, output: Any, zero_point: Any, acc: Any) -> tuple[Any, ...]:
    def result(rule: str) -> Any:
        scale = bridge.real_scale(input, weight, output, "F" if rule == "float32" else "D")
        if rule == "float64":
            return (rules.float64(acc, scale) + zero_point).clip(-128, 127)
        return requant.requantize(acc, scale=scale, zero_point=zero_point, rounding=rule)

    integer_form = requant.quantize_multiplier(bridge.real_scale(input, weight, output))
    return *integer_form, *map(result, RUNTIME_RULES.values())


_neon()
_acl()
_multipliers()
_requantize()
_add(
    "runtimes_directed.csv",
    "LiteRT 2.4.1, tflite-micro 20261023",
    "in_scale weight_scale out_scale out_zero_point acc_with_bias -> multiplier exponent "
    + " ".join(RUNTIME_RULES),
    _runtimes,
)
CATALOGUE |= {name: Entry(by, megdnn_files.groups) for name, by in megdnn_files.FILES.items()}
