import re

import pytest
from blake3 import blake3

from growmos.base import cache_folders
from growmos.events.files import file_name
from tests.support import Repo, reading


def _change_a_byte(lines):
    lines[1] = lines[1].replace(b"docs/", b"dogs/", 1)
    return 2


def _remove_a_line(lines):
    del lines[1]
    return len(lines) + 1


def _add_a_marker(lines):
    lines.insert(2, b"<<<<<<< HEAD\n")
    return 3


def _cut_short(lines):
    lines[3:] = [lines[3][:200]]
    return 4


@pytest.mark.parametrize("damage", [_change_a_byte, _remove_a_line, _add_a_marker, _cut_short])
def test_damage_is_named_by_file_and_line_and_harms_nothing_else(tidewater, damage):
    file = max(tidewater.event_files(), key=lambda path: path.stat().st_size)
    original = file.read_bytes()
    lines = original.splitlines(keepends=True)
    line = damage(lines)
    file.write_bytes(b"".join(lines))
    found = tidewater.json("verify", code=1)
    assert [(p["file"], p["line"]) for p in found["problems"]] == [(file.relative_to(tidewater.root).as_posix(), line)]
    tidewater.run("replay")
    assert file.name in tidewater.run("link", "Herald", "likes", "Redis").err
    file.write_bytes(original)
    assert tidewater.run("status").err == ""
    assert "Herald likes Redis" in tidewater.facts()


def test_a_clone_with_autocrlf_has_the_same_graph_and_nothing_pending(tidewater, tmp_path):
    clone = tidewater.clone(tmp_path / "clone", "-c", "core.autocrlf=true")
    assert "\r\n" in clone.read("README.md")
    for file in clone.event_files()[:2]:  # as if .gitattributes had been lost too
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    clone.run("verify", "--fresh", "--expect", tidewater.json("replay")["digest"])
    assert clone.run("query", "Who owns Herald?").out == tidewater.run("query", "Who owns Herald?").out


def test_base_expect_and_fresh(repo):
    repo.run("link", "A", "calls", "B")
    base = repo.commit()
    repo.last_write().unlink()
    assert "has gone or changed" in repo.run("verify", "--base", base, code=1).out
    repo.run("verify", "--base", base, "--allow-removed")
    repo.write("docs/new.md", reading("A calls B")["relations"][0]["quote"])
    found = repo.run("verify", "--fresh", "--expect", "v1:00", code=1).out
    assert "docs/new.md:1: not extracted" in found and "not v1:00" in found


def test_damage_behind_a_warm_cache_stops_sync_and_replay_uncovers_it(repo):
    repo.run("link", "A", "calls", "B")
    damaged = repo.last_write()
    repo.commit()
    repo.run("status"), repo.run("link", "A", "calls", "C"), repo.run("status")
    damaged.write_bytes(damaged.read_bytes()[:100])
    assert damaged.name in repo.run("sync", code=1).out and repo.git("diff", "--cached") == ""
    repo.run("replay")
    assert repo.json("status")["edges"] == 1


def test_an_event_of_a_newer_format_needs_an_upgrade_and_is_no_damage(repo):
    body = '{"v":99,"clock":1798198541123456,"at":"2026-12-25T11:35:41Z","by":"Ada","kind":"hologram","data":{}}'
    key = blake3(body.encode()).hexdigest(20)
    repo.write(f".growmos/events/{file_name(1798198541123456, [key])}", f'{{"id":"{key}",{body[1:]}\n')
    for command in ("verify", "status", "doctor", "context", "review"):
        ran = repo.run(command, code=None)
        assert "upgrade growmos" in ran.out and not re.search("unusable|git restore|growmos verify", ran.out + ran.err)
    repo.run("journal", "A note")
    repo.run("sync")
    assert repo.git("diff", "--cached", "--name-only").count(".jsonl") == 2


def test_compact_frees_the_indexes_of_repositories_that_are_gone(repo, tmp_path, monkeypatch):
    monkeypatch.setattr(cache_folders, "user_cache", lambda: tmp_path / "user")
    for name in ("kept", "gone"):
        other = Repo.create(tmp_path / name)
        other.write("a.md", "otter")
        other.run("ask", "otter")
    assert len(list(tmp_path.glob("user/repositories/*/index"))) == 2
    (tmp_path / "gone").rename(tmp_path / "elsewhere")
    assert "freed 0.0" not in repo.run("compact").out
    (left,) = tmp_path.glob("user/repositories/*")
    assert (left / "origin").read_text().endswith("kept")
