"""Sums of words as plain text and as LaTeX."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import Any

import sympy

from mtcontrol.symbolic._terms import Grid, WordSum, rows_of, terms_of
from mtcontrol.symbolic._words import ONE, Contraction, Letter, Word, spell

Terms = Sequence[tuple[Word, sympy.Expr]]

_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_SIGNS = {
    "−": "-", "′": "'", "·": r"\cdot ", "×": r"\times ", "±": r"\pm ", "…": r"\dots ",
    "≤": r"\le ", "≥": r"\ge ", "≠": r"\ne ", "⪯": r"\preceq ", "⪰": r"\succeq ", "≻": r"\succ ",
    "‖": r"\Vert ", "⟨": r"\langle ", "⟩": r"\rangle ", "⊙": r"\odot ", "∇": r"\nabla ",
    "∂": r"\partial ", "∈": r"\in ", "→": r"\to ", "←": r"\leftarrow ", "√": r"\surd ",
    "∑": r"\sum ", "ℓ": r"\ell ", "∞": r"\infty ", "%": r"\%", "#": r"\#",
    "∼": r"\sim ", "⊥": r"\perp ", "≺": r"\prec ", "&": r"\&", "$": r"\$",
}  # fmt: skip
_SUPERSCRIPTS = {"ᵀ": r"\top ", "⋆": r"\star "}
_ACCENTS = {"\N{COMBINING CIRCUMFLEX ACCENT}": "hat", "\N{COMBINING TILDE}": "tilde"}
_FUNCTIONS = re.compile(r"(?<![A-Za-z])(tr|det|diag|log|exp|min|max|Cov)(?![A-Za-z])")


def sum_as_text(terms: Terms) -> str:
    return _join(terms, scalar_as_text, spell, "({})", "·").replace("-", "−")


def sum_as_latex(terms: Terms) -> str:
    return _join(terms, scalar_as_latex, _word_latex, r"\left({}\right)", r"\, ")


def as_text(value: Any) -> str:
    """A scalar, a sum of words, or a block matrix as a list of its rows."""
    if isinstance(value, Grid):
        rows = (f"[{', '.join(map(as_text, row))}]" for row in rows_of(value))
        return f"[{', '.join(rows)}]"
    return sum_as_text(terms_of(value)) if isinstance(value, WordSum) else scalar_as_text(value)


def as_latex(value: Any) -> str:
    if isinstance(value, Grid):
        rows = r" \\ ".join(" & ".join(map(as_latex, row)) for row in rows_of(value))
        return rf"\begin{{bmatrix}} {rows} \end{{bmatrix}}"
    return sum_as_latex(terms_of(value)) if isinstance(value, WordSum) else scalar_as_latex(value)


def formula_as_latex(formula: str) -> str:
    """Translate Greek letters, signs, accents, subscripts and superscripts one by one."""
    formula = _FUNCTIONS.sub(r"\\operatorname{\1}", unicodedata.normalize("NFD", formula))
    pieces: list[str] = []
    script = ""
    # NFD splits ≠ into = and a stroke.
    for character in formula.replace("=\N{COMBINING LONG SOLIDUS OVERLAY}", "≠"):
        previous, (script, body) = script, _character(character)
        if character in _ACCENTS and pieces:
            pieces[-1] = rf"\{_ACCENTS[character]}{{{pieces[-1].strip()}}}"
        elif script and script == previous:
            pieces[-1] = pieces[-1][:-1] + body + "}"
        else:
            pieces.append(f"{script}{{{body}}}" if script else body)
    return "".join(pieces).strip()


def _character(character: str) -> tuple[str, str]:
    """Whether a character is raised (^) or lowered (_), and its LaTeX."""
    if character in _SUPERSCRIPTS:
        return "^", _SUPERSCRIPTS[character]
    script = {"<super>": "^", "<sub>": "_"}.get(unicodedata.decomposition(character).split(" ")[0])
    if script:
        return script, _character(unicodedata.normalize("NFKC", character))[1]
    match unicodedata.name(character, "").replace("LAMDA", "LAMBDA").split():
        case ["GREEK", "SMALL", "LETTER", name]:
            return "", sympy.latex(sympy.Symbol(name.lower())) + " "
        case ["GREEK", "CAPITAL", "LETTER", name]:
            return "", sympy.latex(sympy.Symbol(name.title())) + " "
    return "", _SIGNS.get(character, character)


def _join(
    terms: Terms,
    show_scalar: Callable[[sympy.Expr], str],
    show_word: Callable[[Word], str],
    brackets: str,
    times: str,
) -> str:
    joined = ""
    for word, coefficient in terms:
        coefficient = sympy.factor_terms(coefficient)
        negative = coefficient.as_coeff_Mul()[0] < 0
        size = -coefficient if negative else coefficient
        factor = show_scalar(size)
        if size.is_Add or "/" in factor:
            factor = brackets.format(factor)
        joined += (" - " if negative else " + ") + ("" if size == 1 else factor + times)
        joined += show_word(word)
    return re.sub(r"^ \+ |^ (-) ", r"\1", joined) or "0"


def scalar_as_text(value: sympy.Expr) -> str:
    plain = re.sub(r"\*\*(\d+)", lambda power: power[1].translate(_RAISED), str(value))
    return plain.replace("**", "^").replace("*", "·").replace("-", "−")


def scalar_as_latex(value: sympy.Expr) -> str:
    names = {symbol: _symbol_latex(symbol) for symbol in value.atoms(sympy.Symbol)}
    return sympy.latex(value, symbol_names=names, parenthesize_super=False)


def _symbol_latex(symbol: sympy.Symbol) -> str:
    if not isinstance(symbol, Contraction):
        return _name_latex(symbol.name)
    if symbol.word[0].is_determinant:
        return rf"\det\left({sum_as_latex(symbol.word[0].of.terms)}\right)"
    function = "" if symbol.word[0].rows == ONE else r"\operatorname{tr}"
    return f"{function}({_word_latex(symbol.word)})"


def _word_latex(word: Word) -> str:
    return " ".join(map(_letter_latex, word)) or "I"


def _letter_latex(letter: Letter) -> str:
    terms = letter.of.terms
    name = rf"\left({sum_as_latex(terms)}\right)" if terms else _name_latex(letter.name)
    return name + formula_as_latex(str(letter).removeprefix(letter.name))


def _name_latex(name: str) -> str:
    """Both ``theta`` and ``θ`` become the Greek letter."""
    latex = sympy.latex(sympy.Symbol(name)) if name.isascii() else formula_as_latex(name)
    # The braces let a transpose or a power follow a name that has a superscript of its own.
    return f"{{{latex}}}" if "^" in latex or "'" in latex else latex
