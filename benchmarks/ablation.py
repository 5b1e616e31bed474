"""What each hand-set weight of `query` or `code scope` is worth: the score with that signal turned off.

    python -m benchmarks.ablation query STORE QUESTIONS.jsonl [STORE QUESTIONS.jsonl ...] [--set NAME=VALUE ...]
    python -m benchmarks.ablation scope REPOSITORY TASKS.jsonl ...

Give it indexed stores, and only the tuning halves of their questions. `--set` tries other values instead.
For `query` a cell is the questions answered in 20 edges, and the sum of their reciprocal ranks. For `scope` it is
the required symbols that are shown.
"""

import argparse
from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path
from unittest import mock

import msgspec

from benchmarks.code import is_returned
from benchmarks.quality import is_hit, lines, tidewater_canonical
from growmos.base.store import Store
from growmos.graph.passages import NAMED_RELATIONS
from growmos.index.meaning import Meaning
from growmos.projections.snapshots import snapshot
from growmos.retrieval.code import weights as scope_weights
from growmos.retrieval.code.scope import scope
from growmos.retrieval.facts import weights as query_weights
from growmos.retrieval.facts.query import HOPS
from growmos.retrieval.facts.retrieve import retrieve
from growmos.retrieval.ranking.sources import open_shards

EDGES = 20
# The value of each weight at which its signal has no effect.
QUERY_OFF = {
    "PARTIAL_NAME_POWER": 1,
    "LOWER_CASE_NAME": 1,
    "PREDICATE_AS_NAME": 1,
    "INNER_NAME": 1,
    "DESCRIPTION": 0,
    "DESCRIPTION_BESIDE_NAME": 1,
    "SEED_MEANING": 0,
    "WEAKEST_SEED": 0,
    "STEP": 1,
    "PREDICATE_GAIN": 0,
    "NAME_GAIN": 0,
    "DESCRIPTION_GAIN": 0,
    "LEAST_PREDICATE": 0,
    "ANSWER_GAIN": 0,
    "MEANING_GAIN": 0,
    "WRONG_DIRECTION": 1,
    "PREDICATES_POWER": 0,
    "SIBLINGS_POWER": 0,
    "CONFIDENCE_POWER": 0,
    "PREDICATE_ALONE_SHARE": 1,
}
SCOPE_OFF = {
    "KINDS": {},
    "OWN_PASSAGE": 0,
    "INNER_FUNCTION": 0,
    "NEIGHBOUR": 0,
    "FURTHER_NEIGHBOURS": 0,
    "CROWD_POWER": 0,
    "TEST_NEIGHBOUR": 1,
    "TWIN": 1,
    "FLOOR": 0,
    "RIVAL_FILE": 1,
    "LENGTH_POWER": 0,
}


def query_scorer(stack, root, questions):
    """Return a function that scores the questions with the weights as they then are."""
    store = Store(root)
    graph = snapshot(store)
    shards = stack.enter_context(open_shards(store, ["entities", "lessons", "predicates"]))
    query = f"SELECT relations.id, tail.name, predicate, head.name FROM {NAMED_RELATIONS}"
    texts = {edge: f"({a}) --[{predicate}]--> ({b})  [r_" for edge, a, predicate, b in graph.rows(query)}
    canonical = tidewater_canonical()
    # What no weight changes is read once.
    meaning = Meaning(store)
    meaning.of = cache(meaning.of)
    meaning.to_passages = cache(meaning.to_passages)
    to_texts = cache(meaning.to_texts)
    meaning.to_texts = lambda question, texts: to_texts(question, tuple(texts))
    graph.rows = cache(graph.rows)

    def rank_of(question):
        found = retrieve(graph, question["q"], shards, meaning, given=(), hops=HOPS, most=EDGES, pad=True)
        shown = [texts[edge] for edge in found.ranking.edges()[:EDGES]]
        for rank in range(1, len(shown) + 1):
            if is_hit(question, "\n".join(shown[:rank]), canonical):
                return rank
        return None

    def score():
        ranks = list(filter(None, map(rank_of, questions)))
        return f"{len(ranks)}, {sum(1 / rank for rank in ranks):.1f}"

    return score


def scope_score(root, tasks):
    shown = 0
    for task in tasks:
        symbols = msgspec.to_builtins(scope(Store(root), task["q"]).symbols)
        shown += sum(is_returned(gold, symbols) for gold in task["gold"])
    return str(shown)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("command", choices=["query", "scope"])
    parser.add_argument("sets", type=Path, nargs="+")
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE[,NAME=VALUE]")
    options = parser.parse_args()
    sets = list(zip(options.sets[0::2], map(lines, options.sets[1::2]), strict=True))
    with ExitStack() as stack:
        if options.command == "query":
            weights, off = query_weights, QUERY_OFF
            scorers = [query_scorer(stack, root, questions) for root, questions in sets]
        else:
            weights, off = scope_weights, SCOPE_OFF
            scorers = [partial(scope_score, root, tasks) for root, tasks in sets]
        trials = []
        for given in options.set:
            pairs = [each.split("=") for each in given.split(",")]
            trials.append({name: float(value) for name, value in pairs})
        trials = trials or [{name: value} for name, value in off.items()]
        print(" | ".join(["as they are", *(score() for score in scorers)]), flush=True)
        for trial in trials:
            with mock.patch.multiple(weights, **trial):
                print(" | ".join([str(trial), *(score() for score in scorers)]), flush=True)


if __name__ == "__main__":
    main()
