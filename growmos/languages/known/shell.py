"""Shell scripts, read as Bash."""

import re
from collections.abc import Iterator

from growmos.languages.language import LINE_ENDS, Capture, Import, Language, text_of, with_citation

# What follows the last expansion in a path such as "$(dirname "$0")/lib/a.sh".
_LITERAL_TAIL = re.compile(r"(?:^|/)([\w./-]+)$")


class Shell(Language):
    name = "shell"
    wheel = "bash"
    suffixes = (".sh", ".bash", ".bats")
    file_names = (".bashrc", ".bash_profile", ".profile")
    declarations = "(function_definition) @function"
    uses = """(command name: (command_name (word) @calls))
        (command name: (_) @_runs . argument: (word) @calls (#any-of? @_runs "run" "trap"))
        (command name: (_) @_reads . argument: (_) @from (#any-of? @_reads "source" "." "load")) @import"""
    layout = LINE_ENDS
    atoms = ("string", "heredoc_body")
    selves = ()
    parent = ""
    joint = ""
    implicit_self = members_elsewhere = False

    def read_declaration(self, found: Capture, nested: bool) -> tuple[str, str, str]:
        return found.kind, "", text_of(found.node.child_by_field_name("name"))

    def read_use(self, found: Capture, source: bytes) -> tuple[str, str, str]:
        name = text_of(found.node)
        if "." in name:
            name = ""
        return found.kind, "", name

    def imports(self, found: Capture) -> Iterator[Import]:
        tail = _LITERAL_TAIL.search(re.sub("[\"']", "", text_of(found.parts["from"]))[-200:])
        if tail:
            yield from with_citation([Import("*", tail[1], "")], found.node)
