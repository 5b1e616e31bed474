"""Converts a web page to text. Headings, lists and code are marked as in Markdown, so that it splits into blocks."""

from bs4 import BeautifulSoup
from markdownify import MarkdownConverter

from growmos.base.errors import GrowmosError
from growmos.base.text import squeezed

_SKIPPED_TAGS = ["title", "script", "style", "template", "noscript", "svg", "nav", "iframe", "select", "button"]
# Marks inside a sentence would only get into quotes.
_UNMARKED_TAGS = ["a", "img", "b", "strong", "i", "em"]


def html_to_text(html: str) -> tuple[str, str]:
    """Return the page's title and its text."""
    # html.parser raises on a marked section that it does not know.
    page = BeautifulSoup(html.replace("<![", "<!-["), "html.parser")
    title = squeezed(page.title.get_text()) if page.title else ""
    for tag in page(_SKIPPED_TAGS):
        tag.extract()
    converter = MarkdownConverter(
        heading_style="atx", bullets="-", strip=_UNMARKED_TAGS, escape_asterisks=False, escape_underscores=False
    )
    try:
        return title, converter.convert_soup(page).strip() + "\n"
    except RecursionError:
        raise GrowmosError("the page's tags nest too deeply", "save its text, and add the file") from None
