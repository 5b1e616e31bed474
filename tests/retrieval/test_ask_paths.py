def test_a_path_that_is_mistyped_or_left_out_is_named(repo):
    repo.write("cli/args.go", "package cli\n// The arg list.\n")
    repo.write(".env", "PORT=1\n")
    ran = repo.run("ask", "arg.go")
    assert "`growmos ask cli/args.go`" in ran.err and "Strong" not in ran.out
    assert ".env is not read" in repo.run("ask", ".env").err
