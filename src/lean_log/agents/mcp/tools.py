"""The server's tools. Every word of their descriptions is paid for in every conversation."""

import re
from collections import deque
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from lean_log.agents.mcp.replies import CUT, Request, every_row, first_lines, first_rows
from lean_log.model.errors import InputError
from lean_log.model.filters import fold
from lean_log.model.references import ID_PREFIX, path_and_line
from lean_log.model.tokens import estimate_tokens
from lean_log.render.context import DEFAULT_BUDGET, context_text, hits_for
from lean_log.render.graph import STEP_HEADER, step_rows
from lean_log.render.machine import table_csv

LIST_BUDGET = 2000
DETAIL_BUDGET = 4000
LEAST_BUDGET = 100
# Clients drop a longer reply.
MOST_BUDGET = 25_000
# No row costs less, so a reply never needs more candidates than budget // this.
_CHEAPEST_ROW = 10

Arguments = Mapping[str, Any]
Schema = dict[str, Any]


class Tool(NamedTuple):
    description: str
    required: dict[str, Schema]
    optional: dict[str, Schema]
    run: Callable[[Request, Arguments], str]
    is_read_only: bool = True

    @property
    def schema(self) -> Schema:
        required = {"required": list(self.required)} if self.required else {}
        return {"type": "object", "properties": self.required | self.optional, **required}


def _text(arguments: Arguments, name: str, *, required: bool = True) -> str:
    value = arguments.get(name)
    if isinstance(value, bool | list | dict):
        raise InputError(f"{name} is not text", "give a string")
    text = "" if value is None else str(value)
    if required and not text.strip():
        raise InputError(f"{name} is missing or empty", "give it as a string")
    return text


def _flag(arguments: Arguments, name: str, default: bool) -> bool:
    value = str(arguments.get(name, default)).lower()
    if value not in ("true", "false"):
        raise InputError(f"{name} is not a boolean", "give true or false")
    return value == "true"


def _budget(arguments: Arguments, default: int) -> int:
    value = str(arguments.get("budget", default)).removesuffix(".0")
    if not re.fullmatch(r"[0-9]{1,12}", value) or int(value) < LEAST_BUDGET:
        raise InputError(f"budget '{value[:20]}' is not usable", f"give {LEAST_BUDGET} tokens or more")
    return min(int(value), MOST_BUDGET)


def _counted(total: int, which: str = "") -> Callable[[int], str]:
    return lambda shown: f"# {total - shown} {which}of {total} left out; raise budget\n" * (shown < total)


def _search(request: Request, arguments: Arguments) -> str:
    budget = _budget(arguments, LIST_BUDGET)
    limit = budget // _CHEAPEST_ROW
    found = request.log.search(_text(arguments, "query"), limit=limit)
    if not found:
        return request.nothing_found()

    def left_out(shown: int) -> str:
        # Counting every match of a common word would cost more than the search.
        total = f"{len(found)}{'+' * (len(found) == limit)}"
        return f"# best {shown} of {total}; add words or raise budget\n" * (
            shown < len(found) or shown == limit
        )

    return first_rows(found, request.room(budget), left_out)


def _history(request: Request, arguments: Arguments) -> str:
    wanted, budget = fold(_text(arguments, "taskName").strip()), _budget(arguments, LIST_BUDGET)
    matching = (entry for entry in request.log if wanted in fold(entry.name))
    numbered = deque(enumerate(matching, 1), budget // _CHEAPEST_ROW)
    if not numbered:
        return request.nothing_found()
    latest = [entry for _, entry in reversed(numbered)]
    return first_rows(latest, request.room(budget), _counted(numbered[-1][0], "earlier "), reverse=True)


def _context(request: Request, arguments: Arguments) -> str:
    question, budget = _text(arguments, "question", required=False), _budget(arguments, DEFAULT_BUDGET)
    if not request.log.path.exists():
        return request.nothing_found()
    more = "get_entry for detail, search_logs for more"
    context = request.log.context(question, limit=hits_for(budget))
    return context_text(context, request.room(budget), more).text


def _entry(request: Request, arguments: Arguments) -> str:
    reference, wants_diff = _text(arguments, "id"), _flag(arguments, "diff", False)
    budget = _budget(arguments, DETAIL_BUDGET)
    walk = request.log.related(reference, depth=1, replacements=True)
    entry = request.log.get(ID_PREFIX + walk.start.id)
    patch = request.log.diff(entry)
    room = request.room(budget)
    links = table_csv(STEP_HEADER, step_rows(walk)[1:]) if walk.steps else ""
    links = links and "\n" + first_lines(links, room // 4, "links")
    if patch is None:
        ending = "# this entry has no diff\n" * wants_diff
    else:
        ending = "" if wants_diff else "# diff=true adds its diff\n"
    left = room - estimate_tokens(links + ending)
    shows_diff = patch is not None and wants_diff
    text = every_row([entry], left * 2 // 3 if shows_diff else left, CUT)
    if patch is not None and wants_diff:
        ending = "\n" + first_lines(patch.decode(errors="replace"), left - estimate_tokens(text) - 1, "diff")
    return text + links + ending


def _why(request: Request, arguments: Arguments) -> str:
    target, budget = _text(arguments, "path").strip(), _budget(arguments, LIST_BUDGET)
    if "\0" in target:
        raise InputError("path holds a NUL character", "remove it")
    path, line = path_and_line(target)
    entries = request.log.why(path, line)
    if not entries:
        return request.nothing_found() if line is None else f"No log entry wrote {target}.\n"
    return first_rows(entries, request.room(budget), _counted(len(entries), "earlier "))


def _add(request: Request, arguments: Arguments) -> str:
    # Any column is taken, and any other name refused: ignoring one would lose its text.
    fields: dict[str, Any] = {**arguments, "diff": _flag(arguments, "diff", True)}
    for name in ("name", "problem"):
        fields[name] = _text(fields, name)
    for name in fields.keys() & {"diff_base", "redact", "also_files", "self"}:
        raise InputError(f"unknown field '{name}'", "leave it out")
    return f"{request.log.add(**fields).id}\nLog entry added successfully\n"


def _report_tests(request: Request, arguments: Arguments) -> str:
    from lean_log.render.runs.text import lean_text

    budget = _budget(arguments, DETAIL_BUDGET)
    return lean_text(request.log.tests().explain(_text(arguments, "input")), budget)


_STRING: Schema = {"type": "string"}
_BUDGET = {"budget": {"type": "integer", "description": "Max tokens"}}


def _string(description: str) -> Schema:
    return {**_STRING, "description": description}


TOOLS = {
    "get_context": Tool(
        "Call before a task: latest work and open problems, or what is known about a question.",
        {},
        {"question": _STRING, **_BUDGET},
        _context,
    ),
    "search_logs": Tool("Search the project's log, best first.", {"query": _STRING}, _BUDGET, _search),
    "get_task_history": Tool(
        "Entries whose name contains taskName, oldest first.", {"taskName": _STRING}, _BUDGET, _history
    ),
    "get_entry": Tool(
        "One entry with its causes and effects, and its git diff on request.",
        {"id": _string("Id, its first 8 characters, index or last")},
        {"diff": {"type": "boolean"}, **_BUDGET},
        _entry,
    ),
    "why": Tool(
        "Call before changing unfamiliar code: the entries behind it.",
        {"path": _string("File, folder or file:line")},
        _BUDGET,
        _why,
    ),
    "add_log": Tool(
        "Call after each task. Saves the git diff too. Lists are comma-separated.",
        {"name": _string("Title"), "problem": _STRING},
        {
            "solution": _string("Omit while still open"),
            "cause": _STRING,
            "action": _STRING,
            "tags": _STRING,
            "files": _string("Default: from the diff"),
            "tech-stack": _STRING,
            "causeIds": _string("Ids of entries that led here; closes open ones"),
            "model": _STRING,
            "created-by-agent": _STRING,
        },
        _add,
        is_read_only=False,
    ),
    "report_tests": Tool(
        "Shrink raw pytest, Jest, Vitest, go test, cargo test or JUnit output to its failures. Runs nothing.",
        {"input": _STRING},
        _BUDGET,
        _report_tests,
    ),
}


def call_tool(request: Request, name: str, arguments: Arguments) -> str:
    if name not in TOOLS:
        raise InputError(f"unknown tool '{name[:40]}'", f"use {', '.join(TOOLS)}")
    tool = TOOLS[name]
    given = {key: value for key, value in arguments.items() if value is not None}
    known = tool.schema["properties"]
    if tool.run is not _add and (unknown := [key for key in given if key not in known]):
        raise InputError(f"unknown argument '{unknown[0][:40]}'", f"{name} takes {', '.join(known)}")
    return tool.run(request, given) + request.note_lines()
