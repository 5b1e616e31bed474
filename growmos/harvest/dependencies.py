"""Reads facts from manifests: what each project depends on and runs."""

from collections.abc import Iterable, Sequence

from growmos.harvest.facts import Fact, Thing, line_at, quotable
from growmos.languages.manifests import NAMES, Manifest, package_key
from growmos.languages.manifests.manifest import Dependency, Service

_PREDICATES = {"runtime": "depends on", "optional": "optionally depends on", "development": "is developed with"}
# The name of an unnamed project at the root. The folder's name would differ from clone to clone.
REPOSITORY = "this repository"


def project(manifest: Manifest) -> Thing:
    """Return the entity for a manifest's project."""
    name = manifest.name.strip() or manifest.folder or REPOSITORY
    return Thing(name, "COMPONENT", quotable(manifest.description))


def by_folder(manifests: Iterable[Manifest]) -> dict[str, Manifest]:
    """Return the main manifest of each project's folder. The kinds in `NAMES` are preferred."""
    projects = [manifest for manifest in manifests if manifest.serves is None]
    projects.sort(key=lambda manifest: manifest.kind not in NAMES)
    return {manifest.folder: manifest for manifest in reversed(projects)}


def with_names(manifests: Sequence[Manifest]) -> list[Manifest]:
    """Give each unnamed manifest the name of another in its folder and ecosystem.

    A compose file takes a name from any ecosystem, and prefers that of the folder's main manifest.
    """
    names = {}
    for manifest in reversed(manifests):
        if manifest.name:
            names[manifest.folder, manifest.ecosystem] = manifest.name
    compose_names = {folder: name for (folder, _), name in names.items()}
    for folder, manifest in by_folder(manifests).items():
        if manifest.name:
            compose_names[folder] = manifest.name
    for folder, name in compose_names.items():
        names[folder, "compose"] = name
    named = []
    for manifest in manifests:
        name = manifest.name or names.get((manifest.folder, manifest.ecosystem), "")
        named.append(manifest._replace(name=name))
    return named


def local_packages(manifests: Iterable[Manifest]) -> dict[tuple[str, str], str]:
    """Return the names of the repository's own projects, by ecosystem and by the key that dependents use."""
    names = {}
    for manifest in manifests:
        if not manifest.name:
            continue
        names[manifest.ecosystem, package_key(manifest.name)] = manifest.name
        if manifest.coordinate:
            names[manifest.ecosystem, package_key(manifest.coordinate)] = manifest.name
    return names


def manifest_facts(manifest: Manifest, text: str, local: dict[tuple[str, str], str]) -> tuple[list[Fact], list[str]]:
    """Return a manifest's facts, and the names that were left out because no line could be cited for them."""
    facts = []
    uncited = []

    def add(subject: Thing, predicate: str, target: Thing, place: Dependency | Service) -> None:
        if place.start < 0:
            uncited.append(target.name)
        else:
            quote = quotable(text[place.start : place.end])
            facts.append(Fact(subject, predicate, target, quote, line_at(text, place.start)))

    this = project(manifest)
    for dependency in manifest.dependencies:
        if dependency.use == "shared":
            continue
        local_name = local.get((manifest.ecosystem, package_key(dependency.name)))
        needed = Thing(local_name, "COMPONENT") if local_name else Thing(dependency.name, "DEPENDENCY")
        add(this, _PREDICATES[dependency.use], needed, dependency)
    for service in manifest.services:
        component = Thing(service.name, "COMPONENT")
        add(this, "runs", component, service)
        # One name must not stand for two entities.
        if service.image and service.image.name != service.name:
            add(component, "uses image", Thing(service.image.name, "DEPENDENCY"), service.image)
        for other in service.needs:
            add(component, "depends on", Thing(other.name, "COMPONENT"), other)
    return facts, uncited
