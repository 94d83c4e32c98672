"""Elementary functions as polynomials.

A call to the C library's ``exp`` keeps a loop scalar. These have no calls and no branches, so
the compiler vectorises the loop around them with whatever instructions the machine has.
"""

import math
from typing import Any

import numpy as np
from numba import types
from numba.extending import overload

from multicond.kernels.jit import kernel, scalar, step

LN2 = math.log(2)
f32 = np.float32

# Taylor coefficients, highest power first.
_EXP_DOUBLE = tuple(1 / math.factorial(k) for k in range(11, -1, -1))
_EXP_SINGLE = tuple(f32(c) for c in _EXP_DOUBLE[-7:])
_ATANH = tuple(f32(2 / k) for k in (9, 7, 5, 3, 1))
_SINE = tuple(f32((-1) ** k / math.factorial(2 * k + 1)) for k in range(5, -1, -1))


@step
def _polynomial(coefficients: Any, x: Any) -> Any:
    total = coefficients[0]
    for coefficient in coefficients[1:]:
        total = total * x + coefficient
    return total


# exp(x) = 2ⁿ exp(r), with n the integer nearest x / ln 2. Adding 1.5 · 2^(mantissa bits) rounds
# to that integer and leaves it in the low bits, from where a shift adds it to the exponent.
# The lower clip keeps products of results clear of subnormal numbers, which are slow.


@scalar
def _exp_double(x: Any) -> Any:
    x = -300.0 if x < -300.0 else x
    rounded = np.float64(x * (1 / LN2) + 1.5 * 2**52)
    power = np.int64((rounded.view(np.int64) + 1023) << 52).view(np.float64)
    return power * _polynomial(_EXP_DOUBLE, x - (rounded - 1.5 * 2**52) * LN2)


@scalar
def _exp_single(x: Any) -> Any:
    x = f32(-40) if x < f32(-40) else x
    rounded = f32(x * f32(1 / LN2) + f32(1.5 * 2**23))
    power = np.int32((rounded.view(np.int32) + 127) << 23).view(np.float32)
    return power * _polynomial(_EXP_SINGLE, x - (rounded - f32(1.5 * 2**23)) * f32(LN2))


def exp(x: Any) -> Any:
    """Return exp(x) in the precision of x, for x below overflow. Compiled code only.

    The relative error is under 1e-13 in double precision and 1e-6 in single. Arguments below
    −300 and −40 respectively are raised to that value.
    """
    raise NotImplementedError


@overload(exp, jit_options={"forceinline": True})
def _exp_by_precision(x):  # type: ignore[no-untyped-def]  # Numba compares the signatures.
    chosen = _exp_single if x == types.float32 else _exp_double
    return lambda x: chosen(x)


@scalar
def log_single(x: Any) -> Any:
    """Return log(x) for a positive float32, as n ln 2 + 2 atanh((m − 1)/(m + 1)), m near 1."""
    bits = f32(x).view(np.int32)
    exponent = np.int32(np.int32(bits - f32(0.5**0.5).view(np.int32)) >> 23)
    mantissa = np.int32(bits - (exponent << 23)).view(np.float32)
    ratio = (mantissa - f32(1)) / (mantissa + f32(1))
    return f32(exponent) * f32(LN2) + ratio * _polynomial(_ATANH, ratio * ratio)


@scalar
def sine_single(x: Any) -> Any:
    """Return sin(x) for a float32 in [−π/2, π/2]."""
    return x * _polynomial(_SINE, x * x)


@kernel
def softmax_columns(scores: np.ndarray, scale: np.ndarray) -> np.ndarray:
    """Replace each column of ``scores`` by its softmax times ``scale``; return its log-sum-exp.

    Alternatives run down a column and examples along a row, so every inner loop is long and
    contiguous however few the alternatives.
    """
    n_alternatives, n_examples = scores.shape
    peak = scores[0].copy()
    for k in range(1, n_alternatives):
        for i in range(n_examples):
            peak[i] = scores[k, i] if scores[k, i] > peak[i] else peak[i]
    total = np.zeros_like(peak)
    for k in range(n_alternatives):
        for i in range(n_examples):
            scores[k, i] = exp(scores[k, i] - peak[i])
            total[i] += scores[k, i]
    for i in range(n_examples):
        peak[i] += math.log(total[i])
    for i in range(n_examples):
        total[i] = scale[i] / total[i]
    for k in range(n_alternatives):
        for i in range(n_examples):
            scores[k, i] *= total[i]
    return peak
