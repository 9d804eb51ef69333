"""A SIMD value for Numba kernels: WIDTH numbers that stay in registers, with + and *.

Numba's own vectoriser keeps a row of sums in memory.
"""

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import config, njit, types
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic, models, overload, register_model

# Read as Numba reads it for the key of its cache, so that cached code always has this width.
_FEATURES = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
WIDTH = 32 if "+avx512f" in _FEATURES else 16

# Kernels allocate nothing, so they can do without reference counts, which cost an atomic operation each.
INLINED = {"_nrt": False, "forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
inlined = njit(**INLINED)

_CACHE_LINE = 64
_INT, _LONG = ir.IntType(32), ir.IntType(64)


def zero_tile(rows: int, dtype: np.dtype) -> np.ndarray:
    """A (rows, WIDTH) array that starts on a cache line, so that no load straddles two."""
    size = rows * WIDTH * dtype.itemsize
    memory = np.zeros(size + _CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % _CACHE_LINE
    return memory[start : start + size].view(dtype).reshape(rows, WIDTH)


class Lanes(types.Type):
    def __init__(self, dtype: types.Number) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, ir.VectorType(manager.lookup(lanes.dtype).get_value_type(), WIDTH))


@intrinsic
def zeros(_: Any, array: Any) -> Any:
    """Zeros of the array's dtype."""
    return Lanes(array.dtype)(array), lambda context, _, call, __: context.get_constant_null(call.return_type)


@intrinsic
def fill(_: Any, number: Any) -> Any:
    """A whole number in every lane."""
    return Lanes(types.int64)(types.int64), lambda _, builder, __, args: _broadcast(builder, args[0])


@intrinsic
def compare(_: Any, lanes: Any, number: Any, less: Any, equal: Any, greater: Any) -> Any:
    """In each lane, one of three values, by how its whole number compares with `number`."""

    def emit(context: Any, builder: Any, call: Any, args: Any) -> Any:
        pair = args[0], _broadcast(builder, args[1])
        otherwise = builder.select(builder.icmp_signed("==", *pair), args[3], args[4])
        return builder.select(builder.icmp_signed("<", *pair), args[2], otherwise)

    return less(lanes, types.int64, less, less, less), emit


@intrinsic
def below(_: Any, lanes: Any, number: Any) -> Any:
    """A whole number with a bit for each lane, set where the lane is less than `number`."""

    def emit(context: Any, builder: Any, call: Any, args: Any) -> Any:
        less = builder.icmp_signed("<", args[0], _broadcast(builder, args[1]))
        return builder.zext(builder.bitcast(less, ir.IntType(WIDTH)), _LONG)

    return types.int64(lanes, types.int64), emit


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """Row `index` of a tile, or the WIDTH entries of a vector from `index` on."""

    def emit(context: Any, builder: Any, call: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, array, *args), align=1)

    return Lanes(array.dtype)(array, types.intp), emit


@intrinsic
def store(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    """Write where `load` reads."""

    def emit(context: Any, builder: Any, call: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, array, *args[:2]), align=1)

    return types.none(array, types.intp, Lanes(array.dtype)), emit


@intrinsic
def _add(_: Any, left: Any, right: Any) -> Any:
    def emit(context: Any, builder: Any, call: Any, args: Any) -> Any:
        if isinstance(left.dtype, types.Integer):
            return builder.add(*args)
        return builder.fadd(*args, flags=["contract"])

    return left(left, left), emit


@intrinsic
def _scale(_: Any, factor: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, call: Any, args: Any) -> Any:
        return builder.fmul(_broadcast(builder, args[0]), args[1], flags=["contract"])

    return lanes(lanes.dtype, lanes), emit


@overload(operator.add)
@overload(operator.iadd)
def _lanes_plus_lanes(left, right):  # type: ignore[no-untyped-def]
    return (lambda left, right: _add(left, right)) if isinstance(right, Lanes) else None


@overload(operator.mul)
def _number_times_lanes(left, right):  # type: ignore[no-untyped-def]
    return (lambda left, right: _scale(left, right)) if isinstance(right, Lanes) else None


def _address(context: Any, builder: Any, kind: types.Array, array: Any, index: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    offset = index if kind.ndim == 1 else builder.mul(index, index.type(WIDTH))
    return builder.bitcast(
        builder.gep(data, [offset]), context.get_value_type(Lanes(kind.dtype)).as_pointer()
    )


def _broadcast(builder: Any, number: Any) -> Any:
    first = builder.insert_element(ir.VectorType(number.type, WIDTH)(ir.Undefined), number, _INT(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INT, WIDTH)(None))
