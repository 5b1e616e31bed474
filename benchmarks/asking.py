"""How well `ask` answers, beside `git grep` and plain BM25. docs/performance.md has the method.

    python -m benchmarks.asking DATA CLONES [--only code|words|reports|errors|lessons] [--tuning]

DATA holds bug-reports, code-questions, questions, lesson-tasks.jsonl and stores/mulch. CLONES holds a checkout of each
repository that is to be measured, under its name in the sets. The questions in benchmarks/questions are model-labelled.
"""

import argparse
import math
import os
import shutil
import sqlite3
import statistics
from collections import Counter, defaultdict
from pathlib import Path
from unittest import mock

from benchmarks import retrieval_sets as sets
from benchmarks.asking_errors import pasted_errors
from benchmarks.stores import WORK
from growmos import Memory
from growmos.base import terms
from growmos.base.store import Store
from growmos.base.text import count_tokens
from growmos.delivery.recall import recall
from growmos.exchange.mulch import import_mulch

WORDS_ONLY = {"GROWMOS_EMBEDDING_MODEL": "off"}


def words_of(question):
    return list(dict.fromkeys(word.lower() for word in terms.pieces(question) if word.lower() not in terms.STOP_WORDS))


def grep(root):
    """Files by how many of the question's words `git grep` finds in them, the rarer words counting more."""

    def search(question):
        scores = Counter()
        for word in words_of(question):
            files = sets.git(root, "grep", "--untracked", "-Iilz", "-F", "-e", word).split("\0")[:-1]
            scores.update(dict.fromkeys(files, 1 / math.log(2 + len(files))))
        return [file for file, _ in scores.most_common(10)], None

    return search


def bm25(root):
    """Whole files, by SQLite's BM25 with Porter's stemmer."""
    db = sqlite3.connect(":memory:")
    db.execute("CREATE VIRTUAL TABLE files USING fts5(path UNINDEXED, text, tokenize = porter)")
    for file in sets.git(root, "grep", "--untracked", "-Ilz", "").split("\0")[:-1]:
        db.execute("INSERT INTO files VALUES (?, ?)", [file, (root / file).read_text("utf-8", "replace")])

    def search(question):
        any_word = " OR ".join(f'"{word}"' for word in words_of(question)) or '""'
        return [path for (path,) in db.execute("SELECT path FROM files(?) ORDER BY rank LIMIT 10", [any_word])], None

    return search


def ours(environment):
    def prepare(root):
        memory = Memory(root, need_store=False)
        with mock.patch.dict(os.environ, environment):
            memory.index()

        def search(question):
            with mock.patch.dict(os.environ, environment):
                asked = memory.ask(question)
            return [hit.id if hit.kind == "lesson" else hit.path for hit in asked.hits], asked

        return search

    return prepare


ASKING = {"ask, words only": ours(WORDS_ONLY), "ask": ours({})}
SYSTEMS = {"git grep": grep, "BM25": bm25, **ASKING}


def ndcg(question, found):
    gains = [
        1 / math.log2(place + 2)
        for place, file in enumerate(list(dict.fromkeys(found))[:10])
        if file in question.answers
    ]
    return sum(gains) / sum(1 / math.log2(place + 2) for place in range(len(question.answers)))


def in_first_five(question, found):
    return not set(question.answers).isdisjoint(found[:5])


def in_first_files(question, found, count):
    files = list(dict.fromkeys(filter(None, found)))
    return not set(question.answers).isdisjoint(files[:count])


def shows_the_lines(question, hits):
    return any(hit.path in question.answers and line in hit.text for hit in hits for line in question.lines)


class Table:
    def __init__(self, options):
        self.options = options
        self.cells = defaultdict(lambda: defaultdict(list))

    def _runs(self, system, root):
        if system == "ask" and self.options.embed:
            return root.name in self.options.embed
        return system in ASKING or not (self.options.tuning or self.options.no_baselines)

    def answers(self, root, questions, systems=SYSTEMS):
        """Yield the system, the question, what was found and, for `ask`, its whole answer."""
        wanted = [each for each in questions if not (self.options.tuning and each.held_out)]
        for name, prepare in systems.items():
            if wanted and self._runs(name, root):
                search = prepare(root)
                for question in wanted:
                    yield name, question, *search(question.text)

    def add(self, measure, question, system, value):
        self.cells[f"{measure}, {'held out' if question.held_out else 'tuning'}"][system].append(value)

    def add_match(self, title, question, system, asked, is_right):
        """Count how well the word "strong" tells a right answer, in this set and in all."""
        for each in (title, "All sets"):
            if asked.match == "strong":
                self.add(f"{each}, strong answers that are right", question, system, is_right)
            if is_right:
                self.add(f"{each}, right answers that are strong", question, system, asked.match == "strong")

    def print(self):
        print(f"| Measure | {' | '.join(SYSTEMS)} |\n|{'---|' * (len(SYSTEMS) + 1)}")
        for measure, cells in sorted(self.cells.items()):
            print(f"| {measure} | {' | '.join(spelled(cells[system]) for system in SYSTEMS)} |")


def spelled(values):
    if not values:
        return ""
    if isinstance(values[0], bool):
        return f"{sum(values)}/{len(values)}"
    if isinstance(values[0], int):
        return f"median {statistics.median(values):,.0f}"
    return f"{statistics.mean(values):.3f} ({len(values)})"


def code(table, options):
    for root, questions in sets.code_questions(options.data, options.clones, options.work):
        for system, question, found, asked in table.answers(root, questions):
            table.add("Code questions, NDCG@10", question, system, float(ndcg(question, found)))
            if asked:
                table.add_match("Code questions", question, system, asked, in_first_files(question, found, 3))


def words(table, options):
    for title, folder in sets.own_word_folders(options.data).items():
        for root, questions in sets.own_words(folder, options.clones):
            for system, question, found, asked in table.answers(root, questions):
                if question.answers:
                    table.add(f"{title}, in the first five", question, system, in_first_five(question, found))
                if not asked:
                    continue
                table.add_match("Own words", question, system, asked, in_first_files(question, found, 3))
                if not question.answers or in_first_five(question, found):
                    measure = "Answered rightly" if question.answers else "Unanswerable"
                    table.add(f"{measure}, called weak or none", question, system, asked.match != "strong")
                if question.lines:
                    table.add("Answering lines printed", question, system, shows_the_lines(question, asked.hits))
                    table.add("Tokens printed", question, system, count_tokens(asked.render()))


def reports(table, options):
    for root, questions in sets.bug_reports(options.data, options.clones, options.work, options.tuning):
        for system, report, found, asked in table.answers(root, questions, ASKING):
            table.add("Bug reports, first file", report, system, in_first_files(report, found, 1))
            table.add("Bug reports, in five files", report, system, in_first_files(report, found, 5))
            table.add_match("Bug reports", report, system, asked, in_first_files(report, found, 3))


def errors(table, options):
    for root, questions in pasted_errors(options.clones):
        for system, error, found, asked in table.answers(root, questions, ASKING):
            table.add("Errors, the first hit shows the line", error, system, shows_the_lines(error, asked.hits[:1]))
            table.add_match("Errors", error, system, asked, in_first_files(error, found, 3))


def after_a_log(prompt):
    """The prompt, after 30,000 characters that have nothing to do with it."""
    lines = (f"2026-01-05 12:{n % 60:02}:07 INFO gunicorn GET /shop/basket/{n} 200 {n % 97}ms" for n in range(450))
    return "\n".join([*lines, "", prompt])


def hook(environment, as_sent=str):
    def prepare(root):
        def search(prompt):
            shown = set()
            with mock.patch.dict(os.environ, environment):
                recall(Store(root), as_sent(prompt), shown)
            return list(shown), None

        return search

    return prepare


def lessons(table, options):
    root = options.work / "lessons"
    if not root.exists():
        shutil.copytree(options.data / "stores/mulch", options.work / "mulch")
        root.mkdir()
        sets.git(root, "init")
        Memory.init(root)
        import_mulch(Store(root).quiet(), options.work / "mulch")
    for title, file in (
        ("Lessons", options.data / "lesson-tasks.jsonl"),
        ("More lessons", sets.OWN / "mulch-lessons.jsonl"),
    ):
        tasks = sets.lesson_tasks(file)
        for system, task, found, _ in table.answers(root, [each for each in tasks if each.answers], ASKING):
            table.add(f"{title}, in the first five", task, system, in_first_five(task, found))
        for how, as_sent in (("", str), (" after a pasted log", after_a_log)):
            hooks = {"ask, words only": hook(WORDS_ONLY, as_sent), "ask": hook({}, as_sent)}
            for system, task, found, _ in table.answers(root, tasks, hooks):
                if task.answers:
                    table.add(f"{title}, given by the prompt hook{how}", task, system, in_first_five(task, found))
                else:
                    table.add(f"{title}, unrelated prompts that got one{how}", task, system, bool(found))


def parser_of(description):
    """The options that `benchmarks.asking_fit` has too."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("clones", type=lambda path: Path(path).resolve())
    parser.add_argument("--embed", action="append", metavar="NAME", help="use the model only on these repositories")
    parser.add_argument(
        "--work", type=lambda path: Path(path).resolve(), default=WORK / "asking", help="where the copies are kept"
    )
    return parser


def main():
    parts = {"code": code, "words": words, "reports": reports, "errors": errors, "lessons": lessons}
    parser = parser_of(__doc__)
    parser.add_argument("--only", choices=parts, action="append")
    parser.add_argument("--tuning", action="store_true", help="leave out the held-out halves, and the baselines")
    parser.add_argument("--no-baselines", action="store_true", help="leave out `git grep` and BM25")
    options = parser.parse_args()
    table = Table(options)
    for name in options.only or parts:
        parts[name](table, options)
    table.print()


if __name__ == "__main__":
    main()
