"""Times whole processes beside growmos 0.1.5 and the floor. docs/performance.md has the method.

Usage: python -m benchmarks.speed [SIZE...], where a size is a number of facts, or "files".
"""

import itertools
import json
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from benchmarks import stores
from benchmarks.timing import FLOOR, Cost, once, side_by_side

SIZES = ["1000", "10000", "100000", "1000000", "files"]
# One command of 0.1.5 would take most of a minute beyond this.
PEERS_LARGEST = 100_000
SAME = object()
FRESH = itertools.count()


@contextmanager
def mcp_query(command, root, question):
    """Times one call to a running server, over the wire."""
    with subprocess.Popen(
        [command, "mcp"], cwd=root, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as server:

        def send(method, params, **envelope):
            print(
                json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **envelope}),
                file=server.stdin,
                flush=True,
            )

        def call():
            started = time.perf_counter()
            send("tools/call", {"name": "growmos_query", "arguments": {"question": question()}}, id=next(FRESH))
            assert "-->" in server.stdout.readline()
            return Cost(time.perf_counter() - started, 0)

        send(
            "initialize",
            {"protocolVersion": "2024-11-05", "capabilities": {}, "clientInfo": {"name": "b", "version": "1"}},
            id="i",
        )
        server.stdout.readline()
        send("notifications/initialized", {})
        call()
        yield call
        server.stdin.close()


def measure(size, folder):
    """Rows of (work, ours, 0.1.5's or None, the floor)."""
    facts = 10_000 if size == "files" else int(size)
    ours, theirs = folder / f"ours-{size}", folder / f"theirs-{size}"
    stores.build(ours, facts, file_per_event=size == "files")
    triples = stores.facts(facts)
    has_peer = facts <= PEERS_LARGEST
    rounds = 5 if has_peer else 3
    if has_peer:
        stores.write_peer_store(theirs, triples)
    # Entities are drawn as facts are, so hubs come up as often as they would in use.
    names = itertools.cycle([source[0] for source, _, _ in triples[:100]])

    def run(root, arguments):
        command = stores.GROWMOS if root is ours else stores.peer()
        filled = [each.format(name=next(names), new=f"New {next(FRESH)}") for each in arguments]
        return once([command, *filled], root, b'{"prompt": "tidy up the build script"}' * (arguments[0] == "hook"))

    def row(label, *arguments, peer=SAME, before=lambda: None, rounds=rounds):
        peer = arguments if peer is SAME else peer
        runs = [lambda: (before(), run(ours, arguments))[1], partial(once, FLOOR, folder)]
        costs = side_by_side(rounds, *runs, *[partial(run, theirs, peer)] * bool(peer and has_peer))
        return label, costs[0], costs[2] if costs[2:] else None, costs[1]

    link = ("link", "{name}", "calls", "{new}", "--type-b", "SERVICE")
    question = ("query", "What does {name} depend on?")
    yield row("cold `replay` (0.1.5: `status`)", "replay", peer=["status"], rounds=rounds if has_peer else 1)
    yield row("`link`", *link)
    yield row("`remember`", "remember", "{new}", "--type", "SERVICE")
    yield row("`journal TEXT`", "journal", "{new}")
    stores.commit(ours)
    for warm_up in (["status"], ["context"], ["hook", "prompt"]):
        run(ours, warm_up)
    yield row("`query`", *question)
    yield row("`search`", "search", "{name}")
    yield row("`status`", "status")
    forget_status = partial((ours / ".growmos/cache/status.json").unlink, missing_ok=True)
    yield row("`status`, the first since a change", "status", before=forget_status)
    yield row("`context`", "context")
    yield row("`hook session-start`", "hook", "session-start")
    yield row(
        "`hook prompt`, naming nothing (0.1.5: `session-start`)", "hook", "prompt", peer=["hook", "session-start"]
    )
    yield row("`diff HEAD~1`", "diff", "HEAD~1", peer=None)
    if facts == 1000:
        yield row("`show`", "show", "{name}")
        yield row("`check`", "check", "({name}) --[calls]--> ({new})")
        yield row("`log`", "log", peer=None)
        yield row("`why`", "why", "{name}", peer=None)
        yield row("`sql`", "sql", "FROM health", peer=None)
    yield row("`query`, straight after a write", *question, peer=None, before=partial(run, ours, link))
    if has_peer:

        def asked():
            return question[1].format(name=next(names))

        with mcp_query(stores.GROWMOS, ours, asked) as mine, mcp_query(stores.peer(), theirs, asked) as other:
            yield "warm MCP `query`", *side_by_side(9, mine, other), None


if __name__ == "__main__":
    print("| Facts | Work | Seconds | MB | 0.1.5 | Faster by | Floors |\n|---|---|---|---|---|---|---|")
    for size in sys.argv[1:] or SIZES:
        with tempfile.TemporaryDirectory() as scratch:
            for label, cost, peer, floor in measure(size, Path(scratch)):
                cells = [
                    *("10,000 files" if size == "files" else f"{int(size):,}", label, f"{cost.seconds:.3f}"),
                    f"{cost.megabytes:.0f}" if "replay" in label else "",
                    *((f"{peer.seconds:.3f}", f"{peer.seconds / cost.seconds:.2f}×") if peer else ("", "")),
                    f"{cost.seconds / floor.seconds:.1f}" if floor else "",
                ]
                print(f"| {' | '.join(cells)} |", flush=True)
