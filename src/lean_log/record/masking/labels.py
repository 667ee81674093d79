"""Secrets that only their label gives away, as in `DB_PASSWORD = "…"` or `&api_key=…`.

The label says how little a value must look like a secret, and the value that it is no code or placeholder.
"""

import re
from enum import IntEnum
from string import ascii_letters, digits
from typing import NamedTuple

from lean_log.model.masks import MASK
from lean_log.record.masking.credentials import is_code, is_mixed, is_placeholder, is_plain, is_random, words

_KEYWORD_STARTS = (b"pass", b"pw", b"secret", b"token", b"key", b"credential", b"auth", b"sig")
_KEYWORD = re.compile(
    rb"(pass(?:word|wd|phrase|code)?|pwd?|secret|token|key|credentials?|auth(?:orization)?|sig(?:nature)?)"
    rb"(?:[_.-]?(?:\d|base|value|b64|hex|prod(?:uction)?|staging|dev|live|test|old|new|confirm(?:ation)?))?"
    rb"(?![a-z_])"
)
_TYPED = r":[ \t]*[\w&'\[\]<>|?.]{1,30}(?:[ ]\|[ ]\w+|[ ]str)?[ ]=|[ \t]string[ ]=|\[\][ ]="
# What joins a label to its value, and then the value.
_REST = rf"""(?ax) (?P<closed>\\?["'`]\]?|\*\*)?
    (?: (?P<assigns>[ \t]*(?:{_TYPED}|:=|=>|\?=|:-|:\*\*|[:=])[ \t]*)
      | (?P<value_key>(?:\r?\n[+-]?)?[ \t]+value[:=][ ]?)
      | (?P<tag>>)
      | (?P<default>\)?[ ](?:\|\||\?\?|or)[ ](?=["']))
      | (?P<argument>(?(closed),[ ]?|\()(?=["']))
      | (?P<space>[ ](?:(?:is|was|to)[ ])?)
    )
    (?: [bru]?(?P<quote>\\?["'`])(?!(?P=quote))(?P<quoted>[^\n]{{4,4000}}?)(?<!\\)(?P=quote)
      | (?P<bare>(?:(?![&;][ ]?[\w %\[\]]{{1,30}}=|,[a-z]\w{{2,30}}[:=]|&amp;|</)[^\s"'`\\]){{4,4000}})
    )"""
_LONGEST_LABEL_AND_VALUE = 100
_NAME_CHARACTERS = ascii_letters + digits + "_-"
_PASSWORDS = ("password", "passwd", "passphrase", "secret", "secretkey")
_SHORT_PASSWORDS = ("pass", "pwd", "pw", "passcode", "requirepass")
_SECRET_KEYS = (
    "api", "access", "account", "admin", "aes", "app", "application", "auth", "client", "consumer", "crypt",
    "deploy", "encryption", "hmac", "jwt", "licence", "license", "master", "priv", "private", "role",
    "server", "service", "session", "shared", "sign", "signing", "subscription", "webhook", "write",
)  # fmt: skip
# Before "key" or "token", these name something that opens nothing.
_NO_SECRET = frozenset((
    "cache", "continuation", "csrf", "foreign", "gpg", "idempotency", "next", "object", "page",
    "pagination", "partition", "pgp", "primary", "pub", "public", "publishable", "site", "sort", "storage",
))  # fmt: skip
_READS = frozenset(("get", "read", "load", "fetch", "find", "has", "is", "delete", "lookup", "require"))


class _Needs(IntEnum):
    """What a value must look like to be masked."""

    ANY_TEXT = 0
    LETTERS_AND_MORE = 1
    RANDOM_TEXT = 2


class _Labelled(NamedTuple):
    """A label that names a secret, and what follows it."""

    label: str
    needs: _Needs
    is_in_url: bool
    rest: re.Match[str]


def mask_labelled(text: str) -> tuple[str, int]:
    pieces: list[str] = []
    done = judged = 0
    for keyword in _keywords(text):
        labelled = _labelled(keyword, text) if keyword.start() >= max(done, judged) else None
        if labelled and (span := _secret_in(labelled)):
            pieces += [text[done : span[0]], MASK]
            done = span[1]
        elif labelled and labelled.rest["bare"]:
            # Otherwise a long run of minified code would be judged again at each label in it.
            judged = labelled.rest.end() - _LONGEST_LABEL_AND_VALUE
    return "".join([*pieces, text[done:]]), len(pieces) // 2


def _keywords(text: str) -> list[re.Match[bytes]]:
    """Several times faster than searching with a pattern. Each character becomes one byte."""
    lowered = text.encode("ascii", "replace").lower()
    found = []
    for start in _KEYWORD_STARTS:
        place = -1
        while (place := lowered.find(start, place + 1)) >= 0:
            found.append(_KEYWORD.match(lowered, place))
    return sorted(filter(None, found), key=re.Match.start)


def _labelled(keyword: re.Match[bytes], text: str) -> _Labelled | None:
    lead = text[max(0, keyword.start() - 80) : keyword.end(1)].replace("\\n", "\n")
    before = lead.rstrip(_NAME_CHARACTERS)
    label = lead[len(before) :]
    is_in_url = before.endswith(("?", "&", ";")) and text.startswith("=", keyword.end())
    needs = _label_needs(label, is_in_url=is_in_url)
    if needs is None:
        return None
    found = re.compile(_REST).match(text, keyword.end())
    if not found or not _joins(found, label, before):
        return None
    if found["argument"] or found["space"]:
        needs = max(needs, _Needs.LETTERS_AND_MORE)
    return _Labelled(label, needs, is_in_url, found)


def _secret_in(labelled: _Labelled) -> tuple[int, int] | None:
    label, needs, is_in_url, found = labelled
    group = "bare" if found["quoted"] is None else "quoted"
    value = found["quoted"] or found["bare"].rstrip(",;.:)]}>&")
    start = found.start(group)
    end = start + len(value)
    ends_line = found.string[end : end + 1] in "\r\n\\"
    # In a setting a bare word is text. In code it is a variable or a type.
    is_variable = label.isupper() and (found["assigns"] == "=" or (found["assigns"] == ": " and ends_line))
    is_setting = is_in_url or is_variable or bool(found["tag"] or found["value_key"])
    if is_placeholder(value) or (group == "bare" and is_code(value, is_setting=is_setting)):
        return None
    if is_random(value) or (needs < _Needs.RANDOM_TEXT and is_mixed(value)):
        return start, end
    is_text = group == "quoted" or is_setting or (ends_line and found["assigns"] == ": ")
    if needs == _Needs.ANY_TEXT and is_text and is_plain(value, is_sure=is_setting or label.isupper()):
        return start, end
    return None


def _label_needs(label: str, *, is_in_url: bool) -> _Needs | None:
    """None for a label that names no secret."""
    *others, last = words(label)
    previous = others[-1] if others else ""
    if last.endswith(_PASSWORDS) or (previous, last) == ("secret", "key"):
        return _Needs.ANY_TEXT
    if last in _SHORT_PASSWORDS:
        return (
            _Needs.ANY_TEXT if is_in_url or previous in ("db", "smtp", "mysql") else _Needs.LETTERS_AND_MORE
        )
    if last.endswith("key"):
        kind = last.removesuffix("key") or previous
        is_variable = label.isupper() and bool(kind) and kind not in _NO_SECRET
        return _Needs.RANDOM_TEXT if kind in _SECRET_KEYS or is_variable or (is_in_url and not kind) else None
    if last.endswith("token"):
        return _Needs.RANDOM_TEXT if _NO_SECRET.isdisjoint(others[-2:]) else None
    is_secret = last in ("credential", "credentials", "auth", "authorization")
    return _Needs.RANDOM_TEXT if is_secret or (is_in_url and last in ("sig", "signature")) else None


def _joins(found: re.Match[str], label: str, before: str) -> bool:
    """Whether what stands between the label and the value gives the one to the other."""
    if found["tag"]:
        return before.endswith("<") and found.string.startswith("</", found.end("bare"))
    if found["argument"]:
        return words(label)[0] not in _READS and (not found["closed"] or before[-2:-1] == "(")
    if found["space"]:
        is_password = label.lower().endswith(("password", "passphrase", "requirepass"))
        is_command = label.startswith("--") or before.endswith(("ENV ", "export ", "setx ", "set "))
        is_said = found["space"] != " " or found["quote"] is not None or label == "requirepass"
        return is_command or (is_password and is_said)
    return True
