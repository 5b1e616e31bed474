"""Fetching the embedding model, doing without it, and filling in vectors."""

import os
import shutil
import sqlite3
import sys
import time
from contextlib import closing

import pytest
from huggingface_hub import constants

from growmos.index import download, model, vectors
from tests.loopback import Server
from tests.support import Repo


@pytest.fixture
def hub(_model, tmp_path, monkeypatch):
    """A new user, and a mirror of the real model's files on loopback."""
    server = Server()

    def serve(request):
        file = _model / request.path.partition("/resolve/")[2].partition("/")[2]
        return (200, {}, file.read_bytes()) if file.exists() else (404, {}, b"")

    server.respond = serve
    monkeypatch.delenv("GROWMOS_EMBEDDING_MODEL")
    monkeypatch.setattr(model, "user_cache", lambda: tmp_path / "user")
    monkeypatch.setattr(vectors, "user_cache", lambda: tmp_path / "user")
    # The hub's library reads the environment once, when it is imported.
    monkeypatch.setenv("HF_ENDPOINT", server.url)
    monkeypatch.setattr(constants, "ENDPOINT", server.url)
    monkeypatch.setattr(
        constants, "HUGGINGFACE_CO_URL_TEMPLATE", server.url + "/{repo_id}/resolve/{revision}/{filename}"
    )
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setenv("HF_TOKEN", "for-tests")
    yield server
    server.close()


def wait_until(is_done):
    for _ in range(1200):
        if is_done():
            return
        time.sleep(0.1)
    pytest.fail("the background process did not finish")


def test_only_init_demo_and_index_fetch_it_and_only_once(repo, hub, tmp_path):
    repo.write("a.md", "otter")
    assert "by words only: `growmos index` fetches the model" in repo.run("ask", "otter").out
    assert "`growmos index` fetches the model" in repo.run("doctor").out and hub.requests == []
    Repo.create(tmp_path / "other", "init")
    assert len(hub.requests) == 2 and "words only" not in repo.run("ask", "otter").out
    assert repo.json("index")["embedded"] == 1 and len(hub.requests) == 2
    assert all(model.DEFAULT_REVISION in request.path for request in hub.requests)


def test_a_wrong_download_or_no_network_leaves_words(repo, hub):
    repo.write("a.md", "otter")
    hub.respond = lambda request: (200, {}, b"something else")
    assert "hash differs" in repo.run("index").err
    assert list(model.from_hub(model.DEFAULT).folder.iterdir()) == []
    hub.close()
    assert "cannot fetch" in repo.run("init").err and repo.json("ask", "otter")["hits"]


def test_the_token_is_sent_and_a_busy_hub_is_asked_again(repo, hub):
    replies = [(429, {"retry-after": "0"}, b""), (401, {}, b"")]
    hub.respond = lambda request: replies.pop(0)
    assert "was refused (HTTP 401) (set HF_TOKEN" in repo.run("index").err
    assert [request.headers["authorization"] for request in hub.requests] == ["Bearer for-tests"] * 2


def test_a_damaged_model_makes_no_vector_and_is_fetched_again(repo, hub):
    repo.write("a.md", "otter")
    chosen = model.from_hub(model.DEFAULT)
    download.fetch(chosen)
    with open(chosen.network, "r+b") as file:  # Among the weights, so that it would still run.
        file.seek(22_000_000)
        file.write(b"7" * 1000)
    ran = repo.run("ask", "otter")
    assert "was damaged" in ran.err and "a.md:1" in ran.out
    with closing(sqlite3.connect(vectors.Vectors(chosen).file)) as db:
        assert db.execute("SELECT * FROM vectors").fetchall() == []
    wait_until(chosen.is_here)
    assert "words only" not in repo.run("ask", "otter").out


def test_the_setting_names_a_model_or_a_folder_or_turns_it_off(repo, hub, _model):
    repo.write("a.md", "otter")
    for setting, embedded, fetched in (("off", 0, 0), (_model, 1, 0), ("./nowhere", 0, 0), ("some/other", 1, 2)):
        repo.run("config", "embedding_model", setting)
        assert (repo.json("index")["embedded"], len(hub.requests)) == (embedded, fetched)
    assert hub.requests[0].path == "/some/other/resolve/main/tokenizer.json"


def test_without_the_runtime_nothing_is_fetched_and_doctor_says_why(repo, hub, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    repo.write("a.md", "otter")
    assert "ONNX Runtime is not installed" in repo.run("index").err and hub.requests == []
    assert "a.md:1" in repo.run("ask", "otter").out
    assert "words only → ONNX Runtime is not installed" in repo.run("doctor").out


def test_a_runtime_that_does_not_load_leaves_words(repo, _model, tmp_path, monkeypatch):
    (tmp_path / "onnxruntime.py").write_text("raise ImportError('DLL load failed')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "onnxruntime", raising=False)
    monkeypatch.setenv("GROWMOS_EMBEDDING_MODEL", str(shutil.copytree(_model, tmp_path / "model")))
    repo.write("a.md", "otter")
    assert "a.md:1" in repo.run("ask", "otter").out
    assert "ONNX Runtime does not load: DLL load failed" in repo.run("doctor").out


def test_a_cache_that_cannot_be_written_starts_no_work(repo, hub, _model, tmp_path, monkeypatch):
    (tmp_path / "user").write_text("a file where the folder should be")
    assert "cannot write the model" in repo.run("index").err and hub.requests == []
    monkeypatch.setenv("GROWMOS_EMBEDDING_MODEL", str(_model))
    monkeypatch.setattr(vectors, "start_detached", lambda *arguments: pytest.fail("a process was started"))
    for n in range(80):
        repo.write(f"docs/{n}.md", f"Otter number {n}.")
    ran = repo.run("ask", "otter")
    assert "cannot keep vectors" in ran.err and "docs/" in ran.out


@pytest.mark.skipif(os.name == "nt", reason="Windows has no variable that moves the user's cache")
def test_the_backlog_is_filled_in_the_background_and_shared(repo, meaning, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "user"))
    for n in range(80):
        repo.write(f"docs/{n}.md", f"Otter number {n}.")
    repo.commit()
    first = repo.run("ask", "otter").out
    assert "80 passages by words only so far" in first and "docs/" in first
    (kept,) = (tmp_path / "user/growmos/vectors").glob("*.sqlite")
    wait_until(lambda: kept.stat().st_size > 80 * 768)
    assert repo.clone(tmp_path / "clone").json("ask", "otter")["backlog"] == 0
