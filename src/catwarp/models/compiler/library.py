"""The functions of Python, `math` and NumPy that compiled code may call."""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from catwarp.models.compiler import elementary
from catwarp.models.compiler.arithmetic import FLOAT, INT, Arithmetic, Number, is_constant, kind_of
from catwarp.models.compiler.refusal import CannotCompile


@dataclass(frozen=True)
class Elements:
    """What a `for` loop goes through."""

    length: Number
    at: Callable[[Number], Any]


def fill(array: np.ndarray, value: float) -> None:
    for place in range(len(array)):
        array[place] = value


def total(array: np.ndarray) -> float:
    summed = 0
    for value in array:
        summed += value
    return summed


def _range(arithmetic: Arithmetic, *ends: Number) -> Elements:
    start, stop, step = (0, *ends, 1) if len(ends) == 1 else (*ends, 1)[:3]
    if FLOAT in map(kind_of, ends) or not is_constant(step) or step == 0:
        raise CannotCompile
    apply = arithmetic.apply
    length = apply(operator.sub, stop, start)
    if step != 1:  # rounded up
        length = apply(operator.sub, 0, apply(operator.floordiv, length, -step))
    return Elements(length, lambda place: apply(operator.add, start, apply(operator.mul, place, step)))


def _extreme(is_beyond: Callable[[Any, Any], Any]) -> Callable[..., Number]:
    """Python's min or max, which keeps the first of two numbers unless the second lies beyond it."""

    def extreme(arithmetic: Arithmetic, first: Number, second: Number, *others: Number) -> Number:
        return reduce(lambda a, b: arithmetic.select(arithmetic.apply(is_beyond, b, a), b, a), (second, *others), first)

    return extreme


def _abs(arithmetic: Arithmetic, x: Number) -> Number:
    if kind_of(x) == FLOAT:
        return arithmetic.intrinsic("fabs", x)
    return _extreme(operator.gt)(arithmetic, x, arithmetic.apply(operator.sub, 0, x))


def _intrinsic(name: str) -> Callable[..., Number]:
    return lambda arithmetic, x: arithmetic.intrinsic(name, x)


# Each of these is compiled in place of the function that was called.
STAND_INS: dict[Any, Callable[..., Any]] = {
    math.exp: elementary.exp,
    np.exp: elementary.exp,
    math.log: elementary.log,
    np.log: elementary.log,
    math.expm1: elementary.expm1,
    math.log1p: elementary.log1p,
    sum: total,
    np.sum: total,
}
# Each of these writes the instructions for a call, given an Arithmetic and the arguments.
INSTRUCTIONS: dict[Any, Any] = {
    abs: _abs,
    np.abs: _abs,
    math.sqrt: _intrinsic("sqrt"),
    np.sqrt: _intrinsic("sqrt"),
    np.floor: _intrinsic("floor"),
    min: _extreme(operator.lt),
    max: _extreme(operator.gt),
    int: lambda arithmetic, x: arithmetic.as_kind(x, INT),
    float: lambda arithmetic, x: arithmetic.as_kind(x, FLOAT),
    range: _range,
    math.pow: lambda arithmetic, x, y: arithmetic.intrinsic("pow", x, y),
    math.copysign: lambda arithmetic, x, y: arithmetic.intrinsic("copysign", x, y),
    elementary.multiply_add: lambda arithmetic, a, b, c: arithmetic.intrinsic("fmuladd", a, b, c),
    elementary.to_bits: lambda arithmetic, x: arithmetic.reinterpreted(x, FLOAT, INT),
    elementary.from_bits: lambda arithmetic, bits: arithmetic.reinterpreted(bits, INT, FLOAT),
}
MAKE_ARRAYS = (np.zeros, np.ones, np.empty, np.full, np.array, np.arange, np.zeros_like, np.ones_like, np.empty_like)
