def test_on_day_one_it_says_what_the_repository_is_and_where_things_are(repo):
    repo.write(
        "README.md", "# Herald\n\n[![ci](b.svg)](x)\n\nHerald is a service that sends [texts](docs/a.md) to people.\n"
    )
    for path in ("app/send.py", "app/retry.py", "tests/test_send.py", "docs/adr/0001-kafka.md"):
        repo.write(path, "# One\n")
    repo.write("package.json", '{"name": "herald", "dependencies": {"left": "1", "right": "1"}}')
    brief = repo.run("context").out
    assert '"Herald is a service that sends texts to people." (README.md)' in brief and "0 entities" not in brief
    assert "Source files: app/ (2)\n" in brief and "Decisions: docs/adr/ (1 record)" in brief
    repo.run("harvest")
    assert "package.json" not in repo.run("context").out


def test_the_lessons_for_the_branchs_files_come_first(repo):
    for name in ("send", "retry"):
        repo.write(f"{name}.py", "")
        repo.run("record", "app", f"Mind {name}", "--files", f"{name}.py")
    repo.commit()
    repo.git("checkout", "-qb", "work")
    assert "this branch changes" not in repo.run("context").out
    repo.write("retry.py", "tries = 3")
    for _ in range(2):
        section = repo.run("context").out.partition("this branch changes:\n")[2].partition("Lessons")[0]
        assert "Mind retry" in section and "Mind send" not in section
        repo.commit()
