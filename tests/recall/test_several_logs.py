import pytest
from support import rows

from lean_log import open_log

BOTH = ("--log", "web.csv", "--log", "api.csv")


@pytest.fixture
def project(folder):
    folder.write("web.csv", "id,name,problem,solution\na,Retry uploads,p,In the browser\nb,Dark mode,p,s\n")
    folder.write("api.csv", "id,name,problem,solution\na,Retry payments,p,On the server\n")
    folder.write("logs/chat.csv", "id,name,problem,solution\nc,users.csv loses a row,p,s\n")
    return folder


def test_context_and_search_say_which_log_each_row_is_from(project):
    expected = {("Retry uploads", "web.csv"), ("Retry payments", "api.csv")}
    for command in (["context"], ["search"], ["search", "--exact"]):
        table = project.run(*command, "retry", *BOTH).stdout.partition("\n# ")[0]
        assert {(row["name"], row["log"]) for row in rows(table)} == expected
    assert {(row["name"], row["log"]) for row in project.entries("search", "retry", *BOTH)} == expected


def test_the_best_match_leads_whichever_log_has_it(project):
    web, api = (open_log(project.root / name) for name in ("web.csv", "api.csv"))
    found = web.context("retry payments", also=[api])
    assert (found.entries[0].entry.name, found.entries[0].log, found.total) == ("Retry payments", api.path, 3)
    assert [entry.log for entry in web.search("retry payments", also=[api])] == [api.path]
    assert {hit.log for hit in web.context(also=[api]).entries} == {web.path, api.path}
    assert [hit.log for hit in web.context("retry", also=[web]).entries] == [None]


def test_other_commands_refuse_a_second_log(project):
    assert "one --log" in project.run("list", *BOTH, code=None).stderr
    assert project.run("add", "A", "--problem=p", "--log=web.csv", "--log=api.csv", code=None).returncode
    assert len(list(open_log(project.root / "api.csv"))) == 1


@pytest.mark.parametrize("words", [["users.csv"], ["data/users.csv"], ["users.csv", "loses", "rows"]])
def test_a_csv_that_does_not_exist_is_a_question(project, words):
    result = project.run("context", *words)
    assert ("loses a row" in result.stdout, result.stderr) == (True, "")


@pytest.mark.parametrize("command", [["search", "missing/log.csv", "users"], ["context", "logs/new.csv"]])
def test_a_log_that_does_not_exist_is_named(project, command):
    result = project.run(*command)
    assert (result.stdout, result.stderr) == (
        "No log entries found.\n",
        f"Note: there is no log at {command[1]}\n",
    )
