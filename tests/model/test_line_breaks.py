import pytest

from lean_log.model.schema import with_breaks


@pytest.mark.parametrize("text", [r"Call run().\nThen stop", r'Say "no".\nThen', r"with x:\n    ...\nend"])
def test_a_break_after_punctuation_is_a_break(text):
    assert with_breaks(text) == text.replace("\\n", "\n")


@pytest.mark.parametrize(
    "text",
    [
        r"C:\new\notes",
        r"run .\new.ps1",
        r'in "..\node"',
        r"\\nas\new",
        r"%TEMP%\new",
        r"src\node_modules\next",
        r"src\lib\new.ts",
    ],
)
def test_a_windows_path_stays_whole(text):
    assert with_breaks(text) == text
