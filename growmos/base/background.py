"""Starts work that outlasts the command."""

import os
import subprocess
import sys
from contextlib import suppress


def start_detached(module: str, *arguments: str) -> None:
    """Run a Python module in a process of its own, and do not wait for it."""
    # Without -P, a `click.py` in the repository would be imported in place of ours.
    command = [sys.executable, "-P", "-m", module, *arguments]
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.IDLE_PRIORITY_CLASS | subprocess.CREATE_NO_WINDOW
    nowhere = subprocess.DEVNULL
    with suppress(OSError):
        subprocess.Popen(
            command,
            cwd=os.path.abspath(os.sep),  # Windows cannot remove a folder that a process stands in.
            stdin=nowhere,
            stdout=nowhere,
            stderr=nowhere,
            start_new_session=True,
            creationflags=flags,
        )
