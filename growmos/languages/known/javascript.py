"""JavaScript and TypeScript, with and without JSX."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TYPE_CHECKING, Any

from growmos.languages.language import (
    PUNCTUATION,
    Capture,
    Import,
    Language,
    Route,
    field_text,
    text_of,
    with_citation,
)
from growmos.languages.projects import Projects, folders_above, joined

if TYPE_CHECKING:
    from tree_sitter import Node

_FUNCTIONS = ("arrow_function", "function_expression", "generator_function")
_FUNCTION_VALUE = "[(arrow_function) (function_expression) (generator_function)]"
_DECLARATIONS = f"""
[(function_declaration) (generator_function_declaration)] @function (method_definition) @method
(class_declaration) @class
(variable_declarator name: (identifier)) @variable
(pair value: {_FUNCTION_VALUE}) @function
(assignment_expression left: (member_expression) right: {_FUNCTION_VALUE}) @function
(export_statement value: [(arrow_function) (function_expression) (class)] @default)
"""
_USES = """
(call_expression function: (_) @calls) (new_expression constructor: (_) @calls)
[(import_statement) (export_statement)] @import
((variable_declarator value: (call_expression function: (identifier) @_f)) @import (#eq? @_f "require"))
((assignment_expression left: (member_expression) @_l right: (identifier)) @import (#eq? @_l "module.exports"))
(call_expression function: (import)) @import
((call_expression function: (identifier) @_f) @import (#eq? @_f "require"))
(variable_declarator name: (identifier)) @binds
"""
_JSX = "(jsx_opening_element name: (_) @element) (jsx_self_closing_element name: (_) @element)"
_VERBS = ("get", "post", "put", "patch", "delete", "options", "head", "all", "use")
_ROUTER = re.compile(r"(?i)(?:app|router|routes|server)$|^express\(\)")
_MAKES_ROUTER = re.compile(rb"([\w$]+)(?:\s*:\s*[\w.]+)?\s*=\s*(?:new\s+)?(?:express|(?:express\.)?Router)\(")
_CHAINED_ROUTE = re.compile(r"""\.route\(\s*['"`]([^'"`]+)""")
_LITERAL = re.compile(r"""\(\s*(?:/\*.*?\*/\s*)?["'`]([^"'`$]+)["'`]\s*[,)]""")
# The last space before a line's opening `<`, where the line above ends a type. Comments may stand between.
_BEFORE_OVERLOAD = re.compile(rb"([\w>\])}]\r?\n(?:[ \t]*(?:(?://|/\*|\*)[^\n]*|\r)?\n)*[ \t]*)[ \t](?=<)")
_BUILT = re.compile(r"^(?:\./)?(?:dist|build|lib|out)/(?:(?:esm?|cjs|types|src)/)?")
_SUFFIXES = (".ts", ".tsx", ".js", ".jsx", ".mts", ".cts", ".mjs", ".cjs", ".d.ts")
_ENDINGS = [stem + suffix for stem in ("", "/index") for suffix in _SUFFIXES]


class JavaScript(Language):
    name = "javascript"
    family = "script"
    suffixes: tuple[str, ...] = (".js", ".jsx", ".mjs", ".cjs")
    declarations = f"{_DECLARATIONS} (field_definition value: {_FUNCTION_VALUE}) @function"
    uses = f"{_USES} {_JSX} (class_heritage (_) @inherits) (formal_parameters (identifier) @binds)"
    wrappers = ("export_statement", "lexical_declaration", "variable_declaration", "expression_statement")
    layout = PUNCTUATION
    docstrings = True
    reach = "file"
    namesakes = "first"
    implicit_self = members_elsewhere = False
    joint = ""
    binds_imports = True
    settings = ("tsconfig.json", "jsconfig.json")

    def token(self, node: Node, text: bytes) -> bytes:
        return b" ".join(text.split()) if node.type == "jsx_text" else text

    def read_declaration(self, found: Capture, nested: bool) -> tuple[str, str, str]:
        kind, node, _ = found
        field = node.child_by_field_name
        named = field("name") or field("key") or field("property") or field("left")
        owner = ""
        if named is not None and named.type == "member_expression":
            if node.type == "assignment_expression":  # a.prototype.b = function
                owner = text_of(named.child_by_field_name("object")).removesuffix(".prototype")
            named = named.child_by_field_name("property")
        name = " ".join(text_of(named).strip("'\"").split())
        if kind == "default":
            return _kind_of(node), "", name or "default"
        if kind == "variable":
            return self._variable(node, name)
        if not owner.isidentifier() or owner in ("this", "exports", "module"):
            owner = ""
        return kind, owner, name

    def _variable(self, node: Node, name: str) -> tuple[str, str, str]:
        """A variable is a symbol if it holds a function or class, or stands at the top level and is no `require`."""
        value = node.child_by_field_name("value")
        while value is not None and value.type in ("parenthesized_expression", "as_expression", "satisfies_expression"):
            value = value.named_children[0]
        if value is not None and value.type in (*_FUNCTIONS, "class"):
            return _kind_of(value), "", name
        above = self.with_wrappers(node).parent
        if above is not None and above.type in self.wrappers:
            above = self.with_wrappers(above).parent
        if above is None or above.type != "program" or text_of(value).startswith("require("):
            name = ""
        return "constant", "", name

    def read_use(self, found: Capture, source: bytes) -> tuple[str, str, str]:
        kind, receiver, name = super().read_use(found, source)
        if kind != "element":
            return kind, receiver, name
        if name.islower():  # An HTML tag, not a component.
            name = ""
        return "calls", receiver, name

    def routes(self, captures: list[Capture], source: bytes) -> Iterator[Route]:
        """Each `app.get("/path", …)` and `app.route("/path").get(…)`, with its handlers."""
        routers = set()
        if b"express" in source:
            routers = {name.decode() for name in _MAKES_ROUTER.findall(source)}
        for kind, node, _ in captures:
            if kind != "calls":
                continue
            route = _route(node, routers)
            if route:
                yield route

    def imports(self, found: Capture) -> Iterator[Import]:
        node = found.node
        if node.type == "call_expression":  # require(…) or import(…), wherever it stands
            literal = _LITERAL.match(field_text(node, "arguments"))
            if not literal:
                return iter(())
            return with_citation([Import("", literal[1], "")], node)
        module = field_text(node, "source")
        if module:
            return with_citation(list(_imported_names(node)) or [Import("", module, "")], node)
        if node.type == "import_statement":  # import name = require(…)
            clause = node.named_child(0) or node
            return with_citation([Import(text_of(clause.child(0)), field_text(clause, "source"), "")], node)
        return _imported_names(node)

    def files(self, projects: Projects, path: str, module: str) -> tuple[str, ...]:
        bases: Iterable[str] = [joined(posixpath.dirname(path), module)]
        if not module.startswith("."):
            # By custom these name the project's own source folder, even where only a bundler is told so.
            custom = []
            if module.startswith(("@/", "~/")):
                for folder in folders_above(path):
                    custom += [f"{folder}src/{module[2:]}", f"{folder}{module[2:]}"]
            bases = chain(self._aliased(projects, path, module), custom, self._entry_points(projects, module))
        for base in bases:
            stem = re.sub(r"\.(?:[cm]?jsx?|d\.[cm]?ts)$", "", base)
            candidates = [(stem + end).removeprefix("./") for end in _ENDINGS]
            if base.lower().endswith(_SUFFIXES):
                candidates.insert(0, base)
            found = projects.first(candidates)
            if found:
                return found
        return ()

    def project(self, projects: Projects, module: str) -> str | None:
        name_parts = 2 if module.startswith("@") else 1
        return projects.named("package.json").get("/".join(module.split("/")[:name_parts]))

    def _entry_points(self, projects: Projects, module: str) -> Iterator[str]:
        """Where an import by package name may lead. A manifest names built files, so their sources go first."""
        folder = self.project(projects, module)
        if folder is None:
            return
        manifest = projects.json(f"{folder}package.json")
        rest = module.removeprefix(projects.name(f"{folder}package.json"))
        stated = _mapped(manifest.get("exports"), f".{rest}")
        if not rest and not stated:
            stated = list(_strings([manifest.get(key) for key in ("source", "exports", "module", "main", "types")]))
        for entry in [*stated, f"src{rest}", f".{rest}"]:
            yield joined(folder, _BUILT.sub("src/", entry))
            yield joined(folder, entry)

    def _aliased(self, projects: Projects, path: str, module: str) -> list[str]:
        """Where `paths` and `baseUrl` send an import, by the tsconfig.json or jsconfig.json nearest to the file."""
        configs = (folder + name for folder in folders_above(path) for name in self.settings)
        config = next(filter(projects.exists, configs), None)
        if not config:
            return []
        options = _compiler_options(projects, config, set())
        folder, url = options.get("baseUrl", ("", None))
        base = joined(folder, url) if isinstance(url, str) else None
        folder, paths = options.get("paths", ("", None))
        found = [joined(base or folder, each) for each in _mapped(paths, module)]
        if base:
            found.append(joined(base, module))
        return found


class TypeScript(JavaScript):
    name = "typescript"
    wheel = "typescript"
    entry = "language_typescript"
    suffixes: tuple[str, ...] = (".ts", ".mts", ".cts")
    declarations = f"""{_DECLARATIONS} (public_field_definition value: {_FUNCTION_VALUE}) @function
        (abstract_class_declaration) @class (interface_declaration) @interface (enum_declaration) @enum
        (type_alias_declaration) @type (internal_module) @module"""
    uses = f"""{_USES} [(required_parameter) (optional_parameter)] @binds (extends_clause value: (_) @inherits)
        (implements_clause (_) @inherits) (extends_type_clause type: (_) @inherits)"""

    def repair_source(self, source: bytes) -> bytes:
        # The grammar cannot separate generic overloads that have no semicolons, and may lose the rest of the file.
        return _BEFORE_OVERLOAD.sub(rb"\1;", source)


class Tsx(JavaScript):
    name = "tsx"
    wheel = "typescript"
    entry = "language_tsx"
    suffixes = (".tsx",)
    declarations = TypeScript.declarations
    uses = f"{TypeScript.uses} {_JSX}"


def _kind_of(value: Node) -> str:
    return "class" if value.type == "class" else "function"


def _route(callee: Node, routers: set[str]) -> Route | None:
    """Return the route that a call declares, if it is a verb called on a router with a path and handlers."""
    verb = callee.child_by_field_name("property")
    if verb is None or text_of(verb) not in _VERBS or callee.parent is None:
        return None
    argument_list = callee.parent.child_by_field_name("arguments")
    if argument_list is None:
        return None
    arguments = [child for child in argument_list.named_children if not child.is_extra]
    receiver = text_of(callee.child_by_field_name("object"))
    router = re.split(r"\s*\.(?:route|" + "|".join(_VERBS) + r")\(", receiver, maxsplit=1)[0]
    if not arguments or not (router in routers or _ROUTER.search(router)):
        return None
    if arguments[0].type in ("string", "template_string"):
        address = text_of(arguments.pop(0))[1:-1]
    else:
        chained = _CHAINED_ROUTE.findall(receiver)
        address = chained[-1] if chained else ""
    if not arguments or not address.startswith(("/", "*")):
        return None
    handlers = []
    for argument in arguments:
        if argument.type == "array":
            handlers += argument.named_children
        else:
            handlers.append(argument)
    named = [handler for handler in handlers if handler.type in ("identifier", "member_expression")]
    return Route(f"{text_of(verb).upper()} {' '.join(address.split())}", verb, argument_list, named)


def _imported_names(node: Node, module: str = "") -> Iterator[Import]:
    """Yield the names that an import, an export or a `require` binds."""
    module = module or field_text(node, "source")
    if node.type == "variable_declarator":  # const … = require(…)
        value = node.child_by_field_name("value")
        target = node.child_by_field_name("name")
        if target is None:
            return
        module = field_text(value, "arguments").strip("()'\"` \r\n") if value else ""
        if target.type == "identifier":
            yield Import(text_of(target), module, "")
        for each in target.named_children:
            yield Import(field_text(each, "value") or text_of(each), module, field_text(each, "key") or text_of(each))
    elif node.type == "assignment_expression":  # module.exports = name
        yield Import("default", "", field_text(node, "right"))
    elif node.type in ("import_specifier", "export_specifier"):
        if module or field_text(node, "alias"):
            yield Import(field_text(node, "alias") or field_text(node, "name"), module, field_text(node, "name"))
    elif node.type in ("namespace_import", "namespace_export"):
        yield Import(text_of(node.children[-1]), module, "")
    else:
        for child in node.children:
            if child.type == "*":
                yield Import("*", module, "")
            elif child.type == "default" and child.next_named_sibling:
                target = child.next_named_sibling
                name = text_of(target) if target.type == "identifier" else field_text(target, "name")
                if name:
                    yield Import("default", "", name)
            elif child.type == "identifier" and node.type == "import_clause":
                yield Import(text_of(child), module, "default")
            elif child.type.endswith(("_clause", "_imports", "_specifier", "_import", "_export")):
                yield from _imported_names(child, module)


def _strings(value: object) -> Iterator[str]:
    """Yield every string in a JSON value."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from _strings(item)


def _mapped(patterns: object, name: str) -> list[str]:
    """The targets of the exact key, or else of the key with the most text before its `*`."""
    if not isinstance(patterns, dict):
        return []
    if name in patterns:
        return list(_strings(patterns[name]))
    for key in sorted(patterns, key=lambda key: -key.find("*")):
        before, star, after = key.partition("*")
        if star and name.startswith(before) and name[len(before) :].endswith(after):
            return [each.replace("*", name[len(before) :].removesuffix(after)) for each in _strings(patterns[key])]
    return []


def _compiler_options(projects: Projects, config: str, seen: set[str]) -> dict[str, tuple[str, Any]]:
    """Each option, with the folder of the file that sets it."""
    seen.add(config)  # Files can extend each other in a circle.
    folder = posixpath.dirname(config)
    data = projects.json(config)
    options: dict[str, tuple[str, Any]] = {}
    for base in _strings(data.get("extends")):
        extended = joined(folder, base.removesuffix(".json") + ".json")
        if base.startswith(".") and extended not in seen:
            options |= _compiler_options(projects, extended, seen)
    own = data.get("compilerOptions")
    if isinstance(own, dict):
        options |= {key: (folder, value) for key, value in own.items()}
    return options
