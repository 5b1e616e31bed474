"""Looking after lessons: the tree, the filters, a lesson's card and its commands. Counts are the command line's."""

import shlex
import shutil
from collections import Counter
from urllib.parse import urlencode

import pytest

from growmos.lessons.editing import list_records
from tests.explorer import in_both_browsers
from tests.support import Repo, with_real_data

TREE = """() => {
    for (let shut; (shut = document.querySelector("#groups [aria-expanded=false], #groups .row.muted")); ) shut.click();
    const count = (row, css) => Number(row.querySelector(css)?.textContent ?? 0);
    const rows = [...document.querySelectorAll("#groups li .row")];
    return rows.map((row) => [row.dataset.key.slice(5), [count(row, ".count"), count(row, ".doubted")]]);
}"""


def ids(lessons):
    return sorted(each["id"] for each in lessons)


def in_doubt(lessons):
    return [each for each in lessons if each["stale"] or each["drifted"] or each["disputed"]]


def assert_tree_agrees(seen, repo):
    tree = dict(seen.call(TREE))
    for path in sorted(tree, key=lambda path: not path.endswith("/"))[:30]:  # folders first
        counts = tree[path]
        lessons = list_records(repo.store, file=path).records
        assert counts == [len(lessons), sum(bool(each.marks()) for each in lessons if each.is_in_force())], path
    return tree


def open_card(page, repo, first_word):
    page.go(urlencode({"view": "lessons", "item": repo.ids[first_word]}))
    return page.sections()


@in_both_browsers
def test_every_folder_has_a_row_with_the_counts_of_records_list(page, tended):
    tree = assert_tree_agrees(page, tended)
    assert tree["src/"] == [5, 4] and tree["src/utils/"] == [2, 2] and "**/*.sql" in tree
    page.click("#groups .row", "commands/")
    assert sorted(page.listed()) == ids(tended.json("records", "list", "--file", "src/commands/"))


@pytest.mark.parametrize(("store",), with_real_data(["mulch"], ["stores/mulch"]))
def test_an_imported_store_has_the_same_counts_as_the_command_line(repo, explore, store):
    repo.run("import", "mulch", store)
    seen, lessons = explore(repo), repo.json("records", "list")
    assert seen.texts(".tab")[1:] == [f"Lessons{len(lessons)}", f"Attention{len(in_doubt(lessons))}"]
    assert assert_tree_agrees(seen, repo)


@in_both_browsers
def test_filters_combine_and_each_choice_has_its_count(page, tended):
    lessons = tended.json("records", "list")
    page.choose("Repository", "org")
    assert page.listed() == [tended.ids["Handbook:"]]
    page.choose("Repository", "here")
    assert sorted(page.listed()) == ids(lessons)
    domains = Counter(each["domain"] for each in lessons)
    assert page.texts("[aria-label=Domain] option")[1:] == [f"{name} ({domains[name]})" for name in sorted(domains)]
    page.choose("Type", "convention")
    page.choose("Domain", "sms")
    narrowed = tended.json("records", "list", "sms", "--type", "convention")
    assert sorted(page.listed()) == ids(narrowed)
    page.choose("Mark", "stale")
    assert sorted(page.listed()) == ids(each for each in narrowed if each["stale"]) != []


@in_both_browsers
def test_an_archived_lesson_is_shown_only_when_asked_for(page, tended):
    shelved = tended.ids["Shelved"]
    assert shelved not in page.listed() and page.type("shelved advice") == ["Nothing matches."]
    assert page.texts(".tab")[1] == f"Lessons{len(tended.json('records', 'list')) + 1}"  # with the handbook's
    assert page.type("shelved archived")[0].startswith("Shelved advice")
    page.tab.press("Escape")
    page.choose("Mark", "archived")
    assert page.listed() == ids(tended.json("records", "list", "--archived")) == [shelved]
    page.click("#list .row")
    assert page.commands() == {"Restore it": f"growmos records restore {shelved}"}


@in_both_browsers
def test_each_lesson_in_doubt_says_why_as_show_and_doctor_do(page, tended):
    doubted = ids(in_doubt(tended.json("records", "list")))
    page.click(".tab", f"Attention{len(doubted)}")
    assert sorted(page.listed()) == doubted
    findings = {each["item"]: each["detail"] for each in tended.json("doctor", code=None)}
    assert findings["Lessons in doubt"].startswith(f"{len(doubted)} lessons (1 drifted, 3 stale)")
    for key in doubted:
        page.click(f"#list .row[data-key={key}]")
        shown = tended.run("show", key).out
        assert tended.json("show", key)["doubts"][0]["why"] in page.text(".finding")
        for label in ("Confirm it", "Correct it", "Retire it"):
            assert f"{label}: {page.commands()[label]}" in shown

    page.click("#list .tool", "that nothing would bring")
    assert f"brings {len(page.listed())} lessons" in findings["Lessons out of reach"]


@in_both_browsers
def test_a_selections_commands_settle_it(page, tended, tmp_path):
    copy = Repo(shutil.copytree(tended.root, tmp_path / "shop", ignore=shutil.ignore_patterns("cache")))
    page.click(".tab", "Attention")
    page.click("#list .top input")
    page.click(f"#list input[aria-label='Select {tended.ids['Deleted']}']")
    commands = page.commands("#tray")
    assert {"Confirm 3 lessons", "Retire 3 lessons"} <= set(commands)
    page.click("#tray .command .tool")
    page.until("/Copied|Selected/.test(byId('tray').textContent)")
    copy.run(*shlex.split(commands["Confirm 3 lessons"])[1:])
    assert ids(in_doubt(copy.json("records", "list"))) == [tended.ids["Deleted"]]


def test_any_id_or_name_stays_one_word_of_a_command(page):
    words = ["it's $(x) `y`; z", "--all", "a\\b c"]
    command = page.call("(words) => withIds('run', words.map((id) => ({ id })))", words)
    assert shlex.split(command) == ["run", "--", *words] and "'it'\"'\"'s $(x) `y`; z'" in command


@in_both_browsers
def test_a_card_names_the_editor_and_shows_the_lesson_once(page, tended):
    card = open_card(page, tended, "Retry")
    first, second = tended.json("show", tended.ids["Retry"])["history"]
    assert page.text(".authors") == f"Reworded by Bo, {second['date']}. Recorded by Ada, {first['date']}"
    assert card["History"][0] == f"Reworded | Bo · {second['date']} | it doubled the bill | It said: | Retry twice"
    assert page.text().count("Retry once") == 1 and card["Evidence"] == ["issue | SHOP-7"]
    assert "reworded by Bo" in page.text("#list .row[aria-current=true]")


@in_both_browsers
def test_a_card_has_the_triggers_the_lines_that_break_it_and_the_waivers(page, tended):
    card = open_card(page, tended, "Printing")
    assert card["Triggers"] == ["Shown when | log", r"Forbids | print\(", "Forbids the command | ^make deploy"]
    assert card["Lines that break it today · 1"][0] == "src/commands/add.py:1 | print(1, '[secret]')"
    assert card["Waivers · 1"][0].endswith("| it is the user's own")
    ways = [row.split(" | ")[0] for row in card["How it reaches an agent"]]
    assert ways == ["By trigger", "As a check", "As a guard", "By likeness"]
    assert page.listed().count(tended.ids["Printing"]) == 1
    page.choose("Mark", "broken")
    assert sorted(page.listed()) == sorted([tended.ids["Printing"], tended.ids["Handbook:"]])


def test_the_brief_is_the_one_that_an_agent_gets_and_a_lost_lesson_is_flagged(page, tended):
    page.choose("Mark", "out of reach")
    lost = set(page.listed())
    assert {tended.ids["Lost"], tended.ids["Deleted"]} <= lost and tended.ids["Queries"] not in lost
    open_card(page, tended, "Lost")
    assert f"growmos records triggers {tended.ids['Lost']}" in page.commands().values()

    page.choose("Mark", "in the brief")
    assert sorted(page.listed()) == sorted(tended.json("context")["lessons"]) != []


def test_a_handbooks_lesson_is_shown_and_a_personal_one_never(page, tended):
    open_card(page, tended, "Handbook:")
    assert "from org" in page.texts("#panel .marks .mark")
    assert page.commands()["Opt out of it"] == f'growmos repos skip {tended.ids["Handbook:"]} --reason "REASON"'
    assert not any(command.startswith("growmos records") for command in page.commands().values())
    assert "Private habit" not in tended.page.read_text(encoding="utf-8")


@in_both_browsers
def test_a_clean_checkouts_commit_has_its_marks_and_the_past_says_that_it_is_unchecked(page, tended):
    assert page.text("#moment b") == "upkeep" and not page.texts(".unchecked")
    assert page.texts(".tab")[2] == f"Attention{len(in_doubt(tended.json('records', 'list')))}"
    page.press("#slider", "ArrowLeft")
    then = tended.json("records", "list", "--at", "HEAD~1")
    assert sorted(page.listed()) == ids(then) and page.texts(".tab")[2] == f"Attention{len(in_doubt(then))}"
    assert "not checked against the code" in page.text("#list .unchecked") and page.is_in_sight("#moment .mark")
    page.click("#list .row", "Retry twice")
    assert not page.commands() and not page.texts("#list input")


@in_both_browsers
def test_enter_moves_the_focus_to_the_card_and_escape_brings_it_back(page):
    page.press("#list .row", "ArrowDown")
    second = page.evaluate("document.activeElement.dataset.key")
    assert second == page.listed()[1]
    page.tab.press("Enter")
    assert page.evaluate("document.activeElement.id") == "panel" and page.text("#panel .marks code") == second
    page.escape()
    assert page.evaluate("document.activeElement.dataset.key") == second


@in_both_browsers
def test_search_finds_part_of_an_id_and_a_mark(page, tended):
    key = tended.ids["Standing"]
    for part in (key[:8], key[4:11]):
        assert page.type(part)[0].startswith("Standing code")
    stale = [each for each in tended.json("records", "list") if each["stale"]]
    assert page.type("stale")[-1].startswith(f"{len(stale)} matches")
    assert page.type("drifted run")[0].startswith("Anchored to run")
    page.tab.press("Escape")


@in_both_browsers
def test_a_phone_gives_the_list_and_the_card_its_whole_width(page):
    page.resize(390, 720)
    assert page.evaluate("[byId('list').clientWidth > 370, document.documentElement.scrollWidth]") == [True, 390]
    page.click(".folders")
    page.click("#groups .row", "src/")
    page.click("#groups .row", "old.py")
    page.click("#list .row", "Deleted file")
    assert page.is_in_sight("#panel blockquote") and page.is_in_sight("#panel .command .tool")
    page.click(".tab", "Attention")
    assert page.is_in_sight("#list .row")


@in_both_browsers
def test_the_choice_of_light_or_dark_is_kept(page):
    theme = "document.documentElement.dataset.theme"
    first = page.evaluate(theme)
    page.click("#theme")
    page.reload()
    assert page.evaluate(theme) != first
    page.evaluate("localStorage.clear()")


@in_both_browsers
def test_a_reload_after_the_next_view_shows_the_new_state(repo, explore):
    repo.run("link", "Herald", "calls", "Kafka")
    repo.commit("first")
    seen = explore(repo)
    seen.find("Herald")
    repo.run("link", "Herald", "calls", "Vault")
    repo.run("view", "--no-open")
    seen.reload()
    assert seen.text("#moment b") == "working tree" and "Vault" in seen.text()
    seen.press("#slider", "Home")
    seen.reload()
    assert "Vault" not in seen.text() and "has the latest state" in seen.text("#notice")


@in_both_browsers
def test_a_comparison_of_lessons_opens_on_them_and_an_early_date_says_so(tended, explore):
    seen = explore(tended, "--diff", "HEAD~1")
    assert seen.is_in_sight("#list .row", "Retry once") and seen.listed()[0] == tended.ids["Retry"]
    assert "Nothing was recorded yet at 2001-01-01" in explore(tended, "--at", "2001-01-01").text("#notice")


def test_joined_repositories_keep_their_lessons_authors_and_marks(tended, explore):
    tended.run("repos", "fetch")
    seen = explore(tended, "--repo", "all")
    assert seen.texts(".tab")[2] == f"Attention{len(in_doubt(tended.json('records', 'list')))}"
    seen.choose("Repository", "org")
    seen.click("#list .row", "Handbook")
    assert seen.text(".authors").startswith("Recorded by Tester")
