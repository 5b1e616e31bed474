"""Gemfile and gemspec."""

import re

from growmos.languages.manifests.manifest import Dependency, Kind, Manifest, Source

_COMMENTS = r"#.*|(?m:^=begin(?s:.*?)^=end)"
_STRING = r"""(?:["']|%q[<({])([\w.-]+)["'>)}](?:\.freeze)?"""
_VERSIONS = r"""((?:,\s*\[?["'][<>=~!\s]*\d[\w.]*["']\]?)*)"""
_GEM = re.compile(rf"\bgem[ (]\s*{_STRING}{_VERSIONS}")
_ADDED = re.compile(rf"\badd_(?:runtime_|(development)_)?dependency[ (]\s*{_STRING}{_VERSIONS}")
_OPENING = re.compile(r"^(?:if|unless|case|begin|while|def)\b|=\s*(?:if|case|begin)\b|\bdo(?:\s*\|[^|]*\|)?$")


def _range(versions: str) -> str:
    return ",".join(re.findall(r"""["']([^"']+)["']""", versions))


def _use_of_groups(groups: str) -> str:
    if re.search(r"\b(?:default|production)\b", groups):
        return "runtime"
    return "development" if re.search(r"dev|test|lint|doc|bench|rubocop|\bci\b", groups) else "optional"


def _gemfile(source: Source) -> Manifest:
    text = source.without(_COMMENTS)
    # Beside a gemspec, which has what the gem needs to run, a Gemfile only sets up the work on it.
    is_library = bool(re.search(r"^[ \t]*gemspec\b", text, re.M))
    uses = ["runtime"]  # For each open block.
    found = []
    for line in re.finditer(r"\S(?:,[ \t]*\n|.)*", text):
        words = line[0].rstrip()
        gem = _GEM.search(text, *line.span())
        if gem:
            groups = re.search(r"\bgroups?(?::|\s*=>)\s*(%[iw]\S[^\])]*|\[[^\]]*|[^,]*)", words)
            if is_library:
                use = "development"
            elif groups:
                use = _use_of_groups(groups[1])
            else:
                use = uses[-1]
            found.append(Dependency(gem[1], _range(gem[2]), use, *gem.span()))
        if _OPENING.search(words) and not re.search(r"\bend$", words):
            uses.append(_use_of_groups(words) if re.match(r"group\b", words) else uses[-1])
        elif re.match(r"end\b", words) and len(uses) > 1:
            uses.pop()
    return Manifest(source.path, "", "", found, serves=source.folder)


def _gemspec(source: Source) -> Manifest:
    text = source.without(_COMMENTS)
    if "Specification" not in text:
        source.faults.append("it has no Gem::Specification")
    name = re.search(rf"(?:\.name\s*=|Specification\.new[ (])\s*{_STRING}", text)
    summary = re.search(r"""\.summary\s*=\s*(["'])((?:(?!\1|#\{).)*)\1""", text)
    found = [Dependency(each[2], _range(each[3]), each[1] or "runtime", *each.span()) for each in _ADDED.finditer(text)]
    return Manifest(
        source.path, name[1] if name else source.file.rpartition(".")[0], summary[2] if summary else "", found
    )


KINDS = [
    Kind("Gemfile", "ruby", _gemfile, r"Gemfile|gems\.rb"),
    Kind("gemspec", "ruby", _gemspec, r"[^/]*\.gemspec"),
]
