import json
import shlex

import pytest

from growmos import Memory
from growmos.agents.server import Service
from tests.support import AWKWARD_NAMES

ENROL = """def enrol(learners):
    for learner in learners:
        save(learner, notify=True, audit=True)
    return len(learners)
"""


@pytest.fixture
def branch(repo):
    """A lesson on `enrol`, a document that was wrong already, and a new branch."""
    repo.write("app/bulk.py", ENROL + "\n\ndef other():\n    return 1\n")
    repo.write("Makefile", "check:\n\ttrue\n")
    repo.write("README.md", "# App\n\nSee [bulk](app/bulk.py) and [old](gone.md).\n\n```sh\nmake check\n```\n")
    repo.write("docs/adr/0001-bulk.md", "# Enrol one at a time\n\nStatus: accepted\n\nIt is in `app/bulk.py`.\n")
    repo.commit()
    repo.lesson = repo.json("record", "app", "Enrolment is not transactional", "--files", "app/bulk.py::enrol")["id"]
    repo.commit()
    repo.git("checkout", "-qb", "work")
    return repo


def found(repo, *options):
    return [(each["code"], each["severity"]) for each in repo.json("review", *options, code=None)["findings"]]


def break_it(repo):
    repo.edit("app/bulk.py", "notify=True", "notify=False")


def test_what_was_wrong_before_is_one_count_and_layout_is_no_change(branch):
    branch.edit("app/bulk.py", "    return len", "    # All of them.\n\n    return  len")
    branch.edit("README.md", "# App", "# App\n\nHello.")
    review = branch.json("review")
    assert (review["ok"], review["findings"], review["earlier"]) == (True, [], 1)
    assert [(each["text"], each["paths"]) for each in review["lessons"]] == [
        ("Enrolment is not transactional", ["app/bulk.py"]),
        ("Enrol one at a time", ["app/bulk.py"]),
    ]


@pytest.mark.parametrize("way", ["still true", "rewrite", "retire"])
def test_it_fails_until_the_lesson_is_settled(branch, way):
    break_it(branch)
    branch.commit()
    (finding,) = branch.json("review", code=1)["findings"]
    assert (finding["path"], finding["lines"], finding["text"]) == (
        "app/bulk.py",
        [[3, 3]],
        "Enrolment is not transactional",
    )
    assert branch.git("status", "-s") == "" and branch.json("review", "--fail-on", "never")["ok"]
    branch.run(*shlex.split(finding["settle"][way].replace("…", "It is silent"))[1:])
    review = branch.run("review", "--fail-on", "warning").out
    assert way != "rewrite" or '"It is silent", was "Enrolment is not transactional"' in review


def test_a_move_is_a_move_everywhere_and_its_code_stays_watched(branch):
    branch.edit("app/bulk.py", ENROL, "")
    branch.write("app/enrol.py", ENROL)
    assert (
        found(branch) == [("ANCHOR_MOVED", "warning")]
        and not branch.json("review", "--fail-on", "warning", code=1)["ok"]
    )
    assert "app/bulk.py::enrol moved to app/enrol.py::enrol" in branch.run("diff").out
    moved = branch.commit()
    branch.edit("app/enrol.py", "notify=True", "notify=False")
    assert found(branch, moved) == [("ANCHOR_CHANGED", "error")]
    branch.git("checkout", ".")
    branch.run("drift", "--fix", code=None)
    assert found(branch) == [] and "moved from app/bulk.py::enrol to" in branch.run("diff").out


def test_code_that_had_drifted_before_never_fails_it(branch):
    break_it(branch)
    base = branch.commit()
    branch.edit("app/bulk.py", "audit=True", "audit=False")
    assert found(branch, base) == [("ANCHOR_CHANGED", "warning")] and branch.json("review", base)["earlier"] == 2


def test_removed_code_links_and_commands(branch):
    (branch.root / "app/bulk.py").unlink()
    branch.write("Makefile", "test:\n\ttrue\n")
    assert found(branch) == [(code, "error") for code in ("BROKEN_LINK", "DEAD_COMMAND", "ANCHOR_GONE")]


def test_entities_and_pages(repo):
    repo.write("a.py", ENROL)
    repo.write("docs/a.md", "---\nanchors: [a.py::enrol]\n---\nIt notifies.\n")
    repo.run("link", "Enroller", "calls", "Mailer", "--type-a", "COMPONENT")
    repo.run("anchor", "Enroller", "a.py::enrol")
    repo.commit()
    repo.edit("a.py", "notify=True", "notify=False")
    entity, page = repo.json("review", code=1)["findings"]
    assert "(Enroller) --[calls]--> (Mailer)" in entity["text"] and page["id"] == "page:docs/a.md"
    repo.edit("docs/a.md", "notifies", "is silent")
    repo.run(*shlex.split(entity["settle"]["rewrite"])[1:])
    assert repo.json("review")["ok"]


def test_new_disputes_and_unverified_facts(branch):
    for name in "ab":
        branch.git("checkout", "-qb", name, "main")
        branch.run("records", "edit", branch.lesson, "--content", f"As {name} sees it")
        branch.commit()
    branch.git("merge", "-q", "--no-edit", "a")
    branch.write("docs/b.md", "Nothing of the kind.")
    branch.extract("docs/b.md", "Herald calls Kafka")
    assert found(branch) == [("DISPUTED", "error"), ("UNVERIFIED", "warning")]


def test_a_revert_is_reported_and_any_other_loss_fails(branch):
    branch.git("revert", "--no-edit", "HEAD")
    assert set(found(branch)) == {("LOG_REVERTED", "info")}
    assert "revert" in branch.run("verify", "--base", "main").err
    branch.git("commit", "--amend", "-qm", "Tidy up")
    assert set(found(branch)) == {("LOG_EVENT_LOST", "error")}
    branch.run("verify", "--base", "main", code=1)
    branch.git("reset", "-q", "--hard", "main")
    branch.last_write().write_text(branch.last_write().read_text().replace("Enrolment", "Payment"))
    assert ("LOG_DAMAGED", "error") in found(branch)


def test_each_format_keeps_text_as_text(branch):
    text = " ".join([*AWKWARD_NAMES, "::error::100% ##[error] @team"])
    branch.run("records", "edit", branch.lesson, "--content", text)
    break_it(branch)

    def printed(form):
        return branch.run("review", "--format", form, code=1).out

    annotation, _ = printed("github").splitlines()
    assert annotation.startswith("::error file=app/bulk.py,line=3,endLine=3,title=growmos%3A ANCHOR_CHANGED::")
    assert "100%25" in annotation and "##[" not in annotation
    assert not any(raw in printed("markdown") for raw in ("<b>", "@team", "\x1b"))
    (result,) = json.loads(printed("sarif"))["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "app/bulk.py"},
        "region": {"startLine": 3},
    }
    assert "{{e}} \\[f\\]" in result["message"]["text"]
    through_mcp = Service(branch.root, read_only=True).call("growmos_review", {}, "test").content[0].text
    assert through_mcp == Memory(branch.root).review().render() == printed("text").strip()


def test_a_shallow_clone_or_a_missing_base_names_the_fix(branch, tmp_path):
    branch.commit()
    assert "git fetch" not in branch.refused("review", "develop")  # It has no remote.
    assert "git fetch origin" in branch.clone(tmp_path / "whole").refused("review", "develop")
    assert "--unshallow" in branch.clone(tmp_path / "shallow", "--depth", "1").refused("review", "origin/main")
