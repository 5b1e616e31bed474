"""Which pairs `next` puts to the agent, once lessons that oppose or repeat are added to mulch's own store.

It also counts the lessons that are marked as opposites unasked, and what `record` says once the originals are archived.

`python -m benchmarks.pairs [test|tuning]`. GROWMOS_EMBEDDING_MODEL=off measures words alone.
"""

import json
import shutil
import sys
import tempfile
import warnings
from collections import Counter
from pathlib import Path

from benchmarks.lessons import STORE, output
from benchmarks.stores import GROWMOS, git
from growmos import GrowmosError, Memory
from growmos.base.store import Store
from growmos.graph.disputes import plain_opposites
from growmos.graph.opposites import opposite_pairs
from growmos.lessons.editing import list_records, set_status
from growmos.lessons.retired import refuse_retired
from growmos.projections.snapshots import snapshot


def returns(folder, name, added):
    """Archive the lessons that the added ones repeat or oppose. Then try those, and all the store's other lessons."""
    store, outcomes = Store(folder), Counter()
    set_status(store, [row["lesson"] for row in added], "archived", "it was wrong")
    others = [{"text": each.summary, "relation": "other"} for each in list_records(store).records]
    for row in added + others:
        said = []
        try:
            draft = {"m_new": {"type": "convention", "content": row["text"]}}
            refuse_retired(store.replace(on_warning=said.append, warned=set()), snapshot(store), draft, force=False)
            outcomes[row["relation"], "warned" if said else "passed"] += 1
        except GrowmosError:
            outcomes[row["relation"], "refused"] += 1
    print(f"{name}, after archiving:", ", ".join(f"{' '.join(key)} {n}" for key, n in sorted(outcomes.items())))


def false_marks():
    """Among real lessons, which are all meant to hold together."""
    files = [*STORE.glob("expertise/*.jsonl"), *STORE.parent.parent.glob("lessons/*.[lt]*.jsonl")]
    rows = [json.loads(line) for file in files for line in file.read_text(encoding="utf-8").splitlines()]
    # As conventions for every file, so that neither a type nor a place keeps two apart.
    texts = [row.get("text") or row.get("content") or row.get("description") or row.get("title") for row in rows]
    lessons = {str(n): {"type": "convention", "content": text} for n, text in enumerate(texts)}
    print(f"{len(set(opposite_pairs(lessons)))} pairs marked as opposites among {len(lessons)} real lessons")


def measure(folder, name):
    lines = (Path(__file__).parent / "questions/mulch-pairs.jsonl").read_text(encoding="utf-8").splitlines()
    added = [row for row in map(json.loads, lines) if row["set"] == name]
    shutil.copytree(STORE, folder / ".mulch", copy_function=shutil.copyfile)
    git(folder, "init")
    for arguments in (["init", "--agent", "none"], ["import", "mulch"], ["index"]):
        output(folder, GROWMOS, *arguments)
    returns(shutil.copytree(folder, folder.with_name("archived")), name, added)
    memory, wanted, told = Memory(folder), set(), 0
    for row in added:
        (entry,) = memory.record("added", row["text"], files=row["files"]).records
        wanted.add(frozenset([entry.id, row["lesson"]]))
        told += row["lesson"] in entry.near
    print(f"{name}: {len(plain_opposites(snapshot(Store(folder))))} pairs disputed before any answer")
    asked = set()
    while (packet := memory.next(batch=True)).kind == "pair":
        tasks = packet.meta["tasks"]
        asked.update(frozenset(task["pair"]) for task in tasks)
        memory.apply(packet, {"answers": [{"task": task["task"], "verdict": "compatible"} for task in tasks]})
    print(
        f"{name}: {len(asked & wanted)} of {len(wanted)} found ({told} on writing), {len(asked - wanted)} other pairs"
    )


if __name__ == "__main__":
    if not STORE.exists():
        sys.exit("needs stores/mulch under GROWMOS_TEST_DATA")
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as temporary:
        false_marks()
        (Path(temporary) / "added").mkdir()
        measure(Path(temporary) / "added", next(iter(sys.argv[1:]), "test"))
