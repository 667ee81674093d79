"""Compilers, linters and type checkers. Those of Rust and Go have files of their own."""

import re

from lean_log.runs.formats.checker import FILE, LINE, SNIPPET, Checker
from lean_log.runs.model import Failure

_COLUMN = r"(?P<column>\d+)"
_MESSAGE = r"(?P<message>.+)"
_SEVERITY = r"(?:fatal )?(?P<severity>error|warning)"
_PYTHON_FILE = r"(?P<file>(?:[A-Za-z]:)?[^\s:][^:]{0,400}?\.(?:pyi?|ipynb(?::cell \d+)?|toml))"
_PYTHON_RULE = r"(?P<rule>[A-Z]+\d+\b|[a-z]+(?:-[a-z]+)+(?=:)|SyntaxError(?=:)):? (?:\[\*\] )?"


class Ruff(Checker):
    """Also flake8 and pylint, whose lines are those of its `concise` format."""

    name = "ruff"
    findings = (
        rf" *--> {_PYTHON_FILE}:{LINE}:{_COLUMN}$",
        rf"{_PYTHON_FILE}:{LINE}:{_COLUMN}: {_PYTHON_RULE}{_MESSAGE}",
        rf" +{LINE}:{_COLUMN} +(?P<rule>[A-Z]+\d+) (?:\[\*\] )?{_MESSAGE}",
    )
    heading = (
        r"(?P<file>\S+\.pyi?):$|(?:(?P<severity>error|warning)\[)?"
        rf"(?P<rule>[A-Z]+\d+|[a-z]+(?:-[a-z]+)+|unformatted)\]?(?:\[\*\])?:? (?:\[\*\] )?{_MESSAGE}"
    )
    clean = r"All checks passed!$|Found \d+ errors? \(\d+ fixed, 0 remaining\)"
    noise = (
        rf"{SNIPPET}|(?:help|note|info): | += help|Found \d+ \w+s?(?:\.?$| \(\d+ fixed)"
        rf"|\[\*\] \d+ fix|No fixes av"
    )


class Mypy(Checker):
    name = "mypy"
    findings = (
        rf"(?P<file>(?:[A-Za-z]:)?[^\s:]+\.pyi?)"
        rf"(?::{LINE}(?::{_COLUMN})?(?::\d+)*)?: error:(?: {_MESSAGE})?$",
    )
    # --pretty wraps the message, and then quotes the line.
    more = r"(?!Found \d+ error|\S+: (?:note|error):)(?:\S| \[)"
    rule = r"\[(?P<rule>[a-z-]+)\]"
    clean = r"Success: no issues found in \d+ source"
    noise = rf"\S+\.pyi?(?::\d+)*: note: |{SNIPPET}|Found \d+ errors? in \d+ file"

    def _add(self, finding: dict[str, str]) -> None:
        super()._add({"message": "", **finding})

    def _failure(self, found: dict[str, str]) -> Failure:
        return super()._failure(found | {"message": found["message"].replace("\n", " ").strip()})

    def _continues(self, line: str) -> bool:
        return super()._continues(line) and not re.search(rf"{self.rule}$", self.found[-1]["message"])


class Pyright(Checker):
    name = "pyright"
    findings = (rf"  {FILE}:{LINE}:{_COLUMN} - {_SEVERITY}: {_MESSAGE}",)
    more = r"[ \xa0]{3,}\S"
    rule = r"\((?P<rule>report\w+)\)"
    clean = r"0 errors, \d+ warnings?, \d+ (?:information|note)s?$"
    noise = r"\d+ errors?, \d+ warnings?, |  .* - (?:information|note): "


class TypeScript(Checker):
    name = "tsc"
    findings = (
        rf"(?:(?P<file>\S.{{0,400}}?)\({LINE},{_COLUMN}\): )?{_SEVERITY} (?P<rule>TS\d+): {_MESSAGE}",
        rf"(?P<file>\S.{{0,400}}?):{LINE}:{_COLUMN} - {_SEVERITY} (?P<rule>TS\d+): {_MESSAGE}",
    )
    more = r"  +\S"
    noise = rf"{SNIPPET}|Found \d+ errors?(?:\.| in )|Errors +Files$| +\d+  \S+:\d+$"


class ESLint(Checker):
    name = "eslint"
    findings = (rf" +{LINE}:{_COLUMN} +{_SEVERITY}  +{_MESSAGE}",)
    heading = r"(?P<file>\S.*\.\w+)$"
    rule = r"(?<=  )(?P<rule>[\w@/-]+)"
    noise = r"✖ \d+ problems? \(| +\d+ errors? and \d+ warnings? potentially"


class Compiler(Checker):
    """`FILE:LINE: error: MESSAGE`, from gcc, clang, javac and many others, and Maven's form of it."""

    name = "compiler"
    findings = (
        # Gradle 4 prints its task's name before the first line.
        rf" *(?::[\w:]+(?=/))?(?P<file>(?:[A-Za-z]:)?[^\s:]+\.[\w+]+)"
        rf":{LINE}(?::{_COLUMN})?: {_SEVERITY}: {_MESSAGE}",
        rf"\[(?P<severity>ERROR|WARNING)\] (?P<file>\S.*?\.\w+):\[{LINE},{_COLUMN}\] {_MESSAGE}",
        rf"(?P<severity>[ew]): (?:file://)?(?P<file>\S+\.kts?):{LINE}:{_COLUMN} {_MESSAGE}",
    )
    more = r"(?:\[ERROR\])? +(?:symbol|required|found):"
    reach = 3
    rule = r"\[(?:-Werror[=,])?(?P<rule>[\w.=+,-]+)\]"
    noise = (
        rf"{SNIPPET}|\S+: (?:In |At |note: |  required )|In file included from| +from \S+[:,]$"
        rf"|compilation terminated"
        r"| *\d+ (?:error|warning)s?(?: and \d+ errors?)?(?: generated\.)?$|\w+: (?:all"
        r"|some) warnings being treated"
        r"|(?:\[ERROR\])? +location:"
    )
