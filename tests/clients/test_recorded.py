"""Replays what the real clients sent to the hooks, as `make clients` recorded it."""

import json
import shutil

import pytest

from tests.clients import scene
from tests.support import Repo


@pytest.fixture(scope="module")
def _scene(tmp_path_factory):
    return scene.build(tmp_path_factory.mktemp("scene")).root


@pytest.mark.parametrize("client", ["claude", "codex", "gemini", "opencode"])
def test_each_hook_says_its_part(_scene, tmp_path, client):
    repo, said = Repo(shutil.copytree(_scene, tmp_path / "repo")), {}
    recorded = (scene.RECORDED / f"{client}.jsonl").read_text(encoding="utf-8").replace("/REPO", repo.root.as_posix())
    for call in map(json.loads, recorded.splitlines()):
        event = call["arguments"][1]
        if event == "stop":
            repo.write("docs/rates.md", "Rates.\n")
        ran = repo.run(*call["arguments"], stdin=json.dumps(call["sent"]))
        assert ran.err == ""
        said.setdefault(event, []).append(ran.out)

    assert "growmos" in said["session-start"][0] and scene.ANSWER not in "".join(said["prompt"])
    assert scene.ON_READ in said["session-start"][0] and said["edit"] == ["", ""]
    if client != "opencode":
        asked, again = said["stop"]
        assert scene.ASKED_AT_STOP in asked and ('"block"' in asked) == (client != "claude") and again == ""
