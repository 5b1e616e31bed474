"""Browsers and stores that the tests share. Every test also holds that its pages log nothing and request nothing."""

import os
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.browser import Explorer, chromium, chromium_path
from tests.explorer import samples
from tests.explorer.firefox import firefox, firefox_path

# Read on import, since the tests themselves run without growmos's variables.
REQUIRED = os.environ.get("CI") == "true" and "GROWMOS_CONSUMERS" in os.environ


def need(found, what):
    if not found:
        (pytest.fail if REQUIRED else pytest.skip)(f"needs {what}, which .ci/run installs")


# Not for the session: Playwright's event loop would be in the way of later tests' own.
@pytest.fixture(scope="package")
def _chromium(new_machine):
    need(chromium_path() and find_spec("playwright"), "chromium and playwright")
    with chromium() as new_tab:
        yield new_tab


@pytest.fixture(scope="package")
def _firefox(tmp_path_factory, new_machine):
    need(firefox_path() and find_spec("websockets"), "firefox-esr and websockets")
    with firefox(tmp_path_factory.mktemp("firefox")) as new_tab:
        yield new_tab


@pytest.fixture
def browser():
    """Tests marked `in_both_browsers` replace this."""
    return "chromium"


@pytest.fixture
def explore(request, browser):
    new_tab, opened = request.getfixturevalue(f"_{browser}"), {}

    def open_page(repo, *arguments, size=(1440, 900), address="", **options):
        url = Path(repo.json("view", "--no-open", *arguments)["path"]).as_uri()
        opened[tab := new_tab(**options)] = url
        return Explorer(tab, url + address, *size)

    yield open_page
    noise = [[*tab.logged, *(each for each in tab.requests if not each.startswith(url))] for tab, url in opened.items()]
    for tab in opened:
        tab.close()
    assert not any(noise)


@pytest.fixture(scope="module")
def _shared_pages():
    pages = {}
    yield pages
    for page in pages.values():
        page.tab.close()


@pytest.fixture
def page(request, browser, tended, _shared_pages):
    """The explorer on `tended`, at its list of lessons. A module's tests share one tab in each browser."""
    if browser not in _shared_pages:
        new_tab = request.getfixturevalue(f"_{browser}")
        _shared_pages[browser] = Explorer(new_tab(), tended.page.as_uri())
    seen = _shared_pages[browser]
    seen.resize(1440, 900)
    seen.evaluate("(picked.clear(), openFolders.clear(), readings.clear(), pathInTree = null)")
    seen.go(f"view=lessons&test={request.node.name}")
    yield seen
    assert not seen.tab.logged and all(each.startswith(tended.page.as_uri()) for each in seen.tab.requests)


# Tests only read these.


@pytest.fixture(scope="session")
def tended(tmp_path_factory, new_machine):
    return samples.tended(tmp_path_factory.mktemp("tended"))


@pytest.fixture(scope="session")
def demo(tmp_path_factory, new_machine):
    return samples.demo(tmp_path_factory.mktemp("demo") / "tidewater")


@pytest.fixture(scope="session")
def reshaped(tmp_path_factory, new_machine):
    return samples.reshaped(tmp_path_factory.mktemp("reshaped"))


@pytest.fixture(scope="session")
def learned(tmp_path_factory, new_machine):
    return samples.learned(tmp_path_factory.mktemp("learned"))
