"""Replays what the real clients sent to the hooks, as `make clients` recorded it."""

import json
import shutil
from collections import defaultdict

import pytest

from tests.clients import scene
from tests.support import Repo


@pytest.fixture(scope="module")
def _scene(tmp_path_factory):
    return scene.build(tmp_path_factory.mktemp("scene")).root


@pytest.mark.parametrize("client", scene.CLIENTS)
def test_each_hook_says_its_part(_scene, tmp_path, client):
    repo, said = Repo(shutil.copytree(_scene, tmp_path / "repo")), defaultdict(list)
    recorded = (scene.RECORDED / f"{client}.jsonl").read_text(encoding="utf-8").replace("/REPO", repo.root.as_posix())
    for call in map(json.loads, recorded.splitlines()):
        event = call["arguments"][1]
        if scene.SHELL_EDIT in json.dumps(call["sent"]):
            repo.write("src/parse.py", "eval(text)\n")
        ran = repo.run(*call["arguments"], stdin=json.dumps(call["sent"]))
        assert ran.err == ""
        said[event].append(ran.out)

    def replies_with(lesson, *events):
        return sum(lesson in reply for event in events for reply in said[event])

    agents = 2 if client in scene.DELEGATING else 1
    assert replies_with(scene.IN_BRIEF, "session-start", "subagent-start", "prompt") == agents
    assert replies_with(scene.ON_READ, "read") == agents
    assert replies_with(scene.ON_EDIT, "edit") == replies_with(scene.FORBIDS_CODE, "edit") == 1
    assert replies_with(scene.ON_CODE, "edit", "post-edit") == 1
    assert replies_with(scene.FORBIDS_COMMAND, "command") == 1
    if client != "opencode":
        assert replies_with(scene.AT_STOP, "stop") == 1
        assert replies_with('"block"', "stop") == (0 if client == "claude" else 1)
