"""Running a test command, and reading what it printed and wrote."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from lean_log.model.errors import InputError
from lean_log.runs.formats.commands import Plan, plan
from lean_log.runs.lines import last_lines, split_lines
from lean_log.runs.model import CUT_OFF, NO_TESTS, UNRECOGNISED, WHOLE_RUN, Run, run_error
from lean_log.runs.reading import LARGEST_OUTPUT, combined, read_path, too_large

_TAIL_BYTES = 20_000
_PYTEST_NO_TESTS = 5


def run_command(command: Sequence[str]) -> Run:
    with tempfile.TemporaryDirectory(prefix="l-log-", ignore_cleanup_errors=True) as scratch:
        planned, output = plan(command, Path(scratch)), Path(scratch, "output")
        earlier, started = _written(planned.report), time.monotonic()
        code, heard = _execute(planned, output)
        seconds = time.monotonic() - started
        run = _read(output)
        if planned.report and _written(planned.report) not in (None, earlier):
            report = _read(planned.report)
            if code == 0 and report.ok and not run.ok:
                # What looked red was printed by a test.
                run = report
            elif report.runner:
                run = combined(report, run)
        run.runner, run.duration = planned.runner or run.runner, seconds
        _account_for_exit(run, code, heard, output)
    return run


def _written(report: Path | None) -> int | None:
    return report.stat().st_mtime_ns if report and report.is_file() else None


def _read(path: Path) -> Run:
    try:
        return read_path(path)
    except InputError as error:
        # The runner's exit code must still get through.
        return Run(failures=[run_error(UNRECOGNISED, error.cause)])


def _account_for_exit(run: Run, code: int, heard: list[int], output: Path) -> None:
    """A run that ended badly is red and says why, whatever its tests said."""
    stop = heard[0] if heard else -code if code < 0 else 0
    run.exit_code = 128 - code if code < 0 else code or (128 + stop if stop else 0)
    kinds = {failure.type for failure in run.failures}
    if stop:
        name = next((known.name for known in signal.Signals if known == stop), f"signal {stop}")
        _note_ending(run, f"the runner was stopped by {name}")
    elif code == 0 and run.runner:
        # The runner was told to accept that.
        run.failures = [failure for failure in run.failures if failure.type != NO_TESTS]
    elif code and CUT_OFF in kinds:
        _note_ending(run, f"exit code {code}")
    elif (run.runner, code) == ("pytest", _PYTEST_NO_TESTS) and NO_TESTS in kinds:
        return
    elif code and kinds <= {UNRECOGNISED, NO_TESTS} and not run.unnamed:
        said = f"exit code {code} with {'no test results' if kinds else 'no failed test'}"
        tail = _tail(output)
        run.failures = [run_error("", f"{said}; the last lines:\n{tail}" if tail else said)]


def _note_ending(run: Run, ending: str) -> None:
    """On the error that the ending caused, if the output shows one."""
    caused = (f for f in run.failures if f.name == WHOLE_RUN or f.type in (CUT_OFF, "Crash"))
    if failure := next(caused, None):
        failure.notes += (ending,)
    else:
        run.failures.append(run_error("Interrupted", ending))


def _tail(output: Path) -> str:
    with output.open("rb") as file:
        file.seek(max(0, output.stat().st_size - _TAIL_BYTES))
        lines = split_lines(file.read().decode(errors="replace"))
    return last_lines(line for line in lines if not line.startswith('{"Time"'))


def _execute(planned: Plan, output: Path) -> tuple[int, list[int]]:
    """The exit code, and the signals passed on. A file takes the output: a daemon could hold a pipe open."""
    # Only a backtrace names the line of a Rust test that panics elsewhere.
    environment = {"RUST_BACKTRACE": "1", **os.environ} if planned.runner == "cargo" else None
    # Windows finds npx.cmd only by its full name.
    program = shutil.which(planned.command[0]) or planned.command[0]
    with output.open("ab") as sink:
        try:
            process = subprocess.Popen(
                [program, *planned.command[1:]],
                stdin=subprocess.DEVNULL,
                stdout=sink,
                stderr=subprocess.STDOUT,
                env=environment,
                start_new_session=True,
            )
        except OSError as error:
            remedy = "check its name and PATH, and give the command as separate words"
            raise InputError(f"cannot run '{planned.command[0][:80]}': {error.strerror}", remedy) from None
    with _passing_signals(process) as heard, _watched(process):
        while output.stat().st_size <= LARGEST_OUTPUT:
            with suppress(subprocess.TimeoutExpired):
                return process.wait(0.5), heard
        raise too_large()


@contextmanager
def _passing_signals(process: "subprocess.Popen[bytes]") -> Iterator[list[int]]:
    """The runner has its own process group, so it hears each signal once, and so do its workers."""
    heard: list[int] = []

    def pass_on(number: int, _: object) -> None:
        heard.append(number)
        # A Windows console gives Ctrl-C to the runner itself.
        if sys.platform != "win32":
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, number)

    with ExitStack() as stack:
        for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"):
            number = getattr(signal, name, None)
            # Under nohup, a hang-up stays ignored.
            if number and not (name == "SIGHUP" and signal.getsignal(number) == signal.SIG_IGN):
                stack.callback(signal.signal, number, signal.signal(number, pass_on))
        yield heard


@contextmanager
def _watched(process: "subprocess.Popen[bytes]") -> Iterator[None]:
    """Ends the runner if this process fails or is killed, which no signal handler would hear."""
    if sys.platform == "win32":
        try:
            yield
        finally:
            process.kill()
        return
    watch = ["/bin/sh", "-c", f"read done || kill -s KILL -- -{process.pid}"]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(
        watch, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True
    ) as watcher:
        yield
        watcher.communicate(b"\n")
