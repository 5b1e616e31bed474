"""A program written against a release keeps working. Each release's list was printed by `tests/interface.py`."""

import pytest

from tests.interface import interface
from tests.support import FIXTURES

# The brief has more room by default, so that it can hold every lesson. A budget that is given works as it did.
CHANGED_DEFAULTS = {"Memory.context budget=800"}


@pytest.fixture(scope="module")
def today():
    return interface()


@pytest.fixture(params=["003ae6b", "bcf346b"])
def released(request):
    return set((FIXTURES / f"interface-{request.param}.txt").read_text(encoding="utf-8").splitlines())


def test_nothing_is_removed_or_changed(released, today):
    removed = released - today - CHANGED_DEFAULTS
    # An argument may become optional.
    assert [line for line in sorted(removed) if " requires " not in line] == []


def test_nothing_released_requires_a_new_argument(released, today):
    new_requirements = [line for line in sorted(today - released) if " requires " in line]
    assert [line for line in new_requirements if line.split(" requires ")[0] in released] == []
