"""Signs, and the search for a sum of squares.

A *square* is a term c·XᵀMX with c ≥ 0, where M is I, a matrix that is declared positive definite,
or the inverse of a sum of squares. So a sum of squares is positive semidefinite. An *obstacle* is a
term that is not a square by itself. The search has two moves, and stops when no obstacle is left.

- It completes a square, as one step of the LDLᵀ factorisation does.
- It removes a negative term by −XᵀS⁻¹X = ZᵀSZ − ZᵀX − XᵀZ at Z = S⁻¹X, and goes on with a new
  letter in the place of Z. For a Kalman filter Z is the gain, and this gives the Joseph form.

The sign of c can rest on such a sum, as that of xᵀ(P + Q)⁻¹x does, so signs share this file.
"""

from __future__ import annotations

import functools
import heapq
import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

import sympy

from mtcontrol.symbolic._expression import (
    Expression,
    from_letter,
    from_terms,
    multiply,
    reduced,
    replace,
)
from mtcontrol.symbolic._scalars import cancel, factored, is_long
from mtcontrol.symbolic._terms import shape_of, terms_of
from mtcontrol.symbolic._words import (
    ONE,
    Letter,
    Word,
    contractions,
    is_square,
    new_letter,
    sign_of_closed,
    transpose,
    unknowns,
)

# A move costs a fixed amount, and the size of its result. The search gives up at this total.
_EFFORT, _COST_OF_A_MOVE = 35_000, 200


class Sign(NamedTuple):
    """What is known of a scalar, wherever it is defined."""

    direction: int  # 1 if it is ≥ 0, −1 if it is ≤ 0, and 0 if neither is known
    nonzero: bool


class Square(NamedTuple):
    """weight · factorᵀ · middle · factor."""

    weight: sympy.Expr
    factor: Any
    middle: Any


class _Progress(NamedTuple):
    """The matrix is the squares plus the rest, once each new letter Z is given its value."""

    rest: Any
    squares: tuple[Square, ...] = ()
    values: tuple[tuple[Letter, Expression], ...] = ()


@functools.lru_cache(maxsize=4096)
def sign(value: sympy.Expr) -> Sign:
    """The sign of a scalar, from the signs of its factors."""
    direction, nonzero = 1, True
    for factor in sympy.Mul.make_args(factored(value)):
        base, exponent = factor.args if factor.is_Pow and factor.exp.is_Integer else (factor, 1)
        own = _sign_of_factor(base)
        direction *= own.direction if exponent % 2 else 1
        nonzero &= own.nonzero or bool(exponent < 0)
    return Sign(direction, nonzero)


def _sign_of_factor(value: sympy.Expr) -> Sign:
    known = with_known_signs(value)
    if known.is_nonnegative or known.is_nonpositive:
        return Sign(1 if known.is_nonnegative else -1, bool(known.is_nonzero))
    if value.is_Add and not is_long(value) and any(word for word, _ in _words(value)):
        for direction in (1, -1):
            if not _obstacles(direction * value):
                return Sign(direction, shows_definite(_each_word(direction * value)))
    return Sign(0, bool(known.is_nonzero))


def with_known_signs(value: sympy.Expr) -> sympy.Expr:
    """The scalar in symbols that tell sympy what is known: each is real, and some have signs."""
    masks = {each: sympy.Dummy(real=True) for each in unknowns(value) if not each.is_real}
    for each in contractions(value):
        masks[each] = sympy.Dummy(**{sign_of_closed(each.word, _is_positive): True})
    return value.xreplace(masks)


@functools.lru_cache(maxsize=1024)
def _is_positive(letter: Letter) -> bool:
    """Whether a letter is positive definite, as an inverse of a semidefinite matrix must be."""
    if not letter.of.terms or letter.positive:
        return letter.positive
    squares = find_squares(from_letter(letter.declared)) if letter.symmetric else None
    return squares is not None and (letter.inverted or shows_definite(squares))


def is_nonsingular(value: Any) -> bool:
    """Whether a scalar, a matrix or a letter is invertible by its declarations, or is definite."""
    value = from_letter(value) if isinstance(value, Letter) else value
    return _is_product_of_invertibles(value) or shows_definite(find_squares(value) or [])


def shows_definite(squares: list[Square]) -> bool:
    """A sum of squares is positive definite if one of them is."""
    return any(sign(c).nonzero and _is_product_of_invertibles(X) for c, X, _ in squares)


def _is_product_of_invertibles(value: Any) -> bool:
    match terms_of(value):
        case [(word, coefficient)]:
            invertible = all(a.invertible or a.orthogonal or a.inverted for a in word)
            return invertible and sign(coefficient).nonzero
    return False


def find_squares(matrix: Any) -> list[Square] | None:
    """Squares whose sum is the matrix or scalar, if the search finds some."""
    if not _obstacles(matrix):
        return _each_word(matrix)
    if not isinstance(matrix, Expression):
        if sign(matrix).direction > 0:
            return [Square(matrix, sympy.Integer(1), sympy.Integer(1))]
        # Where contractions multiply each other, a single move can take many seconds.
        if any(contractions(coefficient) for _, coefficient in _words(matrix)):
            return None
    if matrix != matrix.T:
        return None
    found = _best_first([(form + form.T) / 2 for form in (reduced(matrix), matrix)])
    return None if found is None else _finished(found)


def _best_first(forms: list[Any]) -> _Progress | None:
    """Make moves until no obstacle is left, always from the rest that has the fewest."""
    order, seen, effort = itertools.count(), set(), 0
    queue: list[tuple[Any, int, Iterator[_Progress]]] = [((), next(order), map(_Progress, forms))]
    while queue:
        for progress in heapq.heappop(queue)[-1]:
            terms = tuple(terms_of(progress.rest))
            if terms not in seen and not any(is_long(coefficient) for _, coefficient in terms):
                seen.add(terms)
                if not (obstacles := _obstacles(progress.rest)):
                    return progress
                heapq.heappush(queue, (_difficulty(obstacles), next(order), _moves(progress)))
            if (effort := effort + _COST_OF_A_MOVE + size_of(progress.rest)) > _EFFORT:
                return None
    return None


def _words(value: Any) -> list[tuple[Word, sympy.Expr]]:
    """The terms of a matrix. A scalar is read as a sum of words too, such as xᵀPx − 2xᵀPy."""
    if isinstance(value, Expression):
        return terms_of(value)
    above, below = cancel(value).as_numer_denom()
    gathered: dict[Word, sympy.Expr] = {}
    for monomial in sympy.Add.make_args(above):
        powers = (factor.as_base_exp() for factor in sympy.Mul.make_args(monomial))
        bases = {base for base, exponent in powers if exponent.is_Integer} & contractions(monomial)
        runs = [each for each in bases if each.word[0].rows == ONE != each.word[0].columns]
        run = max(runs, key=lambda each: (len(each.word), each.word), default=None)
        word, half = (run.word, monomial / run / 2) if run else ((), monomial / 2)
        for spelling in (word, transpose(word)):
            gathered[spelling] = gathered.get(spelling, 0) + half
    return [(word, cancel(total / below)) for word, total in sorted(gathered.items())]


def _obstacles(value: Any) -> list[tuple[Word, sympy.Expr]]:
    """The terms that are not squares by themselves."""
    return [
        (word, coefficient)
        for word, coefficient in _words(value)
        if not (is_square(word, _is_positive) and sign(coefficient).direction > 0)
    ]


def _difficulty(obstacles: list[tuple[Word, sympy.Expr]]) -> tuple[int, int]:
    inverses = {letter for word, _ in obstacles for letter in word if letter.of.terms}
    return len(inverses), len(obstacles)


def size_of(value: Any) -> int:
    """Roughly the cost of working with it: its letters, and its pairs of monomials."""
    return sum(
        2 * len(word) + len(sympy.Add.make_args(above) + sympy.Add.make_args(below)) ** 2
        for word, coefficient in terms_of(value)
        for above, below in [coefficient.as_numer_denom()]
    )


def _each_word(value: Any) -> list[Square]:
    size = shape_of(value)[0]
    return [Square(c, *_halves(word, size)) for word, c in _words(value) if c != 0]


def _halves(word: Word, size: str) -> tuple[Any, Any]:
    """X and M in a word XᵀMX that is size × size."""
    half = len(word) // 2
    inner = word[half].rows if word else size
    one = sympy.Integer(1)
    X = from_terms((inner, size), [(word[len(word) - half :], one)])
    return X, from_terms((inner, inner), [(word[half : len(word) - half], one)])


def _finished(progress: _Progress) -> list[Square]:
    squares = [*progress.squares, *_each_word(progress.rest)]
    for Z, value in reversed(progress.values):
        squares = [Square(replace(c, {Z: value}), replace(X, {Z: value}), M) for c, X, M in squares]
    return squares


def _moves(progress: _Progress) -> Iterator[_Progress]:
    """The moves on each word XᵀMX whose coefficient has a known sign, longest word first."""
    rest = progress.rest
    for word, c in sorted(_words(rest), key=lambda term: -len(term[0])):
        if not (word or isinstance(rest, Expression)) or not is_square(word, _is_positive):
            continue
        if sign(c).direction > 0:
            for square, value in _completions(rest, word, c):
                yield progress._replace(rest=rest - value, squares=(*progress.squares, square))
        elif sign(c).direction < 0 and word:
            yield from _without_negative_square(progress, word, c)


def _completions(value: Any, word: Word, c: sympy.Expr) -> Iterator[tuple[Square, Any]]:
    """Squares that hold the term c·uᵀMu and cross terms of the value, each with its expansion.

    The cross terms c·uᵀMv and c·uᵀw, with their transposes, are in c·XᵀMX for X = u + v + M⁻¹w.
    A square without w is offered too, since w may belong to a square with another M.
    """
    u, M = _halves(word, shape_of(value)[0])
    N = _inverse_of_middle(word, M)
    to_middle, past_middle = word[: len(word) // 2], word[: (len(word) + 1) // 2]
    others = [(each, k / c) for each, k in _obstacles(value) if each != word and _divides(c, k)]
    further = [(each, k) for each, k in others if not _readings(each, past_middle)]
    for v in _cofactors(past_middle, others, u.shape):
        X = u + v
        expansion = c * multiply(X.T, multiply(M, X))
        yield Square(c, X, M), expansion
        for w in filter(terms_of, _cofactors(to_middle, further, u.shape)):
            cross = c * (multiply(X.T, w) + multiply(w.T, X) + multiply(w.T, N @ w))
            forms = Square(c, X + N @ w, M), Square(c, M @ X + w, N)
            yield min(forms, key=lambda square: len(terms_of(square.factor))), expansion + cross


def _divides(c: sympy.Expr, coefficient: sympy.Expr) -> bool:
    """Whether dividing by c brings in no denominator that can be 0."""
    return sign(sympy.denom(cancel(sympy.numer(coefficient) / c))).nonzero


def _readings(word: Word, start: Word) -> list[Word]:
    """Those of a word and its transpose that begin with ``start``, by the order of their ends."""
    found = {each for each in (word, transpose(word)) if each[: len(start)] == start}
    return sorted(found, key=lambda each: each[::-1])


def _cofactors(start: Word, terms: list, shape: tuple[str, str]) -> Iterator[Expression]:
    """Choices of v, such that start·v + (start·v)ᵀ holds the terms that begin or end so.

    Where a word and its transpose both begin with ``start``, either can go into v.
    """
    for choice in (slice(None, 1), slice(-1, None)):
        chosen = [(word, k) for word, k in terms if [word] == _readings(word, start)[choice]]
        halved = [(word, k / 2 if word == transpose(word) else k) for word, k in chosen]
        yield Expression(shape, [(word[len(start) :], k) for word, k in halved])
        if not any(_readings(word, start)[1:] for word, _ in terms):
            return


def _inverse_of_middle(word: Word, M: Any) -> Any:
    if len(word) % 2 == 0:
        return M
    letter = word[len(word) // 2]
    return from_letter(letter._replace(inverted=not letter.inverted))


def _without_negative_square(progress: _Progress, word: Word, c: sympy.Expr) -> Iterator[_Progress]:
    """−(n/s)·XᵀMX = n·(s·ZᵀM⁻¹Z − ZᵀX − XᵀZ) at Z = MX/s, where s or M⁻¹ is a sum."""
    n, s = (-c).as_numer_denom()
    if not (s.free_symbols or (len(word) % 2 and word[len(word) // 2].inverted)):
        return
    (_, X, M), expansion = next(_completions(-progress.rest, word, -c))
    # No declared name has a space in it, so this letter is new.
    letter = new_letter(f"gain {len(progress.values)}", *X.shape)
    Z, N = from_letter(letter), _inverse_of_middle(word, M)
    quadratic = s * multiply(Z.T, multiply(N, Z)) - multiply(Z.T, X) - multiply(X.T, Z)
    value = multiply(M, X) / s
    known = (letter.declared, value.T if letter.transposed else value)
    yield _Progress(
        progress.rest + expansion + n * quadratic, progress.squares, (*progress.values, known)
    )
