"""Each signal of `code scope`'s ranking, on a few declarations."""

import pytest

from growmos.base.store import Store
from growmos.index.calls import Calls
from growmos.index.symbols import open_index
from growmos.retrieval.code import weights
from growmos.retrieval.code.scope_ranking import in_order_of_choice, rank_symbols
from growmos.retrieval.ranking.scoring import rank
from growmos.retrieval.ranking.sources import open_shards
from growmos.retrieval.ranking.wording import Wording

BILLING = """\
from bank import wire, audit

REFUND = 1

def refund(order):
    wire(order)
    audit(order)

def refund_all(orders):
    wire(orders)

class Sync:
    def refund_once(self): pass

class Async:
    def refund_once(self): pass
"""
# A weight, its value when off, and a declaration that it raises (1) or lowers (-1).
CASES = [
    ("OWN_PASSAGE", 0, "refund", 1),
    ("INNER_FUNCTION", 0, "outer", 1),
    ("NEIGHBOUR", 0, "audit", 1),
    ("FURTHER_NEIGHBOURS", 0, "wire", 1),
    ("CROWD_POWER", 0, "audit", -1),
    ("TEST_NEIGHBOUR", 1, "fake", -1),
    ("TWIN", 1, "Sync.refund_once Async.refund_once", -1),
    ("KINDS", {}, "REFUND", -1),
]


def scores(repo):
    store = Store(repo.root)
    with open_shards(store, ["files"]) as shards, open_index(store) as index:
        return rank_symbols(Calls(index), rank(Wording("refund"), shards.values())).scores


@pytest.fixture
def shop(repo):
    repo.write("billing.py", BILLING)
    repo.write("bank.py", "def wire(order): pass\n\ndef audit(order): pass\n")
    body = "".join(f"        step_{n}('refund')\n" for n in range(12))
    repo.write("nested.py", f"def outer(refund):\n    def inner():\n{body}\n    return inner\n")
    repo.write("tests/fakes.py", "def fake(): pass\n")
    repo.write("tests/test_billing.py", "from tests.fakes import fake\n\ndef test_refund():\n    fake()\n")
    return repo


def test_each_signal_moves_its_declaration(shop, monkeypatch):
    def score(names):
        return sum(value for symbol, value in scores(shop).items() if symbol.qualified in names.split())

    for weight, off, names, direction in CASES:
        with_it = score(names)
        with monkeypatch.context() as patch:
            patch.setattr(weights, weight, off)
            assert (with_it - score(names)) * direction > 0, weight


def test_the_order_of_choice(shop):
    symbols = {symbol.qualified: symbol for symbol in scores(shop)}
    given = {"refund": 10, "Sync.refund_once": 9.9, "REFUND": 9.8, "wire": 9, "refund_all": 5.01, "audit": 5, "fake": 1}
    chosen = in_order_of_choice({symbols[name]: score for name, score in given.items()})
    # Another file's best comes early, a short declaration passes a longer one, and noise is left out.
    assert [symbol.qualified for symbol in chosen] == [
        "refund",
        "wire",
        "Sync.refund_once",
        "REFUND",
        "audit",
        "refund_all",
    ]
