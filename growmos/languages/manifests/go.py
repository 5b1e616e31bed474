"""go.mod."""

import re
from collections.abc import Iterator

from growmos.languages.manifests.manifest import Dependency, Kind, Manifest, Source

_TOKEN = re.compile(r'//.*|"(?:\\.|[^"\\\n])*+"|`[^`\n]*`|[()]|(?:[^\s()/]|/(?!/))+')


def _directives(source: Source) -> Iterator[tuple[str, list[re.Match[str]], str]]:
    """Yield each directive's verb, arguments and comment. Any verb may open a block, with a directive on each line."""
    block = ""
    for line in re.finditer(r".+", source.text):
        tokens = list(_TOKEN.finditer(source.text, *line.span()))
        comment = ""
        if tokens and tokens[-1][0].startswith("//"):
            comment = tokens.pop()[0]
        words = [token[0] for token in tokens]
        if not words:
            continue
        if block and words[0] == ")":
            block = ""
        elif block:
            yield block, tokens, comment
        elif words[1:] == ["("]:
            block = words[0]
        elif words[1:] != ["(", ")"]:
            yield words[0], tokens[1:], comment
    if block:
        source.faults.append(f"a {block[:20]} block is not closed")


def _read(source: Source) -> Manifest:
    module = ""
    found = []
    for verb, arguments, comment in _directives(source):
        values = [argument[0].strip('"`') for argument in arguments]
        if verb == "module" and values:
            module = values[0]
        elif verb == "require" and len(values) != 2:
            source.faults.append("a requirement should be a module and its version")
        elif verb == "require" and not re.match(r"//\s*indirect(?:;|\s*$)", comment):
            found.append(Dependency(values[0], values[1], "runtime", arguments[0].start(), arguments[1].end()))
    return Manifest(source.path, module, "", found)


KINDS = [Kind("go.mod", "go", _read)]
