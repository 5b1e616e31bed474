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
    repo, said = Repo(shutil.copytree(_scene, tmp_path / "repo")), defaultdict(str)
    recorded = (scene.RECORDED / f"{client}.jsonl").read_text(encoding="utf-8").replace("/REPO", repo.root.as_posix())
    for call in map(json.loads, recorded.splitlines()):
        event = call["arguments"][1]
        if event == "stop":
            repo.write("src/parse.py", "eval(text)\n")
        ran = repo.run(*call["arguments"], stdin=json.dumps(call["sent"]))
        assert ran.err == ""
        said[event] += ran.out

    assert scene.IN_BRIEF in said["session-start"]
    assert said["read"].count(scene.ON_READ) == (2 if client in scene.DELEGATING else 1)
    assert said["edit"].count(scene.ON_EDIT) == said["edit"].count(scene.FORBIDS_CODE) == 1
    assert (said["edit"] + said["post-edit"]).count(scene.ON_CODE) == 1
    assert said["command"].count(scene.FORBIDS_COMMAND) == 1
    if client == "claude":
        assert scene.IN_BRIEF in said["subagent-start"]
    if client != "opencode":
        assert scene.AT_STOP in said["stop"] and ('"block"' in said["stop"]) == (client != "claude")
