"""Times whole processes beside growmos 0.1.5 and the floor. docs/performance.md has the method.

Usage: python -m benchmarks.speed [SIZE...], where a size is a number of facts, or "files".
"""

import itertools
import json
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks import stores
from benchmarks.timing import FLOOR, mcp_calls, once, side_by_side

SIZES = ["1000", "10000", "100000", "1000000", "files"]
# One command of 0.1.5 would take most of a minute beyond this.
PEERS_LARGEST = 100_000
SAME = object()
FRESH = itertools.count()


def hook_input():
    """From a new session each time, so that no lesson is left out for having been shown."""
    said = {"session_id": str(next(FRESH)), "prompt": "tidy up the build script", "tool_input": {"file_path": "app.py"}}
    return json.dumps(said).encode()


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
        return once([command, *filled], root, hook_input() * (arguments[0] == "hook"))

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
    forget_status = partial((ours / ".growmos/cache/results/status.json").unlink, missing_ok=True)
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
    run(ours, ["record", "app", "Close the pool before a fork", "--type", "pitfall", "--files", "app.py"])
    run(ours, ["hook", "read"])
    yield row("`hook read`, with a lesson", "hook", "read", peer=None)
    if has_peer:

        def asked():
            return {"question": question[1].format(name=next(names))}

        def server(command, root):
            return mcp_calls(command, root, "growmos_query", asked, "-->")

        with server(stores.GROWMOS, ours) as mine, server(stores.peer(), theirs) as other:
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
