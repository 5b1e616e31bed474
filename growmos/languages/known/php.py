"""PHP."""

import posixpath
from collections.abc import Iterator

from growmos.languages.language import Capture, Import, Language, dotted, field_text, text_of, with_citation
from growmos.languages.projects import Projects, folders_above, joined


class Php(Language):
    name = "php"
    entry = "language_php"
    suffixes = (".php",)
    declarations = """(class_declaration) @class (interface_declaration) @interface (trait_declaration) @trait
        (enum_declaration) @enum (function_definition) @function (method_declaration) @method"""
    uses = """(function_call_expression function: [(name) (qualified_name)] @calls)
        (member_call_expression object: (_) @receiver name: (name) @calls)
        (nullsafe_member_call_expression object: (_) @receiver name: (name) @calls)
        (scoped_call_expression scope: (_) @receiver name: (name) @calls)
        (object_creation_expression [(name) (qualified_name)] @calls)
        (base_clause (_) @inherits) (class_interface_clause (_) @inherits)
        (use_declaration [(name) (qualified_name)] @inherits)
        (namespace_definition name: (_) @package) (namespace_use_declaration) @import
        [(require_expression) (require_once_expression) (include_expression) (include_once_expression)] @import
        [(simple_parameter) (property_promotion_parameter) (assignment_expression left: (variable_name))] @binds
        (property_promotion_parameter) @field
        (property_declaration type: (_) @stated (property_element name: (_) @name)) @field"""
    packages_hide = True
    selves = ("$this", "self", "static")
    parent = "parent"
    namesakes = "first"
    implicit_self = members_elsewhere = False
    settings = ("composer.json",)

    def read_variable(self, found: Capture) -> tuple[str, str]:
        name, typed = super().read_variable(found)
        if found.kind == "field":
            name = name.removeprefix("$")
        return name, typed

    def imports(self, found: Capture) -> Iterator[Import]:
        node = found.node
        if node.type != "namespace_use_declaration":
            written = text_of(node).replace('"', "'").split("'")
            if len(written) == 3 and written[1].endswith(".php") and "$" not in text_of(node):
                yield from with_citation([Import("*", written[1].lstrip("/"), "")], node)
            return
        group = node.child_by_field_name("body")
        prefix = [text_of(each) for each in node.named_children if each.type == "namespace_name"]
        for clause in (group or node).named_children:
            if clause.type == "namespace_use_clause":
                whole = "\\".join([*prefix, text_of(clause.named_children[0])]).lstrip("\\")
                module, _, name = dotted(whole).rpartition(".")
                yield from with_citation([Import(field_text(clause, "alias") or name, module or "global", name)], node)

    def files(self, projects: Projects, path: str, module: str) -> tuple[str, ...]:
        """A required file, or the class's file by the PSR-4 prefixes of a composer.json above."""
        if module.endswith(".php"):
            return projects.first([joined(posixpath.dirname(path), module)])
        return projects.first(_psr4_files(projects, path, module.replace(".", "\\")))


def _psr4_files(projects: Projects, path: str, name: str) -> Iterator[str]:
    """Yield the files where a class may be, by the nearest composer.json first."""
    from growmos.languages.manifests import table

    for folder in folders_above(path):
        composer = projects.json(f"{folder}composer.json")
        for section in ("autoload", "autoload-dev"):
            for prefix, homes in table(composer, section, "psr-4").items():
                if not name.startswith(prefix):
                    continue
                file = name.removeprefix(prefix).replace("\\", "/") + ".php"
                if not isinstance(homes, list):
                    homes = [homes]
                for home in homes:
                    if isinstance(home, str):
                        yield joined(joined(folder, home), file)
