"""Short vectors of floats as values, in portable LLVM instructions.

The compiler's own vectoriser plans for long loops. It leaves a row of 24 labels or 50 topics to
scalar code, unless the length is a constant and each length is compiled anew. Kernels instead pad
such rows to a multiple of ``LANES`` and step through them with ``load`` and ``store``. Vectors
take +, −, × and ÷, with each other or with a number on either side. LLVM maps them to whatever
registers the machine has; nothing here names an instruction set.
"""

import operator
from functools import partial
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from multicond.kernels.intrinsics import vector_address

LANES = 8


def padded(length: int) -> int:
    """Return the least multiple of ``LANES`` that holds ``length``."""
    return -(-length // LANES) * LANES


class Lanes(types.Type):
    """Numba's type for a vector of ``LANES`` floats."""

    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(name=f"Lanes({dtype})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, LANES))


def _shuffled(builder: Any, vector: Any, order: list[int]) -> Any:
    mask = ir.Constant(ir.VectorType(ir.IntType(32), LANES), order)
    return builder.shuffle_vector(vector, vector, mask)


def _as_vector(context: Any, builder: Any, value: Any, kind: Any, lanes: Lanes) -> Any:
    """Return a vector as it is, and a number in every lane."""
    if isinstance(kind, Lanes):
        return value
    number = context.cast(builder, value, kind, lanes.dtype)
    empty = ir.Constant(context.get_value_type(lanes), ir.Undefined)
    return _shuffled(builder, builder.insert_element(empty, number, ir.IntType(32)(0)), [0] * LANES)


def _address(context: Any, builder: Any, kind: Any, array: Any, offset: Any) -> Any:
    vector = context.get_value_type(Lanes(kind.dtype))
    return vector_address(context, builder, kind, vector, array, offset)


@intrinsic
def load(_: Any, array: Any, offset: Any) -> Any:
    """Return the vector at a flat offset of a contiguous array."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, array, *arguments), align=4)

    return Lanes(array.dtype)(array, types.intp), generate


@intrinsic
def store(_: Any, array: Any, offset: Any, vector: Any) -> Any:
    """Write a vector at a flat offset of a contiguous array."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, array, *arguments[:2]), align=4)

    return types.void(array, types.intp, Lanes(array.dtype)), generate


@intrinsic
def splat(_: Any, number: Any) -> Any:
    """Return a vector with a float in every lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _as_vector(context, builder, arguments[0], number, Lanes(number))

    return Lanes(number)(number), generate


def _larger(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", left, right), left, right)


def _in_pairs(instruction: Any) -> Any:
    """Return a code generator that combines a vector's lanes, in pairs, into one number."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        (vector,), distance = arguments, LANES // 2
        while distance:
            partners = _shuffled(builder, vector, [lane ^ distance for lane in range(LANES)])
            vector, distance = instruction(builder, vector, partners), distance // 2
        return builder.extract_element(vector, ir.IntType(32)(0))

    return generate


@intrinsic
def total(_: Any, vector: Any) -> Any:
    """Return the sum of a vector's lanes, added in pairs."""
    return vector.dtype(vector), _in_pairs(ir.IRBuilder.fadd)


@intrinsic
def largest(_: Any, vector: Any) -> Any:
    """Return the largest of a vector's lanes."""
    return vector.dtype(vector), _in_pairs(_larger)


def _define(function: Any, instruction: Any) -> None:
    """Give a Python function of two arguments its meaning for vectors."""

    @type_callable(function)
    def infer(_: Any) -> Any:
        return lambda left, right: next((x for x in (left, right) if isinstance(x, Lanes)), None)

    @lower_builtin(function, Lanes, Lanes)
    @lower_builtin(function, Lanes, types.Number)
    @lower_builtin(function, types.Number, Lanes)
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        sides = zip(arguments, signature.args, strict=True)
        lanes = signature.return_type
        return instruction(builder, *(_as_vector(context, builder, *side, lanes) for side in sides))


def larger(left: Any, right: Any) -> Any:
    """Return the larger value in each lane. Compiled code only."""
    raise NotImplementedError


_define(operator.add, ir.IRBuilder.fadd)
_define(operator.iadd, ir.IRBuilder.fadd)
_define(operator.sub, ir.IRBuilder.fsub)
_define(operator.mul, ir.IRBuilder.fmul)
_define(operator.truediv, ir.IRBuilder.fdiv)
_define(larger, _larger)


@intrinsic
def polynomial(_: Any, coefficients: Any, x: Any) -> Any:
    """Return a polynomial of lanes or of a float, by Horner's rule. The highest power is first."""
    kind = x if isinstance(x, Lanes) else max(x, coefficients.dtype)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        convert = partial(_as_vector, context) if isinstance(x, Lanes) else context.cast
        terms = cgutils.unpack_tuple(builder, arguments[0])
        result, *others = (convert(builder, term, coefficients.dtype, kind) for term in terms)
        for term in others:
            result = builder.fadd(builder.fmul(result, arguments[1]), term)
        return result

    return kind(coefficients, kind), generate


@intrinsic
def power_of_two(_: Any, rounded: Any) -> Any:
    """Return 2ⁿ, given float32 lanes that hold 1.5 · 2²³ + n. See ``elementary.exp``."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        words = ir.VectorType(ir.IntType(32), LANES)
        biased = builder.add(builder.bitcast(arguments[0], words), words([127] * LANES))
        return builder.bitcast(builder.shl(biased, words([23] * LANES)), arguments[0].type)

    return rounded(rounded), generate


@intrinsic
def split_exponent(_: Any, vector: Any) -> Any:
    """Return (n, m) with m · 2ⁿ equal to positive float32 lanes, and m between √½ and √2."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        floats, words = arguments[0].type, ir.VectorType(ir.IntType(32), LANES)
        bits, shift = builder.bitcast(arguments[0], words), words([23] * LANES)
        exponent = builder.ashr(builder.sub(bits, words([0x3F3504F3] * LANES)), shift)  # √½
        mantissa = builder.bitcast(builder.sub(bits, builder.shl(exponent, shift)), floats)
        parts = builder.sitofp(exponent, floats), mantissa
        return context.make_tuple(builder, signature.return_type, parts)

    return types.UniTuple(vector, 2)(vector), generate
