"""Cargo.toml."""

from growmos.languages.manifests.manifest import Dependency, Kind, Manifest, Source, string

_USES = {"dependencies": "runtime", "dev-dependencies": "development", "build-dependencies": "development"}


def _read(source: Source) -> Manifest:
    data = source.toml()
    found: list[Dependency] = []
    for holder in (data, source.table(data, "workspace"), *source.table(data, "target").values()):
        for key, use in _USES.items():
            found += source.keyed(key, source.table(holder, key), use)
    package = source.table(data, "package")
    return Manifest(source.path, source.string(package, "name"), string(package.get("description")), found)


KINDS = [Kind("Cargo.toml", "cargo", _read)]
