"""The sums that a reply may work out from figures that are known."""

import ast
import operator
import re
from collections.abc import Collection, Iterator
from decimal import Decimal
from itertools import combinations, product

MOST_OPERANDS = 8
_CENT = Decimal("0.011")
_OPERATORS = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv}
_TERM = r"\(?[¥$£€]?\d{1,9}(?:\.\d{1,4})?[元块件个%]?\)?"
_EQUATION = re.compile(
    rf"(?<![\d.,])({_TERM}(?: ?[-+×x÷/−] ?{_TERM}){{1,8}}) ?= ?[¥$£€]?(\d+(?:\.\d+)?)(?![\d.,]*\d"
    rf"| ?[-+×x÷/−] ?[¥$£€\d])"
)
_SYMBOLS = str.maketrans(
    {"×": "*", "x": "*", "÷": "/", "−": "-", "%": "/100"} | dict.fromkeys("¥$£€元块件个", "")
)


def results(
    amounts: Collection[Decimal], counts: Collection[Decimal], rates: Collection[Decimal]
) -> set[Decimal]:
    """A price times a count, less a rate, and plus or minus another amount; and shares of an amount."""
    amounts, counts = list(amounts)[:MOST_OPERANDS], list(counts)[:MOST_OPERANDS]
    factors = {factor for rate in list(rates)[:MOST_OPERANDS] for factor in (rate, 1 - rate)}
    found = {sum(three, Decimal()) for three in combinations(amounts, 3)}
    found |= {(one + other) * factor for one, other in combinations(amounts, 2) for factor in factors}
    found |= {amount / count for amount, count in product(amounts, counts) if count}
    for amount, count, factor in product(amounts, {Decimal(1), *counts}, {Decimal(1), *factors}):
        line = amount * count * factor
        others = [other for other in amounts if other != amount]
        found |= {line, *(line + other for other in others), *(abs(line - other) for other in others)}
    return found


def is_among(value: Decimal, found: Collection[Decimal]) -> bool:
    return any(abs(value - each) < _CENT for each in found)


def wrong_equations(plain: str) -> Iterator[str]:
    for found in _EQUATION.finditer(plain):
        try:
            value = _evaluate(ast.parse(found[1].translate(_SYMBOLS), mode="eval").body)
        except (SyntaxError, ValueError, ArithmeticError):
            continue
        if not is_among(Decimal(found[2]), [value, round(value, 0), round(value, 1)]):
            yield found[0]


def _evaluate(node: ast.expr) -> Decimal:
    match node:
        case ast.Constant(value=int() | float() as number):
            return Decimal(str(number))
        case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
            return Decimal(_OPERATORS[type(op)](_evaluate(left), _evaluate(right)))
    raise ValueError
