"""The services of a compose file."""

import re

from growmos.base import inputs
from growmos.languages.manifests.manifest import Dependency, Kind, Manifest, Service, Source, span, string

# Compose's own tags, which say how files are merged.
_TAGS = re.compile(r"(?<=\s)!(?:reset|override)\b")


def _service(source: Source, text: str, name: str, spec: dict[str, object], opening: int, indent: str) -> Service:
    start, end = span(text, opening, rf"""^{indent}(["']?{re.escape(name)}["']?:)""")
    written = string(spec.get("image"))
    image = None
    # Without its tag or digest, and with the defaults of its variables.
    named = re.sub(r"(?:@.*|:[^/]*)$", "", re.sub(r"\$\{\w+:?-([^}]*)\}", r"\1", written))
    if named and "$" not in named:
        image = Dependency(named, "", "runtime", *span(text, start, rf"""(image:\s*["']?{re.escape(written)})"""))
    depends_on = spec.get("depends_on")
    if not isinstance(depends_on, dict):
        depends_on = source.items(spec, "depends_on")
    needs = []
    for other in map(str, depends_on):
        after = span(text, start, "(depends_on)")[1]
        needs.append(Dependency(other, "", "runtime", *span(text, after, rf"(?<![\w-])({re.escape(other)})(?![\w-])")))
    return Service(name, start, end, image, needs)


def _read(source: Source) -> Manifest:
    data = inputs.parse_yaml(_TAGS.sub("", source.text), source.path)
    text = source.without("#.*")
    opening = re.search(r"^services:.*\n(?:[ \t]*\n)*([ \t]*)", text, re.M)
    at, indent = (opening.start(), opening[1]) if opening else (0, "")
    listed = source.table(data or {}, "services")
    services = [
        _service(source, text, str(name), source.table(spec or {}), at, indent) for name, spec in listed.items()
    ]
    served = re.sub(r"(?:^|/)(?:docker|\.devcontainer)$", "", source.folder)
    return Manifest(source.path, "", "", [], services=tuple(services), serves=served)


KINDS = [Kind("compose.yaml", "compose", _read, r"(?:docker-compose(?:[.-][\w.-]+)?|compose(?:\.[\w.-]+)?)\.ya?ml")]
