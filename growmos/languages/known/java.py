"""Java."""

from growmos.languages.language import Language


class Java(Language):
    name = "java"
    family = "jvm"
    suffixes = (".java",)
    declarations = """[(class_declaration) (record_declaration)] @class (enum_declaration) @enum
        [(interface_declaration) (annotation_type_declaration)] @interface
        [(method_declaration) (constructor_declaration) (compact_constructor_declaration)] @method
        (annotation_type_element_declaration) @method"""
    uses = """(method_invocation object: (_) @receiver name: (_) @calls arguments: (_) @arguments)
        (method_invocation !object name: (_) @calls arguments: (_) @arguments)
        (object_creation_expression type: (_) @calls) (method_declaration parameters: (_) @takes)
        (superclass (_) @inherits) (super_interfaces (type_list (_) @inherits))
        (extends_interfaces (type_list (_) @inherits))
        (package_declaration [(identifier) (scoped_identifier)] @package)
        (import_declaration (scoped_identifier) @from (asterisk) @all) @import
        (import_declaration (scoped_identifier) @from) @import
        [(formal_parameter) (enhanced_for_statement) (resource)] @binds
        (lambda_expression parameters: (identifier) @binds) (inferred_parameters (identifier) @binds)
        (local_variable_declaration type: (_) @stated
            declarator: (variable_declarator name: (_) @name value: (_)? @value)) @binds
        (field_declaration type: (_) @stated declarator: (variable_declarator name: (_) @name)) @field
        (record_declaration parameters: (_ (formal_parameter) @field))"""
    packages_hide = True
    selves = ("this",)
    members_elsewhere = locals_hide_methods = False
    built_in = ("equals", "hashCode", "length", "put", "size", "isEmpty", "getName", "valueOf")
