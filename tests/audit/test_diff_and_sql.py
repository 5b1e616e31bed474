import json
from pathlib import Path

import duckdb
import pytest

from tests.support import Repo


def signs(found, table):
    return [len(found[table][part]) for part in ("added", "removed", "changed")]


def test_diff_of_refs_ranges_and_the_working_tree(repo):
    repo.git("checkout", "-q", "-b", "topic")
    repo.run("link", "A", "calls", "B", "--source", "standup")
    repo.commit()
    repo.git("checkout", "-q", "main")
    repo.run("link", "C", "calls", "D")
    assert signs(repo.json("diff", "HEAD"), "relations") == [1, 0, 0]
    repo.commit()
    assert repo.run("diff", "--exit-code", "--stat").out == "no change\n"
    assert signs(repo.json("diff", "main..topic"), "relations") == [1, 1, 0]
    (row,) = json.loads(repo.run("diff", "main...topic", "--format", "json", "--exit-code", code=1).out)["relations"][
        "added"
    ]
    assert (row["source"], row["from"], row["by"]) == ("concept/a", ["standup"], ["Tester"])


def test_a_merge_or_rename_reads_as_that(tidewater):
    clusters = [
        {"canonical": "Crier", "aliases": ["Herald"]},
        {"canonical": "Ledger API v2", "aliases": ["Ledger API v1"]},
    ]
    tidewater.run("apply", "resolution", "-", "--type", "SERVICE", stdin=json.dumps({"clusters": clusters}))
    found = tidewater.json("diff")
    assert signs(found, "entities") == [0, 0, 2] and signs(found, "relations")[:2] == [0, 1]  # v2 replaces v1
    text = tidewater.run("diff").out
    assert "Herald renamed to Crier" in text and "Ledger API v1 merged into Ledger API v2" in text


def test_a_ref_from_before_init_is_empty_and_a_shallow_clone_gets_a_hint(tmp_path):
    repo = Repo.create(tmp_path / "full")
    repo.commit()
    repo.run("init")
    repo.run("link", "A", "calls", "B")
    repo.commit()
    assert signs(repo.json("diff", "HEAD~1"), "entities") == [2, 0, 0]
    assert "git fetch --unshallow" in repo.clone(tmp_path / "shallow", "--depth=1").refused("diff", "HEAD~1")


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM entities",
        "SELECT 1; SELECT 2",
        "FROM read_text('README.md')",
        "FROM 'README.md'",
        "FROM glob('*')",
        "COPY entities TO 'out.csv'",
        "SET enable_external_access = true",
        "ATTACH 'x.db'",
        "SELEC",
    ],
)
def test_sql_only_reads_the_graph(tidewater, query):
    assert "parcel" not in tidewater.refused("sql", query)
    assert tidewater.git("status", "--porcelain") == ""


def test_sql_limits_and_types(repo):
    ran = repo.run("sql", "FROM range(100)", "--limit", "3", "--json")
    assert len(json.loads(ran.out)) == 3 and "--limit" in ran.err
    assert "limit of 0.2 seconds" in repo.refused(
        "sql", "SELECT sum(hash(range)) FROM range(1e13::BIGINT)", "--timeout", "0.2"
    )
    (row,) = repo.json("sql", "SELECT now() IS NULL a, 1.5 a, now() t, [1] l, 'nan'::DOUBLE n; -- done")
    assert list(row) == ["a", "a_2", "t", "l", "n"] and row["l"] == [1]


def test_the_snapshot_opens_in_the_users_own_duckdb_beside_a_writer(tidewater):
    path = Path(tidewater.run("sql", "--path").out.strip())
    with duckdb.connect(path, read_only=True) as db:
        assert tidewater.spawn("link", "Herald", "likes", "Redis").returncode == 0
        assert db.execute("SELECT edges FROM health").fetchone()[0] + 1 == tidewater.json("status")["edges"]
