"""The question in a prompt, if it has one."""

import re

REMINDER_START = "Not logged yet: "
_LONGEST_QUESTION = 2000
# Agents wrap what they add to a prompt in tags such as <hook_context> and <system-reminder>.
_ADDED_BY_AGENT = r"(?s)<([a-z]+[_-][a-z_-]+)>.*?(?:</\1>|$)"
_SMALL_TALK = """
a again ahead all also and approved carry commit continue cool correct do done exactly fine first fix for go
going good great hello hi i is it keep let lgtm looks me next nice no nope not now of ok okay on one perfect
please proceed push resume retry right s second so sounds stop sure thank thanks that the then this to too
try undo wait with works y yeah yep yes you
"""


def question_in(prompt: str) -> str:
    """Empty for "yes, go on", which a log of any size would otherwise have a match for."""
    question = re.sub(_ADDED_BY_AGENT, " ", prompt[: 20 * _LONGEST_QUESTION]).strip()[:_LONGEST_QUESTION]
    words = set(re.findall(r"\w+", question.lower())).difference(_SMALL_TALK.split())
    # One word names a topic only if it is long, as an identifier or a sentence in Chinese is.
    has_topic = len(words) > 1 or any(len(word.encode(errors="replace")) >= 12 for word in words)
    return question if has_topic and not question.startswith(REMINDER_START) else ""
