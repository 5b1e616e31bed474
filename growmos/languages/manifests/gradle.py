"""Gradle's build scripts, in Groovy and Kotlin, with their settings and version catalog."""

import posixpath
import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from growmos.languages.manifests.manifest import (
    SLASH_COMMENTS,
    Dependency,
    Kind,
    Manifest,
    Source,
    plain_version,
    string,
    table,
)

_DECLARED = re.compile(
    r"""\b(?P<configuration>(?:[a-z]\w*?(?=[A-Z]))?(?i:implementation|api|compile(?:only)?|runtime(?:only)?
        |annotationprocessor|kapt|ksp|classpath))
    ["']?[ \t(]\s*(?:(?:enforcedPlatform|platform|testFixtures)\(\s*)?
    (?:["'](?P<module>[\w.-]+:[\w.-]+)(?::(?P<version>[^"'\n]*))?["']
      |group\s*[:=]\s*["'](?P<group>[\w.-]+)["'],\s*name\s*[:=]\s*["'](?P<name>[\w.-]+)["']
      |project\(\s*(?:path\s*[:=]\s*)?["']:?(?P<project>[\w.:-]+)["']
      |projects\.(?P<accessor>[\w.]+)
      |kotlin\("(?P<kotlin>[\w-]+)"
      |libs\.(?P<alias>[\w.]+))\)*""",
    re.X,
)
_FOR_DEVELOPMENT = re.compile(r"test|debug|jmh|bench|processor|kapt|ksp|classpath", re.I)
_BRACES = re.compile(r"""(?P<tests>\b\w*[tT]est\b(?:"\)|\.dependencies| by \w+)?[ \t]*)?\{|\}""")


def _nearest(source: Source, *names: str) -> Source | None:
    """Return the nearest file with one of these names, in the script's folder or above."""
    for folder in PurePosixPath(source.path).parents:
        for name in names:
            text = source.others(str(folder / name))
            if text is not None:
                return Source(str(folder / name), text, source.others)
    return None


def _accessor(alias: str) -> str:
    return re.sub(r"[-_]", ".", alias)


def _catalog(source: Source | None) -> dict[str, list[tuple[str, str]]]:
    """The modules and versions that each `libs.…` stands for."""
    if source is None:
        return {}
    data = source.toml()
    found = {}
    for alias, entry in table(data, "libraries").items():
        spec = table(entry)
        module = string(entry) or string(spec.get("module")) or f"{spec.get('group')}:{spec.get('name')}"
        version = spec.get("version")
        version = table(data, "versions").get(string(table(version).get("ref")), version)
        parts = module.split(":")
        found[_accessor(alias)] = [(":".join(parts[:2]), string(version) or "".join(parts[2:3]))]
    for bundle, aliases in table(data, "bundles").items():
        modules = []
        if isinstance(aliases, list):
            for alias in aliases:
                modules += found.get(_accessor(string(alias)), [])
        found[f"bundles.{_accessor(bundle)}"] = modules
    return found


def _project_name(source: Source) -> str:
    """Return the root project's name or the subproject's path, as the settings give it, or else the folder's name."""
    settings = _nearest(source, "settings.gradle.kts", "settings.gradle")
    if settings is None:
        return posixpath.basename(source.folder)
    text = settings.without(SLASH_COMMENTS)
    if settings.folder == source.folder:
        named = re.search(r"""rootProject\.name\s*=\s*["']([^"'$\n]+)["']""", text)
        return named[1] if named else ""
    path = source.folder.removeprefix(settings.folder).strip("/").replace("/", ":")
    if re.search(rf"""["']:?{re.escape(path)}["']""", text):
        return path
    return posixpath.basename(source.folder)


def _declarations(text: str) -> Iterator[tuple[re.Match[str], bool]]:
    """Yield each dependency's match, and whether it is inside the block of a test source set."""
    in_tests = [False]  # For each open brace.
    position = 0
    for declared in _DECLARED.finditer(text):
        for brace in _BRACES.finditer(text, position, declared.start()):
            if brace[0] != "}":
                in_tests.append(in_tests[-1] or bool(brace["tests"]))
            elif len(in_tests) > 1:
                in_tests.pop()
        position = declared.end()
        yield declared, in_tests[-1]


def _read(source: Source) -> Manifest:
    text = source.without(SLASH_COMMENTS)
    catalog = _catalog(_nearest(source, "gradle/libs.versions.toml")) if "libs." in text else {}
    found = []
    for each, in_tests in _declarations(text):
        if each["alias"]:
            modules = catalog.get(each["alias"].removesuffix(".get"), [])
        elif each["accessor"]:
            modules = [(re.sub(r"(?=[A-Z])", "-", each["accessor"]).lower().replace(".", ":"), "")]
        elif each["kotlin"]:
            modules = [(f"org.jetbrains.kotlin:kotlin-{each['kotlin']}", "")]
        else:
            modules = [(each["module"] or each["project"] or f"{each['group']}:{each['name']}", each["version"] or "")]
        use = "development" if in_tests or _FOR_DEVELOPMENT.search(each["configuration"]) else "runtime"
        found += [Dependency(name, plain_version(version), use, *each.span()) for name, version in modules]
    return Manifest(source.path, _project_name(source), "", found)


KINDS = [Kind("build.gradle", "jvm", _read, r"build\.gradle(?:\.kts)?")]
