"""Finds the changes to a path that were taken back, and the reasons that were given."""

import re
from collections.abc import Container, Mapping, Sequence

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
    """A commit that took a change back."""

    commit: str
    date: str
    subject: str
    # None where neither the message nor the lines point to a commit that is here.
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

    def reverted(self, is_reapplied: bool = False) -> "_Effect":
        """The effect of a later commit that reverts this one, or that says that it applies the change again."""
        return _Effect(self.subject, self.id, undoes=not (is_reapplied or self.undoes))


def standing_reverts(
    history: History, commits: Sequence[Commit], elsewhere: Container[str], undone: Mapping[str, Sequence[str]]
) -> list[Revert]:
    """The reverts among a path's commits that no later one undid. Both are newest first.

    `elsewhere` has the ids of commits that are known to have left the path alone. `undone` has, for a commit, those
    whose lines it takes back.
    """
    named_ids = {reference["id"] for commit in commits for reference in _references(commit)}
    past = _Past(history.named(sorted(named_ids - {None})), elsewhere, undone)
    standing: dict[str, Revert] = {}
    for commit in reversed(commits):
        for effect in past.add(commit):
            title = _title(effect.subject)
            standing.pop(title, None)
            if not effect.undoes:
                continue
            reverted = effect.subject if effect.id or _quoted_subject(commit.subject) else ""
            reason = reason_of(commit)
            if reverted or reason:
                standing[title] = Revert(commit.id, commit.date, commit.subject, effect.id, reverted, reason)
    return list(reversed(standing.values()))


class _Past:
    """The commits so far, by each way in which a later message may name them."""

    def __init__(self, named: list[Commit], elsewhere: Container[str], undone: Mapping[str, Sequence[str]]) -> None:
        self._named = named
        self._elsewhere = elsewhere
        self._undone = undone
        self._by_id: dict[str, list[_Effect]] = {}
        self._by_pull: dict[str, list[_Effect]] = {}
        self._by_title: dict[str, list[_Effect]] = {}

    def add(self, commit: Commit) -> list[_Effect]:
        """Take in the next commit, and return its effects."""
        effects = self._effects(commit)
        self._by_id[commit.id] = effects
        self._by_title[_title(commit.subject)] = effects
        pull = re.search(r"\(#(\d+)\)$", commit.subject)
        if pull:
            self._by_pull[pull[1]] = effects
        return effects

    def _effects(self, commit: Commit) -> list[_Effect]:
        """Go by the commits that the message names, then by the commit's lines, then by its subject."""
        effects, unseen = self._referenced(commit)
        if effects:
            return effects
        shown = [effect for each in self._undone.get(commit.id, ()) for effect in self._by_id.get(each, ())]
        said = _SUBJECT.match(commit.subject)
        # A squashed branch lists reverts of its own commits, which never landed. Only the subject can vouch for those.
        if not said:
            return [each.reverted() for each in shown] or [_Effect(commit.subject, commit.id)]
        if shown:
            targets = shown
        elif unseen:
            targets = [_effect_of_subject(each.subject, each.id) for each in unseen if each.id not in self._elsewhere]
        else:
            subject = _quoted_subject(commit.subject) or said["rest"]
            targets = self._with_title(_title(subject)) or [_effect_of_subject(subject)]
        return [each.reverted(bool(said["again"])) for each in targets]

    def _referenced(self, commit: Commit) -> tuple[list[_Effect], list[Commit]]:
        """The effects on the path's commits that a message names, and the other commits that it names."""
        effects, unseen = [], []
        for reference in _references(commit):
            named = self._with_short_id(reference["id"])
            targets = self._by_id.get(named.id) if named else None
            targets = targets or self._by_pull.get(reference["pull"], [])
            effects += [each.reverted(bool(reference["again"])) for each in targets]
            if named and not targets:
                unseen.append(named)
        return effects, unseen

    def _with_short_id(self, short_id: str | None) -> Commit | None:
        for commit in self._named:
            if short_id and commit.id.startswith(short_id):
                return commit
        return None

    def _with_title(self, title: str) -> list[_Effect]:
        if title.endswith("…"):  # GitHub cuts a long subject short.
            for whole in reversed(self._by_title):
                if whole.startswith(title[:-1]):
                    return self._by_title[whole]
        return self._by_title.get(title, []) if title else []


def _references(commit: Commit) -> list[re.Match[str]]:
    return list(_REFERENCE.finditer(f"{commit.subject}\n{commit.body}"))


def _quotation(subject: str) -> re.Match[str] | None:
    """Split `Revert "X" Y` into X and Y."""
    said = _SUBJECT.match(subject)
    return _QUOTED.match(said["rest"]) if said else None


def _quoted_subject(subject: str) -> str:
    quotation = _quotation(subject)
    return quotation[1] if quotation else ""


def _effect_of_subject(subject: str, commit: str | None = None) -> _Effect:
    """The effect of a commit of which only the subject is known. It may be a revert of a revert."""
    said, inner = _SUBJECT.match(subject), _quoted_subject(subject)
    undoes = False
    while said and inner:
        if not said["again"]:
            undoes = not undoes
        subject, commit = inner, None
        said, inner = _SUBJECT.match(subject), _quoted_subject(subject)
    return _Effect(subject, commit, undoes)


def _title(subject: str) -> str:
    """The subject as it is compared with another."""
    return _PULL_SUFFIX.sub("", subject).strip(' ."').casefold()


def reason_of(commit: Commit) -> str:
    """Why a commit was made: the body's own words, or else the subject's. Empty where neither tells."""
    # The body may open with the rest of a subject that was too long.
    body = re.sub(r"\A(?:….*|\(#\d+\))", "", commit.body.replace("\r", ""))
    reason = squeezed(_BOILERPLATE.sub("", _REFERENCE.sub("", body)))
    if not re.fullmatch(r"\W*|\w+:", reason):
        return reason
    subject = _PULL_SUFFIX.sub("", commit.subject)
    quotation = _quotation(subject)
    if quotation:
        return quotation[2].strip(" ,:;.-")
    said = _SUBJECT.match(subject)
    words = said["rest"] if said else subject
    # "Revert change" and "Revert 1a2b3c4" tell nothing.
    return subject if len(words.split()) > 1 else ""
