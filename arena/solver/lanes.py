"""Four 64-bit integers as one Numba value, so that a node looks at several of its moves at once.

LLVM maps them to whatever vector registers the processor has. An integer operand stands for four copies of
itself, `>>` shifts in zeros, and a comparison gives all ones in the lanes where it holds.

A board past 64 bits is a *wide* word, and four of them are two vectors, of low halves and of high halves. The
same operators apply, so the search is written once and compiled for each width.
"""

import operator
from collections.abc import Callable
from functools import partial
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
_WIDE_WORD = ir.IntType(128)
_WIDE_VECTOR = ir.LiteralStructType([_VECTOR, _VECTOR])
_AVX2_SHIFTS = {operator.lshift: "llvm.x86.avx2.psll.q", operator.rshift: "llvm.x86.avx2.psrl.q"}
"""The instructions that shift all lanes by one count. Left to itself LLVM gives each lane its own count,
which takes some processors twice as long.
"""


class _LanesType(types.Type):
    pass


_LANES, WIDE, _WIDE_LANES = _LanesType("Lanes"), _LanesType("Wide"), _LanesType("WideLanes")
_FORMS = {_LANES: _VECTOR, WIDE: _WIDE_WORD, _WIDE_LANES: _WIDE_VECTOR}
_numba.register_model(_LanesType)(
    lambda manager, kind: _numba.models.PrimitiveModel(manager, kind, _FORMS[kind])
)


def _widened(builder: Any, value: Any) -> Any:
    """Emit a vector with the word `value` in every lane. A vector is returned as it is."""
    if value.type == _VECTOR:
        return value
    first = builder.insert_element(_VECTOR(ir.Undefined), value, _INDEX(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, LANES)(None))


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(_emitters.get_or_insert_function(builder.module, kind, name), values)


def _split(builder: Any, word: Any) -> tuple[Any, Any]:
    return builder.trunc(word, _WORD), builder.trunc(builder.lshr(word, _WIDE_WORD(64)), _WORD)


def _joined(builder: Any, low: Any, high: Any) -> Any:
    """Emit the wide value whose halves are `low` and `high`, which are two words or two vectors."""
    if low.type == _VECTOR:
        return builder.insert_value(builder.insert_value(_WIDE_VECTOR(ir.Undefined), low, 0), high, 1)
    return builder.or_(
        builder.zext(low, _WIDE_WORD), builder.shl(builder.zext(high, _WIDE_WORD), _WIDE_WORD(64))
    )


def _halves(builder: Any, value: Any) -> tuple[Any, Any]:
    """Emit the vectors of a value's low and high halves.

    Narrow lanes are the result of a comparison, which holds for both halves.
    """
    if value.type == _WIDE_VECTOR:
        return builder.extract_value(value, 0), builder.extract_value(value, 1)
    if value.type == _VECTOR:
        return value, value
    low, high = _split(builder, _as_wide(builder, value))
    return _widened(builder, low), _widened(builder, high)


def _as_wide(builder: Any, word: Any) -> Any:
    return word if word.type == _WIDE_WORD else builder.sext(word, _WIDE_WORD)


def _comparison(symbol: str) -> Callable[[Any, Any, Any], Any]:
    return lambda builder, left, right: builder.sext(builder.icmp_signed(symbol, left, right), _VECTOR)


_EMIT: dict[Any, Callable[[Any, Any, Any], Any]] = {
    operator.and_: ir.IRBuilder.and_,
    operator.or_: ir.IRBuilder.or_,
    operator.xor: ir.IRBuilder.xor,
    operator.add: ir.IRBuilder.add,
    operator.sub: ir.IRBuilder.sub,
    operator.lshift: ir.IRBuilder.shl,
    operator.rshift: ir.IRBuilder.lshr,
    operator.eq: _comparison("=="),
    operator.ne: _comparison("!="),
    operator.lt: _comparison("<"),
}


def _on_lanes(context: Any, builder: Any, function: Any, left: Any, right: Any) -> Any:
    if function in _AVX2_SHIFTS and right.type == _WORD and "+avx2" in context.codegen().magic_tuple()[2]:
        count = builder.insert_element(ir.VectorType(_WORD, 2)(None), right, _INDEX(0))
        return _call(builder, _AVX2_SHIFTS[function], _VECTOR, left, count)
    return _EMIT[function](builder, _widened(builder, left), _widened(builder, right))


def _on_wide_lanes(context: Any, builder: Any, function: Any, left: Any, right: Any) -> Any:
    """Emit an operator on wide lanes. A shift must be by 1 to 63 bits, and `+` and `<` are not supported."""
    apply, (low, high) = partial(_on_lanes, context, builder), _halves(builder, left)
    if function is operator.lshift:
        carried = apply(operator.rshift, low, builder.sub(_WORD(64), right))
        return _joined(
            builder, apply(function, low, right), builder.or_(apply(function, high, right), carried)
        )
    if function is operator.rshift:
        carried = apply(operator.lshift, high, builder.sub(_WORD(64), right))
        return _joined(
            builder, builder.or_(apply(function, low, right), carried), apply(function, high, right)
        )
    other_low, other_high = _halves(builder, right)
    if function in (operator.eq, operator.ne):
        return apply(
            function, builder.or_(builder.xor(low, other_low), builder.xor(high, other_high)), _WORD(0)
        )
    if function is operator.sub:
        high = builder.add(high, builder.sext(builder.icmp_unsigned("<", low, other_low), _VECTOR))
    return _joined(builder, apply(function, low, other_low), apply(function, high, other_high))


def _result_type(function: Any, operands: tuple[Any, ...]) -> Any:
    if _WIDE_LANES in operands:
        return _LANES if function in (operator.eq, operator.ne) else _WIDE_LANES
    return WIDE if WIDE in operands else _LANES if _LANES in operands else None


def _define_operator(function: Any) -> None:
    """Teach Numba to apply the binary operator `function` to lanes and to wide words."""

    def signature(left: Any, right: Any) -> Any:
        operands = (_types.unliteral(left), _types.unliteral(right))
        return (result := _result_type(function, operands)) and result(*operands)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if _WIDE_LANES in signature.args:
            return _on_wide_lanes(context, builder, function, *values)
        if WIDE in signature.args:
            return _EMIT[function](builder, *(_as_wide(builder, value) for value in values))
        return _on_lanes(context, builder, function, *values)

    _numba.type_callable(function)(lambda context: signature)
    for operands in ((_LanesType, _LanesType), (_LanesType, types.int64), (types.int64, _LanesType)):
        _numba.lower_builtin(function, *operands)(lower)


def _inverted(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    if signature.args[0] == WIDE:
        return builder.not_(values[0])
    apply = _on_lanes if signature.args[0] == _LANES else _on_wide_lanes
    return apply(context, builder, operator.xor, values[0], _WORD(-1))


for _function in _EMIT:
    _define_operator(_function)
_numba.type_callable(operator.invert)(lambda context: lambda value: value if value in _FORMS else None)
_numba.lower_builtin(operator.invert, _LanesType)(_inverted)


def _primitive(signature: Any, emit: Callable[..., Any], wide: Any = None, emit_wide: Any = None) -> Any:
    """Make a Numba intrinsic whose code `emit` writes.

    For wide arguments it has the signature `wide`, and `emit_wide` writes its code.
    """

    def typed(*given: Any) -> tuple[Any, Any]:
        is_wide = WIDE in given or _WIDE_LANES in given
        chosen = emit_wide if is_wide else emit
        return wide if is_wide else signature, lambda context, builder, _, values: chosen(builder, *values)

    by_arguments = {
        0: lambda context: typed(),
        1: lambda context, first: typed(first),
        2: lambda context, first, second: typed(first, second),
        3: lambda context, first, second, third: typed(first, second, third),
    }
    return _numba.intrinsic(by_arguments[len(signature.args)])


def _address(builder: Any, words: Any, start: Any) -> Any:
    return builder.bitcast(builder.gep(words, [start]), _VECTOR.as_pointer())


def _save(builder: Any, words: Any, start: Any, lanes: Any) -> Any:
    builder.store(lanes, _address(builder, words, start), align=8)
    return words


def _save_wide(builder: Any, words: Any, start: Any, lanes: Any) -> Any:
    low, high = _halves(builder, lanes)
    _save(builder, words, builder.add(start, _WORD(_MOST_COLUMNS)), high)
    return _save(builder, words, start, low)


def _load(apart: int, builder: Any, words: Any, index: Any, like: Any) -> Any:
    """Emit a load of a board as wide as `like`. A wide one has its high half `apart` words after its low."""
    low, high = (builder.gep(words, [builder.add(index, _WORD(offset))]) for offset in (0, apart))
    is_wide = like.type in (_WIDE_WORD, _WIDE_VECTOR)
    return _joined(builder, builder.load(low), builder.load(high)) if is_wide else builder.load(low)


def _loader(apart: int) -> Any:
    def typed(context: Any, words: Any, index: Any, like: Any) -> Any:
        result = WIDE if like in (WIDE, _WIDE_LANES) else types.int64
        return result(POINTER, types.int64, like), lambda _, builder, __, values: _load(
            apart, builder, *values
        )

    return _numba.intrinsic(typed)


def _lowest_bits(builder: Any, word: Any) -> Any:
    """Emit a vector of the four lowest set bits of a word, one to a lane."""
    is_wide = word.type == _WIDE_WORD
    vectors = [_VECTOR(None)] * (2 if is_wide else 1)
    for index in range(LANES):
        bit = builder.and_(word, builder.neg(word))
        parts = zip(vectors, _split(builder, bit) if is_wide else [bit], strict=True)
        vectors = [builder.insert_element(vector, part, _INDEX(index)) for vector, part in parts]
        word = builder.and_(word, builder.sub(word, word.type(1)))
    return _joined(builder, *vectors) if is_wide else vectors[0]


def _count_bits(builder: Any, lanes: Any) -> Any:
    return _call(builder, f"llvm.ctpop.v{LANES}i64", _VECTOR, lanes)


def _folded(builder: Any, word: Any) -> Any:
    """Emit a 64-bit hash of a wide word."""
    low, high = _split(builder, word)
    high = builder.mul(high, _WORD(0x4F1BBCDCBFA53E0B))
    return builder.add(low, builder.xor(high, builder.lshr(high, _WORD(31))))


def _any(builder: Any, lanes: Any) -> Any:
    flags = builder.bitcast(builder.icmp_signed("!=", lanes, _VECTOR(None)), ir.IntType(LANES))
    return builder.icmp_signed("!=", flags, flags.type(0))


def _greatest(builder: Any, lanes: Any) -> Any:
    """Emit the maximum of the lanes. They must fit 32 bits, which processors compare faster."""
    narrowed = builder.trunc(lanes, ir.VectorType(_INDEX, LANES))
    return builder.zext(_call(builder, f"llvm.vector.reduce.umax.v{LANES}i32", _INDEX, narrowed), _WORD)


def _prefetch(builder: Any, words: Any) -> Any:
    for_reading, keep_close, as_data = _INDEX(0), _INDEX(3), _INDEX(1)
    address = builder.bitcast(words, cgutils.voidptr_t)
    _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, for_reading, keep_close, as_data)
    return words


spread = _primitive(
    _LANES(types.int64),
    _widened,
    _WIDE_LANES(WIDE),
    lambda builder, word: _joined(builder, *_halves(builder, word)),
)
lowest_bits = _primitive(_LANES(types.int64), _lowest_bits, _WIDE_LANES(WIDE), _lowest_bits)
wide = _primitive(WIDE(types.int64, types.int64), _joined)
folded: Callable[[Any], int] = _primitive(
    types.int64(types.int64), lambda builder, word: word, types.int64(WIDE), _folded
)
mask, saved_board = _loader(1), _loader(_MOST_COLUMNS)
"""`mask` loads a bitboard from the context, and `saved_board` loads one that `save_lanes` stored.

Each takes a pointer, an index, and any board of the width that is wanted.
"""
lane_numbers = _primitive(_LANES(), lambda builder: _VECTOR(list(range(LANES))))
load_lanes = _primitive(
    _LANES(POINTER, types.int64), lambda builder, *place: builder.load(_address(builder, *place), align=8)
)
save_lanes = _primitive(
    POINTER(POINTER, types.int64, _LANES), _save, POINTER(POINTER, types.int64, _WIDE_LANES), _save_wide
)
word_per_column = _primitive(
    POINTER(), lambda builder: _emitters.alloca_once(builder, _WORD, 2 * _MOST_COLUMNS)
)
lane = _primitive(
    types.int64(_LANES, types.int64),
    ir.IRBuilder.extract_element,
    WIDE(_WIDE_LANES, types.int64),
    lambda builder, lanes, at: _joined(
        builder, *(builder.extract_element(each, at) for each in _halves(builder, lanes))
    ),
)
any_lane = _primitive(
    types.boolean(_LANES),
    _any,
    types.boolean(_WIDE_LANES),
    lambda builder, lanes: _any(builder, builder.or_(*_halves(builder, lanes))),
)
greatest: Callable[[Lanes], int] = _primitive(types.int64(_LANES), _greatest)
count_bits = _primitive(
    _LANES(_LANES),
    _count_bits,
    _LANES(_WIDE_LANES),
    lambda builder, lanes: builder.add(*(_count_bits(builder, each) for each in _halves(builder, lanes))),
)
bits_in = _primitive(
    types.int64(types.int64),
    ir.IRBuilder.ctpop,
    types.int64(WIDE),
    lambda builder, word: builder.trunc(builder.ctpop(word), _WORD),
)
leading_zeros = _primitive(
    types.int64(types.int64), lambda builder, word: builder.ctlz(word, cgutils.false_bit)
)
# A bare pointer is one argument where an array is seven, and needs no reference counting.
pointer = _primitive(
    POINTER(types.int64), lambda builder, address: builder.inttoptr(address, _WORD.as_pointer())
)
prefetch = _primitive(POINTER(POINTER), _prefetch)


def inlined(function: _Function) -> _Function:
    """Mark a function of the solver, so that Numba compiles it into the functions that call it."""
    return cast(_Function, _numba.register_jitable(forceinline=True, error_model="numpy")(function))


def compiled(signature: Any, **options: bool) -> Callable[[_Function], _Function]:
    """Return a decorator that compiles a function at once, or loads it from the cache, to run without the
    GIL.
    """
    usual = {"cache": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    return cast(Callable[[_Function], _Function], cast(Any, njit)(signature, **usual, **options))
