"""The stores that the explorer is tried on."""

import json
import os
from unittest import mock

from growmos.base import dates
from tests.lessons.test_records import DAY
from tests.support import Repo, reading


def acting_as(name):
    return mock.patch.dict(os.environ, GROWMOS_ACTOR=name)


def demo(root):
    """The sample company with both its commits."""
    Repo(root.parent).run("demo", root.name)
    return Repo(root)


def reshaped(root):
    """A history of renames, merges and splits. Each commit's subject is its tag too."""
    repo = Repo.create(root, "init")

    def commit(subject):
        repo.git("tag", subject, repo.commit(subject))

    def document(path, *facts, status="Accepted"):
        repo.write(path, f"# Notes\n\nStatus: {status}\n\n" + "\n\n".join(facts) + "\n")

    sms, owners = ("Herald calls Pigeonpost", "Herald reads Kafka"), "docs/owners.md"
    for path, facts in (("docs/adr/0001-sms.md", sms), (owners, ["Kestrel owns Herald"])):
        document(path, *facts)
        repo.extract(path, *facts)
    repo.run("apply", "profile", "-", "--entity", "Herald", stdin='{"summary": "Kestrel keeps it."}')
    repo.run("record", "sms", "Never text at night", "--about", "Herald", "--no-git")
    commit("start")

    document("docs/adr/0001-sms.md", *sms, status="Superseded")
    for path, facts in (
        ("docs/adr/0002-gullwing.md", ["Herald calls Gullwing", "Gullwing replaces Pigeonpost"]),
        (owners, ["Almanac owns Herald"]),
    ):
        document(path, *facts)
        repo.extract(path, *facts)
    repo.run("link", "Herald", "used", "Soap", "--end", "2001")
    commit("grow")

    repo.run("rename", "Herald", "Courier")
    commit("rename")

    with acting_as("Mira"):
        repo.run("merge", "Pigeonpost", "Gullwing")
    commit("merge")

    with acting_as("Remy"):
        repo.run("unlink", "Courier", "used", "Soap")
    with acting_as("Dana"):
        repo.run("remember", "Almanac", "--type", "SERVICE", "--desc", "Now on call.")
        repo.run("link", "Almanac", "runs", "Kafka")
        repo.run("record", "sms", "Retry only twice", "--about", "Gullwing", "--no-git")
    commit("correct")

    repo.run("split", "Pigeonpost")
    repo.run("rename", "Courier", "Envoy")
    commit("split")

    document(owners, "Nobody knows")  # with no new extraction, so what was read from it is stale
    repo.run("merge", "Kafka", "Gullwing")
    repo.run("forget", "Pigeonpost")
    commit("forget")
    return repo


def learned(root):
    """Lessons and notes of every sort, and something with each mark."""
    repo = Repo.create(root, "init")

    def record(*words):
        repo.run("record", *words, "--no-git")
        return repo.sql("SELECT data ->> 'record' FROM log WHERE kind = 'record' ORDER BY clock DESC")[0][0]

    repo.write("src/send.py", "def send():\n    return 1\n")
    repo.write("docs/a.md", "Herald calls Kafka\n")
    repo.write("docs/b.md", "Nothing of the sort\n")
    repo.extract("docs/a.md", "Herald calls Kafka")
    repo.run("apply", "extraction", "-", "--source", "docs/b.md", stdin=json.dumps(reading("Ledger feeds Vault")))
    with acting_as("Ada"):
        night = record("sms", "Never text at night", "--about", "Herald", "--files", "src/send.py::send")
        fixed = "--description", "Pool ran dry", "--resolution", "Add PgBouncer", "--tags", "capacity"
        pool = record("storage", "--type", "failure", *fixed, "--directories", "src")
        repo.run("records", "outcome", pool, "--status", "success", "--notes", "Held through the sale")
    repo.commit("first lessons")
    tabs = record("style", "Indent with tabs")
    spaces = record("style", "Indent by four spaces", "--supersedes", tabs)
    repo.run("records", "edit", tabs, "--supersedes", spaces)
    repo.run("journal", "Rotate the carrier keys", "--kind", "todo", "--author", "Bo", "--files", "src/send.py")
    repo.commit("more lessons")
    repo.edit("src/send.py", "return 1", "return 2")
    repo.write("docs/a.md", "Herald calls Kafka, at times\n")
    assert "drifted" in repo.run("show", night).out
    return repo


def _record_all(repo, *lessons):
    repo.run("record", "sms", "--batch", "-", "--no-git", stdin=json.dumps(lessons))


def tended(folder):
    """A clean checkout with lessons in every state, a handbook and a personal lesson, and no entity.

    `ids` has the lessons' ids by their first words, and `page` is the explorer's file.
    """
    book = Repo.create(folder / "book", "init")
    _record_all(book, {"text": "Handbook: no eval", "forbid": r"eval\(", "domain": "org"})
    book.commit()

    repo = Repo.create(folder / "shop", "init")
    for path in ("src/commands/add.py", "src/commands/list.py", "src/utils/text/wrap.py", "src/old.py", "db/a.sql"):
        repo.write(path, "def run():\n    return 1\n")
    repo.commit("code")
    two_months_ago = dates.now_clock() - 60 * DAY
    with mock.patch.object(dates, "now_clock", lambda: two_months_ago), acting_as("Ada"):
        _record_all(
            repo,
            {"text": "Edited since", "files": "src/commands/add.py"},
            {"text": "Standing code", "files": "src/commands/list.py", "type": "pitfall"},
            {"text": "Deleted file", "files": "src/old.py", "domain": "storage"},
            {"text": "Anchored to run", "files": "src/utils/text/wrap.py::run"},
            {"text": "Inner folder", "directories": "src/utils/text"},
            {"text": "Queries name their columns", "files": "**/*.sql", "domain": "storage"},
            {"text": "Shelved advice", "files": "src/commands/add.py"},
            {"text": "Retry twice", "tier": "foundational", "evidence": {"issue": "SHOP-7"}},
            {"text": "Printing leaks numbers", "forbid": r"print\(", "when": "log", "forbid_command": "^make deploy"},
            {"text": "Lost rule", "files": "lib/typo.py", "tier": "observational", "when": "zq", "scope": "lib/**"},
            # These overflow the brief.
            *({"text": f"Filler {n}: {f'word{n} ' * 150}", "tier": "foundational"} for n in range(12)),
        )
    repo.ids = {each["summary"].split()[0]: each["id"] for each in repo.json("records", "list")}
    repo.commit("lessons")

    waived = f"print(2)  # growmos: allow {repo.ids['Printing']} because it is the user's own"
    repo.write("src/commands/add.py", f"print(1, 'ghp_{'a1' * 18}')\n{waived}\neval(text)\n")
    repo.edit("src/utils/text/wrap.py", "1", "2")
    repo.git("rm", "-q", "src/old.py")
    with acting_as("Bo"):
        repo.run("records", "edit", repo.ids["Retry"], "--content", "Retry once", "--reason", "it doubled the bill")
    repo.run("records", "archive", repo.ids["Shelved"])
    repo.run("repos", "add", "org", "../book", "--rules")
    repo.run("record", "style", "Private habit", "--personal", "--no-git")
    repo.commit("upkeep")
    repo.ids["Handbook:"] = book.json("records", "list")[0]["id"]
    repo.page = folder / "page.html"
    repo.run("view", "--no-open", "--out", repo.page)
    return repo
