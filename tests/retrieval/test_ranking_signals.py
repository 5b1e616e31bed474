"""Each signal of the ranking decides a case that goes the other way without it."""

import pytest

from growmos import Memory
from growmos.retrieval.ranking import weights
from tests.support import Repo

# What parts two passages. The cases write it as a bar.
GAP = "\n" * 5
PADDING = "filler " * 30
# For each signal: a question, the file that should come first, and the one that does without the signal.
# Of equals the earlier path wins, so the right file is always the later one.
QUESTIONS = {
    "words": ("kraken", {"z.txt": "kraken " * 9 + "|x"}, {"b.txt": "kraken x x|" * 2}),
    "exact": ("pool_size", {"z.txt": "pool_size"}, {"b.txt": "size pool"}),
    "defines": ("`drain`", {"z.py": f"def drain():\n    {PADDING}"}, {"b.py": "x = drain, drain, drain, drain"}),
    "file_words": ("kraken", {"z.txt": "kraken|" * 3}, {"b.txt": "kraken"}),
    "file_terms": (
        "kraken walrus",
        {"z.txt": "kraken|" * 3 + f"walrus {PADDING}"},
        {"b.txt": "kraken|" * 3, "c.txt": f"walrus {PADDING * 9}|" * 9},
    ),
    "file_name": ("configuration", {"zconf/conf.txt": "configuration"}, {"aconf/misc.txt": "configuration"}),
    "lesser": ("kraken", {"z/z.py": "kraken"}, {"test/b.py": "kraken"}),
    "markup": ("kraken", {"z.py": "kraken"}, {"b.json": "kraken"}),
    "asked_for": ("where is kraken", {"z.py": "kraken"}, {"b.md": "kraken"}),
}
TITLE = "The invoice total comes out wrong\n\n"
STORY = (
    "\nWe noticed last week, after moving house, and nobody here has found any way round. Customers keep phoning,"
    " accounts stay late, and tempers are getting short."
)
SAME = "# invoice total\n"
REPORTS = {
    "body_words": ("walrus", {"z.py": f"{SAME}walrus|x x x"}, {"b.py": f"{SAME}x|walrus x x"}),
    "file_body_words": ("walrus", {"z.py": SAME + "|walrus" * 2}, {"b.py": SAME + "|walrus|x"}),
    "file_body_terms": (
        "walrus kraken",
        {"z.py": SAME + "|walrus" * 3 + f"|kraken {PADDING * 9}"},
        {"b.py": SAME + "|walrus" * 3},
    ),
    "file_body_defines": (
        "`add_up()`",
        {"z.py": f"{SAME}|def add_up():\n    {PADDING}"},
        {"b.py": f"{SAME}|add_up, add_up, add_up"},
    ),
    "file_mentioned": ("See x/z.py", {"x/z.py": SAME}, {"x/b.py": SAME}),
    "frame": ('File "/app/z.py", line 1\nFile "/app/b.py", line 999', {"z.py": SAME}, {"b.py": SAME}),
    "message": ("Error: it is not a sum", {"z.py": f'{SAME}"it is not a sum"'}, {"b.py": f"{SAME}sum"}),
}


def check(tmp_path, monkeypatch, fitted, name, question, right, wrong):
    repo = Repo.create(tmp_path / "plain")
    for path, text in (right | wrong).items():
        repo.write(path, text.replace("|", GAP))
    memory = Memory(repo.root, need_store=False)
    assert memory.ask(question).hits[0].path in right
    if name in fitted.signals:
        monkeypatch.setitem(fitted.signals, name, 0)
    else:
        monkeypatch.setitem(fitted.traits, name, 1)
    assert memory.ask(question).hits[0].path in wrong


@pytest.mark.parametrize("name", QUESTIONS)
def test_a_signal_of_a_question(tmp_path, monkeypatch, name):
    check(tmp_path, monkeypatch, weights.QUESTION, name, *QUESTIONS[name])


@pytest.mark.parametrize("name", REPORTS)
def test_a_signal_of_a_report(tmp_path, monkeypatch, name):
    body, right, wrong = REPORTS[name]
    check(tmp_path, monkeypatch, weights.REPORT, name, TITLE + body + STORY, right, wrong)


CAR = "The automobile is refuelled at the petrol station."
BREAD = "The dough has to rise overnight."


def test_meaning_chooses_the_passage_of_a_file(tmp_path, monkeypatch, meaning):
    repo = Repo.create(tmp_path / "plain")
    repo.write("b.txt", f"Daily: {BREAD}{GAP}Daily: {CAR} Do it early.")
    memory = Memory(repo.root, need_store=False)
    assert CAR in memory.ask("daily gas for a car").hits[0].text
    monkeypatch.setitem(weights.QUESTION.signals, "meaning", 0)
    assert BREAD in memory.ask("daily gas for a car").hits[0].text


def test_meaning_prefers_a_file_that_is_all_about_the_question(tmp_path, monkeypatch, meaning):
    right, wrong = {"z.md": CAR}, {"b.md": f"{CAR}|{BREAD}"}
    check(tmp_path, monkeypatch, weights.QUESTION, "file_meaning", "gas for a car", right, wrong)


def test_every_signal_has_a_case():
    # History has its case in test_ask_pasted.py.
    tested = {*QUESTIONS, *REPORTS, "meaning", "file_meaning", "file_history"}
    assert tested == {*weights.REPORT.signals, *weights.REPORT.traits}
