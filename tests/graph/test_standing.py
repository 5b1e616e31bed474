"""Whatever befalls a store, every reader shows each item with the marks that a plain model expects."""

import csv
import io
import json
import random
import re
import sqlite3

import duckdb
import pytest

from growmos.delivery.file_lessons import file_lessons
from growmos.delivery.recall import recall
from growmos.explorer.content import Lesson, Link, Node
from growmos.explorer.timeline import with_history
from tests.support import SOAK

MARKS = re.compile(r"\b(unverified|stale|drifted|superseded|rejected|proposed|ended|disputed)\b")
NAMES = ["Albatross", "Bittern", "Curlew", "Dunlin", "Egret", "Fulmar"]
FATES = ["misquoted", "edited", "drifted", "ended", "rejected"]


class Story:
    """A service with a description, a profile, an edge and a lesson, and the marks that its fates give them."""

    def __init__(self, name, fates):
        self.name, self.fates, low = name, fates, name.lower()
        self.document, self.code = f"docs/adr/000{NAMES.index(name) + 1}-{low}.md", f"{low}.py"
        # Each item's text is found in no other.
        self.edge, self.description = f"({name}) --[calls]--> (Bus)", f"Sorts {low}grams"
        self.profile, self.lesson = f"Sums up {low}ology", f"Never thaw a {low}cicle"
        self.passage = f"Keeps {low}berries"

    def marks(self, item):
        has = {
            "unverified": "misquoted" in self.fates and item in ("edge", "profile") and "ended" not in self.fates,
            "stale": "edited" in self.fates and item != "lesson",
            "rejected": "rejected" in self.fates and item != "lesson",
            "drifted": "drifted" in self.fates,
            "ended": "ended" in self.fates and item == "edge",
        }
        if item == "edge" and has["ended"]:  # It was linked by hand, and no document bears on it.
            has["stale"] = has["rejected"] = False
        return {mark for mark, holds in has.items() if holds and (item != "passage" or mark == "rejected")}

    def tell(self, repo):
        status = "Rejected" if "rejected" in self.fates else "Accepted"
        repo.write(self.document, f"# Use it\n\nStatus: {status}\n\n{self.name} calls Bus. {self.passage}.\n")
        repo.write(self.code, "def run():\n    return 1\n")
        quote = "It is made up" if "misquoted" in self.fates else f"{self.name} calls Bus"
        relations = [{"source": self.name, "predicate": "calls", "target": "Bus", "quote": quote}]
        entities = [
            {"name": self.name, "type": "SERVICE", "description": self.description},
            {"name": "Bus", "type": "SERVICE"},
        ]
        answer = {"entities": entities, "relations": [] if "ended" in self.fates else relations}
        repo.run("apply", "extraction", "-", "--source", self.document, stdin=json.dumps(answer))
        if "ended" in self.fates:
            repo.run("link", self.name, "calls", "Bus", "--end", "2001")
        repo.run("apply", "profile", "-", "--entity", self.name, stdin=json.dumps({"summary": self.profile}))
        repo.run("record", "birds", self.lesson, "--type", "pitfall", "--files", self.code, "--about", self.name)
        ((self.record,),) = repo.sql(f"SELECT id FROM records WHERE list_contains(files, '{self.code}')")
        for subject in (self.name, self.record):
            repo.run("anchor", subject, f"{self.code}::run")

    def befall(self, repo):
        if "edited" in self.fates:
            repo.edit(self.document, "Keeps", "And more. Keeps")
        if "drifted" in self.fates:
            repo.edit(self.code, "return 1", "return 2")


def marks_beside(text, output):
    """The marks of each place where the output shows the text: on its line, or on the heading above."""
    lines, found = output.split("\n"), []
    for number, line in enumerate(lines):
        if text in line:
            above = number
            while lines[above].startswith("|") or lines[above - 1].startswith("Profile"):
                above -= 1
            found.append(set(MARKS.findall(f"{lines[above]} {line}")))
    return found


def printed(repo, story):
    """What each reader prints, with the items that it must show."""
    name, run = story.name, lambda *words: repo.run(*words).out
    yield run("query", name), "edge description lesson"
    yield run("show", name), "edge description profile lesson"
    yield run("check", f"{name} | calls | Bus").partition("\n")[2], "edge"
    yield run("why", name, "calls", "Bus").partition("\n")[0], "edge"
    yield run("show", story.record).partition("\n")[0], "lesson"
    yield run("why", story.record).partition("\n")[0], "lesson"
    yield run("ask", story.code), "description lesson"
    yield run("ask", f"What does {name} call?", "--kind", "fact"), "edge"
    yield run("ask", story.passage.split()[-1]), "passage"
    for item in ("description", "profile", "lesson"):
        yield run("search", getattr(story, item).split()[-1]), item
        yield run("ask", getattr(story, item).split()[-1]), item
    yield recall(repo.store, f"Change what `{name}` calls", set()), "edge lesson"
    yield file_lessons(repo.store, [story.code], set()), "lesson"


def as_data(repo, start):
    """Each reader's name, the item, and its marks by entity or record."""
    exported, changes = json.loads(repo.run("export").out), repo.json("diff", start)
    for item, table, key in (
        ("edge", "relations", "source"),
        ("description", "entities", "id"),
        ("profile", "profiles", "entity"),
        ("lesson", "records", "id"),
    ):
        yield "export", item, {row[key]: row["marks"] for row in exported[table]}
        yield "diff", item, {row[key]: row["marks"] for row in changes[table]["added"]}
    listed = csv.DictReader(io.StringIO(repo.run("export", "--format", "csv").out))
    yield "csv", "edge", {row["source_id"]: [row["marks"]] for row in listed}
    page = with_history(repo.store, None).rows
    nodes = [row for row in page if isinstance(row, Node)]
    yield "explorer", "edge", {row.source: row.marks for row in page if isinstance(row, Link)}
    yield "explorer", "description", {node.id: node.marks for node in nodes}
    yield "explorer", "profile", {node.id: node.details["profile"]["marks"] for node in nodes if node.description}
    yield "explorer", "lesson", {row.id: row.marks for row in page if isinstance(row, Lesson)}


@pytest.mark.parametrize("seed", range(4 if SOAK else 1))
def test_no_reader_shows_unmarked_what_another_marks(repo, seed):
    chance, start = random.Random(seed), repo.git("rev-parse", "HEAD")
    # Each fate comes at least once, and one story has none. A link by hand has no quote to get wrong.
    fates = [
        set(),
        *({fate, chance.choice(FATES[1:3])} for fate in ("misquoted", "ended", "rejected")),
        {"edited"},
        {"drifted"},
    ]
    stories = [Story(name, its) for name, its in zip(chance.sample(NAMES, len(NAMES)), fates, strict=True)]
    for story in stories:
        story.tell(repo)
    repo.run("context")  # What is cached from before the edits must not outlast them.
    repo.run("search", "Bus")
    for story in stories:
        story.befall(repo)

    whole = [
        (repo.run("prime", "birds").out, "lesson"),
        (repo.run("records", "list").out, "lesson"),
        (repo.run("diff", start).out, "edge profile lesson"),
        (repo.run("context", "--budget", "4000").out, ""),
    ]
    for story in stories:
        for output, must_show in [*printed(repo, story), *whole]:
            for item in ("edge", "description", "profile", "lesson", "passage"):
                shown = marks_beside(getattr(story, item), output)
                assert shown or item not in must_show, (item, output)
                assert all(marks == story.marks(item) for marks in shown), (item, story.fates, output)
        supported = repo.json("check", f"{story.name} | calls | Bus")[0]["verdict"] == "supported"
        assert supported == (not story.marks("edge"))
    for reader, item, marks in as_data(repo, start):
        for story in stories:
            key = story.record if item == "lesson" else f"service/{story.name.lower()}"
            assert set(MARKS.findall(" ".join(marks[key]))) == story.marks(item), (reader, item, story.fates)

    # What is marked comes after what is not.
    for words in (("query", "Bus"), ("show", "Bus"), ("prime", "birds"), ("search", "thaw")):
        lines = [line for line in repo.run(*words).out.split("\n") if "--[" in line or "thaw" in line]
        marked = [bool(MARKS.search(line)) for line in lines]
        assert marked == sorted(marked) and len(set(marked)) == 2, lines


def test_a_description_stands_while_any_source_of_its_words_does(repo):
    for path in ("docs/a.md", "docs/b.md"):
        repo.write(path, f"A calls B, says {path}")
        repo.extract(path, "A calls B")
    repo.edit("docs/a.md", "says", "said")
    assert repo.json("show", "A")["entity"]["marks"] == []
    repo.edit("docs/b.md", "says", "said")
    assert repo.json("show", "A")["entity"]["marks"] == ["stale"]
    repo.run("remember", "A", "--type", "SERVICE", "--desc", "Set by hand.")
    assert repo.json("show", "A")["entity"]["marks"] == []


def test_the_brief_marks_a_hub_whose_text_has_changed(repo):
    repo.write("docs/a.md", "A calls B. A calls C.")
    repo.extract("docs/a.md", "A calls B", "A calls C")
    assert marks_beside("About A.", repo.run("context").out) == [set()]
    repo.edit("docs/a.md", "C.", "D.")
    assert marks_beside("About A.", repo.run("context").out) == [{"stale"}]


def test_every_export_carries_the_marks(repo, tmp_path):
    repo.write("docs/a.md", "Nothing on A.")
    repo.extract("docs/a.md", "A calls B")
    for form in ("json", "dot", "mermaid", "cypher", "sql", "graphml", "csv"):
        assert "unverified" in repo.run("export", "--format", form).out, form
    ((edge,),) = repo.sql("SELECT id FROM relations")
    for form in ("csv", "parquet"):
        repo.run("export", "--format", form, "--out", tmp_path / form)
        assert duckdb.sql(f"FROM '{tmp_path / form}/marks.{form}'").fetchall() == [("relations", edge, "unverified")]
    db = sqlite3.connect(":memory:")
    db.executescript(repo.run("export", "--format", "sql").out)
    assert db.execute("SELECT * FROM marks").fetchall() == [(edge, '["unverified"]')]
    repo.write("docs/a.md", "A calls B")
    repo.extract("docs/a.md", "A calls B")
    db.executescript(repo.run("export", "--format", "sql", "--focus", "A").out)
    assert db.execute("SELECT * FROM marks").fetchall() == []
    db.close()
