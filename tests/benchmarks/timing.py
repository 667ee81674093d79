"""Timing a process and printing the figures. Needs GNU time, for the peak memory."""

import compileall
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import lean_log

# pip compiles a package as it installs it, but not an editable one.
compileall.compile_dir(Path(lean_log.__file__).parent, quiet=2)

# Whoever runs this may have turned meaning on.
os.environ["XDG_CONFIG_HOME"] = os.path.join(tempfile.gettempdir(), "l-log-no-settings")

L_LOG = [str(Path(sys.executable).with_name("l-log"))]


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def run(command, *, cwd=None, code=0):
    """The wall time and peak memory of one run, with its output thrown away."""
    with tempfile.NamedTemporaryFile("r") as report:
        timed = ["/usr/bin/time", "--quiet", "-f", "%M", "-o", report.name, *map(str, command)]
        start = time.perf_counter()
        result = subprocess.run(timed, cwd=cwd, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        seconds = time.perf_counter() - start
        assert result.returncode == code, result.stderr
        return Cost(seconds, int(report.read()) / 1024)


def median(costs):
    return sorted(costs)[len(costs) // 2]._replace(megabytes=max(cost.megabytes for cost in costs))


def duration(seconds):
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.1f} s"


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
