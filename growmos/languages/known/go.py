"""Go."""

from __future__ import annotations

from collections.abc import Iterator

from growmos.languages.language import (
    PUNCTUATION,
    Capture,
    Import,
    Language,
    field_text,
    with_citation,
)
from growmos.languages.projects import Projects, folders_above


class Go(Language):
    name = "go"
    suffixes = (".go",)
    declarations = """(function_declaration) @function (method_declaration receiver: (_) @owner) @method
        (method_elem) @method (type_spec type: (struct_type)) @struct (type_spec type: (interface_type)) @interface
        [(type_spec) (type_alias)] @type [(const_spec) (var_spec)] @constant"""
    uses = """(call_expression function: (_) @calls) (import_spec) @import
        (field_declaration !name type: (_) @inherits) (interface_type (type_elem) @inherits)
        [(parameter_declaration) (short_var_declaration) (var_spec)] @binds"""
    wrappers = ("type_declaration", "const_declaration", "var_declaration")
    layout = PUNCTUATION
    reach = "folder"
    namesakes = "first"
    implicit_self = False
    joint = ""

    def read_declaration(self, found: Capture, nested: bool) -> tuple[str, str, str]:
        if nested and found.kind == "constant":  # A local variable.
            return "", "", ""
        return super().read_declaration(found, nested)

    def imports(self, found: Capture) -> Iterator[Import]:
        module = field_text(found.node, "path")
        local = field_text(found.node, "name") or module.rpartition("/")[2]
        if local == ".":
            local = "*"
        return with_citation([Import(local, module, "")], found.node)

    def files(self, projects: Projects, path: str, module: str) -> tuple[str, ...]:
        for folder in folders_above(path):
            name = projects.name(f"{folder}go.mod")
            if name and f"{module}/".startswith(f"{name}/"):
                return projects.within(folder + f"{module}/".removeprefix(f"{name}/"), self.suffixes)
        return ()
