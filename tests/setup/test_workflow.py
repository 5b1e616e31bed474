"""The generated workflow, with its steps run in a shell as GitHub would run them."""

import json
import os
import shutil
import subprocess

import pytest
import yaml

from growmos.setup import workflow
from growmos.setup.pieces import SIGNATURE

SOURCE = "git+https://example.com/growmos.git@main"
PATH = ".github/workflows/growmos.yml"
# Stands in for `gh`: lists the comments in a file, and notes each write with its body.
GH = """#!/bin/bash
if [ "$2" = --paginate ]; then exec jq "$5" "$RUNNER_TEMP/comments.json"; fi
echo "$4 $5" >> "$RUNNER_TEMP/calls"
cp "${7#body=@}" "$RUNNER_TEMP/sent"
"""

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the workflow runs in bash")


class Runner:
    def __init__(self, repo, folder):
        self.repo, self.folder = repo, folder
        folder.mkdir()
        repo.run("integrate", "ci", "--install-from", SOURCE)
        jobs = yaml.safe_load(repo.read(PATH))["jobs"].values()
        self.scripts = {step["name"]: step["run"] for job in jobs for step in job["steps"] if "run" in step}

    def step(self, name, **variables):
        files = {key: str(self.folder / key) for key in ("GITHUB_ENV", "GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY")}
        env = {**os.environ, **files, "RUNNER_TEMP": str(self.folder), "DEFAULT_BRANCH": "main", **variables}
        env["PATH"] = f"{self.folder}{os.pathsep}{env['PATH']}"
        return subprocess.run(["bash", "-ec", self.scripts[name]], cwd=self.repo.root, env=env).returncode

    def last_value(self, file):
        return (self.folder / file).read_text().splitlines()[-1].partition("=")[2]

    def base(self, event, ref="", **variables):
        assert self.step("Choose the base", GITHUB_EVENT_NAME=event, GITHUB_REF=ref, **variables) == 0
        return self.last_value("GITHUB_ENV")


@pytest.fixture
def runner(repo, tmp_path_factory):
    return Runner(repo, tmp_path_factory.mktemp("runner") / "temp")


def test_each_event_gets_its_base(repo, runner):
    first = repo.commit("first")
    repo.git("switch", "-qc", "topic")
    pushed = repo.commit("on the topic")
    repo.git("switch", "-q", "main")
    second, tip = repo.commit("second"), repo.commit("tip")
    repo.git("update-ref", "refs/remotes/origin/main", tip)
    assert runner.base("push", "refs/heads/main", BEFORE_PUSH=first) == first
    assert runner.base("push", "refs/heads/main", BEFORE_PUSH="0" * 40) == second
    repo.git("switch", "-q", "--detach")
    repo.git("merge", "-q", "--no-ff", "-m", "merge", "topic")
    assert runner.base("pull_request") == tip
    assert runner.base("merge_group", QUEUE_BASE=second) == second
    # A branch that has merged main is not blamed for main's commits.
    assert runner.base("push", "refs/heads/topic", BEFORE_PUSH=pushed) == tip


def test_changed_anchors_pass_and_a_broken_lesson_fails(repo, runner):
    repo.write("tax.py", "def rate():\n    return 1\n")
    repo.run("record", "tax", "Never round a rate", "--files", "tax.py::rate", "--forbid", r"round\(")
    base = repo.commit()
    repo.write("tax.py", "def rate():\n    return lookup(2, 3)\n")
    for name in (
        "Verify the log",
        "Fetch the handbooks",
        "Review the change",
        "Check the graph's health",
        "Score the extractions",
    ):
        assert runner.step(name, BASE=base) == 0, name
    repo.write("tax.py", "def rate():\n    return round(2.5)\n")
    assert runner.step("Review the change", BASE=base) == 1
    assert runner.step("Summarise the review", BASE=base) == 0
    assert "LESSON_BROKEN" in (runner.folder / "GITHUB_STEP_SUMMARY").read_text()


@pytest.mark.skipif(not shutil.which("jq"), reason="jq is not on PATH")
def test_one_comment_is_kept_and_its_text_stays_text(repo, runner):
    (runner.folder / "gh").write_text(GH)
    (runner.folder / "gh").chmod(0o755)
    calls = runner.folder / "calls"

    def comment(*existing):
        (runner.folder / "comments.json").write_text(json.dumps(existing))
        calls.write_text("")
        review = runner.last_value("GITHUB_OUTPUT")
        assert runner.step("Keep the comment up to date", REVIEW=review, NUMBER="7", GITHUB_REPOSITORY="o/r") == 0
        return calls.read_text()

    base = repo.commit()
    runner.step("Summarise the review", BASE=base)
    assert comment() == ""
    repo.run("record", "app", "Ask @everyone $(touch ran) <img src=x>\nreview=x")
    runner.step("Summarise the review", BASE=base)
    imitation = {"id": 1, "user": {"login": "someone"}, "body": "<!-- growmos review -->"}
    assert comment(imitation) == "POST repos/o/r/issues/7/comments\n"
    sent = (runner.folder / "sent").read_text()
    assert "touch ran" in sent and "@everyone" not in sent and r"\<img" in sent
    assert not (repo.root / "ran").exists()
    ours = {"id": 22, "user": {"login": "github-actions[bot]"}, "body": sent}
    assert comment(imitation, ours, ours | {"id": 33}) == "PATCH repos/o/r/issues/comments/22\n"


def test_an_earlier_workflow_is_upgraded(repo, runner):
    current = repo.read(PATH)
    repo.write(PATH, f'# {SIGNATURE}\nsteps:\n  - run: growmos review "$BASE" --format github\n')
    assert "pass --install-from" in repo.run("integrate", "ci").out
    assert repo.read(PATH) == current


@pytest.mark.parametrize(
    ("given", "written"),
    [
        ("https://github.com/acme/growmos/", "git+https://github.com/acme/growmos"),
        ("growmos @ https://example.com/g.git@v2", "growmos @ git+https://example.com/g.git@v2"),
        ("ssh://git@example.com/g.git@v2", "git+ssh://git@example.com/g.git@v2"),
        ("https://github.com/acme/growmos/archive/main.zip", "https://github.com/acme/growmos/archive/main.zip"),
        (SOURCE, SOURCE),
    ],
)
def test_a_repositorys_address_is_written_as_pip_needs_it(given, written):
    assert workflow.checked_source(given) == written


def test_a_page_inside_a_repository_is_refused(repo):
    assert "web page" in repo.refused("integrate", "ci", "--install-from", "https://github.com/acme/growmos/tree/main")


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on PATH")
def test_the_workflow_passes_actionlint(repo, runner):
    subprocess.run(["actionlint", PATH], cwd=repo.root, check=True)
