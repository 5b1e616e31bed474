"""The base class of languages, with default behaviour and helpers for reading syntax trees."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Literal, NamedTuple

from growmos.languages.projects import Projects, joined

if TYPE_CHECKING:
    from tree_sitter import Node


# Marks that formatters add and drop, for a language where the tree's shape keeps what they mean.
PUNCTUATION = frozenset([b",", b";", b"(", b")", b'"', b"'", b'"""', b"'''", b"\\\n", b"\n"])
# The same, for a language where a semicolon only stands for a line's end.
LINE_ENDS = frozenset([b";", b"\\\n", b"\n"])
ANY_NUMBER = 1000
_VARIADIC = ("...", "params", "variadic_", "repeated_")
_STATEMENT_CHARS = 400
_MAX_RECEIVER_BYTES = 80
_PATH = re.compile(r"[\w$#@]+(?:\.[\w$#@]+)*")
_SEPARATOR = re.compile(r"::|[?!&]\.|\??->|\\")
_ARGUMENTS = re.compile(r"(?:::)?<.*>|\[.*\]", re.DOTALL)
_TYPE = re.compile(r"""[\s:&*"'?]*(?:'?\w+ |Optional\[|Box<|Arc<|Rc<)*([\w.:\\]+)""")
_CONSTRUCTED = re.compile(r"(?:new |&)?(\\?(?:\w+(?:\.|::|\\))*[A-Z]\w*)(?:::new|::default)?\s*[({<]")


class Capture(NamedTuple):
    """One match of a query."""

    kind: str
    node: Node
    parts: dict[str, Node]  # by the names in `PARTS`


PARTS = frozenset(["name", "owner", "receiver", "subject", "stated", "value", "from", "alias", "all", "arguments"])


class Import(NamedTuple):
    """One name that a file imports."""

    local: str  # "*" takes every name; empty where the module is only loaded
    module: str  # as it is written; empty for a second name of something in the same file
    name: str  # empty for the module itself
    line: int = 0
    # The text to cite. Empty if the import does not show that the file's own code needs the module.
    statement: str = ""


class Route(NamedTuple):
    """A web route, such as `GET /users`, and the nodes that declare it."""

    name: str
    verb: Node
    arguments: Node
    handlers: list[Node]


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def field_text(node: Node, name: str) -> str:
    """Return the text of a node's field, without quotation marks."""
    return text_of(node.child_by_field_name(name)).strip("'\"`")


def type_name(node: Node | None) -> str:
    """The bare name in a type such as `&mut a::B<T>` or `*B[T]`."""
    while node is not None and node.named_child_count:
        inner = node.child_by_field_name("type") or node.child_by_field_name("name")
        node = inner or node.named_children[-1]
    return text_of(node)


def dotted(text: str) -> str:
    """Rewrite a path with dots as separators. One that starts at the root, as `::a` does, starts with `global`."""
    path = _SEPARATOR.sub(".", text)
    return "global" + path if text.startswith(("::", "\\")) else path


def without_arguments(written: Node | str | None) -> str:
    """Remove generic arguments and subscripts: `List<T>` becomes `List`."""
    return _ARGUMENTS.sub("", written if isinstance(written, str) else text_of(written))


def with_citation(found: Iterable[Import], node: Node) -> Iterator[Import]:
    """Give each import the line and text of the statement that `node` is."""
    statement = " ".join(text_of(node).split())[:_STATEMENT_CHARS]
    return (each._replace(line=node.start_point[0] + 1, statement=statement) for each in found)


def _receiver_path(node: Node) -> str:
    """Return what stands before a member's name as a dotted path, or "?" for any other expression."""
    if node.end_byte - node.start_byte >= _MAX_RECEIVER_BYTES:
        return "?"
    path = dotted(text_of(node))
    if path == "super()":
        return "super"
    return path if _PATH.fullmatch(path) else "?"


class Language:
    """How to find declarations, uses and imports in one programming language.

    A subclass in `known/` needs `name`, `suffixes` and the two queries. In a query, one capture says what a
    match is, and the others are its parts. Where several patterns fit a node, the first counts.

    `declarations`, each with @name unless the node has a `name` field:
        @function @method @class @interface @struct @enum @trait @type @module @macro @constant
            A function becomes a method inside a type, or with an owner: @owner, or `Foo` in the name `Foo::bar`.
        @extension  adds members to the type that it names, and is no symbol itself
    `uses`:
        @calls      a name or a path such as `a.b`, with @receiver if that is a node apart, and its @arguments
        @takes      a function's parameters, by whose number overloads are told apart
        @inherits   a base, with @subject if it stands outside the type that has it
        @binds      a parameter or local: @name, and its type as @stated or as constructed by @value
        @field      the same for a member of the type around it
        @import     @from is the module, with @name for one of its names or @all for every one, and @alias.
                    With none of the three, the last part of @from is the name.
        @package    the name of the package that the file belongs to
    """

    name: str  # The grammar is the wheel `tree_sitter_NAME`.
    suffixes: tuple[str, ...]
    file_names: tuple[str, ...] = ()  # of files that have no suffix
    declarations: str
    uses: str
    family = ""  # Languages that share one can call each other.
    entry = "language"  # the wheel's function that gives the grammar
    wheel = ""  # where it is not named after the language

    wrappers: tuple[str, ...] = ()  # nodes that belong to the declaration inside them, when it is their only one
    layout = frozenset([b"\\\n", b"\n"])  # tokens that an anchor ignores, besides a list's last comma
    atoms: tuple[str, ...] = ("_content",)  # endings of the node types that are one token, whatever they hold
    docstrings = False  # A string that stands alone is a comment.

    # How far a name is seen with no import.
    reach: Literal["file", "folder", "repository"] = "repository"
    # Which of a scope's functions with one name a call means. Overloads that fit alike are all linked, as guesses.
    namesakes: Literal["first", "last", "overloads"] = "overloads"
    selves: tuple[str, ...] = ("self", "this", "cls", "Self")
    parent = "super"
    implicit_self = True  # A bare name may be a member of the type around it.
    locals_hide_methods = True  # A bare name means a local before a method.
    packages_hide = False  # A name in another package is only a guess unless it is imported.
    members_elsewhere = True  # A method may stand in another file than its type.
    binds_imports = False  # A local variable may be how a name is imported.
    built_in: tuple[str, ...] = ()  # standard methods, whose name alone is too common to guess a target from
    joint = "."  # between a module and one inside it; empty where they do not nest
    bare_modules = False  # A module can be named with no import.
    settings: tuple[str, ...] = ()  # files besides manifests that say where an import leads

    def prepare_source(self, source: bytes) -> bytes:
        """Return the text to give to the grammar. Every offset must stay the same."""
        return source

    def repair_source(self, source: bytes) -> bytes:
        """Return a text to try if the first parse has errors. Every offset must stay the same."""
        return source

    def token(self, node: Node, text: bytes) -> bytes:
        """A leaf's text as anchors hash it."""
        return text

    def with_wrappers(self, node: Node) -> Node:
        """Return the node with the wrappers that belong to it, such as decorators or `export`."""
        while (parent := node.parent) is not None and parent.type in self.wrappers:
            if sum(child.type == node.type for child in parent.named_children) > 1:
                break
            node = parent
        return node

    def read_declaration(self, found: Capture, nested: bool) -> tuple[str, str, str]:
        """Return a declaration's (kind, owner, name). The name is empty if the node should get no id."""
        named = found.parts.get("name") or found.node.child_by_field_name("name")
        if found.kind == "extension":
            return found.kind, "", type_name(named)
        *owners, name = " ".join(text_of(named).split()).split("::")
        owner = _ARGUMENTS.sub("", ".".join(filter(None, owners)))
        return found.kind, owner or type_name(found.parts.get("owner")), name

    def is_test(self, source: bytes, start: int) -> bool:
        """Whether the declaration at this offset is a test, in a file that need not be one."""
        return False

    def routes(self, captures: list[Capture], source: bytes) -> Iterable[Route]:
        """Return the web routes among a file's captures."""
        return ()

    def read_use(self, found: Capture, source: bytes) -> tuple[str, str, str]:
        """(kind, receiver, name) of an expression such as `a.b.c`. The name is empty where there is none."""
        kind, node, parts = found
        field = node.child_by_field_name
        receiver_node = parts.get("receiver")
        name_node = node
        if receiver_node is None:
            if not node.child_count:
                return kind, "", text_of(node)
            member = field("property") or field("attribute") or field("field")
            if member is None:
                path = dotted(without_arguments(node)).removeprefix("await ").lstrip("*")
                if not _PATH.fullmatch(path):
                    return kind, "", ""
                receiver, _, name = path.rpartition(".")
                return kind, receiver, name
            receiver_node = node.named_children[0]
            name_node = member
        name = without_arguments(name_node) if name_node.child_count else text_of(name_node)
        return kind, _receiver_path(receiver_node), name

    def argument_count(self, found: Capture) -> int | None:
        """Return how many arguments a call has, or None if that is not known."""
        arguments = found.parts.get("arguments")
        if arguments is None or any(each.type == "parameter_pack_expansion" for each in arguments.named_children):
            return None
        return sum(not each.is_extra for each in arguments.named_children)

    def argument_range(self, parameters: Node) -> tuple[int, int]:
        """Return the fewest and the most arguments that a parameter list accepts."""
        count = 0
        parts = list(parameters.children)
        for child in parameters.children:
            if child.type.endswith(("parameter", "parameter_declaration")):
                count += 1
                parts += child.children
        required = count - sum(part.type == "=" for part in parts)
        if any(part.type.startswith(_VARIADIC) or part.text == b"vararg" for part in parts):
            return max(required - 1, 0), ANY_NUMBER
        return required, count

    def read_variable(self, found: Capture) -> tuple[str, str]:
        """Return a parameter's or variable's name and type. The type is "?" unless stated or constructed here."""
        _, node, parts = found
        field = node.child_by_field_name
        name = parts.get("name") or field("name") or field("pattern") or field("left")
        stated = parts.get("stated") or field("type")
        value = parts.get("value") or field("value") or field("right")
        if text_of(stated) in ("var", "auto"):
            stated = None
        if stated and stated.type == "array_type":
            return text_of(name), "?"
        typed = None
        if stated:
            typed = _TYPE.match(text_of(stated))
        elif value:
            typed = _CONSTRUCTED.match(text_of(value))
        return text_of(name or next(iter(node.named_children), node)), dotted(typed[1]) if typed else "?"

    def imports(self, found: Capture) -> Iterable[Import]:
        """Return the names that an @import match brings in."""
        module, name, alias = (text_of(found.parts.get(part)).strip("'\"<>") for part in ("from", "name", "alias"))
        if "all" in found.parts:
            return with_citation([Import("*", module, "")], found.node)
        if not name and self.joint and self.joint in module:
            module, _, name = module.rpartition(self.joint)
        return with_citation([Import(alias or name or module, module, name)], found.node)

    def below(self, module: str, name: str) -> str:
        """How the module `name` inside `module` is written."""
        return module + name if module.endswith(".") else module + self.joint + name

    def files(self, projects: Projects, path: str, module: str) -> tuple[str, ...]:
        """Return the files that an import in `path` names.

        By default that is the file beside it, or else the only file whose path ends with the module's.
        """
        is_path = "/" in module or module.endswith(self.suffixes) or not self.joint
        stem = module if is_path else module.replace(self.joint, "/")
        names = [stem + end for end in ("", *self.suffixes)]
        beside = projects.first(joined(posixpath.dirname(path), name) for name in names)
        if beside:
            return beside
        matches = []
        for name in names:
            if "/" in stem or name == stem:
                matches += projects.ending(name)
        return tuple(matches) if len(matches) == 1 else ()

    def loose_files(self, projects: Projects, path: str, module: str) -> tuple[str, ...]:
        """The files of a module that is only a folder."""
        return ()

    def submodule(self, path: str, name: str) -> str:
        """The import by which a name in this file may be a module of its own."""
        return ""

    def project(self, projects: Projects, module: str) -> str | None:
        """The folder of the repository's project that an import names as a whole."""
        return None

    def is_package(self, manifest: str, stem: str) -> bool:
        """Whether a file that lies directly among a project's sources is a package by itself."""
        return False
