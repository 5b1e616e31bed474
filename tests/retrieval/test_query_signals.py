"""Each signal of `query`'s ranking, on a question that is answered worse without it."""

import json

import pytest

from growmos import Memory
from growmos.base.store import Store
from growmos.retrieval.facts import weights
from growmos.retrieval.indexing import index

# A weight, its value when off, a question, and the facts. The first fact is the one that should come first.
CASES = [
    ("PARTIAL_NAME_POWER", 0, "Oak and the quarry", "Oak|has|Leaf; Oak|has|Bark; quarry road gate|has|Hinge"),
    ("LOWER_CASE_NAME", 1, "What of the river at Elm?", "Elm|has|Leaf; Elm|has|Root; river|has|Bank"),
    ("PREDICATE_AS_NAME", 1, "yew and author", "yew|has|Leaf; yew|has|Root; author|has|Pen; A|author|B"),
    ("PREDICATE_GAIN", 0, "What does Ash feed?", "Ash|feeds|Moth; Ash|feeds|Wasp; Ash|shades|Lawn"),
    ("NAME_GAIN", 0, "Fir and the green", "Fir|has|green tall cone; Fir|has|green flat needle; Fir|shades|Lawn"),
    ("ANSWER_GAIN", 0, "When was Kiln?", "Kiln|dated|1999; Kiln|dated|2001; Kiln|burns|Clay"),
    ("WRONG_DIRECTION", 1, "What calls Hub?", "Web|calls|Hub; App|calls|Hub; Hub|calls|Disk"),
    ("SIBLINGS_POWER", 0, "Pier and Buoy", "Buoy|has|Bell; Pier|has|Post; Pier|has|Rail; Pier|has|Lamp; Pier|has|Deck"),
    ("PREDICATE_ALONE_SHARE", 1, "What was retired?", "Ann|retired|Fax"),
]


def load(repo, facts):
    rows = [dict(zip(("source", "predicate", "target"), fact.split("|"), strict=True)) for fact in facts]
    repo.run("import", "triples", "-", stdin="\n".join(map(json.dumps, rows)))
    return Memory(repo.root)


def first(memory, question):
    """The first edge's source and predicate, if there is one."""
    return [(edge.source_name, edge.predicate) for edge in memory.query(question).edges[:1]]


@pytest.mark.parametrize(("weight", "off", "question", "facts"), CASES, ids=[case[0] for case in CASES])
def test_a_signal_puts_the_right_edge_first(repo, monkeypatch, weight, off, question, facts):
    memory = load(repo, facts.split("; "))
    source, predicate, _ = facts.split("; ")[0].split("|")
    right = {(source, predicate), ("App", "calls")}
    assert right.intersection(first(memory, question))
    monkeypatch.setattr(weights, weight, off)
    assert not right.intersection(first(memory, question))


def test_a_name_inside_a_longer_one_is_no_seed(repo, monkeypatch):
    memory = load(repo, ["Old Red Fox Inn Yard|has|Well", "Fox|has|Tail", "Fox Den|has|Door", "Fox Cub|has|Paw"])

    def seeds():
        return [seed.name for seed in memory.query("Old Red Fox Inn Yard").seeds]

    assert "Fox" not in seeds()
    monkeypatch.setattr(weights, "INNER_NAME", 1)
    assert "Fox" in seeds()


# A weight, its value when off, a question on the sample, and the edge that it needs.
ON_TIDEWATER = [
    ("DESCRIPTION", 0, "Who maintains our in-house routing library?", "maintains]--> (Sextant)"),
    ("DESCRIPTION_BESIDE_NAME", 1, "谁负责Redis？", "owns]--> (Redis)"),
    ("DESCRIPTION_GAIN", 0, "清关网关是用什么语言写的？", "written in]--> (Java)"),
    ("SEED_MEANING", 0, "Which team looks after the service that notifies customers?", "owns]--> (Herald)"),
    ("PREDICATES_POWER", 0, "Which team looks after the service that notifies customers?", "owns]--> (Herald)"),
    ("MEANING_GAIN", 0, "Which company delivers our text messages?", "SMS through]--> (Pigeonpost)"),
    ("CONFIDENCE_POWER", 0, "Who consumes from Cafka?", "(Herald) --[consumes from]"),
    ("STEP", 1, "What did we store things in before the present database?", "replaces]--> (MongoDB)"),
]


def test_each_signal_raises_the_right_edge_on_the_sample(tidewater, meaning, monkeypatch):
    index(Store(tidewater.root))
    memory = Memory(tidewater.root)

    def place(question, needed):
        edges = memory.query(question, max_triples=20).edges
        return next((n for n, edge in enumerate(edges) if needed in edge.arrow()), 20)

    for weight, off, question, needed in ON_TIDEWATER:
        with_it = place(question, needed)
        with monkeypatch.context() as patch:
            patch.setattr(weights, weight, off)
            assert with_it < place(question, needed), weight
