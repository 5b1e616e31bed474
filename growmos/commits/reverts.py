"""Reads from commit messages which changes were taken back, and why."""

import re
from collections.abc import Container

import msgspec

from growmos.base.text import squeezed
from growmos.commits.history import History
from growmos.commits.log import Commit

_AGAIN = r"re-?appl(?:y|ies|ied)|re-?land(?:s|ed)?"
_VERB = rf"(?:revert(?:s|ed|ing)?|(?P<again>{_AGAIN}))"
# The verb may follow a tag or an area, as in "[2.x] Revert" and "fix(ui): revert". "revert: revert x" is one revert.
_TAG = r"(?:revert: (?=revert ))?(?:\[[^\]]*\] *|[^\s:]+: +)??"
_SUBJECT = re.compile(rf"{_TAG}{_VERB}(?:\([^)]*\))?!?(?:[: ]+|$)(?P<rest>.*)", re.I)
_QUOTED = re.compile(r'"(.+)"(.*)')
_ID = r"[0-9a-f]{7,64}\b"
_PULL = r"(?:[\w.-]+/[\w.-]+)?[#!](?P<pull>\d+)"
_REFERENCE = re.compile(
    rf"(?:^[ *-]*|\bthis ){_VERB}:? +(?:commit +|merge request +)?(?:(?P<id>{_ID})(?: #\d+)?|{_PULL})"
    rf"(?:, reversing\s+changes made to {_ID})?[.,:]?",
    re.I | re.M,
)
_PULL_SUFFIX = re.compile(r"(?: \(#\d+\))+$")
_BOILERPLATE = re.compile(
    r"""^[ *-]*(?:
        (?:revert|reapply)\ ".* | \w+(?:-\w+)*-(?:by|id|on|to):.* | \(cherry\ picked\ from\ .* | -{3,}
        | (?:clos(?:es?|ed)|fix(?:e[sd])?|resolves?|refs?|bug|see(?:\ merge\ request)?|follow-up\ to):?
          (?:\ +(?:[^\s\#!]*[\#!]\d+|https?:\S+|[0-9a-f]{7,64}|[a-z]+-\d+)[,.]?)+
        | \#?\ ?conflicts:(?:\n\#?[ \t]+\S+)*
    )\ *$""",
    re.I | re.M | re.X,
)


class Revert(msgspec.Struct):
    commit: str
    date: str
    subject: str
    # None where the message names no commit that is here.
    reverted_commit: str | None
    # Empty where the message only describes what it takes back.
    reverted_subject: str
    # Empty where the message gives none.
    reason: str


class _Effect(msgspec.Struct):
    """What a commit does to a change: makes it, or takes it back."""

    subject: str
    id: str | None = None
    undoes: bool = False

    def flipped(self, again: bool) -> "_Effect":
        return _Effect(self.subject, self.id, not (again or self.undoes))


def standing_reverts(history: History, commits: list[Commit], elsewhere: Container[str]) -> list[Revert]:
    """The reverts among a path's commits that no later one undid. Both are newest first.

    `elsewhere` has the ids of commits that are known to have left the path alone.
    """
    wanted = sorted({found["id"] for commit in commits for found in _references(commit) if found["id"]})
    past = _Past(history.named(wanted), elsewhere)
    standing: dict[str, Revert] = {}
    for commit in reversed(commits):
        for effect in past.add(commit):
            standing.pop(_title(effect.subject), None)
            if not effect.undoes:
                continue
            reverted, reason = effect.subject if effect.id or _quote(commit.subject) else "", _reason(commit)
            if reverted or reason:
                found = Revert(commit.id, commit.date, commit.subject, effect.id, reverted, reason)
                standing[_title(effect.subject)] = found
    return list(reversed(standing.values()))


class _Past:
    """The commits so far, by each way in which a later message may name them."""

    def __init__(self, named: list[Commit], elsewhere: Container[str]) -> None:
        self._named = {commit.id: commit for commit in named}
        self._elsewhere = elsewhere
        self._by_id: dict[str, list[_Effect]] = {}
        self._by_pull: dict[str, list[_Effect]] = {}
        self._by_title: dict[str, list[_Effect]] = {}

    def add(self, commit: Commit) -> list[_Effect]:
        effects = self._effects(commit)
        self._by_id[commit.id] = self._by_title[_title(commit.subject)] = effects
        if pull := re.search(r"\(#(\d+)\)$", commit.subject):
            self._by_pull[pull[1]] = effects
        return effects

    def _effects(self, commit: Commit) -> list[_Effect]:
        effects, others = [], []
        for found in _references(commit):
            named = next((each for each in self._named if found["id"] and each.startswith(found["id"])), "")
            targets = self._by_id.get(named) or self._by_pull.get(found["pull"], [])
            effects += [each.flipped(bool(found["again"])) for each in targets]
            others += [self._named[named]] if named and not targets else []
        # A squashed branch lists reverts of its own commits, which never landed. Only the subject can vouch for those.
        said = _SUBJECT.match(commit.subject)
        if effects or not said:
            return effects or [_Effect(commit.subject, commit.id)]
        if others:
            targets = [_as_said(each.subject, each.id) for each in others if each.id not in self._elsewhere]
        else:
            subject = _quote(commit.subject) or said["rest"]
            targets = self._titled(_title(subject)) or [_as_said(subject)]
        return [each.flipped(bool(said["again"])) for each in targets]

    def _titled(self, title: str) -> list[_Effect] | None:
        if title.endswith("…"):  # GitHub cuts a long subject short.
            title = next((each for each in reversed(self._by_title) if each.startswith(title[:-1])), title)
        return self._by_title.get(title) if title else None


def _references(commit: Commit) -> list[re.Match[str]]:
    return list(_REFERENCE.finditer(f"{commit.subject}\n{commit.body}"))


def _quote(subject: str) -> str:
    said = _SUBJECT.match(subject)
    quoted = _QUOTED.match(said["rest"]) if said else None
    return quoted[1] if quoted else ""


def _as_said(subject: str, commit: str | None = None) -> _Effect:
    """The effect of a commit of which only the subject is known."""
    undoes = False
    while (said := _SUBJECT.match(subject)) and (inner := _quote(subject)):
        subject, commit, undoes = inner, None, undoes != (not said["again"])
    return _Effect(subject, commit, undoes)


def _title(subject: str) -> str:
    return _PULL_SUFFIX.sub("", subject).strip(' ."').casefold()


def _reason(commit: Commit) -> str:
    """The body's own words, or else the subject's."""
    # The body may open with the rest of a subject that was too long.
    body = re.sub(r"\A(?:….*|\(#\d+\))", "", commit.body.replace("\r", ""))
    reason = squeezed(_BOILERPLATE.sub("", _REFERENCE.sub("", body)))
    if not re.fullmatch(r"\W*|\w+:", reason):
        return reason
    subject = _PULL_SUFFIX.sub("", commit.subject)
    said = _SUBJECT.match(subject)
    if said and (quoted := _QUOTED.match(said["rest"])):
        return quoted[2].strip(" ,:;.-")
    # "Revert change" and "Revert 1a2b3c4" tell nothing.
    return subject if len((said["rest"] if said else subject).split()) > 1 else ""
