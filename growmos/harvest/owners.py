"""Who owns what, by CODEOWNERS. Owners given as email addresses stay out of the log."""

import re
from collections.abc import Callable, Iterator

from growmos.base.text import counted
from growmos.formats.codeowners import HANDLE, read_rules
from growmos.harvest.facts import Fact, Thing, has_address, quotable


def owner_facts(text: str, projects: dict[str, Thing], warn: Callable[[str], None]) -> Iterator[Fact]:
    """Yield the `owns` facts. `projects` gives the entity for the root and for each folder with a manifest."""
    # A later rule for the same pattern wins.
    rules = {(rule.section, rule.pattern): rule for rule in read_rules(text)}
    addresses = 0
    for rule in rules.values():
        pattern = rule.pattern
        number = rule.line
        if pattern.startswith("!"):  # GitLab excludes the path, and GitHub skips the line.
            continue
        if re.search(r"\\\w", pattern):  # A backslash only escapes, so a forge gives this rule no files.
            warn(f"left out line {number}: write its path with forward slashes")
            continue
        path = re.sub(r"(?:(?:^|/)\*{1,2})+$", "", pattern.replace("\\", "")).strip("/")
        owned = projects.get(path) or Thing(path, "ARTIFACT" if re.search(r"\*|\w\.\w+$", path) else "COMPONENT")
        for owner in rule.owners or rule.section.owners:
            if has_address(owner):
                addresses += 1
            elif not HANDLE.fullmatch(owner):
                warn(f"left out an owner on line {number}: write each as @name or @org/team, with spaces between")
            else:
                quote = quotable(rule.text)
                if owner in rule.text and owner not in quote:
                    quote = owner
                owner_type = "ORGANIZATION" if "/" in owner else "PERSON"
                yield Fact(Thing(owner, owner_type), "owns", owned, quote, number)
    if addresses:
        warn(f"left out {counted(addresses, 'owner')} given by email address")
