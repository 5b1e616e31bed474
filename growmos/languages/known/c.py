"""C and C++. A header may be either, so it is read as C++, which has nearly all of C."""

from __future__ import annotations

import posixpath
import re
from typing import TYPE_CHECKING

from growmos.languages.language import Capture, Language, text_of, without_arguments
from growmos.languages.projects import Projects, joined

if TYPE_CHECKING:
    from tree_sitter import Node

_DECLARATIONS = """(function_definition) @function [(preproc_function_def) (preproc_def value: (_))] @macro
    (type_definition type: [(struct_specifier body: (_)) (union_specifier body: (_))]) @struct
    (type_definition type: (enum_specifier body: (_))) @enum (type_definition) @type
    [(struct_specifier body: (_)) (union_specifier body: (_))] @struct (enum_specifier body: (_)) @enum"""
_USES = """(call_expression function: (_) @calls arguments: (_) @arguments)
    (preproc_include path: (_) @from @all) @import (parameter_declaration declarator: (_)) @binds
    (compound_statement (declaration type: (_) @stated declarator: (_) @name) @binds)"""
_NAMES = ("identifier", "operator_name", "destructor_name", "template_function", "template_method", "primitive_type")
_NAME = re.compile(r"~?[\w$]+")
_KEYWORDS = frozenset(["if", "for", "while", "switch", "catch", "else", "return", "namespace"])
_MACRO_PIECE = re.compile(rb""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|(/\*.*?(?:\*/|$)|//.*)|\w+|[^\s\\]""", re.DOTALL)
# Macros that stand where only an attribute can: `class EXPORT Name {`, `BEGIN_NAMESPACE` before a keyword, `X_API`.
_ATTRIBUTE = re.compile(
    rb"(\b(?:class|struct) )([A-Z][A-Z\d_]+(?:\([^()\n]{0,80}\))?)(?= (?!final\b)\w+\s*(?:final\b|:(?!:)|\{))"
    rb"|((?<!\\\n)(?<!\\\r\n)^[ \t]*)((?:[A-Z][A-Z\d]*_[A-Z\d_]+\s+){1,4})"
    rb"(?=(?://[^\n]*\n\s*){0,40}(?:template|class|struct|enum|namespace|using|typedef|auto|void|inline|static|constexpr|explicit|friend"
    rb"|virtual|public|protected|private)\b)"
    rb"|(^[ \t]*)([A-Z]\w*_(?:API|EXPORT|INLINE|CONSTEXPR\d*))(?= [A-Za-z_~])",
    re.M,
)


def _blanked(match: re.Match[bytes]) -> bytes:
    before, macro = filter(lambda part: part is not None, match.groups())
    return before + re.sub(rb"\S", b" ", macro)


def _declarator_name(node: Node | None) -> Node | None:
    """The name in a declarator such as `*(*f(int))[2]`."""
    while node is not None and not node.type.endswith((*_NAMES, "operator_cast")):
        inner = node.child_by_field_name("declarator")
        if inner is None:
            children = (child for child in node.named_children if child.type.endswith(("declarator", *_NAMES)))
            inner = next(children, None)
        node = inner
    return node


def _typedef_name(node: Node | None) -> str:
    """Return the name that a typedef declares, or an empty string for any other node."""
    if node is None or node.type != "type_definition":
        return ""
    return text_of(_declarator_name(node.child_by_field_name("declarator")))


class C(Language):
    name = family = "c"
    suffixes: tuple[str, ...] = (".c",)
    declarations = _DECLARATIONS
    uses = _USES
    atoms = ("_content", "_literal")
    selves: tuple[str, ...] = ()
    parent = joint = ""
    implicit_self = False

    def token(self, node: Node, text: bytes) -> bytes:
        if node.type == "preproc_arg":  # The grammar leaves a macro's body as it is written.
            return b" ".join(piece[0] for piece in _MACRO_PIECE.finditer(text) if not piece[1])
        return text

    def read_declaration(self, found: Capture, nested: bool) -> tuple[str, str, str]:
        node = found.node
        declarator = node.child_by_field_name("declarator")
        named = _declarator_name(declarator) if declarator else node.child_by_field_name("name")
        path, operator, sign = re.sub(r"\s+", " ", text_of(named)).partition("operator")
        if re.match(r"\w", sign) or re.search(r"\w$", path):  # "operator" is only part of a longer word.
            path += operator + sign
            operator = sign = ""
        *owners, name = (part.strip() for part in without_arguments(path).split("::"))
        if "(" in sign[1:]:  # Drop the parameters, but keep the brackets of `operator()`.
            sign = sign[: sign.find("(", 1)]
        name += operator + sign.replace("::", " ").rstrip()
        # A macro that the parser took for a type, or for a scope, leaves something that is not a name.
        is_misread = name in _KEYWORDS or not (operator or _NAME.fullmatch(name))
        if is_misread or name == _typedef_name(node.parent):
            name = ""
        return found.kind, ".".join(filter(_NAME.fullmatch, owners)), name

    def read_variable(self, found: Capture) -> tuple[str, str]:
        declarator = found.parts.get("name") or found.node.child_by_field_name("declarator")
        value = declarator and declarator.child_by_field_name("value")
        if value:
            found = found._replace(parts=found.parts | {"value": value})
        _, typed = super().read_variable(found)
        return text_of(_declarator_name(declarator)), typed

    def files(self, projects: Projects, path: str, module: str) -> tuple[str, ...]:
        """Only the build knows the include path, so take the header beside the file, or else the only match."""
        beside = projects.first([joined(posixpath.dirname(path), module)])
        if beside:
            return beside
        matches = projects.ending(module)
        return tuple(matches) if len(matches) == 1 else ()


class Cpp(C):
    name = "cpp"
    suffixes = (".h", ".cc", ".cpp", ".cxx", ".c++", ".hh", ".hpp", ".hxx", ".h++", ".ipp", ".tpp", ".inl")
    declarations = f"""{_DECLARATIONS} (class_specifier body: (_)) @class
        [(alias_declaration) (concept_definition)] @type
        (field_declaration declarator: (function_declarator) default_value: (_)) @method"""
    uses = f"""{_USES} (new_expression type: (_) @calls) (compound_literal_expression type: (_) @calls)
        (function_definition declarator: [(function_declarator parameters: (_) @takes)
            (_ (function_declarator parameters: (_) @takes))])
        (base_class_clause [(type_identifier) (template_type) (qualified_identifier)] @inherits)
        (namespace_definition name: (_) @package)
        (using_declaration "namespace" (_) @from @all) @import
        [(optional_parameter_declaration declarator: (_)) (for_range_loop)] @binds
        (field_declaration type: (_) @stated declarator: [(field_identifier) (pointer_declarator)
            (reference_declarator)] @name) @field"""
    wrappers = ("template_declaration",)
    selves = ("this",)
    implicit_self = packages_hide = True
    built_in = ("at", "back", "begin", "c_str", "data", "empty", "end", "push_back", "reset", "size")

    def prepare_source(self, source: bytes) -> bytes:
        return _ATTRIBUTE.sub(_blanked, source)

    def read_use(self, found: Capture, source: bytes) -> tuple[str, str, str]:
        kind, receiver, name = super().read_use(found, source)
        if receiver.partition(".")[0] == "std":
            name = ""
        return kind, receiver, name

    def argument_range(self, parameters: Node) -> tuple[int, int]:
        if text_of(parameters) == "(void)":
            return 0, 0
        least, most = super().argument_range(parameters)
        # Outside its class, a method does not repeat its defaults.
        named = _declarator_name(parameters.parent)
        if named and named.type == "qualified_identifier":
            least = 0
        return least, most
