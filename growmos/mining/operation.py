"""`mine`: one pipeline for all sources. It collects, ranks and shortlists, and an agent or `ingest` judges."""

from pathlib import Path

import msgspec

from growmos.base import git
from growmos.base.errors import GrowmosError
from growmos.base.parameters import MINE_LIMIT
from growmos.base.result import Result
from growmos.base.store import Store, open_store
from growmos.base.text import count_tokens, counted, one_line, squeezed
from growmos.lessons.proposals import waiting_proposals
from growmos.mining import commits, conversations, github, reviews, rules
from growmos.mining.collection import Collection
from growmos.mining.ranking import ranked
from growmos.pipeline import shortlist
from growmos.pipeline.packets import Packet, instructions, packet
from growmos.pipeline.remarks import mining_tasks
from growmos.pipeline.shortlist import Group


class Candidate(msgspec.Struct):
    """A remark that may hold a lesson. `times` counts the pull requests or sessions in which it was said."""

    source: str
    ref: str
    text: str
    path: str | None
    scope: tuple[str, ...]
    times: int


class Candidates(Result):
    """The shortlist, best first. `more` counts those past the limit, and `left_out` the remarks that were dropped."""

    candidates: list[Candidate]
    more: int
    left_out: dict[str, int]

    def summary(self) -> str:
        text = f"{counted(len(self.candidates), 'remark')} shortlisted"
        if self.more:
            text += f", and {self.more:,} more wait for a later run or a higher --limit"
        if self.left_out:
            text += ". Left out: " + ", ".join(f"{count:,} {why}" for why, count in self.left_out.items())
        return f"{text}."

    def render(self) -> str:
        lines = []
        for each in self.candidates:
            notes = [each.ref, *each.scope]
            if each.times > 1:
                notes.append(f"said {each.times} times")
            lines.append(one_line(f"- {one_line(squeezed(each.text), 200)}  [{'; '.join(notes)}]"))
        return "\n".join([*lines, self.summary()])


def _collect(store: Store, source: str, path: Path | None, *, outsiders: bool) -> Collection:
    if source not in shortlist.SOURCES:
        raise GrowmosError(f"no source is called {source!r}", f"choose from {', '.join(shortlist.SOURCES)}")
    if path and not path.exists() and (source, str(path)) != ("reviews", "-"):
        raise GrowmosError(f"there is no {path}", "check the path")
    if source == "reviews":
        return reviews.collect(store, path, outsiders=outsiders)
    collectors = {"conversations": conversations.collect, "rules": rules.collect, "commits": commits.collect}
    return collectors[source](store, path)


def _shortlisted(
    store: Store, source: str, path: Path | None, limit: int, *, outsiders: bool
) -> tuple[list[Group], Candidates]:
    collection = _collect(store, source, path, outsiders=outsiders)
    groups = ranked(store, collection, shortlist.judged_keys(store))
    best = groups[: MINE_LIMIT.fit(limit, store.warn)]
    if source == "commits":
        commits.add_files(store, best)
    found = []
    for group in best:
        remark = group.shown[0]
        found.append(Candidate(source, remark.ref, remark.text, remark.path, remark.scope, group.occasions))
    return best, Candidates(found, len(groups) - len(best), dict(collection.left_out.most_common()))


def candidates(
    store: Store, source: str, path: Path | None = None, *, limit: int = MINE_LIMIT.default, outsiders: bool = False
) -> Candidates:
    """What `mine` would put in packets. Nothing is marked as read."""
    return _shortlisted(store, source, path, limit, outsiders=outsiders)[1]


def sources_seen(store: Store) -> list[str]:
    """A phrase for each source that seems to be there. No transcript is opened, and no host is asked."""
    seen = []
    project = github.project_of(store)
    if project and ("github" in project.host or github.token_variables(project.host)):
        seen.append(one_line(f"reviews ({project.owner}/{project.name})"))
    clients = conversations.client_folders()
    if clients:
        seen.append(f"conversations ({', '.join(clients)})")
    files = rules.files_with_rules(store)
    if files:
        seen.append(f"rules ({counted(len(files), 'file')})")
    if git.find_commit(store.root, "HEAD"):
        seen.append("commits")
    return seen


def _nothing_to_judge(store: Store) -> str:
    waiting = len(waiting_proposals(store))
    if waiting:
        return f"✓ all is read. A person decides on {counted(waiting, 'proposal')}: `growmos records decide`"
    seen = ", ".join(sources_seen(store)) or "none"
    return f"✓ nothing waits to be read. `growmos mine SOURCE` looks for more; the sources here: {seen}"


def next_mining_packet(store: Store, first: str | None = None) -> Packet:
    """The next packet, led by how much is ahead. Those of the source `first` come before the others."""
    store = open_store(store.root) if not store.has_log else store
    tasks = list(mining_tasks(store, sorted(shortlist.SOURCES, key=lambda source: source != first)))
    if not tasks:
        return Packet(None, _nothing_to_judge(store))
    tokens = sum(count_tokens(instructions(store, task)) + count_tokens(task.material) for task in tasks)
    made = packet(store, tasks[0])
    ahead = f"Ahead: {counted(len(tasks), 'packet')} with this one, about {tokens:,} tokens."
    made.text = f"{ahead} Your agent answers them, or `growmos ingest` does.\n\n{made.text}"
    made.meta |= {"packets_ahead": len(tasks), "tokens_ahead": tokens}
    return made


def mine(
    store: Store, source: str, path: Path | None = None, *, limit: int = MINE_LIMIT.default, outsiders: bool = False
) -> Packet:
    """Shortlist what a source holds that has not been read, and return the first packet."""
    store = open_store(store.root) if not store.has_log else store
    groups, found = _shortlisted(store, source, path, limit, outsiders=outsiders)
    if source == "commits":
        commits.add_diffs(store, groups)
    shortlist.save_shortlist(store, source, groups)
    made = next_mining_packet(store, source)
    made.text = f"{found.summary()}\n{made.text}"
    made.meta |= {"shortlisted": len(groups), "more": found.more, "left_out": found.left_out}
    return made
