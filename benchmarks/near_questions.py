"""What `query` does with questions that name nothing exactly, and with off-topic ones, on the Tidewater sample.

Usage: python -m benchmarks.near_questions. Every second question is held out from tuning.
"""

import tempfile
from pathlib import Path

from benchmarks.quality import is_hit, lines, tidewater_canonical
from growmos import Memory
from growmos.base.store import Store
from growmos.cli import demo
from growmos.retrieval import indexing

QUESTIONS = Path(__file__).with_name("near-questions.jsonl")


def is_right(memory, question):
    """An off-topic question must be declined. Any other must get the fact that it needs."""
    answer = memory.query(question["q"])
    if question["kind"] == "off-topic":
        return answer.match == "none"
    return is_hit(question, answer.text, tidewater_canonical())


def report(memory):
    questions = lines(QUESTIONS)
    print("| Questions | Tuning half | Held-out half |\n|---|---|---|")
    for kind in dict.fromkeys(question["kind"] for question in questions):
        results = [is_right(memory, question) for question in questions if question["kind"] == kind]
        cells = [f"{sum(half)}/{len(half)}" for half in (results[0::2], results[1::2])]
        print(f"| {kind} | {' | '.join(cells)} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        root = demo.build_v1(Path(scratch, "tidewater")).root
        indexing.index(Store(root))
        report(Memory(root))
