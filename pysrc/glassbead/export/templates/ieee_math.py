"""Functions that return infinity, as JavaScript and numpy do, where Python raises an exception.

For example, 1 / (1 + exp(1000)) must be 0. Each function has a flag: its name without the underscore.
"""

import math


# @if divide
def _divide(numerator: float, denominator: float) -> float:
    return numerator / denominator if denominator else numerator * math.copysign(math.inf, denominator)


# @endif
# @if power
def _power(base: float, exponent: float) -> float:
    try:
        return math.pow(base, exponent) if base or exponent >= 0 else math.inf
    except OverflowError:
        return -math.inf if base < 0 and exponent % 2 else math.inf


# @endif
# @if exp
def _exp(x: float) -> float:
    try:
        return math.exp(x)
    except OverflowError:
        return math.inf


# @endif
# @if cosh
def _cosh(x: float) -> float:
    try:
        return math.cosh(x)
    except OverflowError:
        return math.inf


# @endif
# @if sinh
def _sinh(x: float) -> float:
    try:
        return math.sinh(x)
    except OverflowError:
        return x * math.inf


# @endif
# @if log
def _log(x: float) -> float:
    return math.log(x) if x else -math.inf


# @endif
# @if log2
def _log2(x: float) -> float:
    return math.log2(x) if x else -math.inf


# @endif
# @if log10
def _log10(x: float) -> float:
    return math.log10(x) if x else -math.inf


# @endif
