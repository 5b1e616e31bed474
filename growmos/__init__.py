"""Shared, trustworthy memory for coding agents. The public API is what `__all__` names."""

from typing import TYPE_CHECKING

from growmos.base.errors import GrowmosError

if TYPE_CHECKING:
    from growmos.api import Memory

__version__ = "0.3.0"
__all__ = ["GrowmosError", "Memory", "__version__"]


def __getattr__(name: str) -> object:
    # The command line imports this package too, and must not pay for the API's imports.
    if name == "Memory":
        from growmos.api import Memory

        return Memory
    raise AttributeError(f"module 'growmos' has no attribute {name!r}")
