"""Kotlin."""

import re

from growmos.languages.language import LINE_ENDS, Capture, Language, without_arguments

# Syntax that the grammar lacks: a guard in `when`, which is read as one more condition, and a value named `where`.
_GUARD = re.compile(rb"^([ \t]*!?is [\w.<>*?, ]{1,200}? )if(?= )", re.M)
_WHERE = re.compile(rb"^([ \t]*)where(?=[?!]*\.)", re.M)


class Kotlin(Language):
    name = "kotlin"
    family = "jvm"
    suffixes = (".kt", ".kts")
    # A companion's members are called as the class's own, so it is no symbol.
    declarations = """(class_declaration "interface") @interface (class_declaration (enum_class_body)) @enum
        [(class_declaration) (object_declaration)] @class (type_alias type: (_) @name) @type
        (function_declaration [(user_type) (nullable_type)] @owner name: (_) @name) @function
        (function_declaration) @function (secondary_constructor "constructor" @name) @method"""
    uses = """(call_expression . (identifier) @calls)
        (call_expression . (navigation_expression . (_) @receiver (identifier) @calls .))
        (infix_expression . (_) @receiver . (identifier) @calls . (_) .)
        (function_declaration (function_value_parameters) @takes)
        (delegation_specifier [(user_type) @inherits (constructor_invocation (user_type) @inherits)
            (explicit_delegation . (user_type) @inherits)])
        (package_header (qualified_identifier) @package)
        (import (qualified_identifier) @from "*" @all) @import
        (import (qualified_identifier) @from (identifier)? @alias) @import
        (parameter (identifier) @name (_) @stated) @binds (lambda_parameters (variable_declaration) @binds)
        (class_parameter (identifier) @name . (_) @stated) @field
        (class_body (property_declaration (variable_declaration (identifier) @name (_) @stated)) @field)
        (class_body (property_declaration (variable_declaration (identifier) @name) (call_expression) @value) @field)
        (block (property_declaration (variable_declaration (identifier) @name (_) @stated)) @binds)
        (block (property_declaration (variable_declaration (identifier) @name) (call_expression)? @value) @binds)"""
    layout = LINE_ENDS
    atoms = ("string_literal", "character_literal", "number_literal", "float_literal")
    packages_hide = True
    selves = ("this",)
    built_in = ("also", "equals", "first", "hashCode", "isEmpty", "let", "run", "to", "use", "with")

    def prepare_source(self, source: bytes) -> bytes:
        # Without the last line end, the grammar's scanner never returns from an annotation that ends the file.
        return _WHERE.sub(rb"\1_here", _GUARD.sub(rb"\1, ", source)) + b"\n"

    def read_declaration(self, found: Capture, nested: bool) -> tuple[str, str, str]:
        kind, _, name = super().read_declaration(found, nested)
        # Inside a type, an extension is a member of that type.
        owner = "" if nested else without_arguments(found.parts.get("owner")).rstrip("?")
        return kind, owner, name.strip("`")

    def argument_count(self, found: Capture) -> int | None:
        call = found.node.parent
        if call and call.type == "navigation_expression":
            call = call.parent
        if call is None or call.parent is None or call.type != "call_expression":
            return None
        parts = list(call.children)
        for child in call.children[1:]:
            parts += child.children
        # The grammar reads a trailing lambda as a second call around the first.
        if call.parent.type == "call_expression" and call.next_named_sibling:
            parts.append(call.next_named_sibling)
        return sum(each.type in ("value_argument", "annotated_lambda") for each in parts)
