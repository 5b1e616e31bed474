"""The dependencies differ by platform, so that growmos installs wherever DuckDB does."""

import re
import tomllib

import pytest
from packaging.requirements import Requirement

from growmos.base import terms
from tests.support import PROJECT


def required(python, system, machine, darwin=0):
    environment = {
        "python_version": python,
        "sys_platform": system,
        "platform_machine": machine,
        "platform_version": f"Darwin Kernel Version {darwin}.6.0: Mon Jul 29" if darwin else "#1 SMP",
    }
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text("utf-8"))["project"]
    requirements = map(Requirement, project["dependencies"])
    return [each.name for each in requirements if not each.marker or each.marker.evaluate(environment)]


@pytest.mark.parametrize(
    ("platform", "has_wheel"),
    [
        (("3.14", "linux", "aarch64"), True),
        (("3.15", "linux", "x86_64"), False),
        (("3.11", "win32", "AMD64"), True),
        (("3.13", "darwin", "x86_64", 22), True),
        (("3.13", "darwin", "arm64", 21), False),
        (("3.14", "darwin", "arm64", 23), True),
        (("3.14", "darwin", "arm64", 22), False),
        (("3.14", "darwin", "x86_64", 24), False),
        (("3.15", "darwin", "arm64", 25), False),
    ],
)
def test_the_runtime_is_required_only_where_it_has_a_wheel(platform, has_wheel):
    names = required(*platform)
    assert ("onnxruntime" in names) == has_wheel
    assert ("PyStemmer" in names) != ("snowballstemmer" in names)


def test_both_stemmers_agree():
    words = set(re.findall("[a-z]+", (PROJECT / "docs/architecture.md").read_text("utf-8")))
    assert {word: terms._stem_in_python(word) for word in words} == {word: terms.stem(word) for word in words}
