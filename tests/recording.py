"""Adding an entry in a real repository, and reading what its diff holds."""

import re

from lean_log import open_log
from lean_log.model.patch import split_patch


def record(project, **options):
    log = open_log(project.log, cwd=project.root)
    return log.diff(log.add("Task", "Problem", **options)) or b""


def changed_lines(patch):
    return [
        line.mark + line.text for file in split_patch(patch) for line in file.lines() if line.mark in "+-"
    ]


def edit(project, number, value):
    file = project.root / "app.py"
    file.write_text(re.sub(rf"line_{number} = .*", f"line_{number} = {value}", file.read_text()))
    return [f"-line_{number} = {number}", f"+line_{number} = {value}"]
