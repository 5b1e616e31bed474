"""The manual's examples run, and its lists are whole."""

import re
import shlex
import shutil

import pytest

from growmos import Memory
from growmos.agents.tools import TOOLS
from growmos.base import limits
from growmos.base.config import Config
from growmos.events import envelope
from growmos.events.files import file_name
from growmos.events.kinds import KINDS
from growmos.retrieval.sql import PUBLIC_TABLES
from tests import reference
from tests.support import PROJECT, Repo


def page(name):
    return (PROJECT / name).read_text(encoding="utf-8")


def blocks(name, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page(name), re.MULTILINE | re.DOTALL)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    tour = Repo(folder).run("demo", "tour").out
    assert "replays agree" in tour and "LESSON_BROKEN send.py:2" in tour
    return Repo(folder / "tour")


def test_every_command_is_documented():
    assert page("docs/commands.md") == reference.page(), "run: python -m tests.reference"


@pytest.mark.parametrize("name", ["README.md", *(f"docs/{path.name}" for path in sorted(PROJECT.glob("docs/*.md")))])
def test_console_examples_print_what_they_show(demo, name, tmp_path):
    """A "…" stands for anything."""
    repo = Repo(shutil.copytree(demo.root, tmp_path / "repo"))
    for example in "".join(blocks(name, "console")).split("$ ")[1:]:
        command, *shown = example.splitlines()
        program, *arguments = shlex.split(command)
        if program == "printf":
            repo.write(arguments[2], arguments[0].replace("\\n", "\n"))
            continue
        printed = repo.git(*arguments) if program == "git" else repo.run(*arguments, code=None if shown else 0).out
        patterns = {line: ".*".join(map(re.escape, line.split("…"))) for line in shown if line}
        assert [line for line, pattern in patterns.items() if not re.search(f"^{pattern}$", printed, re.M)] == []
    for link, fragment in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page(name)):
        target = (PROJECT / name).parent / link if link else PROJECT / name
        assert target.exists()
        if fragment:
            headings = re.findall(r"^#+ (.*)", page(target), re.MULTILINE)
            assert fragment in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


def test_sql_examples_and_columns(demo):
    queries = blocks("docs/sql.md", "sql")[0].split("\n\n")
    assert len(queries) >= 10 and all(demo.sql(query) for query in queries)
    for table in PUBLIC_TABLES:
        columns = re.search(rf"^\| `{table}` \|.*\| (.*) \|$", page("docs/sql.md"), re.MULTILINE)[1]
        demo.sql(f"SELECT {columns.replace('`', '')} FROM {table}")


def test_the_python_example_and_the_lists_of_tools_and_methods(demo, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(demo.root, tmp_path / "repo"))
    exec(blocks("docs/agents.md", "python")[0], {})
    public = [*TOOLS, *(name for name in vars(Memory) if not name.startswith("_"))]
    assert [name for name in public if f"`{name}`" not in page("docs/agents.md")] == []


def test_the_test_vectors():
    lines = blocks("docs/event-format.md", "jsonl")[0].encode().splitlines()
    events = [envelope.decode(line) for line in lines]
    assert [envelope.encode(event.data, event.clock, event.at, event.by) for event in events] == lines
    assert file_name(events[0].clock, [events[0].id]) in page("docs/event-format.md")


def test_every_kind_field_and_setting_is_named():
    words = set(re.findall(r"\w+", page("docs/event-format.md")))
    assert {word for name, kind in KINDS.items() for word in (name, *kind.__struct_fields__)} <= words
    assert [key for key in Config.__struct_fields__ if f"`{key}`" not in page("docs/concepts.md")] == []


def test_each_limit_is_stated_in_its_own_row():
    rows = {
        "NAME_CHARS": "A name, predicate or label",
        "TEXT_CHARS": "A description, journal entry, SQL query or the text for `ask`",
        "QUESTION_CHARS": "A question for another command",
        "DOCUMENT_BYTES": "A document",
        "OFFICE_BYTES": "A PDF or Word file, also unpacked",
        "DOCUMENT_DEPTH": "Quotes, lists or brackets nested in a page that `drift` checks",
        "SOURCE_DEPTH": "Nesting in a source file, past which it has text search only",
        "PAGE_BYTES": "A page that `add` fetches",
        "FETCH_SECONDS": "Fetching it, redirects included",
        "ANSWER_BYTES": "An answer",
        "EVENT_BYTES": "An event",
        "IMPORT_BYTES": "An imported file",
        "JSON_DEPTH": "JSON nesting",
        "HOPS": "`--hops`",
        "JUDGED_PAIRS": "Pairs of lesson and hunk for one `review --judge`",
        "PATTERN_CHARS": "A lesson's pattern",
    }
    units = {"CHARS": "characters", "BYTES": "bytes", "DEPTH": "levels", "SECONDS": "seconds", "HOPS": "hops"}
    units["PAIRS"] = "pairs"
    assert {name for name in vars(limits) if name.isupper()} == {*rows, "LOG_FILE_BYTES"}
    table = page("docs/concepts.md").split("## Limits\n")[1].split("\n## ")[0]
    assert dict(re.findall(r"^\| (.+) \| (\d.*) \|$", table, re.MULTILINE)) == {
        what: f"{getattr(limits, name):,} {units[name.split('_')[-1]]}" for name, what in rows.items()
    }
    assert f"most {limits.LOG_FILE_BYTES // 10**6} MB" in page("docs/event-format.md")
