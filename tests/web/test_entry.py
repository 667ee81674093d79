import os

import pytest
from playwright.sync_api import expect

from web.driving import EXAMPLE, write_rows


def test_every_field_is_there_whole(show, page, folder):
    long = "word " * 400 + "end"
    fields = {"problem": long, "cause": "Why", "action": "one\\ntwo", "model": "m-1", "Ticket": "T-7"}
    show(write_rows(folder.log, [fields | {"updated-at": "2026-02-30"}]))
    expect(page.locator("dd.problem")).to_contain_text("word…")
    page.get_by_text("Entry 0").click()
    expect(page.locator(".told dd")).to_have_text([long, "Why", "A solution", "one two"])
    assert page.locator("dd.action").inner_text() == "one\ntwo"
    expect(page.locator(".facts dd")).to_have_text(["Jan 5, 2026, 00:00", "2026-02-30", "m-1", "T-7", "e0"])


def test_links_are_read_from_either_end_and_lead_on(show, page, folder):
    rows = [{"effectIds": "e1"}, {"causeIds": "lost", "files": "a.py"}, {"causeIds": "e1"}, {"files": "a.py"}]
    show(write_rows(folder.log, rows), "entry?id=e1")
    expect(page.get_by_label("Causes").locator("li.stated a")).to_have_text("Entry 0")
    expect(page.get_by_label("Causes").locator("li.missing")).to_have_text("lostnot in this log")
    expect(page.get_by_label("Effects").locator("li.inferred")).to_contain_text("inferred from a.py")
    page.get_by_label("Effects").get_by_text("Entry 2").click()
    expect(page.locator("h1")).to_have_text("Entry 2")


def test_an_entry_is_named_as_on_the_command_line(show, page):
    for reference in ("13", "34775168", "last"):
        show(EXAMPLE, f"entry?id={reference}")
        expect(page.locator("h1")).to_have_text("Yen prices show 100 times too low")
    show(EXAMPLE, "entry?id=nobody")
    expect(page.get_by_role("alert")).to_contain_text("No entry 'nobody'")


def test_a_recorded_diff_is_shown_by_file(show, page, repo):
    repo.write("gone.txt", "old\n")
    repo.write("before.txt", "moved whole\n")
    repo.commit()
    repo.add("Earlier")
    repo.git("mv", "before.txt", "after é.txt")
    repo.git("rm", "-q", "gone.txt")
    repo.write("new.py", "def f():\n    return 1\n")
    repo.write("picture.png", b"\x89PNG\0\1")
    repo.write("app.py", (repo.root / "app.py").read_text().replace("line_9 = 9", "line_9 = 900"))
    show(repo.log, f"entry?id={repo.add()}")
    paths = ["before.txt → after é.txt", "app.py", "gone.txt", "new.py", "picture.png"]
    expect(page.locator(".diff .path")).to_have_text(paths)
    expect(page.locator(".diff .badge")).to_have_text(["renamed", "modified", "deleted", "added", "added"])
    expect(page.locator(".diff h2 .counts")).to_have_text("+3−2")
    expect(page.locator("tr.added .code-keyword")).to_have_text(["def", "return"])
    expect(page.locator(".changed")).to_have_text(["9", "900"])
    expect(page.locator("tr.added").first.locator("td").nth(1)).to_have_attribute("data-text", "9")
    expect(page.locator(".remark")).to_have_text(["Renamed without changes.", "Binary file."])


@pytest.mark.skipif(os.name == "nt", reason="needs file modes")
def test_changes_that_no_line_shows_are_named(show, page, repo):
    for name in "abc":
        repo.write(name, "same\n")
    repo.commit()
    repo.add("Earlier")
    repo.write("a", "same")
    repo.write("b", "same\r\n")
    (repo.root / "c").chmod(0o755)
    show(repo.log, f"entry?id={repo.add()}")
    expect(page.locator(".remark")).to_contain_text(
        ["final newline", "new version has CRLF", "100644 to 100755"]
    )


def test_a_long_file_opens_on_a_click_and_counts_what_it_leaves_out(show, page, folder):
    folder.write("logs/diff/e0.diff", "diff --git a/x b/x\n@@ -0,0 +1,10004 @@\n" + "+line\n" * 10_004)
    show(write_rows(folder.log, [{}]), "entry?id=e0")
    expect(page.locator(".diff tr")).to_have_count(0)
    page.locator(".diff summary").click()
    expect(page.locator(".remark")).to_have_text(
        "5 more lines not shown. For all of them: l-log view 0 --diff"
    )
    expect(page.locator("tr.added")).to_have_count(9_999)
