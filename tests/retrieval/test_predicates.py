"""Which predicates say the same thing."""

import pytest

from growmos.retrieval.facts.predicates import parse_predicate


@pytest.mark.parametrize(
    ("one", "other", "inverse"),
    [
        ("relies on", "relied upon", False),
        ("is running on", "runs on", False),
        ("was written in", "written in", False),
        ("uses", "has used", False),
        ("is led by", "leads", True),
        ("depended on by", "depends on", True),
        ("contains", "is a part of", True),
        ("is run by", "runs", True),
        ("is split by", "splits", True),
        ("was shut down by", "shuts down", True),
        ("has reset", "resets", False),
        ("is found by", "finds", True),
        ("was undone by", "undoes", True),
        ("is frozen by", "freezes", True),
        ("was withdrawn by", "withdraws", True),
        ("is overridden by", "overrides", True),
        ("is brought by", "brings", True),
        ("is embedded by", "embeds", True),
        ("is needed by", "needs", True),
        ("is scraped by", "scrapes", True),
        ("was scrapped by", "scraps", True),
        ("is using", "uses", False),
    ],
)
def test_predicates_that_say_the_same(one, other, inverse):
    a, b = parse_predicate(one), parse_predicate(other)
    assert a.same_relation(b) and (a.inverse != b.inverse) == inverse and not a.negated


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("is called", "calls"),
        ("deployed to", "deploys to"),
        ("manager", "manages"),
        ("scraps", "scrapes"),
        ("scrapped", "scraped"),
        ("fills", "files"),
        ("founded", "finds"),
        ("may use", "uses"),
        ("reads", "reads from"),
    ],
)
def test_predicates_that_only_look_alike(one, other):
    assert not parse_predicate(one).same_relation(parse_predicate(other))


@pytest.mark.parametrize(
    ("denial", "statement"), [("cannot call", "can call"), ("can’t call", "can call"), ("won't use", "will use")]
)
def test_a_contraction_denies_its_verb(denial, statement):
    assert parse_predicate(denial) == parse_predicate(statement)._replace(negated=True)
