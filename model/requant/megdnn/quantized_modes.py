"""The 48 quantized modes, as functions of the dequantized operands.

Operands are float32, so every operation rounds to float32, in the order written. That order is
upstream's, and changing it changes results.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from requant.elementwise import f32, round_away


def _libm(function: Callable[..., Any]) -> Callable[..., Any]:
    """A float32 function of the maths library, as a correctly rounding one would answer."""
    return lambda *operands: f32(function(*(np.asarray(each, np.float64) for each in operands)))


def _special(name: str, a: Any) -> Any:
    try:
        from scipy import special
    except ImportError:
        raise ImportError(f'Q{name.upper()} needs scipy: install requant\'s "libm" extra') from None
    return _libm(getattr(special, name))(a)


def _h_swish(a: Any) -> Any:
    return a * np.clip(a + 3, 0, 6) * (np.float32(1) / 6)


def _h_swish_grad(a: Any, b: Any) -> Any:
    return np.where(a < -3, 0, np.where(a > 3, b, (2 * a + 3) / 6 * b))


def _fast_tanh_grad(a: Any, b: Any) -> Any:
    square = a * a
    denominator = 3 + square
    return (-48 * square / denominator + 27 + square) / (denominator * 9) * b


def _sigmoid(a: Any) -> Any:
    return 1 / (_libm(np.exp)(-a) + 1)


def _log_sum_exp(a: Any, b: Any) -> Any:
    small, large = np.minimum(a, b), np.maximum(a, b)
    return large + _libm(np.log1p)(_libm(np.exp)(small - large))


# The same on any IEEE machine, unless a compiler fuses multiplies and adds.
EXACT: dict[str, Callable[..., Any]] = {
    "QRELU": lambda a: np.maximum(a, 0),
    "QABS": lambda a: np.abs(a),
    "QNEGATE": lambda a: -a,
    "QCEIL": lambda a: np.ceil(a),
    "QFLOOR": lambda a: np.floor(a),
    "QROUND": round_away,
    "QH_SWISH": _h_swish,
    "QFAST_TANH": lambda a: a * (27 + a * a) / (27 + 9 * a * a),
    "QADD": lambda a, b: a + b,
    "QSUB": lambda a, b: a - b,
    "QMUL": lambda a, b: a * b,
    "QTRUE_DIV": lambda a, b: a / b,
    "QFLOOR_DIV": lambda a, b: np.floor(a / b),
    "QMOD": lambda a, b: np.fmod(a, b),
    "QMAX": lambda a, b: np.where(a > b, a, b),
    "QMIN": lambda a, b: np.where(a < b, a, b),
    "QLT": lambda a, b: a < b,
    "QLEQ": lambda a, b: a <= b,
    "QEQ": lambda a, b: a == b,
    "QFUSE_ADD_RELU": lambda a, b: np.maximum(a + b, 0),
    "QFUSE_ADD_H_SWISH": lambda a, b: _h_swish(a + b),
    "QABS_GRAD": lambda a, b: np.where(a > 0, b, -b),
    "QSWITCH_GT0": lambda a, b: np.where(a > 0, b, 0),
    "QSIGMOID_GRAD": lambda a, b: a * (1 - a) * b,
    "QTANH_GRAD": lambda a, b: (1 - a * a) * b,
    "QH_SWISH_GRAD": _h_swish_grad,
    "QFAST_TANH_GRAD": _fast_tanh_grad,
    "QFUSE_MUL_ADD3": lambda a, b, c: a * b + c,
    "QCOND_LEQ_MOV": lambda a, b, c: np.where(a <= b, c, 0),
}

# These rest on the platform's maths library, so a result near a tie can differ by one code.
LIBM: dict[str, Callable[..., Any]] = {
    "QACOS": lambda a: _libm(np.arccos)(a),
    "QASIN": lambda a: _libm(np.arcsin)(a),
    "QCOS": lambda a: _libm(np.cos)(a),
    "QSIN": lambda a: _libm(np.sin)(a),
    "QEXP": lambda a: _libm(np.exp)(a),
    "QEXPM1": lambda a: _libm(np.expm1)(a),
    "QLOG": lambda a: _libm(np.log)(a),
    "QLOG1P": lambda a: _libm(np.log1p)(a),
    "QTANH": lambda a: _libm(np.tanh)(a),
    "QSIGMOID": _sigmoid,
    "QERF": lambda a: _special("erf", a),
    "QERFC": lambda a: _special("erfc", a),
    "QERFINV": lambda a: _special("erfinv", a),
    "QERFCINV": lambda a: _special("erfcinv", a),
    "QPOW": lambda a, b: _libm(np.power)(a, b),
    "QATAN2": lambda a, b: _libm(np.arctan2)(a, b),
    "QFUSE_ADD_TANH": lambda a, b: _libm(np.tanh)(a + b),
    "QFUSE_ADD_SIGMOID": lambda a, b: _sigmoid(a + b),
    "QLOG_SUM_EXP": _log_sum_exp,
}
