"""Finds the programs that growmos runs, never in the current folder."""

import errno
import os
import sys
from functools import cache


@cache
def _search(name: str, search_path: str) -> str:
    file_name = f"{name}.exe" if sys.platform == "win32" else name
    for folder in search_path.split(os.pathsep):
        file = os.path.join(folder.strip('"'), file_name)
        if os.path.isabs(file) and os.path.isfile(file) and os.access(file, os.X_OK):
            return file
    raise FileNotFoundError(errno.ENOENT, f"{name} is not on the PATH")


def find_program(name: str) -> str:
    """Return a program's absolute path. Raises `FileNotFoundError` if it is not installed.

    Given only the name, Windows would run a `git.exe` in the current folder, which may be anyone's repository. So
    would any system whose PATH has a relative or empty entry. `shutil.which` looks in those places too.
    """
    return _search(name, os.environ.get("PATH", os.defpath))
