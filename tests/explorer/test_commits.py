"""The slider: each commit shows what was so then."""

from itertools import pairwise

import pytest

from growmos.explorer import timeline
from growmos.explorer.state import state_of
from growmos.graph.standing import of_citation
from growmos.projections.snapshots import snapshot
from growmos.retrieval.facts.show import show
from tests.explorer import in_both_browsers


def names(repo, *at):
    return {name for (name,) in repo.sql("SELECT name FROM entities", *at)}


def assert_entity_agrees(seen, card):
    entity, sections = card.entity, seen.sections()
    assert (seen.text("#panel h2"), seen.texts("#panel .marks .mark")) == (entity.name, entity.marks)
    assert seen.texts(".description") == [entity.description] * bool(entity.description)
    assert seen.texts(".aliases") == [f"Also called {', '.join(card.aliases)}"] * bool(card.aliases)
    assert sections.get("Sources", []) == card.refs
    profiles = [card.profile] if card.profile else []
    assert seen.texts(".profile p") == [each.summary for each in profiles]
    assert seen.texts(".profile .mark") == [mark for each in profiles for mark in each.marks]
    assert [row.split(" | ")[0] for row in sections.get("Lessons", [])] == [
        each.summary for each in card.related.records
    ]
    rows = {"Edges in": [], "Edges out": []}
    for edge in card.edges:
        heading, other = ("Edges out", edge.target_name) if edge.source == entity.id else ("Edges in", edge.source_name)
        rows[heading].append(" | ".join([other, *edge.caveats(), edge.predicate]))
    for heading, expected in rows.items():
        assert sorted(sections.get(heading, [])) == sorted(expected)


def assert_edge_agrees(seen, edge):
    assert seen.text("#panel h2") == f"{edge.source_name} {edge.predicate} {edge.target_name}"
    assert seen.texts("figure .place") == [str(each) for each in edge.citations]
    assert seen.texts("figure blockquote") == [f"“{each.quote}”" for each in edge.citations if each.quote]
    assert seen.texts("figure .mark") == [mark for each in edge.citations for mark in of_citation(each)]


def test_every_entity_at_every_commit_is_as_show_has_it(reshaped, explore):
    explore(reshaped, "--at", "merge")  # so that some commits come from the cache, and some do not
    seen, marks = explore(reshaped), set()
    seen.press("#slider", "Home")
    for commit in reshaped.git("log", "--reverse", "--format=%s").split():
        assert seen.text("#moment b") == commit
        assert (seen.drawn(), seen.drawn_edges()) == (
            names(reshaped, "--at", commit),
            set(reshaped.facts("--at", commit)),
        )
        store = reshaped.store.replace(at=commit)
        cards = [show(store, key) for (key,) in reshaped.sql("SELECT id FROM entities", "--at", commit)]
        for card in cards:
            seen.call("(item) => go({ item })", card.entity.id)
            assert_entity_agrees(seen, card)
        for edge in {edge.id: edge for card in cards for edge in card.edges}.values():
            seen.call("(item) => go({ item })", edge.id)
            assert_edge_agrees(seen, edge)
            marks.update(edge.marks)
        seen.press("#slider", "ArrowRight")
    assert marks == {"ended", "stale", "superseded"}


@pytest.mark.parametrize("sample", ["reshaped", "learned"])
def test_a_state_is_the_same_whichever_other_it_starts_from(sample, request):
    repo = request.getfixturevalue(sample)
    stores = [repo.store.replace(at=at, opened={}) for at in [None, *repo.git("log", "--format=%H").split()]]
    moments = [(store, snapshot(store), state_of(store, snapshot(store))) for store in stores]
    taken_over = 0
    for (store, graph, alone), (*_, other) in [*pairwise(moments), *pairwise(moments[::-1])]:
        found = state_of(store, graph, other)
        assert found == alone
        taken_over += sum(row is other.rows.get(key) for key, row in found.rows.items())
    assert taken_over


@in_both_browsers
def test_the_demos_first_commit_has_its_own_words_and_evidence(demo, explore):
    seen = explore(demo)
    seen.find("Team Almanac")
    assert "Herald" in seen.text(".description") and "Herald | owns" in seen.sections()["Edges out"]
    seen.press("#slider", "Home")
    assert seen.drawn() == names(demo, "--at", "v1") and "Tidewater v1" in seen.text("#moment")
    assert f"{len(demo.facts('--at', 'v1'))}edges" in seen.text("#health")
    assert seen.text(".description") == "Team that owns ETA Engine." and "Herald" not in seen.text()
    seen.find("Herald")
    assert set(seen.sections()["Sources"]) <= set(demo.git("ls-tree", "-r", "--name-only", "v1").split())


def test_the_slider_keeps_the_place_in_the_panel(demo, explore):
    seen = explore(demo, "--focus", "Herald", size=(1200, 560))
    seen.click("summary")
    seen.evaluate("byId('panel').scrollTop = 150")
    for key in ("Home", "End"):
        seen.press("#slider", key)
        assert seen.evaluate("byId('panel').scrollTop") == 150
    assert seen.evaluate("document.querySelector('details').open")


def test_a_move_to_the_past_is_announced_and_replay_returns(demo, explore):
    seen = explore(demo)
    assert seen.type("SOAP")[0] == "SOAPat another commit"
    seen.tab.press("Enter")
    assert "SOAP" in seen.drawn() and "Tidewater v1" in seen.text("#notice") and seen.evaluate("!byId('notice').hidden")
    seen.click_edge("Ledger API v1", "SOAP")
    assert "0004-ledger-api-v1.md" in seen.text()
    seen.click("#play")
    seen.until("byId('moment').textContent.includes('Tidewater v2')")
    assert "SOAP" not in seen.drawn() and "not in the graph at this commit" in seen.text()


@in_both_browsers
def test_search_and_focus_follow_a_rename(reshaped, explore):
    seen = explore(reshaped, "--at", "rename")
    seen.find("Herald")
    assert (seen.text("#panel h2"), seen.text("#moment b"), seen.text("#notice")) == ("Courier", "rename", "")
    seen.click("button", "Focus")
    around = seen.drawn() - {"Courier"}
    seen.press("#slider", "ArrowLeft")
    assert seen.text("#panel h2") == "Herald" and seen.drawn() == {"Herald", *around} and "Almanac" in around


def test_a_selection_follows_merges_and_splits(reshaped, explore):
    seen, shown = explore(reshaped, address="#item=service/pigeonpost"), []
    seen.press("#slider", "Home")
    for _ in range(6):
        shown.append(seen.text("#panel h2"))
        seen.press("#slider", "ArrowRight")
    assert shown == ["Pigeonpost"] * 3 + ["Gullwing"] * 2 + ["Pigeonpost"]
    assert "not in the graph at this commit" in seen.text()


def test_history_is_bounded_and_honours_at(reshaped, explore, monkeypatch):
    monkeypatch.setattr(timeline, "MOST_COMMITS", 2)
    seen = explore(reshaped, "--at", "merge")
    assert "The last 2 of 4 commits" in seen.text("#reach") and seen.drawn() == names(reshaped, "--at", "merge")
    seen.press("#slider", "Home")
    assert seen.drawn() == names(reshaped, "--at", "rename")
