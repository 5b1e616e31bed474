"""The input and output of every manifest reader, and helpers that they share."""

import posixpath
import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from packaging.utils import canonicalize_name

from growmos.base import inputs
from growmos.base.errors import GrowmosError

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

# The text of another file of the repository, if there is one.
Texts = Callable[[str], str | None]
_QUOTED = r""""(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'"""
SLASH_COMMENTS = r"//.*|/\*(?s:.*?)(?:\*/|\Z)"


class Dependency(NamedTuple):
    """A package that a manifest asks for."""

    name: str
    versions: str
    # "runtime", "optional" or "development". "shared" only sets a version for the members of a workspace.
    use: str
    # The offsets of its declaration. Both are -1 if it could not be found in the text.
    start: int
    end: int
    # The name that the project's code knows it by, where the manifest gives it another.
    alias: str = ""


class Service(NamedTuple):
    """A service of a compose file, with its image and the services that it depends on."""

    name: str
    start: int
    end: int
    image: Dependency | None
    needs: list[Dependency]


class Manifest(NamedTuple):
    """What one manifest declares."""

    path: str
    name: str
    description: str
    dependencies: list[Dependency]
    scripts: frozenset[str] = frozenset()
    # Those that the package provides, and those that its scripts start.
    programs: frozenset[str] = frozenset()
    services: tuple[Service, ...] = ()
    # The name by which others depend on it, if that differs, such as Maven's `group:artifact`.
    coordinate: str = ""
    # For a list such as a Gemfile, which makes no project itself: the folder of the project that it serves.
    serves: str | None = None
    kind: str = ""
    ecosystem: str = ""
    # Parts that have the wrong shape, and were not read.
    faults: tuple[str, ...] = ()

    @property
    def folder(self) -> str:
        return posixpath.dirname(self.path) if self.serves is None else self.serves


class Source:
    """A manifest's text, with ways to parse it. A value of the wrong type is added to `faults` and read as empty."""

    def __init__(self, path: str, text: str, others: Texts) -> None:
        self.path = path
        self.text = text
        self.others = others
        self.folder, self.file = posixpath.split(path)
        self.faults: list[str] = []

    def toml(self) -> dict[str, Any]:
        import tomli  # It reads TOML 1.1, as Cargo does. The standard library does so only from Python 3.15.

        try:
            return tomli.loads(self.text)
        except (ValueError, RecursionError) as error:
            raise GrowmosError(f"{self.path} is not valid TOML: {error}", "correct the file") from None

    def json(self) -> dict[str, Any]:
        return self.table(inputs.parse_json(self.text, self.path))

    def xml(self, root: str, text: str | None = None) -> "Element":
        """Parse the manifest as XML, or `text` in its place, with namespaces removed from its tags."""
        from xml.etree import ElementTree

        try:
            found = ElementTree.fromstring((text or self.text).lstrip())
        except (ElementTree.ParseError, ValueError) as error:
            raise GrowmosError(f"{self.path} is not valid XML: {error}", "correct the file") from None
        for element in found.iter():
            element.tag = element.tag.rpartition("}")[2]
        if found.tag != root:
            self.faults.append(f"its outer element should be <{root}>")
        return found

    def _shaped(self, data: object, keys: tuple[str, ...], shape: type, called: str) -> Any:
        """Return the value at `keys` if it is a `shape`, and else an empty one."""
        value = self.table(data, *keys[:-1]).get(keys[-1]) if keys else data
        if isinstance(value, shape):
            return value
        fault = f"{'.'.join(keys) or 'it'} should be {called}"
        if (value or not keys) and fault not in self.faults:
            self.faults.append(fault)
        return shape()

    def table(self, data: object, *keys: str) -> dict[str, Any]:
        found: dict[str, Any] = self._shaped(data, keys, dict, "a mapping of names to values")
        return found

    def items(self, data: object, *keys: str) -> list[Any]:
        return list(self._shaped(data, keys, list, "a list"))

    def string(self, data: object, *keys: str) -> str:
        return string(self._shaped(data, keys, str, "a string"))

    def without(self, comments: str, quoted: str = _QUOTED) -> str:
        """Return the text with spaces in place of comments, so that offsets stay the same."""
        return re.sub(f"({quoted})|{comments}", lambda found: found[1] or re.sub(".", " ", found[0]), self.text)

    def members(self, data: object, uses: dict[str, str]) -> Iterator[Dependency]:
        """Dependencies that are the members of JSON objects."""
        for key, use in uses.items():
            for name, spec in self.table(data, key).items():
                pattern = rf'("{re.escape(name)}"\s*:\s*"[^"\n]*")'
                yield Dependency(name, string(spec), use, *span(self.text, f'"{key}"', pattern))

    def keyed(self, section: str, entries: dict[str, Any], use: str) -> Iterator[Dependency]:
        """Dependencies that are the keys of a TOML table, as Cargo and Poetry write them."""
        for key, spec in entries.items():
            name = re.escape(key)
            pattern = rf"""^[ \t]*(["']?{name}["']?[ \t]*[=.][^#\n]*|\[.*dependencies\.{name}\])"""
            details = table(spec)
            package = string(details.get("package")) or key
            versions = string(spec) or string(details.get("version"))
            is_optional = use == "runtime" and details.get("optional")
            place = span(self.text, rf"^\[(?:.*\.)?{re.escape(section)}[\].]", pattern)
            alias = "" if package == key else key
            yield Dependency(package, versions, "optional" if is_optional else use, *place, alias)


class Kind(NamedTuple):
    """A kind of manifest: how to recognise it, and the function that reads it."""

    name: str
    ecosystem: str
    read: Callable[[Source], Manifest]
    # For a kind with several file names: matches `name` or `folder/name`. It must have no groups.
    pattern: str = ""


def package_key(name: str) -> str:
    """Normalise a package's name for comparison."""
    return canonicalize_name(name)


def table(data: object, *keys: str) -> dict[str, Any]:
    """Return the mapping at `keys`, or an empty one."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data if isinstance(data, dict) else {}


def string(value: object) -> str:
    # JSON can spell half of a surrogate pair, which the log cannot hold.
    return value.encode(errors="replace").decode() if isinstance(value, str) else ""


def plain_version(text: str) -> str:
    """Return a simple version as it is, and an empty string for a range in brackets or a variable."""
    return text if re.fullmatch(r"\d[\w.-]*", text) else ""


def span(text: str, section: str | int, pattern: str) -> tuple[int, int]:
    """Return the offsets of the pattern's group, or (-1, -1).

    The search starts at `section`, which is an offset or a pattern, and falls back to the whole text.
    """
    if isinstance(section, str):
        opening = re.search(section, text, re.M)
        section = opening.start() if opening else 0
    wanted = re.compile(pattern, re.M)
    found = wanted.search(text, max(section, 0)) or wanted.search(text)
    return found.span(1) if found else (-1, -1)
