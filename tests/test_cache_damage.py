"""Seeded damage to each kind of cache file and to the model: the same answers, or words only with a warning."""

import random
import re
import shutil
from collections import Counter

import pytest

from growmos.events import manifests
from growmos.index import model, vectors
from tests.support import SOAK

ROUNDS = 200 if SOAK else 4
ASK = ["ask", "Does Herald try again?", "--json"]
# For each kind: its files, as a pattern, and reads that use them. The user's cache is `user`.
KINDS = {
    "snapshot": ("repo/.growmos/cache/*.duckdb", [["sql", "SELECT * FROM relations, records"]]),
    "manifest": (f"repo/.growmos/cache/*{manifests.SUFFIX}", [["sql", "SELECT * FROM relations, records"]]),
    "result": ("repo/.growmos/cache/results/**/*", [["status"], ["context"]]),
    "index": ("repo/.growmos/cache/index/*.sqlite", [ASK, ["code", "impact", "retry"]]),
    "vectors": ("user/vectors/*.sqlite", [ASK]),
    "model": ("user/models/**/*.*", [ASK]),
}


def damage(content, rng):
    """Flip a bit, overwrite or zero a stretch, or cut the file short. Padding is skipped, since no read meets it."""
    start = rng.randrange(len(content))
    if rng.random() < 0.2:  # Headers and schemas are small, and matter most.
        start %= 4096
    filled = re.compile(rb"[^\0]").search(content, start)
    start = filled.start() if filled else 0
    stretch = min(rng.choice([1, 16, 4096]), len(content) - start)
    replacement = rng.choice([bytes([content[start] ^ 1 << rng.randrange(8)]), rng.randbytes(stretch), bytes(stretch)])
    if rng.random() < 0.15:
        return content[:start]
    return content[:start] + replacement + content[start + len(replacement) :]


@pytest.mark.parametrize("kind", KINDS)
def test_damage_changes_no_answer_in_silence(repo, _model, kind, tmp_path, monkeypatch, capfd):
    monkeypatch.setattr(model, "user_cache", lambda: tmp_path / "user")
    monkeypatch.setattr(vectors, "user_cache", lambda: tmp_path / "user")
    monkeypatch.setattr(model, "start_detached", lambda *arguments: None)  # The test puts the model back itself.
    if kind in ("vectors", "model"):
        shutil.copytree(_model, model.from_hub(model.DEFAULT).folder)
        monkeypatch.setenv("GROWMOS_EMBEDDING_MODEL", "default")
    repo.write("docs/a.md", "# A\n\nHerald calls Kafka\n")
    repo.write("herald.py", "def retry():\n    pass\n\n\ndef send():\n    retry()\n")
    for n in range(12):
        repo.write(f"docs/{n}.md", f"Herald sends message {n} again after a failure.")
    repo.extract("docs/a.md", "Herald calls Kafka")
    repo.run("record", "app", "Herald retries twice", "--about", "Herald")
    repo.commit()
    repo.run("index")
    repo.run("compact")  # Leaves only the snapshot that is read.
    pattern, reads = KINDS[kind]
    expected = [repo.run(*read).out for read in reads]
    rng = random.Random(kind)
    outcomes = Counter()
    for _ in range(ROUNDS):
        files = sorted(path for path in tmp_path.glob(pattern) if path.is_file() and path.stat().st_size)
        file = rng.choice(files)
        sound = file.read_bytes()
        file.write_bytes(damage(sound, rng))
        vectors._in_memory.clear()
        if kind == "model":
            model.embedder.cache_clear()
        ran = [repo.run(*read) for read in reads]
        if [each.out for each in ran] == expected:
            outcomes["same"] += 1
        else:
            assert kind == "model" and "words only" in ran[0].err and "docs/" in ran[0].out, (file, ran)
            outcomes["words only"] += 1
        if kind == "model":
            file.write_bytes(sound)
    assert [repo.run(*read).out for read in reads] == expected
    assert capfd.readouterr().out == ""
    with capfd.disabled():
        if SOAK:
            print(f"\n{kind}: {dict(outcomes)}")
