"""Swift."""

from growmos.languages.language import LINE_ENDS, Capture, Language, without_arguments
from growmos.languages.projects import Projects


class Swift(Language):
    name = "swift"
    suffixes = (".swift",)
    declarations = """(class_declaration declaration_kind: "extension") @extension
        (class_declaration declaration_kind: "struct") @struct (class_declaration declaration_kind: "enum") @enum
        (class_declaration) @class (protocol_declaration) @interface
        [(typealias_declaration) (associatedtype_declaration)] @type
        [(function_declaration) (protocol_function_declaration) (init_declaration)] @function
        (deinit_declaration "deinit" @name) @method (subscript_declaration "subscript" @name) @method"""
    uses = """(call_expression . (simple_identifier) @calls . (call_suffix) @arguments)
        (call_expression . (navigation_expression target: (_) @receiver suffix: (_ (simple_identifier) @calls))
            . (call_suffix) @arguments)
        (constructor_expression constructed_type: (user_type) @calls)
        [(function_declaration) (protocol_function_declaration) (init_declaration)] @takes
        (class_declaration declaration_kind: "extension" name: (_) @subject (inheritance_specifier (_) @inherits))
        (inheritance_specifier (_) @inherits)
        (import_declaration (identifier . (simple_identifier) @from @all)) @import
        (parameter (simple_identifier) @name . ":" . (_) @stated) @binds (lambda_parameter) @binds
        (class_body (property_declaration name: (_) @name (type_annotation (_) @stated)) @field)
        (class_body (property_declaration name: (_) @name value: (_) @value) @field)
        (statements (property_declaration name: (_) @name (type_annotation (_) @stated)) @binds)
        (statements (property_declaration name: (_) @name value: (_) @value) @binds)"""
    layout = LINE_ENDS
    atoms = ("string_literal",)
    selves = ("self", "Self")
    built_in = ("first", "flatMap", "init", "joined", "reduce", "sorted")

    def read_declaration(self, found: Capture, nested: bool) -> tuple[str, str, str]:
        if found.kind == "extension":
            return found.kind, "", without_arguments(found.node.child_by_field_name("name"))
        kind, owner, name = super().read_declaration(found, nested)
        return kind, owner, name.strip("`")

    def argument_count(self, found: Capture) -> int | None:
        suffix = found.parts.get("arguments")
        if suffix is None:
            return None
        parts = list(suffix.children)
        for child in suffix.children:
            parts += child.children
        return sum(each.type in ("value_argument", "lambda_literal") for each in parts)

    def files(self, projects: Projects, path: str, module: str) -> tuple[str, ...]:
        """A target's files, where the package manager looks for them."""
        folders = sorted(folder for folder in projects.folders if f"/Sources/{module}/" in f"/{folder}")
        return tuple(file for folder in folders for file in projects.within(folder, self.suffixes))
