"""Claude Code's hooks, run as the installed settings say."""

import json
import shlex
import time

import pytest


@pytest.fixture
def claude(repo):
    repo.run("init", "--agent=claude")
    return repo


def fire(project, event, env=None, **fields):
    hooks = json.loads((project.root / ".claude/settings.json").read_text())["hooks"]
    _, *arguments = shlex.split(hooks[event][0]["hooks"][0]["command"].partition(" 2>")[0])
    call = {"session_id": "s1", "cwd": str(project.root), "hook_event_name": event, **fields}
    said = project.run(*arguments, stdin=json.dumps(call), env=env).stdout
    # File times move in ticks.
    time.sleep(0.02)
    return said


def reminder(project, **fields):
    said = fire(project, "Stop", **fields)
    assert not said or json.loads(said)["decision"] == "block"
    return said and json.loads(said)["reason"]


def test_a_new_conversation_gets_the_context(claude):
    claude.add("Uploads time out", "--problem=" + " " * 20 + "word" + (" " * 15 + "-") * 900)
    said = fire(claude, "SessionStart")
    assert "Uploads time out" in said and len(said) < 10_000


def test_it_reminds_once_for_each_stretch_of_unlogged_work(claude):
    fire(claude, "SessionStart")
    assert not reminder(claude), "what was modified before the conversation is not its work"
    claude.write("app.py", "a = 1\n")
    assert not reminder(claude, stop_hook_active=True)
    fire(claude, "SessionStart", source="compact")
    assert "app.py. " in reminder(claude)
    claude.write("app.py", "a = 2\n")
    assert not reminder(claude)

    claude.add()
    assert "a = 2" in claude.run("diff").stdout, "the hook records nothing itself"
    assert not reminder(claude)
    (claude.root / "app.py").unlink()
    claude.commit()
    assert "app.py" in reminder(claude)
    assert not reminder(claude)


def test_work_committed_before_the_first_entry_counts(claude):
    claude.commit()
    fire(claude, "SessionStart")
    claude.write("app.py", "a = 1\n")
    claude.commit()
    assert "app.py" in reminder(claude)


def test_logged_work_and_other_peoples_work_bring_no_reminder(claude):
    fire(claude, "SessionStart")
    claude.write("app.py", "a = 1\n")
    claude.add("Without its diff", "--no-diff")
    assert not reminder(claude)
    claude.add()
    claude.commit()
    assert not reminder(claude)
    other = claude.clone("other")
    other.write("theirs.py", "b = 1\n")
    other.commit()
    claude.git("pull", "-q", other.root)
    assert not reminder(claude)


def test_an_agent_that_left_the_project_is_still_served(claude, tmp_path):
    claude.add("Known")
    assert "Known" in fire(
        claude, "SessionStart", {"CLAUDE_PROJECT_DIR": str(claude.root)}, cwd=str(tmp_path)
    )


def test_a_failing_hook_prints_nothing_and_exits_0(claude):
    claude.write("app.py", "a = 1\n")
    for payload in ("", "not JSON", "[]", '{"cwd": 3}'):
        assert claude.run("hook", "stop", stdin=payload).stdout == ""
    assert claude.run("hook", "later-event", "--later-option", stdin="{}", code=None).returncode != 2
    assert fire(claude, "Stop", {"LLM_LOG_CACHE_DIR": str(claude.root / "app.py")}) == ""
    assert fire(claude, "Stop", {"PATH": ""}) == ""
    claude.log.write_text("price,amount\n1,2\n")
    assert fire(claude, "SessionStart") == fire(claude, "Stop") == ""
