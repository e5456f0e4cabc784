"""Four 64-bit integers as one Numba value, so that a node looks at several of its moves at once.

LLVM maps them to whatever vector registers the processor has. An integer operand stands for four copies of
itself, `>>` shifts in zeros, and a comparison gives all ones in the lanes where it holds.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar, cast

from llvmlite import ir
from numba import extending, njit, types
from numba.core import cgutils

LANES = 4
Lanes: TypeAlias = Any
Pointer: TypeAlias = Any

_MOST_COLUMNS = 20
_Function = TypeVar("_Function", bound=Callable[..., Any])
_numba: Any = extending
_types: Any = types
_emitters: Any = cgutils
POINTER = _types.CPointer(types.int64)
_WORD = ir.IntType(64)
_INDEX = ir.IntType(32)
_VECTOR = ir.VectorType(_WORD, LANES)
_AVX2_SHIFTS = {operator.lshift: "llvm.x86.avx2.psll.q", operator.rshift: "llvm.x86.avx2.psrl.q"}
"""Left to itself LLVM gives each lane its own count, which takes some processors twice as long."""


class _LanesType(types.Type):
    pass


_LANES = _LanesType("Lanes")
_numba.register_model(_LanesType)(lambda manager, kind: _numba.models.PrimitiveModel(manager, kind, _VECTOR))


def _widened(builder: Any, value: Any) -> Any:
    if value.type == _VECTOR:
        return value
    first = builder.insert_element(_VECTOR(ir.Undefined), value, _INDEX(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, LANES)(None))


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(_emitters.get_or_insert_function(builder.module, kind, name), values)


def _operator(function: Any, emit: Callable[[Any, Any, Any], Any]) -> None:
    def result_type(left: Any, right: Any) -> Any:
        operands = (_types.unliteral(left), _types.unliteral(right))
        return _LANES(*operands) if _LANES in operands else None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if (
            function in _AVX2_SHIFTS
            and values[1].type == _WORD
            and "+avx2" in context.codegen().magic_tuple()[2]
        ):
            count = builder.insert_element(ir.VectorType(_WORD, 2)(None), values[1], _INDEX(0))
            return _call(builder, _AVX2_SHIFTS[function], _VECTOR, values[0], count)
        return emit(builder, *(_widened(builder, value) for value in values))

    _numba.type_callable(function)(lambda context: result_type)
    for operands in ((_LANES, _LANES), (_LANES, types.int64), (types.int64, _LANES)):
        _numba.lower_builtin(function, *operands)(lower)


def _comparison(symbol: str) -> Callable[[Any, Any, Any], Any]:
    return lambda builder, left, right: builder.sext(builder.icmp_signed(symbol, left, right), _VECTOR)


for _function, _emit in (
    (operator.and_, ir.IRBuilder.and_),
    (operator.or_, ir.IRBuilder.or_),
    (operator.xor, ir.IRBuilder.xor),
    (operator.add, ir.IRBuilder.add),
    (operator.sub, ir.IRBuilder.sub),
    (operator.lshift, ir.IRBuilder.shl),
    (operator.rshift, ir.IRBuilder.lshr),
    (operator.eq, _comparison("==")),
    (operator.ne, _comparison("!=")),
    (operator.lt, _comparison("<")),
):
    _operator(_function, _emit)

_numba.type_callable(operator.invert)(lambda context: lambda value: _LANES if value == _LANES else None)
_numba.lower_builtin(operator.invert, _LANES)(
    lambda context, builder, signature, values: builder.xor(values[0], _VECTOR([-1] * LANES))
)


def _primitive(signature: Any, emit: Callable[..., Any]) -> Any:
    def lower(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return emit(builder, *values)

    by_arguments = {
        0: lambda context: (signature, lower),
        1: lambda context, first: (signature, lower),
        2: lambda context, first, second: (signature, lower),
        3: lambda context, first, second, third: (signature, lower),
    }
    return _numba.intrinsic(by_arguments[len(signature.args)])


def _address(builder: Any, words: Any, start: Any) -> Any:
    return builder.bitcast(builder.gep(words, [start]), _VECTOR.as_pointer())


def _save(builder: Any, words: Any, start: Any, lanes: Any) -> Any:
    builder.store(lanes, _address(builder, words, start), align=8)
    return words


def _lowest_bits(builder: Any, word: Any) -> Any:
    """The lowest set bits of a word, one to a lane."""
    lanes = _VECTOR(None)
    for index in range(LANES):
        lanes = builder.insert_element(lanes, builder.and_(word, builder.neg(word)), _INDEX(index))
        word = builder.and_(word, builder.sub(word, _WORD(1)))
    return lanes


def _any(builder: Any, lanes: Any) -> Any:
    flags = builder.bitcast(builder.icmp_signed("!=", lanes, _VECTOR(None)), ir.IntType(LANES))
    return builder.icmp_signed("!=", flags, flags.type(0))


def _greatest(builder: Any, lanes: Any) -> Any:
    """Of numbers that fit 32 bits, which processors compare faster."""
    narrowed = builder.trunc(lanes, ir.VectorType(_INDEX, LANES))
    return builder.zext(_call(builder, f"llvm.vector.reduce.umax.v{LANES}i32", _INDEX, narrowed), _WORD)


def _prefetch(builder: Any, words: Any) -> Any:
    for_reading, keep_close, as_data = _INDEX(0), _INDEX(3), _INDEX(1)
    address = builder.bitcast(words, cgutils.voidptr_t)
    _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, for_reading, keep_close, as_data)
    return words


spread = _primitive(_LANES(types.int64), _widened)
lowest_bits = _primitive(_LANES(types.int64), _lowest_bits)
lane_numbers = _primitive(_LANES(), lambda builder: _VECTOR(list(range(LANES))))
load_lanes = _primitive(
    _LANES(POINTER, types.int64), lambda builder, *place: builder.load(_address(builder, *place), align=8)
)
save_lanes = _primitive(POINTER(POINTER, types.int64, _LANES), _save)
word_per_column = _primitive(POINTER(), lambda builder: _emitters.alloca_once(builder, _WORD, _MOST_COLUMNS))
lane = _primitive(types.int64(_LANES, types.int64), ir.IRBuilder.extract_element)
any_lane = _primitive(types.boolean(_LANES), _any)
greatest: Callable[[Lanes], int] = _primitive(types.int64(_LANES), _greatest)
count_bits = _primitive(
    _LANES(_LANES), lambda builder, lanes: _call(builder, f"llvm.ctpop.v{LANES}i64", _VECTOR, lanes)
)
bits_in = _primitive(types.int64(types.int64), ir.IRBuilder.ctpop)
leading_zeros = _primitive(
    types.int64(types.int64), lambda builder, word: builder.ctlz(word, cgutils.false_bit)
)
# A bare pointer is one argument where an array is seven, and needs no reference counting.
pointer = _primitive(
    POINTER(types.int64), lambda builder, address: builder.inttoptr(address, _WORD.as_pointer())
)
prefetch = _primitive(POINTER(POINTER), _prefetch)


def inlined(function: _Function) -> _Function:
    return cast(_Function, _numba.register_jitable(forceinline=True, error_model="numpy")(function))


def compiled(signature: Any, **options: bool) -> Callable[[_Function], _Function]:
    """Compiles a function at once, or loads it from the cache. It runs without the GIL."""
    usual = {"cache": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    return cast(Callable[[_Function], _Function], cast(Any, njit)(signature, **usual, **options))
