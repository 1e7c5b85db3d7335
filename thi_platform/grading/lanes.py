"""A numba type for several float32 values that are computed side by side in SIMD registers.

Layers of 20 units are too small for BLAS, and a compiler's own vectoriser keeps too little in registers. With this
type the network is written as plain arithmetic. Every lane runs the same instructions, so a result cannot depend on
its neighbours. Loads and stores check no bounds: callers size their buffers with `buffer`.
"""

import operator
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, codegen, types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from thi_platform.grading.inputs import Singles

Lanes = Any
"""Exists only inside compiled functions."""

# Five sums of LANES values must fit in the registers: AVX-512 has 32 of 16 floats, AVX2 has 16 of 8.
_TARGET: str | None = vars(numba.config)["CPU_FEATURES"]
_FEATURES = codegen.get_host_cpu_features() if _TARGET is None else _TARGET
WIDTH, REGISTERS = (16, 4) if "+avx512f" in _FEATURES else (8, 2)
LANES = WIDTH * REGISTERS

_INT = ir.IntType(32)
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_REGISTER = ir.VectorType(ir.FloatType(), WIDTH)
_BITS = ir.VectorType(_INT, LANES)
_MANTISSA_BITS, _EXPONENT_BIAS = 23, 127
_CACHE_LINE = 64

# Compiled code allocates nothing, so it needs none of numba's atomic reference counts (`_nrt`).
_jit: Any = partial(numba.njit, nogil=True, error_model="numpy", no_cfunc_wrapper=True, _nrt=False)
_intrinsic: Any = intrinsic
inner = _jit(no_cpython_wrapper=True)
inlined = _jit(no_cpython_wrapper=True, forceinline=True)


def compiled(function: Callable[..., Any]) -> Any:
    """For functions that Python calls. numba caches them beside the source, else in the user's cache folder."""
    # numba notices a change only in the function's own file, and would run stale code after a change to what it calls.
    sources = sorted(Path(__file__).parent.glob("*.py"))
    function.__qualname__ += f"_{zlib.crc32(b''.join(map(Path.read_bytes, sources))):x}"
    try:
        return _jit(cache=True)(function)
    except RuntimeError:
        # Neither folder is writable. Compiling in every process is slow, but better than no grades.
        return _jit(function)


def buffer(*shape: int) -> Singles:
    """Zeros that start on a cache line, since a load that straddles two costs double."""
    size = int(np.prod(shape))
    spare = np.zeros(size + _CACHE_LINE, np.float32)
    start = -spare.ctypes.data % _CACHE_LINE // spare.itemsize
    return spare[start : start + size].reshape(shape)


class _LanesType(types.Type):
    pass


_lanes = _LanesType("Lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


def _shuffle(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(_INT, len(order)), order))


def _spread(builder: Any, number: Any) -> Any:
    return _shuffle(builder, builder.insert_element(_VECTOR(ir.Undefined), number, _INT(0)), [0] * LANES)


def _call(builder: Any, name: str, *vectors: Any) -> Any:
    kind = vectors[0].type
    signature = ir.FunctionType(kind, [kind] * len(vectors))
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, f"{name}.v{kind.count}f32"), vectors)


def _result_type(a: Any, b: Any = None, c: Any = None, d: Any = None) -> Any:
    return _lanes if _lanes in (a, b, c, d) else None


def _define(function: Callable[..., Any], build: Callable[..., Any], *signatures: tuple[Any, ...]) -> None:
    """Teach numba that `function` takes lanes, or lanes mixed with numbers, and emits what `build` does."""

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vectors = [
            value if kind == _lanes else _spread(builder, context.cast(builder, value, kind, types.float32))
            for kind, value in zip(signature.args, arguments, strict=True)
        ]
        return build(builder, *vectors)

    type_callable(function)(lambda context: _result_type)
    for kinds in signatures:
        lower_builtin(function, *kinds)(lower)


def _elementwise(build: Callable[..., Any]) -> Callable[..., Lanes]:
    def function(*arguments: Lanes) -> Lanes:
        raise TypeError("Lanes exist only inside compiled functions.")

    _define(function, build, (types.VarArg(types.Any),))
    return function


def _if_less(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), then, otherwise)


def _power_of_two(builder: Any, whole: Any) -> Any:
    biased = builder.add(builder.fptosi(whole, _BITS), _BITS(_EXPONENT_BIAS))
    return builder.bitcast(builder.shl(biased, _BITS(_MANTISSA_BITS)), _VECTOR)


def _exponent(builder: Any, positive: Any) -> Any:
    biased = builder.lshr(builder.bitcast(positive, _BITS), _BITS(_MANTISSA_BITS))
    return builder.sitofp(builder.sub(biased, _BITS(_EXPONENT_BIAS)), _VECTOR)


_PAIRS = ((_lanes, _lanes), (_lanes, types.Number), (types.Number, _lanes))
_define(operator.add, ir.IRBuilder.fadd, *_PAIRS)
_define(operator.iadd, ir.IRBuilder.fadd, *_PAIRS)
_define(operator.sub, ir.IRBuilder.fsub, *_PAIRS)
_define(operator.mul, ir.IRBuilder.fmul, *_PAIRS)
_define(operator.truediv, ir.IRBuilder.fdiv, *_PAIRS)
_define(operator.neg, ir.IRBuilder.fneg, (_lanes,))
fma = _elementwise(lambda builder, a, b, c: _call(builder, "llvm.fmuladd", a, b, c))
sqrt = _elementwise(lambda builder, a: _call(builder, "llvm.sqrt", a))
magnitude = _elementwise(lambda builder, a: _call(builder, "llvm.fabs", a))
nearest = _elementwise(lambda builder, a: _call(builder, "llvm.rint", a))
# Both give their first argument where either is NaN, so an unknown input is never taken for a good one.
larger = _elementwise(lambda builder, a, b: _if_less(builder, a, b, b, a))
smaller = _elementwise(lambda builder, a, b: _if_less(builder, b, a, b, a))
if_less = _elementwise(_if_less)
power_of_two = _elementwise(_power_of_two)
exponent = _elementwise(_exponent)


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any, item: Any) -> Any:
    """Of the `index`-th `item` in a contiguous array."""
    data = context.make_array(kind)(context, builder, array).data
    return builder.gep(builder.bitcast(data, item.as_pointer()), [index], source_etype=item)


@_intrinsic
def load(typing: Any, array: Any, row: Any) -> Any:
    """A row of an array of shape (rows, LANES)."""

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, array, arguments[0], arguments[1], _VECTOR), align=4)

    return _lanes(array, types.intp), lower


@_intrinsic
def store(typing: Any, array: Any, row: Any, value: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, array, arguments[0], arguments[1], _VECTOR), align=4)

    return types.void(array, types.intp, _lanes), lower


@_intrinsic
def parameter(typing: Any, array: Any, index: Any) -> Any:
    """From shape (parameters,), one value in every lane. From (parameters, WIDTH), WIDTH draws in each register."""

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        item = ir.FloatType() if array.ndim == 1 else _REGISTER
        value = builder.load(_address(context, builder, array, arguments[0], arguments[1], item), align=4)
        return _spread(builder, value) if array.ndim == 1 else _shuffle(builder, value, [*range(WIDTH)] * REGISTERS)

    return _lanes(array, types.intp), lower


@_intrinsic
def copy_register(typing: Any, target: Any, to: Any, source: Any, start: Any) -> Any:
    """WIDTH values from one array to another. Positions count in registers."""

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        value = builder.load(_address(context, builder, source, arguments[2], arguments[3], _REGISTER), align=4)
        builder.store(value, _address(context, builder, target, arguments[0], arguments[1], _REGISTER), align=4)

    return types.void(target, types.intp, source, types.intp), lower


@_intrinsic
def add_products(typing: Any, sums: Any, row: Any, a: Any, b: Any) -> Any:
    """Add a * b to a row of an array of shape (rows, WIDTH). Only the total of that row has a meaning."""

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, sums, arguments[0], arguments[1], _REGISTER)
        total = builder.load(address, align=4)
        for start in range(0, LANES, WIDTH):
            left, right = (_shuffle(builder, side, [*range(start, start + WIDTH)]) for side in arguments[2:])
            total = _call(builder, "llvm.fmuladd", left, right, total)
        builder.store(total, address, align=4)

    return types.void(sums, types.intp, _lanes, _lanes), lower


@_intrinsic
def take_total(typing: Any, sums: Any, row: Any) -> Any:
    """The total of a row that `add_products` filled. The row is left at zero."""

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, sums, arguments[0], arguments[1], _REGISTER)
        value = builder.load(address, align=4)
        builder.store(_REGISTER(0.0), address, align=4)
        while (half := value.type.count // 2) >= 1:
            halves = (_shuffle(builder, value, [*range(start, start + half)]) for start in (0, half))
            value = builder.fadd(*halves)
        return builder.extract_element(value, _INT(0))

    return types.float32(sums, types.intp), lower
