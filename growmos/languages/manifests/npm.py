"""package.json."""

import re

from growmos.languages.manifests.manifest import Dependency, Kind, Manifest, Source, string, table

_PROGRAM = re.compile(r"(?:^|[&|;])\s*(?:\w+=\S*\s+)*([\w-]+)")
_ALIAS = re.compile(r"npm:(@?[^@]+)@?(.*)")
_USES = {
    "dependencies": "runtime",
    "peerDependencies": "runtime",
    "optionalDependencies": "optional",
    "devDependencies": "development",
}


def _dependencies(source: Source, data: dict[str, object]) -> list[Dependency]:
    found = []
    for key, use in _USES.items():
        for dependency in source.members(data, {key: use}):
            name = dependency.name
            if key == "dependencies" and name in table(data, "optionalDependencies"):  # npm lets that entry win.
                continue
            if key == "peerDependencies" and table(data, "peerDependenciesMeta", name).get("optional"):
                dependency = dependency._replace(use="optional")
            aliased = _ALIAS.fullmatch(dependency.versions)
            if aliased:
                dependency = dependency._replace(name=aliased[1], versions=aliased[2], alias=name)
            found.append(dependency)
    return found


def _read(source: Source) -> Manifest:
    data = source.json()
    name = source.string(data, "name")
    scripts = table(data, "scripts")
    programs = set(table(data, "bin"))
    if string(data.get("bin")):  # A single program is named after the package.
        programs.add(name.rpartition("/")[2])
    for script in scripts.values():
        programs.update(_PROGRAM.findall(string(script)))
    found = _dependencies(source, data)
    return Manifest(source.path, name, string(data.get("description")), found, frozenset(scripts), frozenset(programs))


KINDS = [Kind("package.json", "npm", _read)]
