"""Seeded random statements, true and false, against exact arithmetic without the prover.

A formula is Python source. It is run once on expressions, and again on sympy's explicit matrices
of rational numbers, which are often singular and have other sizes each time. A 1 × 1
product is written as its trace, which is a scalar in both.
"""

import itertools
import random
import re
from collections import Counter

import pytest
import sympy
from sympy import Matrix
from sympy.matrices.exceptions import NonInvertibleMatrixError

from mtcontrol import symbolic
from mtcontrol.symbolic import IdentityError, ShapeError, prove, prove_psd

# The rows, the columns and the declared properties of each letter.
LETTERS = {
    "A": ("d", "d", ""),
    "D": ("d", "d", "invertible"),
    "C": ("d", "d", "symmetric"),
    "G": ("d", "d", "orthogonal"),
    "P": ("d", "d", "positive"),
    "Q": ("d", "d", "positive"),
    "R": ("m", "m", "positive"),
    "W": ("m", "m", ""),
    "H": ("m", "d", ""),
    "B": ("d", "m", ""),
}
SYMBOLS = {
    name: symbolic.matrix(name, rows=rows, columns=columns, **dict.fromkeys(kind.split(), True))
    for name, (rows, columns, kind) in LETTERS.items()
} | {
    "x": symbolic.vector("x"),
    "y": symbolic.vector("y"),
    "a": sympy.Symbol("a"),
    "p": sympy.Symbol("p", positive=True),
    "q": sympy.Symbol("q", nonnegative=True),
    "d": symbolic.trace(symbolic.identity()),
    "m": symbolic.trace(symbolic.identity("m")),
}
SYMBOLIC = SYMBOLS | {
    "I": symbolic.identity(),
    "J": symbolic.identity("m"),
    "inv": symbolic.inverse,
    "det": symbolic.det,
    "tr": symbolic.trace,
    "blocks": symbolic.blocks,
}
# Each <kind> in a formula is replaced by one of these. A <Kind> is the same wherever it stands.
GRAMMAR = {
    "square": "A D C G P Q I A.T inv(D) (B@H) (I-a*x@y.T) (<square>+<square>) (<square>@<square>) "
    "(<scalar>*<square>) (<tall>@<wide>) inv(<square>) (<square>-<square>)",
    "small": "R W J (H@B) (<wide>@<square>@<tall>) (R+<small>) (H@x@x.T@B)",
    "wide": "H H B.T (H@<square>) (H-B.T) (W@H)",
    "tall": "B <wide>.T",
    "column": "x y (x-y) (<square>@x)",
    "scalar": "2 -1 a p q (d-1) tr(x.T@x) tr(x.T@y) tr(x.T@P@x) tr(x.T@C@x) tr(P@Q) "
    "det(G) det(P) a**2",
    "weight": "1 1 1 1 2 p q -1 <scalar>",
    "core": "P P Q I C inv(P) (B@B.T) (x@x.T) (P+Q) inv(<core>+<core>) (H.T@<noise>@H)",
    "noise": "R R R inv(R) (q*R) (W@W.T) (W+W.T) (-1*R)",
    "sign": "+ + -",
    "term": "<weight>*<core> <weight>*<square>.T@<core>@<square>",
}
ORDERS = [
    "<weight>*<Square>.T@<core>@<Square> <sign> <weight>*<core>",
    "<Core> <sign> <weight>*<Core>@<Wide>.T@inv(<Wide>@<Core>@<Wide>.T+<noise>)@<Wide>@<Core>",
    "<Core> - <Core>@<Column>@<Column>.T@<Core>/(tr(<Column>.T@<Core>@<Column>)+<weight>)",
    "(I-B@H)@<Core>@(I-B@H).T+B@<Noise>@B.T <sign> <Core>@H.T@inv(H@<Core>@H.T+<Noise>)@H@<Core>"
    "-<weight>*<Core>",
    "inv(<Core>) - inv(<Core><sign><core>)",
    "tr(<Column>.T@(<core><sign><core>)@<Column>) + <weight>",
    "tr(<core>@<Square>.T@<core>@<Square>)*<weight>",
    "<term> <sign> <term>",
    "blocks([[<Core>, <Core>@<Wide>.T], [<Wide>@<Core>, <weight>*<Wide>@<Core>@<Wide>.T+<noise>]])",
    "blocks([[<Core>, <Core>@<Column>], "
    "[<Column>.T@<Core>, tr(<Column>.T@<Core>@<Column>)+<weight>]])",
]
CERTIFICATES = [
    "<Square>.T@<Core>@<Square> <sign> <Core2> by [(<Square>, <Core>), (I, <Core2>)]",
    "<Weight>*<Wide>.T@<Noise>@<Wide> by [(<Wide>, <Weight>*<Noise>)]",
    "<Square>.T@<Square2>@<Square> by [(<Square>, <Square2>)]",
    "<Weight>*<Column>@<Column>.T by [(<Column>.T, <weight>)]",
]
INVERSES = [
    "inv(<Term>+<Term2>)@(<Term>+<Term2>) == I",
    "inv(I+<Core>@<Core2>)@<Core> == <Core>@inv(I+<Core2>@<Core>)",
    "inv(<Wide>@<Core>@<Wide>.T+<Noise>)@(<Wide>@<Core>@<Wide>.T+<Noise>) == J",
]
DETERMINANTS = [
    "det(<Square>@<Square2>) == det(<Square>)*det(<Square2>.T)",
    "det(<Square>@inv(<Square2>)) == det(<Square>)/det(<Square2>)",
    "det(<Scalar>*<Square>) == <Scalar>**d*det(<Square>)",
    "det(<Tall>@<Wide>) == det(<Wide>@<Tall>)",
    "det(<Scalar>*I+<Tall>@<Wide>) == <Scalar>**(d-m)*det(<Scalar>*J+<Wide>@<Tall>)",
    "det(<Square>+<Column>@y.T) == det(<Square>)*(1+tr(y.T@inv(<Square>)@<Column>))",
    "det(<Square>+<Tall>@<Wide>) == det(<Square>)*det(J+<Wide>@inv(<Square>)@<Tall>)",
    "det(<Square>+<Square>@x@y.T) == det(<Square>)*(1+tr(x.T@y))",
]
BLOCKS = [
    "det(<Blocks>) == det(<Small>)*det(<Square>-<Tall>@inv(<Small>)@<Wide>)",
    "det(<Blocks>) == det(<Blocks>.T)",
    "det(blocks([[<Square>, x], [y.T, <Scalar>]])) "
    "== det(<Square>)*(<Scalar>-tr(y.T@inv(<Square>)@x))",
    "(<Blocks>@blocks([[A, B], [H, W]])).T == blocks([[A.T, H.T], [B.T, W.T]])@<Blocks>.T",
    "inv(<Blocks>)@blocks([[<Tall>], [<Small>]]) == blocks([[0*B], [J]])",
    "tr(<Blocks>+<Blocks>.T) == 2*tr(<Square>)+2*tr(<Small>)",
]
SLIPS = [("+", "-"), ("-", "+"), (".T", ""), ("**d", "**m"), ("A", "C"), ("P", "Q"), ("H", "B.T")]


def expanded(formula, rng, chosen, depth=0):
    formula = formula.replace("<Blocks>", "blocks([[<Square>, <Tall>], [<Wide>, <Small>]])")

    def choose(match):
        options = GRAMMAR[match[1].lower()].split()
        options = [each for each in options if depth < 1 or "<" not in each]
        new = expanded(rng.choice(options), rng, chosen, depth + 1)
        new = new if match[1] == "sign" else f"({new})"
        return chosen.setdefault(match[0], new) if match[1].istitle() else new

    return re.sub(r"<([A-Za-z]+)\d?>", choose, formula)


def slipped(formula, rng):
    """The formula with one small change, which usually makes it false."""
    places = [
        (i, *slip) for slip in SLIPS for i in range(len(formula)) if formula.startswith(slip[0], i)
    ]
    i, old, new = rng.choice(places or [(0, "", "2*")])
    return formula[:i] + new + formula[i + len(old) :]


def random_matrix(rows, columns, kind, rng):
    X = Matrix(rows, columns, lambda *_: rng.choice((-2, -1, 0, 0, 1, 1, 3)))
    unit = sympy.eye(rows)
    match kind:
        case "invertible":
            return X + unit / 2
        case "symmetric":
            return X + X.T
        case "positive":
            return X @ X.T + unit / rng.choice((1, 20))
        case "orthogonal":  # Cayley's transform, and perhaps a reflection.
            flip = sympy.diag(rng.choice((-1, 1)), *[1] * (rows - 1))
            return (unit - X + X.T) @ (unit + X - X.T).inv() @ flip
    return X


def random_values(rng, given):
    """Values for all letters, which agree with the given ones."""
    given = {str(key): Matrix(v) if isinstance(v, list) else sympy.S(v) for key, v in given.items()}
    values = {name: given.get(name, sympy.Integer(rng.randint(1, 3))) for name in "dm"}
    for name, (rows, columns, kind) in LETTERS.items():
        values[name] = random_matrix(values[rows], values[columns], kind, rng)
    values |= {name: random_matrix(values["d"], 1, "", rng) for name in "xy"}
    halves = {"a": (-2, -1, 0, 1, 2), "p": (1, 2, 18), "q": (0, 0, 2)}
    values |= {name: sympy.Rational(rng.choice(each), 2) for name, each in halves.items()}
    return values | given


def explicit(formula, values):
    """The formula's value as a matrix of numbers, or None where it is not defined."""
    names = {"I": sympy.eye(values["d"]), "J": sympy.eye(values["m"]), "inv": Matrix.inv}
    names |= {"det": Matrix.det, "tr": Matrix.trace, "blocks": stacked}
    try:
        value = Matrix([eval(formula, names | values)])
    except (NonInvertibleMatrixError, ZeroDivisionError):
        return None
    return None if value.has(sympy.zoo, sympy.nan) else value


def stacked(rows):
    return Matrix.vstack(*(Matrix.hstack(*(Matrix([block]) for block in row)) for row in rows))


def is_semidefinite(A):
    subsets = (s for k in range(A.rows) for s in itertools.combinations(range(A.rows), k + 1))
    return A.is_symmetric() and all(A[list(s), list(s)].det() >= 0 for s in subsets)


def verdict(formula, rng, points):
    """What the prover says of "left == right", "matrix" or "matrix by certificate", checked."""
    formula, _, given = formula.partition(" by ")
    sides = formula.split("==")
    difference = "-".join(f"({side})" for side in sides)
    holds = (lambda A: A.is_zero_matrix) if sides[1:] else is_semidefinite
    try:
        operands = [eval(side, dict(SYMBOLIC)) for side in sides]
        certificate = eval(given or "None", dict(SYMBOLIC))
        proof = prove(*operands) if sides[1:] else prove_psd(*operands, certificate=certificate)
    except IdentityError as error:
        if error.counterexample is None:
            return "not proved"
        value = explicit(difference, random_values(rng, error.counterexample))
        assert value is None or not holds(value), formula
        return "false"
    except ValueError as error:
        assert isinstance(error, ShapeError) or re.search("invertible|zero", str(error)), formula
        return "refused"
    for _ in range(points):
        value = explicit(difference, random_values(rng, {}))
        if value is not None:
            assert holds(value), formula
            assert sides[1:] or not proof.definite or value.det() > 0, formula
        elif not isinstance(operands[0], sympy.Expr):  # A scalar forgets what it has cancelled.
            assert proof if sides[1:] else proof.assumptions, formula
    return "proved"


def statement(formulas, seed):
    """Half of the identities have a slip. The inequalities have theirs in the grammar."""
    rng = random.Random(seed)
    formula = expanded(formulas[seed % len(formulas)], rng, {})
    return slipped(formula, rng) if "==" in formula and rng.random() < 0.5 else formula


@pytest.mark.parametrize(
    ("formulas", "count"),
    [(ORDERS, 30), (CERTIFICATES, 16), (INVERSES, 15), (DETERMINANTS, 32), (BLOCKS, 18)],
    ids=["order", "certificates", "inverses", "determinants", "blocks"],
)
def test_each_verdict_agrees_with_exact_arithmetic(formulas, count):
    rng = random.Random(0)
    verdicts = Counter(verdict(statement(formulas, seed), rng, 4) for seed in range(count))
    assert verdicts["proved"] >= count / 4
    assert verdicts["false"] >= count / 8
