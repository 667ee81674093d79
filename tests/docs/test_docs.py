import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT, require

import lean_log
from docs import transcripts

PAGES = [ROOT / "README.md", ROOT / "AGENTS.md", *sorted(ROOT.glob("docs/*.md"))]


def examples(page):
    return "\n".join(re.findall(r"(?ms)^```python\n(.*?)^```", page.read_text("utf-8")))


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_python_examples_run(folder, page):
    script = folder.write("example.py", examples(page))
    result = subprocess.run([sys.executable, script], cwd=folder.root, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def test_the_command_page_is_current():
    generator = runpy.run_path(Path(__file__).with_name("write_commands.py"))
    assert generator["PAGE"].read_text("utf-8") == generator["page"](), generator["__doc__"]


def test_every_public_name_exists_and_is_documented():
    text = "".join(page.read_text("utf-8") for page in PAGES)
    assert all(getattr(lean_log, name) for name in lean_log.__all__)
    names = [*lean_log.__all__, *(name for name in vars(lean_log.Log) if not name.startswith("_"))]
    assert [name for name in names if not re.search(rf"`{name}\b", text)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in headings]


def test_the_sample_log_is_sound(folder):
    assert folder.run("check", ROOT / "logs/example.csv").stdout == "No problems found.\n"


@pytest.mark.parametrize("page", transcripts.PAGES, ids=lambda page: page.name)
def test_commands_print_what_the_page_shows(folder, page, monkeypatch):
    require(shutil.which("bash") and os.name == "posix", "a POSIX shell")
    monkeypatch.setenv("HOME", str(folder.root.parent))
    shown, real = transcripts.shown_and_real(page.read_text("utf-8"), folder.root)
    assert shown and real == shown, transcripts.__doc__


def test_the_readme_shows_real_output(folder):
    readme, tutorial = (page.read_text("utf-8") for page in (PAGES[0], transcripts.PAGES[0]))
    first = transcripts.BLOCK.search(readme)
    arguments = shlex.split(first["commands"].rpartition(".venv/bin/l-log ")[2])
    assert folder.run(*arguments, cwd=ROOT).stdout == first["output"]
    excerpts = re.findall(r"(?m)^\$ (.*\n)((?:[^`\n].*\n)+)", readme)
    assert len(excerpts) == 2
    blocks = [block for block in transcripts.BLOCK.finditer(tutorial) if block["output"]]
    for command, output in excerpts:
        shown = [
            transcripts.comparable([block["output"]]) for block in blocks if command in block["commands"]
        ]
        assert transcripts.comparable([output]) in shown
