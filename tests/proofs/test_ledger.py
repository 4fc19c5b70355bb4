import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from mtcontrol import cli
from proofs.ledger import catalogue, claim, documents, main

ROOT = Path(__file__).parents[2]


def command(capsys, *arguments):
    with pytest.raises(SystemExit) as stopped:
        main(arguments=arguments)
    return stopped.value.code, *capsys.readouterr()


def test_every_check_passes_and_the_documents_show_it(capsys, tmp_path):
    code, ledger, _ = command(capsys)
    assert code == 0, ledger
    numbered = [f"Lemma 3.{n}" for n in (1, 5, 7, 8, 9)] + [f"Theorem 3.{n}" for n in (2, 3, 6)]
    for title in [*numbered, "Corollary 3.4", "R1", "R2", "R3", "R4", "R5", "Adjoint"]:
        assert f"\n  {title}" in ledger

    page = (ROOT / "docs" / "ledger.md").read_text(encoding="utf-8")
    assert page == command(capsys, "--markdown")[1], (
        "run: python -m proofs --markdown docs/ledger.md"
    )

    document = command(capsys, "--latex")[1]
    assert document.startswith(r"\documentclass")
    assert not re.findall(r"[^\x00-\x7f]|`", document)
    assert command(capsys, "--latex", str(tmp_path / "notes.tex"))[0] == 0
    assert (tmp_path / "notes.tex").read_text() == document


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
    model.write_text(source.replace("r = y − θᵀx", "r = y + θᵀx"), encoding="utf-8")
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


def test_verbose_shows_the_hypotheses_and_the_steps(capsys):
    assert "given" not in command(capsys, "inequalities_3_5_to_3_9")[1]
    shown = command(capsys, "proofs/inequalities_3_5_to_3_9.py", "--verbose")[1]
    for line in ("given        q² ≤ ν²", "divides by   τγ", "identity     γq = hγ² + γ − 1/τ"):
        assert line in shown
    assert "Lemma" not in shown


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
    broken = claim("Broken", "`x = 0`")(lambda proof: proof.check("`x = x`"))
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


def test_mtcontrol_prove_takes_the_same_flags(capsys, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    assert cli.main(["prove", "mean_update", "--verbose"]) == 0
    assert capsys.readouterr().out == command(capsys, "mean_update", "--verbose")[1]
    assert cli.main(["prove", "lemma_9"]) == 2
