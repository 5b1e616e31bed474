"""Paths are stored as git spells them, and git is never taken from the repository."""

import os
import sys

import pytest

from growmos.base import git
from growmos.base.paths import repository_path

COMPOSED, DECOMPOSED = "caf\u00e9", "cafe\u0301"
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs names that differ only in case")


def test_another_letter_case_or_unicode_form_is_stored_as_git_spells_it(repo):
    repo.write(f"src/{COMPOSED}/Menu.py", "")
    repo.run("record", "ui", "Prices are in cents", "--files", f"SRC/{DECOMPOSED}/menu.PY,Src/New.py,SRC/*.PY")
    assert set(repo.json("records", "list")[0]["files"]) == {f"src/{COMPOSED}/Menu.py", "src/New.py", "src/*.PY"}
    assert "cents" in repo.run("prime", "--files", f"src/{COMPOSED.upper()}/MENU.py").out


@linux_only
def test_names_that_really_differ_are_kept(repo):
    for name in ("Make.py", "make.py", "README.md"):
        repo.write(name, "")
    for name in ("Make.py", "make.py", "MAKE.py"):
        assert repository_path(repo.root, name) == name
    assert repository_path(repo.root, str(repo.root / "readme.md")) == "readme.md"


def test_a_git_in_the_repository_is_not_run(repo, monkeypatch):
    for name in ("git", "git.exe"):
        repo.write(name, "#!/bin/sh\necho impostor\n").chmod(0o755)
    monkeypatch.chdir(repo.root)
    monkeypatch.setenv("PATH", f".{os.pathsep}", prepend=os.pathsep)
    assert git.line(repo.root, "--version").startswith("git version")
