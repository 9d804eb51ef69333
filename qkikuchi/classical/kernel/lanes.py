"""A SIMD value for Numba kernels: WIDTH numbers that stay in registers, with + and *.

Numba's own vectoriser keeps a row of sums in memory, and vectorises no gather.
"""

import operator
from collections.abc import Iterator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic, models, overload, register_model

# Read as Numba reads it for the key of its cache, so that cached code always has this width.
_FEATURES = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
WIDTH = 32 if "+avx512f" in _FEATURES else 16

_CACHE_LINE = 64
_INT = ir.IntType(32)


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
def gather(_: Any, tile: Any, row: Any, vector: Any, indices: Any) -> Any:
    """tile[row] = vector[indices], with zero where an index is negative."""

    def emit(context: Any, builder: Any, call: Any, args: Any) -> None:
        for in_tile, in_vector in _pair_entries(context, builder, call, args):
            builder.store(builder.load(in_vector), in_tile)

    return types.none(tile, types.intp, vector, indices), emit


@intrinsic
def scatter_add(_: Any, tile: Any, row: Any, vector: Any, indices: Any) -> Any:
    """vector[indices] += tile[row], except where an index is negative."""

    def emit(context: Any, builder: Any, call: Any, args: Any) -> None:
        for in_tile, in_vector in _pair_entries(context, builder, call, args):
            builder.store(builder.fadd(builder.load(in_vector), builder.load(in_tile)), in_vector)

    return types.none(tile, types.intp, vector, indices), emit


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


def _pair_entries(context: Any, builder: Any, call: Any, args: Any) -> Iterator[tuple[Any, Any]]:
    """For each lane, the address of its entry in the tile's row and of its entry in the vector.

    Moving entries one by one beats the gather instructions, above all when they miss the cache.
    """
    tile, row, vector, indices = args
    tile_kind, _, vector_kind, _ = call.args
    data = context.make_array(vector_kind)(context, builder, vector).data

    def addresses(start: Any, steps: Any) -> Any:
        first = _broadcast(builder, builder.ptrtoint(start, indices.type.element))
        return builder.add(first, builder.mul(steps, steps.type([vector_kind.dtype.bitwidth // 8] * WIDTH)))

    # A negative index points at a spare zero, which saves a branch.
    spare = cgutils.alloca_once_value(builder, context.get_constant_null(Lanes(vector_kind.dtype)))
    absent = builder.icmp_signed("<", indices, indices.type(None))
    chosen = builder.select(
        absent, addresses(spare, indices.type(list(range(WIDTH)))), addresses(data, indices)
    )
    in_vector = builder.bitcast(cgutils.alloca_once_value(builder, chosen), data.type.as_pointer())
    in_tile = builder.bitcast(_address(context, builder, tile_kind, tile, row), data.type)
    for lane in map(_INT, range(WIDTH)):
        # Atomic, or LLVM would extract each address from the register, which is slower than loading it.
        yield (
            builder.gep(in_tile, [lane]),
            builder.load_atomic(builder.gep(in_vector, [lane]), "monotonic", 8),
        )


def _broadcast(builder: Any, number: Any) -> Any:
    first = builder.insert_element(ir.VectorType(number.type, WIDTH)(ir.Undefined), number, _INT(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INT, WIDTH)(None))
