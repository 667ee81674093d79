"""From an agent's call to the answer in its own form."""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from lean_log.agents.hooks.calls import Call
from lean_log.agents.hooks.conversation import Conversations
from lean_log.agents.hooks.moments import Moments
from lean_log.agents.hooks.protocols import CLAUDE
from lean_log.front import FrontLog, open_front
from lean_log.model.errors import InputError, NotIndexedError
from lean_log.model.problems import ignore

_MOMENTS: dict[str, Callable[[Moments], str]] = {
    "session-start": Moments.session_start,
    "prompt": Moments.prompt,
    "tool": Moments.tool,
    "model": Moments.model,
    "compact": Moments.compact,
    "stop": Moments.stop,
}
# What hooks leave to a process of its own.
CHORES: dict[str, Callable[[FrontLog], object]] = {"warm": FrontLog.warm}
_STILL_INDEXING = (
    "The project's log is being indexed. For recent work and open problems, run: l-log context\n"
)
_SECONDS_BETWEEN_WARMINGS = 60


def answer(moment: str, payload: bytes, named_log: str | None = None, agent: str | None = None) -> str:
    """What the hook prints for the JSON that the agent sent it."""
    if moment not in _MOMENTS:
        raise InputError(f"unknown event '{moment[:40]}'", f"use {', '.join(_MOMENTS)}")
    call, is_start, notes = Call(payload, agent), moment == "session-start", list[str]()
    log = _project_log(call, named_log, notes, is_start=is_start)
    conversations = Conversations(log.path, call.protocol.name)
    conversation = conversations.get(call.session, call.subagent)
    with suppress(OSError):
        conversation.leave_trace(moment, "" if call.subagent else call.model)
        if is_start:
            conversation.begin()
            conversations.discard_old()
        else:
            conversation.move_on()
    text = _STILL_INDEXING if is_start else ""
    try:
        text = _MOMENTS[moment](Moments(call, log, conversation, named_log, notes))
        if is_start:
            log.warm()
    except NotIndexedError:
        _warm(call, log, conversations)
    except Exception as error:
        # The installed command hides stderr, so `init --check` is where this shows.
        with suppress(OSError):
            conversation.leave_trace(f"{moment}, which failed: {error}")
        raise
    return text and _in_callers_form(call, moment, text)


def _project_log(call: Call, named: str | None, notes: list[str], *, is_start: bool) -> FrontLog:
    # Some notes are given only once, so a hook that would not pass them on must not listen.
    on_note = notes.append if is_start else ignore
    for folder in call.folders:
        log = open_front(named, cwd=folder, on_note=on_note, wait=False)
        if log.path.exists() or log.is_shared:
            break
    if is_start and log.is_shared and not log.path.exists():
        # git has deleted it, and only an unhurried opening brings it back.
        open_front(named, cwd=folder, on_note=on_note)
    return log


def _warm(call: Call, log: FrontLog, conversations: Conversations) -> None:
    from lean_log.agents.hooks.background import start_chore

    with suppress(OSError):
        if conversations.is_due("warm", _SECONDS_BETWEEN_WARMINGS):
            start_chore("warm", log.path, log.repository or Path(call.folders[0]))


def _in_callers_form(call: Call, moment: str, text: str) -> str:
    if moment == "session-start" and call.protocol is CLAUDE:
        return text
    reply = call.protocol.reminder(text) if moment == "stop" else call.protocol.context(call.event, text)
    return json.dumps(reply) + "\n"
