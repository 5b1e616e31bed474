"""The question sets of `benchmarks.asking`, each on its repositories and split into a tuning and a held-out half."""

import json
import shutil
import subprocess
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

OWN = Path(__file__).parent / "questions"


class Question(NamedTuple):
    text: str
    # Files or lesson ids. Empty where the repository has no answer.
    answers: list[str]
    held_out: bool
    # A part of each line that answers it, where those are labelled.
    lines: tuple[str, ...] = ()


def lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def git(root, *arguments):
    return subprocess.run(["git", *map(str, arguments)], cwd=root, capture_output=True, encoding="utf-8").stdout


def halved(rows, text, answers):
    """Within each kind, every second question is held out."""
    seen = Counter()
    for row in rows:
        kind = row.get("kind", bool(row[answers]))
        seen[kind] += 1
        yield Question(row[text], row[answers], seen[kind] % 2 == 0, tuple(row.get("lines", ())))


def code_questions(data, clones, work):
    """Each repository's named folder alone, as the set prescribes. Within a language, every second one is held out."""
    asked, seen = lines(data / "code-questions/questions.jsonl"), Counter()
    for each in sorted(lines(data / "code-questions/repositories.jsonl"), key=lambda each: each["name"]):
        seen[each["language"]] += 1
        source, root = clones / each["name"], work / "code" / each["name"]
        if not (source / each["folder"]).is_dir():
            continue
        if not root.exists():
            shutil.copytree(source / each["folder"], root, symlinks=True, ignore=shutil.ignore_patterns(".git"))
            git(root, "init")
        prefix, held_out = f"{each['folder']}/", seen[each["language"]] % 2 == 0
        questions = [
            Question(row["question"], [file.removeprefix(prefix) for file in row["files"]], held_out)
            for row in asked
            if row["repository"] == each["name"] and all((source / file).exists() for file in row["files"])
        ]
        if questions:
            yield root, questions


def own_word_folders(data):
    return {"edx-enterprise and sidekiq": data / "questions", "Five more": OWN, "Requests and sidekiq": OWN / "lines"}


def own_words(folder, clones):
    for file in sorted(folder.glob("*.jsonl")):
        if (clones / file.stem).is_dir():
            yield clones / file.stem, list(halved(lines(file), "question", "files"))


def lesson_tasks(file):
    return list(halved(lines(file), "task", "records"))


def bug_reports(data, clones, work, tuning_only=False):
    """Each report, with its commit checked out. Within a repository, every second report is held out.

    They come oldest first, so that the index has little to catch up with.
    """
    by_name = defaultdict(list)
    for row in lines(data / "bug-reports/reports.jsonl"):
        by_name[row["repository"].partition("/")[2]].append(row)
    for name, rows in by_name.items():
        if not (clones / name).is_dir():
            continue
        root = work / "reports" / name
        if not root.exists():
            git(clones, "clone", "--shared", name, root)
        dated = []
        for place, row in enumerate(rows):
            question = Question(row["report"], [row["file"]], held_out=place % 2 == 1)
            dated.append((int(git(root, "log", "-1", "--format=%ct", row["commit"])), row["commit"], question))
        for _, commit, question in sorted(dated):
            if not (tuning_only and question.held_out):
                git(root, "checkout", "--force", commit)
                yield root, [question]
