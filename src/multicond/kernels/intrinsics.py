"""Operations that Numba lacks or is slow to compile, written in portable LLVM instructions.

LLVM maps them to whatever the machine has; none names an instruction set.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


def vector_address(
    context: Any, builder: Any, kind: Any, vector: Any, array: Any, offset: Any
) -> Any:
    """Return a pointer to the LLVM vector at a flat offset of a contiguous array.

    Like Numba's own indexing, it is checked under ``NUMBA_BOUNDSCHECK=1``.
    """
    fields = context.make_array(kind)(context, builder, array)
    if context.enable_boundscheck:
        for index in offset, builder.add(offset, offset.type(vector.count - 1)):
            cgutils.do_boundscheck(context, builder, index, fields.nitems)
    return builder.bitcast(builder.gep(fields.data, [offset]), vector.as_pointer())


@intrinsic
def prefetch(_: Any, array: Any, offset: Any) -> Any:
    """Start loading the memory at a flat offset of an array, which will soon be read."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), ir.IntType(8).as_pointer())
        word = ir.IntType(32)
        shape = ir.FunctionType(ir.VoidType(), [address.type, word, word, word])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [address.type], shape)
        builder.call(hint, [address, word(0), word(3), word(1)])  # read, keep, data

    return types.void(array, types.intp), generate


@intrinsic
def reinterpret(_: Any, number: Any, dtype: Any) -> Any:
    """Return the number of another type that has the same bits, as ``number.view(dtype)`` does."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.bitcast(arguments[0], context.get_value_type(dtype.dtype))

    return dtype.dtype(number, dtype), generate


@intrinsic
def lowest_set_bit(_: Any, bits: Any) -> Any:
    """Return the position of the lowest 1 in a non-zero 64-bit word."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.Constant(ir.IntType(1), 1))

    return types.int64(types.uint64), generate


@intrinsic
def hash_31_bits(_: Any, index: Any, low_key: Any, high_key: Any) -> Any:
    """Hash an index with the rounds of MurmurHash3's finaliser, and keep the top 31 bits.

    Half of the key enters before each multiplication, so that two streams are not shifted copies.
    Numba would widen the arithmetic to 64 bits, which vector units multiply slowly.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        index, low_key, high_key = arguments
        word = ir.IntType(32)
        bits = builder.add(index, low_key)
        bits = builder.mul(builder.xor(bits, builder.lshr(bits, word(16))), word(0x85EBCA6B))
        bits = builder.xor(builder.xor(bits, builder.lshr(bits, word(13))), high_key)
        return builder.lshr(builder.mul(bits, word(0xC2B2AE35)), word(1))

    return types.int32(types.uint32, types.uint32, types.uint32), generate
