"""A log that grows, breaks or is swapped for another while the page is open."""

import sys

import pytest
from playwright.sync_api import expect
from support import shared

from web.driving import EXAMPLE, expect_names, numbered, serving, visit, write_rows

DROP = """([name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
}"""


@pytest.mark.parametrize("view", ["timeline", "graph", "overview"])
def test_changes_appear_without_a_reload(serve, page, folder, view):
    visit(page, serve(folder.log), view)
    expect(page.get_by_role("heading")).to_have_text("No entries yet")
    first = folder.add("First")
    expect_names(page, ["First"])
    folder.add("Second")
    expect_names(page, ["Second", "First"])
    folder.run("remove", first)
    expect_names(page, ["Second"])


def test_a_new_entry_leaves_the_reader_in_place(serve, page, folder):
    visit(page, serve(write_rows(folder.log, [{}] * 25)), "timeline")
    reading = page.get_by_text("Entry 8", exact=True)
    reading.scroll_into_view_if_needed()
    before = reading.bounding_box()["y"]
    folder.add("New")
    expect(page.locator(".card")).to_have_count(26)
    assert reading.bounding_box()["y"] == pytest.approx(before, abs=1)


def test_a_broken_log_is_explained_and_a_mended_one_returns(serve, page, folder):
    visit(page, serve(write_rows(folder.log, [{}])), "timeline")
    folder.log.write_bytes(b"\xff\xfe\0broken")
    expect(page.get_by_role("alert")).to_contain_text("chat.csv")
    write_rows(folder.log, [{"created-at": "soon"}, {}])
    expect_names(page, numbered(1, 0))
    expect(page.locator(".notice")).to_contain_text("line 2: created-at 'soon'")


def test_a_stopped_server_is_noticed(page):
    with serving(EXAMPLE) as address:
        visit(page, address, "timeline")
    expect(page.locator(".notice")).to_contain_text("server has stopped")
    expect(page.locator(".card")).to_have_count(14)


def test_a_large_log_shows_its_last_rows_until_it_is_indexed(serve, page, folder):
    write_rows(folder.log, [{"action": "word " * 300}] * 1000)
    # The server as it runs, but for an indexing that waits for this test.
    script = f"""
import pathlib, time
from lean_log.cli.main import viewer
from lean_log.index import build
insert_rows = build.insert_rows
def held_back(*arguments):
    while not pathlib.Path({str(folder.root / "go")!r}).exists():
        time.sleep(0.02)
    return insert_rows(*arguments)
build.insert_rows = held_back
viewer()
"""
    visit(page, serve(folder.log, command=[sys.executable, "-c", script]), "timeline")
    expect(page.locator(".showing")).to_have_text("Showing the file's last 30 entries")
    expect_names(page, numbered(*range(999, 969, -1)))
    folder.write("go", "")
    expect(page.locator(".showing")).to_have_text("Showing 30 of 1,000 entries")
    expect(page.locator(".card .index").first).to_have_text("#999")


def test_a_dropped_file_is_shown_beside_the_log(serve, page, folder):
    visit(page, serve(write_rows(folder.log, [{}])), "timeline")
    page.evaluate(DROP, ["other.csv", EXAMPLE.read_text("utf-8")])
    expect(page.locator(".notice")).to_contain_text("Showing other.csv, held in memory only")
    page.get_by_role("searchbox").fill("coupon")
    expect_names(page, ["Fix the flaky coupon test"])
    page.locator("a.opens").click()
    expect(page.locator(".no-diff")).to_have_text("A dropped file comes without its diffs.")
    page.get_by_text("Back to your log").click()
    expect_names(page, numbered(0))


def test_a_file_that_is_no_log_is_refused_and_the_page_stays(serve, page):
    visit(page, serve(EXAMPLE), "timeline")
    page.evaluate(DROP, ["prices.csv", "fruit,price\napple,1\n"])
    expect(page.locator(".notice.error")).to_contain_text("Cannot show prices.csv")
    expect(page.locator(".card")).to_have_count(14)


def test_every_real_log_opens_from_the_file_button(serve, page, folder):
    address = serve(folder.log)
    for log in sorted(shared("real-logs").glob("*.csv")):
        visit(page, address, "timeline")
        with page.expect_file_chooser() as chooser:
            page.get_by_label("Look at another CSV file").click()
        chooser.value.set_files(log)
        expect(page.locator(".card").first).to_be_visible()
        page.keyboard.press("2")
        expect(page.locator(".row")).to_have_count(len(folder.entries("list", log)))
