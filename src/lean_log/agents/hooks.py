"""Claude Code's hooks: context for a new conversation, and one reminder to log before it stops."""

import hashlib
import json
import os
import shlex
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from lean_log.log import Log, open_log
from lean_log.model.errors import InputError
from lean_log.store.places import cache_folder

# Claude Code keeps 10,000 characters of a hook's output.
_MOST_CHARACTERS = 9_500
_FILES_NAMED = 5
_KEPT_SECONDS = 30 * 86400


def answer(event: str, payload: bytes, named_log: str | None = None) -> str:
    """What the hook prints for the JSON that Claude Code sent it."""
    if event not in ("session-start", "stop"):
        raise InputError(f"unknown event '{event[:40]}'", "use session-start or stop")
    # Without `stop_hook_active` a reminder could loop, so `stop` needs its payload.
    call = json.loads(payload if event == "stop" else payload.strip() or b"{}")
    log = _project_log(call, named_log)
    name = hashlib.sha256(repr((log.path, call.get("session_id"))).encode()).hexdigest()[:20]
    session = _Session(cache_folder() / "hooks" / name)
    if event == "session-start":
        with suppress(OSError):
            session.begin()
        return _context(log)
    return "" if call.get("stop_hook_active") else _reminder(log, session, named_log)


def _project_log(call: dict[str, Any], named: str | None) -> Log:
    """The agent may have changed folder, into a worktree or out of the project."""
    folders = [folder for folder in (call.get("cwd"), os.environ.get("CLAUDE_PROJECT_DIR")) if folder]
    logs = [open_log(named, cwd=folder) for folder in folders or [Path.cwd()]]
    return next((log for log in logs if log.path.exists()), logs[-1])


class _Session:
    """Empty files: one whose time is the conversation's start, and one for each reminder."""

    def __init__(self, stem: Path) -> None:
        self._stem = stem

    def begin(self) -> None:
        self._claim(self._stem)
        for other in self._stem.parent.iterdir():
            if other.stat().st_mtime < time.time() - _KEPT_SECONDS:
                other.unlink()

    def started_at(self) -> float:
        return self._stem.stat().st_mtime if self._stem.exists() else 0

    def claim_reminder(self, last_id: str) -> bool:
        """True once for each last entry."""
        return self._claim(self._stem.with_suffix("." + hashlib.sha256(last_id.encode()).hexdigest()[:12]))

    @staticmethod
    def _claim(path: Path) -> bool:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            path.touch(exist_ok=False)
        except FileExistsError:
            return False
        return True


def _context(log: Log) -> str:
    from lean_log.render.context import DEFAULT_BUDGET, context_text, hits_for

    budget = DEFAULT_BUDGET
    context = log.context(limit=hits_for(budget))
    while len(text := context_text(context, budget).text) > _MOST_CHARACTERS:
        budget //= 2
    return f"Project memory (l-log context, already run):\n{text}"


def _reminder(log: Log, session: _Session, named_log: str | None) -> str:
    files = log.unlogged_files(session.started_at())
    last = next(log.filter(limit=1), None)
    if not files or not session.claim_reminder(last.id if last else ""):
        return ""
    more = f" and {len(files) - _FILES_NAMED} more" if len(files) > _FILES_NAMED else ""
    command = shlex.join(["l-log", "add", *filter(None, [named_log])])
    reason = (
        f"Not logged yet: {', '.join(files[:_FILES_NAMED])}{more}. If that is your work, run: "
        f"{command} 'Title' --problem='…' --solution='…' (no --solution if unfinished). Otherwise just stop."
    )
    return json.dumps({"decision": "block", "reason": reason}) + "\n"
