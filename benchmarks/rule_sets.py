"""Rules and tasks on real repositories, and the stores that hold them.

DATA/lessons has NAME.told.jsonl (rules that were only said) and NAME.lessons.jsonl (lessons from fixes). Each has a
task in a file that it does not name, and code for that file which `breaks` or `obeys` it. CLONES has a clone of each.
"""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

from benchmarks.retrieval_sets import lines
from benchmarks.stores import GROWMOS, commit, git


@dataclass
class Rule:
    row: dict
    is_said: bool
    held_out: bool
    # Its id in the store.
    id: str = ""

    def lesson(self, *, with_triggers):
        fields = {"type": "convention", "content": self.row["text"], "files": self.row["files"]}
        if with_triggers and self.row.get("when"):
            fields["when"] = self.row["when"]
        if with_triggers and self.row.get("pattern"):
            fields["forbid"] = [self.row["pattern"]]
        return fields

    def appended(self, root, code):
        """The text of the task's file before and after the code is added to its end."""
        file = root / self.row["path"]
        before = file.read_text(encoding="utf-8") if file.exists() else ""
        return before, f"{before}\n{code}" if before else code


def names(data):
    return sorted(path.name.partition(".")[0] for path in (data / "lessons").glob("*.told.jsonl"))


def rules(data, name):
    """Every second rule of each kind is held out."""
    found = []
    for kind in ("told", "lessons"):
        for number, row in enumerate(lines(data / f"lessons/{name}.{kind}.jsonl")):
            found.append(Rule(row, is_said=kind == "told", held_out=number % 2 == 1))
    return found


def growmos(root, *arguments, stdin=None, check=True):
    done = subprocess.run([GROWMOS, *map(str, arguments)], cwd=root, input=stdin, capture_output=True, text=True)
    assert done.returncode == 0 or not check, done.stderr
    return done.stdout


def build(data, clones, name, root, *, crowded, with_triggers):
    """A clone with the repository's rules recorded and indexed. `crowded` adds the lessons of mulch's own store."""
    its_rules = rules(data, name)
    first = its_rules[0].row
    git(clones, "clone", "--shared", "--no-checkout", first["repository"].partition("/")[2], Path(root).absolute())
    git(root, "checkout", "-B", "main", first["base"])
    growmos(root, "init", "--agent", "claude")
    if crowded:
        growmos(root, "import", "mulch", (data / "stores/mulch").absolute())
    batch = json.dumps([rule.lesson(with_triggers=with_triggers) for rule in its_rules])
    recorded = json.loads(growmos(root, "record", "team", "--batch", "-", "--json", stdin=batch))
    for rule, entry in zip(its_rules, recorded["records"], strict=True):
        rule.id = entry["id"]
    commit(root)
    embed_lessons(root)
    return its_rules


def embed_lessons(root):
    """Make the lessons' vectors now, which the first hook would leave to the background."""
    from growmos.base.store import Store
    from growmos.graph.passages import Knowledge
    from growmos.index.meaning import Meaning
    from growmos.lessons.passages import lesson_shard

    store = Store(Path(root).absolute())
    with lesson_shard(Knowledge(store)) as shard:
        Meaning(store).vectors.make([passage.gist() for passage in shard.passages(list(shard.ids())).values()])
