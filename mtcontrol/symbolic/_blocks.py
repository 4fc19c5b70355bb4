"""Block matrices, whose blocks are expressions."""

from __future__ import annotations

import functools
import operator
import sys
from collections.abc import Iterable, Sequence
from typing import Any

import sympy

from mtcontrol._plumbing import checks
from mtcontrol.symbolic._expression import (
    Expression,
    from_terms,
    inverse,
    multiply,
    reduced,
)
from mtcontrol.symbolic._scalars import cancel, scalar
from mtcontrol.symbolic._syntax import MatrixSyntax, scalar_factor
from mtcontrol.symbolic._terms import (
    Grid,
    ShapeError,
    blocks_of,
    blockwise,
    describe,
    operand,
    partition_of,
    rows_of,
    shape_of,
    square_shape,
)

Rows = Sequence[Sequence[Any]]


class Blocks(MatrixSyntax, Grid):
    """A block matrix, as :func:`blocks` builds it.

    It has ``+``, ``-``, ``@``, ``**``, ``.T``, and ``*`` or ``/`` by a scalar. ``M[i, j]`` is the
    block in row i and column j, counted from 0. A result with a single block is that block.
    """

    def __init__(self, rows: Iterable[Iterable[Any]]) -> None:
        super().__init__(
            [each if isinstance(each, Expression) else cancel(each) for each in row] for row in rows
        )

    @property
    def shape(self) -> tuple[str, str]:
        """The names of the two sizes, such as ``("(d + m)", "d")``."""
        return shape_of(self)

    @property
    def T(self) -> Blocks:
        """The transpose."""
        return Blocks([block.T for block in column] for column in zip(*self._rows, strict=True))

    def inv(self) -> Blocks:
        """The inverse, through the Schur complement of a diagonal block that can be inverted."""
        square_shape("an inverse", self)
        if (rows := _swept(self._rows, pivots(self._rows))) is None:
            raise ValueError(
                "expression must have an invertible diagonal block whose Schur complement is "
                f"invertible too, got {self}"
            )
        return Blocks(rows)

    def __getitem__(self, index: tuple[int, int]) -> Any:
        match index:
            case (int(i), int(j)):
                height, width = map(len, partition_of(self))
                if -height <= i < height and -width <= j < width:
                    return self._rows[i][j]
                raise IndexError(f"there is no block {index} among {height} × {width} blocks")
        raise TypeError(
            f"a block's index must be its row and its column, as in M[0, 1], got {index}"
        )

    def __add__(self, other: Any) -> Blocks:
        other = operand("a term of a sum", other, blocks=True)
        if isinstance(other, sympy.Expr) and other == 0:
            return self
        if shape_of(other) != self.shape:
            raise ShapeError(f"cannot add or compare {describe(self)} and {describe(other)}")
        return Blocks(
            map(operator.add, *pair) for pair in zip(self._rows, other._rows, strict=True)
        )

    __radd__ = __add__

    def __mul__(self, other: Any) -> Blocks:
        factor = scalar_factor(other)
        return blockwise(lambda block: block * factor, self)

    __rmul__ = __mul__

    def __truediv__(self, other: Any) -> Blocks:
        divisor = scalar("a divisor", other)
        return blockwise(lambda block: block / divisor, self)

    def __matmul__(self, other: Any) -> Any:
        return product(self, operand("a factor", other, blocks=True))

    def __rmatmul__(self, other: Any) -> Any:
        return product(operand("a factor", other), self)

    def __pow__(self, exponent: int) -> Blocks:
        square_shape("a power", self)
        count = checks.integer("exponent", exponent, at_least=-sys.maxsize)
        if count == 0:
            return identity_of(partition_of(self)[0])
        return functools.reduce(product, [self.inv() if count < 0 else self] * abs(count))

    def __eq__(self, other: object) -> bool:
        if not (other.shape == self.shape if isinstance(other, Blocks) else other == 0):
            return False
        return all(reduced(block) == 0 for block in blocks_of(self - other))


def blocks(rows: Rows) -> Any:
    """A block matrix, such as the covariance ``blocks([[P, P @ H.T], [H @ P, S]])``.

    Parameters
    ----------
    rows : list of lists
        The blocks of each row: matrices, columns, rows, or scalars for blocks of shape 1 × 1.
        0 is a zero block, which takes its shape from the other blocks in its row and its column.

    Returns
    -------
    Blocks

    Raises
    ------
    ShapeError
        If the blocks of a row differ in height, or those of a column in width.
    """
    expected = "a list of rows of blocks, such as [[A, B], [C, D]]"
    for each in checks.instance("rows", rows, list | tuple, expected):
        checks.instance("rows", each, list | tuple, expected)
    if len({*map(len, rows)}) != 1 or not rows[0]:
        raise ShapeError(f"rows must be {expected}, with equally many blocks in each row")
    given = [[operand("each block", block) for block in row] for row in rows]
    heights = [_common_size(row, 0, f"row {i}") for i, row in enumerate(given)]
    columns = zip(*given, strict=True)
    widths = [_common_size(column, 1, f"column {j}") for j, column in enumerate(columns)]
    return from_rows(
        [from_terms((height, width), []) + block for width, block in zip(widths, row, strict=True)]
        for height, row in zip(heights, given, strict=True)
    )


def _common_size(line: Sequence[Any], axis: int, place: str) -> str:
    sizes = {shape_of(block)[axis] for block in line if block is not sympy.S.Zero}
    if not sizes:
        raise ShapeError(
            f"{place} of rows holds only 0, so its size is unknown: write one of its blocks as a "
            'zero of the right shape, such as 0 * identity("m")'
        )
    if len(sizes) > 1:
        raise ShapeError(
            f"the blocks in {place} of rows must have one {('height', 'width')[axis]}, got "
            f"{' and '.join(map(describe, line))}"
        )
    return sizes.pop()


def from_rows(rows: Any) -> Any:
    """A block matrix, or its one block."""
    matrix = Blocks(rows)
    return matrix if blocks_of(matrix)[1:] else matrix[0, 0]


def identity_of(sizes: Sequence[str]) -> Any:
    """The identity matrix with diagonal blocks of these sizes."""
    return from_rows(
        [from_terms((a, b), [((), sympy.Integer(1))] * (i == j)) for j, b in enumerate(sizes)]
        for i, a in enumerate(sizes)
    )


def product(left: Any, right: Any) -> Any:
    """The matrix product of block matrices, or of single blocks."""
    if shape_of(left)[1] != shape_of(right)[0]:
        raise ShapeError(f"cannot multiply {describe(left)} by {describe(right)} with @")
    columns = list(zip(*rows_of(right), strict=True))
    return from_rows(
        [sum(map(multiply, row, column)) for column in columns] for row in rows_of(left)
    )


def pivots(rows: Rows) -> list[int]:
    """The places of the diagonal blocks. Matrices go first, which avoids dividing by a scalar."""
    return sorted(range(len(rows)), key=lambda k: not isinstance(rows[k][k], Expression))


def sweep(rows: Rows, k: int) -> list[list[Any]]:
    """One step of Gauss–Jordan elimination, on the diagonal block k.

    For k = 0 it turns [[A, B], [C, D]] into [[A⁻¹, A⁻¹B], [−CA⁻¹, D − CA⁻¹B]], whose last block is
    the Schur complement. A step on each diagonal block, in any order, gives the inverse.
    """
    W = inverse(rows[k][k])
    pivot_row = [W if j == k else multiply(W, block) for j, block in enumerate(rows[k])]
    return [
        [
            above if i == k else block * int(j != k) - multiply(row[k], above)
            for j, (block, above) in enumerate(zip(row, pivot_row, strict=True))
        ]
        for i, row in enumerate(rows)
    ]


def _swept(rows: Rows, pending: list[int]) -> Rows | None:
    """The rows after a step on each pending block, in the first order in which that is possible."""
    for k in pending:
        try:
            after = sweep(rows, k)
        except ValueError:  # That block is singular.
            continue
        if done := _swept(after, [other for other in pending if other != k]):
            return done
    return None if pending else rows
