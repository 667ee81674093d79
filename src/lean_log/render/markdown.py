"""An entry as a Markdown note, in which no value acts as YAML, HTML, a link or a heading."""

import json
import re
from collections.abc import Iterable, Iterator

from lean_log.model.entry import Entry
from lean_log.model.references import id_start
from lean_log.model.state import state_words
from lean_log.render.text import plain, segments

_PROPERTIES = ("created-at", "updated-at", "model", "created-by-agent", "last-commit-short-sha")
_SECTIONS = {"Problem": "problem", "Solution": "solution", "Action": "action", "Cause": "cause"}
# JSON allows these inside a string; YAML refuses them or reads a line break.
_NOT_IN_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
# Only what would act in its place is escaped, so that a note's source stays readable.
_MARKUP = re.compile(
    r"""[`*$] | \\(?![^\W_]) | (?<![^\W_])_ | _(?![^\W_])
      | \[(?=[\[^!]) | (?<=\[)\[ | \](?=[(:]|$)    # links, embeds, footnotes and callouts
      | ~(?=~) | (?<=~)~ | %(?=%) | (?<=%)% | =(?==\S) | (?<!\S)\#  # Obsidian's own, and tags
      | ^[>|] | ^[-=:](?=[-=:|\ \t]*$)             # quotes, tables and underlined headings
    """,
    re.VERBOSE | re.MULTILINE,
)
# A list stays a list where words or code follow its marker. Anything else there could start another block.
_LIST_MARKER = re.compile(r"^(\d+(?=[.)])|(?=[-+]))(.)(?!\S| (?:[^\W\d_]|\Z))", re.MULTILINE)
# Obsidian and its common plug-ins run blocks in these languages.
_RUNNABLE = re.compile(r"dataview.*|datacore.*|query|tasks|base|button|js-engine", re.IGNORECASE)


def note_text(entry: Entry, causes: Iterable[str], effects: Iterable[str], diff: bytes | None) -> str:
    """`causes` and `effects` are Markdown already."""
    sections = {title: _paragraphs(entry[column]) for title, column in _SECTIONS.items()}
    sections["Files"] = _bullets(code_span(plain(path)) for path in entry.files)
    sections["Causes"] = _bullets(causes)
    sections["Effects"] = _bullets(effects)
    sections["Other columns"] = _bullets(
        f"{markdown_line(name)}: {markdown_line(cell)}" for name, cell in entry.extra.items()
    )
    sections["Diff"] = _fenced(diff.decode(errors="replace").removesuffix("\n"), "diff") if diff else ""
    body = "".join(f"\n## {title}\n\n{text}\n" for title, text in sections.items() if text)
    heading = f"# {markdown_line(entry.name) or 'Untitled'}\n{_warning(entry)}"
    return f"---\n{''.join(_front_matter(entry))}---\n\n{heading}{body}"


def _warning(entry: Entry) -> str:
    """Readers skip front matter, and must not take a reversed or failed solution for the current one."""
    state, _, successors = entry.standing
    if state in ("solved", "open"):
        return ""
    by = " by " + ", ".join(code_span(plain(id_start(name))) for name in successors) if successors else ""
    return f"\n**{state_words(state).capitalize()}**{by}\n"


def _front_matter(entry: Entry) -> Iterator[str]:
    yield f"id: {_yaml(entry.id)}\ntitle: {_yaml(entry.name)}\n"
    state, _, successors = entry.standing
    yield f"state: {_yaml(state)}\n"
    values = {
        "replaced-by": successors,
        "tags": entry.tags,
        "tech-stack": entry.tech_stack,
        **{key: entry[key] for key in _PROPERTIES},
    }
    yield from (f"{key}: {_yaml(value)}\n" for key, value in values.items() if value)


def _yaml(value: object) -> str:
    return _NOT_IN_YAML.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(value, ensure_ascii=False))


def _bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def _escaped(prose: str) -> str:
    # Indented, a line would be code, and its escapes would show.
    prose = _MARKUP.sub(r"\\\g<0>", re.sub(r"\n[ \t]+", "\n", prose))
    prose = _LIST_MARKER.sub(r"\1\\\2", prose)
    return re.sub(r"&(?=#?\w+;)", "&amp;", prose).replace("<", "&lt;")


def _backticks(code: str, fewest: int) -> str:
    return "`" * max([fewest, *(len(run) + 1 for run in re.findall("`+", code))])


def code_span(code: str) -> str:
    fence = _backticks(code, 1)
    return f"{fence} {code} {fence}" if "`" in code else f"{fence}{code}{fence}"


def _fenced(code: str, language: str) -> str:
    fence = _backticks(code, 3)
    return f"{fence}{'' if _RUNNABLE.fullmatch(language) else language}\n{code}\n{fence}"


def _paragraphs(cell: str, *, blocks: bool = True) -> str:
    parts = [""]
    for kind, text, language in segments(cell):
        if kind == "prose":
            parts[-1] += _escaped(text if parts[-1] else text.lstrip())
        elif kind == "inline" or not blocks:
            # Two spans that touch would read as one with a longer fence.
            gap = " " if parts[-1].endswith("`") or kind == "block" else ""
            parts[-1] += gap + _escaped(language) + code_span(text.replace("\n", " "))
        else:
            parts += [_fenced(text, language), ""]
    return "\n\n".join(filter(None, map(str.strip, parts)))


def markdown_line(cell: str) -> str:
    return _paragraphs(cell, blocks=False).replace("\n", " ")
