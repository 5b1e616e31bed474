import pytest

from growmos.commits.path_history import Companion, PathHistory, path_history
from tests.support import Repo


@pytest.fixture
def project(tmp_path):
    repo = Repo.create(tmp_path / "project")
    repo.write("app/a.py", "".join(f"line {number}\n" for number in range(50)))
    repo.commit("Start")
    return repo


def change(repo, message, *paths):
    for path in paths or ["app/a.py"]:
        repo.write(path, (repo.read(path) if (repo.root / path).exists() else "") + "more\n")
    return repo.commit(message)


def reverted(repo, path="app/a.py"):
    return [(each.reverted_subject, each.reason) for each in path_history(repo.store, path).reverts]


@pytest.mark.parametrize(
    ("message", "reason"),
    [
        (
            'Revert "Cache it"\n\nThis reverts commit ID.\n\nIt\nleaks.\n\nCloses #3\nSigned-off-by: A <a@b>',
            "It leaks.",
        ),
        ('Revert "Cache it"\n\nThis reverts commit ID because it leaks.', "because it leaks."),
        ('Revert "Cache it (#11)" (#12)', ""),
        ('Revert "Cache…" (#12)\n\n…it"\n\nThis reverts commit ' + "f" * 40 + ".", ""),
        ('[2.x] Revert "Cache it", too slow', "too slow"),
        ("Undo the cache (#12)\n\nReverts org/repo#11\r\n\r\nIt leaks.", "It leaks."),
        ("revert: cache it\n\nReason: it leaks", "Reason: it leaks"),
        ('revert: revert "Cache it"\n\nDetails:', ""),
        ("Stop the leak\n\nRevert ID #11", "Stop the leak"),
    ],
)
def test_ways_to_write_a_revert(project, message, reason):
    original = change(project, "Cache it (#11)")
    revert = change(project, message.replace("ID", original))
    for path in ("app/a.py", "app", "."):
        (found,) = path_history(project.store, path).reverts
        assert (found.commit, found.reverted_commit) == (revert, original)
        assert (found.reverted_subject, found.reason) == ("Cache it (#11)", reason)


def test_each_revert_of_a_revert_turns_it_round(project):
    change(project, "Cache it")
    for expected in ([("Cache it", "")], [], [("Cache it", "")], []):
        project.git("revert", "--no-edit", "HEAD")
        assert reverted(project) == expected


@pytest.mark.parametrize(
    "message", ['Reapply "Cache it"', "Reland: Cache it", "Cache it (#14)", "Again\n\nReapply: ID"]
)
def test_a_change_that_came_back_is_not_reverted(project, message):
    original = change(project, "Cache it")
    project.git("revert", "--no-edit", "HEAD")
    change(project, message.replace("ID", original))
    assert reverted(project) == []


def test_a_reverted_merge(project):
    project.git("switch", "-c", "cache")
    change(project, "Cache it")
    project.git("switch", "main")
    project.git("merge", "--no-ff", "-m", "Merge the cache", "cache")
    project.git("revert", "--no-edit", "-m1", "HEAD")
    assert reverted(project) == [("Merge the cache", "")]


def test_what_only_looks_like_a_revert_of_the_path(project):
    other = change(project, "Other work", "b.py")
    change(project, f'Revert "Other work"\n\nThis reverts commit {other}.', "b.py", "app/a.py")
    change(project, f'Squashed (#5)\n\n* Try\n\n* Revert "Try"\n\nThis reverts commit {"f" * 40}.')
    change(project, "Add a revert button")
    change(project, "revert")
    assert reverted(project) == []
    change(project, "Revert the upgrade, which broke Windows")
    assert reverted(project) == [("", "Revert the upgrade, which broke Windows")]


def test_companions_are_frequent_and_still_there(project):
    for number in range(7):
        change(
            project, "Work", "app/a.py", *["test.py", "gone.py", "app/b.py"] * (number < 4), *["rare"] * (number < 3)
        )
    for _ in range(4):
        change(project, "Reformat", "app/a.py", "rare", *(f"many/{number}" for number in range(30)))
    (project.root / "gone.py").unlink()
    assert path_history(project.store, "app/a.py").companions == [
        Companion("app/b.py", 4, 8),
        Companion("test.py", 4, 8),
    ]
    assert path_history(project.store, "app/").companions == [Companion("test.py", 4, 8)]
    assert path_history(Repo(project.root / "app").store, "a.py").companions == [Companion("b.py", 4, 8)]
    assert path_history(project.store, "app/*.py") == PathHistory()


def test_renames_are_followed(project):
    for message in ("One", "Cache it", 'Revert "Cache it"'):
        change(project, message, "app/a.py", "app/b.py")
    project.git("mv", "app", "lib")
    project.commit("Move")
    assert reverted(project, "lib/a.py") == [("Cache it", "")]
    assert path_history(project.store, "lib/a.py").companions == [Companion("lib/b.py", 4, 5)]


def test_missing_history_is_no_evidence(project, tmp_path):
    for message in ("One", "Cache it", 'Revert "Cache it"'):
        change(project, message, "app/a.py", "b.py")
    assert path_history(project.store, "app/a.py").companions
    assert path_history(project.clone(tmp_path / "three", "--depth=3").store, "app/a.py").companions == []
    for root in (project.clone(tmp_path / "one", "--depth=1").root, Repo.create(tmp_path / "new").root, tmp_path):
        assert path_history(Repo(root).store, "app/a.py") == PathHistory()
