"""A numba type for 32 floats that are worked on at once.

numba's loop vectoriser cannot keep running sums in registers across an outer loop. These are LLVM's generic vectors,
which it maps to whatever the processor has. Every operation is exact IEEE arithmetic, so all processors agree.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

WIDTH = 32
VECTOR = ir.VectorType(ir.FloatType(), WIDTH)


class Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


LANES = Lanes()
register_model(Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, VECTOR))


def _define(operation: Callable, instruction: str) -> None:
    type_callable(operation)(lambda context: lambda a, b: LANES if a == b == LANES else None)
    lower_builtin(operation, Lanes, Lanes)(lambda context, builder, _, args: getattr(builder, instruction)(*args))


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")

# numba's annotations count the typing context as an argument that callers pass.
primitive: Callable[[Callable], Any] = intrinsic


def _is_flat(array: Any) -> bool:
    return isinstance(array, types.Array) and (array.dtype, array.ndim, array.layout) == (types.float32, 1, "C")


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.bitcast(builder.gep(data, [args[1]]), VECTOR.as_pointer())


@primitive
def load(typing: Any, array: Any, start: Any) -> Any:
    """`array[start : start + WIDTH]`, unchecked."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args), align=4)

    return (LANES(array, types.intp), emit) if _is_flat(array) else None


@primitive
def store(typing: Any, array: Any, start: Any, lanes: Any) -> Any:
    """`array[start : start + WIDTH] = lanes`, unchecked."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args), align=4)

    return (types.void(array, types.intp, LANES), emit) if _is_flat(array) else None


@primitive
def spread(typing: Any, number: Any) -> Any:
    """The number in every lane."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first = builder.insert_element(VECTOR(None), args[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WIDTH)(None))

    return LANES(types.float32), emit


@primitive
def if_above(typing: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """`np.where(a > b, then, otherwise)`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", args[0], args[1]), args[2], args[3])

    return LANES(LANES, LANES, LANES, LANES), emit
