"""C#."""

from growmos.languages.language import Capture, Language, field_text


class CSharp(Language):
    name = "csharp"
    wheel = "c_sharp"
    suffixes = (".cs",)
    declarations = """[(class_declaration) (record_declaration)] @class (struct_declaration) @struct
        (interface_declaration) @interface (enum_declaration) @enum (delegate_declaration) @type
        [(method_declaration) (constructor_declaration) (destructor_declaration)] @method
        [(operator_declaration) (conversion_operator_declaration)] @method (local_function_statement) @function"""
    uses = """(invocation_expression function: [(identifier) (generic_name)] @calls arguments: (_) @arguments)
        (invocation_expression function: (member_access_expression expression: _ @receiver name: (_) @calls)
            arguments: (_) @arguments)
        (conditional_access_expression condition: (_) @receiver
            (invocation_expression function: (member_binding_expression name: (_) @calls) arguments: (_) @arguments))
        (invocation_expression function: (conditional_access_expression condition: (_) @receiver
            (member_binding_expression name: (_) @calls)) arguments: (_) @arguments)
        (object_creation_expression type: (_) @calls) (method_declaration parameters: (_) @takes)
        (base_list [(identifier) (generic_name) (qualified_name)] @inherits)
        (primary_constructor_base_type type: (_) @inherits)
        (namespace_declaration name: (_) @package) (file_scoped_namespace_declaration name: (_) @package)
        (using_directive name: (_) @alias [(identifier) (qualified_name)] @from) @import
        (using_directive !name [(identifier) (qualified_name)] @from @all) @import
        [(parameter) (declaration_pattern) (declaration_expression) (foreach_statement)] @binds
        (implicit_parameter) @binds (property_declaration) @field
        (field_declaration (variable_declaration type: (_) @stated (variable_declarator name: (_) @name))) @field
        (local_declaration_statement (variable_declaration type: (_) @stated
            (variable_declarator name: (_) @name (_)? @value))) @binds
        (using_statement (variable_declaration type: (_) @stated
            (variable_declarator name: (_) @name (_)? @value))) @binds"""
    atoms = ("_content", "_literal")
    packages_hide = True
    selves = ("this",)
    parent = "base"
    built_in = ("Add", "Append", "Clear", "Contains", "Dispose", "Equals", "GetHashCode", "Remove", "ToString")

    def read_declaration(self, found: Capture, nested: bool) -> tuple[str, str, str]:
        if found.node.type.endswith("operator_declaration"):
            operator = field_text(found.node, "operator") or field_text(found.node, "type").rpartition(".")[2]
            return found.kind, "", f"operator {operator}"
        return super().read_declaration(found, nested)
