"""The text of PDF and Word files, through the libraries of the `documents` extra."""

import logging
import zipfile
from pathlib import Path

from growmos.base import limits
from growmos.base.errors import GrowmosError

SUFFIXES = (".pdf", ".docx")
PAGE_BREAK = "\f"


def _pdf(path: Path) -> str:
    from pypdf import PdfReader

    logging.getLogger("pypdf").setLevel(logging.ERROR)  # It logs every fault that it recovers from.
    pages = []
    size = 0
    for page in PdfReader(path).pages:
        pages.append(page.extract_text().replace(PAGE_BREAK, "\n").strip())
        size += len(pages[-1])
        limits.enforce(f"the text of {path.name}", size, limits.DOCUMENT_BYTES, "bytes")
    return f"\n\n{PAGE_BREAK}".join(pages)


def _word(path: Path) -> str:
    import mammoth

    from growmos.formats.html_text import html_to_text

    with zipfile.ZipFile(path) as archive:
        size = sum(part.file_size for part in archive.infolist() if part.filename.endswith((".xml", ".rels")))
    limits.enforce(f"{path.name}, unpacked,", size, limits.OFFICE_BYTES, "bytes")
    with path.open("rb") as file:
        return html_to_text(mammoth.convert_to_html(file, convert_image=lambda _: []).value)[1]


_READERS = {"pdf": _pdf, "word": _word}


def read_office(path: Path) -> tuple[str, str]:
    """Return the kind of source ("pdf" or "word") and its text. A form feed separates a PDF's pages."""
    kind = "pdf" if path.suffix.lower() == ".pdf" else "word"
    try:
        limits.enforce(path.name, path.stat().st_size, limits.OFFICE_BYTES, "bytes")
        text = _READERS[kind](path)
    except ImportError:
        hint = 'run `pip install ".[documents]"` in a clone of growmos'
        raise GrowmosError(f"reading {path.name} needs the documents extra", hint) from None
    except GrowmosError:
        raise
    except Exception as error:  # Both libraries raise all kinds of errors on a damaged file.
        hint = "check the path, and that the file opens without a password"
        raise GrowmosError(f"cannot read {path.name}: {error}", hint) from None
    if not text.strip():
        raise GrowmosError(f"{path.name} holds no text", "if it is a scan, run OCR on it first")
    raw = text.replace("\0", "").replace("\r\n", "\n").replace("\r", "\n").encode(errors="replace")
    limits.enforce(f"the text of {path.name}", len(raw), limits.DOCUMENT_BYTES, "bytes")
    return kind, raw.decode()


def page_of(text: str, line: int) -> int:
    """Return the PDF page, counted from 1, that holds a line of the text."""
    return "".join(text.split("\n", line)[:line]).count(PAGE_BREAK) + 1
