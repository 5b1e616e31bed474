"""Mangled events and answers give a named problem, never a traceback."""

import copy
import json
import random
import shutil
import time

from growmos import GrowmosError
from growmos.audit.log import log
from growmos.base.store import Store
from growmos.pipeline.answers import as_answer, parse_answer
from growmos.pipeline.apply import apply
from growmos.pipeline.packets import KINDS, Target
from growmos.projections.digest import state_digest
from growmos.projections.snapshots import snapshot
from tests.events.test_events import hashed
from tests.projections.test_replay_properties import random_log
from tests.support import AWKWARD_NAMES, SOAK, TIDEWATER

ODD_VALUES = [
    None,
    True,
    -1,
    2**31,
    2**70,
    1e308,
    "",
    " ",
    "\0",
    "\ud800",
    "_",
    "a:b",
    "x" * 600,
    [],
    {},
    [[]],
    [None],
    *AWKWARD_NAMES,
]
ODD_BYTES = [
    b"\0",
    b"\xff",
    b'"',
    b"\\",
    b"\r",
    b"\n",
    b"[" * 50,
    b"```\n",
    b"\\ud800",
    b"9" * 5000,
    b"NaN",
    b"\xef\xbb\xbf",
]


def rounds(quick):
    """A few seeds, or as many as ten minutes hold."""
    deadline, seed = time.monotonic() + 600, 0
    while time.monotonic() < deadline if SOAK else seed < quick:
        yield random.Random(seed)
        seed += 1
    print(f"{seed} rounds")


def mangled(rng, value):
    """JSON bytes in which one value, or a few bytes, have been replaced."""
    value = holder = copy.deepcopy(value)
    if rng.random() < 0.7:
        while holder:
            key = rng.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
            if not isinstance(holder[key], dict | list) or rng.random() < 0.15:
                holder[key] = rng.choice(ODD_VALUES)
                break
            holder = holder[key]
        return json.dumps(value).encode()
    raw = json.dumps(value).encode()
    cut = rng.randrange(len(raw))
    return raw[:cut] + rng.choice(ODD_BYTES) + raw[cut + rng.choice([0, 1, 9, len(raw)]) :]


def test_the_event_reader(tmp_path):
    for rng in rounds(2):
        store = Store(tmp_path / "store", on_warning=lambda message: None)
        bodies = [json.loads(line) for line in random_log(rng.random(), 100)]
        # Hashed again, so that the damage gets past the hash and down to the SQL.
        lines = [hashed(mangled(rng, {k: v for k, v in body.items() if k != "id"})) for body in bodies * 10]
        store.save(store.events / "day/file.jsonl", b"\n".join([*lines, *(mangled(rng, body) for body in bodies)]))
        graph = snapshot(store)
        assert graph.manifest.problems and state_digest(graph) and log(store, limit=1000).events
        graph.close()
        shutil.rmtree(store.root)


def test_the_answer_reader(tidewater):
    answers = TIDEWATER / "answers"
    samples = [
        ("extraction", json.loads((answers / "v1/README.md.json").read_bytes()), Target(source="README.md")),
        ("resolution", json.loads((answers / "resolution.json").read_bytes())["SERVICE"], Target(type="SERVICE")),
        ("profile", json.loads((answers / "profiles/herald.json").read_bytes()), Target(entity="Herald")),
    ]
    store = tidewater.store.replace(on_warning=lambda message: None)
    outcomes = set()
    for rng in rounds(6):
        kind, sample, target = rng.choice(samples)
        accepted = []
        for _ in range(200):
            try:
                value = parse_answer(mangled(rng, sample).decode(errors="replace"))
                as_answer(value, KINDS[kind][1])
                accepted.append(value)
            except GrowmosError:
                outcomes.add("refused")
        try:
            apply(store, kind, rng.choice(accepted), target)
            outcomes.add("applied")
        except GrowmosError:
            pass
    assert outcomes == {"refused", "applied"} and tidewater.json("verify")["ok"]
