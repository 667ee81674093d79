"""Telling a credential from the code, names and placeholders that stand in the same place."""

import re

from lean_log.model.masks import MASK, SHORTEST_SECRET

# Patterns are compiled as they are needed, since `add` seldom needs more than the first.
_WORD = r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+"
_VARIABLE = (
    r"^\$(?:[A-Z_\d]+$|[A-Za-z_]+$|[({]|env:|[A-Za-z_]{3,}(?:->|[./\[]))|^%\w+%$|^%[sdv]\b|%\(\w+\)s"
    r"|[$#]\{[A-Za-z_ ]{2}|\{\{[ .\w]+\}\}|\{\{ |\{(?:[a-z_][\w.\[\]]*|[A-Z_]+|\d?)\}|<%[= ]"
)
_BLANK = r"<[A-Za-z_ -]{3,}>|\*{3}|^\*\w+\*$|\.{3}|…|(?i:x{5})|^\W*$"
_ADDRESS = r"^[~.]{0,2}/[a-z_.-]{3,}/|^\w+://|^ENC[(\[]|^(?:arn|vault|file|env):"
_PATTERN = r"a-z|A-Z|0-9\]|\\[dsw][+*]"
# The quotes belong to two strings.
_CODE_BETWEEN = r"^\s|\s$|^[,)+.]\w* |^[+.]\w+[+.]$"
_NO_VALUE = "|".join([_VARIABLE, _BLANK, _ADDRESS, _PATTERN, _CODE_BETWEEN])
_FILE_NAME = r"[\w./-]+\.(?:pem|key|json|txt|ya?ml|html|crt|p12|jks|py|[jt]s|go|md|conf|env)"
# Numbers that belong to a name, as in `base64Token` and `Ed25519Key`.
_TECHNICAL_NUMBER = (
    r"(?i)(?:sha|aes|rsa|base|int|utf|md|curve|pkcs|secp|bytes|ed|(?<![a-z\d])(?:[ehr]s|[biupx]))[-_]?"
    r"(?:1|5|8|12|16|32|58|64|128|256|384|448|509|512|25519)(?!\d)|(?:oauth|pbkdf|argon|ec|ssh|\bv|_v)\d|k8s"
)
_EXPRESSION = r"[!&*(-]*([A-Za-z_]\w*)(?:[(\[{<,)]|!\(|::|->|[?!]?\.[A-Za-z_]|[?!]?$)"
_SPEAKABLE = (
    r"(?=.{3})(?=.*[aeiouy])(?!.*(?:[^aeiouy]{5}|q[^u]|[jvwxz][^aeiouyhnpst]|[^aeiouyndbl][jqxz]))[a-z]+"
    r"|db|id|pwd?|cfg|ctx|jwt|str|ssh|tls|https?|smtp"
)
_ABOUT_SECRETS = frozenset((
    "pass", "password", "passwords", "passwd", "passphrase", "pwd", "pw", "secret", "secrets", "token", "key",
    "credential", "credentials", "auth", "api", "access", "client", "user", "username", "db", "database",
))  # fmt: skip
_STAND_INS = _ABOUT_SECRETS | frozenset((
    "a", "abc", "an", "another", "any", "arg", "args", "bad", "bar", "baz", "be", "boolean", "bytes",
    "change", "changeit", "changeme", "config", "correct", "default", "dev", "development", "dummy",
    "empty", "enter", "example", "fake", "false", "foo", "foobar", "goes", "here", "hidden", "in",
    "incorrect", "insert", "invalid", "is", "it", "masked", "me", "mock", "my", "new", "no", "none", "not",
    "null", "of", "old", "optional", "other", "param", "placeholder", "please", "production", "redacted",
    "replace", "required", "sample", "some", "str", "string", "test", "testing", "the", "this", "to",
    "todo", "true", "undefined", "unknown", "unused", "val", "valid", "value", "with", "wrong", "your",
))  # fmt: skip


def words(name: str) -> list[str]:
    """`dbPassword2` is db, password and 2."""
    return [word.lower() for word in re.findall(_WORD, name)]


def is_placeholder(value: str) -> bool:
    """A variable, a path, or text that asks to be replaced."""
    if len(value) < SHORTEST_SECRET or MASK[:-1] in value or len(set(value)) < 3:
        return True
    if re.search(_NO_VALUE, value) or re.fullmatch(_FILE_NAME, value):
        return True
    parts = words(re.sub("password|pass|secret|key", r" \g<0>", value))
    is_made_of_words = re.fullmatch(r"[A-Za-z _.:-]+\d?", value) is not None
    return is_made_of_words and (parts[:1] == ["your"] or all(w in _STAND_INS or w.isdigit() for w in parts))


def is_code(value: str, *, is_setting: bool) -> bool:
    """Whether a value without quotes is an expression or a name. A setting holds no bare names."""
    if value.startswith(("$", "{", "[", "(", "<", "@", "=", "/", "|", ":", "0x")):
        return not is_random(value)
    found = re.match(_EXPRESSION, value)
    if not found or is_random(found[1]):
        return False
    if found[0] != found[1] and not value.endswith("!"):
        is_scrambled = len(re.findall(r"[a-z]\d+[a-z]|[#@^%$]", value)) >= 2
        return not (is_scrambled or (is_setting and is_random(value)))
    parts = words(re.sub(_TECHNICAL_NUMBER, "_", found[1]))
    digits = "".join(filter(str.isdigit, parts))
    if not digits:
        names_a_secret = "_" in value and not _ABOUT_SECRETS.isdisjoint(parts[-1:])
        return names_a_secret if is_setting else "_" in value or not value.islower()
    return len(digits) == 1 and any(len(part) > 1 and part in _STAND_INS for part in parts)


def is_mixed(value: str) -> bool:
    """Letters with digits or signs, as people make up a password."""
    rest = re.sub(_TECHNICAL_NUMBER, "", value)
    if " " in value or not re.search("[A-Za-z]", rest):
        return False
    return re.search(r"\d|[!@#$%^&*+=~]|\?.", rest) is not None and not _is_constant_name(value)


def is_random(value: str) -> bool:
    """As a machine makes a key: with many digits, or with letters that make few words."""
    if len(value) < 10 or " " in value or not value.isascii() or _is_constant_name(value):
        return False
    parts = words(re.sub(_TECHNICAL_NUMBER, "_", value))
    numbers = [part for part in parts if part.isdigit()]
    digits = "".join(numbers)
    if len(numbers) == len(parts):
        return len(digits) >= 16
    if len(numbers) >= 3 or (len(digits) >= 6 and len(set(digits)) > 3):
        return True
    if len(parts) == 1:
        return len(value) >= 20 and value.islower()
    changes_case = len(re.findall(r"[a-z][A-Z]|[A-Za-z]\d+[A-Za-z]", value))
    spoken = sum(len(part) for part in parts if re.fullmatch(_SPEAKABLE, part))
    return changes_case >= 2 and spoken < len(value) * (0.5 if len(value) < 20 else 0.7)


def is_plain(value: str, *, is_sure: bool) -> bool:
    """A password of words or digits. Unless the label `is_sure`, a short one is likelier the program's."""
    parts = words(value)
    if not value.isascii() or _is_constant_name(value):
        return False
    if " " in value:
        return len(parts) >= 4 and value.islower() and len(_STAND_INS.intersection(parts)) <= 1
    if is_sure:
        return True
    return len(value) >= 10 and not value.istitle() and _ABOUT_SECRETS.isdisjoint(parts) and "." not in value


def _is_constant_name(value: str) -> bool:
    return re.fullmatch(r"[A-Z]+\d{0,3}(?:_[A-Z]*\d{0,3})+", value) is not None
