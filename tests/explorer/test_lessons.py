"""Lessons and notes, what needs attention, search, and the advice of an empty page."""

from growmos.base import dates
from tests.explorer import in_both_browsers


def titles(seen, pane="#list"):
    return {heading: [row.split(" | ")[0] for row in rows] for heading, rows in seen.sections(pane).items()}


def test_lessons_and_notes_and_their_cards(learned, explore):
    seen, today = explore(learned), dates.today()
    seen.click(".tab", "Lessons4")
    listed = seen.sections("#list")
    assert f"Never text at night | drifted | sms · Ada · {today} | Convention" in listed["Lessons · 4"]
    assert listed["Notes · 1"] == [f"Rotate the carrier keys | Bo · {today} | Todo"]

    seen.click("#groups .row", "src/")
    seen.click("#groups .row", "send.py")
    assert list(titles(seen)) == ["Lessons · 2", "Notes · 1"]  # One names the file's folder.

    seen.click("#list .row", "Pool ran dry")
    card = seen.sections()
    assert seen.text().count("Add PgBouncer") == 1 and card["Fields"] == ["tags | capacity"]
    assert card["Outcomes"][0].startswith(f"success | {today}") and "Held through the sale" in card["Outcomes"][0]

    seen.click("#list .row", "Never text")
    assert seen.sections()["Anchors"] == ["src/send.py::send | drifted"]
    seen.click("#panel .row", "Herald")
    assert titles(seen, "#panel")["Lessons"] == ["Never text at night"]


def test_lessons_come_and_go_with_the_commits(learned, explore):
    seen = explore(learned, address="#view=lessons")
    assert seen.text("#moment b") == "working tree"
    seen.press("#slider", "Home")
    assert list(titles(seen)) == ["Lessons · 2"] and not seen.texts("#list .mark")


def test_one_list_has_all_that_needs_attention(learned, explore):
    seen = explore(learned)
    seen.click(".tab", "Attention7")
    assert {heading: sorted(rows) for heading, rows in titles(seen).items()} == {
        "drifted · 1": ["Never text at night"],
        "disputed · 2": ["Indent by four spaces", "Indent with tabs"],
        "unverified · 1": ["Ledger"],
        "stale · 3": ["Herald", "Herald", "Kafka"],
    }
    seen.click("#list .row", "Indent with tabs")
    assert "Indent by four spaces" in seen.sections()["Disputed by"][0]
    assert any(label.startswith("Keep it, and retire m_") for label in seen.commands())
    seen.click("#list .top input")
    assert seen.commands("#tray")["Have your agent read the source again"] == "growmos next --scan"


def test_search_covers_everything(learned, explore):
    seen = explore(learned)
    assert seen.type("no such thing") == ["Nothing matches."]
    for words, expected in (
        ("night text", "Never text at night"),
        ("pgbouncer", "Pool ran dry"),
        ("sale held", "Pool ran dry"),
        ("keys carrier", "Rotate the carrier keys"),
        ("vault feeds", "Ledger feeds Vault"),
    ):
        first, count = seen.type(words)
        assert first.startswith(expected) and count.startswith("1 match:")
    seen.find("pgbouncer")
    assert seen.text("#panel blockquote") == "Pool ran dry → Add PgBouncer"


@in_both_browsers
def test_search_takes_words_in_any_order_and_leads_to_the_rest(demo, explore):
    seen = explore(demo)
    for words, name in (("almanac team", "Team Almanac"), ("ADR 0009", "ADR-0009"), ("postgres", "PostgreSQL")):
        seen.find(words)
        assert seen.text("#panel h2") == name
    for question in ("who owns Herald?", "Who's owning Herald"):
        assert seen.type(question)[0].startswith("Team Almanac owns Herald")
    *first, last = seen.type("team")
    count = int(last.split()[0])
    assert len(first) == 8 and count > 30
    seen.click("#results li", "matches")
    assert seen.text("#list h2") == f"{count} matches for “team”"
    while seen.texts("#list .row.muted"):
        seen.click("#list .row.muted")
    assert len(seen.texts("#list .row")) == count


def test_an_empty_page_gives_advice_that_fits_the_store(repo, explore):
    seen = explore(repo)
    assert "growmos link" in seen.text("#empty") and "growmos record" in seen.text("#empty")

    repo.write("docs/a.md", "Herald calls Kafka\n")
    assert "1 document is waiting to be read: growmos next" in explore(repo).text("#empty")

    repo.run("record", "sms", "Never text at night", "--no-git")
    seen = explore(repo)
    assert seen.is_in_sight("#list .row", "Never text at night")
    seen.click(".tab", "Graph")
    assert "Under Lessons: 1 lesson." in seen.text("#empty") and "is empty" not in seen.text("#empty")

    repo.extract("docs/a.md", "Herald calls Kafka")
    seen = explore(repo)
    assert seen.texts(".metric") == ["2entities", "1edge", "1piece", "0isolated"]
    seen.press("#slider", "Home")
    assert seen.text("#empty") == "The graph had no entities at this commit."
