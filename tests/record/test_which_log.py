"""Which log a command means."""

import pytest
from support import Project

from lean_log import open_log


@pytest.mark.parametrize("named", [None, "logs/chat.csv", "./logs/chat.csv"])
def test_a_subfolder_of_a_project_without_git_uses_its_log(folder, named):
    open_log(folder.log).create()
    subfolder = folder.write("packages/web/package.json", "{}").parent
    open_log(named, cwd=subfolder).add("A task", "p")
    assert [entry.name for entry in open_log(cwd=folder.root)] == ["A task"]
    assert not (subfolder / "logs").exists()


def test_the_first_entry_goes_to_the_top_of_a_project_without_git(folder):
    folder.write("pyproject.toml", "")
    subfolder = folder.write("src/app.py", "").parent
    assert open_log(cwd=subfolder).path == folder.root / "logs/example.csv"


def test_a_log_in_the_home_folder_is_not_that_of_every_project(folder, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(folder.root))
    open_log(folder.log).create()
    project = Project(folder.root / "new")
    assert open_log(cwd=project.root).path == project.root / "logs/example.csv"


def test_a_submodule_uses_the_projects_log_until_it_has_its_own(repo):
    library = repo.clone("library")
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.root, "vendor/library")
    repo.add("In the project")
    repo.run("add", "In the submodule", "--problem=p", cwd="vendor/library")
    submodule = Project(repo.root / "vendor/library")
    assert len(repo.entries()) == 2
    assert not submodule.log.parent.exists()
    # Otherwise `sync` would send the project's log to the library's remote.
    assert open_log("logs/chat.csv", cwd=submodule.root).repository == repo.root
    open_log(submodule.log).create()
    assert open_log(cwd=submodule.root).path == submodule.log


def test_another_repository_inside_the_project_is_a_project_of_its_own(repo):
    open_log(repo.log).create()
    inner = repo.clone("project/inner")
    assert open_log(cwd=inner.root).path == inner.root / "logs/example.csv"
