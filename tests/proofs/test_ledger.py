import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import sympy

from mtcontrol.symbolic import vector
from proofs.ledger import Verdict, catalogue, claim, documents, main

ROOT = Path(__file__).parents[2]
x, a = vector("x"), sympy.Symbol("a", nonnegative=True)


def command(capsys, *arguments):
    with pytest.raises(SystemExit) as stopped:
        main(arguments=arguments)
    return stopped.value.code, *capsys.readouterr()


def outcome(derive, instead=""):
    return claim("A title", "A statement.", instead=instead)(derive).outcome


def test_every_check_passes_and_every_numbered_result_has_a_row(capsys):
    code, ledger, _ = command(capsys)
    assert code == 0, ledger
    numbered = [f"Lemma 3.{n}" for n in (1, 5, 7, 8, 9)] + [f"Theorem 3.{n}" for n in (2, 3, 6)]
    for title in [*numbered, "Corollary 3.4", "R1", "R2", "R3", "R4", "R5", "Adjoint"]:
        assert f"\n  {title}" in ledger


def test_the_docs_page_is_the_ledger():
    page = (ROOT / "docs" / "ledger.md").read_text(encoding="utf-8")
    assert page == documents.as_markdown(catalogue.entries()), (
        "run: python -m proofs --markdown docs/ledger.md"
    )


def test_every_script_with_a_claim_is_listed_and_can_run_alone():
    sources = {path.stem: path.read_text(encoding="utf-8") for path in ROOT.glob("proofs/*.py")}
    scripts = {name: source for name, source in sources.items() if "@claim(" in source}
    assert sorted(scripts) == sorted(catalogue.SCRIPTS)
    for source in scripts.values():
        assert source.endswith('if __name__ == "__main__":\n    main(__name__)\n')


@pytest.mark.parametrize("how", [["-m", "proofs.lemma_3_1"], ["proofs/lemma_3_1.py"]])
def test_a_script_runs_alone_from_its_own_folder_and_fails_when_wrong(how, tmp_path):
    shutil.copytree(ROOT / "proofs", tmp_path / "proofs")
    model = tmp_path / "proofs" / "smtl_model.py"
    source = model.read_text(encoding="utf-8")
    model.write_text(source.replace("r = y - theta", "r = y + theta"), encoding="utf-8")
    done = subprocess.run(
        [sys.executable, *how],
        cwd=tmp_path,
        env=os.environ | {"PYTHONIOENCODING": "ascii"},
        capture_output=True,
        encoding="utf-8",
    )
    assert (done.returncode, done.stderr) == (1, "")
    assert "left − right = −2·(xᵀθ)" in done.stdout
    assert "2 claims: 1 proved for every d, 1 CHECK FAILED." in done.stdout


def test_verbose_shows_the_steps(capsys):
    assert "both sides" not in command(capsys, "covariance_update")[1]
    shown = command(capsys, "proofs/covariance_update.py", "--verbose")[1]
    assert "both sides: C + τ²·(xᵀCx)·xxᵀ − τ·Cxxᵀ − τ·xxᵀC" in shown
    assert "Lemma" not in shown


def test_latex_is_one_ascii_document(capsys, tmp_path):
    code, document, _ = command(capsys, "--latex")
    assert code == 0
    assert document.startswith(r"\documentclass")
    assert not re.findall(r"[^\x00-\x7f]|`", document)
    assert command(capsys, "--latex", str(tmp_path / "notes.tex"))[0] == 0
    assert (tmp_path / "notes.tex").read_text() == document


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_latex_compiles(tmp_path):
    (tmp_path / "notes.tex").write_text(documents.as_latex(catalogue.entries()))
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "-draftmode", "notes.tex"],
        cwd=tmp_path,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout[-1000:]


def test_a_failed_check_writes_no_document(capsys, monkeypatch, tmp_path):
    broken = claim("Broken", "`x = 0`")(lambda proof: proof.identity("`x = 0`", x, 0))
    monkeypatch.setattr(catalogue, "entries", lambda names: [catalogue.Entry("A", "b", broken)])
    code, ledger, _ = command(capsys, "--markdown", str(tmp_path / "page.md"))
    assert (code, list(tmp_path.iterdir())) == (1, [])
    assert "CHECK FAILED" in ledger


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["lemma_9"], "no proof is named 'lemma_9'"),
        (["--latex", "lemma_3_1"], "ending in .tex"),
        (["mean_update", "--latex", "missing/folder/notes.tex"], "does not exist"),
    ],
)
def test_bad_arguments(capsys, arguments, message):
    code, _, complaint = command(capsys, *arguments)
    assert code == 2
    assert message in complaint


def test_a_verdict_is_no_stronger_than_the_weakest_step():
    def with_step(step):
        return outcome(lambda proof: (proof.identity("", x, x), step(proof))).verdict

    assert with_step(lambda proof: proof.nonnegative("", a)) is Verdict.PROVED
    assert with_step(lambda proof: proof.textbook("induction", "")) is Verdict.TEXTBOOK
    assert with_step(lambda proof: proof.exact("", 1, 1)) is Verdict.NUMERICAL
    assert with_step(lambda proof: proof.numerical("", 1.0, 1.0, tolerance=0)) is Verdict.NUMERICAL
    assert with_step(lambda proof: proof.unchecked("no source")) is Verdict.UNCHECKED


def test_a_claim_inherits_the_gaps_of_those_that_it_uses():
    gap = claim("Gap", "")(lambda proof: (proof.identity("", x, x), proof.textbook("AM–GM", "")))
    built_on_it = outcome(lambda proof: proof.uses(gap))
    assert built_on_it.verdict is Verdict.TEXTBOOK
    assert built_on_it.method == "normal form; textbook: AM–GM"
    false = claim("False", "", instead="Nothing.")(lambda proof: proof.refute("", a < 0))
    assert false.outcome.verdict is Verdict.REFUTED
    assert "cannot be relied on" in outcome(lambda proof: proof.uses(false)).failure


@pytest.mark.parametrize(
    ("derive", "instead", "message"),
    [
        (lambda proof: None, "", "checks nothing"),
        (lambda proof: proof.textbook("trust", "It is so"), "", "checks nothing"),
        (lambda proof: proof.positive("", a), "", "sign of a"),
        (lambda proof: proof.nonnegative("", a - 1), "", "sign of a − 1"),
        (lambda proof: proof.exact("", [0.5], [0.5]), "", "exactly"),
        (lambda proof: proof.numerical("", [float("nan")], [1], tolerance=1), "", "differ by nan"),
        (lambda proof: proof.numerical("", [1, 1], [1], tolerance=1), "", "shapes"),
        (lambda proof: proof.refute("", a < 1), "b", "not to sympy's false"),
        (lambda proof: proof.refute("", (a + 1) * a == a**2 + a), "b", "not to sympy's false"),
        (lambda proof: proof.ill_shaped("", lambda: x + x), "b", "do fit"),
        (lambda proof: proof.refute("", a < 0), "", "instead="),
        (lambda proof: proof.identity("", x, x.T), "", "ShapeError"),
    ],
)
def test_steps_that_establish_nothing_fail(derive, instead, message):
    failed = outcome(derive, instead)
    assert failed.verdict is Verdict.FAILED
    assert message in failed.failure
