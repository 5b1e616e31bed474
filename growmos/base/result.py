"""What every operation returns."""

import msgspec


class Result(msgspec.Struct):
    """A result that the CLI and the MCP server can show without knowing what it is."""

    def render(self) -> str:
        """The result as plain text."""
        raise NotImplementedError

    def payload(self) -> object:
        """What `--json` prints."""
        return self

    def table(self) -> tuple[list[str], list[list[str]]] | None:
        """Columns and rows, where a terminal should show those and not the text."""
        return None

    def failed(self) -> bool:
        """Whether this is a failure or a finding, for which the command exits 1."""
        return False


class Message(Result):
    """The result of a command that has only a sentence to say."""

    message: str

    def render(self) -> str:
        return self.message
