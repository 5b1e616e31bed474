"""Ruby."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from growmos.languages.language import LINE_ENDS, Capture, Import, Language, dotted, text_of, with_citation
from growmos.languages.projects import Projects, joined

if TYPE_CHECKING:
    from tree_sitter import Node

_CONSTRUCTED = re.compile(r"((?:::)?[A-Z][\w:]*)\.new\b")


class Ruby(Language):
    name = "ruby"
    suffixes = (".rb", ".rake", ".ru", ".gemspec")
    file_names = ("Rakefile", "Guardfile", "Capfile", "Vagrantfile")
    declarations = """(class) @class (module) @module [(method) (singleton_method)] @function (alias) @function"""
    # A bare word is a call unless it is a local.
    uses = """(call receiver: (_) @receiver method: (_) @calls) (call !receiver method: (_) @calls)
        (call receiver: (identifier) @calls) (body_statement (identifier) @calls) (then (identifier) @calls)
        (else (identifier) @calls) (block_body (identifier) @calls) (argument_list (identifier) @calls)
        (assignment right: (identifier) @calls) (binary (identifier) @calls) (unary (identifier) @calls)
        (pair value: (identifier) @calls) (interpolation (identifier) @calls)
        (if condition: (identifier) @calls) (unless condition: (identifier) @calls)
        (if_modifier (identifier) @calls) (unless_modifier (identifier) @calls)
        (method body: (identifier) @calls) (singleton_method body: (identifier) @calls)
        (superclass [(constant) (scope_resolution)] @inherits)
        (call !receiver method: (identifier) @_mixes arguments: (_ [(constant) (scope_resolution)] @inherits)
            (#any-of? @_mixes "include" "extend" "prepend"))
        (call !receiver method: (identifier) @name arguments: (_ . (string . (string_content) @from .))
            (#any-of? @name "require" "require_relative")) @import
        (method_parameters (_) @binds) (block_parameters (_) @binds) (lambda_parameters (_) @binds)
        (left_assignment_list (identifier) @binds) (exception_variable (_) @binds)
        (assignment left: (identifier)) @binds (operator_assignment left: (identifier)) @binds
        (assignment left: (instance_variable) right: (call)) @field
        (operator_assignment left: (instance_variable) right: (call)) @field"""
    layout = LINE_ENDS
    selves = ("self",)
    parent = ""
    joint = ""
    built_in = ("each", "empty?", "fetch", "first", "include?", "key?", "merge", "name", "size", "to_h", "to_s")

    def token(self, node: Node, text: bytes) -> bytes:
        """In `def size = list.size`, the second word is not the method's own name."""
        if node.type != "identifier":
            return text
        before = node.prev_sibling
        if before and before.type in (".", "&.") and node.parent and node.parent.type == "call":
            return b"." + text
        return text

    def read_use(self, found: Capture, source: bytes) -> tuple[str, str, str]:
        kind, receiver, name = super().read_use(found, source)
        if name == "new" and receiver.rpartition(".")[2][:1].isupper():
            receiver, _, name = receiver.rpartition(".")
        return kind, receiver, name

    def read_variable(self, found: Capture) -> tuple[str, str]:
        name, _ = super().read_variable(found)
        constructed = _CONSTRUCTED.match(text_of(found.node.child_by_field_name("right")))
        return name, dotted(constructed[1]) if constructed else "?"

    def imports(self, found: Capture) -> Iterator[Import]:
        module = text_of(found.parts["from"])
        if text_of(found.parts["name"]) == "require_relative":
            module = f"./{module}"
        return with_citation([Import("*", module, "")], found.node)

    def files(self, projects: Projects, path: str, module: str) -> tuple[str, ...]:
        file = module.removesuffix(".rb") + ".rb"
        if module.startswith("."):
            return projects.first([joined(posixpath.dirname(path), file)])
        # What gems and test runners put on the load path.
        found = []
        for folder in ("lib", "test", "spec"):
            found += projects.ending(f"{folder}/{file}")
        if len(found) == 1:
            return tuple(found)
        return projects.first([f"lib/{file}"])
