"""Headless Chromium, and the explorer as a user meets it."""

import shutil
from contextlib import contextmanager

_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


def chromium_path():
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium_path(), args=_QUIET)


class Explorer:
    """An open page. The canvas has no elements, so places on it are asked of the page's script."""

    def __init__(self, browser, path, width=1440, height=900, **options):
        self.page = browser.new_page(viewport={"width": width, "height": height}, **options)
        self.errors, self.requests = [], []
        self.page.on("console", lambda message: self.errors.append(message.text))
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("request", lambda request: request.url == path.as_uri() or self.requests.append(request.url))
        self.page.goto(path.as_uri())
        self.page.wait_for_selector("body[data-ready]")

    def text(self, selector="#panel"):
        return self.page.text_content(selector)

    def drawn(self):
        return set(self.page.evaluate("scene.nodes.map((node) => node.name)"))

    def find(self, words):
        self.page.keyboard.press("/")
        self.page.keyboard.insert_text(words)
        self.page.keyboard.press("Enter")

    def click_node(self, name):
        self._click("(name) => onScreen(scene.nodes.find((node) => node.name === name))", name)

    def click_edge(self, source, target):
        self._click(
            """([a, b]) => {
                const link = scene.links.find((link) => link.source.name === a && link.target.name === b);
                return [0.5, 0.4, 0.6, 0.3, 0.7].map((t) => along(curveOf(link), t)).find((at) => itemAt(at) === link);
            }""",
            [source, target],
        )

    def _click(self, place, argument):
        self.page.click("canvas", position=self.page.evaluate(place, argument))
