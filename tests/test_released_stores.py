"""Stores written by releases, with every kind of event. Never change these fixtures: migrate them on read.

`format-1` was written by the first release, and `format-2` by `bcf346b`.
"""

import json
import os
import shutil

import pytest

from growmos.events.kinds import KINDS
from growmos.formats.blocks import split
from growmos.formats.sections import BY_NAME
from tests.support import FIXTURES, PROJECT, Repo


def frozen(version, folder):
    shutil.copytree(FIXTURES / f"format-{version}/files", folder, dirs_exist_ok=True)
    shutil.copytree(FIXTURES / f"format-{version}/store", folder / ".growmos")
    return Repo.create(folder)


def narrowed(value, like):
    """The value without the keys that later releases have added."""
    if isinstance(like, dict):
        return {key: narrowed(value[key], each) for key, each in like.items()}
    if isinstance(like, list):
        return [narrowed(*pair) for pair in zip(value, like, strict=True)]
    return value


@pytest.mark.parametrize("version", [1, 2])
def test_it_gives_the_same_graph_and_digest(version, tmp_path):
    repo = frozen(version, tmp_path)
    exported = json.loads((FIXTURES / f"format-{version}/export.json").read_bytes())
    assert narrowed(repo.json("export"), exported) == exported
    repo.run("verify", "--fresh", "--expect", (FIXTURES / f"format-{version}/digest.txt").read_text())
    kinds = {name for name, kind in KINDS.items() if version >= kind.FORMAT}
    assert {kind for (kind,) in repo.sql("SELECT kind FROM events")} == kinds


@pytest.mark.parametrize(("version", "anchors"), [(1, 5), (2, 6)])
def test_anchors_are_hashed_as_they_were(version, anchors, tmp_path):
    drift = frozen(version, tmp_path).json("drift")
    assert (drift["score"], drift["findings"], drift["anchors"]) == (100, [], anchors)


def test_format_1_blocks_are_hashed_as_they_were(tmp_path):
    repo = frozen(1, tmp_path)
    ((stored,),) = repo.sql("SELECT data -> 'blocks' FROM events WHERE kind = 'extraction' ORDER BY clock LIMIT 1")
    assert [block.hash for block in split(repo.read("docs/moved.md"))] == stored


@pytest.mark.parametrize(
    ("scheme", "name"),
    [
        ("asciidoc", "guide.adoc"),
        ("markdown", "page.md"),
        ("mdx", "site.mdx"),
        ("notebook", "trial.ipynb"),
        ("plain", "notes.txt"),
        ("rst", "moved.rst"),
    ],
)
def test_format_2_blocks_are_hashed_as_they_were(scheme, name, tmp_path):
    repo = frozen(2, tmp_path)
    query = f"SELECT data -> 'blocks' FROM events WHERE (data ->> 'scheme') = '{scheme}' ORDER BY clock LIMIT 1"
    ((stored,),) = repo.sql(query)
    text = BY_NAME[scheme].readable(repo.read(f"docs/{name}"))
    assert [block.hash for block in split(text, scheme)] == stored


def test_a_format_2_verdict_still_holds(tmp_path):
    primed = frozen(2, tmp_path).run("prime", "db").out
    assert "is transactional" in primed and "non-transactional" not in primed


RELEASES = [commit for commit in ("003ae6b", "bcf346b") if Repo(PROJECT).git("log", "-1", commit, "--", check=False)]

if RELEASES:  # A shallow clone or a source archive lacks them.

    @pytest.mark.parametrize("release", RELEASES)
    def test_a_release_reads_a_lesson_with_triggers_as_an_ordinary_one(repo, release, tmp_path):
        key = repo.json("record", "app", "Wait with the backoff", "--forbid", r"sleep\(", "--scope", "*.py")["id"]
        repo.run("records", "edit", key, "--content", "Wait with the shared backoff", "--when", "retry")
        Repo(PROJECT).git("archive", "--output", tmp_path / "release.zip", release, "growmos", "prompts")
        shutil.unpack_archive(tmp_path / "release.zip", tmp_path / "release")
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "release")}
        assert repo.spawn("--version", env=environment).stdout.strip() == "growmos 0.2.0"
        assert "Wait with the shared backoff" in repo.spawn("prime", "app", env=environment).stdout
        assert json.loads(repo.spawn("verify", "--json", env=environment).stdout)["digest"] == repo.digest()
