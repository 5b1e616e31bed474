import json
import sys
import zipfile

import pytest

from growmos.base import limits
from growmos.formats.blocks import scheme_of, split
from tests.support import Repo


def notebook(*cells, outputs=(), indent=1):
    made = [{"cell_type": kind, "outputs": list(outputs), "source": text.splitlines(True)} for kind, text in cells]
    return json.dumps({"cells": made, "nbformat": 4}, indent=indent)


def pdf(*pages):
    from pypdf import PdfWriter
    from pypdf.generic import DictionaryObject, NameObject, StreamObject

    def named(**entries):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})

    writer = PdfWriter()
    font = named(Type=NameObject("/Font"), Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    for text in pages:
        page, stream = writer.add_blank_page(200, 200), StreamObject()
        stream.set_data(f"BT /F1 9 Tf 9 99 Td ({text}) Tj ET".encode())
        page[NameObject("/Resources")] = named(Font=named(F1=font))
        page.replace_contents(stream)
    return writer


@pytest.mark.parametrize(
    ("path", "text", "lines"),
    [
        (
            "a.rst",
            "=====\nTitle\n=====\n\nA::\n\n  # no\n\n  No\n  ---\n\nTwo\n~~~\n\nb\n\nThree\n^^^^^\n",
            [1, 12, 17],
        ),
        ("a.adoc", "= Title\n\n----\n== no\n----\n\n[[two]]\n== Two\n\n# no\n", [1, 7]),
        ("a.mdx", "import A from 'a'\n\n<Tabs>\n  ## One\n</Tabs>\n\n{/*\n# no\n*/}\n", [1, 4]),
        ("a.txt", "Intro\n\nUsage\n~~~~~\n\nText\n\nMore\n----\n", [1, 3, 8]),
        ("a.md", "---\ntitle: A\n---\n\nText\n\n# One\n", [5, 7]),
    ],
)
def test_a_format_is_cut_at_its_own_headings(path, text, lines):
    assert [block.line for block in split(text, scheme_of(path, text))] == lines


def test_front_matter_is_not_prose(repo):
    repo.write("docs/a.md", "---\nsidebar: 3\ntitle: Dispatch\n---\n\nHerald calls Kafka\n")
    assert "sidebar" not in repo.run("next").out
    repo.extract("docs/a.md", "Herald calls Kafka")
    repo.edit("docs/a.md", "3", "4")
    assert repo.json("scan")["changed"] == []
    answer = repo.run("ask", "dispatch").out
    assert "docs/a.md:6" in answer and "sidebar" not in answer


@pytest.mark.parametrize("indent", [1, None])
def test_a_notebook_is_its_cells(repo, indent):
    cells = [("markdown", "# Trial\nProbe reads Ledger"), ("code", '# no heading\nload("ledger")')]
    repo.write("docs/a.ipynb", notebook(*cells, indent=indent))
    for shown in (repo.run("next").out, repo.run("ask", "what reads the ledger").out):
        assert 'load("ledger")' in shown and "cell_type" not in shown
    repo.extract("docs/a.ipynb", "Probe reads Ledger")
    saved = repo.write("docs/a.ipynb", notebook(*cells, outputs=[{"text": ["1\n", "2\n"]}], indent=indent)).read_text()
    assert repo.json("scan")["changed"] == []
    if indent:
        assert f"a.ipynb:{saved[: saved.index('Probe')].count(chr(10)) + 1}]" in repo.run("show", "Probe").out


def test_a_broken_notebook_is_named(repo):
    repo.write("docs/a.ipynb", '{"cells": 3}')
    assert "docs/a.ipynb is read as plain text" in repo.run("scan").err


def test_a_pdf_is_cited_by_page(repo):
    pdf("Cover", "", "Herald calls Kafka").write(repo.root / "spec.pdf")
    repo.run("add", "spec.pdf")
    repo.extract("spec.pdf", "Herald calls Kafka")
    assert "spec.pdf p. 3" in repo.run("show", "Herald").out
    assert "spec.pdf p. 3" in repo.run("why", repo.sql("SELECT id FROM relations")[0][0]).out


def test_a_word_file_keeps_its_headings(repo):
    body = '<p><pPr><pStyle w:val="Heading1"/></pPr><r><t>Plan</t></r></p><p><r><t>Herald calls Kafka</t></r></p>'
    space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    with zipfile.ZipFile(repo.root / "plan.DOCX", "w") as archive:
        archive.writestr(
            "word/document.xml", f'<document xmlns="{space}" xmlns:w="{space}"><body>{body}</body></document>'
        )
    repo.run("add", "plan.DOCX")
    assert "# Plan\n\nHerald calls Kafka" in repo.run("next").out


def test_office_files_that_cannot_be_read(repo, monkeypatch):
    pdf("").write(repo.root / "scan.pdf")
    assert "OCR" in repo.refused("add", "scan.pdf")
    for name in ("bad.pdf", "bad.docx"):
        repo.write(name, "not one")
        assert f"cannot read {name}" in repo.refused("add", name)
    monkeypatch.setattr(limits, "OFFICE_BYTES", 10)
    assert "over the limit" in repo.refused("add", "scan.pdf")
    monkeypatch.setitem(sys.modules, "pypdf", None)
    assert ".[documents]" in repo.refused("add", "bad.pdf")


def test_init_takes_every_format_and_next_puts_histories_last(tmp_path):
    repo = Repo.create(tmp_path / "new")
    order = ["README.rst", "docs/decisions/1.adoc", "docs/a.mdx", "docs/b.txt", "docs/history.rst"]
    for path in (*order, "requirements.txt", "guides/a.rst", "guides/b.md", "docs/c.pdf"):
        repo.write(path, f"Herald calls Kafka in {path}\n")
    said = repo.run("init", "--agent", "none").out
    assert "5 documents to extract" in said and "2 documents in guides/" in said and "passed over docs/c.pdf" in said
    assert sorted(order, key=repo.run("next", "--batch").out.index) == order
