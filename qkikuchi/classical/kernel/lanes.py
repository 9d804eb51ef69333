"""A SIMD value for Numba kernels: WIDTH numbers that stay in registers, with + and *.

Numba's own vectoriser keeps a row of sums in memory, and vectorises no gather.
"""

import operator
from collections.abc import Iterator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import config, njit, types
from numba.core import cgutils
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
_IN_TURN = ir.VectorType(_LONG, WIDTH)(list(range(WIDTH)))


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
def locate(_: Any, addresses: Any, row: Any, vector: Any, indices: Any, spare: Any) -> Any:
    """Set addresses[row] to those of vector[indices].

    A negative index gets the address of its lane in `spare`, which saves a branch for each entry.
    """

    def emit(context: Any, builder: Any, call: Any, args: Any) -> None:
        def spread(position: int, steps: Any) -> Any:
            data = context.make_array(call.args[position])(context, builder, args[position]).data
            return _spread(builder, builder.ptrtoint(data, _LONG), steps, vector.dtype)

        absent = builder.icmp_signed("<", args[3], args[3].type(None))
        chosen = builder.select(absent, spread(4, _IN_TURN), spread(2, args[3]))
        builder.store(chosen, _address(context, builder, addresses, *args[:2]), align=1)

    return types.none(addresses, types.intp, vector, indices, spare), emit


@intrinsic
def prefetch(_: Any, address: Any) -> Any:
    """Start fetching an address into the cache."""

    def emit(context: Any, builder: Any, call: Any, args: Any) -> None:
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT, _INT, _INT])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [builder.inttoptr(args[0], cgutils.voidptr_t), _INT(0), _INT(3), _INT(1)])

    return types.none(types.int64), emit


@intrinsic
def gather(_: Any, tile: Any, row: Any, addresses: Any, slot: Any) -> Any:
    """Copy to tile[row] the entries at addresses[slot]."""

    def emit(context: Any, builder: Any, call: Any, args: Any) -> None:
        for in_tile, in_vector in _pair_entries(context, builder, call, args):
            builder.store(builder.load(in_vector, align=1), in_tile, align=1)

    return types.none(tile, types.intp, addresses, types.intp), emit


@intrinsic
def scatter_add(_: Any, tile: Any, row: Any, addresses: Any, slot: Any) -> Any:
    """Add tile[row] to the entries at addresses[slot]."""

    def emit(context: Any, builder: Any, call: Any, args: Any) -> None:
        for in_tile, in_vector in _pair_entries(context, builder, call, args):
            total = builder.fadd(builder.load(in_vector, align=1), builder.load(in_tile, align=1))
            builder.store(total, in_vector, align=1)

    return types.none(tile, types.intp, addresses, types.intp), emit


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
    """Pointers into the tile's row and the vector: one pair if the entries are adjacent, else one a lane.

    Moving entries one by one beats the gather instructions, above all when they miss the cache.
    """
    tile_kind, _, addresses_kind, _ = call.args
    row = _address(context, builder, tile_kind, *args[:2])
    addresses = _address(context, builder, addresses_kind, *args[2:])
    entry = context.get_value_type(tile_kind.dtype).as_pointer()

    def address(lane: int) -> Any:
        # Atomic, or LLVM would extract each address from the register, which is slower than loading it.
        return builder.load_atomic(
            builder.gep(builder.bitcast(addresses, _LONG.as_pointer()), [_INT(lane)]), "monotonic", 8
        )

    first = address(0)
    apart = builder.icmp_signed(
        "!=", builder.load(addresses, align=1), _spread(builder, first, _IN_TURN, tile_kind.dtype)
    )
    mask = ir.IntType(WIDTH)
    with builder.if_else(builder.icmp_signed("==", builder.bitcast(apart, mask), mask(0))) as (
        adjacent,
        scattered,
    ):
        with adjacent:
            yield row, builder.inttoptr(first, row.type)
        with scattered:
            for lane in range(WIDTH):
                yield (
                    builder.gep(builder.bitcast(row, entry), [_INT(lane)]),
                    builder.inttoptr(address(lane), entry),
                )


def _spread(builder: Any, start: Any, steps: Any, dtype: types.Number) -> Any:
    """The addresses that lie these numbers of entries past `start`."""
    return builder.add(
        _broadcast(builder, start), builder.mul(steps, steps.type([dtype.bitwidth // 8] * WIDTH))
    )


def _broadcast(builder: Any, number: Any) -> Any:
    first = builder.insert_element(ir.VectorType(number.type, WIDTH)(ir.Undefined), number, _INT(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INT, WIDTH)(None))
