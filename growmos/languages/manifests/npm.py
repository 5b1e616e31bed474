"""package.json."""

import re

from growmos.languages.manifests.manifest import Kind, Manifest, Source, string, table

_PROGRAM = re.compile(r"(?:^|[&|;])\s*(?:\w+=\S*\s+)*([\w-]+)")
_USES = {
    "dependencies": "runtime",
    "peerDependencies": "runtime",
    "optionalDependencies": "optional",
    "devDependencies": "development",
}


def _read(source: Source) -> Manifest:
    data = source.json()
    name = source.string(data, "name")
    scripts = table(data, "scripts")
    programs = set(table(data, "bin"))
    if string(data.get("bin")):  # A single program is named after the package.
        programs.add(name.rpartition("/")[2])
    for script in scripts.values():
        programs.update(_PROGRAM.findall(string(script)))
    found = list(source.members(data, _USES))
    return Manifest(source.path, name, string(data.get("description")), found, frozenset(scripts), frozenset(programs))


KINDS = [Kind("package.json", "npm", _read)]
