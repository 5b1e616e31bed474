"""`init`: makes a store, connects the agents, and says what to do next."""

from pathlib import Path

from growmos.base import git
from growmos.base.result import Result
from growmos.base.store import find_root
from growmos.base.text import counted
from growmos.documents import passed_over
from growmos.index.download import fetch_chosen
from growmos.mining.operation import sources_seen
from growmos.pipeline import sources
from growmos.setup import clients
from growmos.setup.git_diff import set_up_git_diff
from growmos.setup.operation import Integration, integrate
from growmos.setup.settings import create_store


class Initialised(Result):
    """What `init` did. `event` is None if the store was there already."""

    root: str
    preset: str
    event: str | None
    pending: int | None
    notes: list[str]
    next_step: str
    integration: Integration | None

    def render(self) -> str:
        state = "ready" if self.event else "was there already"
        lines = [f"✓ .growmos/ {state} in {self.root} (preset: {self.preset})", *self.notes]
        if self.integration:
            lines.append(self.integration.render())
        lines.append(f"Next: {self.next_step}")
        return "\n".join(lines)


def initialise(
    start: Path,
    preset: str = "software",
    *,
    agent: str = "auto",
    force: bool = False,
    scan: bool = True,
    exactly_here: bool = False,
) -> Initialised:
    """Make or complete the store of the repository around `start`, or with `exactly_here`, in `start` itself."""
    start.mkdir(parents=True, exist_ok=True)
    git.require_version(start)
    top = git.line(start, "rev-parse", "--show-toplevel")
    root = start
    if not exactly_here:
        root = find_root(start.resolve()) or Path(top or start)
    store, event = create_store(root, preset, force=force)
    set_up_git_diff(store)
    notes = []
    if not top:
        notes.append("! this is no git repository: run `git init` to share and diff the graph")
    agents = {"auto": clients.detect(store.root), "all": list(clients.CLIENTS), "none": []}.get(agent, [agent])
    integration = integrate(store, agents) if agents else None
    fetch_chosen(store)
    pending = None
    if scan:
        found = sources.scan(store)
        pending = len(found.new) + len(found.changed)
        notes.append(f"✓ {counted(pending, 'document')} to extract")
        notes += passed_over.notes(store)
    seen = sources_seen(store)
    if seen:
        notes.append(f"✓ sources of lessons: {', '.join(seen)}")
    if agent == "auto" and not agents:
        notes.append(f"! found no coding agent's files: run `growmos integrate {'|'.join(clients.CLIENTS)}`")
    next_step = "`growmos next` prints a task for your agent; repeat until it says up to date"
    if pending == 0:
        next_step = '`growmos link A "depends on" B` records a fact, and `growmos add FILE` adds a document'
    next_step = (
        '`growmos ask "QUESTION"` answers from the files as they are.\n'
        "Then: `growmos mine SOURCE` gathers the rules that people have already stated.\n"
        f"Then: `growmos harvest` records what the repository states, with no model.\nThen: {next_step}"
    )
    return Initialised(str(store.root), store.config().preset, event, pending, notes, next_step, integration)
