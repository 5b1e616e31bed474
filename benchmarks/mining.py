"""What `growmos mine` finds, and what it costs: `python -m benchmarks.mining COMMAND …`.

REVIEWS is a folder of saved REST files of real review comments. DATA and CLONES are as in `rule_sets`.

    said DATA REVIEWS                   the rank of each said rule among real comments
    commits DATA CLONES                 the rank of the commits that hold a lesson
    rules CLONES                        each rule file's rules and scope, to be checked by eye
    plant DATA REVIEWS CLONES WORK      crowded stores in WORK, where an agent then answers `growmos mine`
    arrive DATA WORK                    accepts those proposals, and sees which arrive for their task
    size REVIEWS [COMMENTS [MEGABYTES]] time and memory, at that size and at half of it
"""

import json
import os
import random
import sys
import tempfile
from collections import Counter, defaultdict
from itertools import cycle, islice
from multiprocessing import Process
from pathlib import Path

from benchmarks import rule_sets
from benchmarks.hooked_session import HookedSession
from benchmarks.retrieval_sets import lines
from benchmarks.rule_sets import growmos
from benchmarks.stores import GROWMOS, commit, git
from benchmarks.timing import once

EVERY = 10**6


def listed(root, *arguments):
    return json.loads(growmos(root, "mine", *arguments, "--list", "--limit", EVERY, "--json"))["candidates"]


def real_comments(reviews):
    """All as if the team had written them, so that none is dropped for its author."""
    rows = [row for file in sorted(reviews.glob("*.json")) for row in json.loads(file.read_bytes())]
    return [row | {"author_association": "MEMBER"} for row in rows]


def said_rules(data, name):
    return [rule for rule in rule_sets.rules(data, name) if rule.is_said]


def planted(rules, chatter):
    """The chatter and the rules, shuffled, each as a thread of its own."""
    rows = [{key: value for key, value in row.items() if key != "in_reply_to_id"} for row in chatter]
    for number, rule in enumerate(rules, 1):
        said = {"body": rule.row["said"], "path": rule.row["files"][0], "html_url": rule.row["id"]}
        rows.append({"id": number, "user": {"login": "lead"}, "author_association": "MEMBER", **said})
    random.Random(1).shuffle(rows)
    return rows


def transcript(root, texts, output=""):
    """Claude Code's rows for a session in which the user says each of these after an edit."""
    for text in texts:
        edit = {"type": "tool_use", "name": "Edit", "input": {"file_path": f"{root}/a.py", "new_string": "x = 1"}}
        turns = [("assistant", [edit]), ("user", [{"type": "tool_result", "content": output}]), ("user", text)]
        for kind, content in turns:
            yield json.dumps({"type": kind, "cwd": str(root), "message": {"content": content}}) + "\n"


def halves(flags):
    """From (held out, hit) pairs, as "held out (tuning)"."""
    counts = [[hit for held_out, hit in flags if held_out is half] for half in (True, False)]
    return "{}/{} ({}/{})".format(*(number for half in counts for number in (sum(half), len(half))))


def said(root, data, reviews):
    rules = [rule for name in rule_sets.names(data) for rule in said_rules(data, name)]
    comments = real_comments(reviews)
    for chatter in (random.Random(1).sample(comments, 10 * len(rules)), comments):
        rows = planted(rules, chatter)
        (root / "reviews").write_text(json.dumps(rows))
        (root / "conversations").write_text("".join(transcript(root, (row["body"] for row in rows))))
        for source in ("reviews", "conversations"):
            ranks = {each["text"]: rank for rank, each in enumerate(listed(root, source, root / source), 1)}
            found = [(rule.held_out, ranks.get(rule.row["said"], EVERY)) for rule in rules]
            print(f"{source}, among {len(chatter):,} comments, of which {len(ranks):,} are kept")
            for limit in (40, 200, 600):
                print(f"  in the first {limit}: {halves([(held_out, rank <= limit) for held_out, rank in found])}")
            print("  ranks in the tuning half:", sorted(rank for held_out, rank in found if not held_out))


def commits(root, data, clones):
    flags = []
    for name in rule_sets.names(data):
        clone = clones / said_rules(data, name)[0].row["repository"].partition("/")[2]
        ranks = {each["ref"][:12]: rank for rank, each in enumerate(listed(clone, "commits"))}
        rows = lines(data / f"lessons/{name}.commits.jsonl")
        ranked = sorted((row["commit"] for row in rows if row["commit"] in ranks), key=ranks.get)
        for number, row in enumerate(rows):
            if row["lesson"]:
                flags.append((number % 2 == 1, row["commit"] in ranked[: len(rows) // 4]))
    print(f"Commits with a lesson, in the first quarter of the labelled ones: {halves(flags)}")


def rules(root, clones):
    for clone in sorted(clones.iterdir()):
        found = defaultdict(Counter)
        for each in listed(clone, "rules"):
            found[each["path"]][", ".join(each["scope"])] += 1
        for path, scopes in sorted(found.items()):
            print(f"{clone.name}/{path}: {dict(scopes)}")


def plant(root, data, reviews, clones, work):
    comments = real_comments(reviews)
    for name in rule_sets.names(data):
        its_rules = said_rules(data, name)
        first = its_rules[0].row
        git(clones, "clone", "--shared", "--no-checkout", first["repository"].partition("/")[2], work / name)
        git(work / name, "checkout", "-B", "main", first["base"])
        growmos(work / name, "init", "--agent", "claude")
        growmos(work / name, "import", "mulch", data / "stores/mulch")
        commit(work / name)
        rows = planted(its_rules, random.Random(name).sample(comments, 10 * len(its_rules)))
        print(growmos(work / name, "mine", "reviews", "-", stdin=json.dumps(rows)).split("\n\n")[0])


def arrive(root, data, work):
    kept, arrived = [], []
    for name in rule_sets.names(data):
        root = work / name
        proposals = json.loads(growmos(root, "records", "decide", "--json"))["proposals"]
        growmos(root, "records", "accept", *(each["id"] for each in proposals))
        commit(root)
        rule_sets.embed_lessons(root)
        by_source = {each["fields"]["evidence"]["source"]: each["summary"] for each in proposals}
        for rule in said_rules(data, name):
            text = by_source.get(rule.row["id"])
            session = HookedSession(root, rule.row["id"])
            before, after = rule.appended(root, rule.row["breaks"])
            told = session.start(rule.row["task"]) + (session.read(rule.row["path"]) if before else "")
            told += session.write(rule.row["path"], after)[0]
            git(root, "reset", "--hard")
            git(root, "clean", "-fd")
            kept.append((rule.held_out, text is not None))
            arrived.append((rule.held_out, text is not None and text in told))
            print(f"{rule.row['id']}, arrived {arrived[-1][1]}\n  meant: {rule.row['text']}\n  mined: {text}")
        print(f"{name}: {len(proposals)} proposals")
    print(f"Proposed: {halves(kept)}; arrived: {halves(arrived)}")


def write_large_files(root, reviews, count, megabytes):
    comments = real_comments(reviews)
    with open(root / "reviews", "w") as file:
        for number, row in enumerate(islice(cycle(comments), count)):
            # Past the real ones, a word makes each comment new.
            row = row | {"id": number, "in_reply_to_id": None, "body": f"{row['body']} n{number}"}
            file.write(json.dumps(row) + "\n")
    with open(root / "conversations", "w") as file:
        # A turn takes about 100 kB, nearly all of it tools' output.
        texts = (row["body"] for row in islice(cycle(comments), 10 * megabytes))
        file.writelines(transcript(root, texts, "a line of output\n" * 5500))


def size(root, reviews, count=50_000, megabytes=2000):
    for share in (2, 1):
        # In another process, since a child's peak memory starts at its parent's.
        writer = Process(target=write_large_files, args=(root, reviews, count // share, megabytes // share))
        writer.start()
        writer.join()
        for source in ("reviews", "conversations"):
            cost = once([GROWMOS, "mine", source, root / source, "--list"], root)
            print(f"{source}, {(root / source).stat().st_size / 1e6:,.0f} MB: {cost}")


if __name__ == "__main__":
    commands = {each.__name__: each for each in (said, commits, rules, plant, arrive, size)}
    if len(sys.argv) < 3 or sys.argv[1] not in commands:
        sys.exit(__doc__)
    given = [int(each) if each.isdecimal() else Path(each).absolute() for each in sys.argv[2:]]
    with tempfile.TemporaryDirectory() as temporary:
        # The user's own memory stays out of it. An agent that answers in WORK needs the same setting.
        has_work = sys.argv[1] in ("plant", "arrive")
        os.environ["GROWMOS_DATA_DIR"] = str((given[-1] if has_work else Path(temporary)) / "data")
        git(temporary, "init")
        commands[sys.argv[1]](Path(temporary).resolve(), *given)
