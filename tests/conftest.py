import os
import re
import shutil
import sys
from pathlib import Path

import pytest

from growmos.cli import demo
from growmos.index import download, model
from tests.support import Repo

MODEL = model.from_hub(model.DEFAULT)


@pytest.fixture(scope="session", autouse=True)
def new_machine(tmp_path_factory):
    """An empty home folder, and none of the developer's git settings or keys."""
    home = tmp_path_factory.mktemp("home")
    (home / ".gitconfig").write_text("[user]\nname = Tester\nemail = tester@example.com\n[gc]\nauto = 0\n")
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if re.match(
                r"GIT_|GH_|GROWMOS_(?!TEST_DATA)|CLAUDE|XDG_|.*_(KEY|PROXY|TOKEN)$|(CODEX|COPILOT|GEMINI_CLI)_HOME",
                name.upper(),
            ):
                patch.delenv(name)
        patch.setenv("HOME", str(home))
        patch.setenv("GROWMOS_DATA_DIR", str(home / "data"))  # Windows does not go by HOME.
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        patch.setenv("GROWMOS_EMBEDDING_MODEL", "off")
        patch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
        yield


@pytest.fixture(autouse=True)
def data_folder(tmp_path_factory, monkeypatch):
    """Each test has its own personal memory, since copies of one repository would share theirs."""
    folder = tmp_path_factory.mktemp("user") / "data"
    monkeypatch.setenv("GROWMOS_DATA_DIR", str(folder))
    return folder


@pytest.fixture(scope="session")
def _model():
    """The real model, fetched once into the developer's own cache."""
    download.fetch(MODEL)
    return MODEL.folder


@pytest.fixture
def meaning(_model, monkeypatch):
    """Turns the model on. Other tests run on words alone."""
    monkeypatch.setenv("GROWMOS_EMBEDDING_MODEL", str(_model))


def _copied(template, tmp_path):
    return Repo(shutil.copytree(template, tmp_path / "repo"))


@pytest.fixture(scope="session")
def _empty(tmp_path_factory, new_machine):
    repo = Repo.create(tmp_path_factory.mktemp("empty"), "init")
    repo.commit("init")
    return repo.root


@pytest.fixture(scope="session")
def _tidewater(tmp_path_factory, new_machine):
    root = tmp_path_factory.mktemp("tidewater")
    Repo(demo.build_v1(root).root).run("status")
    return root


@pytest.fixture
def repo(_empty, tmp_path):
    """A committed store with nothing in it."""
    return _copied(_empty, tmp_path)


@pytest.fixture
def tidewater(_tidewater, tmp_path):
    """The sample company at v1."""
    return _copied(_tidewater, tmp_path)
