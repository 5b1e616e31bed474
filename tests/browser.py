"""Headless Chromium, and the explorer as a user meets it in any browser's tab."""

import json
import shutil
from contextlib import contextmanager
from functools import partial

_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


def chromium_path():
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


@contextmanager
def chromium():
    """Yields a maker of tabs."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield partial(ChromiumTab, playwright.chromium.launch(executable_path=chromium_path(), args=_QUIET))


class ChromiumTab:
    def __init__(self, browser, **options):
        self.page = page = browser.new_page(**options)
        self.logged, self.requests = [], []
        page.on("console", lambda message: self.logged.append(message.text))
        page.on("pageerror", lambda error: self.logged.append(str(error)))
        page.on("request", lambda request: self.requests.append(request.url))
        self.evaluate, self.close = page.evaluate, page.close
        self.open, self.reload, self.back = page.goto, page.reload, page.go_back
        self.press, self.write, self.click = page.keyboard.press, page.keyboard.insert_text, page.mouse.click

    def resize(self, width, height):
        self.page.set_viewport_size({"width": width, "height": height})


class Explorer:
    """An open page. The canvas has no elements, so places on it are asked of the page's script."""

    def __init__(self, tab, url, width=1440, height=900):
        self.tab, self.evaluate = tab, tab.evaluate
        tab.resize(width, height)
        tab.open(url)
        self.until("'ready' in document.body.dataset")

    def call(self, function, *arguments):
        return self.evaluate(f"({function})(...{json.dumps(arguments)})")

    def until(self, condition):
        held = self.evaluate(f"""new Promise((resolve) => {{
            const deadline = Date.now() + 30000;
            const look = () => ({condition}) || Date.now() > deadline ? resolve({condition}) : setTimeout(look, 10);
            look();
        }})""")
        assert held, condition

    def painted(self):
        self.evaluate("new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)))")

    def texts(self, selector):
        return self.call("(css) => [...document.querySelectorAll(css)].map((each) => each.textContent)", selector)

    def text(self, selector="#panel"):
        (found,) = self.texts(selector)
        return found

    def sections(self, pane="#panel"):
        """The rows under each heading. A row's texts are joined by " | "."""
        script = """(pane) => [...document.querySelectorAll(`${pane} section`)].map(({ children: [head, ...rows] }) => {
            const texts = (node) => (node.data === undefined ? [...node.childNodes].flatMap(texts) : node.data.trim());
            return [head.textContent, rows.map((row) => texts(row).filter(Boolean).join(" | "))];
        })"""
        return dict(self.call(script, pane))

    def is_in_sight(self, selector, text=""):
        """Whether the first such element with this text is on the screen, with nothing over it."""
        return self._middle(selector, text, scroll=False) is not None

    def _middle(self, selector, text, *, scroll):
        script = """(css, text, scroll) => {
            const found = [...document.querySelectorAll(css)].find((each) => each.textContent.includes(text));
            if (scroll) found.scrollIntoView({ block: "nearest" });
            const { x, y, width, height } = found.getBoundingClientRect(), middle = [x + width / 2, y + height / 2];
            return found.contains(document.elementFromPoint(...middle)) ? middle : null;
        }"""
        return self.call(script, selector, text, scroll)

    def drawn(self):
        return set(self.evaluate("scene.nodes.map((node) => node.name)"))

    def drawn_edges(self):
        script = "scene.links.map((link) => [link.source.name, link.predicate, link.target.name].join(' '))"
        return set(self.evaluate(script))

    def press(self, selector, key):
        self.call("(css) => document.querySelector(css).focus()", selector)
        self.tab.press(key)

    def type(self, words):
        """Search, and return the choices."""
        self.evaluate("document.activeElement.blur()")
        self.tab.press("/")
        self.evaluate("document.activeElement.select()")
        self.tab.write(words)
        return self.texts("#results li")

    def find(self, words):
        self.type(words)
        self.tab.press("Enter")

    def click(self, selector, text=""):
        self.tab.click(*self._middle(selector, text, scroll=True))

    def choose(self, label, value):
        """Pick a value in the menu with this label."""
        script = """(label, value) => {
            const menu = document.querySelector(`select[aria-label=${label}]`);
            if (![...menu.options].some((option) => option.value === value)) throw new Error(`no choice ${value}`);
            menu.value = value;
            menu.dispatchEvent(new Event("change"));
        }"""
        self.call(script, label, value)

    def commands(self, pane="#panel"):
        """The commands that a pane offers, by their labels."""
        return dict(zip(self.texts(f"{pane} .command small"), self.texts(f"{pane} .command code"), strict=True))

    def listed(self):
        """The ids in the list, once all of it is unfolded."""
        script = """() => {
            for (let more; (more = document.querySelector("#list .row.muted")); ) more.click();
            return [...document.querySelectorAll("#list .row")].map((row) => row.dataset.key);
        }"""
        return self.call(script)

    def go(self, address):
        """Follow a link within the page."""
        self.call(
            "(address) => new Promise((done) => { onhashchange = () => done(); location.hash = address; })", address
        )

    def click_node(self, name):
        self._click_canvas("(name) => onScreen(scene.nodes.find((node) => node.name === name))", name)

    def click_edge(self, source, target):
        script = """(a, b) => {
            const link = scene.links.find((link) => link.source.name === a && link.target.name === b);
            return [0.5, 0.4, 0.6, 0.3, 0.7].map((t) => along(curveOf(link), t)).find((at) => itemAt(at) === link);
        }"""
        self._click_canvas(script, source, target)

    def _click_canvas(self, place, *arguments):
        self.painted()  # The canvas may just have changed its size.
        at, corner = self.call(place, *arguments), self.evaluate("canvas.getBoundingClientRect().toJSON()")
        self.tab.click(corner["x"] + at["x"], corner["y"] + at["y"])

    def escape(self):
        self._leave(lambda: self.tab.press("Escape"))

    def back(self):
        self._leave(self.tab.back)

    def _leave(self, action):
        here = json.dumps(self.evaluate("JSON.stringify(place)"))
        action()
        self.until(f"JSON.stringify(place) !== {here}")

    def reload(self):
        self.tab.reload()
        self.until("'ready' in document.body.dataset")

    def resize(self, width, height):
        self.tab.resize(width, height)
        self.until(f"innerWidth === {width} && innerHeight === {height}")
        self.painted()
