"""`bun test`. A failure's details come before its name."""

import re
from typing import ClassVar

from lean_log.runs.formats.described import Block, Described
from lean_log.runs.formats.traces import read_trace
from lean_log.runs.model import Failure

_NAME = r"(?P<name>.+?)(?: \[[\d.]+m?s\])?$"
_RAN = r"Ran \d+ tests? across \d+ files?\."
_OPENS_ERROR = re.compile(r" *\d+ \| |error: |\w*Error: ")


class Bun(Described):
    name = "bun"
    start = r"bun test v\d"
    signs = _RAN
    heading = r"(?:::group::)?(?P<suite>\S+\.[cm]?[jt]sx?):$"
    passed = rf"(?:\(pass\)|✓) {_NAME}"
    crossed = rf"(?:\(fail\)|✗) {_NAME}"
    title = r"# (?P<error>Unhandled error) between tests$"
    stop = r"\((?:skip|todo)\) |[»✎] |bun test v"
    mute = r"\d+ tests? (?:failed|skipped|todo):$"
    noise = r"-{20,}$|::endgroup::|::error "
    summary = rf" +\d+ (?:pass|fail|skip|todo|errors?|expect\(\) calls|filtered out|snapshots?,.*)$|{_RAN}"
    end = _RAN
    counts: ClassVar = {
        "passed": r"(\d+) pass",
        "failed": r"(\d+) fail",
        "skipped": r"(\d+) skip",
        "todo": r"(\d+) todo",
    }

    def read(self, line: str, marker: str) -> bool:
        if marker.startswith("  ^ ") and self.crossed_out:
            # A timeout is explained under the test's name.
            self.crossed_out[-1].above.append(f"error: {marker[4:]}")
            return True
        return super().read(line, marker)

    def failure(self, block: Block) -> Failure:
        start = next((at for at, line in enumerate(block.lines) if _OPENS_ERROR.match(line)), 0)
        lines = [line.removeprefix("error: ") for line in block.lines[start:]]
        failure = read_trace(block.title["name"] or block.title["suite"], lines, block.title["suite"])
        failure.output = "\n".join(block.lines[:start]).strip()
        return failure
