"""Which runtime rounds how. tests/replay/test_runtime_rules.py runs every row on the real thing."""

import platform
import re
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from requant_tb.replay.layer import Layer


class Runtime(NamedTuple):
    package: str
    extra: str
    tested: tuple[str, ...]  # versions, oldest first


_LITERT = Runtime("ai-edge-litert", "litert", ("1.2.0", "1.4.0", "2.3.0", "2.4.1"))
MICRO, ONNX = "tflite-micro", "onnxruntime"
REFERENCE, OPTIMIZED, XNNPACK = "litert-reference", "litert-optimized", "litert-xnnpack"
RUNTIMES = {
    MICRO: Runtime("tflite-micro", "tflite-micro", ("0.dev20261023182759",)),
    REFERENCE: _LITERT,
    OPTIMIZED: _LITERT,
    XNNPACK: _LITERT,
    ONNX: Runtime("onnxruntime", "onnx", ("1.32.0",)),
}
TESTED_PROCESSOR = "x86-64 with AVX-512 VNNI"
FALLBACK = {XNNPACK: OPTIMIZED}  # who runs the layers that a delegate turns down

CONV, DEPTHWISE, FULLY_CONNECTED = "conv", "depthwise", "fully connected"
CONVS = (CONV, DEPTHWISE)
ANY = (*CONVS, FULLY_CONNECTED)
INT8, UINT8 = "int8", "uint8"
BIAS32, BIAS64, NO_BIAS = (f"int16, {bias} bias" for bias in ("int32", "int64", "no"))
BYTES, WIDE = (INT8, UINT8), (BIAS64, NO_BIAS)


class Row(NamedTuple):
    runtime: str
    kinds: tuple[str, ...]
    types: tuple[str, ...]
    rule: str  # one of the four roundings, "float64" or "multiplier16"
    form: str = "D"  # of the real scale: see `requant.bridge.real_scale`
    only: str | None = None  # a trait that the layer must have
    until: str | None = None  # the last tested version that does this
    rest: str | None = None  # the rule for channels beyond the last full group of eight


# The first row that fits a layer is its rule.
RULES = (
    Row(MICRO, ANY, (INT8,), "double"),
    Row(MICRO, (CONV, FULLY_CONNECTED), (BIAS32,), "double"),
    Row(MICRO, ANY, WIDE, "multiplier16"),
    Row(REFERENCE, (FULLY_CONNECTED,), (*BYTES, BIAS32), "double", "P", "per tensor", "1.2.0"),
    Row(REFERENCE, (FULLY_CONNECTED,), (INT8, BIAS32), "double", until="1.2.0"),
    Row(REFERENCE, (FULLY_CONNECTED,), WIDE, "multiplier16", until="1.2.0"),
    Row(REFERENCE, (FULLY_CONNECTED,), (*BYTES, BIAS32, *WIDE), "float64"),
    Row(REFERENCE, CONVS, (UINT8,), "double", "P", until="2.3.0"),
    Row(REFERENCE, CONVS, BYTES, "double"),
    Row(REFERENCE, (CONV,), (BIAS32,), "double"),
    Row(REFERENCE, (CONV,), (BIAS64,), "multiplier16"),
    Row(REFERENCE, (DEPTHWISE,), WIDE, "multiplier16"),
    Row(OPTIMIZED, (CONV,), (UINT8,), "double", "P", "grouped", "2.3.0"),
    Row(OPTIMIZED, (CONV,), (*BYTES, BIAS32), "double", only="grouped"),
    Row(OPTIMIZED, (CONV,), (UINT8,), "double_up", "P", until="2.3.0"),
    Row(OPTIMIZED, (CONV,), (*BYTES, BIAS32), "double_up"),
    Row(OPTIMIZED, (DEPTHWISE,), (INT8,), "double_up", rest="double"),
    Row(OPTIMIZED, (DEPTHWISE,), (UINT8,), "double", "P", until="2.3.0"),
    Row(OPTIMIZED, (DEPTHWISE,), (UINT8,), "double"),
    Row(OPTIMIZED, (CONV,), (BIAS64,), "multiplier16"),
    Row(OPTIMIZED, (DEPTHWISE,), WIDE, "multiplier16"),
    Row(
        OPTIMIZED,
        (FULLY_CONNECTED,),
        (*BYTES, BIAS32, NO_BIAS),
        "double_up",
        "P",
        "per tensor",
        "2.3.0",
    ),
    Row(OPTIMIZED, (FULLY_CONNECTED,), (*BYTES, BIAS32, NO_BIAS), "double_up"),
    Row(OPTIMIZED, (FULLY_CONNECTED,), (BIAS64,), "multiplier16", until="1.2.0"),
    Row(OPTIMIZED, (FULLY_CONNECTED,), (BIAS64,), "float64"),
    Row(XNNPACK, ANY, BYTES, "float32", "F", only="delegated"),
    Row(ONNX, ANY, BYTES, "float32", "F"),
)


def row_for(runtime: str, version: str, layer: "Layer") -> Row | None:
    release = _release(nearest_tested(runtime, version))
    for row in RULES:
        if (
            row.runtime == runtime
            and layer.kind in row.kinds
            and layer.types in row.types
            and row.only in (None, *layer.traits)
            and (row.until is None or release <= _release(row.until))
        ):
            return row
    if runtime in FALLBACK and "delegated" not in layer.traits:
        return row_for(FALLBACK[runtime], version, layer)
    return None


def nearest_tested(runtime: str, version: str) -> str:
    """The newest tested version that is no newer than this one, or else the oldest."""
    oldest, *_ = tested = RUNTIMES[runtime].tested
    return [oldest, *(each for each in tested if _release(each) <= _release(version))][-1]


def untested(runtime: str, version: str) -> list[str]:
    """How this run differs from those that the table was tested on."""
    import numpy as np

    notes = []
    if version != (nearest := nearest_tested(runtime, version)):
        package = RUNTIMES[runtime].package
        notes.append(f"{package} {version} is untested; the rules used are those of {nearest}")
    simd = np.show_config(mode="dicts")["SIMD Extensions"]
    if "AVX512_ICL" not in (*simd.get("baseline", ()), *simd.get("found", ())):  # implies VNNI
        notes.append(
            f"this {platform.machine()} processor is untested; "
            f"the rules were measured on {TESTED_PROCESSOR}"
        )
    return notes


def _release(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]
