"""Blending eight texels over eight pixels at once, in the processor's vector registers.

A pixel is a uint32. A texel is a uint64: premultiplied color and alpha, then the color that a tint dyes.
"""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.types.containers import UniTuple

from teem.engine.compile.calls import generates
from teem.engine.native import lanes as declared
from teem.engine.native.lanes import FRACTION_BITS, PIXEL_LANES

"""Texel coordinates are in fixed point, with this many bits after the point."""


def _vector(bits: int, count: int) -> ir.VectorType:
    return ir.VectorType(ir.IntType(bits), count)


def _shuffled(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, _vector(32, len(order))(order))


def _broadcast(builder: Any, number: Any) -> Any:
    """A vector with the low 32 bits of `number` in every lane."""
    one = builder.bitcast(builder.trunc(number, ir.IntType(32)), _vector(32, 1))
    return _shuffled(builder, one, [0] * PIXEL_LANES)


def _gather(builder: Any, texels: Any, frame: Any, line: Any) -> Any:
    first, columns, rows = (_broadcast(builder, builder.extract_value(frame, each)) for each in range(3))
    u, v, du, dv = (_broadcast(builder, builder.extract_value(line, each)) for each in range(4))
    steps, bits = (
        _vector(32, PIXEL_LANES)(each) for each in (list(range(PIXEL_LANES)), [FRACTION_BITS] * PIXEL_LANES)
    )
    column, row = (
        builder.ashr(builder.add(at, builder.mul(by, steps)), bits) for at, by in ((u, du), (v, dv))
    )
    is_on = builder.and_(builder.icmp_unsigned("<", column, columns), builder.icmp_unsigned("<", row, rows))
    places = builder.add(builder.add(first, column), builder.mul(row, columns))
    places = builder.select(is_on, places, _vector(32, PIXEL_LANES)(None))
    gathered = _vector(64, PIXEL_LANES)(None)
    for lane in map(ir.IntType(32), range(PIXEL_LANES)):
        place = builder.zext(builder.extract_element(places, lane), ir.IntType(64))
        gathered = builder.insert_element(gathered, builder.load(builder.gep(texels, [place])), lane)
    return gathered


def _blend(builder: Any, place: Any, texels: Any, tint: Any) -> None:
    whole, narrow, wide = _vector(32, PIXEL_LANES), _vector(8, 4 * PIXEL_LANES), _vector(16, 2 * PIXEL_LANES)
    one, eight, full = (wide([number] * 2 * PIXEL_LANES) for number in (1, 8, 255))

    def times(values: Any, even_shares: Any, odd_shares: Any) -> Any:
        """Multiply bytes by shares of 256. Even and odd bytes go apart, which needs no shuffling."""
        values = builder.bitcast(values, wide)
        even = builder.lshr(builder.mul(builder.and_(values, full), even_shares), eight)
        odd = builder.and_(builder.mul(builder.lshr(values, eight), odd_shares), builder.not_(full))
        return builder.bitcast(builder.or_(even, odd), narrow)

    def plus(first: Any, second: Any) -> Any:
        room = builder.not_(second)
        return builder.add(builder.select(builder.icmp_unsigned("<", first, room), first, room), second)

    halves = builder.bitcast(texels, _vector(32, 2 * PIXEL_LANES))
    color, dye = (_shuffled(builder, halves, list(range(half, 2 * PIXEL_LANES, 2))) for half in (0, 1))
    tint = builder.bitcast(_broadcast(builder, tint), wide)
    dyed = times(dye, builder.add(builder.and_(tint, full), one), builder.add(builder.lshr(tint, eight), one))
    clear = builder.sub(whole([256] * PIXEL_LANES), builder.lshr(color, whole([24] * PIXEL_LANES)))
    clear = builder.bitcast(builder.or_(clear, builder.shl(clear, whole([16] * PIXEL_LANES))), wide)
    place = builder.bitcast(place, whole.as_pointer())
    under = times(builder.load(place, align=4, typ=whole), clear, clear)
    total = plus(plus(builder.bitcast(color, narrow), dyed), under)
    builder.store(builder.bitcast(total, whole), place, align=4)


def _data(context: Any, builder: Any, signature: Any, arguments: Any, index: int) -> Any:
    return context.make_array(signature.args[index])(context, builder, arguments[index]).data


@generates(declared.blend_along)
def _blend_along(pixels: Any, start: Any, tint: Any, texels: Any, frame: Any, line: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pixels, texels = (_data(context, builder, signature, arguments, index) for index in (0, 3))
        found = _gather(builder, texels, *arguments[4:])
        _blend(builder, builder.gep(pixels, [arguments[1]]), found, arguments[2])

    number = types.int64
    return types.void(pixels, number, number, texels, UniTuple(number, 3), UniTuple(number, 4)), generate


@generates(declared.blend_strip)
def _blend_strip(pixels: Any, start: Any, tint: Any, texels: Any, first: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pixels, texels = (_data(context, builder, signature, arguments, index) for index in (0, 3))
        strip = _vector(64, PIXEL_LANES)
        source = builder.bitcast(builder.gep(texels, [arguments[4]]), strip.as_pointer())
        _blend(
            builder,
            builder.gep(pixels, [arguments[1]]),
            builder.load(source, align=8, typ=strip),
            arguments[2],
        )

    return types.void(pixels, types.int64, types.int64, texels, types.int64), generate


@generates(declared.prefetch)
def _prefetch(array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address, number = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address, number, number, number])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        place = builder.gep(_data(context, builder, signature, arguments, 0), [arguments[1]])
        to_read, to_keep, as_data = number(0), number(3), number(1)
        builder.call(function, [builder.bitcast(place, address), to_read, to_keep, as_data])

    return types.void(array, types.int64), generate
