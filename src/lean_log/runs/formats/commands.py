"""Telling which runner a command starts, and asking it for its best format."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

# These start the runner on this machine and hand it the words that follow its name.
_WRAPPER = re.compile(
    r"npx|pnpx|bunx|npm|pnpm|yarn|bun|node|uvx?|poetry|pipenv|pdm|hatch|pixi|rye|coverage|env|timeout|nice|time"
    r"|xvfb-run|cross-env|py(?:thon|py)?[\d.]*"
)
_TAKES_A_PACKAGE = ("--with", "--from", "--package", "-p", "--group", "--extra", "--filter", "add", "install")
_PYTEST_SETTINGS = ("pytest.ini", ".pytest.ini", "pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg")


class Plan(NamedTuple):
    command: list[str]
    runner: str = ""
    # Where the runner will write a report, beside what it prints.
    report: Path | None = None


def plan(command: Sequence[str], scratch: Path) -> Plan:
    """A report that the user asks for is left as it is, and read too."""
    words = list(command)
    runner, at = _find_runner(words)
    end = words.index("--", at) if "--" in words[at:] else len(words)
    own, report, added = words[at + 1 : end], None, list[str]()
    if runner == "go" and not _has(own, "-json", "--json"):
        # -C has to be the first flag.
        end = at + 1 + (2 if own[:1] == ["-C"] else bool(own and own[0].startswith("-C=")))
        added = ["-json"]
    elif runner == "pytest":
        report = _value(own, "--junitxml", "--junit-xml")
        # Without this, pytest shortens the values that it compares.
        added = ["-o", "verbosity_assertions=2"]
        if (
            "junit" not in " ".join(word for word in own if word.startswith(("-", "no:")))
            and not _is_junit_set()
        ):
            report = scratch / "report.xml"
            added.append(f"--junitxml={report}")
    elif runner == "jest":
        report = _value(own, "--outputFile", "--output-file")
        if report is None and not _has(own, "--json"):
            report = scratch / "report.json"
            added = ["--json", f"--outputFile={report}", "--testLocationInResults"]
    elif runner == "vitest":
        # Its JSON drops unhandled errors and deep diffs; its JUnit and its console text keep them.
        added = (
            []
            if re.search(r"--reporter[= ](default|verbose|dot|agent)", " ".join(own))
            else ["--reporter=default"]
        )
        if not any(word.startswith(("--outputFile", "--reporter")) for word in own):
            report = scratch / "report.xml"
            added += ["--reporter=junit", f"--outputFile.junit={report}"]
    return Plan([*words[:end], *added, *words[end:]], runner, report)


def _program(word: str) -> str:
    name = re.split(r"[/\\]", word)[-1].lower()
    return re.sub(r"\.(?:exe|cmd|[cm]?js)$|(?<=.)@.*", "", name)


def _find_runner(words: list[str]) -> tuple[str, int]:
    """The runner, and the position of the word that its own options follow."""
    names = [_program(word) for word in words]
    for at, name in enumerate(names if _WRAPPER.fullmatch(names[0]) else names[:1]):
        if at and words[at - 1] in _TAKES_A_PACKAGE:
            continue
        if (
            words[at].endswith((".py", ".sh"))
            or words[at] == "-c"
            or name in ("docker", "ssh", "tox", "make")
        ):
            break
        # npm keeps options for itself until it sees `--`.
        if name in ("pytest", "py.test", "-mpytest", "jest", "vitest") and (
            names[0] != "npm" or "--" in words[:at]
        ):
            return ("pytest" if "py" in name else name), at
        if name in ("go", "cargo") and "test" in words[at + 1 : at + 4]:
            return name, words.index("test", at)
    return "", 0


def _has(words: list[str], *options: str) -> bool:
    return any(word.partition("=")[0] in options for word in words)


def _value(words: list[str], *options: str) -> Path | None:
    for word, following in zip(words, [*words[1:], ""], strict=False):
        option, _, value = word.partition("=")
        if option in options:
            return Path(value or following)
    return None


def _is_junit_set() -> bool:
    """A second --junitxml would take the place of the project's own."""
    files = (folder / name for folder in (Path.cwd(), *Path.cwd().parents) for name in _PYTEST_SETTINGS)
    texts = [
        file.read_text("utf-8", "replace") for file in files if os.access(file, os.R_OK) and file.is_file()
    ]
    return any(
        re.search("--junit-?xml|no:junitxml", text) for text in [*texts, os.environ.get("PYTEST_ADDOPTS", "")]
    )
