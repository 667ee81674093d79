"""l-log's own key in a JSON or TOML settings file."""

import json
import re
import tomllib
from collections.abc import Mapping, Sequence
from typing import Any

from lean_log.agents.setup import json_text
from lean_log.agents.setup.edit import CannotEdit, with_paragraph, without_paragraph
from lean_log.agents.setup.json_text import Steps


def value_at(data: Any, steps: Steps) -> Any:
    for step in steps:
        if isinstance(step, str) and not isinstance(data, dict):
            return None
        data = data.get(step) if isinstance(step, str) else data[step]
    return data


def with_member(text: str, steps: Sequence[str], key: str | None, value: object) -> str:
    """Appends to the object or array at `steps`, making whatever is missing on the way."""
    data = json_text.parse(text, comments=True)
    found, kind = value_at(data, steps), list if key is None else dict
    if isinstance(found, kind):
        return json_text.append(text, steps, key, value)
    parent = value_at(data, steps[:-1])
    if isinstance(parent, dict) and steps[-1] in parent:
        raise CannotEdit(f'its "{steps[-1]}" is not a JSON {"array" if kind is list else "object"}')
    return with_member(text, steps[:-1], steps[-1], [value] if key is None else {key: value})


def without_member(text: str, steps: Steps) -> str:
    """Also takes out the objects and arrays that this leaves empty."""
    text = json_text.delete(text, steps)
    while (steps := steps[:-1]) and not value_at(json_text.parse(text, comments=True), steps):
        shorter = json_text.delete(text, steps)
        if shorter.count("/") < text.count("/"):
            break  # The user left a comment in it.
        text = shorter
    return "" if text.strip() == "{}" else text


def _changes(current: object, wanted: Mapping[str, object]) -> dict[str, object]:
    """An entry whose command the user changed is theirs; in ours, so are the keys that they added."""
    if not isinstance(current, Mapping):
        raise CannotEdit('its "l-log" is not a server')
    command = current.get("command")
    if (command[:2] != ["l-log", "mcp"]) if isinstance(command, list) else (command != "l-log"):
        return {}
    changes = {key: value for key, value in wanted.items() if key in current and current[key] != value}
    if isinstance(passed := wanted.get("env_vars"), list):
        theirs = list(current.get("env_vars", []))
        changes["env_vars"] = theirs + [name for name in passed if name not in theirs]
    return {key: value for key, value in changes.items() if current.get(key) != value}


class JsonKey:
    """`homes` lists the objects that may hold the key. The last that exists is used, else the first."""

    def __init__(
        self, homes: Sequence[Sequence[str]], key: str, value: Mapping[str, object], *, comments: bool
    ) -> None:
        self._homes = homes
        self._key = key
        self._value = value
        self._comments = comments

    @property
    def snippet(self) -> str:
        return self.add("")

    def _holders(self, data: object) -> list[Sequence[str]]:
        return [
            home
            for home in self._homes
            if isinstance(found := value_at(data, home), dict) and self._key in found
        ]

    def add(self, text: str) -> str:
        data = json_text.parse(text, comments=self._comments)
        for home in self._holders(data):
            for name, value in _changes(value_at(data, home)[self._key], self._value).items():
                text = json_text.replace(text, [*home, self._key, name], value)
            return text
        existing = [home for home in self._homes if value_at(data, home) is not None]
        return with_member(text, existing[-1] if existing else self._homes[0], self._key, self._value)

    def remove(self, text: str) -> str:
        for home in self._holders(json_text.parse(text, comments=self._comments)):
            text = without_member(text, [*home, self._key])
        return text


def _toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise CannotEdit(f"it is not valid TOML ({error})") from None


class TomlTable:
    """`[home.key]`. Each change is read back, and refused if it touched anything else."""

    def __init__(self, home: str, key: str, value: Mapping[str, object]) -> None:
        self._home = home
        self._key = key
        self._value = value

    @property
    def snippet(self) -> str:
        lines = (f"{name} = {json.dumps(value, ensure_ascii=False)}\n" for name, value in self._value.items())
        return f"[{self._home}.{self._key}]\n{''.join(lines)}"

    def add(self, text: str) -> str:
        import tomlkit

        servers = _toml(text).get(self._home, {})
        if not isinstance(servers, dict):
            raise CannotEdit(f"its {self._home} is not a table")
        document: Any = tomlkit.parse(text)
        if self._key in servers:
            if not (changes := _changes(servers[self._key], self._value)):
                return text
            document[self._home][self._key].update(changes)
        elif isinstance(document.get(self._home), tomlkit.items.InlineTable):
            document[self._home][self._key] = dict(self._value)
        else:
            return self._checked(text, with_paragraph(text, self.snippet))
        return self._checked(text, tomlkit.dumps(document))

    def remove(self, text: str) -> str:
        import tomlkit

        if value_at(_toml(text), [self._home, self._key]) is None:
            return text
        # By lines where it can be: tomlkit would take along the comments above the next table.
        name = rf"""{self._home}\.["']?{self._key}["']?(?:\.[\w-]+)*"""
        table = re.compile(rf"^[ \t]*\[{name}\].*\n?(?:\s*?^[ \t]*[^\s\[#].*\n?)*", re.MULTILINE)
        shorter = text
        while found := table.search(shorter):
            shorter = without_paragraph(shorter, *found.span())
        if shorter == text:
            document: Any = tomlkit.parse(text)
            del document[self._home][self._key]
            shorter = tomlkit.dumps(document)
        return self._checked(text, shorter)

    def _checked(self, old: str, new: str) -> str:
        def others(text: str) -> dict[str, Any]:
            data = _toml(text)
            data.setdefault(self._home, {}).pop(self._key, None)
            return data

        try:
            if others(old) == others(new):
                return new
        except CannotEdit:
            pass
        raise CannotEdit(f"its {self._home} is laid out in a way that l-log cannot change safely")
