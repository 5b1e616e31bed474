"""The source `rules`: what the team has written in its agents' rule files."""

import re
from pathlib import Path

from growmos.base import inputs, limits
from growmos.base.errors import GrowmosError
from growmos.base.files import inside, repository_files
from growmos.base.gate import Gate
from growmos.base.paths import repository_path
from growmos.base.store import Store
from growmos.exchange.rules import Rule, read_rules
from growmos.formats import rule_files
from growmos.formats.rule_files import Place
from growmos.languages.roles import unwanted_by_name
from growmos.mining import wording
from growmos.mining.collection import Collection, shortened
from growmos.pipeline.shortlist import Remark

_HEADS_RULES = re.compile(
    r"rule|convention|guideline|style|standard|practice|principle|polic|requirement|constraint|invariant|gotcha"
    r"|pitfall|important|security|never|always|don't|do not|avoid|must",
    re.IGNORECASE,
)
_HEADS_A_TOUR = re.compile(
    r"overview|about|introduction|structure|layout|architecture|stack|director|key files|components|references",
    re.IGNORECASE,
)
# A sentence about the project or a part of it, or an entry of a list of files or links.
_DESCRIBES = re.compile(
    r"\W*(?:this|the|it|there|these)\b[^.:;]{0,60}?\b(?:is an?|is the|contains?|provides?|holds?|consists|lives?|has"
    r"|describes|implements)\b|[^.:;]{1,40}? is an? \w"
    r"|\W*`[^`]*[/.][^`]*`\W*[-–—:|]|\[[^\]]*\]\([^)]*\)\s*[-–—:]",
    re.IGNORECASE,
)


def files_with_rules(store: Store) -> list[str]:
    """The repository's rule files, without those of vendored code.

    AGENTS.md comes first, since most clients load it, and the first file that holds a rule is the one cited.
    """
    paths = sorted(filter(rule_files.place_of, repository_files(store.root)), key=lambda path: "AGENTS" not in path)
    return [path for path in paths if unwanted_by_name(path) != "vendored"]


def _is_description(rule: Rule) -> bool:
    if wording.signs(wording.prose_of(f"{rule.lead} {rule.text}")) >= 1 or _HEADS_RULES.search(rule.heading):
        return False
    return bool(_DESCRIBES.match(rule.text) or _HEADS_A_TOUR.search(rule.heading))


def _chosen_files(store: Store, given: Path | None) -> list[str]:
    if given is None:
        return files_with_rules(store)
    if inside(store.root, str(given.absolute())) is None:
        raise GrowmosError(f"{given} is outside the repository", "`growmos import notes` reads other folders")
    if given.resolve() == store.root:
        return files_with_rules(store)
    path = repository_path(store.root, str(given))
    if given.is_dir():
        return [each for each in files_with_rules(store) if each.startswith(f"{path}/")]
    return [path]


def _rules_in(store: Store, path: str) -> list[Rule]:
    Gate(store.root).require(path)
    real = inside(store.root, path)
    if real is None:
        raise GrowmosError(f"{path} is a link that leads out of the repository", "copy the file in")
    text = inputs.read_text(real, limits.DOCUMENT_BYTES, path)
    place = rule_files.place_of(path) or Place(rule_files.kind_by_front_matter(text) or "agents", "")
    return read_rules(text, place, path)


def collect(store: Store, given: Path | None) -> Collection:
    """The rules of every rule file, or of the file or folder that is given."""
    collection = Collection()
    for path in _chosen_files(store, given):
        try:
            rules = _rules_in(store, path)
        except GrowmosError as error:
            if given and given.is_file():
                raise
            store.warn(f"{path} is left out: {error.message} ({error.hint})")
            continue
        for rule in rules:
            if _is_description(rule):
                collection.left_out["descriptions"] += 1
                continue
            context = shortened(": ".join(filter(None, [rule.heading, rule.lead])), 200)
            collection.add(Remark("rules", f"{path}:{rule.line}", rule.text, path, context, rule.scope))
    return collection
