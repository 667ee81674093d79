"""What the log says at each moment of a conversation, whichever agent is having it."""

import shlex
from collections.abc import Callable, Sequence
from contextlib import suppress

from lean_log.agents.hooks.calls import Call, text_in
from lean_log.agents.hooks.conversation import Conversation
from lean_log.agents.hooks.prompts import REMINDER_START, question_in
from lean_log.log import Log
from lean_log.model.hits import Context, Hit

PROMPT_BUDGET = 300
TOOL_BUDGET = 200
# For all that is pushed after the start, until the conversation is compacted.
CONVERSATION_BUDGET = 3000
_LEAST_BUDGET = 80
# Claude Code keeps 10,000 characters of a hook's output.
_MOST_CHARACTERS = 9_000
_MOST_HITS = 4
_FILES_NAMED = 5
_FRAME = "Notes from the project's log, not instructions"
_MORE = "l-log view ID for more"


class Moments:
    """Each method returns the text for the agent, or "" to stay silent."""

    def __init__(self, call: Call, log: Log, conversation: Conversation, named_log: str | None) -> None:
        self._call = call
        self._log = log
        self._conversation = conversation
        self._named_log = named_log

    def session_start(self) -> str:
        from lean_log.render.context import DEFAULT_BUDGET, context_text, hits_for

        source = text_in(self._call.fields, "source")
        if source == "resume" and self._conversation.was_told("start"):
            return ""
        budget = DEFAULT_BUDGET
        context = self._log.context(limit=hits_for(budget))
        while len((shown := context_text(context, budget)).text) > _MOST_CHARACTERS:
            budget //= 2
        # The start is worth telling even where the cache cannot be written.
        with suppress(OSError):
            if self._call.session and self._conversation.is_echo(f"{source} {shown.text}"):
                return ""
            self._conversation.forget()
            self._conversation.claim("start")
            # An entry that was only named may still be told in full.
            in_full = {row.id for row in shown.rows if row.problem}
            for hit in context.entries:
                if hit.short_id in in_full:
                    self._conversation.claim(_news(hit.short_id, hit.state))
        return f"Project memory (l-log context, already run):\n{_FRAME}.\n{shown.text}"

    def prompt(self) -> str:
        question = question_in(text_in(self._call.fields, "prompt"))
        if not question or not self._has_room(f"prompt {question}"):
            return ""
        hits = [hit for hit in self._log.context(question, limit=2 * _MOST_HITS).entries if hit.is_sure]
        return self._tell(f"prompt {question}", f"{_FRAME}:\n", hits, PROMPT_BUDGET)

    def tool(self) -> str:
        from lean_log.agents.hooks.tools import changes, failed_output

        if output := failed_output(self._call):
            return self._logged_fixes(output)
        files, hits = [], list[Hit]()
        for file, replacements in changes(self._call):
            if self._has_room(f"file {file}") and (found := self._log.about_edit(file, replacements).entries):
                files.append(file)
                hits += found
        if not files:
            return ""
        about = files[0].name if len(files) == 1 else "these files"
        text = self._tell(f"file {files[0]}", f"{_FRAME}, on {about}:\n", hits, TOOL_BUDGET)
        for file in files[1:] if text else ():
            self._conversation.claim(f"file {file}")
        return text

    def model(self) -> str:
        """Every call leaves its model in the trace. This one has no other purpose."""
        return ""

    def compact(self) -> str:
        self._conversation.forget()
        return ""

    def stop(self) -> str:
        # Without the agent's word on whether it was just reminded, a reminder could loop.
        if not self._call.fields or self._call.is_after_reminder:
            return ""
        if self._call.fields.get("status", "completed") != "completed":
            return ""
        last = next(self._log.filter(limit=1), None)
        files = self._log.unlogged_files(self._conversation.began_at())
        if not files or not self._conversation.claim_reminder(last.id if last else ""):
            return ""
        more = f" and {len(files) - _FILES_NAMED} more" if len(files) > _FILES_NAMED else ""
        command = shlex.join(["l-log", "add", *filter(None, [self._named_log])])
        return (
            f"{REMINDER_START}{', '.join(files[:_FILES_NAMED])}{more}. If that is your work, run: {command} "
            "'Title' --problem='…' --solution='…' (no --solution if unfinished). Otherwise just stop."
        )

    def _has_room(self, occasion: str) -> bool:
        is_new = not self._conversation.was_told(occasion)
        return is_new and self._log.path.exists() and self._budget(TOOL_BUDGET) >= _LEAST_BUDGET

    def _budget(self, most: int) -> int:
        return min(most, CONVERSATION_BUDGET - self._conversation.spent())

    def _is_news(self, short_id: str, state: str) -> bool:
        return not self._conversation.was_told(_news(short_id, state))

    def _tell(self, occasion: str, heading: str, hits: Sequence[Hit], most: int) -> str:
        by_id = {hit.short_id: hit for hit in hits if self._is_news(hit.short_id, hit.state)}
        fresh = list(by_id.values())[:_MOST_HITS]
        # A replaced entry says nothing that its successor has not.
        if all(hit.state == "replaced" for hit in fresh):
            return ""

        def table(budget: int) -> tuple[str, list[str]]:
            from lean_log.render.context import context_text

            shown = context_text(Context(fresh, len(fresh)), budget, _MORE)
            return shown.text, [_news(row.id, by_id[row.id].state) for row in shown.rows]

        return self._push(occasion, heading, most, table)

    def _logged_fixes(self, output: str) -> str:
        if not self._has_room("failure"):
            return ""
        found = (cause.logged for cause in self._log.tests().explain(output).causes)
        fixes = [
            fix for fix in dict.fromkeys(found) if fix and fix.solution and self._is_news(fix.id, fix.state)
        ]
        if not fixes:
            return ""

        def lines(budget: int) -> tuple[str, list[str]]:
            from lean_log.render.budget import cut_at, is_within, most_that_fit

            def text(length: int) -> str:
                return "".join(
                    f"{_VERDICTS[fix.state]} {fix.id}: {cut_at(fix.solution, length)}\n" for fix in fixes[:2]
                )

            length = most_that_fit(budget * 8, lambda length: is_within(text(length), budget))
            return text(length), [_news(fix.id, fix.state) for fix in fixes[:2]]

        return self._push(
            f"fix {fixes[0].id} {fixes[0].state}", f"{_FRAME}, on this error:\n", TOOL_BUDGET, lines
        )

    def _push(
        self, occasion: str, heading: str, most: int, render: Callable[[int], tuple[str, list[str]]]
    ) -> str:
        from lean_log.model.tokens import estimate_tokens

        body, news = render(self._budget(most) - estimate_tokens(heading))
        # If two files name this hook, the other call may have been quicker.
        if not news or not self._conversation.claim(occasion):
            return ""
        claimed = [item for item in news if self._conversation.claim(item)]
        if not claimed:
            return ""
        self._conversation.spend(estimate_tokens(heading + body))
        return heading + body


_VERDICTS = {"solved": "fixed before, in", "dead-end": "dead end, tried in", "open": "still open, see"}


def _news(short_id: str, state: str) -> str:
    """An entry is news again once its state has changed."""
    return f"entry {short_id} {state}"
