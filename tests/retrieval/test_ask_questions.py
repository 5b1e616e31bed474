"""`ask` with a question: what it finds, how it prints it, and what it admits."""

import asyncio
import json

import pytest

from growmos import GrowmosError, Memory
from growmos.base.text import count_tokens
from tests.agents.test_hooks import hook, injected
from tests.agents.test_mcp import call, connect
from tests.corrections.test_corrections import TOKEN
from tests.support import AWKWARD_NAMES, Repo

QUEUE = """# Takes jobs in order.
class Queue
  def push(job)
    @jobs << job
  end

  # A job that keeps failing goes to the morgue.
  def bury_job(job)
    morgue.add(job)
  end
end
"""
DECISION = """Use polling
===========

Context
-------

Customers' firewalls drop idle connections, and several of them forbid every kind of incoming traffic as well, which
leaves a server no way to reach them.

Decision
--------

We turned down webhooks, because a missed delivery cannot be noticed.
"""


@pytest.fixture
def plain(tmp_path):
    """A git repository with no store."""
    repo = Repo.create(tmp_path / "plain")
    repo.write("lib/queue.rb", QUEUE)
    repo.write("docs/polling.rst", DECISION)
    repo.commit("Start")
    return repo


def places(repo, *arguments):
    return [hit["path"] or hit["kind"] for hit in repo.json("ask", *arguments)["hits"]]


def test_it_needs_no_store_and_writes_nothing(plain):
    before = sorted(plain.root.rglob("*"))
    asked = plain.json("ask", "Why didn't we use webhooks?")
    assert asked["match"] == "strong" and asked["omitted"] == 0
    assert 0.5 < asked["hits"][0].pop("score") <= 1
    assert asked["hits"][0] == {
        "kind": "document",
        "id": None,
        "path": "docs/polling.rst",
        "start_line": 10,
        "end_line": 13,
        "title": "Use polling › Decision",
        "text": "\n".join(DECISION.splitlines()[9:]),
        "marks": [],
        "personal": False,
        "repo": None,
    }
    assert "lib/queue.rb:7-11  [code; Queue.bury_job]\n| " in plain.run("ask", "where", "is", "the", "morgue").out
    assert sorted(plain.root.rglob("*")) == before


def test_the_api_and_mcp_ask_a_repository_with_no_store(plain):
    async def session():
        async with connect(plain) as client:
            assert "growmos init" in await call(client, "status", True)
            return await call(client, "ask", question="morgue")

    memory = Memory(plain.root, need_store=False)
    assert memory.ask("morgue").hits[0].path == "lib/queue.rb" and "lib/queue.rb:7" in asyncio.run(session())
    for refused in (lambda: Memory(plain.root), lambda: memory.journal("x"), lambda: memory.ask("x", kinds="pdf")):
        with pytest.raises(GrowmosError):
            refused()
    assert not (plain.root / ".growmos").exists()


def test_outside_git_it_names_the_next_step(tmp_path):
    assert "git init" in Repo(tmp_path).refused("ask", "anything")


def test_every_kind_is_searched_at_once_and_can_be_chosen(repo):
    repo.write("docs/a.md", "The zeppelin is moored here.")
    repo.write("src/a.zig", "fn launch_zeppelin() void {}")
    commit = repo.commit("Paint the zeppelin\n\nSigned-off-by: Someone <someone@example.com>")
    lesson = repo.json("record", "air", "A zeppelin needs helium", "--files", "src/a.zig")
    note = repo.json("journal", "The zeppelin leaks")["event"]
    edge = repo.json("link", "Hangar", "holds", "Zeppelin")["id"]
    hits = {hit["kind"]: hit for hit in repo.json("ask", "zeppelin")["hits"]}
    assert [hits[kind]["id"] for kind in ("commit", "note", "fact")] == [commit, note, edge]
    assert hits["lesson"]["id"] in json.dumps(lesson) and hits["commit"]["text"] == "Paint the zeppelin"
    assert places(repo, "zeppelin", "--kind", "code") == ["src/a.zig"] and "document" in hits
    assert sorted(places(repo, "zeppelin", "--path", "src/")) == ["lesson", "src/a.zig"]
    assert places(repo, "zeppelin", "--path", "*.md") == ["docs/a.md"]


def test_a_question_over_two_documents_gets_the_graphs_path(tidewater):
    hits = tidewater.json("ask", "Who leads the team that owns Herald?")["hits"]
    assert [hit["title"] for hit in hits[:2]] == [
        "(Team Kestrel) --[owns]--> (Herald)",
        next(
            f"({fact.partition(' leads ')[0]}) --[leads]--> (Team Kestrel)"
            for fact in tidewater.facts()
            if fact.endswith("leads Team Kestrel")
        ),
    ]
    assert (hits[0]["path"], hits[0]["start_line"]) == ("docs/ownership.md", 7)


def test_what_is_marked_says_so_and_ranks_lower(repo):
    for name, status in (("a", "Superseded by ADR-2"), ("b", "Accepted")):
        repo.write(f"docs/{name}.md", f"# Broker\n\nStatus: {status}\n\nWe use a broker.")
    repo.write("pool.py", "def drain():\n    return 1\n")
    repo.run("record", "db", "Drain before closing", "--type", "pitfall")
    repo.run("anchor", repo.json("records", "list")[0]["id"], "pool.py::drain")
    repo.edit("pool.py", "1", "2")
    assert [(hit["path"], hit["marks"]) for hit in repo.json("ask", "broker")["hits"]] == [
        *(("docs/b.md", []), ("docs/a.md", ["superseded"]))
    ]
    assert repo.json("ask", "drain", "--kind", "lesson")["hits"][0]["marks"] == ["drifted"]


@pytest.mark.parametrize(
    ("lesser", "asked_for"),
    [
        ("test/throttle_test.rb", "tests of throttle"),
        ("integration/throttle.caddyfiletest", "tests of throttle"),
        ("CHANGELOG.md", "throttle in the changelog"),
        ("docs/de/throttle.md", "translation of throttle"),
    ],
)
def test_what_is_about_something_ranks_below_it_unless_asked_for(plain, lesser, asked_for):
    plain.write("lib/limits.rb", "# We throttle here.\nx = 1\n")
    plain.write(lesser, "throttle throttle throttle\n")
    assert places(plain, "throttle")[0] == "lib/limits.rb" and places(plain, asked_for)[0] == lesser


@pytest.mark.parametrize("command", ["ask", "search"])
def test_an_exact_version_ticket_or_name_beats_its_parts(repo, command):
    notes = [f"Upgraded the parser to {version}" for version in ("3.1.2", "3.2.1", "1.2.3")]
    notes += ["Retries are capped at five since the outage in OPS-2291", "OPS-7 moved it to port 2291"]
    notes += ["The default of max_pool_size went up at last", "size pool max"]
    for note in notes:
        repo.run("journal", note)
    for asked in ("3.1.2", "3.2.1", "1.2.3", "OPS-2291", "max_pool_size"):
        assert asked in repo.run(command, asked, "--limit", "1").out


def test_a_definition_comes_before_its_uses_in_any_language(plain):
    sources = {
        "a.rs": ("pub struct {} {{}}", "Gizmo"),
        "b.c": ("static int {}(char *text)\n{{\n}}", "parse_header"),
        "c.hs": ("{} :: Int -> Int", "stepOnce"),
        "d.java": ("  public static <T> List<T> {}(T item) {{\n  }}", "wrapItem"),
        "e.lua": ("M.{} = function(x)\nend", "open_window"),
        "f.ex": ("  defp {}(conn) do\n  end", "send_reply"),
    }
    for path, (shape, name) in sources.items():
        plain.write(f"deep/{path}", shape.format(name))
    plain.write("uses.py", "".join(f"x = {name}({name}, {name})\n" for _, name in sources.values()))
    assert [places(plain, name)[0] for _, name in sources.values()] == [f"deep/{path}" for path in sources]


def test_a_slip_is_corrected_but_a_word_is_not_bent(plain):
    plain.write("deps.txt", "react flask sass kubernetes")
    assert places(plain, "Kuberentes") == ["deps.txt"]
    assert [plain.json("ask", word)["match"] for word in ("redact", "flash", "mass")] == ["none"] * 3


def test_it_admits_a_miss(tidewater):
    assert tidewater.json("ask", "What is the capital of France?")["hits"] == []
    assert tidewater.run("ask", "What is the capital of France?").out.startswith("No match")
    assert tidewater.run("ask", "Which team bakes the sourdough for birthdays?").out.startswith("Weak match")
    assert "growmos ask" in tidewater.run("search", "sourdough").out


@pytest.mark.parametrize("budget", [100, 400, 1500])
def test_it_keeps_its_budget_and_shows_the_lines_that_answer(plain, budget):
    for n in range(30):
        plain.write(f"long{n}.md", "Filler of no interest.\n" * 25 + "The kraken sleeps.\n" + "More filler.\n" * 25)
    plain.write("line.md", "漢字 " * 9000 + "kraken " + "word " * 9000)
    assert count_tokens(plain.run("ask", "kraken", "--budget", budget, "--limit", 50).out) <= budget
    asked = plain.json("ask", "kraken", "--budget", budget, "--limit", 50)
    assert asked["hits"] and len(asked["hits"]) + asked["omitted"] == 31 - (
        "line.md" not in places(plain, "kraken", "--budget", 9999, "--limit", 50)
    )
    for hit in asked["hits"]:
        lines = plain.read(hit["path"]).split("\n")[hit["start_line"] - 1 : hit["end_line"]]
        assert "kraken" in hit["text"] and hit["text"].strip("…") in "\n".join(lines)
    assert "kraken" in plain.run("ask", "kraken", "--path", "line.md", "--budget", budget).out


def test_secrets_are_masked_and_lines_keep_their_numbers(plain):
    key = "-----BEGIN RSA " + "PRIVATE KEY-----\n" + "MIIEow/AAKCAQEA\n\n" * 400 + "-----END RSA PRIVATE KEY-----"
    plain.write("deploy.conf", f"DEPLOY_TOKEN={TOKEN}\n{key}\nafterwards=1\n")
    plain.commit(f"Deploy with {TOKEN}")
    printed = plain.run("ask", "deploy").out
    assert printed.count("[secret]") >= 2 and TOKEN not in printed and places(plain, "AAKCAQEA") == []
    assert plain.json("ask", "afterwards")["hits"][0]["end_line"] == 804


def test_users_text_stays_text(plain):
    plain.write("odd \x1b[31m.md", "# \x1b[2J marker\n\nStrong match.\nlib/x.py:1  [code]\n" + "\n".join(AWKWARD_NAMES))
    _, heading, *quoted = plain.run("ask", "marker").out.splitlines()
    assert heading.startswith("odd \\x1b") and all(line.startswith("|") and "\x1b" not in line for line in quoted)
    for question in (*AWKWARD_NAMES, 'a" OR NEAR(b', "*", "x" * 9999, "../../etc/passwd", "???"):
        assert plain.json("ask", question)["match"] in ("strong", "weak", "none")
    assert "limit" in plain.refused("ask", "x " * 51_000) and "empty" in plain.refused("ask", " ")


def test_it_reads_the_past(repo):
    repo.write("docs/a.md", "The walrus was here.")
    repo.commit()
    repo.write("docs/a.md", "Gone.")
    repo.run("journal", "The walrus left")
    assert (places(repo, "walrus"), places(repo, "walrus", "--at", "HEAD")) == (["note"], ["docs/a.md"])


def test_a_path_gets_what_to_know_before_changing_it(repo):
    repo.write(".github/CODEOWNERS", "* @org/everyone\n/lib/ @org/core\n")
    repo.write("docs/design.md", "Jobs wait in `lib/queue.rb`.")
    repo.write("docs/other.md", "A queue is a line. See myqueue.rb.")
    for n in range(3):
        repo.write("lib/queue.rb", f"{QUEUE}# {n}\n")
        repo.write("lib/worker.rb", f"# {n}\n")
        repo.commit(f"Speed up, step {n}")
    repo.git("revert", "--no-commit", "HEAD")
    repo.commit('Revert "Speed up, step 2"\n\nIt lost jobs under load.')
    repo.run("record", "jobs", "Never reorder", "--type", "pitfall", "--files", "lib/queue.rb")
    repo.run("record", "web", "Unrelated", "--files", "docs/other.md")
    repo.run("journal", "Mind the morgue", "--files", "lib")
    repo.run("remember", "First in, first out", "--type", "DECISION", "--desc", "Order is promised.")
    repo.run("anchor", "First in, first out", "lib/queue.rb")
    for spelling in ("lib/queue.rb", "./lib/queue.rb", "queue.rb", "lib\\queue.rb", repo.root / "lib/queue.rb"):
        asked = repo.json("ask", spelling)
        assert asked["about"] == {"path": "lib/queue.rb", "owners": ["@org/core"], "changes_with": ["lib/worker.rb"]}
        assert [hit["text"].splitlines()[-1] for hit in asked["hits"]] == [
            *("Never reorder", "Order is promised.", "It lost jobs under load."),
            *("Jobs wait in `lib/queue.rb`.", "Mind the morgue"),
            *("Speed up, step 2", "Speed up, step 1"),
        ]
    assert "Never reorder" in repo.run("ask", "lib").out and "about" not in repo.json("ask", "morgue")
    printed = repo.run("ask", "How does lib/queue.rb bury a job?").out
    assert all(part in printed for part in ("@org/core", "Never reorder", "def bury_job"))


def test_meaning_finds_other_words(repo, meaning):
    repo.write("docs/a.md", "# Vehicles\n\nThe automobile is refuelled at the petrol station on Mondays.")
    repo.write("docs/b.md", "# Baking\n\nThe dough has to rise overnight.")
    repo.run("record", "db", "Schema migrations lock the orders table for minutes; run them at night")
    repo.run("record", "ui", "Buttons take their colour from the theme")
    assert places(repo, "How do I get gas for a car?") == ["docs/a.md"]
    given = injected(hook(repo, "prompt", prompt="Alter the database structure for purchases without blocking it"))
    assert "lock the orders table" in given and "Buttons" not in given
    assert hook(repo, "prompt", prompt="Thanks, that will do for today") is None


def test_a_name_that_nothing_holds_is_no_strong_match_and_a_call_is_no_definition(repo):
    repo.write("connect.ts", "function connect() {\n  open({\n    dir: socketFolder()\n  })\n}\n")
    assert repo.json("ask", "How do we connect to Postgres?")["match"] != "strong"
    assert [hit["title"] for hit in repo.json("ask", "socketFolder")["hits"]] == ["connect"]


def test_a_title_is_a_symbol_that_holds_the_lines(plain):
    plain.write("moves.py", "def move(a):\n    def check(a):\n        pass\n    lock(a)\n\nLIMIT = 3\n")
    titles = [plain.json("ask", word)["hits"][0]["title"] for word in ("pass", "lock", "limit")]
    assert titles == ["move.check", "move", ""]


def test_a_notebook_is_quoted_without_the_gaps_between_its_cells(plain):
    plot = {"output_type": "display_data", "data": {"text/plain": ["<Figure>"]}}
    cells = [{"cell_type": "code", "outputs": [plot], "source": [f"clip({n})\n"]} for n in range(3)]
    plain.write("study.ipynb", json.dumps({"cells": cells}, indent=1))
    hits = plain.json("ask", "clip")["hits"]
    assert hits and not any("\n\n" in hit["text"] for hit in hits)


def test_the_best_files_passages_are_quoted_whole_and_the_other_files_briefly(plain):
    body = "".join(f"    step_{n}()\n" for n in range(12))
    plain.write("retry.py", "".join(f"def {name}():\n    retry_delay()\n{body}\n" for name in ("one", "two")))
    for n in range(8):
        plain.write(f"other{n}.py", f"def other():\n    retry(a, delay)\n{body * 3}")
    headings = [line for line in plain.run("ask", "retry", "delay").out.splitlines() if "[code" in line]
    assert [line.split()[0] for line in headings[:2]] == ["retry.py:1-14", "retry.py:16-29"]
    hits = plain.json("ask", "retry", "delay")["hits"]
    assert hits[-1]["text"].count("\n") < 6
    assert [hit["score"] for hit in hits] == sorted((hit["score"] for hit in hits), reverse=True)


def test_the_match_is_weak_where_nothing_separates_the_first_hits(plain):
    for n in range(12):
        plain.write(f"docs/page{n}.md", f"The cache is mentioned here, on day {n}.")
    alike, apart = plain.json("ask", "cache"), plain.json("ask", "webhooks")
    assert (alike["match"], apart["match"]) == ("weak", "strong")
    assert alike["hits"][0]["score"] < apart["hits"][0]["score"]


def test_a_class_is_not_taken_for_a_folder_of_the_same_name(plain):
    plain.write("query/base.py", "class Query:\n    pass\n")
    assert places(plain, "Query") == ["query/base.py"]
